//! The distances of the drawing, in whole pixels.
//!
//! Every vertical line lies on a multiple of [`GRID`], so two of them either coincide or can be told apart.

/// A length or coordinate. Whole numbers keep the result the same on every platform.
pub type Px = i64;

/// The pitch of the positions that a vertical line may take.
pub const GRID: Px = 6;
/// Around the drawing.
pub const MARGIN: Px = 16;
/// Between two boxes side by side.
pub const BOX_GAP: Px = 5 * GRID;
/// Between a box and a line that passes it.
pub const BOX_LANE_GAP: Px = 3 * GRID;
/// Between two lines side by side.
pub const LANE_GAP: Px = 2 * GRID;
/// The least distance between two ports, and from a port to the corner of its box.
pub const PORT_GAP: Px = 2 * GRID;
/// Between an edge and its label.
pub const LABEL_GAP: Px = 4;
/// The height of a label.
pub const LABEL_HEIGHT: Px = 14;
/// Below a layer's boxes, where labels sit and no edge bends.
pub const LABEL_STRIP: Px = LABEL_HEIGHT + 4;
/// Between two horizontal lines.
pub const TRACK_GAP: Px = 8;
/// Above a layer's boxes, where arrowheads sit and no edge bends.
pub const ARROW_STRIP: Px = 18;

/// The largest size taken from the input. With it, sums stay exact both as `Px` and as `f64`.
const MAX_LENGTH: Px = 1_000_000;

/// A length from the input, made whole, positive and finite.
pub fn whole(length: f64) -> Px {
    (length.ceil() as Px).clamp(1, MAX_LENGTH)
}

/// The first grid position at or after `x`.
pub fn grid_up(x: Px) -> Px {
    grid_down(x + GRID - 1)
}

/// The last grid position at or before `x`.
pub fn grid_down(x: Px) -> Px {
    x - x.rem_euclid(GRID)
}
