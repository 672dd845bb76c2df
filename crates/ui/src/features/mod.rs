//! The features. Each has its state and its actions in `state.rs`, or in its only file, and its views beside that.
//!
//! A feature reaches another only by sending it an action. A new one gets a line in `declare_features!`.

pub mod check;
pub mod documents;
pub mod editor;
pub mod export;
pub mod graphs;
pub mod import;
pub mod introduction;
pub mod lessons;
pub mod listings;
pub mod llvm;
pub mod loops;
pub mod offline;
pub mod pipeline;
pub mod run;
pub mod saving;
pub mod share;
pub mod source;
pub mod status;
pub mod threads;
pub mod workers;

use crate::message::Message;
use crate::shell::{Event, Feature, Shell};

macro_rules! declare_features {
    ($($name:ident: $type:ty,)*) => {
        /// The state of every feature.
        #[derive(Default)]
        pub struct Features {
            $(pub $name: $type,)*
            pub status: status::Status,
        }

        impl Features {
            /// Passes `message` to the feature that has its action type.
            pub fn dispatch_message(&mut self, message: Message, shell: &mut Shell) {
                $(let message = match message.downcast() {
                    Ok(action) => return self.$name.handle_action(action, shell),
                    Err(message) => message,
                };)*
                drop(message);
                unreachable!("a feature is missing from `declare_features!`");
            }

            /// Passes `event` to every feature.
            pub fn broadcast_event(&mut self, event: &Event, shell: &mut Shell) {
                $(self.$name.handle_event(event, shell);)*
            }
        }
    };
}

declare_features! {
    workers: workers::Workers,
    documents: documents::Documents,
    saving: saving::Saving,
    import: import::Import,
    export: export::Exporter,
    offline: offline::Offline,
    pipeline: pipeline::Pipeline,
    introduction: introduction::Introduction,
    editor: editor::EditorPane,
    llvm: llvm::Llvm,
    source: source::SourceColumn,
    listings: listings::Listings,
    graphs: graphs::Graphs,
    lessons: lessons::Lessons,
    run: run::RunTool,
    loops: loops::LoopsTool,
    threads: threads::ThreadsTool,
    check: check::CheckTool,
}
