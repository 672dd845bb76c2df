//! The text of pipelines.

use expect_test::expect;
use phiddle_passes::Step;
use phiddle_pnacl::CATALOG;

fn parsed(text: &str) -> String {
    match CATALOG.parse_pipeline(text) {
        Ok(steps) => steps.iter().map(Step::to_string).collect::<Vec<_>>().join(","),
        Err(error) => error.to_string(),
    }
}

#[test]
fn every_pass_and_argument_is_spelt_as_it_is_read() {
    for pass in CATALOG.passes.iter() {
        assert_eq!(parsed(pass.name), pass.name);
        for choice in pass.parameter.iter().flat_map(|parameter| parameter.choices) {
            let text = format!("{}<{choice}>", pass.name);
            assert_eq!(parsed(&text), text);
        }
    }
}

#[test]
fn a_preset_stands_for_its_passes() {
    for preset in CATALOG.presets {
        assert!(CATALOG.passes.iter().all(|pass| pass.name != preset.name));
        assert_eq!(parsed(&format!("{},promote-i1", preset.name)), format!("{},promote-i1", preset.passes));
    }
    assert_eq!(parsed("to-ssa<2>"), "the preset `to-ssa` takes no parameter");
}

#[test]
fn opts_spellings_are_read() {
    let spellings = [
        " promote-i1 , invert-branches ",
        "-passes=promote-i1,invert-branches",
        "opt -S -passes='promote-i1, invert-branches'",
        "/usr/bin/opt-22 --passes=promote-i1,invert-branches -S in.ll",
        "opt in.ll \"-passes=promote-i1, invert-branches\" -o out.ll",
        "--passes='function(promote-i1,invert-branches)'",
        "\"module(function(promote-i1),function(invert-branches<>))\"",
        "promote-i1,loop-mssa(invert-branches)",
    ];
    for spelling in spellings {
        assert_eq!(parsed(spelling), "promote-i1,invert-branches");
    }
    assert_eq!(parsed(""), "");
}

#[test]
fn a_pass_outside_the_catalog_gets_the_list_and_the_prefix_for_llvm() {
    let said = parsed("default<O2>");
    assert!(said.starts_with("there is no pass `default`; Phiddle's passes are `mem2reg`, "), "{said}");
    assert!(said.ends_with("`llvm:NAME` gives any name to LLVM"), "{said}");
}

#[test]
fn mistakes_are_explained() {
    let mistakes = [
        "promote_i1",
        "invert",
        "promote-i1<8>",
        "invert-branches<all>",
        "tail-duplicate<-1>",
        "invert-branches<likely",
        "function(promote-i1",
        "promote-i1)",
    ];
    expect![[r#"
        there is no pass `promote_i1`; did you mean `promote-i1`?
        there is no pass `invert`; did you mean `invert-branches`?
        `promote-i1` takes no parameter
        `invert-branches` takes `likely` or `in-trace`, not `all`
        `tail-duplicate` takes a whole number, not `-1`
        the `<` after `invert-branches` is never closed
        a `(` is never closed
        the name of a pass is missing before `)`
    "#]]
    .assert_eq(&mistakes.map(|text| parsed(text) + "\n").concat());
}
