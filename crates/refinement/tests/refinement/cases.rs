//! Pairs whose verdicts are known. In them `|` stands for a new line.

use phiddle_refinement::CheckResult;

use crate::{NO_UNDEF, check_text, check_with, format_pair};

fn pair(header: &str, source: &str, target: &str) -> CheckResult {
    let declared = "declare i8 @f(i8)\ndeclare i32 @ffs(i32)\ndeclare i32 @abs(i32)\ndeclare void @pure() memory(none)";
    let text = format_pair(&format!("@g = global ptr null\n{declared}"), [header; 2], [source, target]);
    check_with(&text, "", NO_UNDEF, 600.0)
}

#[test]
fn promote_i1_is_proved_on_every_operation() {
    let arithmetic =
        "add,add nsw,add nuw,sub,sub nsw nuw,mul,mul nsw,udiv,udiv exact,sdiv,urem,srem,shl,shl nuw,lshr,ashr exact"
            .split(',')
            .map(str::to_owned);
    let comparisons = "eq ne ugt uge ult ule sgt sge slt sle".split(' ').map(|predicate| format!("icmp {predicate}"));
    let others = [
        "%s = alloca i1\nstore i1 %a, ptr %s\n%r = load i1, ptr %s",
        "%r = load i1, ptr %q",
        "switch i1 %a, label %x [i1 true, label %y]\nx:\nbr label %y\ny:\n%r = phi i1 [%b, %0], [true, %x]",
    ];
    for body in arithmetic.chain(comparisons).map(|op| format!("%r = {op} i1 %a, %b")).chain(others.map(str::to_owned))
    {
        let text = format!("define i1 @src(i1 %a, i1 %b, ptr %p, ptr %q) {{\n{body}\nret i1 %r\n}}");
        let verdict = check_text(&text, "promote-i1");
        assert_eq!(verdict.name(), "proved", "{body}: {verdict}");
    }
}

#[test]
fn two_classic_miscompilations_have_small_counterexamples() {
    let widened = "%x = zext i1 %a to i8|%y = zext i1 %b to i8|%r = icmp slt i8 %x, %y|ret i1 %r";
    let signed = pair("i1 @(i1 %a, i1 %b)", "%r = icmp slt i1 %a, %b|ret i1 %r", widened).to_string();
    assert!(
        signed.contains("= true`") && signed.contains("= false`") && signed.contains("the source returns"),
        "{signed}"
    );
    let negated = pair(
        "i1 @(double %a, double %b)",
        "%c = fcmp olt double %a, %b|%r = xor i1 %c, true|ret i1 %r",
        "%r = fcmp oge double %a, %b|ret i1 %r",
    );
    assert!(negated.name() == "wrong" && negated.to_string().contains("= NaN`"), "{negated}");
}

