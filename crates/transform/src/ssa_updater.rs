//! Restoring SSA form once blocks are copied: each use of a copied value gets the version that ran last.
//!
//! Versions meet at the iterated dominance frontier of a block and its copy (Cytron and others, 1991). A phi is made
//! there only when an instruction needs it; a debug record that would need one loses its value instead, so debug
//! information never changes the code. The phis needed can be quadratic in number, so the work is metered.

use std::collections::BTreeMap;

use phiddle_analysis::{Cfg, Dominators, IdfCalculator, NearestDominator};
use phiddle_ir::{BlockId, ConstKind, Context, Inst, InstId, Opcode, SecondaryMap, Value};

use crate::clone_map::CloneMap;
use crate::editor::{FunctionEditor, InsertPoint};

/// The steps that any function may take, and that each of its operands adds.
const FUEL: usize = 1 << 20;
const FUEL_PER_OPERAND: usize = 32;
/// The steps that one entry of a new phi counts for, and one join block that is remembered.
const ENTRY_COST: usize = 8;

/// Rewrites the uses of cloned values, and inserts the phis that they need.
pub struct SsaUpdater<'a> {
    ctx: &'a mut Context,
    editor: &'a mut FunctionEditor,
    clones: &'a CloneMap,
    cfg: Cfg,
    dominators: Dominators,
    old_dominators: Dominators,
    idf: IdfCalculator,
    /// For a copied block, once known: whose version of its values holds in each block.
    sources: SecondaryMap<BlockId, Option<NearestDominator>>,
    /// The phi in a block that merges the versions of a value.
    phis: BTreeMap<(BlockId, InstId), InstId>,
    /// The new phis whose entries still name the original value.
    unfinished: Vec<InstId>,
    fuel: usize,
}

impl<'a> SsaUpdater<'a> {
    /// Creates an updater for a function whose edges have been redirected. `old_cfg` is its CFG before cloning.
    pub fn new(ctx: &'a mut Context, editor: &'a mut FunctionEditor, clones: &'a CloneMap, old_cfg: &Cfg) -> Self {
        let cfg = Cfg::new(editor);
        let (dominators, old_dominators) = (Dominators::new(&cfg), Dominators::new(old_cfg));
        let (idf, fuel) = (IdfCalculator::new(&cfg, &dominators), FUEL + FUEL_PER_OPERAND * editor.operand_pool.len());
        let (sources, phis, unfinished) = Default::default();
        Self { ctx, editor, clones, cfg, dominators, old_dominators, idf, sources, phis, unfinished, fuel }
    }

    /// Rewrites every use. Returns `None` if the fuel runs out; the caller must then roll back.
    pub fn rewrite_uses(mut self) -> Option<()> {
        let insts: Vec<InstId> = self.editor.inst_ids().collect();
        insts.iter().try_for_each(|&inst| self.rewrite(inst))?;
        while let Some(phi) = self.unfinished.pop() {
            self.rewrite(phi)?;
        }
        insts.iter().try_for_each(|&inst| self.rewrite_metadata(inst))?;
        self.phis.into_iter().for_each(|((block, _), phi)| self.editor.place(InsertPoint::BlockStart(block), phi));
        Some(())
    }

    fn as_cloned(&self, value: Value) -> Option<InstId> {
        value.as_inst().filter(|&inst| self.clones.of_inst(inst).is_some())
    }

    fn rewrite(&mut self, user: InstId) -> Option<()> {
        for index in 0..self.editor.operands(user).len() {
            let operands = self.editor.operands(user);
            let Some(value) = self.as_cloned(operands[index]) else { continue };
            let at = if self.editor[user].op == Opcode::Phi {
                operands[index + 1].as_block()?
            } else {
                self.editor[user].block
            };
            if let Some(source) = self.source(value, at)? {
                let version = self.version(value, source).or_else(|| self.add_phi(value, source))?;
                self.editor.set_operand(user, index, version.into());
            }
        }
        Some(())
    }

    /// Gives `user` its own wrapper for each `metadata` operand that holds a copied value.
    fn rewrite_metadata(&mut self, user: InstId) -> Option<()> {
        for index in 0..self.editor.operands(user).len() {
            let wrapper = self.editor.operands(user)[index].as_inst();
            let Some(wrapper) = wrapper.filter(|&inst| self.editor[inst].op == Opcode::AsMetadata) else { continue };
            let mut wrapped = self.editor.operands(wrapper).to_vec();
            for operand in &mut wrapped {
                let Some(value) = self.as_cloned(*operand) else { continue };
                let version =
                    self.source(value, self.editor[user].block)?.and_then(|source| self.version(value, source));
                let mut poison = || self.ctx.constants.intern(self.editor[value].ty, ConstKind::Poison).into();
                *operand = version.map_or_else(&mut poison, Value::from);
            }
            if wrapped != self.editor.operands(wrapper) {
                let own = self.editor.create_inst(self.editor[wrapper], &wrapped, None);
                self.editor.set_operand(user, index, own.into());
            }
        }
        Some(())
    }

    /// The block whose version of `value` holds in `at`. There is none where the value never held.
    fn source(&mut self, value: InstId, at: BlockId) -> Option<Option<BlockId>> {
        let (home, original) = (self.editor[value].block, self.clones.original(at));
        if original == home {
            return Some(Some(at));
        }
        if !self.cfg.is_reachable(at) || !self.old_dominators.dominates(home, original) {
            return Some(None);
        }
        if self.sources[home].is_none() {
            let joins = self.find_joins(home)?;
            self.sources[home] = Some(NearestDominator::new(&self.dominators, joins));
        }
        Some(self.sources[home].as_ref()?.find(&self.dominators, at))
    }

    /// The version of `value` that `source` defines, if it does yet.
    fn version(&self, value: InstId, source: BlockId) -> Option<InstId> {
        match self.editor[value].block {
            home if home == source => Some(value),
            home if home == self.clones.original(source) => self.clones.of_inst(value),
            _ => self.phis.get(&(source, value)).copied(),
        }
    }

    fn add_phi(&mut self, value: InstId, block: BlockId) -> Option<InstId> {
        self.fuel = self.fuel.checked_sub(ENTRY_COST * self.cfg.preds(block).len())?;
        let entries: Vec<Value> = self.cfg.preds(block).iter().flat_map(|&pred| [value.into(), pred.into()]).collect();
        let name = self.editor.derive_name(self.ctx, self.editor[value].name, "merged");
        let phi = Inst { name, block, ..Inst::new(Opcode::Phi, self.editor[value].ty) };
        let phi = self.editor.create_inst(phi, &entries, Some(value));
        self.phis.insert((block, value), phi);
        self.unfinished.push(phi);
        Some(phi)
    }

    /// A copied block, its copy, and the blocks where their values meet. A value is live only below its block in the
    /// old dominator tree, so the search goes no further.
    fn find_joins(&mut self, home: BlockId) -> Option<Vec<BlockId>> {
        let mut blocks = vec![home, self.clones.of_block(home)?];
        blocks.retain(|&block| self.cfg.is_reachable(block));
        let is_below = |join| self.old_dominators.dominates(home, self.clones.original(join));
        blocks.extend(self.idf.calculate(&self.dominators, blocks.clone(), &is_below, &mut self.fuel)?);
        self.fuel = self.fuel.checked_sub(ENTRY_COST * blocks.len())?;
        Some(blocks)
    }
}
