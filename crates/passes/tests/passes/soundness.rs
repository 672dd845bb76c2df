//! Rewrites that look right and are not, each beside the input for which it is right.

use crate::support::Run;

/// The output of `pipeline` for `text`, in which `; ` separates lines.
fn optimize(text: &str, pipeline: &str) -> String {
    Run::new(&text.replace("; ", "\n"), pipeline).output()
}

const TBAA: &str = "!0 = !{!\"root\"}; !1 = !{!\"int\", !0, i64 0}; !2 = !{!1, !1, i64 0}; \
    !3 = distinct !{!3}; !4 = distinct !{!4, !3}; !5 = !{!4}; !6 = !{}; !7 = !{i32 3}";

#[test]
fn merged_stores_keep_only_common_metadata() {
    for attachment in ["!tbaa !2", "!alias.scope !5", "!noalias !5", "!invariant.group !6"] {
        let merge = |second: &str| {
            let body = format!("store i32 0, ptr %p, {attachment}; store i32 0, ptr %p{second}; ret void");
            let output = optimize(&format!("define void @f(ptr %p) {{; {body}; }}; {TBAA}"), "early-cse");
            assert_eq!(output.matches("store").count(), 1, "{output}");
            output.contains(attachment)
        };
        assert!(!merge("") && merge(&format!(", {attachment}")), "{attachment}");
    }
}

#[test]
fn a_store_of_a_loaded_value_stays_if_it_aliases_more() {
    for (attachment, store_count) in [("", 1), (", !tbaa !2", 0)] {
        let body = format!("%v = load i32, ptr %p, !tbaa !2; store i32 %v, ptr %p{attachment}; ret void");
        let output = optimize(&format!("define void @f(ptr %p) {{; {body}; }}; {TBAA}"), "early-cse");
        assert_eq!(output.matches("store").count(), store_count, "{output}");
    }
}

#[test]
fn merged_loads_keep_only_common_metadata() {
    for attachment in ["!tbaa !2", "!noalias !5", "!nofpclass !7", "!invariant.load !6"] {
        let body = format!("%a = load float, ptr %p, {attachment}; %b = load float, ptr %p; ret float %b");
        let output = optimize(&format!("define float @f(ptr %p) {{; {body}; }}; {TBAA}"), "early-cse");
        assert!(output.contains("ret float %a") && !output.contains(attachment), "{output}");
    }
}

#[test]
fn only_definitive_initializers_are_folded() {
    let flag = "!llvm.module.flags = !{!0}; !0 = !{i32 1, !\"SemanticInterposition\", i32 1}";
    for (definition, flags, is_folded) in [
        ("constant", "", true),
        ("constant", flag, false),
        ("constant", &flag.replace("i32 1}", "i32 0}"), true),
        ("linkonce_odr constant", flag, false),
        ("dso_local constant", flag, true),
        ("hidden constant", flag, true),
        ("internal constant", flag, true),
        ("weak dso_local constant", "", false),
        ("appending constant", "", false),
        ("externally_initialized constant", "", false),
    ] {
        let text = format!(
            "@c = {definition} [1 x i32] [i32 1]; define i32 @f() {{; %r = load i32, ptr @c; ret i32 %r; }}; {flags}"
        );
        for pipeline in ["instsimplify", "sccp", "early-cse"] {
            assert_eq!(optimize(&text, pipeline).contains("ret i32 1"), is_folded, "{pipeline}: {definition} {flags}");
        }
    }
}

#[test]
fn an_absolute_symbol_may_be_null() {
    for (attachment, is_folded) in [("", true), (", !absolute_symbol !{i64 0, i64 256}", false)] {
        let text =
            format!("@a = external global i8{attachment}; define i1 @f() {{; %c = icmp eq ptr @a, null; ret i1 %c; }}");
        assert_eq!(optimize(&text, "instsimplify").contains("ret i1 false"), is_folded);
    }
}

#[test]
fn folding_respects_signalling_nans_and_the_environment() {
    let signalling = "double 0x7FF4000000000000";
    for (attribute, instruction, expected) in [
        ("", format!("call double @llvm.minnum.f64({signalling}, double 1.0)"), "0x7FFC000000000000"),
        ("", format!("call double @llvm.maxnum.f64(double 1.0, {signalling})"), "0x7FFC000000000000"),
        ("", format!("call double @llvm.minimum.f64({signalling}, double 1.0)"), "0x7FFC000000000000"),
        ("\"denormal-fp-math\"=\"ieee,ieee\"", "fmul double 0x1, 0.0".into(), "0.0"),
        ("\"denormal-fp-math\"=\"ieee,dynamic\"", "fmul double 0x1, 2.0".into(), "%r"),
        ("", format!("call double @llvm.minimumnum.f64({signalling}, double 1.0)"), "1.0"),
        ("denormal_fpenv(ieee|preservesign)", "fmul double 0x1, 2.0".into(), "%r"),
        ("strictfp", "sitofp i64 9007199254740993 to double".into(), "%r"),
    ] {
        let output = optimize(
            &format!("define double @f() {attribute} {{; %r = {instruction}; ret double %r; }}"),
            "instsimplify",
        );
        assert!(output.contains(&format!("ret double {expected}")), "{output}");
    }
}

