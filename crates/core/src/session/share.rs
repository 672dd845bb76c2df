//! The link to what is on screen.

use phiddle_protocol::Playground;

use crate::link::{self, LinkError};
use crate::viewer::Viewer;
use crate::viewer::selection::EditedFunction;

impl Viewer {
    /// The link's fragment.
    pub(super) fn encode_link(&mut self, is_cut: bool) -> Result<String, LinkError> {
        let key = self.view.as_ref().and_then(|view| view.selection.key);
        // An offset stays valid in every release, whereas a key depends on the order in which handles are allocated.
        let selection = self.find_selection_offset().filter(|_| !is_cut);
        let playground = Playground {
            text: self.text.string.clone(),
            function: self.view.as_ref().and_then(|view| view.summary.function.clone()),
            selection,
            selection_key: key.filter(|_| selection.is_none()).map(|key| key.to_string()),
            threads: self.schedule(),
            ..self.query.playground()
        };
        link::encode(&if is_cut { link::cut(playground)? } else { playground })
    }

    /// The fragment of a link that holds the two compared modules, and no pipeline.
    pub(super) fn encode_steps_link(&mut self) -> Result<String, String> {
        let summary = self.view.as_ref().map(|view| view.summary.clone()).unwrap_or_default();
        if summary.stage.before == summary.stage.after || summary.pair {
            return Err("There is no step of a pass to share.".to_owned());
        }
        let text = self.export_steps(summary.stage)?;
        let playground =
            Playground { text, function: summary.function.clone(), check: self.query.check, ..Playground::default() };
        link::encode(&playground).map_err(|error| error.to_string())
    }

    /// The offset of the selection's definition, if a caret there selects the same value or block.
    fn find_selection_offset(&mut self) -> Option<u32> {
        let selection = &self.view.as_ref()?.selection;
        let (key, offset) = (selection.key?, selection.definition?.from);
        let caret = self.text.offsets.byte(offset);
        self.input.update(&self.query, Some(caret));
        let history = self.input.get_history(&self.query);
        (EditedFunction::find(&history, &self.text.offsets, Some(caret))?.find_keys_at(caret)?[0] == key)
            .then_some(offset)
    }

    /// The schedule on screen, spelled out, so that a link does not depend on which failure a search finds first.
    fn schedule(&self) -> Option<phiddle_protocol::threads::Schedule> {
        let mut schedule = self.query.threads.as_ref()?.schedule.clone();
        schedule.moves = schedule.moves.or_else(|| self.view.as_ref()?.search.failing.clone());
        Some(schedule)
    }
}