#[test]
fn each_pair_gets_its_verdict() {
    let (int, pointers) = ("i8 @(i8 %x, i8 %y)", "i8 @(ptr %p, ptr %q)");
    let counting = "br label %l|l:|%i = phi i8 [0, %0], [%j, %l]|%j = add i8 %i, 1|%c = icmp ult i8 %i, %x|br i1 %c, label %l, label %e|e:|ret i8 %i";
    let cases = [
        (
            "proved",
            "i64 @(i64 %x, i64 %y)",
            "%s = add i64 %x, %y|%r = mul i64 %s, %y|ret i64 %r",
            "%a = mul i64 %y, %x|%b = mul i64 %y, %y|%r = add i64 %a, %b|ret i64 %r",
        ),
        (
            "wrong",
            "i64 @(i64 %x)",
            "ret i64 0",
            "%m = mul i64 %x, 1234567|%c = icmp eq i64 %m, 99|%r = zext i1 %c to i64|ret i64 %r",
        ),
        ("proved", int, "%r = add nsw i8 %x, %y|ret i8 %r", "%r = add i8 %x, %y|ret i8 %r"),
        ("wrong", int, "%r = add i8 %x, %y|ret i8 %r", "%r = add nsw i8 %x, %y|ret i8 %r"),
        ("wrong", int, "ret i8 0", "%r = udiv i8 %x, %y|ret i8 0"),
        ("wrong", "i1 @(i1 %a, i1 %b)", "%r = select i1 %a, i1 %b, i1 false|ret i1 %r", "%r = and i1 %a, %b|ret i1 %r"),
        ("proved", int, "ret i8 %x", "%r = freeze i8 %x|ret i8 %r"),
        (
            "proved",
            int,
            "%f = freeze i8 %x|%r = add i8 %f, %f|ret i8 %r",
            "%f = freeze i8 %x|%r = shl i8 %f, 1|ret i8 %r",
        ),
        ("unknown", int, "%r = freeze i8 %x|ret i8 %r", "ret i8 %x"),
        ("proved", int, "ret i8 undef", "ret i8 7"),
        ("wrong", int, "ret i8 undef", "ret i8 poison"),
        ("unknown", int, "ret i8 0", "%u = add i8 undef, 0|%r = sub i8 %u, %u|ret i8 %r"),
        (
            "proved",
            "<2 x i8> @(<2 x i8> %v)",
            "%r = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 0, i32 poison>|ret <2 x i8> %r",
            "ret <2 x i8> %v",
        ),
        (
            "proved",
            "i1 @(float %a)",
            "%n = fneg float %a|%r = fcmp ult float %n, 0.0|ret i1 %r",
            "%r = fcmp ugt float %a, -0.0|ret i1 %r",
        ),
        ("wrong", "float @(float %a)", "%r = fadd float %a, 0.0|ret float %r", "ret float %a"),
        (
            "proved",
            pointers,
            "store i8 1, ptr %p|store i8 2, ptr %p|%r = load i8, ptr %p|ret i8 %r",
            "store i8 2, ptr %p|ret i8 2",
        ),
        (
            "wrong",
            pointers,
            "store i8 1, ptr %p|store i8 2, ptr %q|%r = load i8, ptr %p|ret i8 %r",
            "store i8 1, ptr %p|store i8 2, ptr %q|ret i8 1",
        ),
        (
            "proved",
            "i8 @(ptr noalias %p, ptr %q)",
            "store i8 1, ptr %p|store i8 2, ptr %q|%r = load i8, ptr %p|ret i8 %r",
            "store i8 1, ptr %p|store i8 2, ptr %q|ret i8 1",
        ),
        (
            "unknown",
            "void @(ptr noalias %p, ptr %q)",
            "%c = freeze i1 poison|%r = select i1 %c, ptr %p, ptr %q|store i8 99, ptr %r|ret void",
            "ret void",
        ),
        ("wrong", pointers, "store i8 9, ptr %p|ret i8 0", "ret i8 0"),
        (
            "tested",
            pointers,
            "call void @llvm.memset(ptr %p, i8 poison, i64 4, i1 0)|%v = load volatile i8, ptr %p|ret i8 %v",
            "call void @llvm.memset(ptr %p, i8 poison, i64 4, i1 0)|%v = load volatile i8, ptr %p|ret i8 poison",
        ),
        ("wrong", int, "ret i8 0", "store i8 1, ptr @g|ret i8 0"),
        (
            "tested",
            pointers,
            "%v = load ptr addrspace(1), ptr %p|store ptr addrspace(1) %v, ptr %q|ret i8 0",
            "%w = load ptr addrspace(1), ptr %p|store ptr addrspace(1) %w, ptr %q|ret i8 0",
        ),
        ("wrong", pointers, "ret i8 0", "%v = load i8, ptr %p|ret i8 0"),
        ("unknown", pointers, "%v = load i8, ptr %p|ret i8 %v", "%v = load i8, ptr %p|store i8 %v, ptr %p|ret i8 %v"),
        (
            "unknown",
            "void @(ptr captures(none) %p)",
            "store ptr poison, ptr @g|ret void",
            "store ptr %p, ptr @g|ret void",
        ),
        (
            "proved",
            int,
            "%s = alloca i8|store i8 %x, ptr %s|%c = call i8 @f(i8 %y)|%r = load i8, ptr %s|ret i8 %r",
            "%c = call i8 @f(i8 %y)|ret i8 %x",
        ),
        ("wrong", int, "%c = call i8 @f(i8 %x)|ret i8 0", "ret i8 0"),
        ("wrong", int, "%c = call i8 @f(i8 %x)|ret i8 0", "%c = call i8 @f(i8 %y)|ret i8 0"),
        (
            "unknown",
            pointers,
            "%a = call i8 @f(i8 1)|%v = load i8, ptr %p|ret i8 %v",
            "%v = load i8, ptr %p|%a = call i8 @f(i8 1)|ret i8 %v",
        ),
        ("unknown", "i32 @()", "%r = call i32 @ffs(i32 8)|ret i32 %r", "ret i32 4"),
        ("tested", int, counting, "ret i8 %x"),
        ("proved", int, counting, counting),
        ("wrong", int, counting, "ret i8 %y"),
    ];
    let mut faults = Vec::new();
    for (expected, header, source, target) in cases {
        let found = pair(header, source, target);
        faults.extend(
            (found.name() != expected).then(|| format!("{source} against {target}: {}: {found}", found.name())),
        );
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn undetected_source_nondeterminism_is_not_refuted() {
    let (int, pointers) = ("i8 @(i8 %x)", "i8 @(ptr %p, ptr %q)");
    let tag = |flag| format!("!tbaa !{{!\"t\", !{{!\"root\"}}, i64 {flag}}}");
    let constant = format!("store i8 1, ptr %p|%v = load volatile i8, ptr %p, {}|ret i8 %v", tag(1));
    let other_tag = tag(0).replace("\"t\"", "\"u\"");
    let aliased =
        format!("store i8 1, ptr %p|store i8 2, ptr %q, {other_tag}|%v = load i8, ptr %p, {}|ret i8 %v", tag(0));
    let invariant = "store i8 1, ptr %p|call ptr @llvm.invariant.start(i64 1, ptr %p)|store i8 2, ptr %q|\
                     %v = load i8, ptr %p|ret i8 %v";
    for (header, source, target) in [
        (int, "%r = shl i8 %x, undef|ret i8 %r", "ret i8 poison"),
        (int, "%r = add nsw i8 1, undef|ret i8 %r", "ret i8 poison"),
        ("i32 @(i32 %x)", "%r = call i32 @abs(i32 %x)|ret i32 %r", "%r = call i32 @llvm.abs(i32 %x, i1 1)|ret i32 %r"),
        ("nonnull ptr @()", "ret ptr undef", "ret ptr poison"),
        (pointers, &constant, "ret i8 0"),
        (pointers, &aliased, "store i8 1, ptr %p|store i8 2, ptr %q|ret i8 1"),
        (pointers, invariant, "store i8 1, ptr %p|store i8 2, ptr %q|ret i8 1"),
        ("void @()", "%f = select i1 true, ptr @pure, ptr null|call void %f()|ret void", "call void @pure()|ret void"),
        ("ptr @()", "br label %b|b:|ret ptr blockaddress(@src, %b)", "ret ptr inttoptr (i32 1 to ptr)"),
        (
            "ptr @(ptr %p)",
            "%a = alloca ptr|call void @llvm.memcpy(ptr %a, ptr %p, i64 8, i1 0)|%r = load ptr, ptr %a|ret ptr %r",
            "%r = load volatile ptr, ptr %p|ret ptr %r",
        ),
        (
            "ptr @(i128 %i)",
            "%r = getelementptr nuw i8, ptr null, i128 %i|ret ptr %r",
            "%j = trunc nuw i128 %i to i64|%r = getelementptr nuw i8, ptr null, i64 %j|ret ptr %r",
        ),
    ] {
        let verdict = pair(header, source, target);
        assert_ne!(verdict.name(), "wrong", "{source}: {verdict}");
    }
}

#[test]
fn a_pipeline_on_unoptimised_code_is_proved() {
    let text = "declare void @show(ptr)\ndefine i32 @src(i32 %n, ptr %p) {\n%a = alloca i32\n%b = alloca ptr\n%shown = alloca i32
        store i32 %n, ptr %a\nstore ptr %p, ptr %b\nstore i32 %n, ptr %shown\ncall void @show(ptr %shown)\n%x = load i32, ptr %a
        %c = icmp sgt i32 %x, 0\nbr i1 %c, label %then, label %end\nthen:\n%q = load ptr, ptr %b\n%at = getelementptr inbounds i32, ptr %q, i32 %x
        %v = load i32, ptr %at\n%w = add nsw i32 %v, 0\nstore i32 %w, ptr %a\nbr label %end\nend:\n%r = load i32, ptr %a\nret i32 %r\n}";
    assert_eq!(check_text(text, "clean-up").name(), "proved");
}
