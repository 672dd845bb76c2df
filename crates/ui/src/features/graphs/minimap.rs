//! A small map of a graph that is far larger than its pane: what is in sight, and where the changes are.

use std::fmt::Write;

use phiddle_protocol::{GraphMap, Rect};
use web_sys::Element;
use yew::prelude::*;

use super::camera::{Camera, Move};
use crate::widgets::Part;

/// The map's longest and shortest side, in pixels.
const SIDES: (f32, f32) = (132.0, 36.0);

#[derive(Properties, PartialEq)]
pub struct Props {
    pub map: Part<GraphMap>,
    pub camera: Camera,
    pub onmove: Callback<Move>,
}

/// The keys and the Fit button do all that it does, so it is hidden from screen readers.
#[component]
pub fn Overview(props: &Props) -> Html {
    let (bounds, sight) = (props.map.bounds, props.camera.sight());
    let longest = bounds.width.max(bounds.height).max(1.0);
    let [width, height] = [bounds.width, bounds.height]
        .map(|side| (side / longest * SIDES.0.min(props.camera.size.1 / 3.0)).max(SIDES.1).round());
    let scale = (width / bounds.width.max(1.0), height / bounds.height.max(1.0));
    let blocks = use_memo((props.map.clone(), scale), |(map, _)| {
        [false, true].map(|marked| {
            let areas = map.nodes.iter().filter(|node| node.marked == marked).map(|node| node.area);
            AttrValue::from(outlines(areas, scale, if marked { 4.0 } else { 1.0 }))
        })
    });
    if bounds.width < 2.0 * sight.width && bounds.height < 2.0 * sight.height {
        return Html::default();
    }
    let onmove = props.onmove.clone();
    let aim = Callback::from(move |event: PointerEvent| {
        let map = event.target_unchecked_into::<Element>();
        if event.type_() == "pointerdown" {
            event.stop_propagation();
            // Without capture there is no drag, and the Fit button still works.
            let _ = map.set_pointer_capture(event.pointer_id());
        }
        if map.has_pointer_capture(event.pointer_id()) {
            let (x, y) = ((event.offset_x() as f32).clamp(0.0, width), (event.offset_y() as f32).clamp(0.0, height));
            onmove.emit(Move::Centre(x / scale.0, y / scale.1));
        }
    });
    html! {
        <div class="overview" aria-hidden="true" onpointerdown={aim.clone()} onpointermove={aim}>
            <svg width={width.to_string()} height={height.to_string()}>
                <path d={&blocks[0]} />
                <path class="marked" d={&blocks[1]} />
                <path class="sight" d={outlines([sight].into_iter(), scale, 5.0)} />
            </svg>
        </div>
    }
}

/// A path of scaled rectangles, none with a side under `least`.
fn outlines(areas: impl Iterator<Item = Rect>, scale: (f32, f32), least: f32) -> String {
    areas.fold(String::new(), |mut path, area| {
        let (width, height) = ((area.width * scale.0).max(least), (area.height * scale.1).max(least));
        let (x, y) = (area.centre().0 * scale.0 - width / 2.0, area.centre().1 * scale.1 - height / 2.0);
        _ = write!(path, "M{x:.1} {y:.1}h{width:.1}v{height:.1}h-{width:.1}z");
        path
    })
}
