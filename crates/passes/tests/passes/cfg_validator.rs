//! The CFG validator rejects what a faulty pass might make. Each test spoils the output of a real pass.

use phiddle_ir::{Body, Detail, Flags, FloatPredicate, InstId, Opcode};
use phiddle_passes::check_control_flow;

use crate::support::Run;

const BRANCH: &str = "define i1 @f(double %a, double %b) {
  entry:
    %c = fcmp olt double %a, %b
    br i1 %c, label %yes, label %no, !prof !{!\"branch_weights\", i32 9, i32 1}
  yes:
    ret i1 true
  no:
    ret i1 false
  }";

const LOOP: &str = "define i32 @f(i32 %n) {
  entry:
    br label %loop
  loop:
    %i = phi i32 [0, %entry], [%next, %loop]
    %next = add i32 %i, 1
    %more = icmp ult i32 %next, %n
    br i1 %more, label %loop, label %end
  end:
    ret i32 %next
  }";

fn named(run: &Run, name: &str) -> InstId {
    let body = run.bodies()[1];
    body.inst_ids().find(|&inst| run.ctx().symbols.plain(body[inst].name) == name).unwrap()
}

#[track_caller]
fn assert_refused(run: &Run, spoil: impl FnOnce(&mut Body), why: &str) {
    let [before, after] = run.bodies();
    assert_eq!(check_control_flow(run.ctx(), before, after), Ok(()));
    let mut spoilt = after.clone();
    spoil(&mut spoilt);
    let refusal = check_control_flow(run.ctx(), before, &spoilt).unwrap_err();
    assert!(refusal.contains(why), "{refusal}");
}

#[test]
fn a_wrong_negation_is_refused() {
    let run = Run::new(BRANCH, "invert-branches");
    for &predicate in FloatPredicate::ALL.iter().filter(|&&predicate| predicate != FloatPredicate::Uge) {
        let why = if predicate == FloatPredicate::Olt { "not the negation" } else { "differs from its original" };
        assert_refused(&run, |body| body[named(&run, "c")].detail = Detail::FCmp(predicate), why);
    }
}

#[test]
fn a_missed_swap_is_refused() {
    let run = Run::new(BRANCH, "invert-branches");
    let swap_back = |body: &mut Body| body.operands_mut(body.terminator(body.layout[0]).unwrap()).swap(1, 2);
    assert_refused(&run, swap_back, "the sides are not swapped");
}

#[test]
fn a_negation_that_others_see_is_refused() {
    let run = Run::new(&BRANCH.replace("ret i1 true", "ret i1 %c"), "invert-branches");
    assert_refused(&run, |body| body[named(&run, "c")].detail = Detail::FCmp(FloatPredicate::Uge), "other operands");
}

#[test]
fn a_changed_copy_is_refused() {
    let run = Run::new(LOOP, "tail-duplicate");
    let copy = named(&run, "next.copy");
    assert_refused(&run, |body| body[copy].op = Opcode::Sub, "in `%loop.copy`, an instruction differs");
    assert_refused(&run, |body| body[copy].flags = Flags::NSW, "differs");
    assert_refused(&run, |body| body.operands_mut(copy).swap(0, 1), "other operands");
    let block = run.bodies()[1][copy].block;
    assert_refused(&run, |body| body.blocks[block].insts.retain(|&inst| inst != copy), "not those of the original");
}

/// The first round's `%next` dominates the rest of the function, so the verifier has nothing against these.
#[test]
fn a_wrong_phi_or_a_stale_value_is_refused() {
    let run = Run::new(LOOP, "tail-duplicate");
    let stale = named(&run, "next").into();
    for phi in ["i.copy", "next.merged"] {
        let spoil =
            |body: &mut Body| body.operands_mut(named(&run, phi)).iter_mut().step_by(2).for_each(|it| *it = stale);
        assert_refused(&run, spoil, "a phi takes the wrong value");
    }
    let unmerged = |body: &mut Body| body.operands_mut(body.inst_ids().last().unwrap())[0] = stale;
    assert_refused(&run, unmerged, "in `%end`, an instruction has other operands");
}
