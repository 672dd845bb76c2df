//! A run's annotations on the listings and the graphs.

use phiddle_protocol::Run;

use crate::dom::{for_each, key_in, set};

/// Puts each run's notes on its listing, and its heat on its graph.
pub fn mark_run(run: &Run) {
    for_each("[data-heat], .pane [data-run]:not(.cm-line)", |element| {
        ["data-heat", "data-run", "data-note"].into_iter().for_each(|name| set(element, name, None))
    });
    for (side, progress) in ["before", "after"].into_iter().zip(run.sides.iter().cycle()) {
        let mut last = None;
        for_each(&format!("[data-testid={side}] .row:not(.ghost), [data-testid=cfg-{side}] .line"), |element| {
            // An instruction of several lines has its note on the first.
            let own = key_in(element, "data-key").filter(|&own| last.replace(own) != Some(own));
            if let Some(note) = progress.notes.iter().find(|note| Some(note.key) == own) {
                set(element, "data-note", Some(&note.text));
                set(
                    element,
                    "data-run",
                    Some(&yew::classes!(note.is_next.then_some("next"), note.stops.then_some("stops")).to_string()),
                );
            }
        });
        for_each(&format!("[data-testid=cfg-{side}] .edge"), |element| {
            let ends = (key_in(element, "data-from"), key_in(element, "data-to"));
            let heat = progress.heat.iter().rfind(|edge| (Some(edge.0), Some(edge.1)) == ends);
            set(element, "data-heat", heat.map(|edge| edge.2.to_string()).as_deref());
        });
    }
}
