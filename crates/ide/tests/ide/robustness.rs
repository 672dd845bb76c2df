//! No text makes anything panic, and every position that comes back is in the text.

use fastrand::Rng;
use phiddle_ide::repair;
use phiddle_text::apply_edits;

use crate::support::{errors, with_editor};

const PIECES: &[&str] = &[
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    ",",
    "\"",
    "\n",
    "\r",
    "=",
    "%",
    "@",
    "%7",
    "%T",
    "!3",
    "#1",
    "...",
    "7:",
    "é",
    "```\n",
    "define ",
    "label ",
    "phi ",
    "call ",
    "blockaddress(",
    "getelementptr ",
    "type ",
    "comdat",
    "@a::b(",
    ";",
    "99999999999999999999",
    "%4294967295",
];

/// A stretch of `text`, with a few pieces put in and cut out.
fn mutant(text: &str, random: &mut Rng) -> String {
    let start = random.usize(..2) * random.usize(..text.len());
    let mut bytes =
        text.as_bytes()[start..text.len() - random.usize(..2) * random.usize(..text.len() - start)].to_vec();
    for _ in 0..random.usize(..6) {
        let at = random.usize(..bytes.len() + 1);
        let end = bytes.len().min(at + random.usize(..3) * random.usize(..12));
        bytes.splice(at..end, PIECES[random.usize(..PIECES.len())].bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[test]
fn any_text_can_be_repaired_and_asked_about() {
    for seed in 0..600 {
        let random = &mut Rng::with_seed(seed);
        let text = mutant(include_str!("input.ll"), random);
        let repair = repair(text.as_bytes());
        assert_eq!(apply_edits(text.as_bytes(), &repair.edits()), repair.text(), "seed {seed}");
        assert_eq!(
            repair.edits().is_empty(),
            repair.assumptions().is_empty(),
            "seed {seed}: {:?}",
            repair.assumptions()
        );
        for mut error in errors(str::from_utf8(repair.text()).unwrap()) {
            repair.locate(&mut error);
            assert!(text.as_bytes().get(error.span.range()).is_some(), "seed {seed}");
        }
        with_editor(&text, |editor| {
            for offset in [(); 5].map(|()| random.usize(..text.len() + 1) as u32) {
                assert!(editor.hover(offset).is_none_or(|hover| hover.span.touches(offset)), "seed {seed}");
                assert!(editor.complete(offset).from <= offset, "seed {seed}");
                assert_eq!(
                    editor.uses(offset).and_then(|uses| uses.definition),
                    editor.definition(offset),
                    "seed {seed}"
                );
                let edits = editor.rename(offset, "fresh").unwrap_or_default();
                assert!(edits.is_sorted_by(|a, b| a.span.end <= b.span.start), "seed {seed}");
            }
        });
    }
}

#[test]
fn a_huge_fragment_is_repaired() {
    const COUNT: usize = 10_000;
    let block = |i| {
        format!(
            "b{i}:\n%p{i} = getelementptr %T{i}, ptr %in{i}, i32 0, i32 1, !dbg !{i}\ncall void @f{i}()\nbr label %out{i}\n"
        )
    };
    let repair = repair((0..COUNT).map(block).collect::<String>().as_bytes());
    assert_eq!(repair.assumptions().len(), 4 * COUNT + 2);
    assert_eq!(errors(str::from_utf8(repair.text()).unwrap()), []);
}
