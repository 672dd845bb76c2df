//! Uses and live values.

use std::collections::BTreeSet;

use phiddle_analysis::{Cfg, Live, Liveness, Users};
use phiddle_ir::{BlockId, Body, EntityRef, Inst, Name, Opcode, Param, Span, TypeId, Value};

use crate::graphs::{HUGE, block, deep_nest, generate_random_cfgs, reached};

fn add_param(body: &mut Body) {
    body.params.push(Param { name: Name::NONE, ty: TypeId::I64, span: Span::default() });
}

/// Puts an instruction at the top of a block.
fn prepend(body: &mut Body, block: BlockId, op: Opcode, operands: &[Value]) -> Value {
    let inst = body.create(Inst::new(op, TypeId::I64), operands, None);
    body[inst].block = block;
    body.blocks[block].insts.insert(0, inst);
    inst.into()
}

/// The tangles, with sums and phis that use any value at all, whether or not its definition dominates them.
fn programs() -> impl Iterator<Item = Body> {
    generate_random_cfgs().zip(0..).map(|(mut body, seed)| {
        let (mut rng, cfg) = (fastrand::Rng::with_seed(seed + 7777), Cfg::new(&body));
        add_param(&mut body);
        let mut values = vec![Value::param(0)];
        for op in [Opcode::Add, Opcode::Phi] {
            for _ in 0..body.layout.len() {
                let block = block(rng.usize(..body.layout.len()));
                let mut any = || values[rng.usize(..values.len())];
                let operands: Vec<_> = match op {
                    Opcode::Phi => cfg.preds(block).iter().flat_map(|&pred| [any(), pred.into()]).collect(),
                    _ => vec![any(), any()],
                };
                values.push(prepend(&mut body, block, op, &operands));
            }
        }
        for _ in 0..3 {
            let sum = values[1 + rng.usize(..body.layout.len())].as_inst().unwrap();
            let at = body[sum].operands.range().start;
            body.operand_pool[at] = values[rng.usize(..values.len())];
        }
        body
    })
}

/// What a block hands to its successors' phis.
fn handed(body: &Body, block: BlockId) -> BTreeSet<Value> {
    let entries = body.successors(block).flat_map(|next| body.phis(next)).flat_map(|phi| body.incoming(phi));
    entries.filter(|entry| entry[1] == block.into()).map(|entry| entry[0]).collect()
}

/// What is live at the top of a block, given what is at the bottom.
fn through(body: &Body, block: BlockId, mut live: BTreeSet<Value>) -> BTreeSet<Value> {
    for &inst in body[block].insts.iter().rev() {
        live.remove(&inst.into());
        live.extend(body.operands(inst).iter().filter(|_| body[inst].op == Opcode::Add));
    }
    live
}

fn by(round: u32, set: &[Live]) -> BTreeSet<Value> {
    set.iter().filter(|live| live.round <= round).map(|live| live.value).collect()
}

fn liveness(body: &Body, limit: usize) -> Option<Liveness> {
    Liveness::new(body, &Cfg::new(body), limit)
}

#[test]
fn uses_are_the_operands_inverted() {
    for body in programs() {
        let uses = Users::new(&body);
        for value in body.locals().filter(|value| value.as_block().is_none()) {
            let all = body.inst_ids().flat_map(|user| body.operands(user).iter().map(move |it| (user, it)));
            let own = all.filter(|it| *it.1 == value).map(|it| it.0);
            assert_eq!(uses.of(value), own.collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_value_is_live_where_a_path_leads_to_a_use_before_its_definition() {
    for body in programs() {
        let liveness = liveness(&body, usize::MAX).unwrap();
        for value in body.locals().filter(|value| value.as_block().is_none()) {
            let home = value.as_inst().map(|inst| body[inst].block);
            let needs = |&block: &BlockId| through(&body, block, handed(&body, block)).contains(&value);
            for &block in &body.layout {
                let is_live = reached(&body, block, |from, _| Some(from) != home).iter().any(needs);
                assert_eq!(by(u32::MAX, liveness.live_in(block)).contains(&value), is_live);
            }
        }
    }
}

#[test]
fn each_round_is_that_of_the_plain_iteration() {
    let mut most = 0;
    for body in programs() {
        let liveness = liveness(&body, usize::MAX).unwrap();
        let mut sets = vec![[BTreeSet::new(), BTreeSet::new()]; body.layout.len()];
        for round in 1..=liveness.rounds() {
            let before = sets.clone();
            for &block in liveness.order() {
                let mut out = handed(&body, block);
                out.extend(body.successors(block).flat_map(|next| &sets[next.index()][0]));
                sets[block.index()] = [through(&body, block, out.clone()), out];
                let found = [liveness.live_in(block), liveness.live_out(block)].map(|set| by(round, set));
                assert_eq!(found, sets[block.index()]);
                assert!(through(&body, block, BTreeSet::new()) == liveness.used(block).iter().copied().collect());
            }
            assert_eq!(sets == before, round == liveness.rounds());
        }
        most = most.max(liveness.rounds());
    }
    assert!(most > 4);
}

#[test]
fn a_deep_nest_costs_a_step_for_each_edge() {
    let mut body = deep_nest();
    add_param(&mut body);
    prepend(&mut body, block(1), Opcode::Add, &[Value::param(0); 2]);
    assert_eq!(liveness(&body, 2 * HUGE).unwrap().live_in(block(HUGE / 2)).len(), 1);
    assert!(liveness(&body, HUGE / 2).is_none());
}
