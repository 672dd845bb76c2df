//! Reductions that need only tokens: comments, annotations, the elements of metadata, and lines.
//!
//! An *annotation* is an optional part of a statement: an attribute, a flag, a linkage, an alignment or an attachment.

use std::collections::BTreeMap;
use std::ops::Range;

use phiddle_ir::{AttrKind, CallConv, Flags, Linkage, Preemption, Span, UnnamedAddr, Visibility};
use phiddle_text::Tok;

use super::Plan;
use crate::edit::Edit;
use crate::subject::{Scope, Subject};

/// Removes comments and repeated blank lines.
pub fn remove_comments(subject: &Subject, _: Scope) -> Plan<'_> {
    let (tokens, length) = (&subject.outline.tokens, subject.document.text().len() as u32);
    let shorten_gap = |index: usize| {
        let start = index.checked_sub(1).map_or(0, |previous| tokens[previous].span.end);
        let span = Span::new(start, tokens.get(index).map_or(length, |token| token.span.start));
        let gap = subject.get_text(span);
        let indentation = &gap[gap.iter().rposition(|&byte| byte == b'\n')? + 1..];
        let has_blank_line = gap.windows(2).any(|pair| pair == b"\n\n")
            && !matches!(subject.outline.get_kind(index), Tok::Eof | Tok::RBrace);
        let line_breaks = &b"\n\n"[..if index == 0 { 0 } else { 1 + usize::from(has_blank_line) }];
        let text = [line_breaks, indentation].concat();
        (text.len() < gap.len() && !subject.has_anchor(span)).then(|| Edit::replace(span, text))
    };
    let indices = (0..=tokens.len()).filter(|&index| tokens.get(index).is_none_or(|it| it.starts_line || index == 0));
    Plan::from_edits(subject, [indices.filter_map(shorten_gap).collect()])
}

fn is_annotation_word(word: &[u8]) -> bool {
    AttrKind::from_name(word).is_some()
        || Flags::from_word(word).is_some()
        || Linkage::from_name(word).is_some()
        || CallConv::from_name(word).is_some()
        || Preemption::from_name(word).is_some()
        || Visibility::from_name(word).is_some()
        || UnnamedAddr::from_name(word).is_some()
        || matches!(word, b"tail" | b"notail" | b"volatile" | b"comdat" | b"distinct" | b"thread_local")
}

/// The tokens of the annotation whose keyword is at `index`, with any comma that introduces it.
fn find_annotation(subject: &Subject, index: usize) -> Option<Range<usize>> {
    let get_kind = |offset: usize| subject.outline.get_kind(index + offset);
    let previous = index.checked_sub(1).map_or(Tok::Eof, |previous| subject.outline.get_kind(previous));
    let end = match (get_kind(0), subject.get_token_text(index)) {
        (Tok::GroupId, _) if get_kind(1) != Tok::Equal => index + 1,
        (Tok::MdName, _) if get_kind(1) == Tok::MdId => index + 2,
        (Tok::String, _) if get_kind(1) == Tok::Equal && get_kind(2) == Tok::String => index + 3,
        (Tok::Word, b"align") if get_kind(1) == Tok::Int => index + 2,
        (Tok::Word, b"section" | b"gc" | b"partition") if get_kind(1) == Tok::String => index + 2,
        (Tok::Word, b"personality") if get_kind(2) == Tok::Global => index + 3,
        (Tok::Word, word) if is_annotation_word(word) && previous != Tok::Label => {
            let has_arguments = get_kind(1) == Tok::LParen && Flags::from_word(word).is_none();
            if has_arguments { subject.outline.skip_group(index + 1) } else { index + 1 }
        }
        _ => return None,
    };
    Some(index - usize::from(previous == Tok::Comma)..end)
}

fn delete_tokens(subject: &Subject, tokens: Range<usize>) -> Edit {
    let (first, span) = (subject.outline.tokens[tokens.start], subject.outline.get_span_with_gap(tokens.clone()));
    match subject.outline.tokens.get(tokens.end) {
        Some(next) if first.starts_line => Edit::delete(Span::new(first.span.start, next.span.start)),
        _ => Edit::delete(span),
    }
}

/// Each annotation with the index of its keyword.
fn list_annotations(subject: &Subject) -> impl Iterator<Item = (usize, Edit)> {
    let indices = 0..subject.outline.tokens.len();
    indices.filter_map(|index| Some((index, delete_tokens(subject, find_annotation(subject, index)?))))
}

