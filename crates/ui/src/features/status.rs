//! Whether the page is busy. Each keystroke changes that twice, which is not worth drawing the page for.

use gloo::timers::callback::Timeout;
use phiddle_protocol::RunStatus;
use web_sys::Element;
use yew::NodeRef;

use crate::dom;
use crate::shell::Shell;

/// Most answers come sooner than this, and then nothing flickers. A delay in CSS would not do: a waiting animation
/// keeps frames coming, and after a key Chromium holds the worker's answer back until the next.
const SLOW_MS: u32 = 300;

/// The verdict in the header.
#[derive(Default)]
pub struct Status {
    pub element: NodeRef,
    state: &'static str,
    slow: Option<Timeout>,
}

impl Status {
    /// Sets the status's `data-state`, and its `data-slow` once it has been busy for a while.
    pub fn update_element(&mut self, shell: &Shell) {
        // A run that goes on in slices does not make the verdict wait.
        let is_running = shell.view.run.sides.iter().any(|side| side.standing == RunStatus::Running);
        let is_busy = shell.client.is_busy() && !is_running
            || shell.is_opening
            || !shell.is_view_of_revision
            || !shell.has_every_edit();
        let state = match (is_busy, shell.view.summary.errors) {
            _ if shell.client.is_stopped() => "invalid",
            (true, _) => "busy",
            (false, 0) => "valid",
            (false, _) => "invalid",
        };
        let Some(element) = self.element.cast::<Element>().filter(|_| self.state != state) else { return };
        dom::set(&element, "data-state", Some(state));
        dom::set(&element, "data-slow", None);
        self.state = state;
        self.slow = (state == "busy").then(|| Timeout::new(SLOW_MS, move || dom::set(&element, "data-slow", Some(""))));
    }
}
