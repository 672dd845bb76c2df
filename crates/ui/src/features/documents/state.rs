//! Switching documents: links, files, examples, stored documents, and a text that replaces the editor's.

use gloo::events::EventListener;
use gloo::utils::window;
use phiddle_protocol::{LessonState, Playground, Request, Response};
use wasm_bindgen_futures::spawn_local;

use super::examples::{EXAMPLES, get_first_example};
use super::opening::{Opened, Target, format_attempt_prefix};
use crate::features::offline::RELOAD_LABEL;
use crate::features::saving::SaveAction;
use crate::message::{Action, Message, Sender};
use crate::navigation::{self, Entry};
use crate::shell::{Cause, Drawer, Event, Feature, Notice, Pane, Shell};
use crate::storage::recovery::LATEST_KEY;
use crate::storage::{Document, Settings, local};
use crate::{embed, files};

/// Something that happens to the whole document.
pub enum DocumentAction {
    New,
    Example(usize),
    /// The request with this identifier has fetched the text of the example at this index, or has failed to.
    ExampleFetched(u32, usize, Option<String>),
    Open(Box<Target>),
    /// Open the document that was shown before this one.
    OpenPrevious,
    /// The search for a target has ended. The number is that of the request.
    Resolved(u32, Option<Box<Opened>>),
    /// Open what the current history entry stands for: its document, or else its link, or else the default.
    OpenLocation,
    /// The user replaced the whole text, and the workspace has started a new document.
    Replaced,
    /// Take the passes, the ABI and the LLVM version of the previous document.
    InheritPipeline,
    /// A step's output becomes the input.
    Adopt(u32, String),
    /// A link to the document has this fragment.
    Shared(String),
    /// Open the full page on what an embedded view shows.
    OpenFullPage,
}

impl From<Target> for Message {
    fn from(target: Target) -> Self {
        DocumentAction::Open(Box::new(target)).into()
    }
}

/// A new document's content: `text`, with the first example's passes.
pub fn create_playground(text: String) -> Playground {
    Playground { text, passes: get_first_example().passes, ..Playground::default() }
}

/// The document that was saved last, or else the first example, at the current history entry.
fn get_default_target(cause: Cause) -> Target {
    Target { id: local::get(LATEST_KEY), has_entry: true, ..Target::new(get_first_example(), cause) }
}

impl Action for DocumentAction {}

#[derive(Default)]
pub struct Documents {
    /// Counts the requests to open a document, so that only the last is shown.
    open_request_count: u32,
}

/// Listens for history navigation, which includes a new link.
pub fn listen(send: &Sender) -> EventListener {
    let send = send.clone();
    EventListener::new(&window(), "popstate", move |_| send.emit(DocumentAction::OpenLocation))
}

impl Feature for Documents {
    type Action = DocumentAction;

    fn handle_action(&mut self, action: DocumentAction, shell: &mut Shell) {
        match action {
            DocumentAction::New => {
                self.open_target(shell, Target::new(create_playground(String::new()), Cause::Creation));
            }
            DocumentAction::Example(0) => self.open_target(shell, Target::new(get_first_example(), Cause::Choice)),
            DocumentAction::Example(index) => {
                (self.open_request_count, shell.is_opening) = (self.open_request_count + 1, true);
                let (request_id, send) = (self.open_request_count, shell.send.clone());
                spawn_local(async move {
                    let text = files::fetch_site_file("examples", EXAMPLES[index].file_name).await;
                    send.emit(DocumentAction::ExampleFetched(request_id, index, text));
                });
            }
            DocumentAction::ExampleFetched(request_id, ..) if request_id != self.open_request_count => {}
            DocumentAction::ExampleFetched(_, index, text) => {
                shell.is_opening = false;
                let Some(playground) = text.map(|text| EXAMPLES[index].create_playground(text)) else {
                    return shell.send.emit(Notice::error("The example could not be fetched. Are you offline?"));
                };
                let Some(pipeline) = EXAMPLES[index].pipeline else {
                    return self.open_target(shell, Target::new(playground, Cause::Choice));
                };
                shell.send_request(Request::ParsePasses(pipeline.to_owned()), move |response| {
                    let Response::Passes(passes) = response else { return None };
                    Some(Target::new(Playground { passes, ..playground.clone() }, Cause::Choice).into())
                });
            }
            DocumentAction::Open(target) => self.open_target(shell, *target),
            DocumentAction::OpenPrevious => {
                let Some(previous) = shell.workspace.previous.borrow().clone() else { return };
                let id = previous.summary.id.clone();
                self.open_target(shell, Target { fallback: Some(previous), ..Target::stored(id) });
            }
            DocumentAction::Resolved(number, _) if number != self.open_request_count => {}
            DocumentAction::Resolved(request_id, opened) => {
                shell.is_opening = false;
                match opened {
                    Some(opened) if shell.workspace.is_blocked() => defer_opening(shell, request_id, opened),
                    Some(opened) => show_document(shell, *opened),
                    None if navigation::get_fragment().is_some() => read_link(shell),
                    None => shell.notices.banner = Some(Notice::error("That document could not be read.")),
                }
            }
            DocumentAction::OpenLocation => self.open_location(shell),
            DocumentAction::Replaced => self.finish_replacement(shell),
            DocumentAction::InheritPipeline => {
                let Some(previous) = shell.workspace.previous.borrow().clone() else { return };
                let Playground { passes, abi, llvm, .. } = previous.settings.playground;
                (shell.query.passes, shell.query.abi, shell.query.llvm, shell.query.stage) = (passes, abi, llvm, None);
                shell.notices.toast = None;
                shell.mark_modified();
            }
            DocumentAction::Adopt(step, text) => {
                let pass_index = shell.view.steps.get(step as usize).and_then(|step| step.pass_index);
                let passes = shell
                    .query
                    .passes
                    .iter()
                    .skip(pass_index.map_or(step, |index| index + 1) as usize)
                    .cloned()
                    .collect();
                let playground = Playground { text, passes, stage: None, source: None, ..shell.query.playground() };
                let target = create_sibling(shell, playground, Cause::Creation);
                self.open_target(shell, target);
            }
            DocumentAction::Shared(fragment) => {
                // A reload opens a stored document before a link, and a link lacks the attempt that progress is kept for.
                if shell.query.lesson.is_some() {
                    shell.mark_modified();
                }
                navigation::set_fragment(&format!("#{fragment}"));
            }
            DocumentAction::OpenFullPage => shell.send_request(Request::Share { is_cut: false }, |response| {
                let Response::Text(fragment) = response else { return None };
                let tab = window().open_with_url_and_target(&format!("{}#{fragment}", embed::site()), "_blank");
                let is_blocked = !matches!(tab, Ok(Some(_)));
                is_blocked.then(|| Notice::error("The browser blocked the new tab. Share has the link.").into())
            }),
        }
    }
}

