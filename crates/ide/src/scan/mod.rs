//! A loose reading of IR: statements, and what each name in them is.
//!
//! The parser needs a module, and keeps no record of where types and globals are named. This needs only tokens, so it
//! also serves for a fragment and for a line that is half typed. It judges nothing.

mod mentions;
mod roles;
mod statement;

use phiddle_text::{Lexer, Tok, Token};

pub(crate) use self::mentions::{Key, Mention, Role};
pub(crate) use self::statement::{Kind, Statement};
use self::statement::{closes, opens};

/// Reads statements one by one, into one buffer.
pub(crate) struct Scanner<'a> {
    lexer: Lexer<'a>,
    ahead: [Token; 2],
    statement: Statement<'a>,
    /// The positions of the statement's brackets that are still open.
    open: Vec<usize>,
}

impl<'a> Scanner<'a> {
    /// A scanner at `offset`, where a statement starts.
    pub(crate) fn new(text: &'a [u8], offset: u32) -> Self {
        let mut lexer = if offset == 0 { Lexer::new(text) } else { Lexer::at(text, offset) };
        let ahead = [(); 2].map(|()| lexer.next().unwrap_or_default());
        Self { lexer, ahead, open: Vec::new(), statement: Statement { text, ..Statement::default() } }
    }

    /// Whether the next token opens a statement.
    fn starts_statement(&self) -> bool {
        let ([token, after], depth) = (self.ahead, self.open.len());
        let last = self.statement.tok(self.statement.tokens.len() - 1);
        match (token.kind, &self.statement.text[token.span.range()]) {
            (Tok::Eof, _) | (Tok::Word, b"define" | b"declare") => true,
            (Tok::Local | Tok::LocalId | Tok::Global | Tok::GlobalId | Tok::MdId, _) if after.kind == Tok::Equal => {
                true
            }
            (Tok::RBrace, _) if depth == 0 => true,
            (Tok::Label | Tok::LabelId, _) if depth == 0 => last != Tok::Equal || token.starts_line,
            _ if !token.starts_line || self.statement.word(0) == b"define" => false,
            (Tok::Word, word) if depth > 0 => {
                after.kind != Tok::LParen && matches!(word, b"br" | b"ret" | b"store" | b"call")
            }
            (Tok::Word, b"to" | b"unwind" | b"catch" | b"filter" | b"cleanup") => false,
            (kind, _) if opens(kind) || kind == Tok::Comma => false,
            _ => depth == 0 && !matches!(last, Tok::Comma | Tok::Equal),
        }
    }

    pub(crate) fn statement(&mut self) -> Option<&Statement<'a>> {
        self.statement.tokens.clear();
        self.statement.mentions.clear();
        self.statement.group_ends.clear();
        self.open.clear();
        let mut is_named = false;
        while self.ahead[0].kind != Tok::Eof {
            let token = self.ahead[0];
            self.ahead = [self.ahead[1], self.lexer.next().unwrap_or_default()];
            let statement = &mut self.statement;
            let after_bang = statement.tokens.last().is_some_and(|last| last.kind == Tok::Bang);
            statement.tokens.push(token);
            is_named |= matches!(token.kind, Tok::Global | Tok::GlobalId);
            let is_whole = match token.kind {
                Tok::LBrace => self.open.is_empty() && is_named && !after_bang && statement.word(0) == b"define",
                Tok::RBrace | Tok::Label | Tok::LabelId => statement.tokens.len() == 1,
                _ => false,
            };
            statement.group_ends.push(usize::MAX);
            if opens(token.kind) {
                self.open.push(statement.tokens.len() - 1);
            } else if let Some(open) = self.open.pop_if(|_| closes(token.kind)) {
                statement.group_ends[open] = statement.tokens.len();
            }
            if is_whole || self.starts_statement() {
                break;
            }
        }
        self.statement.tokens.first()?;
        self.statement.classify();
        self.statement.find_mentions();
        Some(&self.statement)
    }
}

/// Calls `visit` with each statement.
pub(crate) fn each_statement<'a>(text: &'a [u8], mut visit: impl FnMut(&Statement<'a>)) {
    let mut scanner = Scanner::new(text, 0);
    while let Some(statement) = scanner.statement() {
        visit(statement);
    }
}
