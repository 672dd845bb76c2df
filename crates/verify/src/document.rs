//! A text that is being edited, with its verdict always current.

use phiddle_ir::{Context, GlobalId, IS_FULL_BUILD, LlvmVersion, Module, Span};
use phiddle_text::{Code, Diagnostic, Reread, Source};

use crate::verdict::{self, Worklist};
use crate::{Verified, explain};

/// A text, its module, and all that is wrong with them.
#[derive(Default)]
pub struct Document {
    source: Source,
    diagnostics: Vec<Diagnostic>,
    /// The position of each error among those, sorted by the function that it is in.
    errors: Vec<(Option<GlobalId>, usize)>,
    worklist: Worklist,
    pinned_version: Option<LlvmVersion>,
}

impl Document {
    /// Reads and verifies a text. It is valid if any supported LLVM version accepts it.
    pub fn new(text: impl Into<Vec<u8>>) -> Self {
        Self::with_version(text, None)
    }

    /// Reads and verifies a text, for `pinned_version` alone if one is given.
    pub fn with_version(text: impl Into<Vec<u8>>, pinned_version: Option<LlvmVersion>) -> Self {
        let mut document = Self { source: Source::new(text.into()), pinned_version, ..Self::default() };
        document.verify(Reread::All);
        document
    }

    /// The version that the document was pinned to. The one that it is read as is in the context's dialect.
    pub fn get_pinned_version(&self) -> Option<LlvmVersion> {
        self.pinned_version
    }

    /// Puts `insert` in the place of `span`. Within a function's braces, only that function is read and verified again.
    pub fn edit(&mut self, span: Span, insert: &[u8]) -> Reread {
        let version = self.ctx().dialect.version;
        let reread = self.source.edit(span, insert);
        self.verify(reread);
        // Another version prints every function differently.
        if self.ctx().dialect.version == version { reread } else { Reread::All }
    }

    fn verify(&mut self, reread: Reread) {
        let (module, functions) = (self.source.module(), &mut self.worklist.functions);
        match reread {
            Reread::All => self.worklist = Worklist::new(&self.source),
            Reread::Function(function) => {
                functions.push(function);
                functions.sort_by_cached_key(|&function| module.global(function).map_or(0, |global| global.span.start));
                functions.dedup();
            }
        }
        let mut found = verdict::verify(&mut self.source, &mut self.worklist, self.pinned_version);
        self.diagnostics = self.source.diagnostics();
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            found.retain(|diagnostic| diagnostic.code != Code::LlvmVersion);
        }
        if self.diagnostics.first().is_none_or(|first| first.code != Code::NotIr) {
            self.diagnostics.append(&mut found);
        }
        self.diagnostics.sort_by_cached_key(|diagnostic| diagnostic.span.start);
        for diagnostic in self.diagnostics.iter_mut().filter(|diagnostic| IS_FULL_BUILD && diagnostic.help.is_empty()) {
            diagnostic.help = explain(diagnostic.code).advice;
        }
        let errors = self.diagnostics.iter().enumerate().filter(|(_, diagnostic)| diagnostic.is_error());
        self.errors = errors.map(|(position, error)| (error.site.function, position)).collect();
        self.errors.sort_by_cached_key(|error| error.0.map_or(0, |function| function.as_u32() + 1));
    }

    /// The text and its module, with the means to find stored spans in it.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The text as it is now.
    pub fn text(&self) -> &[u8] {
        self.source.text()
    }

    /// What the module refers to.
    pub fn ctx(&self) -> &Context {
        &self.source.ctx
    }

    /// The context, for passes to add to.
    pub fn ctx_mut(&mut self) -> &mut Context {
        &mut self.source.ctx
    }

    /// The source, for other versions of the module to be parsed into.
    pub fn source_mut(&mut self) -> &mut Source {
        &mut self.source
    }

    /// The module, which may be broken.
    pub fn module(&self) -> &Module {
        self.source.module()
    }

    /// Every error, warning and note, in the order of the text. Their spans count in the text as it is now.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The errors in one function, in the order of the text.
    pub fn errors_in(&self, function: GlobalId) -> impl Iterator<Item = &Diagnostic> {
        let rest = &self.errors[self.errors.partition_point(|error| error.0 < Some(function))..];
        rest.iter().take_while(move |error| error.0 == Some(function)).map(|error| &self.diagnostics[error.1])
    }

    /// Whether there is no error.
    #[must_use]
    pub fn is_valid(&self) -> bool {
        self.errors.is_empty()
    }

    /// The module, if it is valid.
    #[must_use]
    pub fn verified(&self) -> Option<Verified> {
        self.is_valid().then(|| Verified::new(self.module().clone()))
    }
}
