//! Iterates over the statements of a text, with the function that each is in.

use crate::scan::{Key, Kind, Scanner, Statement};

/// A function's definition or declaration, whose locals are its own.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Function<'a> {
    pub key: Key<'a>,
    pub start: u32,
}

/// Reads statements, and keeps track of the function that each is in.
pub(super) struct StatementWalker<'a> {
    scanner: Scanner<'a>,
    function: Option<Function<'a>>,
    function_is_over: bool,
}

impl<'a> StatementWalker<'a> {
    pub(super) fn new(text: &'a [u8], start: u32) -> Self {
        Self { scanner: Scanner::new(text, start), function: None, function_is_over: false }
    }

    /// A walk from the last line before `offset` that starts a definition, so that a long text is not read whole.
    pub(super) fn towards(text: &'a [u8], offset: u32) -> Self {
        let line = memchr::memmem::rfind(&text[..text.len().min(offset as usize)], b"\ndefine ");
        Self::new(text, line.map_or(0, |at| at as u32 + 1))
    }

    pub(super) fn step(&mut self) -> Option<(&Statement<'a>, Option<&Function<'a>>)> {
        let statement = self.scanner.statement()?;
        if statement.is_header() {
            let key = statement.defined().map_or(Key::Word([][..].into()), |name| statement.key(name));
            self.function = Some(Function { key, start: statement.span().start });
        } else if self.function_is_over {
            self.function = None;
        }
        self.function_is_over = matches!(statement.kind, Kind::Close | Kind::Declare);
        Some((statement, self.function.as_ref()))
    }
}
