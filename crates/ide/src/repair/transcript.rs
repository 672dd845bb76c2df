//! Turns what surrounds IR in a terminal into comments: prompts, sentences, and LLVM's own error messages.
//!
//! Only lines outside functions are considered, and never one that could be a misspelt top-level entity.

use phiddle_ir::Opcode;
use phiddle_text::{Edit, Lexer, Tok, is_type_word};
use rustc_hash::FxHashMap;

use crate::lines::{Line, comment_out, non_blank_lines};

fn contains(line: &[u8], part: &str) -> bool {
    memchr::memmem::find(line, part.as_bytes()).is_some()
}

fn get_first_word(line: &[u8]) -> &[u8] {
    line.split(u8::is_ascii_whitespace).next().unwrap_or_default()
}

/// Whether `line`, which is trimmed, starts with the prompt of a shell, a REPL or a debugger.
fn is_prompt(line: &[u8]) -> bool {
    const STARTS: [&str; 8] = ["(gdb)", "(lldb)", "(Pdb)", "(cuda-gdb)", "In [", "Out[", "\u{276f}", "\u{279c}"];
    // As in `julia>`, `user@host:~/src$`, `(venv) $`, `[user@host src]#` and `user@host src %`.
    let ends_prompt = |word: &[u8]| matches!(word, b"%" | [.., b'>' | b'$' | b'#']);
    let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let has_host = !line.starts_with(b"@") && get_first_word(line).contains(&b'@');
    let is_drive = matches!(line, [letter, b':', b'\\', ..] if letter.is_ascii_uppercase());
    let word_count = if has_host || line.starts_with(b"(") { 3 } else { 1 };
    STARTS.iter().any(|start| line.starts_with(start.as_bytes()))
        || is_drive
        || !line.starts_with(b"<") && !line.starts_with(b"}") && words.take(word_count).any(ends_prompt)
}

/// Whether `line`, which is trimmed, is a diagnostic of a tool.
fn is_diagnostic(line: &[u8]) -> bool {
    const TOOLS: [&str; 6] = ["opt", "llc", "lli", "llvm-", "clang", "rustc"];
    let first = get_first_word(line);
    let tool = first.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or_default();
    let has_severity = ["error", "warning", "note", "remark"].iter().any(|severity| {
        contains(line, &format!(" {severity}: "))
            || line
                .strip_prefix(severity.as_bytes())
                .is_some_and(|rest| rest.starts_with(b": ") || rest.starts_with(b"["))
    });
    has_severity
        || first.ends_with(b":") && first != line && TOOLS.iter().any(|name| tool.starts_with(name.as_bytes()))
        || line.ends_with(b" generated.")
}

/// Whether `line`, which is trimmed, reads as a sentence.
fn is_sentence(line: &[u8]) -> bool {
    const KEYWORDS: [&str; 8] = ["define", "declare", "target", "attributes", "module", "to", "unwind", "label"];
    let first = get_first_word(line).to_ascii_lowercase();
    let is_keyword = KEYWORDS.iter().any(|word| word.as_bytes() == first) || Opcode::from_name(&first).is_some();
    let has_sigil = line.iter().any(|byte| b"%@={}".contains(byte));
    match line {
        [initial, ..] if initial.is_ascii_uppercase() => {
            (line.contains(&b' ') || line.ends_with(b"!"))
                && (line.ends_with(b"!") || !is_ir(&line.to_ascii_lowercase()))
        }
        [initial, ..] if initial.is_ascii_lowercase() => {
            let is_operand = Lexer::new(line).next().is_some_and(|it| it.kind != Tok::Word) || is_type_word(&first);
            let is_clause = matches!(&first[..], b"catch" | b"filter" | b"cleanup" | b"tail" | b"musttail" | b"notail");
            line.contains(&b' ') && (line.ends_with(b"!") || !(is_keyword || is_operand || is_clause || has_sigil))
        }
        _ => line.starts_with(b"*** ") || line.len() >= 3 && line.iter().all(|byte| b"-=*_".contains(byte)),
    }
}

/// Whether `line` only points into the line above it.
fn is_caret(line: &[u8]) -> bool {
    line.contains(&b'^') && line.iter().all(|byte| b"^~| \t".contains(byte))
}

/// Whether `line`, which is trimmed, starts an entity of a module.
fn is_top_level(line: &[u8]) -> bool {
    let tokens: Vec<_> = Lexer::new(line).take(3).collect();
    let is_local = tokens.first().is_some_and(|first| matches!(first.kind, Tok::Local | Tok::LocalId));
    match get_first_word(line) {
        b"define" | b"declare" | b"target" | b"attributes" | b"source_filename" | b"module" => true,
        _ if is_local => tokens.get(2).is_some_and(|third| line[third.span.range()] == *b"type"),
        _ => tokens.get(1).is_some_and(|second| second.kind == Tok::Equal),
    }
}

/// Whether `line` may be what a message prints after itself: an instruction, a value, a type or a stack frame.
fn may_continue_message(line: &[u8]) -> bool {
    let trimmed = line.trim_ascii();
    let first = get_first_word(trimmed);
    let is_value = is_type_word(first) || Lexer::new(trimmed).next().is_some_and(|token| token.kind == Tok::IntType);
    let is_numbered = trimmed.first().is_some_and(|byte| byte.is_ascii_digit() || b"#|".contains(byte));
    !is_top_level(trimmed) && (line[0].is_ascii_whitespace() || is_value || is_numbered || is_ir(trimmed))
}

