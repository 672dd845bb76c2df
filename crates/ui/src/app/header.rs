//! The bar at the top: where texts come from, which function is shown, the verdict, and sharing.

use phiddle_protocol::{Abi, Summary};
use phiddle_text::LlvmVersion;
use yew::prelude::*;

use crate::embed;
use crate::features::documents::{DocumentAction, DocumentList, EXAMPLE_GROUPS, EXAMPLES};
use crate::features::lessons::LessonList;
use crate::features::pipeline::{FunctionList, PipelineAction};
use crate::features::share::Share;
use crate::message::Sender;
use crate::shell::{Layout, ScreenAction, Workspace};
use crate::widgets::{Icon, Menu, Part, Select, counted, icon_button, item, render_long_name, render_switch};

const KEYS: [(&str, &str); 16] = [
    ("[  ]", "Previous and next step"),
    ("n  N", "Next and previous change"),
    (",  .", "Previous and next round of an analysis"),
    ("Esc", "Select nothing"),
    ("Ctrl Z", "Undo the last edit of the text, from any pane"),
    ("F12", "Editor: go to the definition (or Ctrl-click)"),
    ("F2", "Editor: rename"),
    ("F8", "Editor: next problem"),
    ("Ctrl Space", "Editor: complete; Tab accepts"),
    ("↑  ↓", "Listing: select a line. Graph: follow an edge"),
    ("←  →", "Graph: go to a sibling block"),
    ("1 … 9", "Graph: follow that edge"),
    ("Shift arrows", "Graph: pan"),
    ("p", "Graph: change the selected branch's prediction"),
    ("+  −  0", "Graph: zoom in, zoom out, fit"),
    ("Alt ←  →", "Pipeline: move the pass"),
];

/// Each choice of ABI, with its title.
const ABIS: [(Option<Abi>, &str); 3] = [(None, "none"), (Some(Abi::I1), "i1"), (Some(Abi::Pnacl), "PNaCl")];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub send: Sender,
    pub summary: Part<Summary>,
    pub workspace: Part<Workspace>,
    pub abi: Option<Abi>,
    /// The LLVM version that the text is pinned to.
    pub llvm: Option<u32>,
    pub layout: Layout,
    pub presenting: bool,
    /// The verdict's element, whose `data-state` the app sets.
    pub status: NodeRef,
    /// Whether the core has given a verdict yet.
    pub started: bool,
    /// Why the IR is not that of the source column, if it should be.
    pub source_fault: Option<&'static str>,
    /// Whether the page has given up on the core.
    pub stopped: bool,
}

#[component]
pub fn Header(props: &Props) -> Html {
    let send = &props.send;
    let render_face = |content: Html| html! { <><span>{content}</span>{Icon::Chevron.html()}</> };
    let plain = || props.summary.function.as_ref().map_or("No function".to_owned(), |name| format!("@{name}"));
    let name = props.summary.demangled.clone().unwrap_or_else(plain);
    let set_layout =
        send.with(|index: usize| ScreenAction::SetLayout([Layout::Text, Layout::Graph, Layout::Both][index]));
    let manual_link =
        html! { <a class="item" href="manual/index.html" target="_blank" data-closes="">{"The manual"}</a> };
    html! {
        <header>
            <h1 aria-label="Phiddle">
                <span class="logo" aria-hidden="true" />
                <span class="name">{"Phiddle"}<small>{"LLVM IR playground"}</small></span>
            </h1>
            if !embed::is_on() {
                <Menu label="Examples" class="quiet" face={render_face("Examples".into())}>{render_examples(send)}</Menu>
                <Menu label="Lessons" class="quiet" face={render_face("Lessons".into())}><LessonList send={send.clone()} /></Menu>
                <Menu label="Open" class="quiet" face={render_face("Open".into())}>
                    <DocumentList send={send.clone()} workspace={props.workspace.clone()} />
                </Menu>
                <button class="quiet new wide" title="Start a new document" onclick={send.on(|| DocumentAction::New)}>{"New"}</button>
            }
            <div class="subject">
                <Menu label={format!("Function: {name}")} class="field function" face={render_face(render_long_name(&name))} testid="function">
                    <FunctionList send={send.clone()} summary={props.summary.clone()} />
                </Menu>
                <span class="wide dialect">{render_dialect(props)}</span>
                {status(props)}
                <span class="narrow">
                    <Menu label="More" class="tool" face={Icon::More.html()}>
                        <div class="dialect">{render_dialect(props)}</div>
                        if !embed::is_on() { {item("New document", true, send.on(|| DocumentAction::New))} }
                        {item("Switch between light and dark", true, send.on(|| ScreenAction::ToggleTheme))}
                        {manual_link.clone()}
                    </Menu>
                </span>
            </div>
            <div class="settings wide">
                {render_switch("Layout", &["Text", "Graph", "Both"], props.layout as usize, set_layout)}
                if !embed::is_on() {
                    {icon_button(Icon::Present, "Large type for presenting", Some(props.presenting), send.on(|| ScreenAction::TogglePresenting))}
                    <Menu label="Help" class="tool" face={Icon::Help.html()}>
                        {manual_link}
                        <p class="heading">{"Keys"}</p>
                        <dl class="keys" tabindex="0">
                            for (keys, meaning) in KEYS { <div><dt><kbd>{keys}</kbd></dt><dd>{meaning}</dd></div> }
                        </dl>
                    </Menu>
                }
                {icon_button(Icon::Theme, "Switch between light and dark", None, send.on(|| ScreenAction::ToggleTheme))}
            </div>
            if embed::is_on() {
                if embed::is_read_only() { <span class="badge read-only">{"Read-only"}</span> }
                <button class="quiet full" onclick={send.on(|| DocumentAction::OpenFullPage)}>{"Open in Phiddle"}</button>
            }
            <Menu label="Share" class="button primary" testid="share" face={html! { <>{Icon::Share.html()}<span>{"Share"}</span></> }}>
                <Share send={send.clone()} />
            </Menu>
        </header>
    }
}

