//! Listings, diffs and graphs of a function, as HTML, SVG and DOT.
//!
//! Two versions of a function are printed as [`Snapshot`]s and aligned in a [`Comparison`], which is shown as a
//! [`listing`] and as a [`Drawing`]. An [`AnalysisOverlay`] adds an analysis to a drawing. The user's text is escaped in
//! all markup.

mod comparison;
mod demangle;
mod diff;
mod graph;
pub mod listing;
mod markup;
mod overlay;
mod snapshot;

pub use comparison::Comparison;
pub use demangle::demangle;
pub use graph::diff_export::{draw_diff_svg, format_unified_diff};
pub use graph::export::{Geometry, draw_comparison_svg};
pub use graph::markers::DiagnosticMarkers;
pub use graph::{Drawing, GraphOverlay};
pub use overlay::AnalysisOverlay;
pub use overlay::json::AnalysisReport;
pub use snapshot::{Line, Snapshot, named};