impl Documents {
    fn open_location(&mut self, shell: &mut Shell) {
        let has_link = navigation::get_fragment().is_some();
        match navigation::get_entry() {
            Some(Entry { id, initial }) => {
                let mut fallback = initial.unwrap_or_else(|| Document::new(create_playground(String::new())));
                fallback.summary.id.clone_from(&id);
                self.open_target(
                    shell,
                    Target { fallback: (!has_link).then_some(fallback), has_entry: true, ..Target::stored(id) },
                );
            }
            None if has_link => read_link(shell),
            None => self.open_target(shell, get_default_target(Cause::Choice)),
        }
    }

    /// Saves the current document, and then shows `target` unless a later request has come.
    fn open_target(&mut self, shell: &mut Shell, target: Target) {
        shell.workspace.enqueue_changes();
        self.open_request_count += 1;
        shell.is_opening = true;
        let (number, send, workspace) = (self.open_request_count, shell.send.clone(), shell.workspace.clone());
        spawn_local(async move {
            workspace.library.flush().await;
            let opened = target.resolve(&workspace.library).await;
            send.emit(DocumentAction::Resolved(number, opened.map(Box::new)));
        });
    }

    fn finish_replacement(&mut self, shell: &mut Shell) {
        self.open_request_count += 1;
        shell.is_opening = false;
        let mut toast = create_previous_notice(&shell.send, "This is a new document.");
        // An answer to an exercise keeps the exercise's settings.
        if shell.query.lesson.is_none() {
            shell.workspace.summary.borrow_mut().attempt.clear();
            let playground = create_playground(String::new());
            if playground.passes != shell.query.passes || shell.query.abi.is_some() || shell.query.llvm.is_some() {
                toast = toast.with_offer("Use its passes", shell.send.with(|()| DocumentAction::InheritPipeline));
            }
            // The user is looking at this tab, and expects the new text's result there.
            let tool = shell.screen.tool;
            load_settings(shell, Settings { playground, ..Settings::default() });
            shell.screen.tool = tool;
        }
        shell.notices.banner.take_if(|notice| !notice.is_error && !notice.has_offer(RELOAD_LABEL));
        shell.notices.show_toast(toast);
        shell.send.emit(SaveAction::Save);
    }
}

fn read_link(shell: &mut Shell) {
    let Some(fragment) = navigation::get_fragment() else { return };
    let (send, is_first) = (shell.send.clone(), shell.revision == 0);
    let reply = move |response| match response {
        Response::Playground(playground) => {
            send.emit(Target { has_entry: true, ..Target::new(*playground, Cause::Link) })
        }
        Response::Error(why) if is_first => send.emit(get_default_target(Cause::BrokenLink(why))),
        Response::Error(why) => send.emit(Notice::error(why)),
        _ => {}
    };
    shell.client.push_request(Request::OpenLink(fragment), reply.into());
}

