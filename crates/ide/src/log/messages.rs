//! Separates the dumps from what shares their stream: colour codes, remarks, and Clang's diagnostics with their excerpts.

use std::borrow::Cow;

use super::remarks::LogRemark;
use crate::lines::lines;

const ESCAPE: u8 = 0x1b;

/// `text` without colours and messages, and each remark with its offset in that text.
pub(super) fn extract_remarks(text: &[u8]) -> (Vec<u8>, Vec<(u32, LogRemark)>) {
    let (mut kept, mut remarks) = (Vec::with_capacity(text.len()), Vec::new());
    let has_colours = memchr::memchr(ESCAPE, text).is_some();
    for line in lines(text) {
        let line = if has_colours { Cow::Owned(strip_colours(line.text)) } else { Cow::Borrowed(line.text) };
        let is_ir =
            matches!(*line, [] | [b'!' | b'@' | b'%' | b';' | b'*' | b'-' | b'+' | b' ', ..]) || is_label(&line);
        if remarks.last_mut().is_some_and(|last: &mut (u32, LogRemark)| !is_ir && last.1.append_line(&line)) {
            continue;
        }
        if !is_ir && let Some(remark) = LogRemark::parse(&line) {
            remarks.push((kept.len() as u32, remark));
        } else if !is_excerpt(&line) && (is_ir || !is_diagnostic(&line)) {
            kept.extend_from_slice(&line);
            kept.push(b'\n');
        }
    }
    (kept, remarks)
}

fn strip_colours(line: &[u8]) -> Vec<u8> {
    let mut parts = line.split(|&byte| byte == ESCAPE);
    let mut plain = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let parameter_length = part.iter().take_while(|byte| matches!(byte, b'[' | b';' | b'0'..=b'9')).count();
        plain.extend_from_slice(part.get(parameter_length + 1..).unwrap_or_default());
    }
    plain
}

/// Whether `line` is a label, which may be `error:` or `remark:`.
fn is_label(line: &[u8]) -> bool {
    let code = line.split(|&byte| byte == b';').next().unwrap_or_default().trim_ascii_end();
    code.ends_with(b":") && !code.contains(&b' ')
}

/// Whether `line` is a source line or a caret line, as in `   12 | return x;`.
fn is_excerpt(line: &[u8]) -> bool {
    line.iter().find(|byte| !matches!(byte, b' ' | b'0'..=b'9')) == Some(&b'|')
}

fn is_diagnostic(line: &[u8]) -> bool {
    let has_severity = |severity: &str| {
        memchr::memmem::find(line, severity.as_bytes())
            .is_some_and(|start| (start == 0 || line[..start].ends_with(b": ")) && !line[..start].contains(&b'"'))
    };
    line.starts_with(b"In file included from ")
        || (line.contains(&b':') && ["warning: ", "note: ", "error: "].into_iter().any(has_severity))
}
