//! Tests that are files of IR.
//!
//! A file in `valid` has no diagnostics, and is printed just as it is written, comments aside. In a file in `wrong`,
//! each line with a diagnostic ends in `; expect: code`, or in `; expect: code, fixed` if its first fix mends it.

use std::path::PathBuf;

use phiddle_text::{Code, LineIndex, Printer, apply_edits};
use phiddle_verify::{Document, explain};

fn files(folder: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let entries = std::fs::read_dir(format!("{}/tests/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    entries.map(|entry| entry.unwrap().path()).map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

/// Each diagnostic's line and code.
fn said(document: &Document) -> Vec<(u32, String)> {
    let lines = LineIndex::new(document.text());
    document.diagnostics().iter().map(|found| (lines.line(found.span.start), found.code.to_string())).collect()
}

/// The ways in which people save the same text.
fn variants(text: &str) -> [String; 5] {
    [
        text.into(),
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace("\n  ", "\n\t"),
        text.trim_end().into(),
    ]
}

#[test]
fn valid_files_print_as_written() {
    for (path, text) in files("valid") {
        let code: String = text.split_inclusive('\n').filter(|line| !line.starts_with(';')).collect();
        for variant in variants(&text) {
            let document = Document::new(variant);
            assert_eq!(document.diagnostics(), [], "{path:?}");
            let printed = Printer::new(document.ctx(), document.verified().unwrap().module()).module_text();
            let difference = printed.lines().zip(code.lines()).find(|pair| pair.0 != pair.1);
            assert!(printed == code, "{path:?}: {difference:#?}");
        }
    }
}

#[test]
fn wrong_files_get_just_the_expected_diagnostics() {
    for (path, text) in files("wrong") {
        let marks: Vec<_> = text
            .lines()
            .zip(1..)
            .filter_map(|(line, number)| Some((number, line.split_once("; expect: ")?.1)))
            .collect();
        let expected: Vec<_> =
            marks.iter().map(|&(line, mark)| (line, mark.trim_end_matches(", fixed").to_owned())).collect();
        for variant in variants(&text) {
            let document = Document::new(variant);
            let found = said(&document);
            let odd = |these: &[(u32, String)], those: &[(u32, String)]| {
                these.iter().filter(|one| !those.contains(one)).cloned().collect::<Vec<_>>()
            };
            assert!(
                found == expected,
                "{path:?}: surplus {:?}, lacking {:?}",
                odd(&found, &expected),
                odd(&expected, &found)
            );
            assert_eq!(document.verified().is_some(), document.diagnostics().iter().all(|found| !found.is_error()));
            for (index, diagnostic) in
                document.diagnostics().iter().enumerate().filter(|(index, _)| marks[*index].1.ends_with(", fixed"))
            {
                let fix =
                    diagnostic.fixes.first().unwrap_or_else(|| panic!("{path:?}: no fix on line {}", marks[index].0));
                let mended = Document::new(apply_edits(document.text(), &fix.edits));
                let codes =
                    |document: &Document| document.diagnostics().iter().map(|found| found.code).collect::<Vec<_>>();
                let mut others = codes(&document);
                others.remove(index);
                assert_eq!(codes(&mended), others, "{path:?}: after {:?} on line {}", fix.title, marks[index].0);
            }
        }
    }
}

#[test]
fn every_code_is_explained_with_a_true_example() {
    for &code in Code::ALL {
        let entry = explain(code);
        assert!(!entry.title.is_empty() && !entry.advice.is_empty() && entry.wrong != entry.right, "{code}");
        assert_eq!(Document::new(entry.right).diagnostics(), [], "{code}");
        // These come from other crates, on request.
        if !matches!(code, Code::AbiI1 | Code::AbiPnacl | Code::Assumption) {
            assert_eq!(
                said(&Document::new(entry.wrong)).into_iter().map(|said| said.1).collect::<Vec<_>>(),
                [code.name()]
            );
        }
    }
}

#[test]
fn errors_carry_their_path_and_edge() {
    let names = |document: &Document, blocks: &[phiddle_ir::BlockId]| {
        let body = document.module().bodies().next().unwrap().1;
        blocks.iter().map(|&block| document.ctx().symbols.plain(body[block].name).into_owned()).collect::<Vec<_>>()
    };
    let document = Document::new(explain(Code::Dominance).wrong);
    assert_eq!(names(&document, &document.diagnostics()[0].site.path), ["entry", "join"]);
    let document = Document::new(explain(Code::PhiEdges).wrong);
    let (from, to) = document.diagnostics()[0].site.edge.unwrap();
    assert_eq!(names(&document, &[from, to]), ["entry", "join"]);
}

#[test]
fn other_formats_are_named() {
    let utf16: Vec<u8> = "\u{feff}define".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let inputs: [(&[u8], &str, &str); 4] = [
        (b"BC\xc0\xde\x35\x14", "bitcode", "llvm-dis"),
        (&utf16, "UTF-16", "UTF-8"),
        (b"#include <stdio.h>\nint main() { return 0; }\n", "C source", "clang -S -emit-llvm"),
        (b"fn main() {}\n", "Rust source", "rustc --emit=llvm-ir"),
    ];
    for (input, name, advice) in inputs {
        let document = Document::new(input);
        let [only] = document.diagnostics() else { panic!("{:?}", document.diagnostics()) };
        assert!(only.code == Code::NotIr && only.message.contains(name) && only.help.contains(advice), "{only:?}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for (head, open) in
        [("@g = global ", "[1 x "), ("!0 = ", "!{"), ("@g = global i64 ", "add (i64 "), ("@g = global ", "void (")]
    {
        let document = Document::new(format!("{head}{}", open.repeat(100_000)));
        assert_eq!(said(&document), [(1, "limit".into())]);
    }
}

#[test]
fn an_expression_of_literals_is_read_as_llvm_folds_it() {
    let cases = [
        ("i32 ptrtoint (ptr inttoptr (i32 0 to ptr) to i32)", Some("i32 0")),
        ("i64 ptrtoaddr (ptr null to i64)", Some("i64 0")),
        ("i64 bitcast (<2 x i32> zeroinitializer to i64)", Some("i64 0")),
        ("i32 bitcast (float -0.0 to i32)", Some("i32 -2147483648")),
        ("float bitcast (i32 -1082130432 to float)", Some("float -1.000000e+00")),
        ("i80 bitcast (x86_fp80 0xK3FFF8000000000000000 to i80)", Some("i80 302222231531620438900736")),
        ("i128 bitcast (fp128 0xL00000000000000010000000000000000 to i128)", Some("i128 1")),
        ("half bitcast (bfloat 0xR3C00 to half)", None),
        ("i32 extractelement (<2 x i32> <i32 1, i32 2>, i32 1)", Some("i32 2")),
        ("i32 ptrtoint (ptr inttoptr (i32 5 to ptr) to i32)", None),
        ("i128 bitcast (ppc_fp128 0xM3FF00000000000000000000000000000 to i128)", None),
        ("ptr addrspacecast (ptr addrspace(1) null to ptr)", None),
    ];
    for (written, folded) in cases {
        let document = Document::new(&*format!("@g = global {written}"));
        let printed = Printer::new(document.ctx(), document.module()).module_text();
        assert_eq!(printed.trim(), format!("@g = global {}", folded.unwrap_or(written)));
    }
}

#[test]
fn what_a_group_lacks_may_stand_beside_it() {
    let with = |beside| format!("define void @f() {beside} #0 {{\nret void\n}}\nattributes #0 = {{ optnone }}");
    assert_eq!(said(&Document::new(&*with("noinline"))), []);
    assert_eq!(said(&Document::new(&*with(""))).len(), 1);
}
