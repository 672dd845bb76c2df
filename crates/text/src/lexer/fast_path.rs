//! A short cut for the tokens that are short, common and spaced as LLVM prints them.
//!
//! It looks at one window of the text and calls nothing, so it needs neither bounds checks nor a stack frame.

use super::{Lexer, Tok, Token, runs};

impl Lexer<'_> {
    /// What [`Lexer::token`] would give, if that is plain.
    #[inline(always)]
    pub(crate) fn plain_token(&mut self) -> Option<Token> {
        let window: &[u8; 20] = self.text.get(self.offset..)?.first_chunk()?;
        let (blanks, starts_line) = match window {
            [b',', ..] => return Some(self.take(0, false, (Tok::Comma, 1, 0))),
            [b' ', ..] => (1, false),
            [b'\n', b' ', b' ', ..] => (3, true),
            [b'\n', ..] => (1, true),
            _ => (0, false),
        };
        let rest: &[u8; 17] = window[blanks..].first_chunk()?;
        let (head, tail) = (*rest.first_chunk()?, *rest.last_chunk()?);
        let found = match *rest {
            [b'a'..=b'z' | b'A'..=b'Z', ..] => plain_word(head)?,
            [b'%', b'0'..=b'9', ..] => plain_number(tail).map(|(length, value)| (Tok::LocalId, 1 + length, value))?,
            [b'%', ..] => (Tok::Local, 1 + plain_name(tail)?, 0),
            [b'=', ..] => (Tok::Equal, 1, 0),
            [b'0'..=b'9', ..] => plain_number(head).map(|(length, value)| (Tok::Int, length, value))?,
            [b'!', b'0'..=b'9', ..] => plain_number(tail).map(|(length, value)| (Tok::MdId, 1 + length, value))?,
            [b'!', ..] => (Tok::MdName, 1 + plain_name(tail)?, 0),
            [b'(', ..] => (Tok::LParen, 1, 0),
            [b')', ..] => (Tok::RParen, 1, 0),
            [b'{', ..] => (Tok::LBrace, 1, 0),
            [b'}', ..] => (Tok::RBrace, 1, 0),
            [b'*', ..] => (Tok::Star, 1, 0),
            [b'[', ..] => (Tok::LBracket, 1, 0),
            [b']', ..] => (Tok::RBracket, 1, 0),
            _ => return None,
        };
        Some(self.take(blanks, starts_line, found))
    }

    #[inline(always)]
    fn take(&mut self, blanks: usize, starts_line: bool, (kind, length, value): (Tok, usize, u64)) -> Token {
        let start = self.offset + blanks;
        self.offset = start + length;
        Token { kind, starts_line, span: (start..self.offset).into(), value }
    }
}

/// The kind, length and value of a keyword, an integer type or a label that ends within `chunk`.
#[inline(always)]
fn plain_word(chunk: [u8; 16]) -> Option<(Tok, usize, u64)> {
    match chunk {
        [b'p', b't', b'r', b' ', ..] => return Some((Tok::Word, 3, 0)),
        [b'i', tens @ b'0'..=b'9', ones @ b'0'..=b'9', b' ' | b',' | b'*' | b')', ..] => {
            return Some((Tok::IntType, 3, ((tens - b'0') * 10 + (ones - b'0')).into()));
        }
        [b'i', ones @ b'0'..=b'9', b' ' | b',' | b'*' | b')', ..] => {
            return Some((Tok::IntType, 2, (ones - b'0').into()));
        }
        _ => {}
    }
    let (word, name) = runs(chunk);
    match *chunk.get(name)? {
        b':' => Some((Tok::Label, name + 1, 0)),
        // A digit near the start may make it a type or a number.
        next => (next.is_ascii() && chunk[1] > b'9' && (word == 2 || chunk[2] > b'9')).then_some((Tok::Word, word, 0)),
    }
}

/// The length of a name that ends within `chunk`.
#[inline(always)]
fn plain_name(chunk: [u8; 16]) -> Option<usize> {
    let length = runs(chunk).1;
    let next = *chunk.get(length)?;
    (length > 0 && next.is_ascii() && next != b'\\').then_some(length)
}

/// The length and value of digits that a separator ends within `chunk`.
#[inline(always)]
fn plain_number(chunk: [u8; 16]) -> Option<(usize, u64)> {
    let mut value = 0;
    for (length, &byte) in chunk[..8].iter().enumerate() {
        match byte {
            b'0'..=b'9' => value = value * 10 + u64::from(byte - b'0'),
            _ => return matches!(byte, b',' | b' ' | b'\n' | b')' | b'}' | b']').then_some((length, value)),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every text of four pieces, each of which is near a decision above.
    #[test]
    fn the_short_cut_agrees_with_the_lexer() {
        let pieces: Vec<_> =
            "| |\n  |\n|,|%|!|i|ptr|cc|u0x|s|7|1234567|abcdefghijklmn|:|.|-|_|*|)|}|]|=|\\|é|\"".split('|').collect();
        let mut taken = 0;
        for number in 0..pieces.len().pow(4) {
            let text: String = (0..4).map(|place| pieces[number / pieces.len().pow(place) % pieces.len()]).collect();
            let text = format!("{text:<40}");
            let (mut quick, mut slow) = (Lexer::new(text.as_bytes()), Lexer::new(text.as_bytes()));
            let parts = |token: Token, end| (token.kind, token.starts_line, token.span, token.value, end);
            if let Some(token) = quick.plain_token() {
                assert_eq!(parts(token, quick.offset), parts(slow.token(), slow.offset), "{text:?}");
                taken += 1;
            }
        }
        assert!(taken > 100_000, "{taken}");
    }
}
