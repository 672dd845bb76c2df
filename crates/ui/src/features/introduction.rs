//! The lines above the first example, which say what Phiddle is and what to try.

use yew::prelude::*;

use super::documents::get_first_example;
use crate::embed;
use crate::message::Action;
use crate::shell::{Event, Feature, Shell};
use crate::widgets::{Icon, icon_button, prose};

const SUGGESTION: &str = "Try changing `ne` to `ugt` on line 7, or paste the output of `clang -S -emit-llvm`. ";
const PASSES: [&str; 2] = [
    "`promote-i1` widens one-bit loads, stores and arithmetic to bytes.",
    "`invert-branches` negates a branch so that its likely side is the false one.",
];

/// Hide the introduction.
pub struct Dismiss;

impl Action for Dismiss {}

#[derive(Default)]
pub struct Introduction {
    is_shown: bool,
    is_dismissed: bool,
}

impl Feature for Introduction {
    type Action = Dismiss;

    fn handle_action(&mut self, _: Dismiss, _: &mut Shell) {
        self.is_dismissed = true;
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        match event {
            Event::TextReplaced => self.is_shown = false,
            Event::DocumentOpened { lesson: None, is_reopened: false, .. } if !embed::is_on() => {
                let example = get_first_example();
                self.is_shown = shell.query.passes == example.passes
                    && shell.workspace.summary.borrow().revision == 0
                    && shell.editor.text() == example.text;
            }
            _ => {}
        }
    }
}

impl Introduction {
    pub fn render(&self, shell: &Shell) -> Html {
        html! {
            if self.is_shown && !self.is_dismissed {
                <section class="introduction" aria-label="Introduction">
                    <div>
                        <p><b>{"Phiddle verifies LLVM IR, runs passes on it and shows what they change,"}</b>{" all in your browser."}</p>
                        <p>{prose(SUGGESTION)}<a href="manual/index.html" target="_blank">{"Manual"}</a></p>
                    </div>
                    <div>for sentence in PASSES { <p>{prose(sentence)}</p> }</div>
                    {icon_button(Icon::Close, "Hide the introduction", None, shell.send.on(|| Dismiss))}
                </section>
            }
        }
    }
}
