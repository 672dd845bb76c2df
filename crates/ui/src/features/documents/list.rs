//! The Open menu: files, and the list of documents.

use std::cell::Cell;
use std::rc::Rc;

use gloo::events::EventListener;
use js_sys::{Date, JsString, Object};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::opening::Target;
use crate::features::import::ImportAction;
use crate::features::saving::SaveAction;
use crate::features::source::create_source_playground;
use crate::message::Sender;
use crate::shell::{Cause, Notice, Workspace};
use crate::storage::recovery::LATEST_KEY;
use crate::storage::{StorageError, Summary, archive, local};
use crate::widgets::{Icon, Part, counted, icon_button, item};
use crate::{dom, files};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
    pub workspace: Part<Workspace>,
}

/// Something that the user does in the list. A string is a document's identifier, unless it is said to be other.
#[derive(Clone)]
pub enum Message {
    Listed(Vec<Summary>),
    /// The search field has this text.
    Search(String),
    /// The search for this text found it in this document.
    Found(String, String),
    StartRenaming(String),
    /// Give the document that is being renamed this name.
    Rename(String),
    SetDeleted(String, bool),
    EraseDeleted,
    ChooseFile,
    ExportAll,
}

/// The list, with its search field.
#[derive(Default)]
pub struct DocumentList {
    summaries: Vec<Summary>,
    /// The search text, in lower case.
    query: String,
    /// The documents whose text has it.
    text_matches: Vec<String>,
    /// Counts the searches, so that an older one stops.
    search_count: Rc<Cell<u32>>,
    renaming: Option<String>,
    name_field: NodeRef,
    root: NodeRef,
}

fn to_lowercase(text: &str) -> String {
    JsString::from(text).to_lower_case().into()
}

/// Carries out the part of `message` that needs the library.
async fn update_library(workspace: &Workspace, id: &str, message: Message) -> Result<(), StorageError> {
    let library = &workspace.library;
    let change = |summary: &mut Summary| match &message {
        Message::Rename(name) => name.trim().clone_into(&mut summary.name),
        Message::SetDeleted(_, is_deleted) => summary.is_deleted = *is_deleted,
        _ => {}
    };
    match message {
        Message::Rename(_) | Message::SetDeleted(..) => {
            if workspace.summary.borrow().id == id {
                change(&mut workspace.summary.borrow_mut());
            }
            library.update_summary(id, &change).await
        }
        Message::EraseDeleted => library.erase_deleted().await,
        Message::ExportAll => {
            let mut documents = Vec::new();
            for summary in library.list_summaries().await {
                documents.extend(library.read(&summary.id).await?);
            }
            let json = archive::serialize(documents).ok_or(StorageError)?;
            files::save(archive::FILE_NAME, "application/json", &json).map_err(|_| StorageError)
        }
        _ => Ok(()),
    }
}

fn choose_file(send: Sender) {
    let Ok(input) = gloo::utils::document().create_element("input") else { return };
    let input: HtmlInputElement = input.unchecked_into();
    input.set_type("file");
    input.set_multiple(true);
    let chooser = input.clone();
    let open = move |_: &Event| {
        chooser.files().into_iter().filter(|files| files.length() > 0).for_each(|files| send.emit(ImportAction(files)))
    };
    EventListener::once(&input, "change", open).forget();
    input.click();
}

impl DocumentList {
    /// Saves the current document, carries out `message` on the document `id`, and lists the documents again.
    fn refresh(context: &Context<Self>, id: String, message: Message) {
        let (link, send, workspace) =
            (context.link().clone(), context.props().send.clone(), context.props().workspace.clone());
        workspace.enqueue_changes();
        spawn_local(async move {
            workspace.library.flush().await;
            if update_library(&workspace, &id, message).await.is_err() {
                send.emit(Notice::error("That could not be done: this browser's storage is full or blocked."));
            }
            link.send_message(Message::Listed(workspace.library.list_summaries().await));
            // Erasing may have made room for what is unsaved.
            send.emit(SaveAction::Save);
        });
    }

    fn search_texts(&self, context: &Context<Self>) {
        self.search_count.update(|count| count + 1);
        let (link, workspace) = (context.link().clone(), context.props().workspace.clone());
        let (search_count, number) = (self.search_count.clone(), self.search_count.get());
        let (summaries, query) = (self.summaries.clone(), self.query.clone());
        spawn_local(async move {
            for summary in summaries.into_iter().take_while(|_| search_count.get() == number && !query.is_empty()) {
                if let Ok(Some(document)) = workspace.library.read(&summary.id).await
                    && document.text.unchecked_ref::<JsString>().to_lower_case().includes(&query, 0)
                {
                    link.send_message(Message::Found(query.clone(), summary.id));
                }
            }
        });
    }

