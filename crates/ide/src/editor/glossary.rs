//! What the words of IR mean. Each line of `glossary.txt` is a word, a colon and its meaning; a word that means
//! something else after one opcode is also listed behind that opcode.

use phiddle_ir::Opcode;

/// Every entry.
pub(super) fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("glossary.txt").lines().filter_map(|line| line.split_once(": "))
}

/// The meaning of a word, in an instruction with this opcode if it is in one.
pub(super) fn meaning(opcode: Option<Opcode>, word: &str) -> Option<&'static str> {
    let find = |term: &str| entries().find(|entry| entry.0 == term).map(|entry| entry.1);
    opcode.and_then(|opcode| find(&format!("{opcode} {word}"))).or_else(|| find(word))
}
