//! The debugger, and profiles.

mod support;

use phiddle_interpreter::{Debugger, InstLocation, StepCommand, profile_edits};
use phiddle_text::apply_edits;
use phiddle_verify::Document;
use support::{options, run};

const COUNT: &str = "define i32 @count(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done, !prof !0, !note !{} ; the latch
done:
  ret i32 %next
}
!0 = !{!\"branch_weights\", i32 1, i32 1}
";

#[test]
fn every_instruction_is_a_step_whatever_the_options_say() {
    let document = Document::new(
        "define i32 @f(i32 %n) {\n%v = alloca i32\nstore i32 %n, ptr %v\n%x = load i32, ptr %v
        %y = add i32 %x, 1\nret i32 %y\n}",
    );
    let mut debugger = Debugger::new(document.ctx(), &document.verified().unwrap(), options("f", &["1"]), b"").unwrap();
    debugger.go(StepCommand::To(4), &[]);
    while debugger.is_moving() {
        debugger.work(document.ctx(), 100);
    }
    assert_eq!((debugger.interpreter().steps(), debugger.interpreter().termination().is_some()), (4, false));
}

#[test]
fn going_back_finds_the_same_states() {
    let document = Document::new(COUNT);
    let (function, body) = document.module().bodies().next().unwrap();
    let compare = [InstLocation { function, inst: body[body.layout[1]].insts[2] }];
    let mut debugger =
        Debugger::new(document.ctx(), &document.verified().unwrap(), options("count", &["200000"]), b"").unwrap();
    let mut go = |command, breakpoints: &[InstLocation]| {
        debugger.go(command, breakpoints);
        while debugger.is_moving() {
            debugger.work(document.ctx(), 10_000);
        }
        let interpreter = debugger.interpreter();
        (
            interpreter.steps(),
            interpreter.values(document.ctx()).into_iter().map(|value| value.1).collect::<Vec<_>>().join(" "),
        )
    };
    let state = |steps: u64, values: &str| (steps, format!("200000{values}"));
    assert_eq!(go(StepCommand::Step, &[]), state(1, " 0"));
    assert_eq!(go(StepCommand::Block, &[]), state(4, " 1"));
    assert_eq!(go(StepCommand::Continue, &compare), state(5, " 1 2"));
    assert_eq!(go(StepCommand::Continue, &compare), state(8, " 2 3"));
    assert_eq!(go(StepCommand::Continue, &[]), state(600_001, " 199999 200000 false"));
    assert_eq!(go(StepCommand::Reverse, &compare), state(599_999, " 199999 200000"));
    assert_eq!(go(StepCommand::Reverse, &compare), state(599_996, " 199998 199999"));
    assert_eq!(go(StepCommand::Back, &[]), state(599_995, " 199998"));
    assert_eq!(go(StepCommand::BackBlock, &[]), state(599_992, " 199997"));
    assert_eq!(go(StepCommand::To(300_002), &[]), state(300_002, " 100000 100001"));
    assert_eq!(
        go(StepCommand::Reverse, &[InstLocation { function, inst: body[body.layout[2]].insts[0] }]),
        state(0, "")
    );
    assert_eq!(go(StepCommand::Back, &[]), state(0, ""));
}

#[test]
fn a_profile_replaces_only_the_weights() {
    let (document, interpreter) = run(COUNT, options("count", &["10"]));
    let profiled = apply_edits(document.text(), &profile_edits(document.source(), &interpreter));
    assert_eq!(
        String::from_utf8(profiled).unwrap(),
        COUNT.replace("!prof !0", "!prof !{!\"branch_weights\", i32 9, i32 1}")
    );
}
