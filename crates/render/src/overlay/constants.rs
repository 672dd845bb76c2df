//! The rounds of `sccp`, as the round in which each thing changes.

use phiddle_ir::{BlockId, Body, Context, Value};
use phiddle_passes::{Lattice, Round};
use phiddle_text::Printer;
use rustc_hash::FxHashMap;

/// What is said of a value before any path has defined it.
pub const UNSEEN: &str = "unseen";
/// What is said of a value that is not one constant.
pub const VARIES: &str = "varies";

/// The lattice values of `sccp`, and the round in which each was reached.
#[derive(Default)]
pub struct Constants {
    /// The number of the last round.
    pub rounds: u32,
    /// Each value's steps down the lattice: the round, and a constant or [`VARIES`].
    pub values: FxHashMap<Value, Vec<(u32, String)>>,
    /// The round from which each block can run, if it can.
    pub blocks: FxHashMap<BlockId, u32>,
    /// The same for each edge.
    pub edges: FxHashMap<[BlockId; 2], u32>,
}

impl Constants {
    pub(super) fn new(ctx: &Context, body: &Body, rounds: &[Round]) -> Self {
        let mut constants = Self::default();
        let results = body.locals().filter(|value| value.as_inst().is_some());
        constants.values.extend(results.map(|value| (value, Vec::new())));
        constants.blocks.extend(body.layout.first().map(|&entry| (entry, 0)));
        for (round, number) in rounds.iter().zip(1..) {
            constants.rounds = number;
            round.blocks.iter().for_each(|&block| _ = constants.blocks.entry(block).or_insert(number));
            constants.edges.extend(round.edges.iter().map(|&(from, to)| ([from, to], number)));
            for &(inst, lattice) in &round.values {
                let lattice_value = match lattice {
                    Lattice::Unknown => continue,
                    Lattice::Constant(constant) => Printer::constant_text(ctx, constant),
                    Lattice::Varying => VARIES.to_owned(),
                };
                constants.values.entry(inst.into()).or_default().push((number, lattice_value));
            }
        }
        constants
    }

    /// The lattice value of `value` after `round`, and whether that round changed it.
    pub fn lattice_value(&self, value: Value, round: u32) -> Option<(&str, bool)> {
        let step = self.values.get(&value)?.iter().rfind(|step| step.0 <= round);
        Some(step.map_or((UNSEEN, false), |step| (&step.1, round > 0 && step.0 == round)))
    }
}
