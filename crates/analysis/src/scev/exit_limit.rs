//! The results of the trip-count analysis.

use phiddle_ir::BlockId;

use super::poly::Poly;
use crate::Dominators;

/// The bound that one exit puts on the backedge-taken count.
pub struct ExitLimit {
    /// The first iteration in which the exit is taken.
    pub count: Poly,
    pub(crate) most: i128,
    /// The width of what it compares.
    pub width: u32,
    /// The edge that stays in the loop.
    pub(super) stay: (BlockId, BlockId),
}

impl ExitLimit {
    /// Whether a block runs only after this exit has been passed by, in the same iteration.
    pub(crate) fn is_passed(&self, dominators: &Dominators, at: BlockId) -> bool {
        dominators.edge_dominates(self.stay.0, self.stay.1, at)
    }
}

/// A loop's backedge-taken count, whenever the loop is entered and no call in it fails to return.
#[derive(Default)]
pub struct BackedgeTakenInfo {
    /// The exact count, if every exit has a limit.
    pub exact: Option<Poly>,
    /// The limit of each exit that is tested in every iteration.
    pub limits: Vec<ExitLimit>,
}
