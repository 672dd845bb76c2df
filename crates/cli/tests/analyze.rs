//! `analyze`, run as a user runs it.

mod support;

use serde_json::{Value, json};

use support::phiddle;

const TOUR: &str = include_str!("../../../www/examples/tour.ll");
const CONSTANTS: &str = include_str!("../../../www/examples/constants.ll");

fn found(show: &str, input: &str) -> Value {
    let (status, out, err) = phiddle(&format!("analyze - --json --show {show}"), input);
    assert_eq!((status, err.as_str()), (0, ""));
    serde_json::from_str::<Value>(&out).unwrap()["functions"][0][show].take()
}

#[test]
fn the_tree_and_the_loops_are_printed() {
    let expected = "@gcd: dominator-tree
  [0] entry
    [1] loop
      [2] step
      [2] done

@gcd: loops
  loop
    header   loop
    latches  step
    exiting  loop
    exits    done
    blocks   loop step
  step
    in loop  loop
";
    assert_eq!(phiddle("analyze - --show dominator-tree,loops", TOUR), (0, expected.to_owned(), String::new()));
}

#[test]
fn json_gives_each_block_its_sets() {
    assert_eq!(found("dominators", TOUR)["blocks"][1]["children"], json!(["step", "done"]));
    let step = json!({"name": "step", "reachable": true, "ipdom": ["loop"], "control_dependent_on": ["loop"]});
    assert_eq!(found("post-dominators", TOUR)["blocks"][2], step);
    assert_eq!(found("frontiers", CONSTANTS)["blocks"][2]["frontier"], json!(["latch"]));
}

#[test]
fn liveness_crosses_the_back_edge_in_the_second_round() {
    let out = phiddle("analyze - --show liveness --rounds", TOUR).1;
    let end = "  round 2
    step: live out gains %coprime
    step: live in gains %coprime
  round 3
    nothing changes
";
    assert!(out.contains(end), "{out}");
    let json = found("liveness", TOUR);
    assert_eq!(json["blocks"][2]["live_out"], json!(["coprime", "b", "rest"]));
    assert_eq!(json["rounds"][2]["sets"][1], json!({"block": "step", "set": "live_in", "gains": ["coprime"]}));
}

#[test]
fn the_passes_run_first() {
    let out = phiddle("analyze - --passes promote-i1 --function gcd --show def-use", TOUR).1;
    assert!(out.contains("  %one\n    done: %one.zext = zext i1 %one to i8\n"), "{out}");
}

#[test]
fn sccp_hopes_until_it_is_shown_wrong() {
    let json = found("sccp", CONSTANTS);
    assert_eq!(json["rounds"][1]["values"][0], json!({"name": "i", "state": "0"}));
    assert_eq!(json["rounds"][2]["values"][0], json!({"name": "i", "state": "varies"}));
    assert_eq!(json["rounds"][2]["blocks"], json!(["done"]));
    let out = phiddle("analyze - --show sccp", CONSTANTS).1;
    assert!(out.contains("  never (never runs)\n  latch\n    %y: 1\n"), "{out}");
}

#[test]
fn a_broken_function_is_analysed_as_far_as_it_is_known() {
    let (status, out, _) =
        phiddle("analyze - --show dominators,sccp", include_str!("../../../www/examples/dominance.ll"));
    assert!(status == 1 && out.contains("idom") && out.contains("sccp\n  unknown"), "{out}");
    let (status, out, _) = phiddle("analyze - --show loops", "define void @f() {\n  br label %lost\n}\n");
    assert!(status == 1 && out.contains("unknown"), "{out}");
    let (status, _, err) = phiddle("analyze - --show livenes", TOUR);
    assert!(status == 2 && err.contains("liveness"), "{err}");
}

#[test]
fn a_picture_shows_the_sets_and_keeps_names_as_text() {
    let input = TOUR.replace("%coprime", "%\"<b>\"");
    let out = phiddle("cfg - --show liveness", &input).1;
    assert!(out.contains("live out") && out.contains("&lt;b&gt;") && !out.contains("<b>"));
    assert!(phiddle("cfg - --show frontiers --format dot", TOUR).1.contains("; frontier loop"));
}

#[test]
fn old_syntax_in_a_valid_module_hides_nothing() {
    let input = "declare i32 addrspace(1)* @g(i64)
define void @f(i64 %n) {
  %p = call i32 addrspace(1)* @g(i64 %n)
  ret void
}
";
    assert_eq!(found("liveness", input)["blocks"][0]["live_in"], json!(["n"]));
}
