//! Errors as a graph shows them.

use phiddle_driver::{block_key, inst_key};
use phiddle_ir::{GlobalId, InstId};
use phiddle_protocol::Key;
use phiddle_text::{Diagnostic, Source};
use rustc_hash::FxHashSet;

use crate::snapshot::Snapshot;

/// More errors than this in one function are listed, but not drawn.
const DRAWN: usize = 50;

/// What is marked as wrong in one function.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DiagnosticMarkers {
    /// The instructions at fault, and the blocks that are at fault as a whole.
    pub(super) marked: FxHashSet<Key>,
    /// The edges at fault, and those of the path.
    pub(super) edges: Vec<[Key; 2]>,
    /// The block whose definition the path skips.
    pub(super) definition: Option<Key>,
    /// The same in words.
    pub(super) caption: Option<String>,
}

impl DiagnosticMarkers {
    /// Marks these instructions too.
    pub fn mark(&mut self, keys: impl Iterator<Item = Key>) {
        self.marked.extend(keys);
    }

    /// The marks for a function's errors. Paths would run into each other, so only one is drawn: that of the error at
    /// `selected`, or else the first.
    pub fn new<'a>(
        diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
        source: &Source,
        function: GlobalId,
        snapshot: &Snapshot,
        selected: Option<Key>,
    ) -> Self {
        let Some(body) = source.module().body(function) else { return Self::default() };
        let errors: Vec<_> =
            diagnostics.into_iter().filter(|it| it.is_error() && it.site.function == Some(function)).collect();
        let mut markers = Self::default();
        let name = |block| snapshot.block(block_key(block)).map_or("", |block| &block.name);
        let place = |error: &Diagnostic| error.site.inst.map(inst_key).or(error.site.block.map(block_key));
        for error in errors.iter().take(DRAWN) {
            markers.marked.extend(place(error));
            markers.edges.extend(error.site.edge.map(|(from, to)| [block_key(from), block_key(to)]));
        }
        let mut with_paths = errors.iter().filter(|error| !error.site.path.is_empty());
        if let Some(error) = with_paths.clone().find(|error| place(error) == selected).or(with_paths.next()) {
            let path = &error.site.path;
            markers.edges.extend(path.windows(2).map(|pair| [block_key(pair[0]), block_key(pair[1])]));
            let defines = |inst: InstId| {
                error
                    .related
                    .first()
                    .is_some_and(|def| source.body_span(function, body[inst].span).touches(def.span.start))
            };
            markers.definition = body.inst_ids().find(|&inst| defines(inst)).map(|inst| block_key(body[inst].block));
            let mut names: Vec<String> = path.iter().map(|&block| format!("`{}`", name(block))).collect();
            if names.len() > 6 {
                names.splice(2..names.len() - 3, ["…".to_owned()]);
            }
            markers.caption = Some(format!("The path {} reaches the use and skips the definition.", names.join(" → ")));
        }
        markers
    }
}
