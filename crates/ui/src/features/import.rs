//! Opening the files that the user chose or dropped: IR, bitcode, source code, a lesson, or exported documents.

use gloo::events::EventListener;
use phiddle_protocol::llvm::is_bitcode;
use phiddle_protocol::{LessonState, Playground, Request, Response, SourceFile, get_source_language};
use wasm_bindgen_futures::spawn_local;

use super::documents::{Target, create_playground};
use super::lessons::LessonAction;
use super::llvm::LlvmAction;
use super::source::{SourceAction, create_source_playground};
use crate::message::{Action, Message, Sender};
use crate::shell::{Cause, Feature, Notice, Shell};
use crate::storage::archive;
use crate::{embed, files};

/// Open these files: one of any kind, IR with its source file, or two modules to compare.
pub struct ImportAction(pub web_sys::FileList);

impl Action for ImportAction {}

#[derive(Default)]
pub struct Import;

/// Listens for dropped files.
pub fn listen(send: &Sender) -> impl IntoIterator<Item = EventListener> {
    files::on_drop(send.with(ImportAction))
}

impl Feature for Import {
    type Action = ImportAction;

    fn handle_action(&mut self, ImportAction(list): ImportAction, shell: &mut Shell) {
        if embed::is_read_only() {
            return shell.notices.report_read_only();
        }
        // A source file of the user's own must not be replaced.
        let may_attach = shell.query.source.as_ref().is_none_or(|source| source.name.is_some());
        let (send, debug_name) = (shell.send.clone(), shell.view.source.file_name.clone().filter(|_| may_attach));
        let chosen: Vec<_> = (0..3).filter_map(|index| list.get(index)).collect();
        spawn_local(async move {
            let result = match &chosen[..] {
                [file] => open_file(file, debug_name, &send).await,
                [first, second] => open_pair(first, second, &send).await,
                _ => Err("Open one file, or two: modules to compare, or IR and its source file.".to_owned()),
            };
            send.emit(result.unwrap_or_else(|reason| Notice::error(reason).into()));
        });
    }
}

/// `c` or `c++`, by the extension of `name`.
fn get_language(name: &str) -> Option<&'static str> {
    get_source_language(name.rsplit_once('.')?.1)
}

fn create_target(playground: Playground, name: &str) -> Message {
    let mut target = Target::new(playground, Cause::File);
    target.fallback.iter_mut().for_each(|document| name.clone_into(&mut document.summary.name));
    target.into()
}

/// Opens the text with which the core answers `request`, under `name`.
fn open_response(request: Request, name: String, send: &Sender) -> Message {
    let reply = send.with(move |response| match response {
        Response::Text(text) => create_target(create_playground(text), &name),
        Response::Error(reason) => Notice::error(format!("{name} could not be opened. {reason}")).into(),
        _ => Notice::error(format!("{name} could not be opened.")).into(),
    });
    LlvmAction::Start(Box::new(request), reply).into()
}

/// What to do with one file. `debug_name` is that of the source file which the IR on screen names.
async fn open_file(file: &web_sys::File, debug_name: Option<String>, send: &Sender) -> Result<Message, String> {
    let (name, bytes) = (file.name(), files::read(file).await?);
    if is_bitcode(&bytes) {
        return Ok(open_response(Request::Disassemble(bytes), name, send));
    }
    let text = files::decode_text(&bytes);
    Ok(match get_language(&name) {
        _ if debug_name.as_ref() == Some(&name) => {
            SourceAction::Attach(SourceFile { text, name: debug_name, ..SourceFile::default() }).into()
        }
        Some(language) => create_target(create_source_playground(language, text), &name),
        None if name.ends_with(".md") && is_lesson(&text) => {
            LessonAction::Begin(LessonState { markdown: text, ..LessonState::default() }).into()
        }
        None if name.ends_with(".json") => {
            let count =
                archive::import(&text).await.map_err(|reason| format!("{name} could not be imported: {reason}."))?;
            Notice::new(format!("New documents from {name}: {count}. They are under Open.")).into()
        }
        None => create_target(create_playground(text), &name),
    })
}

async fn open_pair(first: &web_sys::File, second: &web_sys::File, send: &Sender) -> Result<Message, String> {
    let mut pair = Vec::new();
    for file in [first, second] {
        pair.push((file.name(), files::decode_text(&files::read(file).await?)));
    }
    let is_source = |(name, _): &(String, String)| get_language(name).is_some() || name.ends_with(".rs");
    match pair.iter().position(is_source) {
        None => {
            Ok(open_response(Request::CompareModules(pair), format!("{} and {}", first.name(), second.name()), send))
        }
        Some(index) => {
            let ((name, text), ir) = (pair.remove(index), pair.remove(0));
            if is_source(&ir) {
                return Err("Open one source file at a time.".to_owned());
            }
            let source = Some(SourceFile { text, name: Some(name), ..SourceFile::default() }.into());
            Ok(create_target(Playground { source, ..create_playground(ir.1) }, &ir.0))
        }
    }
}

/// Whether `markdown` has a block that only lessons have, or no fenced block that could hold IR.
fn is_lesson(markdown: &str) -> bool {
    let fences = markdown.lines().map(str::trim).filter(|line| line.starts_with("```") || line.starts_with("~~~"));
    let mut labels = fences.map(|line| line.trim_start_matches(['`', '~', ' '])).peekable();
    labels.peek().is_none()
        || labels
            .any(|label| matches!(label, "llvm start" | "c start" | "c++ start" | "llvm original" | "setup" | "goals"))
}

#[cfg(test)]
mod tests {
    use super::is_lesson;

    #[test]
    fn markdown_with_only_plain_fences_is_not_a_lesson() {
        assert!(!is_lesson("# Bug\n```llvm\nret void\n```\n"));
        assert!(is_lesson("# Step\n```llvm\nret void\n```\n~~~ llvm start\nret void\n~~~\n"));
        assert!(is_lesson("# Notes only\n"));
    }
}
