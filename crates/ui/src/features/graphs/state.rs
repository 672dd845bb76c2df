//! The two cameras: framing new graphs, holding the picture steady, and moving both together.

use std::rc::Rc;

use phiddle_protocol::{GraphMap, Overlay, Pick, Rect, ScreenState, Side, View};

use super::camera::{Camera, Move, READABLE_SCALE};
use crate::message::Action;
use crate::shell::{Drawer, Event, Feature, Shell};

/// Something that happens in a graph pane.
pub enum GraphAction {
    Move(Side, Move),
    /// The pane has a new width and height.
    Resized(Side, f32, f32),
    ToggleTogether,
    ToggleTraces,
    ToggleInstructions,
    Overlay(Option<Overlay>),
    /// Show the overlay after this round, or at its fixed point if that comes sooner.
    Round(u32),
    /// Show a later or an earlier round.
    RoundBy(i32),
}

pub(super) fn get_map(view: &View, side: Side) -> &Rc<GraphMap> {
    [&view.before_map, &view.after_map][side as usize]
}

impl Action for GraphAction {}

#[derive(Default)]
pub struct Graphs {
    pub(super) cameras: [Camera; 2],
    /// Whether each graph pans and zooms alone.
    pub(super) are_cameras_independent: bool,
    /// Whether blocks show their instructions, if the user has chosen.
    shows_instructions: Option<bool>,
    /// The bounds of each graph with its instructions, as it first arrived. Later edits do not change what is shown.
    full_bounds: [Option<Rect>; 2],
}

impl Feature for Graphs {
    type Action = GraphAction;

    fn handle_action(&mut self, action: GraphAction, shell: &mut Shell) {
        match action {
            GraphAction::Move(side, movement) => {
                for moved in Side::BOTH.into_iter().filter(|&other| other == side || !self.are_cameras_independent) {
                    let camera = &mut self.cameras[moved as usize];
                    if camera.visible() {
                        camera.apply(movement, get_map(&shell.view, moved));
                    }
                }
            }
            GraphAction::Resized(side, width, height) => {
                self.cameras[side as usize].size = (width, height);
                self.frame_graphs(shell);
            }
            GraphAction::ToggleTogether => self.are_cameras_independent ^= true,
            GraphAction::ToggleTraces if shell.query.overlay.is_some() => {
                shell.query.traces = true;
                self.handle_action(GraphAction::Overlay(None), shell);
            }
            GraphAction::ToggleTraces => {
                shell.query.traces ^= true;
                shell.mark_view_modified();
            }
            GraphAction::ToggleInstructions => {
                self.shows_instructions = Some(shell.query.hides_instructions);
                self.release_cameras();
                shell.mark_view_modified();
            }
            GraphAction::Overlay(overlay) => {
                self.reset_framing(shell);
                (shell.query.overlay, shell.query.round) = (overlay, None);
                shell.mark_view_modified();
            }
            GraphAction::Round(round) => {
                shell.query.round = get_last_round(&shell.view).filter(|&last| round < last).map(|_| round);
                shell.mark_view_modified();
            }
            GraphAction::RoundBy(delta) => {
                if let Some(last) = get_last_round(&shell.view) {
                    let round = shell.query.round.map_or(last, |round| round.min(last));
                    self.handle_action(GraphAction::Round(round.saturating_add_signed(delta)), shell);
                }
            }
        }
    }

    fn handle_event(&mut self, event: &Event, shell: &mut Shell) {
        match event {
            Event::TextReplaced => self.reset_framing(shell),
            Event::TextEditedByPage => self.cameras.iter_mut().for_each(|camera| camera.aimed |= camera.visible()),
            Event::LayoutChanged => {
                self.release_cameras();
                self.frame_graphs(shell);
            }
            Event::SettingsLoaded(settings) => {
                shell.query.traces = !settings.hides_traces;
                let overlay = settings.playground.overlay.as_deref().and_then(Overlay::from_name);
                (shell.query.overlay, shell.query.round) = (overlay, settings.playground.round);
                self.shows_instructions =
                    settings.playground.screen.as_ref().and_then(|screen| screen.shows_instructions);
            }
            Event::ViewUpdated { previous, is_current } => {
                let was_full = *is_current && !shell.query.hides_instructions;
                if previous.summary.function != shell.view.summary.function {
                    self.reset_framing(shell);
                }
                for side in
                    Side::BOTH.into_iter().filter(|&side| was_full && !get_map(&shell.view, side).nodes.is_empty())
                {
                    self.full_bounds[side as usize].get_or_insert(get_map(&shell.view, side).bounds);
                }
                self.follow_graphs(previous, shell);
            }
            Event::SelectionChanged => Side::BOTH.into_iter().for_each(|side| self.reveal_selection(side, &shell.view)),
            Event::Sync => {
                shell.query.hides_instructions = self.should_hide_instructions(shell);
                let screen = ScreenState { shows_instructions: self.shows_instructions, ..shell.screen.get_state() };
                let default = ScreenState { pane: "before".to_owned(), ..ScreenState::default() };
                shell.query.screen = Some(screen).filter(|screen| *screen != default);
                shell.query.windows = self.cameras.each_mut().map(Camera::window);
                shell.workspace.settings.borrow_mut().hides_traces = !shell.query.traces;
            }
            _ => {}
        }
    }
}

