//! The accesses of a function, and the monotonicity of each.

use phiddle_ir::{BlockId, InstId};

use super::pair::AccessAddress;
use super::samples::{Sample, Sampler, find_turn};
use crate::Location;
use crate::scev::{Factor, ScalarEvolution};

/// The greatest loop depth at which an address is analysed.
const MAX_LOOP_DEPTH: u32 = 32;
/// How many iterations are searched for a witness.
const SAMPLE_COUNT: i128 = 64;

/// The loads and stores of one verified function.
pub struct LoopAccessInfo<'a> {
    /// The analysis that their addresses come from.
    pub evolution: ScalarEvolution<'a>,
    /// Each load and store, in the order of the text.
    pub accesses: Vec<LoopAccess>,
}

/// A `load` or a `store`.
pub struct LoopAccess {
    /// The instruction.
    pub inst: InstId,
    /// The header of its innermost loop, if it is in one.
    pub header: Option<BlockId>,
    /// Its address, unless that exceeds the limits of the analysis.
    pub address: Option<AccessAddress>,
}

/// How an offset moves over the iterations in which its access runs.
pub enum Monotonicity {
    /// It is the same throughout the outermost loop.
    Invariant,
    /// In each loop, it never falls or never rises.
    Monotonic,
    /// Neither is proved.
    Unknown {
        /// The factor that prevents a proof, if one alone does.
        factor: Option<Factor>,
        /// Proof that the offset is not monotonic.
        witness: Option<Witness>,
    },
}

/// Three iterations over which an offset both rises and falls.
pub struct Witness {
    /// Their loop. The other loops are in their first iteration.
    pub header: BlockId,
    /// The iterations with their offsets, in order.
    pub samples: [Sample; 3],
}

impl<'a> LoopAccessInfo<'a> {
    /// Finds the address of each access in the function of `evolution`.
    pub fn new(mut evolution: ScalarEvolution<'a>) -> Self {
        let view = evolution.view;
        let analyse = |inst: InstId| {
            let (Location { pointer, size, .. }, block) = (Location::of(view, inst)?, view.body[inst].block);
            let is_in_limits =
                evolution.cfg.is_reachable(block) && evolution.algebra.loops.depth(block) <= MAX_LOOP_DEPTH;
            let expr = is_in_limits.then(|| evolution.get_expr_at(pointer, block)).flatten();
            let loops = &evolution.algebra.loops;
            let address =
                expr.map(|expr| AccessAddress { inst, block, headers: loops.around(block).collect(), expr, size });
            Some(LoopAccess { inst, header: loops.innermost(block), address })
        };
        let accesses = view.body.inst_ids().filter_map(analyse).collect();
        Self { evolution, accesses }
    }

    /// The monotonicity of the offset of `access`, read as signed or as unsigned.
    pub fn get_monotonicity(&self, access: &LoopAccess, is_signed: bool) -> Monotonicity {
        let address = match (&access.address, access.header) {
            (_, None) => return Monotonicity::Invariant,
            (None, _) => return Monotonicity::Unknown { factor: None, witness: None },
            (Some(address), _) => address,
        };
        let (nest, offset) = (address.nest(&self.evolution.algebra), address.expr.reading(is_signed));
        if !nest.varies(offset) {
            return Monotonicity::Invariant;
        }
        let Err(factor) = nest.prove_monotonic(offset) else { return Monotonicity::Monotonic };
        let find_witness =
            |&header| Some(Witness { header, samples: find_turn(&self.list_samples(address, header, is_signed))? });
        Monotonicity::Unknown { factor, witness: address.headers.iter().find_map(find_witness) }
    }

    /// Offsets that `site` is certain to have in the loop at `header`.
    pub(super) fn list_samples(&self, site: &AccessAddress, header: BlockId, is_signed: bool) -> Vec<Sample> {
        Sampler { evolution: &self.evolution, site, header, value: &|_| None }
            .list_certain_samples(SAMPLE_COUNT, is_signed)
    }
}
