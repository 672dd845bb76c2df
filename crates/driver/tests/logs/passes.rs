//! Logs that LLVM printed, and logs in its formats.

use expect_test::expect;
use phiddle_driver::Driver;
use phiddle_protocol::Query;

use crate::support::{create_query, describe_steps, open_log, print_module};

const AFTER_ALL: &str = include_str!("after-all.log");
const CHANGED: &str = include_str!("changed.log");
const DIFF: &str = include_str!("diff.log");

/// The steps of `function`, which must not depend on line endings.
fn describe_log(log: &str, function: &str) -> String {
    let steps = describe_steps(&mut *open_log(log, function));
    assert_eq!(describe_steps(&mut *open_log(format!("\u{feff}{}", log.replace('\n', "\r\n")), function)), steps);
    steps
}

#[test]
fn plain_ir_is_no_log() {
    let quoting = "@s = constant [24 x i8] c\"*** IR Dump After it ***\"\ndefine void @f() {\n  ret void\n}\n";
    for text in [include_str!("input.ll"), quoting] {
        assert!(Driver::default().read_other_input(text.as_bytes()).is_none());
    }
}

#[test]
fn functions_are_listed_in_order() {
    for log in [AFTER_ALL, CHANGED, DIFF] {
        let mut input = open_log(log, "sum");
        let count = input.get_history(&create_query(0)).sides[0].unwrap().body.inst_ids().count() as u32;
        let functions = input.list_functions(&Query::default());
        assert_eq!(
            Vec::from_iter(functions.iter().map(|it| (&*it.name, it.changed))),
            [("times scale", false), ("sum", true)]
        );
        assert_eq!(functions[1].instruction_count, Some(count));
    }
}