#[test]
fn a_value_that_may_be_undef_is_frozen_before_it_is_used_more_strictly() {
    for (attribute, is_frozen) in [("", true), ("noundef", false)] {
        let text = format!(
            "define i32 @f(i32 {attribute} %u) {{; %x = and i32 %u, 1; %c = icmp eq i32 %x, 4; br i1 %c, label %a, label %n; \
             n: %d = icmp eq i32 %x, 8; br i1 %d, label %b, label %z; a: ret i32 4; b: ret i32 8; z: ret i32 0; }}"
        );
        let expected = if is_frozen { "switch i32 %x.frozen," } else { "switch i32 %x," };
        assert!(optimize(&text, "simplifycfg").contains(expected), "{attribute}");
        let text = format!(
            "define void @f(ptr %p, i32 {attribute} %v) {{; atomicrmw umax ptr %p, i32 %v seq_cst; ret void; }}"
        );
        assert_eq!(optimize(&text, "lower-atomicrmw").contains("freeze i32 %v"), is_frozen);
    }
}

/// The instructions that `licm` leaves in the entry block, given a loop in which `instruction` may not run.
fn hoist(declarations: &str, instruction: &str) -> String {
    let text = format!(
        "{declarations}; define void @f(i1 %c, i32 %x) {{; entry: br label %head; head: br i1 %c, label %body, label %exit; \
         body: %v = {instruction}; br label %head; exit: ret void; }}"
    );
    let output = optimize(&text, "licm");
    output[output.find("entry:").unwrap()..output.find("head:").unwrap()].to_owned()
}

#[test]
fn a_load_of_an_interposable_variable_is_not_speculated() {
    assert!(hoist("@g = global i32 0", "load i32, ptr @g").contains("load"));
    assert!(!hoist("@g = weak global i32 0", "load i32, ptr @g").contains("load"));
}

#[test]
fn a_call_is_speculated_only_if_nothing_makes_it_undefined() {
    let declare = |param: &str| format!("declare i32 @g(i32 {param}) speculatable nounwind willreturn memory(none)");
    assert!(hoist(&declare(""), "call i32 @g(i32 %x)").contains("call"));
    assert!(!hoist(&declare("noundef"), "call i32 @g(i32 %x)").contains("call"));
    assert!(!hoist(&declare(""), "call i32 @g(i32 %x) noreturn").contains("call"));
    assert!(!hoist(&declare("").replace("memory(none)", ""), "call i32 @g(i32 %x) memory(none)").contains("call"));
}

#[test]
fn an_intrinsic_has_the_attributes_of_llvms_table() {
    for (callee, is_copied) in
        [("llvm.amdgcn.s.barrier", false), ("llvm.not.in.the.table", false), ("llvm.sideeffect", true)]
    {
        let text = format!(
            "declare void @{callee}(); declare void @work(); define void @f(i1 %c) convergent {{; \
             br i1 %c, label %a, label %join, !prof !{{!\"branch_weights\", i32 90, i32 10}}; a: call void @work(); \
             br label %join; join: call void @{callee}(); ret void; }}"
        );
        assert_eq!(optimize(&text, "tail-duplicate").contains("join.copy"), is_copied, "{callee}");
    }
    for callee in ["llvm.debugtrap", "llvm.not.in.the.table"] {
        for (attributes, pipeline) in [("nounwind willreturn memory(none)", "dce"), ("noreturn", "simplifycfg")] {
            let text = format!(
                "declare void @{callee}() {attributes}; define void @f() {{; call void @{callee}(); ret void; }}"
            );
            assert!(
                optimize(&text, pipeline).contains(&format!("call void @{callee}()\n  ret void")),
                "{callee} {pipeline}"
            );
        }
    }
}

#[test]
fn byte_constants_keep_their_defined_bits() {
    for (instruction, expected) in [
        ("bitcast <2 x i8> <i8 1, i8 2> to b16", "ret b16 513"),
        ("bitcast <2 x i8> <i8 1, i8 poison> to b16", "ret b16 1"),
        ("bitcast i16 poison to b16", "ret b16 poison"),
        ("bitcast ptr null to b16", "ret b16 %r"),
    ] {
        let output = optimize(&format!("define b16 @f() {{; %r = {instruction}; ret b16 %r; }}"), "instsimplify");
        assert!(output.contains(expected), "{output}");
    }
}

#[test]
fn byte_types_and_vector_atomics_compute_the_same_after_each_pass() {
    let text = include_str!("../regressions/byte-types.ll");
    let execute = |text: &str| {
        let document = phiddle_verify::Document::new(text);
        let options = phiddle_interpreter::Options { function: "main".into(), ..Default::default() };
        let mut machine =
            phiddle_interpreter::Interpreter::new(document.ctx(), &document.verified().unwrap(), options).unwrap();
        machine.run(document.ctx(), u64::MAX);
        machine.termination().cloned()
    };
    let expected = Some(phiddle_interpreter::Termination::Returned { value: Some("i32 95".into()), status: 95 });
    assert_eq!(execute(text), expected);
    for pipeline in
        ["clean-up", "lower-atomics", "expand-vectors", "expand-struct-regs", "promote-integers", "flatten-globals"]
    {
        assert_eq!(execute(&Run::new(text, pipeline).output()), expected, "{pipeline}");
    }
}
