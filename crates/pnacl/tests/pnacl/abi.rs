//! The PNaCl ABI, rule by rule. In the files of `tests/abi`, a line that breaks rules ends in `; ! pass: words` for
//! each, where the words are from the message and the pass is `-` if there is none. All other lines keep the rules.

use phiddle_pnacl::Pnacl;
use phiddle_text::LineIndex;
use phiddle_verify::Document;

fn check(text: &str, debug_info: bool) {
    let document = Document::new(text);
    assert!(document.is_valid(), "{:#?}", document.diagnostics().iter().find(|said| said.is_error()));
    let violations = Pnacl { ctx: document.ctx(), module: document.module(), debug_info }.violations();
    let (index, mut said) = (LineIndex::new(document.text()), vec![Vec::new(); text.lines().count()]);
    for violation in violations {
        let (error, pass) = (violation.diagnostic(document.source()), violation.pass());
        assert!(error.help.contains(pass.unwrap_or("No pass")), "{}", error.help);
        said[index.line(error.span.start) as usize - 1].push((pass.unwrap_or("-"), error.message));
    }
    let differs = |(line, said): &(&str, Vec<(&str, String)>)| {
        let wanted: Vec<_> = line.split(" ; ! ").skip(1).map(|wanted| wanted.split_once(": ").unwrap()).collect();
        wanted.len() != said.len() || wanted.iter().zip(said).any(|(a, b)| a.0 != b.0 || !b.1.contains(a.1))
    };
    let wrong: Vec<_> = text.lines().zip(said).filter(differs).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn globals() {
    check(include_str!("../abi/globals.ll"), false);
}

#[test]
fn types() {
    check(include_str!("../abi/types.ll"), false);
}

#[test]
fn instructions() {
    check(include_str!("../abi/instructions.ll"), false);
}

#[test]
fn memory() {
    check(include_str!("../abi/memory.ll"), false);
}

#[test]
fn intrinsics() {
    check(include_str!("../abi/intrinsics.ll"), false);
}

#[test]
fn debug_information_needs_its_option() {
    let text = include_str!("../abi/debug-info.ll");
    check(&text.replace(" ; ? ", " ; ! "), false);
    check(text, true);
}

#[test]
fn a_module_has_one_entry_point_and_pointers_of_32_bits() {
    let (start, root) = ("define void @_start() { ret void }", "@__pnacl_pso_root = global [1 x i8] zeroinitializer");
    for text in [
        start,
        root,
        &format!("{start}\n{root} ; ! internalize: one external symbol"),
        "define internal void @_start() { ret void } ; ! internalize: needs an external function",
        "@_start = global [1 x i8] c\"a\" ; ! -: needs an external function ; ! internalize: one external symbol",
        "declare void @_start() ; ! strip-dead-prototypes: definition",
        &format!("target datalayout = \"e-p:32:32\"\n{start}"),
        &format!("; wide\ntarget datalayout = \"e\" ; ! -: not 64\n{start}"),
        &format!("{start}\nmodule asm \"nop\" ; ! -: module asm"),
    ] {
        check(text, false);
    }
}