fn render_examples(send: &Sender) -> Html {
    let mut examples = EXAMPLES.iter().enumerate();
    let render_group = |(title, count): (&str, usize)| {
        html! {
            <div role="group" aria-label={title.to_owned()}>
                <p class="group" aria-hidden="true">{title}</p>
                for (index, example) in examples.by_ref().take(count) {
                    <button class="item" data-closes="" onclick={send.on(move || DocumentAction::Example(index))}>
                        <span class="words">
                            <span class="title">{example.title}</span>
                            <span class="detail">{example.summary}</span>
                        </span>
                    </button>
                }
            </div>
        }
    };
    html! { <div class="examples">{for EXAMPLE_GROUPS.map(render_group)}</div> }
}

/// The menus of the LLVM version and of the ABI. Neither applies to a pass log.
fn render_dialect(&Props { ref send, ref summary, llvm, abi, .. }: &Props) -> Html {
    let versions: Vec<_> =
        [None].into_iter().chain(LlvmVersion::ALL.iter().map(|version| Some(version.get_number()))).collect();
    let format_version = |version: &Option<u32>| match version {
        Some(number) => (number.to_string(), format!("LLVM {number}")),
        None => ("any".to_owned(), "LLVM: any".to_owned()),
    };
    let options: Vec<_> = versions.iter().map(format_version).collect();
    let selected_index = versions.iter().position(|&version| version == llvm).unwrap_or(0);
    html! {
        if !summary.log {
            <Select
                label="LLVM version"
                class="field"
                {options}
                {selected_index}
                onselect={send.with(move |index: usize| PipelineAction::PinVersion(versions[index]))}
            />
            <Select
                label="ABI"
                class="field"
                options={ABIS.map(|choice| (choice.1.to_ascii_lowercase(), format!("ABI: {}", choice.1))).to_vec()}
                selected_index={ABIS.iter().position(|choice| choice.0 == abi).unwrap_or(0)}
                onselect={send.with(|index: usize| PipelineAction::Abi(ABIS[index].0))}
            />
        }
    }
}

/// The words stay as they were while the core is busy, which is mostly too short to read anything.
fn status(props: &Props) -> Html {
    let Summary { errors, warnings, guessed, log, .. } = *props.summary;
    // Only a valid module has counts of violations, so its errors are all the ABI's.
    let is_lowered = matches!(props.summary.violations[..], [first, .., 0] if first > 0);
    let (class, icon, words) = match (errors, warnings) {
        _ if props.stopped => ("error", Icon::Error, "Not checked".to_owned()),
        _ if !props.started => ("note", Icon::Note, "Starting".to_owned()),
        (0, _) if props.source_fault.is_some() => {
            ("warning", Icon::Warning, props.source_fault.unwrap_or_default().to_owned())
        }
        (0, _) if log => ("valid", Icon::Check, "Pass log".to_owned()),
        (0, _) if guessed => ("warning", Icon::Warning, "Valid with assumptions".to_owned()),
        (0, 0) => ("valid", Icon::Check, "Valid".to_owned()),
        (0, _) => ("warning", Icon::Warning, format!("Valid, {}", counted(warnings as usize, "warning"))),
        _ if is_lowered => ("valid", Icon::Check, "Function lowered".to_owned()),
        _ => ("error", Icon::Error, counted(errors as usize, "error")),
    };
    html! {
        <span class={classes!("status", class)} role="status" data-testid="status" ref={&props.status}>
            {icon.html()}{words}
        </span>
    }
}
