//! `diff` and `check` on pass logs, on two modules, and on each step of a pipeline.

mod support;

use std::path::Path;
use std::process::Command;

use support::phiddle;

const EXAMPLE: &str = include_str!("../../../www/examples/passes.log");
const LOG: &str = "*** IR Dump After SROAPass on f ***
define i8 @f(i8 noundef %x) {
  %y = mul i8 %x, 2
  ret i8 %y
}
remark: a.c:3:5: a shift is cheaper
*** IR Dump After InstCombinePass on f ***
define i8 @f(i8 noundef %x) {
  %y = shl i8 %x, 1
  ret i8 %y
}
*** IR Dump After DCEPass on f omitted because no change ***
*** IR Dump After BrokenPass on f ***
define i8 @f(i8 noundef %x) {
  ret i8 %x
}
";

/// Writes `text` to a temporary file, and returns its path.
fn write_file(name: &str, text: &str) -> String {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, text).unwrap();
    path.display().to_string()
}

/// The lines that start with a function's name, cut to `field_count` fields.
fn list_headings(output: &str, field_count: usize) -> Vec<String> {
    let headings = output.lines().filter(|line| line.starts_with('@') && !line.starts_with("@@"));
    headings.map(|line| Vec::from_iter(line.split(": ").take(field_count)).join(": ")).collect()
}

#[test]
fn diff_shows_each_changed_step_of_a_log() {
    let (status, output, _) = phiddle("diff - --unified", LOG);
    assert_eq!(status, 0);
    assert_eq!(list_headings(&output, 3), ["@f: InstCombinePass: changed", "@f: BrokenPass: \u{2212}1 instruction"]);
    assert!(output.contains("changed\nremark: a.c:3:5: a shift is cheaper\n"), "{output}");
    assert!(output.contains("-  %y = mul i8 %x, 2\n+  %y = shl i8 %x, 1\n"), "{output}");
    let output = phiddle("diff - --function sum_positive", EXAMPLE).1;
    assert!(output.contains("LoopRotatePass (loop %for.body): incomplete\nnote: "), "{output}");
    let (status, _, error) = phiddle("diff - --function g", LOG);
    assert!(status == 2 && error.contains("no function `g`"), "{error}");
}

#[test]
fn check_gives_a_verdict_for_each_changed_step_of_a_log() {
    let (status, output, _) = phiddle("check -", LOG);
    assert_eq!(status, 1);
    assert_eq!(list_headings(&output, 3), ["@f: InstCombinePass: proved", "@f: BrokenPass: wrong"]);
    assert!(phiddle("check - --json", LOG).1.contains(r#""step":"BrokenPass""#));
}

#[test]
fn an_incomplete_step_is_checked_together_with_the_next() {
    let (status, output, _) = phiddle("check - --timeout 0.05", EXAMPLE);
    assert_eq!(status, 3);
    assert!(output.contains(": LoopRotatePass (loop %for.body): unknown: This function is incomplete"), "{output}");
    assert!(output.contains(": LoopRotatePass (loop %for.body) + SimplifyCFGPass: "), "{output}");
}

#[test]
fn each_step_of_a_pipeline_is_shown_and_checked() {
    let module = "define i8 @f(i8 noundef %x) {\n  %p = alloca i8\n  store i8 %x, ptr %p\n  %v = load i8, ptr %p\n\
        %y = add i8 %v, 0\n  ret i8 %y\n}\n";
    let options = "- --passes mem2reg,mem2reg,instsimplify --each-step";
    let (status, output, _) = phiddle(&format!("check {options}"), module);
    assert_eq!(
        (status, list_headings(&output, 3)),
        (0, ["@f: mem2reg: proved", "@f: instsimplify: proved"].map(String::from).into())
    );
    assert_eq!(list_headings(&phiddle(&format!("diff {options}"), module).1, 2), ["@f: mem2reg", "@f: instsimplify"]);
    let (status, _, error) = phiddle("check - --each-step", module);
    assert!(status == 2 && error.contains("--passes"), "{error}");
}

#[test]
fn diff_compares_two_modules() {
    let before = "define i8 @same(i8 %0) {\n  ret i8 %0\n}\ndefine void @old() {\n  ret void\n}\n\
        define i32 @widen(i8 %0) {\n  %2 = sext i8 %0 to i32\n  ret i32 %2\n}\n";
    let after = "define i32 @widen(i8 %byte) {\n  %wide = zext i8 %byte to i32\n  ret i32 %wide\n}\n\
        define i8 @same(i8 %x) {\n  ret i8 %x\n}\ndefine void @new() {\n  ret void\n}\n";
    let (status, output, error) = phiddle(&format!("diff - {}", write_file("after.ll", after)), before);
    assert_eq!((status, &*error), (0, "Functions: 3 different, 1 the same.\n"));
    assert_eq!(list_headings(&output, 2), ["@old: deleted", "@widen: changed", "@new: added"]);
    assert!(["changed\nwrong: ", "sext", "zext"].iter().all(|expected| output.contains(expected)), "{output}");
    let (status, _, error) = phiddle(&format!("diff - {}", write_file("invalid.ll", "define void @f() {\n}")), before);
    assert!(status == 1 && error.contains("invalid.ll"), "{error}");
}

#[test]
fn other_commands_say_what_reads_a_log() {
    for command in [
        "verify",
        "fix",
        "opt",
        "cfg",
        "analyze --show dominators",
        "loops",
        "header",
        "run",
        "explore",
        "diff --passes dce",
    ] {
        let (status, _, error) = phiddle(&format!("{command} -"), LOG);
        assert!(status != 0 && error.contains("`phiddle diff LOG`"), "{command}: {error}");
    }
}

#[test]
fn a_pair_under_the_header_of_a_dump_is_a_module() {
    let function = |name| format!("; *** IR Dump After Pass on {name} ***\ndefine i8 @{name}() {{\n  ret i8 0\n}}\n");
    assert!(phiddle("check -", &(function("src") + &function("tgt"))).1.starts_with("@src: proved"));
}

#[test]
fn full_unrolling_is_named_in_a_log_of_opt() {
    let module = "define i32 @f(ptr %v) {\nentry:\n  br label %loop\nloop:\n  %i = phi i32 [ 0, %entry ], [ %j, %loop ]\n\
        store volatile i32 %i, ptr %v\n  %j = add i32 %i, 1\n  %c = icmp ult i32 %j, 3\n\
        br i1 %c, label %loop, label %exit\nexit:\n  ret i32 %j\n}\n";
    let arguments = ["-O2", "-print-changed", "-disable-output", &write_file("unrolled.ll", module)];
    let Ok(output) = Command::new("opt-22").args(arguments).output() else {
        assert!(std::env::var_os("CI").is_none(), "opt-22 is not installed");
        eprintln!("skipped: opt-22 is not installed");
        return;
    };
    let output = phiddle("diff -", &String::from_utf8(output.stderr).unwrap()).1;
    assert!(
        output.contains("@f: LoopFullUnrollPass: not printed\n") && output.contains("@f: LoopFullUnrollPass + "),
        "{output}"
    );
}
