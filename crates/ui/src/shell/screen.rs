//! The layout of the screen: panes, tabs, theme and font size.

use gloo::utils::{document_element, window};
use phiddle_protocol::ScreenState;
use yew::{Html, html};

use crate::message::{Action, Sender};
use crate::storage::local;
use crate::widgets::{Icon, icon_button};

const THEME: &str = "phiddle.theme";
/// From this width of the panes on, in pixels, two texts and two graphs stand side by side.
const FOUR_COLUMN_WIDTH: f32 = 1680.0;
/// Below this width, two texts beside a graph share one column.
const THREE_COLUMN_WIDTH: f32 = 960.0;
/// The name of each [`Pane`] in a link.
const PANE_NAMES: [(Pane, &str); 6] = [
    (Pane::Before, "before"),
    (Pane::After, "after"),
    (Pane::GraphBefore, "cfg-before"),
    (Pane::GraphAfter, "cfg-after"),
    (Pane::Drawer, "details"),
    (Pane::Source, "source"),
];

/// A part of the screen that can be maximized, and that is a tab on a phone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pane {
    #[default]
    Before,
    After,
    GraphBefore,
    GraphAfter,
    Drawer,
    Source,
}

/// Which kinds of pane are shown.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layout {
    Text,
    Graph,
    #[default]
    Both,
}

/// Which panes a large screen shows, and how.
#[derive(Debug, PartialEq)]
pub struct Arrangement {
    /// Indexed by [`Pane`].
    pub is_shown: [bool; 6],
    /// Whether the texts are one above the other.
    pub are_texts_stacked: bool,
    /// Whether there are two graphs but room for one, so that the user picks it.
    pub has_graph_switch: bool,
}

/// A tab of the drawer.
#[derive(Clone, Copy, PartialEq)]
pub enum Drawer {
    Problems,
    Remarks,
    Run,
    Check,
    Loops,
    Threads,
}

impl Drawer {
    /// Whether the core works for this tab while it is open. The others list what is known anyway.
    fn is_tool(self) -> bool {
        !matches!(self, Self::Problems | Self::Remarks)
    }

    /// The share of the height that a tab with step buttons gets, so that those stay under the pointer. Any other tab
    /// is as high as its content.
    pub fn get_height_share(self) -> Option<f32> {
        match self {
            Self::Problems | Self::Remarks | Self::Check => None,
            Self::Run => Some(0.36),
            Self::Loops | Self::Threads => Some(0.48),
        }
    }
}

/// A border that can be dragged.
#[derive(Clone, Copy, PartialEq)]
pub enum Split {
    /// Between the two texts.
    Texts,
    /// Between the two graphs.
    Graphs,
    /// Between the texts and the graphs.
    Kinds,
    /// Above the drawer.
    Drawer,
    /// Right of the source column.
    Source,
}

/// A change to the arrangement.
pub enum ScreenAction {
    SetLayout(Layout),
    ToggleMaximized(Pane),
    ToggleDrawerFolded,
    /// Show this pane, which on a phone hides the others.
    ShowPane(Pane),
    Drawer(Drawer),
    /// Put a border at this fraction of its container.
    Drag(Split, f32),
    /// The panes together are this many pixels wide.
    Resized(f32),
    /// Show the editor on the left, or the aligned listing.
    Editing(bool),
    ToggleTheme,
    TogglePresenting,
}

impl Action for ScreenAction {}

/// How the screen is arranged.
#[derive(Default)]
pub struct Screen {
    pub layout: Layout,
    /// The pane that a phone shows.
    pub tab: Pane,
    /// Whether `tab` is the only pane on a large screen too.
    pub is_maximized: bool,
    pub is_drawer_folded: bool,
    /// Whether the graph before is shown where only one fits.
    pub prefers_graph_before: bool,
    /// Whether there is a step to compare the input with.
    pub has_after: bool,
    /// Whether there is a source file to show.
    pub has_source: bool,
    /// Where the user has dragged each [`Split`].
    pub splits: [Option<f32>; 5],
    pub width: f32,
    /// The drawer's tab, if the user chose one since the verdict last changed.
    pub drawer: Option<Drawer>,
    /// The tool whose tab is open. It stays so whatever the verdict, and the core works for no other.
    pub tool: Option<Drawer>,
    pub editing: bool,
    pub presenting: bool,
    /// The theme, if the user chose one.
    dark: Option<bool>,
}