/// A target for `playground` that belongs to the current attempt, if it has a lesson.
fn create_sibling(shell: &Shell, playground: Playground, cause: Cause) -> Target {
    let mut target = Target::new(playground, cause);
    for document in target.fallback.iter_mut().filter(|document| !document.summary.attempt.is_empty()) {
        document.summary.attempt.clone_from(&shell.workspace.summary.borrow().attempt);
    }
    target
}

fn show_document(shell: &mut Shell, Opened { document, lock, has_entry, cause }: Opened) {
    let Document { summary, settings, text, editor_state, .. } = document.clone();
    let lesson = settings.playground.lesson.clone();
    // The editor may have changed since the document was read.
    if summary.id == shell.workspace.summary.borrow().id {
        return shell.raise_event(Event::DocumentOpened { lesson, cause, is_reopened: true });
    }
    let is_modified = matches!(cause, Cause::Creation | Cause::File | Cause::Reset | Cause::Preview);
    let is_in_url = has_entry && cause == Cause::Link;
    let needs_initial = summary.revision == 0 && !is_modified && !is_in_url;
    let entry = Entry { id: summary.id.clone(), initial: needs_initial.then_some(document) };
    if has_entry {
        navigation::replace(&entry)
    } else {
        navigation::push(&entry)
    }
    shell.workspace.switch_to(summary, lock);
    (shell.notices.banner, shell.notices.toast) = (None, None);
    shell.editor.load(&text, &editor_state);
    let change = shell.read_text();
    shell.push_change(change);
    // A lesson's text refers to its editor.
    if cause == Cause::Step {
        shell.screen.show_pane(Pane::Before);
    }
    load_settings(shell, settings);
    if is_modified {
        shell.mark_modified();
    }
    shell.send.emit(SaveAction::Save);
    match &cause {
        Cause::File if embed::is_on() => {
            shell.notices.show_toast(create_previous_notice(&shell.send, "The file is a new document."));
        }
        Cause::Reset => shell.notices.show_toast(create_previous_notice(&shell.send, "The step has a new document.")),
        Cause::Link => offer_own_document(shell, lesson.as_ref()),
        Cause::BrokenLink(reason) => shell.notices.banner = Some(Notice::error(reason)),
        _ => {}
    }
    shell.raise_event(Event::DocumentOpened { lesson, cause, is_reopened: false });
}

/// Replaces every setting but the lesson.
fn load_settings(shell: &mut Shell, settings: Settings) {
    shell.reset_view();
    shell.screen.tool = None;
    let playground = &settings.playground;
    let tools = [
        (Drawer::Run, playground.call.is_some()),
        (Drawer::Loops, playground.loops.is_some()),
        (Drawer::Check, playground.check),
        (Drawer::Threads, playground.threads.is_some()),
    ];
    tools.into_iter().filter(|tool| tool.1).for_each(|tool| shell.open_drawer(tool.0));
    match &playground.screen {
        Some(state) => shell.screen.load_state(state),
        None => shell.screen.is_maximized &= shell.screen.tab == Pane::Before,
    }
    shell.raise_event(Event::SettingsLoaded(Box::new(settings)));
}

/// Keeps the unsaved document on screen until the user has answered the offer of a download.
fn defer_opening(shell: &Shell, request_id: u32, mut opened: Box<Opened>) {
    if std::mem::take(&mut opened.has_entry) {
        navigation::push(&Entry { id: shell.workspace.summary.borrow().id.clone(), initial: None });
    }
    shell.send.emit(SaveAction::Defer(DocumentAction::Resolved(request_id, Some(opened)).into()));
}

/// A notice that starts with `event`, and leads to the previous document.
pub fn create_previous_notice(send: &Sender, event: &str) -> Notice {
    Notice::new(format!("{event} The previous one is kept."))
        .with_offer("Go back", send.with(|()| DocumentAction::OpenPrevious))
}

/// After a link, offers the user's own answers to its lesson, or else their latest document.
fn offer_own_document(shell: &Shell, lesson: Option<&LessonState>) {
    let prefix = lesson.map(|study| format_attempt_prefix(&study.markdown));
    let (send, workspace, own_id) =
        (shell.send.clone(), shell.workspace.clone(), shell.workspace.summary.borrow().id.clone());
    spawn_local(async move {
        let mut summaries = workspace.library.list_summaries().await;
        summaries.retain(|summary| !summary.is_deleted && summary.id != own_id);
        let answer =
            summaries.iter().find(|summary| prefix.as_ref().is_some_and(|prefix| summary.attempt.starts_with(prefix)));
        let label = if answer.is_some() { "Back to my answers" } else { "Back to my document" };
        if let Some(id) = answer.or(summaries.first()).map(|summary| summary.id.clone()) {
            let open = send.with(move |()| Target::stored(id.clone()));
            send.emit(Notice::new("You opened a link. Your own work is kept.").with_offer(label, open));
        }
    });
}
