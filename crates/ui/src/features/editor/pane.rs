//! The body of the left pane.

use yew::prelude::*;

use super::rename::RenameBar;
use super::state::EditorPane;
use crate::shell::Shell;

/// Renders the editor, or else `listing`. The editor's element stays in the DOM, so that it keeps its state.
pub fn render_body(pane: &EditorPane, shell: &Shell, listing: Html) -> Html {
    let is_editor_shown = shell.is_editor_shown();
    html! {
        <div class="body" data-testid="before">
            <div class="editor" data-testid="editor" hidden={!is_editor_shown} aria-busy={shell.is_opening.to_string()}>
                {Html::VRef(shell.editor.element().into())}
            </div>
            if !is_editor_shown { {listing} }
            if let Some(state) = pane.rename.clone() { <RenameBar send={shell.send.clone()} {state} /> }
        </div>
    }
}
