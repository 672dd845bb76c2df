//! The remarks of `mem2reg`.

use phiddle_analysis::Dominators;
use phiddle_ir::{BlockId, Body, Context, InstId, Opcode};
use phiddle_text::{Printer, count, spell_name};
use phiddle_transform::FunctionEditor;

use super::variables::{Definition, Obstacle, Phi, Variable};
use crate::remarks::quoted;

/// A remark names at most this many of the definitions that meet.
const NAMED: usize = 4;

/// What became of a variable.
pub(super) fn promotion(ctx: &Context, body: &Body, variable: &Variable, phis: usize) -> String {
    let name = quoted(ctx, body, variable.alloca);
    let stores = variable.accesses.iter().filter(|&&access| body[access].op == Opcode::Store).count();
    let loads = variable.accesses.len() - stores;
    match (loads, stores, phis) {
        (0, ..) => name + " is removed: nothing loads it",
        (_, 0, _) => name + " is removed: nothing is stored in it, so its loads give `undef`",
        (.., 0) => name + " is promoted with no phi: only one value reaches each load",
        _ => {
            let (stores, loads, phis) = (count(stores, "store"), count(loads, "load"), count(phis, "phi"));
            format!("{name} is promoted: its {stores} and {loads} are replaced by {phis}")
        }
    }
}

/// Why a phi is there: which definitions meet in it, and on whose dominance frontier it stands.
pub(super) fn phi(
    ctx: &Context,
    body: &FunctionEditor,
    dominators: &Dominators,
    variable: &Variable,
    phi: &Phi,
) -> String {
    let (join, name) = (body[phi.inst].block, |inst: InstId| quoted(ctx, body, inst));
    let place = |block: BlockId| quoted(ctx, body, block);
    let mut definitions = phi.entries.clone();
    definitions.retain(|&it| it != Definition::Unreachable && it != Definition::Phi(phi.inst));
    definitions.sort_unstable();
    definitions.dedup();
    let describe = |definition: &Definition| match *definition {
        Definition::Store(store) => {
            format!("the store of {} in {}", quoted(ctx, body, body.operands(store)[0]), place(body[store].block))
        }
        Definition::Phi(other) if body.is_removed(other) => format!("the value from {}", place(body[other].block)),
        Definition::Phi(other) => format!("the phi {} in {}", name(other), place(body[other].block)),
        _ => "a path with no store (`undef`)".to_owned(),
    };
    let meeting = joined(definitions.iter().take(NAMED).map(describe).collect(), definitions.len());
    // A definition dominates the edge along which it comes, so the join is on its frontier or below it.
    let home = |definition: &Definition| match *definition {
        Definition::Store(inst) | Definition::Phi(inst) => Some(body[inst].block),
        _ => None,
    };
    let has_on_frontier = |&block: &BlockId| block == join || !dominators.dominates(block, join);
    let owners: Vec<BlockId> = definitions.iter().filter_map(home).filter(has_on_frontier).collect();
    let owners = joined(owners.iter().copied().take(NAMED).map(place).collect(), owners.len());
    let (phi_name, variable, join) = (name(phi.inst), name(variable.alloca), place(join));
    format!(
        "{phi_name} is a phi for {variable}, because {meeting} meet in {join}, which is on the dominance frontier of \
         {owners}"
    )
}

/// `a, b and c`, from the first few of `total` phrases.
fn joined(mut phrases: Vec<String>, total: usize) -> String {
    let last = match total - phrases.len() {
        0 => phrases.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if phrases.is_empty() { last } else { format!("{} and {last}", phrases.join(", ")) }
}

/// Why a variable stays in memory.
pub(super) fn refusal(
    ctx: &Context,
    body: &Body,
    variable: &Variable,
    (obstacle, culprit): (Obstacle, InstId),
) -> String {
    let (op, place) = (body[culprit].op, quoted(ctx, body, body[culprit].block));
    let why = match obstacle {
        Obstacle::NotInEntry => "only an `alloca` in the entry block is sure to run just once".to_owned(),
        Obstacle::Volatile => format!("a `{op}` of it in {place} is `volatile`"),
        Obstacle::OtherType(ty) => {
            let [held, accessed] = [variable.ty, ty].map(|ty| Printer::type_text(ctx, ty));
            format!("it holds `{held}`, but a `{op}` in {place} takes it as `{accessed}`")
        }
        Obstacle::AddressUsed => match (op, body.call(culprit).and_then(|call| ctx.as_global(call.callee))) {
            (_, Some(callee)) => {
                format!("its address is passed to `{}` in {place}", spell_name(ctx, "@", ctx.global_names[callee]))
            }
            (Opcode::Store, _) => format!("its address escapes: it is stored in {place}"),
            (Opcode::GetElementPtr, _) => {
                format!("{} takes the address of a part of it", quoted(ctx, body, culprit))
            }
            _ => format!("`{op}` in {place} needs its address"),
        },
    };
    format!("{} stays in memory: {why}", quoted(ctx, body, variable.alloca))
}
