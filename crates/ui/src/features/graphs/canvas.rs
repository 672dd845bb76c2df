//! A graph pane: the core's shapes under a camera, moved by mouse, touch and keys.

use gloo::events::{EventListener, EventListenerOptions};
use phiddle_protocol::{GraphMap, Key, Node, Picture, Side};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::camera::{Camera, Move};
use super::minimap::Overview;
use super::state::GraphAction;
use crate::dom;
use crate::features::editor::EditorAction;
use crate::message::Sender;
use crate::shell::ShellAction;
use crate::widgets::Part;

/// A press that travels fewer pixels than this is a click.
const CLICK_REACH: f32 = 6.0;
const KEY_PAN: f32 = 80.0;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub side: Side,
    pub send: Sender,
    pub map: Part<GraphMap>,
    pub picture: Part<Picture>,
    /// The block that holds the selection.
    pub block: Option<Key>,
    pub camera: Camera,
}

/// The pointers that are down.
#[derive(Default)]
struct Gesture {
    pointers: Vec<(i32, (f32, f32))>,
    /// What the first one went down on.
    pressed: Option<Key>,
    /// The edge out of a branch that was pressed, if one was.
    edge: Option<(Key, Key)>,
    travelled: f32,
}

impl Gesture {
    /// Notes that a pointer moved, and returns what that does to the camera.
    fn moved(&mut self, id: i32, to: (f32, f32)) -> Vec<Move> {
        let Some(index) = self.pointers.iter().position(|&(other, _)| other == id) else { return Vec::new() };
        let from = std::mem::replace(&mut self.pointers[index].1, to);
        let (dx, dy) = (to.0 - from.0, to.1 - from.1);
        self.travelled += dx.hypot(dy);
        match self.pointers[..] {
            [_] if self.travelled >= CLICK_REACH => vec![Move::Pan(dx, dy)],
            [_, _] => {
                let (_, still) = self.pointers[1 - index];
                let spread = |(x, y): (f32, f32)| (x - still.0).hypot(y - still.1).max(1.0);
                let middle = ((to.0 + still.0) / 2.0, (to.1 + still.1) / 2.0);
                vec![Move::Pan(dx / 2.0, dy / 2.0), Move::Zoom(spread(to) / spread(from), Some(middle))]
            }
            _ => Vec::new(),
        }
    }
}

