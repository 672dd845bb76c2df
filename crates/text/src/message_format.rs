//! Small helpers for messages.

/// The candidate that `word` is most likely a slip for, if any is close.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    const LONGEST: usize = 100;
    let allowed = (word.len() / 3).min(2);
    let distance = |candidate: &str| match candidate.len().abs_diff(word.len()) {
        0 if candidate.eq_ignore_ascii_case(word) => 0,
        gap if gap > allowed || word.len() > LONGEST => usize::MAX,
        _ => strsim::osa_distance(word, candidate),
    };
    let scored = candidates.into_iter().filter(|other| other.as_ref() != word).map(|c| (distance(c.as_ref()), c));
    scored.filter(|scored| scored.0 <= allowed).min_by_key(|scored| scored.0).map(|scored| scored.1)
}

/// `1 byte`, `2 bytes`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    match (number.try_into().unwrap_or(u64::MAX), noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (number, Some(stem)) => format!("{number} {stem}ies"),
        (number, None) => format!("{number} {noun}s"),
    }
}

/// `` `a`, `b` and `c` ``, cut short if there are many.
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    const SHOWN: usize = 10;
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(SHOWN).map(|item| format!("`{}`", item.as_ref())).collect();
    shown.extend(Some(items.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// Source text for a message: one line, and not too long.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    const LONGEST: usize = 60;
    let line = bytes.iter().take(LONGEST).take_while(|&&byte| byte != b'\n' && byte != b'\r').count();
    let shown = String::from_utf8_lossy(&bytes[..line]).replace(|c: char| c.is_control() || c == '`', "\u{fffd}");
    if line < bytes.len() { shown + "…" } else { shown }
}
