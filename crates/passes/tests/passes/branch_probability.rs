//! Each source of odds, as the remarks give it.

use crate::support::Run;

/// The remark on the first branch, in a function with these blocks before `%a` and `%b`, which hold `sides`.
fn remark(blocks: &str, sides: [&str; 2]) -> String {
    let text = format!(
        "declare void @g()\ndeclare void @fail() cold
         define void @f(i32 %n, ptr %p, double %d, i1 %u) {{
         entry:\n{blocks}\na:\n{}\nb:\n{}\nend:\nret void\n}}",
        sides[0], sides[1]
    );
    let run = Run::new(&text, "invert-branches");
    assert_eq!(Run::new(&run.output(), "invert-branches").changes(), 0, "{text}");
    run.remarks[0].message.clone()
}

#[track_caller]
fn assert_says(remark: String, words: &str) {
    assert!(remark.contains(words), "{remark}");
}

const ON: &str = "br label %end";

fn on_condition(condition: &str) -> String {
    remark(&format!("{condition}\nbr i1 %c, label %a, label %b"), [ON, ON])
}

fn on_sides(a: &str, b: &str) -> String {
    remark("br i1 %u, label %a, label %b", [a, b])
}

#[test]
fn weights_outrank_everything_but_a_constant() {
    let branch = |condition, weights| {
        let blocks = format!("br i1 {condition}, label %a, label %b, !prof !{{!\"branch_weights\", {weights}}}");
        remark(&blocks, ["unreachable", ON])
    };
    assert_says(branch("%u", "i32 3, i32 1"), "`%a` is likely (75%) because the `!prof`");
    assert_says(branch("%u", "!\"expected\", i32 -1, i32 1"), "`%a` is likely (over 99%) because the `!prof`");
    assert_says(branch("%u", "i32 5, i32 5"), "neither side is likelier, because the `!prof`");
    assert_says(branch("%u", "i32 0, i32 0"), "`%b` is likely (over 99%) because a path to");
    assert_says(branch("true", "i32 1, i32 3"), "`%a` is likely (100%) because the condition is a constant");
}

#[test]
fn expectations_are_followed_through_comparisons_and_negations() {
    let expected = |value, test| on_condition(&format!("%e = call i32 @llvm.expect.i32(i32 %n, i32 {value})\n{test}"));
    assert_says(expected(1, "%c = icmp ne i32 %e, 0"), "`%a` is likely (over 99%) because `llvm.expect`");
    assert_says(expected(0, "%c = icmp ne i32 %e, 0"), "`%b` is likely (over 99%) because `llvm.expect`");
    assert_says(expected(-1, "%c = icmp ult i32 5, %e"), "`%a` is likely");
    assert_says(expected(-1, "%c = icmp slt i32 5, %e"), "`%b` is likely");
    assert_says(expected(7, "%t = icmp eq i32 %e, 7\n%c = xor i1 %t, true"), "`%b` is likely");
    assert_says(on_condition("%c = call i1 @llvm.expect.i1(i1 %u, i1 true)"), "`%a` is likely");
    let seldom = "%c = call i1 @llvm.expect.with.probability.i1(i1 %u, i1 true, double 0.25)";
    assert_says(on_condition(seldom), "`%b` is likely (75%) because `llvm.expect`");
}

/// Checks the side that is predicted, and words of the strongest evidence for it.
#[track_caller]
fn assert_guessed(remark: String, side: &str, words: &str) {
    assert!(remark.contains(&format!("`%{side}` is likely")) && remark.contains(words), "{remark}");
}

#[test]
fn conditions_are_guessed() {
    let guesses = [
        ("%c = icmp ne ptr %p, null", "a", "finds the values unequal"),
        ("%c = icmp sgt i32 0, %n", "b", "finds the value higher tends to be taken when the sign is tested"),
        ("%c = icmp ne i32 %n, 5", "a", "finds the values unequal"),
        ("%c = fcmp une double %d, 1.0", "a", "finds the values unequal"),
        ("%c = icmp ult i32 %n, 256", "a", "against a large constant"),
        ("%m = and i32 %n, 4\n%c = icmp eq i32 %m, 0", "a", "one bit is tested"),
    ];
    for (condition, side, words) in guesses {
        assert_guessed(on_condition(condition), side, words);
    }
    assert_says(on_sides(ON, ON), "no heuristic applies");
    assert_says(remark("br i1 %u, label %a, label %b, !unpredictable !{}", [ON, "ret void"]), "`!unpredictable`");
}

#[test]
fn sides_are_guessed() {
    assert_guessed(on_sides(ON, "br label %c\nc:\ncall void @fail()\nret void"), "a", "a `cold` or `noreturn` call");
    assert_guessed(on_sides(ON, "call void @g()\nbr label %end"), "a", "tends to be taken");
    assert_guessed(on_sides("br i1 %u, label %end, label %end", "ret void"), "a", "return");
    assert_guessed(on_sides("br label %a", ON), "a", "enters a loop");
}

#[test]
fn loops_are_guessed() {
    let in_loop = |targets, a| remark(&format!("br label %loop\nloop:\nbr i1 %u, {targets}"), [a, ON]);
    assert_guessed(in_loop("label %loop, label %b", ON), "loop", "stays in the loop");
    assert_guessed(in_loop("label %a, label %b", "br label %loop"), "a", "stays in the loop");
    let midway = "br label %loop\nloop:\nbr label %test\ntest:\nbr i1 %u, label %a, label %b";
    assert_guessed(remark(midway, ["br label %loop", ON]), "a", "stays in the loop");
}

/// A function whose one branch tests a sign, with `suffix` after that branch.
fn sign_test(suffix: &str) -> String {
    format!(
        "define void @f(i32 %n) {{\nentry:\n%c = icmp sge i32 %n, 0\nbr i1 %c, label %a, label %b{suffix}
         a:\nret void\nb:\nret void\n}}"
    )
}

#[test]
fn a_written_guess_keeps_its_reason() {
    for predict in ["predict-branches", "predict-branches<compcert>"] {
        let written = Run::new(&sign_test(""), &format!("{predict},invert-branches")).output();
        let later = Run::new(&written, "invert-branches").remarks.remove(0).message;
        assert!(later.contains("when the sign is tested") && !later.contains("!prof"), "{later}");
        assert_eq!(Run::new(&written, "predict-branches").changes(), 0);
    }
    let failing = sign_test("").replacen("ret void", "unreachable", 1);
    assert_says(Run::new(&failing, "predict-branches,invert-branches").remarks.remove(1).message, "because a path to");
}

#[test]
fn other_weights_are_not_put_down_to_a_rule() {
    let reason = |weights| {
        let text = sign_test(&format!(", !prof !{{!\"branch_weights\", {weights}}}"));
        Run::new(&text, "invert-branches").remarks.remove(0).message
    };
    assert_says(reason("i32 9999, i32 1"), "weights say so, and the side that finds the value higher");
    assert_says(reason("i32 1, i32 9999"), "weights say so, and is the false side");
    assert_says(reason("i32 9, i32 1"), "weights say so;");
}
