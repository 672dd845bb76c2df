//! Compiler Explorer puts demangled names into IR without quoting them: `@Stack<int>::push(int) const(ptr %this)`.
//! This finds where each such name ends, and quotes it.

use phiddle_ir::Span;
use phiddle_text::{Edit, Lexer, Tok, Token};

use super::Repair;
use crate::lines::lines;

/// How much of a line is searched for the end of a name. It bounds the work on a line with very many.
const LONGEST_NAME: usize = 1 << 14;

/// How the names of things that the compiler makes begin.
const SPECIAL: &[&str] = &[
    "vtable for ",
    "VTT for ",
    "construction vtable for ",
    "typeinfo for ",
    "typeinfo name for ",
    "guard variable for ",
    "reference temporary ",
    "thread-local ",
    "TLS ",
    "operator ",
];

/// What can follow a list of parameters, after a space, while the name goes on.
const QUALIFIERS: &[&str] =
    &["const", "volatile", "noexcept", "&", "(", ">", "as ", "+ ", "-> ", "[abi", "[base", "[comp", "[del", "[clone"];

/// What follows an operand in IR, after a space.
const AFTER_OPERAND: &[&str] = &[
    "= ",
    "$",
    "to ",
    "!",
    "#",
    "{",
    "}",
    "]",
    ";",
    "comdat",
    "align ",
    "prologue ",
    "personality ",
    "syncscope(",
    "unordered",
    "monotonic",
    "acquire",
    "release",
    "seq_cst",
];

/// The operators whose signs would pass for brackets or commas, the longer first.
const OPERATORS: &[&str] = &["<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">", ","];

fn prefix<'a>(text: &[u8], choices: &[&'a str]) -> Option<&'a str> {
    choices.iter().copied().find(|choice| text.starts_with(choice.as_bytes()))
}

/// The length of the name that starts `rest`, when a list of arguments follows it.
fn callee_length(rest: &[u8]) -> Option<usize> {
    let (mut depth, mut open) = (0u32, 0);
    for (at, &byte) in rest.iter().enumerate() {
        match byte {
            b'(' => (open, depth) = (if depth == 0 { at } else { open }, depth + 1),
            b')' => depth = depth.checked_sub(1)?,
            _ => continue,
        }
        if depth == 0 && open > 0 && rest[open - 1] != b' ' {
            match &rest[at + 1..] {
                [] | [b'{' | b';' | b'\t', ..] | [b',', b' ', b'!', ..] => return Some(open),
                [b' ', after @ ..] if prefix(after, QUALIFIERS).is_none() => return Some(open),
                _ => {}
            }
        }
    }
    None
}

/// The length of the name that starts `rest`, when it is an operand or is being defined.
fn operand_length(rest: &[u8]) -> usize {
    let (mut depth, mut at) = (0u32, 0);
    while let Some(&byte) = rest.get(at) {
        if let Some(sign) = prefix(&rest[at..], OPERATORS).filter(|&it| it == "->" || rest[..at].ends_with(b"operator"))
        {
            // In `operator<<char>`, the second sign opens the template's arguments.
            at += if sign == "<<" && rest.get(at + 2).is_some_and(u8::is_ascii_alphabetic) { 1 } else { sign.len() };
            continue;
        }
        match byte {
            b'(' | b'<' | b'[' | b'{' => depth += 1,
            b')' | b'>' | b']' | b'}' if depth > 0 => depth -= 1,
            b')' | b'>' | b']' | b'}' | b',' | b';' | b'@' if depth == 0 => break,
            b' ' if depth == 0 && prefix(&rest[at + 1..], AFTER_OPERAND).is_some() => break,
            _ => {}
        }
        at += 1;
    }
    rest[..at].trim_ascii_end().len()
}

/// Whether a name has the marks of C++ or Rust. Anything else is left for the parser to complain of.
fn is_demangled(name: &[u8]) -> bool {
    let opens_group = |pair: &[u8]| pair[0] != b' ' && b"(<[".contains(&pair[1]);
    prefix(name, SPECIAL).is_some()
        || name.starts_with(b"<")
        || name.windows(2).any(|pair| pair == b"::" || opens_group(pair))
}

/// The demangled name after the sigil that `token` starts with.
fn name_at(line: &[u8], token: Token, is_callee: bool) -> Option<&[u8]> {
    let rest = &line[token.span.start as usize + 1..];
    let rest = &rest[..rest.len().min(LONGEST_NAME)];
    let length = if is_callee { callee_length(rest)? } else { operand_length(rest) };
    Some(&rest[..length]).filter(|name| !name.starts_with(b"\"") && is_demangled(name))
}

pub(super) fn quote_names(repair: &mut Repair) {
    let mut edits = Vec::new();
    for line in lines(repair.text()).filter(|line| memchr::memchr2(b'@', b'$', line.text).is_some()) {
        let (mut lexer, mut callee_is_due, mut depth) = (Lexer::new(line.text), false, 0i32);
        while let Some(token) = lexer.next() {
            match (token.kind, &line.text[token.span.range()]) {
                (Tok::Word, b"define" | b"declare" | b"call" | b"invoke") => callee_is_due = true,
                (Tok::LParen, _) => depth += 1,
                (Tok::RParen, _) => depth -= 1,
                (_, [b'@' | b'$', ..]) => {
                    let is_callee = depth == 0 && std::mem::take(&mut callee_is_due);
                    let Some(name) = name_at(line.text, token, is_callee) else { continue };
                    let start = token.span.start as usize + 1;
                    lexer.offset = start + name.len();
                    let escaped = String::from_utf8_lossy(name).replace('\\', "\\5C").replace('"', "\\22");
                    let span = Span::from(start..lexer.offset).shifted(line.start as i32);
                    edits.push(Edit::new(span, format!("\"{escaped}\"")));
                }
                _ => {}
            }
        }
    }
    repair.change(edits, "Demangled names, as Compiler Explorer shows them, are quoted");
}
