//! The page's text, the input that it holds, and the view of that input.

pub mod cache;
pub mod offsets;
pub mod problems;
pub mod selection;
pub mod text;

use phiddle_driver::{Driver, Input, find_definition};
use phiddle_protocol::{Change, Pick, Query, Range, Request, RequestEnvelope, Response, View};
use phiddle_text::Reread;
use phiddle_verify::Document;

use self::cache::{ViewCache, ViewTools};
use self::text::Text;

/// Reads, verifies, compares and draws the page's text. A [`Session`](crate::Session) adds every other tool.
pub struct Viewer {
    driver: Driver,
    tools: Option<&'static ViewTools>,
    pub(crate) text: Text,
    pub(crate) input: Box<dyn Input>,
    pub(crate) cache: ViewCache,
    /// The LLVM version that the input was read for.
    pub(crate) llvm: Option<u32>,
    /// The last query, and the view that the page has for it.
    pub(crate) query: Query,
    pub(crate) view: Option<View>,
}

impl Viewer {
    /// A viewer of the empty text. Without `tools`, its views have no overlay, ABI message or demangled name.
    pub fn new(driver: Driver, tools: Option<&'static ViewTools>) -> Self {
        let (text, cache, query) = Default::default();
        let input = driver.extend_input(driver.read_module(Vec::new(), None));
        Self { driver, tools, text, input, cache, llvm: None, query, view: None }
    }

    /// Takes the changes out of `envelope` and applies them. Returns whether the input has changed.
    pub fn apply_changes(&mut self, envelope: &mut RequestEnvelope) -> bool {
        let mut changes = std::mem::take(&mut envelope.changes);
        if let Request::View(query) = &envelope.request
            && std::mem::replace(&mut self.llvm, query.llvm) != query.llvm
        {
            changes.insert(0, Change::Load(self.text.string.clone()));
        }
        let is_loaded = changes.iter().any(|change| matches!(change, Change::Load(_)));
        let Some(replacement) = self.text.change(changes) else { return false };
        let (text, old, new) = (self.text.string.as_bytes(), replacement.old, replacement.new.range());
        let is_other_text = is_loaded || 2 * old.range().len().max(new.len()) > text.len();
        // Compiling may replace most of the text, and the last result is still of the same program.
        if is_loaded || is_other_text && self.query.source.is_none() {
            self.cache.forget_result();
        }
        let reread = if is_other_text { None } else { self.input.edit(old, &text[new]) };
        // An edit inside one function cannot turn a module into a log, so typing skips that search.
        if !matches!(reread, Some(Reread::Function(_))) {
            if let Some(input) = self.driver.read_other_input(text) {
                self.input = input;
            } else if reread.is_none() {
                self.input = self.driver.extend_input(self.driver.read_module(text.to_vec(), self.llvm));
            }
        }
        true
    }

    /// The text as a module, if it is one.
    pub fn get_document(&self) -> Option<&Document> {
        self.input.get_document()
    }

    /// The range of the name in the definition of `function`.
    pub fn locate_function(&self, function: &str) -> Option<Range> {
        let source = self.get_document()?.source();
        let global = source.module().global(find_definition(&source.ctx, source.module(), function)?)?;
        Some(self.text.offsets.range(source.span(global.name_span)))
    }

    /// The view for `query`.
    pub fn build_view(&mut self, query: &Query) -> View {
        let caret = match query.pick {
            Some(Pick::Caret(offset)) => Some(self.text.offsets.byte(offset)),
            _ => None,
        };
        self.input.update(query, caret);
        self.cache.build_view(self.input.get_history(query), &self.text, query, caret, self.tools)
    }

    /// The response that gives the page `view`, which holds only what differs from the last one.
    pub fn publish_view(&mut self, query: Query, view: View) -> Response {
        let update = view.since(self.view.as_ref());
        (self.query, self.view) = (query, Some(view));
        Response::View(Box::new(update))
    }
}
