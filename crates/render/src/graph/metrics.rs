//! The sizes of what a graph holds, in pixels. They follow from the type sizes in `styles/drawing.css`.

/// The advance of a monospaced character in a block, with a little to spare for fallback fonts.
pub const CHAR: f64 = 7.24;
/// The height of an instruction.
pub const LINE: f64 = 17.0;
/// The height of the band that holds a block's name.
pub const HEAD: f64 = 22.0;
/// The space above and below the instructions.
pub const PADDING: f64 = 3.0;
/// The space left of the instructions, where their signs stand.
pub const GUTTER: f64 = 17.0;
/// The space right of the instructions.
pub const MARGIN: f64 = 10.0;
/// The radius of the corners of boxes and edges.
pub const RADIUS: f64 = 6.0;
/// The most characters of a line or name.
pub const COLUMNS: usize = 64;