    fn render_row(&self, context: &Context<Self>, summary: &Summary) -> Html {
        let (label, id, is_deleted) = (summary.get_label(), summary.id.clone(), summary.is_deleted);
        let on_click = |message: Message| context.link().callback(move |_| message.clone());
        if self.renaming.as_ref() == Some(&id) {
            let rename = context.link().callback(|event: Event| Message::Rename(dom::value(&event)));
            let onkeydown = context.link().batch_callback(|event: KeyboardEvent| {
                (event.key() == "Enter").then(|| Message::Rename(dom::value(&event)))
            });
            return html! {
                <li class="document"><input ref={&self.name_field} aria-label="Name" onchange={rename} {onkeydown} /></li>
            };
        }
        let date = Date::new(&summary.modified_at.into()).to_locale_string("default", &Object::new());
        let is_current = context.props().workspace.summary.borrow().id == id;
        let (icon, verb) = if is_deleted { (Icon::Rewind, "Restore") } else { (Icon::Close, "Delete") };
        let open = {
            let id = id.clone();
            context.props().send.on(move || Target::stored(id.clone()))
        };
        html! {
            <li class="document">
                <button class="item" data-closes="" aria-current={is_current.to_string()} onclick={open}>
                    <span class="words">
                        <span class="title">{label}</span>
                        <span class="detail">{format!("{}, {date}", counted(summary.line_count as usize, "line"))}</span>
                    </span>
                </button>
                {icon_button(Icon::Rename, format!("Rename {label}"), None, on_click(Message::StartRenaming(id.clone())))}
                {icon_button(icon, format!("{verb} {label}"), None, on_click(Message::SetDeleted(id, !is_deleted)))}
            </li>
        }
    }
}

impl Component for DocumentList {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        Self::refresh(context, String::new(), Message::Listed(Vec::new()));
        Self::default()
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message.clone() {
            Message::Listed(summaries) => {
                self.summaries = summaries;
                self.search_texts(context);
            }
            Message::Search(query) => {
                (self.query, self.text_matches) = (to_lowercase(query.trim()), Vec::new());
                self.search_texts(context);
            }
            Message::Found(query, id) => self.text_matches.extend((query == self.query).then_some(id)),
            Message::StartRenaming(id) => self.renaming = Some(id),
            Message::Rename(_) => {
                self.renaming.take().into_iter().for_each(|id| Self::refresh(context, id, message.clone()))
            }
            Message::SetDeleted(id, _) => {
                if local::get(LATEST_KEY).as_ref() == Some(&id) {
                    local::remove(LATEST_KEY);
                }
                Self::refresh(context, id, message);
            }
            Message::EraseDeleted => {
                if gloo::utils::window().confirm_with_message("Erase the deleted documents? This cannot be undone.")
                    == Ok(true)
                {
                    Self::refresh(context, String::new(), message);
                }
            }
            Message::ExportAll => Self::refresh(context, String::new(), message),
            Message::ChooseFile => choose_file(context.props().send.clone()),
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let on_click = |message: Message| context.link().callback(move |_| message.clone());
        let is_match = |summary: &&Summary| {
            to_lowercase(summary.get_label()).contains(&self.query) || self.text_matches.contains(&summary.id)
        };
        let render_rows = |is_deleted: bool| -> Vec<Html> {
            let matches = self.summaries.iter().filter(|summary| summary.is_deleted == is_deleted).filter(is_match);
            matches.map(|summary| self.render_row(context, summary)).collect()
        };
        let (rows, deleted_rows) = (render_rows(false), render_rows(true));
        let search = context.link().callback(|event: InputEvent| Message::Search(dom::value(&event)));
        html! {
            <div class="documents" ref={&self.root}>
                <input type="search" aria-label="Search documents" placeholder="Search names and texts" oninput={search} />
                <p class="hint" hidden={!rows.is_empty()}>
                    {if self.query.is_empty() { "Each text that you edit is kept here, in this browser." } else { "No document matches." }}
                </p>
                <ul aria-label="Documents">{for rows}</ul>
                <div hidden={deleted_rows.is_empty()}>
                    <p class="heading">{"Deleted"}</p>
                    <ul aria-label="Deleted documents">{for deleted_rows}</ul>
                    <button class="item" onclick={on_click(Message::EraseDeleted)}>{"Erase the deleted documents…"}</button>
                </div>
                <div class="files">
                    {item("Open a file…", true, on_click(Message::ChooseFile))}
                    {item("New C file", true, context.props().send.on(|| Target::new(create_source_playground("c", String::new()), Cause::Creation)))}
                    {item("Export all", !self.summaries.is_empty(), on_click(Message::ExportAll))}
                    {item("Import…", true, on_click(Message::ChooseFile))}
                </div>
                <p class="hint">{"You can also drop a file anywhere, or two modules to compare. Nothing leaves your browser."}</p>
            </div>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        let (Some(root), Some(body)) = (self.root.cast::<web_sys::Element>(), gloo::utils::document().body()) else {
            return;
        };
        let focused = gloo::utils::document().active_element();
        let summary = self.summaries.iter().find(|summary| Some(&summary.id) == self.renaming.as_ref());
        match self.name_field.cast::<HtmlInputElement>().zip(summary) {
            Some((field, summary)) if !field.has_attribute("data-ready") => {
                dom::set(&field, "data-ready", Some(""));
                field.set_value(summary.get_label());
                dom::focus(&root, "[data-ready]");
                field.select();
            }
            // The row that had the focus is gone, and Escape must still reach the menu.
            _ if focused == Some(body.into()) => dom::focus(&root, "input"),
            _ => {}
        }
    }
}