#[test]
fn print_after_all_is_a_pipeline() {
    expect![[r#"
        PromotePass: Idle
        LoopSimplifyPass: Unchanged
        LCSSAPass: Changed +1 instruction
        LoopRotatePass (loop %4): Changed incomplete (no module)
        LoopDeletionPass: Unchanged (no module)
        InstCombinePass: Changed +1 instruction
        InlinerPass: Changed +1 instruction
        GlobalDCEPass: Unchanged
    "#]]
    .assert_eq(&describe_log(AFTER_ALL, "sum"));
}

#[test]
fn print_changed_is_a_pipeline() {
    expect![[r#"
        input: Idle
        PromotePass: Changed −4 instructions
        LoopSimplifyPass: Unchanged
        LCSSAPass: Changed +1 instruction
        LoopRotatePass (loop %4): Changed incomplete (no module)
        LoopDeletionPass: Unchanged (no module)
        InstCombinePass: Changed +1 instruction
        InlinerPass: Changed +1 instruction
        GlobalDCEPass: Unchanged
    "#]]
    .assert_eq(&describe_log(CHANGED, "sum"));
}

#[test]
fn diffs_are_applied_with_or_without_colours() {
    expect![[r#"
        input: Idle
        PromotePass: Changed −4 instructions
        LoopSimplifyPass: Unchanged
        LCSSAPass: Changed +1 instruction
        LoopRotatePass: Changed +3 instructions
        LoopDeletionPass: Unchanged
        InstCombinePass: Changed changed
        InlinerPass: Changed +1 instruction
        GlobalDCEPass: Unchanged
    "#]]
    .assert_eq(&describe_log(DIFF, "sum"));
    let colour = |line: &str| match line.as_bytes().first() {
        Some(b'-') => format!("\x1b[31m{line}\x1b[0m\n"),
        Some(b'+') => format!("\x1b[32m{line}\x1b[0m\n"),
        _ => format!("{line}\n"),
    };
    assert_eq!(describe_log(&String::from_iter(DIFF.lines().map(colour)), "sum"), describe_log(DIFF, "sum"));
}

#[test]
fn a_function_that_a_module_lacks_is_deleted() {
    assert!(describe_log(AFTER_ALL, "times scale").ends_with("GlobalDCEPass: Changed deleted\n"));
}

#[test]
fn the_requested_steps_are_compared() {
    let input = open_log(CHANGED, "sum");
    for step in 0..input.get_history(&Query::default()).steps.len() {
        assert_eq!(Some(input.get_history(&create_query(step)).range), create_query(step).stage);
    }
}

#[test]
fn messages_do_not_corrupt_dumps() {
    let messages =
        "In file included from a.c:1:\n./a.h:2:3: warning: unused [-Wunused]\n    2 |   int x;\n      |   ^\n";
    for log in [AFTER_ALL, CHANGED, DIFF] {
        let [plain, noisy] = [log, &log.replace('\n', &format!("\n{messages}"))].map(|log| open_log(log, "sum"));
        for step in 0..plain.get_history(&Query::default()).steps.len() {
            assert_eq!(print_module(&*noisy, step), print_module(&*plain, step));
        }
    }
}

#[test]
fn a_label_is_no_message() {
    for label in ["error", "warning", "note", "remark"] {
        let log = format!(
            "*** IR Dump After A on f ***\ndefine void @f() {{\n  br label %{label}\n{label}:   ; preds = %0\n  ret void\n}}"
        );
        assert_eq!(describe_log(&log, "f"), "A: Idle\n");
    }
}

#[test]
fn a_module_that_is_cut_off_fails_only_its_step() {
    let dump =
        |pass| format!("*** IR Dump After {pass} on f ***\n; ModuleID = 'm'\ndefine void @f() {{\n  ret void\n}}\n");
    let log = dump("A") + dump("B").trim_end_matches("void\n}\n");
    assert_eq!(describe_log(&log, "f"), "A: Idle\nB: Failed invalid (no module)\n");
}

#[test]
fn the_code_generators_dumps_are_read_until_machine_code_starts() {
    let function = |attributes, number| {
        format!(
            "; Function Attrs: {attributes}\ndefine i8 @f(ptr %0) #{number} {{
  %{number} = load i8, ptr %0, !tbaa !{number}\n  ret i8 %{number}\n}}\n"
        )
    };
    let log = [
        "f.c:1:1: warning: unused variable\n*** IR Dump After Expand (expand) ***\n",
        &function("nounwind", 2),
        "*** IR Dump After Renumber (renumber) ***\n",
        &function("nounwind", 7),
        "*** IR Dump After Infer (infer) ***\n",
        &function("nounwind memory(read)", 7),
        "*** IR Dump After Loop Strength Reduction (loop-reduce) ***\n; Preheader:\n9:\n  br label %4\n\n; Loop:\n4:\n  br label %4\n",
        " Running pass 7 on f\n# *** IR Dump After Selection (isel) ***:\n# Machine code for function f: IsSSA\n",
        "*** IR Dump After Machine Sinking (machine-sink) on f omitted because no change ***\n",
    ];
    expect![[r#"
        Expand (expand): Idle
        Renumber (renumber): Unchanged
        Infer (infer): Changed attributes
        Loop Strength Reduction (loop-reduce): Idle one loop (no module)
    "#]]
    .assert_eq(&describe_log(&log.concat(), "f"));
}

#[test]
fn damaged_logs_have_consistent_histories() {
    const ROUND_COUNT: u64 = 200;
    let mut history_count = 0;
    for seed in 0..ROUND_COUNT {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut words: Vec<_> = [AFTER_ALL, CHANGED, DIFF][seed as usize % 3].split_inclusive([' ', '\n']).collect();
        for _ in 0..random.usize(1..30) {
            let [target, source] = [(); 2].map(|()| random.usize(..words.len()));
            words[target] = if random.bool() { words[source] } else { "" };
        }
        let Some(mut input) = Driver::default().read_other_input(words.concat().as_bytes()) else { continue };
        for function in input.list_functions(&Query::default()) {
            input.load_function(&function.name);
            let step_count = describe_steps(&mut *input).lines().count();
            assert!((0..step_count).all(|step| input.get_parsed_module(step).is_some()), "seed {seed}");
            history_count += u64::from(step_count > 1);
        }
    }
    assert!(history_count > ROUND_COUNT, "only {history_count} histories were read");
}
