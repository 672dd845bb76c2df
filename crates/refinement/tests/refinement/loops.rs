//! Proofs by simulation: what they prove, and what they must not.

use phiddle_refinement::{CheckOptions, CheckResult};

use crate::{KEY_GUARD, NO_UNDEF, check_text, check_with, format_pair};

const PRELUDE: &str = r#"@g = global i8 0
declare void @use(i8)
declare void @take(ptr)
declare void @borrow(ptr captures(none))
declare i1 @more()
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}"#;

/// Enough for the solver to finish, so that no pair is left unproved by a timeout.
const POLL_LIMIT: f64 = 1500.0;

const LATCH: &str = "%j = add i32 %i, 1|%c = icmp ne i32 %j, 3000000019|br i1 %c, label %loop, label %exit";

/// A counting loop. `parts` has what precedes it, its body and what follows it, with ` / ` between them.
fn format_loop(parts: &str) -> String {
    let [before, body, after] = parts.split(" / ").collect::<Vec<_>>()[..] else { panic!("{parts}") };
    let latch = if body.contains("label %loop") { "" } else { LATCH };
    format!(
        "entry:|{KEY_GUARD}|{before}|br label %loop|loop:|%i = phi i32 [0, %entry], [%j, %loop]|{body}|{latch}|exit:|{after}"
    )
}

/// `attrs` has the attributes of the source and of the target.
fn check_loops(attrs: [&str; 2], parts: [&str; 2], options: CheckOptions) -> CheckResult {
    // Test runs take long to set up buffers, so only the functions that use pointers get them.
    let uses_pointers = parts.iter().any(|it| it.contains("%p") || it.contains("%q"));
    let pointers = if uses_pointers { ", ptr noundef %p, ptr noundef %q" } else { "" };
    let headers = attrs.map(|attrs| format!("i8 @(i32 %key, i8 %x, i8 noundef %y{pointers}) {attrs}"));
    let bodies = parts.map(format_loop);
    let text = format_pair(PRELUDE, headers.each_ref().map(String::as_str), bodies.each_ref().map(String::as_str));
    check_with(&text, "", options, POLL_LIMIT)
}

