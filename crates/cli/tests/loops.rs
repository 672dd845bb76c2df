//! `loops`, run as a user runs it.

mod support;

use serde_json::{Value, json};

use support::phiddle;

const TOGGLE: &str = include_str!("../../../www/examples/toggle.ll");
const WRAP: &str = include_str!("../../../www/examples/wrap.ll");
const STENCIL: &str = include_str!("../../../www/examples/stencil.ll");
const UNOPTIMISED: &str = include_str!("../../../www/examples/unoptimised.ll");

fn printed(options: &str, input: &str) -> String {
    let (status, out, err) = phiddle(&format!("loops -{options}"), input);
    assert_eq!((status, err.as_str()), (0, ""));
    out
}

fn found(options: &str, input: &str) -> Value {
    serde_json::from_str::<Value>(&printed(&format!(" --json{options}"), input)).unwrap()["functions"][0].take()
}

#[test]
fn the_text_gives_the_witness_and_marks_what_is_unsound() {
    let expected = "@toggle
  loop %loop: backedge-taken count 5
    %i = {0,+,1}<nuw><nsw><%loop>
    #0 store i8 7, ptr %slot
       offset from %a: (zext i1 {false,+,true}<%loop> to i64)
       signed: not monotonic: iterations 0, 1 and 2 of %loop give 0, 1 and 0
       unsigned: not monotonic: iterations 0, 1 and 2 of %loop give 0, 1 and 0
  #0 -> #0: may depend (output) [*]: no dependence test applies to `(zext i1 {false,+,true}<%loop> to i64)`: \
it may wrap as an unsigned 1-bit number
     in fact iterations 0 and 2 both touch byte 0
     unsound, with wrapping ignored: independent, by the strong SIV test
";
    assert_eq!(printed("", TOGGLE), expected);
}

#[test]
fn json_gives_the_verdicts_and_the_dependences() {
    let function = found("", WRAP);
    assert_eq!(function["name"], "stride");
    assert_eq!(function["loops"][0]["backedges"], "8");
    assert_eq!(function["accesses"][0]["verdict"], "unknown");
    assert_eq!(function["accesses"][0]["signed"]["witness"]["offsets"], json!(["64", "96", "-128"]));
    assert_eq!(function["dependences"][0]["answer"], "may-depend");
    assert_eq!(found("", &WRAP.replace("%next, 9", "%next, 4"))["accesses"][0]["verdict"], "monotonic");
}

#[test]
fn setting_a_bound_can_remove_a_dependence() {
    assert_eq!(found("", STENCIL)["symbols"], json!(["%rows"]));
    assert_eq!(found(" --set rows=10", STENCIL)["loops"][0]["backedges"], "8");
    assert!(printed("", STENCIL).contains("[1 -1]"));
    let one_row = printed(" --set %rows=2", STENCIL);
    assert!(!one_row.contains("[1 -1]") && one_row.contains("[0 1]"), "{one_row}");
}

#[test]
fn a_bad_setting_is_refused_with_its_cause() {
    for (setting, cause) in
        [("rows", "write a name, `=` and a number"), ("rows=two", "`two` is not an integer"), ("j=1", "`%j`")]
    {
        let (status, out, err) = phiddle(&format!("loops - --set {setting}"), STENCIL);
        assert_eq!((status, out.as_str()), (2, ""));
        assert!(err.contains(cause), "{err}");
    }
}

#[test]
fn variables_in_memory_get_advice() {
    assert!(printed("", UNOPTIMISED).contains("`--passes mem2reg` shows them"));
    assert!(!printed(" --passes mem2reg", UNOPTIMISED).contains("mem2reg"));
}
