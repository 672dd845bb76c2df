//! `run`, `check`, `fix` and `explain`, as a user calls them.

mod support;

use support::phiddle;

const HALVE: &str = "define i32 @halve(i32 %n, i32 %by) {
  %q = sdiv i32 %n, %by
  %small = icmp slt i32 %q, 0
  br i1 %small, label %a, label %b
a:
  ret i32 0
b:
  ret i32 %q
}
";

#[test]
fn a_function_runs_with_arguments_and_leaves_a_profile() {
    assert_eq!(phiddle("run - -84 -2", HALVE), (0, "i32 42\n".into(), String::new()));
    let (status, out, _) = phiddle("run - --function halve 8 2 --profile -", HALVE);
    assert!(status == 0 && out.contains("label %b, !prof !{!\"branch_weights\", i32 0, i32 1}"), "{out}");
}

#[test]
fn each_end_has_its_status() {
    let main = |body: &str| {
        format!("declare void @abort()\ndeclare void @fork()\ndefine i32 @main() {{\n{body}\nret i32 7\n}}\n")
    };
    for (call, text, status, said) in [
        ("run -", main(""), 7, ""),
        ("run -", main("call void @abort()"), 134, "aborted"),
        ("run -", main("call void @fork()"), 3, "not supported: the function `@fork`"),
        ("run - --max-steps 50", main("br label %a\na:\nbr label %a\nb:"), 3, "more than 50 steps"),
        ("run -", main("store i8 0, ptr null"), 1, "undefined behaviour: null dereference"),
        ("run - --keep-going", main("store i8 0, ptr null"), 7, "in `@main`, line 4"),
        ("run - 1 0", HALVE.into(), 1, "division by zero"),
        ("run - 1", HALVE.into(), 2, "takes 2 arguments"),
    ] {
        let (found, _, err) = phiddle(call, &text);
        assert!(found == status && err.contains(said), "{call}: {found} {err}");
    }
}

#[test]
fn fixes_are_applied_and_codes_explained() {
    let (status, out, err) = phiddle("fix -", "define int @f(int* %p) {\n  %x = load int* %p\n}\n");
    assert_eq!((status, &*out), (0, "define i32 @f(i32* %p) {\n  %x = load i32, i32* %p\n  ret i32 %x\n}\n"), "{err}");
    let (status, out, _) = phiddle("explain dominance", "");
    assert!(status == 0 && out.contains("phi i32"), "{out}");
    let (status, _, err) = phiddle("explain dominanse", "");
    assert!(status == 2 && err.contains("`dominance`"), "{err}");
}

#[test]
fn another_byte_order_is_not_called_wrong() {
    let text = "define void @f(ptr %p) {\n  store i32 1, ptr %p\n  ret void\n}\n";
    let after = concat!(env!("CARGO_TARGET_TMPDIR"), "/big-endian.ll");
    std::fs::write(after, format!("target datalayout = \"E\"\n{text}")).unwrap();
    let (status, out, _) = phiddle(&format!("check - {after}"), text);
    assert!(status == 3 && out.contains("different data layouts"), "{out}");
}