#[component]
pub fn Graph(props: &Props) -> Html {
    let (side, pane, gesture) = (props.side, use_node_ref(), use_mut_ref(Gesture::default));
    let moving = props.send.with(move |movement| GraphAction::Move(side, movement));
    use_effect_with((), {
        let (pane, send) = (pane.clone(), props.send.clone());
        move |()| {
            let watching = pane.cast::<Element>().map(|pane| watch(pane, side, send));
            move || drop(watching)
        }
    });

    let onpointerdown = {
        let (pane, gesture) = (pane.clone(), gesture.clone());
        move |event: PointerEvent| {
            let Some(pane) = pane.cast::<Element>().filter(|_| event.button() <= 1) else { return };
            let mut gesture = gesture.borrow_mut();
            if event.is_primary() {
                *gesture = Gesture { pressed: dom::key_at(&event), edge: dom::choice_at(&event), ..Gesture::default() };
            } else {
                gesture.travelled = CLICK_REACH;
            }
            gesture.pointers.push((event.pointer_id(), position(&pane, &event)));
            // Without capture, a drag only ends early at the pane's edge.
            let _ = pane.set_pointer_capture(event.pointer_id());
        }
    };
    let onpointermove = {
        let (pane, gesture, moving) = (pane.clone(), gesture.clone(), moving.clone());
        move |event: PointerEvent| {
            let Some(pane) = pane.cast::<Element>().filter(|_| !gesture.borrow().pointers.is_empty()) else { return };
            let moves = gesture.borrow_mut().moved(event.pointer_id(), position(&pane, &event));
            moves.into_iter().for_each(|movement| moving.emit(movement));
        }
    };
    let release = {
        let send = props.send.clone();
        Callback::from(move |event: PointerEvent| {
            let mut gesture = gesture.borrow_mut();
            let clicked =
                gesture.pointers.len() == 1 && gesture.travelled < CLICK_REACH && event.type_() == "pointerup";
            gesture.pointers.retain(|&(id, _)| id != event.pointer_id());
            match gesture.edge {
                Some((from, to)) if clicked => send.emit(EditorAction::SetLikelyEdge(from, Some(to))),
                _ if clicked => send.emit(ShellAction::Select(gesture.pressed)),
                _ => {}
            }
        })
    };
    let onkeydown = {
        let (map, block, send, moving) = (props.map.clone(), props.block, props.send.clone(), moving.clone());
        move |event: KeyboardEvent| {
            if event.ctrl_key() || event.meta_key() || event.alt_key() {
                return;
            }
            if let Some(block) = block.filter(|_| event.key() == "p") {
                return send.emit(EditorAction::SetLikelyEdge(block, None));
            }
            if let Some(movement) = key_move(&event.key(), event.shift_key()) {
                moving.emit(movement);
            } else if let Some(next) = neighbour(&map, block, &event.key()) {
                send.emit(ShellAction::Select(Some(next)));
            } else {
                return;
            }
            event.prevent_default();
        }
    };

    let Camera { x, y, scale, .. } = props.camera;
    html! {
        <div
            class="body canvas"
            ref={pane}
            tabindex="0"
            role="application"
            aria-label="Control-flow graph. Arrow keys follow edges; with Shift they pan. Plus and minus zoom, and 0 fits."
            data-testid={["cfg-before", "cfg-after"][side as usize]}
            {onpointerdown}
            {onpointermove}
            onpointerup={release.clone()}
            onpointercancel={release}
            {onkeydown}
        >
            <svg class={classes!("cfg", (!props.camera.near()).then_some("far"))} aria-hidden="true">
                <g class="camera" transform={format!("translate({x:.1} {y:.1}) scale({scale:.4})")}>
                    <Shapes picture={props.picture.clone()} />
                </g>
            </svg>
            <Overview map={props.map.clone()} camera={props.camera} onmove={moving} />
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct ShapesProps {
    picture: Part<Picture>,
}

/// A component of its own, so that moving the camera does not visit the shapes.
#[component]
fn Shapes(props: &ShapesProps) -> Html {
    html! {
        for shape in &props.picture.shapes {
            <g key={shape.id}>{Html::from_html_unchecked(shape.markup.clone().into())}</g>
        }
    }
}

/// Reports the pane's size, and the wheel, whose listener must be able to stop the page from zooming.
fn watch(pane: Element, side: Side, send: Sender) -> (Option<dom::SizeWatch>, EventListener) {
    let resized = dom::SizeWatch::new(&pane, {
        let (pane, send) = (pane.clone(), send.clone());
        move || send.emit(GraphAction::Resized(side, pane.client_width() as f32, pane.client_height() as f32))
    });
    let options = EventListenerOptions::enable_prevent_default();
    let wheel = EventListener::new_with_options(&pane.clone(), "wheel", options, move |event| {
        event.prevent_default();
        let event: &WheelEvent = event.unchecked_ref();
        let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 32.0 };
        let (dx, dy) = (event.delta_x() as f32 * unit, event.delta_y() as f32 * unit);
        // A pinch on a touchpad arrives as a wheel with Ctrl, in much smaller steps.
        let movement = match (event.shift_key(), event.ctrl_key()) {
            (true, _) => Move::Pan(0.0, -dx - dy),
            (_, pinch) => {
                let step = (dy * if pinch { 0.01 } else { 0.002 }).clamp(-0.3, 0.3);
                Move::Zoom((-step).exp(), Some(position(&pane, event)))
            }
        };
        send.emit(GraphAction::Move(side, movement));
    });
    (resized, wheel)
}

fn position(pane: &Element, event: &MouseEvent) -> (f32, f32) {
    let area = pane.get_bounding_client_rect();
    ((f64::from(event.client_x()) - area.left()) as f32, (f64::from(event.client_y()) - area.top()) as f32)
}

fn key_move(key: &str, shift: bool) -> Option<Move> {
    Some(match (key, shift) {
        ("+" | "=", _) => Move::Zoom(1.25, None),
        ("-", _) => Move::Zoom(0.8, None),
        ("0", _) => Move::Fit,
        ("ArrowLeft", true) => Move::Pan(KEY_PAN, 0.0),
        ("ArrowRight", true) => Move::Pan(-KEY_PAN, 0.0),
        ("ArrowUp", true) => Move::Pan(0.0, KEY_PAN),
        ("ArrowDown", true) => Move::Pan(0.0, -KEY_PAN),
        _ => return None,
    })
}

/// The block that a key leads to from `block`. With no block selected, any arrow leads to the entry.
fn neighbour(map: &GraphMap, block: Option<Key>, key: &str) -> Option<Key> {
    let Some(index) = map.nodes.iter().position(|node| Some(node.key) == block).filter(|_| key != "Home") else {
        return map.nodes.first().filter(|_| key.starts_with("Arrow") || key == "Home").map(|entry| entry.key);
    };
    let here = &map.nodes[index];
    let successors = |node: &'_ Node| node.successors.clone().into_iter().map(|to| &map.nodes[to as usize]);
    let predecessors = map.nodes.iter().filter(|node| node.successors.contains(&(index as u32)));
    let (x, y) = here.area.centre();
    // The nearest in the key's direction; an edge that runs against it is taken only if there is no other.
    let nearest = |candidates: Vec<&Node>, ahead: &dyn Fn(&Node) -> bool| {
        let cost =
            |node: &Node| (!ahead(node), ((node.area.centre().0 - x).abs() + (node.area.centre().1 - y).abs()) as u32);
        candidates.into_iter().filter(|node| node.key != here.key).min_by_key(|node| cost(node)).map(|node| node.key)
    };
    match key {
        "ArrowDown" => nearest(successors(here).collect(), &|node| node.area.y > here.area.y),
        "ArrowUp" => nearest(predecessors.collect(), &|node| node.area.y < here.area.y),
        "ArrowLeft" | "ArrowRight" => {
            let beside = |node: &&Node| (node.area.centre().0 < x) == (key == "ArrowLeft");
            nearest(predecessors.flat_map(successors).filter(beside).collect(), &|_| true)
        }
        digit => successors(here).nth(digit.parse::<usize>().ok()?.checked_sub(1)?).map(|node| node.key),
    }
}
