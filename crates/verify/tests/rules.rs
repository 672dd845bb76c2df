//! LLVM's rules, one module to a line of `rules.txt`, each after the versions that accept it.

use std::io::Write;
use std::process::{Command, Stdio};

use phiddle_ir::LlvmVersion;
use phiddle_text::{Code, Printer, apply_edits};
use phiddle_verify::Document;

/// Each module with the versions that accept it.
fn list_cases() -> impl Iterator<Item = (Vec<LlvmVersion>, &'static str)> {
    include_str!("rules.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (versions, text) = line.split_once(" | ").unwrap();
        (versions.split(' ').filter_map(|name| LlvmVersion::from_name(name.as_bytes())).collect(), text)
    })
}

fn print_module(document: &Document) -> String {
    Printer::new(document.ctx(), document.module()).module_text()
}

#[test]
fn each_version_gives_its_own_verdict_and_prints_what_it_reads() {
    for (accepting, text) in list_cases() {
        for &version in LlvmVersion::ALL {
            let document = Document::with_version(text, Some(version));
            let diagnostics = document.diagnostics();
            assert_eq!(document.is_valid(), accepting.contains(&version), "LLVM {version}: {text}\n{diagnostics:#?}");
            if document.is_valid() {
                let printed = print_module(&document);
                let reread = Document::with_version(&*printed, Some(version));
                assert!(reread.is_valid(), "LLVM {version}: {printed}\n{:#?}", reread.diagnostics());
                assert_eq!(print_module(&reread), printed);
            }
        }
    }
}

#[test]
fn without_a_pin_any_version_suffices_and_one_note_names_it() {
    for (accepting, text) in list_cases() {
        let document = Document::new(text);
        assert_eq!(document.is_valid(), !accepting.is_empty(), "{text}");
        let notes: Vec<_> = document.diagnostics().iter().filter(|it| it.code == Code::LlvmVersion).collect();
        let [only] = accepting[..] else {
            assert!(notes.is_empty(), "{text}");
            continue;
        };
        assert_eq!((document.ctx().dialect.version, notes.len()), (only, 1), "{text}");
        assert!(notes[0].message.contains(&format!("needs LLVM {only}")), "{:?}", notes[0]);
        for fix in &notes[0].fixes {
            let converted = Document::new(apply_edits(text.as_bytes(), &fix.edits));
            assert_eq!(converted.diagnostics(), [], "{text}");
        }
    }
}

#[test]
fn llvm_22_gives_the_recorded_verdicts() {
    for (accepting, text) in list_cases() {
        let mut command = Command::new("llvm-as-22");
        let Ok(mut child) = command.arg("-disable-output").stdin(Stdio::piped()).stderr(Stdio::null()).spawn() else {
            assert!(std::env::var_os("CI").is_none(), "llvm-as-22 is not installed");
            return eprintln!("llvm-as-22 is not installed, so nothing was compared");
        };
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        assert_eq!(child.wait().unwrap().success(), accepting.contains(&LlvmVersion::V22), "{text}");
    }
}

#[test]
fn literals_keep_their_bits_in_both_spellings() {
    let cases = [
        ("float 0.1", "float 1.000000e-01", "float 0x3FB99999A0000000"),
        ("double f0x400921FB54442D18", "double f0x400921FB54442D18", "double 0x400921FB54442D18"),
        ("float -0x1.8p-1", "float -7.500000e-01", "float -7.500000e-01"),
        ("double +inf", "double +inf", "double 0x7FF0000000000000"),
        ("float -qnan", "float -qnan", "float 0xFFF8000000000000"),
        ("float +nan(0x1)", "float +nan(0x1)", "float 0x7FF8000020000000"),
        ("float +snan(0x0)", "float +snan(0x200000)", "float 0x7FF4000000000000"),
        ("half 65519.0", "half 6.550400e+04", "half 0xH7BFF"),
        ("x86_fp80 1.0", "x86_fp80 1.000000e+00", "x86_fp80 0xK3FFF8000000000000000"),
        ("fp128 0.1", "fp128 1.000000e-01", "fp128 0xL999999999999999A3FFB999999999999"),
    ];
    for (written, expected_23, expected_22) in cases {
        let document = Document::new(&*format!("@g = global {written}"));
        assert_eq!(print_module(&document).trim(), format!("@g = global {expected_23}"));
        let converted = Document::new(apply_edits(document.text(), &document.diagnostics()[0].fixes[0].edits));
        assert_eq!(print_module(&converted).trim(), format!("@g = global {expected_22}"));
    }
}

#[test]
fn an_edit_that_changes_the_version_is_verified_as_a_fresh_text_is() {
    let text = "define void @f() {\n  fadd float 1.0, 2.0\n  ret void\n}\n\
                define void @g() {\n  br label %a, !prof !0\na:\n  ret void\n}\n!0 = !{!\"branch_weights\", i32 1}";
    let (mut document, start) = (Document::new(text), text.find("2.0").unwrap() as u32);
    for (literal, is_valid) in [("0.1", false), ("2.0", true)] {
        document.edit(phiddle_ir::Span::new(start, start + 3), literal.as_bytes());
        assert_eq!(document.is_valid(), is_valid);
        assert_eq!(document.diagnostics(), Document::new(document.text()).diagnostics());
    }
}
