//! Messages to the user: a bar across the top that stays, and a toast that covers nothing for long.

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use crate::message::{Action, Message, Sender};
use crate::widgets::{Icon, icon_button, prose};

const TOAST_DURATION_MS: u32 = 12_000;

/// A message, with buttons.
#[derive(Clone)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
    /// Each button's label, and what it does.
    pub offers: Vec<(&'static str, Callback<()>)>,
}

impl Notice {
    /// Says that something happened.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_error: false, offers: Vec::new() }
    }

    /// Says that something could not be done.
    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::new(text) }
    }

    /// Adds a button.
    pub fn with_offer(mut self, label: &'static str, callback: Callback<()>) -> Self {
        self.offers.push((label, callback));
        self
    }

    /// Whether one of the buttons has this label.
    pub fn has_offer(&self, label: &str) -> bool {
        self.offers.iter().any(|offer| offer.0 == label)
    }

    fn render(notice: Option<&Self>, class: &'static str, dismiss: Callback<MouseEvent>) -> Html {
        let Some(notice) = notice else { return html! { <div hidden=true /> } };
        html! {
            <div class={classes!(class, notice.is_error.then_some("trouble"))} role="alert" data-testid={class}>
                {if notice.is_error { Icon::Warning } else { Icon::Note }.html()}
                <span>{prose(&notice.text)}</span>
                for (label, callback) in &notice.offers {
                    <button class="button" onclick={callback.reform(|_| ())}>{*label}</button>
                }
                {icon_button(Icon::Close, "Dismiss", None, dismiss)}
            </div>
        }
    }
}

/// A change of the notices.
pub enum NoticeAction {
    SetBanner(Option<Notice>),
    SetToast(Option<Notice>),
}

impl Action for NoticeAction {}

impl From<Notice> for Message {
    fn from(notice: Notice) -> Self {
        NoticeAction::SetBanner(Some(notice)).into()
    }
}

/// The notices on screen.
pub struct Notices {
    send: Sender,
    pub banner: Option<Notice>,
    pub toast: Option<(Notice, Timeout)>,
}

impl Notices {
    pub fn new(send: Sender) -> Self {
        Self { send, banner: None, toast: None }
    }

    pub fn handle_action(&mut self, action: NoticeAction) {
        match action {
            NoticeAction::SetBanner(notice) => self.banner = notice,
            NoticeAction::SetToast(Some(notice)) => self.show_toast(notice),
            NoticeAction::SetToast(None) => self.toast = None,
        }
    }

    /// Shows `notice` over the page, so that no pane moves.
    pub fn show_toast(&mut self, notice: Notice) {
        let send = self.send.clone();
        self.toast = Some((notice, Timeout::new(TOAST_DURATION_MS, move || send.emit(NoticeAction::SetToast(None)))));
    }

    pub fn report_read_only(&mut self) {
        self.show_toast(Notice::new("This view is read-only. Open it in Phiddle to change the text."));
    }

    /// Removes the banner if it has a button with `label`.
    pub fn dismiss_banner(&mut self, label: &str) {
        self.banner.take_if(|banner| banner.has_offer(label));
    }

    /// Returns the banner and the toast.
    pub fn render(&self) -> [Html; 2] {
        let toast = self.toast.as_ref().map(|toast| &toast.0);
        [
            Notice::render(self.banner.as_ref(), "notice", self.send.on(|| NoticeAction::SetBanner(None))),
            Notice::render(toast, "toast", self.send.on(|| NoticeAction::SetToast(None))),
        ]
    }
}