impl Screen {
    pub fn restore() -> Self {
        let screen = Self {
            width: document_element().client_width() as f32,
            // The first example has passes.
            has_after: true,
            editing: true,
            dark: local::get(THEME).map(|theme| theme == "dark"),
            ..Self::default()
        };
        screen.style_document();
        screen
    }

    pub fn get_arrangement(&self) -> Arrangement {
        let (has_texts, has_graphs) = (self.layout != Layout::Graph, self.layout != Layout::Text);
        // Large type needs wider columns.
        let width = if self.presenting { self.width / 1.4 } else { self.width };
        let is_crowded = self.layout == Layout::Both && self.has_after && !self.is_maximized;
        let has_graph_switch = is_crowded && width < FOUR_COLUMN_WIDTH;
        let is_shown = match self.is_maximized {
            true => PANE_NAMES.map(|(pane, _)| pane == self.get_tab()),
            false => [
                has_texts,
                has_texts && self.has_after,
                has_graphs && (!has_graph_switch || self.prefers_graph_before),
                has_graphs && self.has_after && !(has_graph_switch && self.prefers_graph_before),
                true,
                self.has_source,
            ],
        };
        Arrangement { is_shown, are_texts_stacked: is_crowded && width < THREE_COLUMN_WIDTH, has_graph_switch }
    }

    /// The pane that a phone shows: `tab`, or its counterpart before while there is nothing after.
    pub fn get_tab(&self) -> Pane {
        match self.tab {
            Pane::After if !self.has_after => Pane::Before,
            Pane::Source if !self.has_source => Pane::Before,
            Pane::GraphAfter if !self.has_after => Pane::GraphBefore,
            tab => tab,
        }
    }

    /// What a link or a stored document keeps.
    pub fn get_state(&self) -> ScreenState {
        ScreenState {
            layout: ["text", "graph", ""][self.layout as usize].to_owned(),
            pane: PANE_NAMES[self.tab as usize].1.to_owned(),
            is_maximized: self.is_maximized,
            prefers_graph_before: self.prefers_graph_before,
            is_presenting: self.presenting,
            shows_instructions: None,
        }
    }

    /// Applies `state`. Large type stays on, since it was chosen for the room and not for the document.
    pub fn load_state(&mut self, state: &ScreenState) {
        self.layout = match &*state.layout {
            "text" => Layout::Text,
            "graph" => Layout::Graph,
            _ => Layout::Both,
        };
        self.tab = PANE_NAMES.iter().find(|pane| pane.1 == state.pane).map_or(Pane::Before, |pane| pane.0);
        (self.is_maximized, self.prefers_graph_before) = (state.is_maximized, state.prefers_graph_before);
        self.presenting |= state.is_presenting;
        self.style_document();
    }

    pub fn is_dark(&self) -> bool {
        let system = || window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        self.dark.unwrap_or_else(|| system().is_some_and(|query| query.matches()))
    }

    pub fn has_open(&self, tool: Drawer) -> bool {
        self.tool == Some(tool)
    }

    pub fn toggle_theme(&mut self) {
        let is_dark = !self.is_dark();
        self.dark = Some(is_dark);
        local::set(THEME, if is_dark { "dark" } else { "light" });
        self.style_document();
    }

    /// Switches presentation mode, which folds the drawer unless that lists errors.
    pub fn toggle_presenting(&mut self, has_errors: bool) {
        self.presenting ^= true;
        self.is_drawer_folded = self.presenting && !has_errors;
        self.style_document();
    }

