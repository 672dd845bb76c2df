//! Seeded mutations of the fixtures: nothing panics, and incremental parsing equals a full parse.

mod support;

use fastrand::Rng;
use phiddle_ir::Span;
use phiddle_text::{Lexer, Reread};
use phiddle_verify::Document;

const JUNK: [&str; 20] = [
    "",
    "",
    "\n",
    "}",
    "{",
    "\"",
    ",",
    "%",
    "=",
    " ",
    "/*",
    ";",
    "\u{a0}",
    "é",
    "!9999",
    "@absent",
    "%absent",
    "x:",
    "\nret void\n",
    "define",
];

fn fixtures() -> Vec<Vec<u8>> {
    let directories = ["valid", "wrong"].map(|name| format!("{}/tests/{name}", env!("CARGO_MANIFEST_DIR")));
    let mut paths: Vec<_> = directories
        .iter()
        .flat_map(|directory| std::fs::read_dir(directory).unwrap())
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

/// Replaces a token, part of one, or a stretch of them with junk or with other tokens.
fn mutate(text: &[u8], random: &mut Rng) -> (Span, Vec<u8>) {
    let tokens: Vec<Span> = Lexer::new(text).map(|token| token.span).chain([Span::at(text.len() as u32)]).collect();
    let mut below = |limit: usize| random.usize(..limit);
    let mut stretch = |longest| {
        let first = below(tokens.len());
        tokens[first].to(tokens[(first + below(longest)).min(tokens.len() - 1)])
    };
    let (token, other, run) = (stretch(1), stretch(1), stretch(6));
    match below(6) {
        0 => (token, text[other.range()].to_vec()),
        1 => (Span::at(token.start), [&text[run.range()], b" "].concat()),
        2 => (run, Vec::new()),
        3 => (Span::new(token.end.saturating_sub(1), token.end), JUNK[below(JUNK.len())].into()),
        _ => (token, JUNK[below(JUNK.len())].into()),
    }
}

#[test]
fn mutations_never_panic_and_incremental_parsing_equals_a_full_parse() {
    let rounds = std::env::var("MUTATION_ROUNDS").map_or(25, |rounds| rounds.parse().unwrap());
    let mut random = Rng::with_seed(7);
    let (mut edits, mut partial) = (0, 0);
    for text in fixtures() {
        for _ in 0..rounds {
            let mut document = Document::new(text.clone());
            for step in 0..4 {
                let (span, insert) = mutate(document.text(), &mut random);
                let removed = document.text()[span.range()].to_vec();
                partial += usize::from(document.edit(span, &insert) != Reread::All);
                edits += 1;
                support::check_document(&document);
                support::check_edited(&document);
                if step == 0 {
                    document.edit(Span::new(span.start, span.start + insert.len() as u32), &removed);
                    support::check_edited(&document);
                }
            }
        }
    }
    assert!(partial * 3 > edits, "only {partial} of {edits} edits re-read one function");
}

#[test]
fn an_edit_inside_a_function_leaves_the_others_alone() {
    let text = "define i32 @a() {\n  ret i32 1\n}\ndefine i32 @b() {\n  ret i32 %gone\n}\n";
    let mut document = Document::new(text);
    let [a, b] = ["a", "b"].map(|name| document.module().find(document.ctx(), name).unwrap());
    let (untouched, one) = (document.module().body(b).unwrap().clone(), text.find('1').unwrap() as u32);
    assert_eq!(document.edit(Span::new(one, one + 1), b"1000"), Reread::Function(a));
    assert!(std::rc::Rc::ptr_eq(&untouched, document.module().body(b).unwrap()));
    assert_eq!(&document.text()[document.diagnostics()[0].span.range()], b"%gone");
}
