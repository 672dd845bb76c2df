//! What an editor asks about a place in the text. Positions are byte offsets, and the text need not be valid.

mod complete;
mod glossary;
mod hover;
mod layout;
mod names;
mod rename;
mod unnamed;
mod walker;

use phiddle_ir::{Body, Context, GlobalId, Module, Name, TypeId};
use phiddle_text::{Printer, Source, spell_name};

pub use self::complete::{Completion, Completions};
pub use self::hover::Hover;
pub use self::names::Uses;
use crate::scan::Key;

/// A text, with the module that was read from it. Names are found in the text, and their types in the module.
#[derive(Clone, Copy)]
pub struct Editor<'a> {
    text: &'a [u8],
    ctx: &'a Context,
    module: &'a Module,
}

impl<'a> Editor<'a> {
    /// An editor's view of a source. It costs nothing to make.
    pub fn new(source: &'a Source) -> Self {
        Self { text: source.text(), ctx: &source.ctx, module: source.module() }
    }

    fn name(&self, key: &Key) -> Option<Name> {
        match key {
            Key::Number(number) => u32::try_from(*number).ok().filter(|&it| it <= Name::MAX_NUMBER).map(Name::numbered),
            Key::Word(word) => self.ctx.symbols.find(word).map(Name::from),
        }
    }

    /// A name as it is written, after this sigil.
    fn spell(&self, sigil: &str, name: Name) -> String {
        spell_name(self.ctx, sigil, name)
    }

    fn global(&self, key: &Key) -> Option<GlobalId> {
        let name = self.name(key)?;
        self.module.globals().find(|(_, global)| global.name == name).map(|(id, _)| id)
    }

    fn body(&self, function: &Key) -> Option<&'a Body> {
        Some(self.module.body(self.global(function)?)?)
    }

    /// A type as it is written, unless it could not be read.
    fn type_text(&self, ty: TypeId) -> Option<String> {
        (ty != TypeId::UNKNOWN).then(|| Printer::type_text(self.ctx, ty))
    }
}