/// The last token of `line`, and how many more braces it opens than it closes.
fn scan_braces(line: &[u8]) -> (Tok, i64) {
    Lexer::new(line).filter(|token| token.kind != Tok::Eof).fold((Tok::Eof, 0), |(_, depth), token| {
        (token.kind, depth + i64::from(token.kind == Tok::LBrace) - i64::from(token.kind == Tok::RBrace))
    })
}

/// The offset of a function's header that follows a message on the same line, as Kaleidoscope prints it.
fn find_trailing_header(line: &[u8]) -> Option<usize> {
    let start = memchr::memmem::find(line, b"define ").filter(|&start| start > 0)?;
    let prefix = line[..start].trim_ascii();
    (is_ir(&line[start..]) && line.trim_ascii_end().ends_with(b"{") && (is_prompt(prefix) || is_sentence(prefix)))
        .then_some(start)
}

/// The edits that make comments of the lines around the IR in `text`.
pub(super) fn comment_out_messages(text: &[u8]) -> Vec<Edit> {
    let mut all: Vec<Line> =
        non_blank_lines(text).filter(|line| !line.text.trim_ascii_start().starts_with(b";")).collect();
    if !all.iter().any(|line| is_ir(line.text) || find_trailing_header(line.text).is_some()) {
        return Vec::new();
    }
    // A diagnostic quotes a line of the source, which may be any line, above a caret.
    let mut is_excerpt = vec![false; all.len()];
    for index in
        (2..all.len()).filter(|&index| is_caret(all[index].text) && is_diagnostic(all[index - 2].text.trim_ascii()))
    {
        is_excerpt[index - 1..=index].fill(true);
    }
    let mut is_excerpt = is_excerpt.into_iter();
    let mut edits: Vec<Edit> = all.extract_if(.., |_| is_excerpt.next() == Some(true)).map(comment_out).collect();

    let is_header =
        |line: &Line| get_first_word(line.text.trim_ascii()) == b"define" || find_trailing_header(line.text).is_some();
    let has_function = all.iter().any(is_header);
    let ir_range = all.iter().position(|line| is_ir(line.text)).zip(all.iter().rposition(|line| is_ir(line.text)));
    let last_close = all.iter().rposition(|line| line.text.trim_ascii().starts_with(b"}"));
    let mut line_counts = FxHashMap::<&[u8], usize>::default();
    all.iter().for_each(|line| *line_counts.entry(line.text.trim_ascii()).or_default() += 1);
    // The depth of braces, inside a function or an initialiser.
    let (mut depth, mut is_after_message) = (None, false);
    for (index, &line) in all.iter().enumerate() {
        let trimmed = line.text.trim_ascii();
        let (last_token, depth_change) = scan_braces(trimmed);
        // A function that is cut off has no closing brace, and bare instructions have neither brace.
        let is_outside = match depth {
            Some(_) => Some(index) > last_close,
            None => has_function || ir_range.is_none_or(|(first, last)| !(first..=last).contains(&index)),
        };
        let header_offset = find_trailing_header(line.text).filter(|_| is_outside);
        let is_code = is_ir(trimmed) && !trimmed.ends_with(b"!") || is_top_level(trimmed) || last_token == Tok::LBrace;
        let is_message = is_prompt(trimmed) || !is_code && (is_diagnostic(trimmed) || is_sentence(trimmed));
        // The verifier prints the metadata that it objects to, which the module defines too.
        let is_repeated = is_top_level(trimmed) && last_token != Tok::LBrace && line_counts[trimmed] > 1;
        let is_continuation = is_after_message && has_function && (is_repeated || may_continue_message(line.text));
        is_after_message = is_outside && header_offset.is_none() && (is_message || is_continuation);
        if is_after_message {
            line_counts.entry(trimmed).and_modify(|count| *count -= 1);
            edits.push(comment_out(line));
            depth = None;
            continue;
        }
        if let Some(offset) = header_offset {
            edits.extend([comment_out(line), Edit::insert(line.start + offset as u32, "\n")]);
        }
        let opens = is_header(&line) || last_token == Tok::LBrace;
        depth = depth.or(opens.then_some(0)).map(|depth| depth + depth_change);
        depth.take_if(|depth| trimmed.starts_with(b"}") || last_token == Tok::RBrace && *depth <= 0);
    }
    edits
}

/// Whether a line starts as only IR does.
pub(super) fn is_ir(line: &[u8]) -> bool {
    let tokens: Vec<_> = Lexer::new(line).take(3).collect();
    let tok = |index: usize| tokens.get(index).map_or(Tok::Eof, |token| token.kind);
    let word = |index: usize| tokens.get(index).map_or(&[][..], |token| &line[token.span.range()]);
    match (tok(0), word(0)) {
        (Tok::Local | Tok::LocalId | Tok::Global | Tok::GlobalId | Tok::MdId | Tok::MdName, _) => tok(1) == Tok::Equal,
        (_, b"define" | b"declare" | b"tail") => line.contains(&b'@'),
        (_, b"target" | b"attributes" | b"source_filename") => tok(1) == Tok::Equal || tok(2) == Tok::Equal,
        (_, first) if Opcode::from_name(first).is_some() => {
            tok(1) == Tok::IntType || word(1) == b"void" || line.iter().any(|byte| b"%@".contains(byte))
        }
        _ => false,
    }
}
