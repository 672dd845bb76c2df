//! Replacing each load of a variable with the value that reaches it, one variable at a time.
//!
//! The work for a variable depends on its accesses and its phis, not on the size of the function. The phis of all
//! variables can be quadratic in number, so the work is metered.

use phiddle_analysis::{Cfg, Dominators, IdfCalculator, NearestDominator};
use phiddle_ir::{BlockId, ConstKind, Context, Inst, InstId, Opcode, SecondaryMap, Value};
use phiddle_transform::{FunctionEditor, InsertPoint};

use super::variables::{Definition, Phi, Variable};
use super::{debug, explain};
use crate::remarks::Remarks;

/// The steps that any function may take, and that each of its operands adds.
const FUEL: usize = 1 << 22;
const FUEL_PER_OPERAND: usize = 32;

/// What a block means to the variable in hand.
#[derive(Clone, Copy, Default)]
struct Role {
    last_store: Option<InstId>,
    /// Whether it is on the iterated dominance frontier of the stores.
    is_join: bool,
    phi: Option<InstId>,
}

/// Promotes the variables. Returns `None` if the fuel runs out; the caller must then roll back.
pub(super) fn all(
    ctx: &mut Context,
    editor: &mut FunctionEditor,
    variables: &[Variable],
    remarks: &mut Remarks,
) -> Option<()> {
    let cfg = Cfg::new(editor);
    let dominators = Dominators::new(&cfg);
    let mut promoter = Promoter {
        fuel: FUEL + FUEL_PER_OPERAND * editor.operand_pool.len(),
        idf: IdfCalculator::new(&cfg, &dominators),
        cfg: &cfg,
        dominators: &dominators,
        roles: editor.block_map(),
        nearest: NearestDominator::default(),
        phis: Vec::new(),
        ctx,
        editor,
    };
    let phis: Vec<Vec<Phi>> = variables.iter().map(|variable| promoter.promote(variable)).collect::<Option<_>>()?;

    let mut records = debug::Records::default();
    for (variable, phis) in variables.iter().zip(&phis) {
        let kept: Vec<&Phi> = phis.iter().filter(|phi| !editor.is_removed(phi.inst)).collect();
        for (number, phi) in kept.iter().enumerate() {
            editor.inst_mut(phi.inst).name = editor.derive_name(ctx, editor[variable.alloca].name, &number.to_string());
            editor.place(InsertPoint::BlockStart(editor[phi.inst].block), phi.inst);
        }
        remarks.emit_applied(variable.alloca, || explain::promotion(ctx, editor, variable, kept.len()));
        for phi in &kept {
            remarks.emit_applied(phi.inst, || explain::phi(ctx, editor, &dominators, variable, phi));
        }
        records.describe(ctx, editor, variable, &kept);
        let dead = variable.markers.iter().chain(&variable.declares).chain([&variable.alloca]);
        dead.for_each(|&inst| editor.remove(inst));
    }
    Some(())
}

struct Promoter<'a> {
    ctx: &'a mut Context,
    editor: &'a mut FunctionEditor,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    idf: IdfCalculator,
    fuel: usize,
    roles: SecondaryMap<BlockId, Role>,
    /// Finds the nearest block above that has a role.
    nearest: NearestDominator,
    /// The phis of the variable in hand.
    phis: Vec<Phi>,
}