    pub fn set_layout(&mut self, layout: Layout) {
        (self.layout, self.is_maximized) = (layout, false);
        self.tab = if layout == Layout::Graph { Pane::GraphAfter } else { Pane::Before };
    }

    /// Makes `pane` visible, on a screen of any size.
    pub fn show_pane(&mut self, pane: Pane) {
        self.is_maximized &= self.tab == pane;
        self.tab = pane;
        match (pane, self.layout) {
            (Pane::Drawer, _) => self.is_drawer_folded = false,
            (Pane::Before | Pane::After, Layout::Graph) => self.layout = Layout::Both,
            (Pane::Before | Pane::After | Pane::Source, _) => {}
            (_, layout) => {
                self.prefers_graph_before = pane == Pane::GraphBefore;
                self.layout = if layout == Layout::Text { Layout::Both } else { layout };
            }
        }
    }

    pub(super) fn open_drawer(&mut self, tab: Drawer) {
        if self.tool.or(self.drawer) != Some(tab) {
            self.splits[Split::Drawer as usize] = None;
        }
        self.tool = tab.is_tool().then_some(tab);
        self.drawer = self.tool.is_none().then_some(tab);
        self.is_drawer_folded = false;
        self.is_maximized &= self.tab == Pane::Drawer;
    }

    /// The height of a listing's row in pixels; the style sheet's `--row` says the same.
    pub fn row_height(&self) -> u32 {
        if self.presenting { 28 } else { 20 }
    }

    /// These go on the root, since the editor's tooltips lie outside the app's element.
    fn style_document(&self) {
        let theme = self.dark.map(|dark| if dark { "dark" } else { "light" });
        document_element().set_class_name(&yew::classes!(theme, self.presenting.then_some("presenting")).to_string());
    }

    /// The button that maximizes `pane`, or restores the layout.
    pub fn render_maximize_button(&self, pane: Pane, title: &str, send: &Sender) -> Html {
        let (icon, verb) = if self.is_maximized { (Icon::Fold, "Restore") } else { (Icon::Unfold, "Maximize") };
        let onclick = send.on(move || ScreenAction::ToggleMaximized(pane));
        html! { <span class="wide">{icon_button(icon, format!("{verb} {title}"), None, onclick)}</span> }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_shown(screen: &Screen) -> Vec<&'static str> {
        let is_shown = screen.get_arrangement().is_shown;
        PANE_NAMES[..4].iter().filter(|pane| is_shown[pane.0 as usize]).map(|pane| pane.1).collect()
    }

    #[test]
    fn the_columns_follow_the_layout_the_width_and_the_pipeline() {
        for (layout, width, has_after, expected) in [
            (Layout::Both, 1280.0, false, &["before", "cfg-before"][..]),
            (Layout::Both, 1280.0, true, &["before", "after", "cfg-after"]),
            (Layout::Both, 1920.0, true, &["before", "after", "cfg-before", "cfg-after"]),
            (Layout::Text, 1280.0, true, &["before", "after"]),
            (Layout::Graph, 1280.0, true, &["cfg-before", "cfg-after"]),
            (Layout::Graph, 1280.0, false, &["cfg-before"]),
        ] {
            assert_eq!(list_shown(&Screen { layout, width, has_after, ..Screen::default() }), expected);
        }
    }

    #[test]
    fn a_pane_can_be_shown_from_every_state() {
        for layout in [Layout::Text, Layout::Graph, Layout::Both] {
            for ((tab, _), is_maximized) in PANE_NAMES.into_iter().flat_map(|pane| [(pane, false), (pane, true)]) {
                for (pane, _) in PANE_NAMES {
                    let mut screen = Screen {
                        layout,
                        tab,
                        is_maximized,
                        width: 1280.0,
                        has_after: true,
                        has_source: true,
                        ..Screen::default()
                    };
                    screen.show_pane(pane);
                    assert!(screen.get_arrangement().is_shown[pane as usize], "{pane:?} after {tab:?}");
                }
            }
        }
    }
}
