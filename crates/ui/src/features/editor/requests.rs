//! Requests whose responses lead to edits or to scrolling, and the application of those edits.

use phiddle_protocol::{Edit, Request, Response};

use super::action::{EditorAction, EditorCommand, RenameState};
use crate::codemirror::js;
use crate::embed;
use crate::shell::{Drawer, Notice, NoticeAction, Shell};

pub const UNDO_LABEL: &str = "Undo";

/// Sends `request`, and runs the command that `convert` makes of the response unless the text has changed by then.
pub fn request_command(
    shell: &mut Shell,
    request: Request,
    convert: impl Fn(Response) -> Option<EditorCommand> + 'static,
) {
    let revision = shell.revision;
    shell.send_request(request, move |response| Some(EditorAction::Responded(revision, convert(response)?).into()));
}

pub fn request_location(shell: &mut Shell, request: Request, create_command: fn(u32) -> EditorCommand) {
    request_command(shell, request, move |response| match response {
        Response::Location(range) => Some(create_command(range.from)),
        _ => None,
    });
}

pub fn request_edits(shell: &mut Shell, request: Request, description: &'static str) {
    request_command(shell, request, move |response| match response {
        Response::Edits(edits) => Some(EditorCommand::Edit(edits, description)),
        _ => None,
    });
}

/// Closes the rename bar and applies the edits, or shows in the bar why `new_name` is rejected.
pub fn request_rename(shell: &mut Shell, rename: &RenameState, new_name: &str) {
    let (send, revision) = (shell.send.clone(), shell.revision);
    let reply = move |response| match response {
        Response::Edits(edits) => {
            send.emit(EditorAction::Renaming(None));
            send.emit(EditorAction::Responded(revision, EditorCommand::Edit(edits, "Renamed it, and each use of it.")));
        }
        Response::Error(reason) => send.emit(EditorAction::SetRenameError(Some(reason))),
        _ => send.emit(EditorAction::Renaming(None)),
    };
    shell.client.push_request(Request::Rename(rename.offset, new_name.to_owned()), reply.into());
}

/// Has the core add what a fragment lacks. The additions go into the text, where they can be read and undone.
pub fn complete_fragment(shell: &mut Shell, is_explicit: bool) {
    request_command(shell, Request::Repair, move |response| match response {
        Response::Repair(repair) => Some(EditorCommand::Repair(repair, is_explicit)),
        Response::SourceLanguage(language) => Some(EditorCommand::MoveToSource(language)),
        _ => None,
    });
}

pub fn edit_target(shell: &mut Shell) {
    shell.query.stage = None;
    shell.open_drawer(Drawer::Check);
    // A pair that has just been made is not in the view yet.
    let target_step = shell.view.steps.last().filter(|_| shell.view.summary.pair);
    let name = target_step.map_or("tgt", |step| step.name.trim_start_matches('@')).to_owned();
    request_location(shell, Request::Locate(name), EditorCommand::Rewrite);
}

/// The one way in which the page edits the text.
pub fn apply_edits(shell: &mut Shell, edits: &[Edit], description: &str) {
    if embed::is_read_only() {
        shell.notices.report_read_only();
    } else if !edits.is_empty() {
        // The error of an earlier attempt is out of date.
        shell.notices.banner.take_if(|banner| banner.is_error && banner.offers.is_empty());
        shell.editor.apply(js(&edits));
        announce_edit(shell, description);
    }
}

/// The message comes after the edit's own in the queue, which removes any older offer to undo.
pub fn announce_edit(shell: &Shell, description: &str) {
    let toast = Notice::new(description).with_offer(UNDO_LABEL, shell.send.with(|()| EditorAction::Undo));
    shell.send.emit(NoticeAction::SetToast(Some(toast)));
}
