//! What is known about a function's loops. Numbers from the IR are text, since they may need more than 53 bits.
//! Expressions are in LLVM's notation, and in sentences code stands between backticks.

mod message_format;
mod tab;

use serde::{Deserialize, Serialize};

pub use self::message_format::parse_setting;
pub use self::tab::{Focus, LoopOptions};
use crate::Key;

/// A function's loops, its accesses and the dependences between them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nests {
    /// Each loop, followed by the loops inside it.
    pub loops: Vec<Loop>,
    /// Each `load` and `store`, in the order of the text.
    pub accesses: Vec<Access>,
    /// Each pair of accesses in loops, one of them a store, that may be to the same object.
    pub dependences: Vec<Dependence>,
    /// The integers from outside all loops that the counts and offsets depend on, with their sigils. They can be set.
    pub symbols: Vec<String>,
    /// Whether a loop keeps its variables in memory, where `mem2reg` would show them.
    pub needs_ssa: bool,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

/// A natural loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Loop {
    /// Its header.
    pub key: Key,
    /// The header's name, with its sigil.
    pub header: String,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// How often control goes back to the header: one less than the header runs.
    pub backedges: Option<String>,
    /// A number that this never exceeds.
    pub most_backedges: Option<String>,
    /// The header's phis that follow a recurrence.
    pub recurrences: Vec<Recurrence>,
}

/// A value as a function of the iteration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Recurrence {
    pub key: Key,
    pub name: String,
    pub expression: String,
}

/// A `load` or a `store`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Access {
    /// The instruction.
    pub key: Key,
    /// Its text.
    pub text: String,
    /// Whether it writes.
    pub is_store: bool,
    /// How many bytes it accesses, if that is fixed.
    pub size: Option<u64>,
    /// Its innermost loop, as a position in [`Nests::loops`].
    pub in_loop: Option<usize>,
    /// The pointer that its offset counts from.
    pub base: String,
    /// Its offset in bytes.
    pub expression: String,
    /// The offset read as a signed number.
    pub signed: Reading,
    /// The offset read as an unsigned number.
    pub unsigned: Reading,
}

/// How an offset moves, over the iterations in which its access runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Monotonicity {
    /// It is the same throughout the outermost loop.
    Invariant,
    /// For each loop, it never falls or never rises as that loop goes on.
    Monotonic,
    /// Neither is proved.
    Unknown,
}

/// The verdict on one reading of an offset.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Reading {
    /// The verdict.
    pub verdict: Monotonicity,
    /// The subexpression that stands in the way of a proof.
    pub blame: Option<String>,
    /// What is wrong with that.
    pub why: Option<String>,
    /// Proof that the offset is not monotonic.
    pub witness: Option<Witness>,
}

/// Three iterations of one loop, in order, over which an offset both rises and falls. Other loops are in their first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Witness {
    pub header: String,
    pub iterations: [String; 3],
    pub offsets: [String; 3],
}

/// Whether two accesses can touch the same byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Conflict {
    /// A test proves that they never do.
    Independent,
    /// An exact test finds iterations at which they do, if the loops and the accesses get that far.
    Dependent,
    /// No test could decide.
    MayDepend,
}

/// The answer for a pair of accesses. A store is also paired with itself, in other iterations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Dependence {
    /// The access that comes first, as a position in [`Nests::accesses`].
    pub source: usize,
    /// The other.
    pub sink: usize,
    /// `flow`, `anti` or `output`.
    #[cfg_attr(feature = "typescript", ts(type = r#""flow" | "anti" | "output""#))]
    pub kind: String,
    /// The answer.
    pub answer: Conflict,
    /// The test that gave it, if one could run.
    pub test: Option<String>,
    /// Why.
    pub reason: String,
    /// For each loop around both, outermost first, where the sink's iteration can lie. Empty if they are independent.
    pub levels: Vec<Level>,
    /// What the tests would say if they ignored wrapping, where that kept them from running. This is unsound.
    pub unguarded: Option<String>,
    /// A sentence that names two iterations at which they do touch the same byte, where the tests could not tell.
    pub collision: Option<String>,
}

/// A dependence, as one loop sees it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Level {
    /// The loop.
    pub header: String,
    /// How the source's iteration can compare with the sink's: `<`, `=`, `>`, `<=`, `>=`, `<>` or `*`.
    pub direction: String,
    /// The sink's iteration less the source's, if that is fixed.
    pub distance: Option<String>,
}

/// An access's offset in the iterations of its innermost loop, with other loops in their first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plot {
    /// The first iterations, and those around a later wrap. There are none if the offset cannot be computed.
    pub points: Vec<Point>,
    /// Whether the last point is the loop's last iteration.
    pub is_whole: bool,
    /// The values that were made up for symbols that are not set, as in `%n = 8`.
    pub assumed: Vec<String>,
}

/// One iteration of a [`Plot`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    /// Its number, from 0.
    pub iteration: String,
    /// The offset, read as signed and as unsigned.
    pub offsets: [String; 2],
    /// For each reading, whether the offset has wrapped since the iteration before.
    pub wraps: [bool; 2],
    /// Whether it touches a byte that another point does too.
    pub collides: bool,
}
