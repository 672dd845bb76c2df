//! The reference of diagnostic codes. `codes.md` is its one source, for people and for programs alike.

use phiddle_text::Code;

const REFERENCE: &str = include_str!("../codes.md");

/// The reference's entry for a code. In its words, code stands between backticks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// The rule, in one line.
    pub title: String,
    /// Why the rule exists, in paragraphs.
    pub text: String,
    /// What to do about it: the last paragraph of the text.
    pub advice: String,
    /// IR that gets this code.
    pub wrong: String,
    /// The same IR, mended.
    pub right: String,
}

/// The entry for a code.
pub fn explain(code: Code) -> Explanation {
    let entry = REFERENCE.split("\n## ").find_map(|entry| entry.strip_prefix(code.name())?.strip_prefix("\n\n"));
    let mut parts = entry.unwrap_or_default().split("```");
    let mut paragraphs: Vec<String> =
        parts.next().unwrap_or_default().trim().split("\n\n").map(|text| text.replace('\n', " ")).collect();
    let mut example =
        |skip| parts.nth(skip).and_then(|block| block.split_once('\n')).map_or(String::new(), |block| block.1.into());
    Explanation {
        title: paragraphs.remove(0),
        text: paragraphs.join("\n\n"),
        advice: paragraphs.pop().unwrap_or_default(),
        wrong: example(0),
        right: example(1),
    }
}
