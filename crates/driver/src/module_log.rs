//! The text that holds several whole modules, such as two files to compare.
//!
//! Each module follows a header, `; *** IR Dump of NAME ***`. The headers of a text have the same number of stars, which is
//! so large that no module contains one.

use std::ops::Range;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const TITLE: &str = " IR Dump of ";
const MIN_STAR_COUNT: usize = 3;

/// Writes a log whose steps are the modules of `steps`, each with its name. The first is the input.
pub fn format_module_log(steps: &[(&str, &[u8])]) -> Vec<u8> {
    let names: Vec<_> = steps.iter().map(|step| step.0.replace(char::is_control, " ")).collect();
    let count_stars = |text: &[u8]| {
        let count_before = |end: usize| text[..end].iter().rev().take_while(|&&byte| byte == b'*').count();
        memchr::memmem::find_iter(text, TITLE).map(count_before).max().unwrap_or(0)
    };
    let stars = "*".repeat(steps.iter().map(|step| count_stars(step.1) + 1).fold(MIN_STAR_COUNT, usize::max));
    let mut log = Vec::new();
    for (name, &(_, text)) in names.iter().zip(steps) {
        log.extend_from_slice(format!("; {stars}{TITLE}{name} {stars}\n").as_bytes());
        log.extend_from_slice(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text));
        log.extend((!log.ends_with(b"\n")).then_some(b'\n'));
    }
    log
}

/// The name and the byte range of each module, if `text` starts as the output of [`format_module_log`] does.
pub fn split_module_log(text: &[u8]) -> Option<Vec<(String, Range<usize>)>> {
    let first = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).trim_ascii_start().strip_prefix(b"; ")?;
    let stars = "*".repeat(first.iter().take_while(|&&byte| byte == b'*').count());
    if stars.len() < MIN_STAR_COUNT || !first[stars.len()..].starts_with(TITLE.as_bytes()) {
        return None;
    }
    let (prefix, mut modules) = (format!("; {stars}{TITLE}"), Vec::<(String, Range<usize>)>::new());
    for start in memchr::memmem::find_iter(text, &prefix) {
        match modules.last_mut() {
            // The match is in a name.
            Some((_, previous)) if start < previous.start => continue,
            Some((_, previous)) => previous.end = start,
            None => {}
        }
        let end = memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length + 1);
        let title = String::from_utf8_lossy(text[start + prefix.len()..end].trim_ascii_end());
        let name = title.strip_suffix(&stars).unwrap_or(&title).trim_end();
        modules.push((name.to_owned(), end..text.len()));
    }
    Some(modules)
}
