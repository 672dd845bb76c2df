//! `diff`, `cfg` and `link`, run as a user runs them.

mod support;

use serde_json::Value;

use support::phiddle;

const TOUR: &str = include_str!("../../../www/examples/tour.ll");
const IDLE: &str = "define void @idle() {\n  ret void\n}\n";

#[test]
fn diff_aligns_the_functions_that_change() {
    let input = format!("{IDLE}define void @f(i1 %b, ptr %p) {{\n  store i1 %b, ptr %p\n  ret void\n}}\n");
    let expected = "  define void @f(i1 %b, ptr %p) { |   define void @f(i1 %b, ptr %p) {
                                  | +   %b.zext = zext i1 %b to i8
~   store i1 %b, ptr %p           | ~   store i8 %b.zext, ptr %p
    ret void                      |     ret void
  }                               |   }
";
    assert_eq!(phiddle("diff - --passes promote-i1", &input), (0, expected.to_owned(), String::new()));
    let narrow = phiddle("diff - --passes promote-i1 --width 40", &input).1;
    assert_eq!(narrow.lines().map(str::len).max(), Some(39));
}

#[test]
fn cfg_gives_every_block_and_edge() {
    let (status, out, _) = phiddle("cfg - --passes invert-branches --format json", &format!("{TOUR}{IDLE}"));
    let json: Value = serde_json::from_str(&out).unwrap();
    let edges = json["functions"][0]["edges"].as_array().unwrap();
    let ends: Vec<_> = edges.iter().map(|edge| ["from", "to"].map(|end| edge[end].as_str().unwrap())).collect();
    assert_eq!(ends, [["entry", "loop"], ["loop", "done"], ["loop", "step"], ["step", "loop"]]);
    assert_eq!((status, json["functions"][1]["blocks"][0]["name"].as_str()), (0, Some("0")));
}

#[test]
fn a_picture_needs_one_function() {
    let input = format!("{TOUR}{IDLE}");
    let (status, _, err) = phiddle("cfg -", &input);
    assert!(status == 2 && err.contains("`gcd` or `idle`"), "{err}");
    assert!(phiddle("cfg - --function gdc", &input).2.contains("did you mean `gcd`"));
    assert!(phiddle("cfg - --function @gcd", &input).1.starts_with("<svg"));
}

#[test]
fn a_broken_function_is_drawn_with_its_error() {
    let (status, out, err) = phiddle("cfg -", include_str!("../../../www/examples/dominance.ll"));
    assert!(status == 1 && out.contains("defined here") && err.contains("dominance"), "{err}");
}

#[test]
fn a_link_can_hold_a_pair_alone() {
    let text = ["src", "other", "tgt"].map(|name| format!("define void @{name}() {{\n  ret void\n}}\n")).concat();
    let (_, link, _) = phiddle("link - --function tgt --alone --base https://example.org/", &text);
    let cut = phiddle("link --decode -", &link).1;
    assert!(cut.contains("define void @src") && cut.contains("define void @tgt") && !cut.contains("other"), "{cut}");
    let (status, _, err) = phiddle("link - --function missing --alone --base https://example.org/", &text);
    assert!(status == 2 && err.contains("no such function"), "{err}");
}

#[test]
fn a_link_gives_back_its_text() {
    let (_, link, _) = phiddle("link - --passes promote-i1 --base https://example.org/p/#old", TOUR);
    assert!(link.starts_with("https://example.org/p/#v1."));
    assert_eq!(phiddle(&format!("link --decode {}", link.trim()), "").1, TOUR);
    let (status, _, err) = phiddle("link --decode -", &link[..link.len() / 2]);
    assert!(status == 2 && err.contains("damaged"), "{err}");
}

#[test]
fn changes_are_printed_as_a_unified_diff_or_as_two_graphs() {
    let text = "define void @f() {\n  %dead = add i8 1, 1\n  ret void\n}\n";
    let diff = phiddle("diff - --passes dce --unified", text).1;
    assert!(diff.contains("@@ -1,4 +1,3 @@\n define void @f() {\n-  %dead"), "{diff}");
    let [marked, clean] = ["", " --clean"].map(|flag| phiddle(&format!("cfg - --passes dce --compare{flag}"), text).1);
    assert!(marked.contains("class=\"line removed") && !clean.contains("class=\"line removed"));
    assert_eq!(clean.matches("<g class=\"block").count(), 2);
    assert_eq!(phiddle("cfg - --compare --format dot", text).0, 2);
}
