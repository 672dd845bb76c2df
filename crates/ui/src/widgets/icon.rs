//! Line icons on a 16 by 16 grid.

use yew::prelude::*;

/// A picture for a button or a message.
#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    BlockBack,
    BlockOn,
    Check,
    Chevron,
    ChevronUp,
    Close,
    Copy,
    Download,
    Error,
    Fit,
    Flask,
    Fold,
    Help,
    Lines,
    Link,
    Minus,
    More,
    Note,
    Play,
    Plus,
    Present,
    Rename,
    Rewind,
    Share,
    StepBack,
    StepOn,
    Stop,
    Theme,
    Traces,
    Unchanged,
    Unfold,
    Waiting,
    Warning,
    Wand,
}

const CIRCLE: &str = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";

impl Icon {
    fn path(self) -> AttrValue {
        let circled = |inside: &str| AttrValue::from(format!("{CIRCLE}{inside}"));
        AttrValue::Static(match self {
            Self::BlockBack => "M7.5 4l-4 4 4 4M12.5 4l-4 4 4 4",
            Self::BlockOn => "m8.5 4 4 4-4 4M3.5 4l4 4-4 4",
            Self::Check => "m3 8.5 3.25 3.25L13 4.75",
            Self::Chevron => "m4.5 6.5 3.5 3.5 3.5-3.5",
            Self::ChevronUp => "m4.5 9.5 3.5-3.5 3.5 3.5",
            Self::Close => "m4 4 8 8M12 4l-8 8",
            Self::Copy => "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
            Self::Download => "M8 2.5v8M4.75 7.5 8 10.75l3.25-3.25M3 13.5h10",
            Self::Error => return circled("M5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2"),
            Self::Fit => "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
            Self::Flask => "M5.5 2h5M6.5 2v4.5L2.75 13.5h10.5L9.5 6.5V2M4.5 10.5h7",
            Self::Fold => "M13.5 6.5h-4v-4M9.5 6.5 14 2M2.5 9.5h4v4M6.5 9.5 2 14",
            Self::Help => return circled("M6.2 6.3a1.8 1.8 0 1 1 2.7 1.6c-.6.3-.9.7-.9 1.2M8 11.3v.1"),
            Self::Lines => "M2.5 2.5h11v11h-11zM5 6h6M5 8.25h4M5 10.5h5",
            Self::Link => "M6.5 11H5a3 3 0 0 1 0-6h1.5M9.5 5H11a3 3 0 0 1 0 6H9.5M5.5 8h5",
            Self::Minus => "M3.5 8h9",
            Self::More => "M7.7 3.2h.6v.6h-.6zM7.7 7.7h.6v.6h-.6zM7.7 12.2h.6v.6h-.6z",
            Self::Note => return circled("M8 7.5v3.5M8 5v.1"),
            Self::Play => "M3.5 3.5v9L10.5 8zM12.5 3.5v9",
            Self::Plus => "M3.5 8h9M8 3.5v9",
            Self::Present => "M1.5 2.75h13M2.75 2.75v8h10.5v-8M8 10.75v1.5M5.5 14 8 12.25 10.5 14",
            Self::Rename => "m2.5 13.5.75-3.25L11 2.5 13.5 5l-7.75 7.75zM9.25 4.25l2.5 2.5",
            Self::Rewind => "M12.5 3.5v9L5.5 8zM3.5 3.5v9",
            Self::StepBack => "M10 4 6 8l4 4",
            Self::StepOn => "m6 4 4 4-4 4",
            Self::Stop => "M4 4h8v8H4z",
            Self::Share => "M8 10V2M5 4.75 8 1.75l3 3M3 8.5v5h10v-5",
            Self::Theme => return circled("M8 2v12M8 5h4.5M8 8h6M8 11h4.5"),
            Self::Traces => "M4 2v4.5h8V14M9.5 11.5 12 14l2.5-2.5M4 9.5V14",
            Self::Unchanged => "M2.5 8h2M7 8h2M11.5 8h2M5.5 4.5 8 2l2.5 2.5M5.5 11.5 8 14l2.5-2.5",
            Self::Unfold => "M9.5 2.5h4v4M13.5 2.5 9.5 6.5M6.5 13.5h-4v-4M2.5 13.5l4-4",
            Self::Waiting => return circled("M8 4.75V8l2.25 1.5"),
            Self::Warning => "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1",
            Self::Wand => "m2.5 13.5 7-7M11.5 1.5v2M14.5 4.5h-2M13.6 8.1l-.9-.9M8.8 3.3l-.9-.9",
        })
    }

    /// The icon, hidden from screen readers: the text beside it, or its button's label, says the same.
    pub fn html(self) -> Html {
        html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={self.path()} /></svg> }
    }
}

/// A button that shows only an icon. With `pressed`, it is a switch.
pub fn icon_button(
    icon: Icon,
    label: impl Into<AttrValue>,
    pressed: Option<bool>,
    onclick: Callback<MouseEvent>,
) -> Html {
    let label = label.into();
    html! {
        <button class="tool" title={&label} aria-label={label} aria-pressed={pressed.map(|on| on.to_string())} {onclick}>
            {icon.html()}
        </button>
    }
}
