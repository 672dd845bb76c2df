//! What must hold of the passes on any valid module, and mutations that often leave a module valid. The seeded test and the
//! fuzzer both use them.

use phiddle_ir::Span;
use phiddle_passes::{PassError, PassErrorKind, Step};
use phiddle_pnacl::{CATALOG, Pnacl, REGISTRY};
use phiddle_text::{Lexer, Printer};
use phiddle_verify::{Document, Verified};

/// If the text is valid, runs each pass alone, each preset, and the pipeline that the text's last bytes choose. Gives
/// the document in that case.
pub fn check_passes(text: &[u8]) -> Option<Document> {
    let mut document = Document::new(text);
    let module = document.verified()?;
    for violation in (Pnacl { ctx: document.ctx(), module: module.module(), debug_info: false }).violations() {
        violation.diagnostic(document.source());
    }
    let step = |number: usize| {
        let pass = &CATALOG.passes[number % CATALOG.passes.len()];
        let choices = pass.parameter.as_ref().map_or(&[""][..], |parameter| parameter.choices);
        CATALOG.create_step(pass.name, choices[number / CATALOG.passes.len() % choices.len()]).unwrap()
    };
    let chosen = text.iter().rev().take(8).map(|&byte| step(usize::from(byte) + text.len())).collect();
    let presets = CATALOG.presets.iter().map(|preset| CATALOG.parse_pipeline(preset.passes).unwrap());
    for steps in (0..CATALOG.passes.len()).map(|number| vec![step(number)]).chain(presets).chain([chosen]) {
        check_pipeline(&mut document, module.clone(), &steps);
    }
    Some(document)
}

/// A pass may refuse its input. Otherwise it explains itself, and its output is valid, also when printed and read
/// again.
fn check_pipeline(document: &mut Document, mut module: Verified, steps: &[Step]) {
    let mut has_changed = false;
    let result = REGISTRY.run_pipeline(document.ctx_mut(), &mut module, steps, true, |step, _, outcome| {
        assert!(!outcome.remarks.is_empty(), "{step} says nothing");
        assert_eq!(outcome.changed, outcome.remarks.iter().any(|remark| remark.changed), "{step}");
        has_changed |= outcome.changed;
    });
    let case = || {
        let names: Vec<_> = steps.iter().map(Step::to_string).collect();
        format!("with {} on\n{}", names.join(","), String::from_utf8_lossy(document.text()))
    };
    if let Err(failure @ PassError { kind: PassErrorKind::Invalid(_) | PassErrorKind::Rejected(_), .. }) = result {
        panic!("{failure}\n{}", case());
    }
    if has_changed {
        let again = Document::new(Printer::new(document.ctx(), module.module()).module_text());
        let error = again.diagnostics().iter().find(|diagnostic| diagnostic.is_error());
        assert!(error.is_none(), "the output does not read again: {}\n{}", error.unwrap().message, case());
    }
}

/// Words that can often stand for each other.
const KINDS: [&str; 9] = [
    "i1|i8|i16|i32|i64|i3|i24|i65|i128|i1025|i65536|ptr|ptr addrspace(1)|float|double|half|x86_fp80|ppc_fp128|token|{}|\
     {i8, ptr}|[0 x i8]|[2 x i1]|[99999999999 x i32]|<1 x i1>|<4 x i1>|<4 x i32>|<3 x i24>|<2 x ptr>|<2 x half>|\
     <256 x i65536>|<4294967295 x i8>|<vscale x 2 x i32>|target(\"spirv.Image\")|x86_amx",
    "add|sub|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor",
    "eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge",
    "trunc|zext|sext|bitcast|ptrtoint|ptrtoaddr|inttoptr|addrspacecast|fptosi|fptoui|sitofp|uitofp",
    "unordered|monotonic|acquire|release|acq_rel|seq_cst",
    "call|tail call|musttail call|call fastcc",
    "load|load volatile|load atomic",
    "global|constant|thread_local global|internal global|weak global|extern_weak global|addrspace(1) global",
    "noundef|signext|inreg|returned|immarg|swifterror|noalias|byval(i8)|sret(i8)|inalloca(i8)|nounwind|noreturn|naked",
];

const CONSTANTS: &str = "undef|poison|zeroinitializer|null|none|true|0|1|-1|64|2147483648|-9223372036854775808|\
    ptrtoint (ptr inttoptr (i8 1 to ptr) to i32)|splat (i32 1)";

/// The text with one mutation. `below` gives a random number below its argument.
pub fn mutate(text: &[u8], below: &mut dyn FnMut(usize) -> usize) -> Vec<u8> {
    let tokens: Vec<Span> = Lexer::new(text).map(|token| token.span).collect();
    let word = |span: &Span| &text[span.range()];
    let kind = |span: &Span| KINDS.into_iter().find(|kind| kind.split('|').any(|it| it.as_bytes() == word(span)));
    let is_operand = |span: &Span| matches!(word(span).first(), Some(b'%' | b'@' | b'-' | b'0'..=b'9'));
    let choice = below(8);
    let candidates: Vec<_> =
        tokens.iter().filter(|it| if choice < 3 { kind(it).is_some() } else { is_operand(it) }).collect();
    if choice == 7 || candidates.is_empty() {
        let mut lines: Vec<_> = text.split(|&byte| byte == b'\n').collect();
        let line = lines.remove(below(lines.len()));
        (0..below(3)).for_each(|_| lines.insert(below(lines.len() + 1), line));
        return lines.join(&b'\n');
    }
    let [old, other] = [(); 2].map(|()| candidates[below(candidates.len())]);
    let new = if choice < 5 {
        let words: Vec<_> = kind(old).unwrap_or(CONSTANTS).split('|').collect();
        words[below(words.len())].as_bytes()
    } else {
        word(other)
    };
    // A type that is changed everywhere still agrees with itself.
    let is_replaced = |span: &&Span| *span == old || choice < 2 && word(span) == word(old);
    let (mut result, mut done) = (Vec::new(), 0);
    for span in tokens.iter().filter(is_replaced) {
        result.extend([&text[done..span.range().start], new].concat());
        done = span.range().end;
    }
    [&result, &text[done..]].concat()
}
