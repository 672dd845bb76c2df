//! Tells a misspelt name from one whose definition was not pasted.

use phiddle_text::nearest;

use crate::scan::{Key, Role};

/// How many pairs of names are compared in one text. With more, similarity is chance.
const MAX_COMPARISONS: usize = 1 << 20;

/// The names that a text defines in one namespace.
pub(super) struct DefinedNames<'a> {
    role: Role,
    /// Each with its components; see [`split_name`].
    names: Vec<(Key<'a>, Vec<String>)>,
    comparison_count: usize,
}

/// The parts of a name between its dots, without the counters and the prefixes that compilers add. There are none in a
/// number, or in a mangled or demangled name: `_ZN1SC1Ev` calls `_ZN1SC2Ev`, and nobody types either.
fn split_name(key: &Key) -> Vec<String> {
    let Key::Word(word) = key else { return Vec::new() };
    let word = String::from_utf8_lossy(word);
    if word.starts_with("_Z") || word.starts_with("_R") || word.contains(['?', ':', '(', '<']) {
        return Vec::new();
    }
    let name = ["struct.", "class.", "union."].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(&word);
    let components = name.split('.').map(|component| component.trim_end_matches(|c: char| c.is_ascii_digit()));
    components.filter(|component| !component.is_empty()).map(str::to_owned).collect()
}

impl<'a> DefinedNames<'a> {
    pub fn new(role: Role, keys: impl IntoIterator<Item = Key<'a>>) -> Self {
        let names = keys.into_iter().map(|key| (split_name(&key), key)).filter(|name| !name.0.is_empty());
        Self { role, names: names.map(|(components, key)| (key, components)).collect(), comparison_count: 0 }
    }

    /// Whether `missing` is close to a defined name for which `is_candidate` is true.
    pub fn has_close_name(&mut self, missing: &Key, is_candidate: impl Fn(&Key) -> bool) -> bool {
        self.comparison_count += self.names.len();
        // Compilers give locals short names that differ in one letter, such as `%add` and `%and`.
        let is_local = matches!(self.role, Role::Value | Role::Label);
        let is_misspelling = |written: &String, defined: &String| {
            written.eq_ignore_ascii_case(defined) && (written.len() > 1 || !is_local)
                || written.len().max(defined.len()) > 2 + usize::from(is_local) && nearest(written, [defined]).is_some()
        };
        let components = split_name(missing);
        let is_close = |defined: &[String]| {
            let mut differing = components.iter().zip(defined).filter(|(written, defined)| written != defined);
            defined.len() == components.len()
                && differing.next().is_some_and(|(written, defined)| is_misspelling(written, defined))
                && differing.next().is_none()
        };
        self.comparison_count <= MAX_COMPARISONS && self.names.iter().any(|(key, it)| is_close(it) && is_candidate(key))
    }
}