impl Promoter<'_> {
    fn promote(&mut self, variable: &Variable) -> Option<Vec<Phi>> {
        let (mut blocks, exposed) = self.look_within_blocks(variable);
        if !exposed.is_empty() {
            let joins = self.find_joins(&blocks, &exposed)?;
            joins.iter().for_each(|&block| self.roles[block].is_join = true);
            blocks.extend(joins);
            self.nearest = NearestDominator::new(self.dominators, blocks.clone());
        }
        for load in exposed {
            let definition = self.at_start(variable, self.editor[load].block);
            let value = self.value(variable, definition);
            self.editor.replace(load, value);
        }
        // Filling in a phi may ask for more of them.
        let mut filled = 0;
        while filled < self.phis.len() {
            self.fill(variable, filled)?;
            filled += 1;
        }
        blocks.iter().for_each(|&block| self.roles[block] = Role::default());
        let mut phis = std::mem::take(&mut self.phis);
        self.fuel = self.fuel.checked_sub(variable.declares.len() * (variable.accesses.len() + phis.len()))?;
        phis.sort_by_key(|phi| self.editor[phi.inst].block);
        phis.iter().for_each(|phi| self.drop_if_trivial(phi));
        Some(phis)
    }

    /// Settles each load that follows a store in its own block. Gives the blocks that store, and the other loads.
    fn look_within_blocks(&mut self, variable: &Variable) -> (Vec<BlockId>, Vec<InstId>) {
        let (mut storing, mut exposed) = (Vec::new(), Vec::new());
        for &access in &variable.accesses {
            let block = self.editor[access].block;
            if !self.cfg.is_reachable(block) {
                self.editor.remove(access);
            } else if self.editor[access].op == Opcode::Store {
                self.editor.remove(access);
                if self.roles[block].last_store.replace(access).is_none() {
                    storing.push(block);
                }
            } else if let Some(store) = self.roles[block].last_store {
                self.editor.replace(access, self.editor.operands(store)[0]);
            } else {
                exposed.push(access);
            }
        }
        (storing, exposed)
    }

    /// The blocks that may need a phi. If one store comes before all other accesses, as a declaration in an inner scope
    /// does, the variable is dead outside what that store dominates, and the search stays inside.
    fn find_joins(&mut self, storing: &[BlockId], exposed: &[InstId]) -> Option<Vec<BlockId>> {
        let dominators = self.dominators;
        let is_below = |home: BlockId, block: BlockId| home != block && dominators.dominates(home, block);
        let first = storing.iter().copied().min_by_key(|&block| dominators.preorder_range(block).start);
        let home = first.filter(|&home| exposed.iter().all(|&load| is_below(home, self.editor[load].block)));
        let home = home.unwrap_or(self.editor.layout[0]);
        let wanted = |block| is_below(home, block);
        let below = storing.iter().copied().filter(|&block| wanted(block)).collect();
        self.idf.calculate(dominators, below, &wanted, &mut self.fuel)
    }

    /// The definition that holds where a block starts.
    fn at_start(&mut self, variable: &Variable, block: BlockId) -> Definition {
        match self.dominators.idom(block) {
            _ if self.roles[block].is_join => self.phi(variable, block),
            Some(above) => self.at_end(variable, above),
            None => Definition::Unset,
        }
    }

    /// The definition that holds where a block ends: the last one in the nearest dominator that has any.
    fn at_end(&mut self, variable: &Variable, block: BlockId) -> Definition {
        if !self.cfg.is_reachable(block) {
            return Definition::Unreachable;
        }
        let Some(source) = self.nearest.find(self.dominators, block) else { return Definition::Unset };
        self.roles[source].last_store.map_or_else(|| self.phi(variable, source), Definition::Store)
    }

    /// The phi in a block where definitions meet, which is made when it is first asked for.
    fn phi(&mut self, variable: &Variable, block: BlockId) -> Definition {
        Definition::Phi(*self.roles[block].phi.get_or_insert_with(|| {
            let phi = Inst { block, ..Inst::new(Opcode::Phi, variable.ty) };
            let inst = self.editor.create_inst(phi, &[], Some(variable.alloca));
            self.phis.push(Phi { inst, entries: Vec::new() });
            inst
        }))
    }

    fn fill(&mut self, variable: &Variable, index: usize) -> Option<()> {
        let phi = self.phis[index].inst;
        let preds = self.cfg.preds(self.editor[phi].block);
        self.fuel = self.fuel.checked_sub(4 * preds.len())?;
        let mut operands = Vec::with_capacity(2 * preds.len());
        for &pred in preds {
            let definition = self.at_end(variable, pred);
            self.phis[index].entries.push(definition);
            operands.extend([self.value(variable, definition), pred.into()]);
        }
        self.editor.set_operands(phi, &operands);
        Some(())
    }

    fn value(&mut self, variable: &Variable, definition: Definition) -> Value {
        match definition {
            Definition::Store(store) => self.editor.operands(store)[0],
            Definition::Phi(phi) => phi.into(),
            Definition::Unset => self.ctx.constants.intern(variable.ty, ConstKind::Undef).into(),
            Definition::Unreachable => self.ctx.constants.intern(variable.ty, ConstKind::Poison).into(),
        }
    }

    /// Stores that all write one value need no phi.
    fn drop_if_trivial(&mut self, phi: &Phi) {
        let entries = self.editor.incoming(phi.inst).iter().zip(&phi.entries);
        let reached = entries.filter(|entry| *entry.1 != Definition::Unreachable);
        let mut values = reached.map(|entry| self.editor.resolve(entry.0[0])).filter(|&it| it != phi.inst.into());
        if let Some(only) = values.next().filter(|&first| values.all(|other| other == first)) {
            self.editor.replace(phi.inst, only);
        }
    }
}