/// Each row is a description, a source, a target that refines it, and a similar target that does not.
const REWRITES: [[&str; 4]; 19] = [
    [
        "a recurrence",
        " / %s = phi i8 [%y, %entry], [%t, %loop]|%t = mul i8 %s, 4 / ret i8 %t",
        " / %s = phi i8 [%y, %entry], [%t, %loop]|%t = shl i8 %s, 2 / ret i8 %t",
        " / %s = phi i8 [%y, %entry], [%t, %loop]|%t = shl nuw i8 %s, 2 / ret i8 %t",
    ],
    [
        "phis are assigned in parallel",
        " / %a = phi i8 [%x, %entry], [%b, %loop]|%b = phi i8 [%y, %entry], [%a, %loop] / ret i8 %a",
        " / %b = phi i8 [%y, %entry], [%a, %loop]|%a = phi i8 [%x, %entry], [%b, %loop] / ret i8 %a",
        " / %a = phi i8 [%x, %entry], [%b, %loop]|%b = phi i8 [%y, %entry], [%b, %loop] / ret i8 %a",
    ],
    [
        "a difference in a late iteration",
        " / %v = trunc i32 %i to i8|call void @use(i8 %v) / ret i8 0",
        " / %m = and i32 %i, 255|%v = trunc i32 %m to i8|call void @use(i8 %v) / ret i8 0",
        " / %m = urem i32 %i, 268435455|%v = trunc i32 %m to i8|call void @use(i8 %v) / ret i8 0",
    ],
    [
        "hoisting",
        " / %h = add i8 %y, 1|call void @use(i8 %h) / ret i8 0",
        "%h = add i8 %y, 1 / call void @use(i8 %h) / ret i8 0",
        "%h = add nsw i8 %y, 1 / call void @use(i8 %h) / ret i8 0",
    ],
    [
        "a division may not pass a call",
        " / call void @use(i8 0)|%h = udiv i8 1, %y|%k = udiv i8 %y, 3 / %r = xor i8 %h, %k|ret i8 %r",
        "%k = udiv i8 %y, 3 / call void @use(i8 0)|%h = udiv i8 1, %y / %r = xor i8 %h, %k|ret i8 %r",
        "%h = udiv i8 1, %y / call void @use(i8 0)|%k = udiv i8 %y, 3 / %r = xor i8 %h, %k|ret i8 %r",
    ],
    [
        "a freeze chooses anew in each iteration",
        "%f = freeze i8 %x / call void @use(i8 %f) / ret i8 0",
        "%f = freeze i8 %x / %k = or i8 %f, 0|call void @use(i8 %k) / ret i8 0",
        " / %f = freeze i8 %x|call void @use(i8 %f) / ret i8 0",
    ],
    [
        "poison is carried around the loop",
        " / %s = phi i8 [%y, %entry], [%t, %loop]|%t = add nsw i8 %s, 1 / %f = freeze i8 %s|ret i8 %f",
        " / %s = phi i8 [%y, %entry], [%t, %loop]|%t = add i8 %s, 1 / %f = freeze i8 %s|ret i8 %f",
        " / %s = phi i8 [%y, %entry], [%t, %loop]|%t = add nsw i8 %s, 1 / ret i8 %s",
    ],
    [
        "undef is carried around the loop",
        " / %s = phi i8 [0, %entry], [undef, %loop] / %r = mul i8 %s, 2|ret i8 %r",
        " / %s = phi i8 [0, %entry], [undef, %loop] / %r = shl i8 %s, 1|ret i8 %r",
        " / %s = phi i8 [0, %entry], [undef, %loop] / %r = add i8 %s, %s|ret i8 %r",
    ],
    [
        "undef is carried in memory",
        "store i8 undef, ptr %p /  / %s = load i8, ptr %p|%r = mul i8 %s, 2|ret i8 %r",
        "store i8 undef, ptr %p /  / %s = load i8, ptr %p|%r = shl i8 %s, 1|ret i8 %r",
        "store i8 undef, ptr %p /  / %s = load i8, ptr %p|%r = add i8 %s, %s|ret i8 %r",
    ],
    [
        "undef does not allow poison",
        " / %s = phi i8 [undef, %entry], [%s, %loop] / ret i8 %s",
        " /  / ret i8 undef",
        " / %s = phi i8 [%x, %entry], [%s, %loop] / ret i8 %s",
    ],
    [
        "promotion",
        "%a = alloca i8|store i8 %y, ptr %a / %s = load i8, ptr %a|%t = add i8 %s, 3|store i8 %t, ptr %a / \
         %r = load i8, ptr %a|ret i8 %r",
        " / %s = phi i8 [%y, %entry], [%t, %loop]|%t = add i8 %s, 3 / ret i8 %t",
        " / %s = phi i8 [%y, %entry], [%t, %loop]|%t = add i8 %s, 3 / ret i8 %s",
    ],
    [
        "an escaped alloca keeps its content across cut points",
        "%a = alloca i8|store i8 1, ptr %a /  / call void @take(ptr %a)|ret i8 0",
        "%a = alloca i8|store i8 2, ptr %a|store i8 1, ptr %a /  / call void @take(ptr %a)|ret i8 0",
        "%a = alloca i8|store i8 2, ptr %a /  / call void @take(ptr %a)|ret i8 0",
    ],
    [
        "a pointer in memory may point to an alloca",
        "%a = alloca i8|store ptr %a, ptr %p /  / %b = load ptr, ptr %p|store i8 1, ptr %a|store i8 2, ptr %b|\
         %r = load i8, ptr %a|ret i8 %r",
        "%a = alloca i8|store ptr %a, ptr %p /  / %b = load ptr, ptr %p|store i8 1, ptr %a|store i8 2, ptr %b|\
         %r = load i8, ptr %a|%k = or i8 %r, 0|ret i8 %k",
        "%a = alloca i8|store ptr %a, ptr %p /  / %b = load ptr, ptr %p|store i8 1, ptr %a|store i8 2, ptr %b|ret i8 1",
    ],
    [
        "a lifetime that ended before a cut point",
        "%a = alloca i8|call void @take(ptr %a)|call void @llvm.lifetime.end(ptr %a) /  / ret i8 0",
        "%a = alloca i8|call void @take(ptr %a)|call void @llvm.lifetime.end(ptr %a) /  / %r = load i8, ptr %a|ret i8 0",
        "%a = alloca i8|call void @take(ptr %a)|call void @llvm.lifetime.end(ptr %a) /  / store i8 0, ptr %a|ret i8 0",
    ],
    [
        "a lifetime that restarts",
        "%a = alloca i8|call void @llvm.lifetime.start(ptr %a)|store i8 1, ptr %a /  / %r = load i8, ptr %a|ret i8 %r",
        " /  / ret i8 1",
        "%a = alloca i8|call void @llvm.lifetime.start(ptr %a)|store i8 1, ptr %a / \
         call void @llvm.lifetime.end(ptr %a)|call void @llvm.lifetime.start(ptr %a) / %r = load i8, ptr %a|ret i8 %r",
    ],
    [
        "a load is redundant only while memory is unchanged",
        "%v = load i8, ptr %p /  / %w = load i8, ptr %p|store i8 0, ptr %q|%k = load i8, ptr %p|%r = sub i8 %w, %k|ret i8 %r",
        "%v = load i8, ptr %p /  / store i8 0, ptr %q|%k = load i8, ptr %p|%r = sub i8 %v, %k|ret i8 %r",
        "%v = load i8, ptr %p /  / store i8 0, ptr %q|%r = sub i8 %v, %v|ret i8 %r",
    ],
    [
        "a store in the loop may overwrite a loaded value",
        "%v = load i8, ptr %p / store i8 0, ptr %q / %w = load i8, ptr %p|ret i8 %w",
        " / store i8 0, ptr %q / %w = load i8, ptr %p|ret i8 %w",
        "%v = load i8, ptr %p / store i8 0, ptr %q / ret i8 %v",
    ],
    [
        "equal addresses may differ in provenance",
        "%e = icmp eq ptr %p, %q|call void @llvm.assume(i1 %e) /  / %v = load i8, ptr %p|ret i8 0",
        " /  / %v = load i8, ptr %p|ret i8 0",
        "%e = icmp eq ptr %p, %q|call void @llvm.assume(i1 %e) /  / %v = load i8, ptr %q|ret i8 0",
    ],
    [
        "the trip count",
        " / call void @use(i8 0) / ret i8 0",
        " / call void @use(i8 0)|%j = add i32 %i, 1|%c = icmp eq i32 %i, 3000000018|br i1 %c, label %exit, label %loop / \
         ret i8 0",
        " / call void @use(i8 0)|%j = add i32 %i, 1|%c = icmp eq i32 %i, 3000000019|br i1 %c, label %exit, label %loop / \
         ret i8 0",
    ],
];

