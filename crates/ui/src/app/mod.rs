//! The root component. It routes each message to its owner, delivers the events that follow, and renders the page.

mod drawer;
mod header;
mod keys;
mod page;
mod splitter;

use std::rc::Rc;

use gloo::events::EventListener;
use yew::{Component, Context, Html, NodeRef};

use crate::codemirror::Editor;
use crate::features::editor::{EditorAction, Host};
use crate::features::workers::WorkerAction;
use crate::features::{Features, documents, import, saving};
use crate::message::{Message, Sender};
use crate::shell::{Event, ScreenAction, Shell, Workspace};
use crate::worker::{Build, WorkerClient, create_spawner};
use crate::{dom, embed};

/// The root component.
pub struct App {
    shell: Shell,
    features: Features,
    panes: NodeRef,
    size_watch: Option<dom::SizeWatch>,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let send = Sender(context.link().callback(|message| message));
        let workspace = Rc::<Workspace>::default();
        let editor = Editor::new(Host::new(send.clone(), workspace.clone()).into(), embed::is_read_only());
        workspace.editor.get_or_init(|| editor.clone());
        let mut listeners = vec![documents::listen(&send), keys::listen(&send)];
        listeners.extend(import::listen(&send));
        listeners.extend(saving::listen(&send, &workspace));
        let client = WorkerClient::start(Build::Starter, create_spawner(send.with(WorkerAction::Output)));
        send.emit(documents::DocumentAction::OpenLocation);
        Self {
            shell: Shell::new(send, client, editor, workspace),
            features: Features::default(),
            panes: NodeRef::default(),
            size_watch: None,
            _listeners: listeners,
        }
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        // The editor has rendered an edit already, and the rest of the page is rendered when the core responds.
        let can_skip_render = matches!(message.downcast_ref(), Some(EditorAction::Edited { .. }))
            && !self.features.editor.is_renaming()
            && !self.shell.client.is_stopped();
        if let Some(message) = self.shell.handle_message(message) {
            self.features.dispatch_message(message, &mut self.shell);
        }
        self.deliver_events();
        self.features.broadcast_event(&Event::Sync, &mut self.shell);
        self.shell.sync();
        if can_skip_render {
            self.features.status.update_element(&self.shell);
        }
        !can_skip_render
    }

    fn view(&self, _: &Context<Self>) -> Html {
        page::render_page(&self.shell, &self.features, &self.panes)
    }

    fn rendered(&mut self, _: &Context<Self>, is_first_render: bool) {
        if is_first_render && let Some(panes) = self.panes.cast::<web_sys::Element>() {
            let (send, element) = (self.shell.send.clone(), panes.clone());
            let report = move || send.emit(ScreenAction::Resized(element.client_width() as f32));
            self.size_watch = dom::SizeWatch::new(&panes, report);
        }
        let has_new_markup = std::mem::take(&mut self.shell.has_new_markup);
        if has_new_markup {
            dom::highlight_selection(&self.shell.view.selection);
        }
        self.features.broadcast_event(&Event::Rendered { has_new_markup }, &mut self.shell);
        self.features.status.update_element(&self.shell);
    }
}

impl App {
    fn deliver_events(&mut self) {
        while let Some(event) = self.shell.events.pop_front() {
            self.features.broadcast_event(&event, &mut self.shell);
        }
    }
}
