//! The pipeline: its passes, the steps compared, the function, and the passes' remarks.

mod add_pass;
mod functions;
mod presets;
mod provenance;
mod remarks;
mod state;
mod step_rows;
mod step_select;
mod strip;

pub use self::functions::FunctionList;
pub use self::provenance::render_provenance;
pub use self::remarks::Remarks;
pub use self::state::{Pipeline, PipelineAction};
pub use self::step_select::render_step_select;
pub use self::strip::{render_optnone_notice, render_strip};
