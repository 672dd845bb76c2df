//! `opt --passes`, `verify --abi` and `verify --fragment`, run as a user runs them.

mod support;

use phiddle_core::presentation::CATALOG;
use serde_json::Value;

use support::phiddle;

const STORE: &str = "define void @f(i1 %b, ptr %p) {\n  store i1 %b, ptr %p\n  ret void\n}\n";

/// The exit status of `verify`, and each diagnostic's code, line and column.
fn verify(options: &str, input: &str) -> (i32, Vec<String>) {
    let (status, out, _) = phiddle(&format!("verify - --json {options}"), input);
    let json: Value = serde_json::from_str(&out).unwrap();
    let place = |it: &Value| format!("{} {}:{}", it["code"].as_str().unwrap(), it["line"], it["column"]);
    (status, json["diagnostics"].as_array().unwrap().iter().map(place).collect())
}

#[test]
fn the_abi_check_reports_what_the_pass_removes() {
    assert_eq!(verify("--abi i1", STORE), (1, vec!["abi-i1 2:3".to_owned()]));
    let (status, promoted, remarks) = phiddle("opt - --passes promote-i1", STORE);
    assert_eq!((status, &*remarks), (0, ""));
    assert_eq!(verify("--abi i1", &promoted), (0, vec![]));
    assert_eq!(verify("--abi pnacl", "define void @_start() {\n  ret void\n}"), (0, vec![]));
    let wrapping = "define i32 @_start() {\n  %x = add nsw i32 1, 2\n  ret i32 %x\n}";
    assert_eq!(verify("--abi pnacl", wrapping), (1, vec!["abi-pnacl 2:3".to_owned()]));
}

#[test]
fn remarks_name_the_line_the_pass_and_the_function() {
    let (_, _, remarks) = phiddle("opt - --passes promote-i1 --passes invert-branches --remarks", STORE);
    let expected =
        "<stdin>:2: promote-i1 on @f: changed: the stored bit is zero-extended, so that a whole byte is written
<stdin>:1: invert-branches on @f: unchanged: there is no two-way branch to invert
";
    assert_eq!(remarks, expected);
}

#[test]
fn optnone_is_heeded_aloud_and_removed_on_request() {
    let body = "{\n  %optnone = alloca i8 ; optnone\n  ret void\n}";
    let text = format!(
        "define void @a() noinline optnone {body}\ndefine void @b() #0 {body}
         define void @c() noinline #1 {body}
         attributes #0 = {{ optnone noinline \"optnone\" }}\nattributes #1 = {{optnone}}"
    );
    let (status, out, err) = phiddle("opt - --passes to-ssa,simplifycfg", &text);
    assert_eq!((status, out.matches("alloca").count()), (0, 3));
    assert_eq!(err, "note: skipped 3 functions marked `optnone`, as `opt` does; try `--remove-optnone`\n");

    let (status, out, err) = phiddle("opt - --passes to-ssa --remove-optnone", &text);
    assert_eq!((status, out.matches("alloca").count(), &*err), (0, 0, ""));
    assert!(out.contains("#0 = { noinline \"optnone\" }") && out.contains("#1 = { noinline }"), "{out}");
    assert!(phiddle("diff - --passes to-ssa --remove-optnone", &text).1.contains("alloca"));
}

#[test]
fn invalid_ir_reaches_no_pass() {
    let (status, out, err) = phiddle(
        "opt - --passes promote-i1",
        "define i1 @f() {\n  %a = add i1 %b, 1\n  %b = add i1 1, 1\n  ret i1 %a\n}",
    );
    assert_eq!((status, &*out), (1, ""));
    assert!(err.contains("error[dominance]"), "{err}");
}

#[test]
fn an_unknown_pass_is_a_bad_call_and_the_help_lists_the_known_ones() {
    let (status, _, err) = phiddle("opt - --passes promote-il", STORE);
    assert_eq!((status, &*err), (2, "error: there is no pass `promote-il`; did you mean `promote-i1`?\n"));
    for command in ["opt", "diff", "cfg", "link"] {
        let help = phiddle(&format!("{command} --help"), "").1;
        assert!(CATALOG.passes.iter().all(|pass| help.contains(pass.summary)), "{help}");
    }
}

#[test]
fn a_fragment_is_judged_in_the_users_own_positions() {
    let text = "```\ndefine i32 @f(int)(ptr %p) {\n  %a = alloca %T\n  %n = call i64 @ns::g()(), !dbg !3\n  ret i32 %n\n}\n```\n";
    let (status, found) = verify("--fragment", text);
    let notes = ["1:1", "2:13", "3:15", "4:17", "4:29"].map(|place| format!("assumption {place}"));
    assert_eq!((status, &found[..5], &*found[5]), (1, &notes[..], "type-mismatch 5:11"));
    assert_eq!(verify("--fragment", &text.replace("i64", "i32")), (0, notes.to_vec()));
}
