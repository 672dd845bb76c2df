//! `optnone`, which `clang -O0` puts on every function, and which makes `opt` skip it without a word. The passes that
//! `opt` has too skip it here as well, but say so.

use phiddle_ir::Span;
use phiddle_text::{Edit, Lexer, Tok};

/// What a pass says of a function that it skips.
pub(crate) const REMARK: &str =
    "the function is marked `optnone`, as `clang -O0` marks all, so it is skipped; `opt` skips it silently";

/// The edits that take `optnone` off every function and out of every attribute group in a text.
pub fn remove_optnone(text: &[u8]) -> Vec<Edit> {
    let (mut lexer, mut edits, mut previous) = (Lexer::new(text), Vec::new(), Span::default());
    loop {
        let token = lexer.token();
        match token.kind {
            Tok::Eof => return edits,
            Tok::Word if &text[token.span.range()] == b"optnone" => {
                // LLVM refuses a group with nothing in it. `optnone` needs `noinline`, so that may take its place.
                let is_alone = &text[previous.range()] == b"{" && lexer.clone().token().kind == Tok::RBrace;
                let start = token.span.start - u32::from(text[..token.span.start as usize].ends_with(b" "));
                let is_joined = text.get(token.span.end as usize).is_some_and(|next| !next.is_ascii_whitespace());
                edits.push(match (is_alone, is_joined) {
                    (true, _) => Edit::new(token.span, "noinline"),
                    (_, true) => Edit::new(token.span, ""),
                    _ => Edit::new(Span::new(start, token.span.end), ""),
                });
            }
            _ => {}
        }
        previous = token.span;
    }
}
