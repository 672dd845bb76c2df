//! Broken debug information gets a warning at its line exactly when LLVM drops it.

use std::io::Write;
use std::process::{Command, Stdio};

use phiddle_ir::LlvmVersion;
use phiddle_text::{Code, LineIndex};
use phiddle_verify::Document;

const MODULE: &str = include_str!("debug_info.ll");

fn list_warning_lines(text: &str) -> Option<Vec<u32>> {
    let (document, lines) = (Document::with_version(text, Some(LlvmVersion::V22)), LineIndex::new(text.as_bytes()));
    let warnings = document.diagnostics().iter().filter(|diagnostic| diagnostic.code == Code::DroppedDebugInfo);
    document.is_valid().then(|| warnings.map(|warning| lines.line(warning.span.start)).collect())
}

#[test]
fn the_warning_is_at_the_damaged_line() {
    assert_eq!(list_warning_lines(MODULE), Some(vec![]));
    let replacements = [
        ("call void @h(), !dbg !13", "call void @h()"),
        ("ret void, !dbg !41", "ret void, !dbg !8"),
        ("DW_OP_LLVM_fragment, 0, 8", "DW_OP_LLVM_fragment, 30, 8"),
        ("i32 %x, !7, !DIExpression()", "i32 %x, !7, !DIExpression(DW_OP_swap)"),
        ("DW_TAG_typedef", "DW_TAG_array_type"),
        ("checksum: \"00", "checksum: \""),
        ("@g = global i32 0, !dbg !20", "@g = global i32 0, !dbg !21"),
    ];
    for (correct, damaged) in replacements {
        let line = MODULE.lines().position(|line| line.contains(correct)).unwrap() as u32 + 1;
        assert_eq!(list_warning_lines(&MODULE.replace(correct, damaged)), Some(vec![line]), "{damaged}");
    }
}

#[test]
fn llvm_22_drops_the_same_modules() {
    let references = MODULE.match_indices(": !").filter(|(start, _)| MODULE.as_bytes()[start + 3].is_ascii_digit());
    for ((start, _), replacement) in references.zip(["null", "!4", "!{}", "!7", "!1"].into_iter().cycle()) {
        let end = start + MODULE[start..].find([',', ')']).unwrap();
        let text = format!("{}: {replacement}{}", &MODULE[..start], &MODULE[end..]);
        let mut command = Command::new("llvm-as-22");
        let Ok(mut child) = command.arg("-disable-output").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn() else {
            assert!(std::env::var_os("CI").is_none(), "llvm-as-22 is not installed");
            return eprintln!("llvm-as-22 is not installed, so nothing was compared");
        };
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        // LLVM crashes on some of these.
        if let Some(status) = output.status.code() {
            let is_dropped = String::from_utf8_lossy(&output.stderr).contains("ignoring invalid debug info");
            let actual = list_warning_lines(&text).map(|lines| !lines.is_empty());
            assert_eq!(actual, (status == 0).then_some(is_dropped), "{replacement} at byte {start}");
        }
    }
}
