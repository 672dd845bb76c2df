//! The source positions in the texts of the Run and Threads tabs.

use phiddle_interpreter::InstLocation;
use phiddle_ir::{Context, Module};
use phiddle_llvm::LineTable;

use crate::source_position::SourcePosition;

/// `text`, after the source position of the instruction at `location` if `lines` or its debug information gives one.
pub fn prefix_position(
    ctx: &Context,
    (module, lines): (&Module, Option<&LineTable>),
    location: Option<InstLocation>,
    text: &str,
) -> String {
    let position = location.and_then(|location| match lines {
        Some(lines) => {
            let position = lines.get_position(location.function, module.body(location.function)?, location.inst)?;
            Some(format!("Source line {}", position.line))
        }
        None => Some(SourcePosition::find(ctx, module, location)?.format_chain()),
    });
    position.map_or_else(|| text.to_owned(), |position| format!("{position}: {text}"))
}