#[test]
fn only_the_refining_target_is_proved() {
    let mut failures = Vec::new();
    for [description, source, refining, other] in REWRITES {
        // The function's own `undef` must count even if no input is `undef`.
        let option_count = if source.contains("undef") { 2 } else { 1 };
        for options in [CheckOptions::default(), NO_UNDEF].into_iter().take(option_count) {
            for (target, is_proof_expected) in [(refining, true), (other, false)] {
                let result = check_loops(["", ""], [source, target], options);
                let is_timeout =
                    ["prover timed out", "solver timed out"].iter().any(|it| result.to_string().contains(it));
                if is_timeout || (result.name() == "proved") != is_proof_expected {
                    failures.push(format!("{description}: {options:?}: {target}: {}: {result}", result.name()));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn the_target_may_not_add_a_promise_to_terminate() {
    let plain = " / %j = add i32 %i, 2|%c = icmp ne i32 %j, 7|br i1 %c, label %loop, label %exit / ret i8 0";
    let marked = &plain.replace("label %exit", "label %exit, !llvm.loop !0")[..];
    for (attrs, parts, is_proof_expected) in [
        (["", ""], [plain, marked], false),
        (["", ""], [marked, plain], true),
        (["cold", ""], [marked, marked], true),
        (["mustprogress", ""], [plain, marked], true),
        (["", "mustprogress"], [plain, plain], false),
        (["", "willreturn"], [plain, plain], false),
        (["willreturn", ""], [plain, plain], true),
    ] {
        let result = check_loops(attrs, parts, NO_UNDEF);
        assert_eq!(result.name() == "proved", is_proof_expected, "{attrs:?} {parts:?}: {result}");
    }
}

#[test]
fn an_infinite_loop_neither_appears_nor_disappears() {
    let branch = "br i1 %c, label %a, label %b|b:|ret void|a:";
    let bodies =
        ["ret void", "br label %a", "br label %d|d:|br label %a"].map(|tail| format!("{KEY_GUARD}|{branch}|{tail}"));
    for (source, target, is_proof_expected) in [(0, 1, false), (1, 0, false), (1, 2, true), (2, 1, true)] {
        let text = format_pair("", ["void @(i32 %key, i1 %c)"; 2], [&bodies[source], &bodies[target]]);
        let result = check_with(&text, "", NO_UNDEF, POLL_LIMIT);
        assert_eq!(result.name() == "proved", is_proof_expected, "{text}{result}");
    }
}

#[test]
fn a_dominating_condition_is_known_inside_a_loop() {
    let format_body = |operation: &str, successors: &str| {
        let body = format!("%v = {operation} i8 %y, 1|call void @use(i8 %v)|{LATCH}");
        format!(
            "entry:|{KEY_GUARD}|%small = icmp ult i8 %y, 100|br i1 %small, {successors}|\
             loop:|%i = phi i32 [0, %before], [%j, %loop]|{body}|before:|br label %loop|exit:|ret void"
        )
    };
    for (successors, is_proof_expected) in [("label %before, label %exit", true), ("label %exit, label %before", false)]
    {
        let [source, target] = ["add", "add nuw"].map(|operation| format_body(operation, successors));
        let text = format_pair(PRELUDE, ["void @(i32 %key, i8 %y)"; 2], [&source, &target]);
        let result = check_with(&text, "", NO_UNDEF, POLL_LIMIT);
        assert_eq!(result.name() == "proved", is_proof_expected, "{successors}: {result}");
    }
}

#[test]
fn a_parameter_is_dereferenceable_only_until_it_may_be_freed() {
    let [source, target] =
        ["", "%v = load i8, ptr %p|"].map(|load| format_loop(&format!("call void @take(ptr %p) /  / {load}ret i8 0")));
    let text = format_pair(PRELUDE, ["i8 @(i32 %key, ptr dereferenceable(1) %p)"; 2], [&source, &target]);
    assert_ne!(check_with(&text, "", NO_UNDEF, POLL_LIMIT).name(), "proved");
}

#[test]
fn a_pointer_may_not_replace_undef_where_a_callee_promises_not_to_capture_it() {
    let parts = ["undef", "%p"]
        .map(|it| format!(" / %b = phi ptr [{it}, %entry], [%b, %loop] / call void @borrow(ptr %b)|ret i8 0"));
    assert_ne!(check_loops(["", ""], [&parts[0], &parts[1]], NO_UNDEF).name(), "proved");
}

#[test]
fn an_i1_variable_may_become_an_i8() {
    let body = "%a = alloca i1|store i1 false, ptr %a / %s = load i1, ptr %a|%m = call i1 @more()|%t = xor i1 %s, %m|\
                store i1 %t, ptr %a / %r = load i1, ptr %a|ret i1 %r";
    let text = format!("{PRELUDE}\ndefine i1 @src(i32 %key) {{|{}|}}", format_loop(body)).replace('|', "\n");
    let result = check_text(&text, "promote-i1");
    assert!(result.name() == "proved" && result.to_string().contains("the low bit of"), "{result}");
}

#[test]
fn the_message_gives_the_invariant() {
    let result = check_loops(["", ""], [REWRITES[10][1], REWRITES[10][2]], NO_UNDEF);
    assert_eq!(
        result.to_string(),
        "the target refines the source for all inputs. In every iteration of `%loop`, the two agree on memory, \
         the content of `%a` (in the target, `%s`) and `%i`"
    );
}
