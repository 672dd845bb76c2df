//! What is said about a mistake: where it is, why it is one, and how to mend it.

use phiddle_ir::{BlockId, GlobalId, InstId, Span};

use crate::{Code, Severity};

/// A replacement in the text. The edits of one fix do not overlap, and all refer to the text before any of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// What goes.
    pub span: Span,
    /// What comes.
    pub text: String,
}

impl Edit {
    /// Puts `text` in the place of `span`.
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    /// Puts `text` at `offset`.
    pub fn insert(offset: u32, text: impl Into<String>) -> Self {
        Self::new(Span::at(offset), text)
    }
}

/// `text` with the edits made.
pub fn apply_edits(text: &[u8], edits: &[Edit]) -> Vec<u8> {
    let mut sorted: Vec<&Edit> = edits.iter().collect();
    sorted.sort_by_key(|edit| edit.span);
    let (mut result, mut done) = (Vec::with_capacity(text.len()), 0);
    for edit in sorted {
        result.extend_from_slice(&text[done..done.max(edit.span.start as usize)]);
        result.extend_from_slice(edit.text.as_bytes());
        done = done.max(edit.span.end as usize);
    }
    result.extend_from_slice(&text[done..]);
    result
}

/// A change that mends a mistake.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What it does, in a few words.
    pub title: String,
    /// The change.
    pub edits: Vec<Edit>,
}

/// Another place that a mistake involves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    /// Where it is.
    pub span: Span,
    /// Its part in the mistake.
    pub label: String,
}

/// Where a mistake lies in the module and in its graph.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Site {
    /// The function.
    pub function: Option<GlobalId>,
    /// The block.
    pub block: Option<BlockId>,
    /// The instruction.
    pub inst: Option<InstId>,
    /// For a use that is not dominated, a path from the entry to the use that skips the definition.
    pub path: Vec<BlockId>,
    /// The edge at fault. For a phi entry from a block that is no predecessor, the graph has no such edge.
    pub edge: Option<(BlockId, BlockId)>,
}

/// One mistake. In its words, code stands between backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How bad it is.
    pub severity: Severity,
    /// Its kind.
    pub code: Code,
    /// What is wrong.
    pub message: String,
    /// Why, or what to do about it. Empty where the reference's advice for the code says it all.
    pub help: String,
    /// Where it is.
    pub span: Span,
    /// The other places involved.
    pub related: Vec<Related>,
    /// Ways to mend it, the likeliest first.
    pub fixes: Vec<Fix>,
    /// Where it lies in the graph.
    pub site: Site,
}

impl Diagnostic {
    /// A diagnostic with no help, fixes or site yet.
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let (message, help, site) = (message.into(), String::new(), Site::default());
        Self { severity: code.severity(), code, message, help, span, related: Vec::new(), fixes: Vec::new(), site }
    }

    /// Whether it makes the module invalid.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Sets the help.
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = help.into();
        self
    }

    /// Adds another place.
    pub fn related(&mut self, span: Span, label: impl Into<String>) -> &mut Self {
        self.related.push(Related { span, label: label.into() });
        self
    }

    /// Adds a fix.
    pub fn fix(&mut self, title: impl Into<String>, edits: Vec<Edit>) -> &mut Self {
        self.fixes.push(Fix { title: title.into(), edits });
        self
    }

    /// Adds the fix that writes `text` in the place of `span`.
    pub fn replace(&mut self, span: Span, text: &str) -> &mut Self {
        let verb = if span.is_empty() { "Insert" } else { "Write" };
        self.fix(format!("{verb} `{}`", text.trim()), vec![Edit::new(span, text)])
    }

    /// Adds the fix that deletes `span`.
    pub fn remove(&mut self, span: Span, what: &str) -> &mut Self {
        self.fix(format!("Remove {what}"), vec![Edit::new(span, "")])
    }

    /// Moves every span that it holds.
    pub fn map_spans(&mut self, map: impl Fn(Span) -> Span) {
        let related = self.related.iter_mut().map(|related| &mut related.span);
        let edited = self.fixes.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| &mut edit.span);
        related.chain(edited).chain([&mut self.span]).for_each(|span| *span = map(*span));
    }
}
