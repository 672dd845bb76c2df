//! The rule that turns a chain of tests of one value against constants into one `switch`.

use phiddle_ir::{BlockId, Detail, Inst, IntPredicate, Opcode, Value};
use rustc_hash::FxHashSet;

use super::blocks::loop_hint;
use super::simplifier::CfgSimplifier;
use super::weights;

/// A `switch`, or a branch on `icmp eq` or `icmp ne` with a constant, seen as one.
struct Test {
    value: Value,
    default: BlockId,
    cases: Vec<(Value, BlockId)>,
    /// That of the default, then those of the cases.
    weights: Option<Vec<f64>>,
}

/// Where a test fails into a block that only tests the same value again, the two are one `switch`.
pub(super) fn gather_tests(cfg: &mut CfgSimplifier, head: BlockId) -> Option<()> {
    let mut all = test(cfg, head)?;
    let (mut gathered, mut seen) = (Vec::new(), FxHashSet::default());
    while all.default != head
        && let Some(more) = continuation(cfg, head, &all)
    {
        let block = std::mem::replace(&mut all.default, more.default);
        if gathered.is_empty() {
            seen.extend(all.cases.iter().map(|case| case.0));
        }
        gathered.push(block);
        let shares = all.weights.as_ref().zip(more.weights).map(|(all, more)| weights::shares(all[0], &more));
        let mut weights = all.weights.as_mut().zip(shares);
        weights.iter_mut().for_each(|(all, shares)| all[0] = shares[0]);
        // A case that an earlier test has caught cannot happen.
        for (index, (constant, target)) in more.cases.into_iter().enumerate().filter(|it| seen.insert(it.1.0)) {
            cfg.copy_incoming_values(head, block, target);
            all.cases.push((constant, target));
            weights.iter_mut().for_each(|(all, shares)| all.push(shares[index + 1]));
        }
    }
    let (&last, terminator) = (gathered.last()?, cfg.get_terminator(head));
    let message = "the tests of {} from {} to {} become one `switch`: each only compares it with constants";
    cfg.emit_applied(terminator, message, &[all.value, head.into(), last.into()]);
    cfg.copy_incoming_values(head, last, all.default);
    // A comparison may be decided by the defined bits of a value alone, but a `switch` on any undefined bit is undefined.
    if cfg.body()[terminator].op != Opcode::Switch && !cfg.view().is_never_undef(all.value) {
        cfg.emit_applied(
            terminator,
            "{} is frozen first: it may have undefined bits, which a `switch` does not permit",
            &[all.value],
        );
        let freeze = Inst::new(Opcode::Freeze, cfg.view().type_of(all.value));
        all.value = cfg.insert_inst(head, (all.value, "frozen"), freeze, &[all.value], terminator);
    }
    let mut operands = vec![all.value, all.default.into()];
    operands.extend(all.cases.iter().flat_map(|&(constant, target)| [constant, target.into()]));
    cfg.set_terminator(head, Opcode::Switch, &operands);
    weights::set(cfg, terminator, all.weights.as_deref());
    gathered.into_iter().for_each(|block| cfg.delete_block(block));
    Some(())
}

/// The test in the default block of `so_far`, if `head` can take it over.
fn continuation(cfg: &mut CfgSimplifier, head: BlockId, so_far: &Test) -> Option<Test> {
    let block = Some(so_far.default).filter(|&block| cfg.is_mergeable(block))?;
    let condition = cfg.get_conditional_branch(block).map(|branch| branch.0);
    cfg.iter_insts(block).all(|inst| Some(inst.into()) == condition && cfg.get_use_count(inst) == 1).then_some(())?;
    let more = test(cfg, block)?;
    // The frozen value is one that the later test could have seen.
    let freeze = so_far.value.as_inst().filter(|&inst| cfg.body()[inst].op == Opcode::Freeze);
    let unfrozen = freeze.map(|freeze| cfg.resolve(cfg.body().operands(freeze)[0]));
    if more.value != so_far.value && Some(more.value) != unfrozen || more.weights.is_some() != so_far.weights.is_some()
    {
        return None;
    }
    // The edges of one block must agree about the phis of a target, also among the new ones.
    let mut targets = more.cases.iter().map(|case| case.1).chain([more.default]);
    let is_allowed = targets.all(|target| {
        let values = cfg.get_incoming_values(block, target);
        cfg.can_add_edge(head, target, &values)
    });
    is_allowed.then_some(more)
}

fn test(cfg: &mut CfgSimplifier, block: BlockId) -> Option<Test> {
    let terminator = loop_hint(cfg, block).is_none().then(|| cfg.get_terminator(block))?;
    if cfg.body()[terminator].op == Opcode::Switch {
        let (value, default) =
            (cfg.resolve(cfg.body().operands(terminator)[0]), cfg.body().operands(terminator)[1].as_block()?);
        let steps = cfg.body().cases(terminator).len();
        cfg.consume_fuel(steps);
        let cases =
            cfg.body().cases(terminator).iter().filter_map(|case| Some((case[0], case[1].as_block()?))).collect();
        return Some(Test { value, default, cases, weights: weights::of(cfg, block) });
    }
    let (condition, sides) = cfg.get_conditional_branch(block)?;
    let comparison = condition.as_inst()?;
    let equal = match cfg.body()[comparison].detail {
        Detail::ICmp(IntPredicate::Eq) => 0,
        Detail::ICmp(IntPredicate::Ne) => 1,
        _ => return None,
    };
    let [left, right] = [0, 1].map(|index| cfg.resolve(cfg.body().operands(comparison)[index]));
    let (value, constant) = if cfg.ctx.as_int(left).is_some() { (right, left) } else { (left, right) };
    cfg.ctx.as_int(constant)?;
    let weights = weights::of(cfg, block).map(|it| vec![it[1 - equal], it[equal]]);
    Some(Test { value, default: sides[1 - equal], cases: vec![(constant, sides[equal])], weights })
}