/// The least and the largest scale at which a graph opens.
fn get_scale_range(shell: &Shell) -> (f32, f32) {
    if shell.screen.presenting { (1.25 * READABLE_SCALE, 1.5) } else { (READABLE_SCALE, 1.0) }
}

/// The round in which both graphs' overlays have reached their fixed points.
fn get_last_round(view: &View) -> Option<u32> {
    let pictures = [&view.before_picture, &view.after_picture];
    pictures.into_iter().filter_map(|picture| Some(picture.legend.as_ref()?.rounds?.1)).max()
}

impl Graphs {
    /// Has the next graphs measured and framed afresh.
    fn reset_framing(&mut self, shell: &mut Shell) {
        self.release_cameras();
        (self.full_bounds, shell.query.hides_instructions) = ([None; 2], false);
    }

    /// A graph that does not fit shows only names and sets, unless its instructions are what there is to see.
    fn should_hide_instructions(&self, shell: &Shell) -> bool {
        let maps = Side::BOTH.map(|side| get_map(&shell.view, side));
        let needs_instructions = match shell.query.overlay {
            Some(overlay) => matches!(overlay, Overlay::DefUse | Overlay::Sccp),
            None if shell.screen.has_open(Drawer::Threads) => true,
            // The names of one or two blocks show no structure.
            None if maps.iter().all(|map| map.nodes.len() <= 2) => true,
            None => maps.iter().any(|map| map.nodes.iter().any(|node| node.marked)),
        };
        let is_too_large = |(camera, bounds): (&Camera, &Option<Rect>)| {
            camera.visible()
                && bounds.is_some_and(|bounds| camera.get_fitting_scale(&bounds) < get_scale_range(shell).0)
        };
        match self.shows_instructions {
            Some(shows_instructions) => !shows_instructions,
            None if needs_instructions => false,
            // What the user has panned to stays as it is.
            None if self.cameras.iter().any(|camera| camera.aimed) => shell.query.hides_instructions,
            None => self.cameras.iter().zip(&self.full_bounds).any(is_too_large),
        }
    }

    fn release_cameras(&mut self) {
        self.cameras.iter_mut().for_each(|camera| camera.aimed = false);
    }

    /// Moves the cameras from the graphs of `old` to today's.
    fn follow_graphs(&mut self, old: &View, shell: &Shell) {
        self.move_cameras(old, shell);
        // A hidden pane has no graph, so it could not reveal a selection that was made before it appeared.
        for side in Side::BOTH.into_iter().filter(|&side| get_map(old, side).nodes.is_empty()) {
            self.reveal_selection(side, &shell.view);
        }
    }

    fn move_cameras(&mut self, old: &View, shell: &Shell) {
        if old.summary.function != shell.view.summary.function {
            return self.frame_graphs(shell);
        }
        let stepped = old.summary.stage != shell.view.summary.stage;
        for side in Side::BOTH {
            let (from, to) = (get_map(old, side), get_map(&shell.view, side));
            let camera = &mut self.cameras[side as usize];
            let selected = old.selection.blocks[side as usize];
            camera.aimed |= stepped && selected.is_some() && matches!(shell.query.pick, Some(Pick::Key(_)));
            if camera.aimed && !Rc::ptr_eq(from, to) {
                camera.hold(from, to, selected);
            }
        }
        self.frame_graphs(shell);
    }

    /// Frames the graphs that the user has not aimed at, both at one scale so that they can be compared.
    fn frame_graphs(&mut self, shell: &Shell) {
        let (least, largest) = get_scale_range(shell);
        let free: Vec<Side> = (Side::BOTH.into_iter())
            .filter(|&side| self.cameras[side as usize].visible() && !self.cameras[side as usize].aimed)
            .collect();
        let get_scale =
            |&side: &Side| self.cameras[side as usize].get_fitting_scale(&get_map(&shell.view, side).bounds);
        let scale = free.iter().map(get_scale).fold(largest, f32::min).max(least);
        for &side in &free {
            self.cameras[side as usize].frame(get_map(&shell.view, side), scale);
        }
        // Entries at one height make the rest easier to compare.
        if free.len() == 2 && self.cameras.iter().all(|camera| camera.y >= 0.0) {
            let top = self.cameras[0].y.min(self.cameras[1].y);
            self.cameras.iter_mut().for_each(|camera| camera.y = top);
        }
    }

    fn reveal_selection(&mut self, side: Side, view: &View) {
        let block = view.selection.blocks[side as usize];
        if let Some(node) = block.and_then(|key| get_map(view, side).node(key)) {
            self.cameras[side as usize].reveal(&node.area);
        }
    }
}
