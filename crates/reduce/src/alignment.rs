//! The instructions that the two functions of a pair have in common.

use imara_diff::{Algorithm, Diff, InternedInput, Interner};
use phiddle_ir::{Body, Detail, InstId, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// The instructions of the first body, each with an instruction of the second that has the same operation and
/// corresponding operands. Two operands that both lack a counterpart correspond, since they are the difference itself.
pub fn align_instructions(bodies: [&Body; 2]) -> Vec<[InstId; 2]> {
    let insts = bodies.map(|body| body.inst_ids().collect::<Vec<_>>());
    let list_shapes = |side: usize| {
        let body = bodies[side];
        insts[side].iter().map(move |&inst| {
            let detail = Some(body[inst].detail).filter(|detail| !matches!(detail, Detail::Call(_)));
            let get_shape =
                |operand: &Value| Some(*operand).filter(|it| it.as_inst().is_none() && it.as_block().is_none());
            (body[inst].op, body[inst].ty, detail, body.operands(inst).iter().map(get_shape).collect::<Vec<_>>())
        })
    };
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(insts[0].len()) };
    input.update_before(list_shapes(0));
    input.update_after(list_shapes(1));
    let diff = Diff::compute(Algorithm::Myers, &input);
    let sources = (0..).zip(&insts[0]).filter(|it| !diff.is_removed(it.0));
    let targets = (0..).zip(&insts[1]).filter(|it| !diff.is_added(it.0));
    let mut aligned: Vec<[InstId; 2]> = sources.zip(targets).map(|(source, target)| [*source.1, *target.1]).collect();

    let counterparts: FxHashMap<InstId, InstId> = aligned.iter().map(|pair| (pair[0], pair[1])).collect();
    let matched_targets: FxHashSet<InstId> = counterparts.values().copied().collect();
    let block_pairs: FxHashSet<_> = aligned.iter().map(|it| (bodies[0][it[0]].block, bodies[1][it[1]].block)).collect();
    let do_correspond = |(source, target): (&Value, &Value)| match (source.kind(), target.kind()) {
        (ValueKind::Inst(source), ValueKind::Inst(target)) => {
            counterparts.get(&source).map_or(!matched_targets.contains(&target), |&expected| expected == target)
        }
        (ValueKind::Block(source), ValueKind::Block(target)) => block_pairs.contains(&(source, target)),
        _ => source == target,
    };
    aligned.retain(|it| bodies[0].operands(it[0]).iter().zip(bodies[1].operands(it[1])).all(do_correspond));
    aligned
}