/// Removes, in one step, debug records and `!dbg` attachments.
pub fn remove_debug_info(subject: &Subject, _: Scope) -> Plan<'_> {
    let (outline, text) = (&subject.outline, subject.document.text());
    let delete_at = |index: usize| match (outline.get_kind(index), subject.get_token_text(index)) {
        (Tok::MdName, b"!dbg" | b"!DIAssignID" | b"!llvm.loop" | b"!heapallocsite") => {
            Some(delete_tokens(subject, find_annotation(subject, index)?))
        }
        _ => None,
    };
    let mut edits: Vec<Edit> =
        (0..outline.tokens.len()).filter(|&it| outline.tokens[it].kind == Tok::MdName).filter_map(delete_at).collect();
    for (_, body) in subject.document.module().bodies() {
        let is_debug_call =
            |inst| body.intrinsic(subject.document.ctx(), inst).is_some_and(|it| it.starts_with(b"dbg."));
        let records = body.inst_ids().filter(|&inst| body[inst].op.is_debug_record() || is_debug_call(inst));
        edits.extend(records.map(|inst| Edit::delete_lines(text, body[inst].span)));
    }
    edits.retain(|edit| !subject.has_anchor(edit.span));
    Plan::from_edits(subject, [edits])
}

/// Removes all annotations that have the same keyword together, so both functions of a pair lose them.
pub fn remove_annotation_kinds(subject: &Subject, _: Scope) -> Plan<'_> {
    let mut by_keyword = BTreeMap::<&[u8], Vec<Edit>>::new();
    for (index, edit) in list_annotations(subject).filter(|it| !subject.has_anchor(it.1.span)) {
        let is_group = subject.outline.get_kind(index) == Tok::GroupId;
        by_keyword.entry(if is_group { b"#" } else { subject.get_token_text(index) }).or_default().push(edit);
    }
    Plan::from_edits(subject, by_keyword.into_values())
}

pub fn remove_annotations(subject: &Subject, scope: Scope) -> Plan<'_> {
    let is_allowed = scope == Scope::OneSide || subject.evidence.function_pairs.is_empty();
    Plan::from_edits(subject, list_annotations(subject).filter(|_| is_allowed).map(|it| vec![it.1]))
}

/// Removes the elements and fields of metadata nodes.
pub fn remove_elements(subject: &Subject, _: Scope) -> Plan<'_> {
    let outline = &subject.outline;
    let is_list = |&index: &usize| {
        matches!(
            (outline.get_kind(index - 1), outline.get_kind(index)),
            (Tok::Bang, Tok::LBrace) | (Tok::MdName, Tok::LParen)
        )
    };
    let lists = (1..outline.tokens.len()).filter(|_| subject.evidence.function_pairs.is_empty()).filter(is_list);
    let items = lists.flat_map(|open| (0..outline.split_list(open).len()).map(move |index| (open, index)));
    Plan::new(items.collect(), |items| {
        let delete = |items: &[(usize, usize)]| {
            let removed = items[0].1..=items[items.len() - 1].1;
            outline.delete_elements(&outline.split_list(items[0].0), |index| removed.contains(&index))
        };
        items.chunk_by(|first, second| first.0 == second.0).flat_map(delete).collect()
    })
}

/// Removes lines of an invalid module, since the parser may have skipped some. Those that delimit a function, a block or
/// a statement with an error stay: the parser would not report their absence again.
pub fn remove_lines(subject: &Subject, _: Scope) -> Plan<'_> {
    let (text, tokens) = (subject.document.text(), &subject.outline.tokens);
    let lines = tokens.chunk_by(|_, next| !next.starts_line).filter(|_| !subject.document.is_valid());
    let culprit_names: Vec<&[u8]> = (lines.clone())
        .filter(|line| subject.has_anchor(Edit::delete_lines(text, line[0].span.to(line[line.len() - 1].span)).span))
        .flatten()
        .map(|token| subject.get_text(token.span))
        .collect();
    let is_removable = |line: &&[phiddle_text::Token]| match (line[0].kind, subject.get_text(line[0].span)) {
        (Tok::Label | Tok::LabelId | Tok::RBrace | Tok::RBracket, _) => false,
        (_, b"define" | b"declare" | b"ret" | b"br" | b"switch" | b"unreachable" | b"resume") => false,
        (kind, name) => !(crate::outline::is_name(kind) && culprit_names.contains(&name)),
    };
    let spans = lines.filter(is_removable).map(|line| line[0].span.to(line[line.len() - 1].span));
    Plan::from_edits(subject, spans.map(|span| vec![Edit::delete_lines(text, span)]))
}
