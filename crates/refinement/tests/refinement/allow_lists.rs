//! What the encoding does not model prevents "proved", and what the source leaves open prevents "wrong".

use phiddle_refinement::{CheckResult, Verdict};

use crate::{NO_UNDEF, check_with, format_pair};

const PRELUDE: &str = r#"@g = global i8 0
@one = private unnamed_addr constant [2 x i8] c"a\00"
@other = private unnamed_addr constant [2 x i8] c"a\00"
@format = private constant [3 x i8] c"%p\00"
declare void @f()
declare i8 @take(ptr)
declare void @set(ptr) nounwind willreturn memory(argmem: write)
declare i8 @pure(i8) nounwind willreturn memory(none)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @printf(ptr, ...)"#;

/// A header may be two, with ` -> ` between the source's and the target's.
fn check_pair(header: &str, source: &str, target: &str) -> CheckResult {
    let headers = header.split_once(" -> ").unwrap_or((header, header));
    check_with(&format_pair(PRELUDE, headers.into(), [source, target]), "", NO_UNDEF, 100.0)
}

#[test]
fn unmodelled_constructs_prevent_a_proof() {
    let (call, load) = ("call void @f()|ret void", "%v = load i8, ptr %p|ret i8 %v");
    let divide = "%r = fdiv float 1.0, %x|ret float %r";
    for (header, source, target) in [
        ("void @() -> fastcc void @()", call, call),
        ("void @() -> void @() naked", "ret void", "ret void"),
        ("void @() -> void @() gc \"shadow-stack\"", call, call),
        ("void @() -> void @() \"no-such-attribute\"", call, call),
        ("void @() convergent -> void @()", call, call),
        ("float @(float %x) -> float @(float %x) \"no-nans-fp-math\"=\"true\"", divide, divide),
        ("float @(float %x) -> float @(float %x) denormal_fpenv(preservesign)", divide, divide),
        (
            "b8 @(b8 %x)",
            "%i = bitcast b8 %x to i8|%r = bitcast i8 %i to b8|ret b8 %x",
            "%i = bitcast b8 %x to i8|%r = bitcast i8 %i to b8|ret b8 %r",
        ),
        ("float @(i8 %x)", "%r = sitofp i8 %x to float|ret float %r", "%r = sitofp nsz i8 %x to float|ret float %r"),
        ("void @()", "call void @f() nobuiltin|ret void", call),
        ("void @()", "call void @f() convergent|ret void", call),
        ("void @()", call, "call void @f() nounwind|ret void"),
        ("void @()", call, "call fastcc void @f()|ret void"),
        ("void @()", call, "call void @f() [\"deopt\"()]|ret void"),
        ("void @()", call, "call void @f(), !callees !{ptr @take}|ret void"),
        ("void @()", "call void @f(), !no.such.kind !{}|ret void", call),
        ("i8 @(ptr %p)", load, "%v = load i8, ptr %p, !invariant.load !{}|ret i8 %v"),
        ("void @(ptr %p)", "store i1 true, ptr %p|ret void", "store i8 1, ptr %p|ret void"),
        ("void @(ptr %p)", "store i1 false, ptr %p|ret void", "store i2 0, ptr %p|ret void"),
        ("void @(ptr %p)", "store i8 0, ptr %p|ret void", "store i4 0, ptr %p|ret void"),
        ("i1 @(float nofpclass(nan) %x)", "ret i1 false", "%c = fcmp false float %x, %x|ret i1 %c"),
        ("i8 @(ptr writeonly %p)", "%u = load i8, ptr %p|ret i8 0", "%v = load i8, ptr %p, !noundef !{}|ret i8 0"),
        (
            "void @(ptr %p, ptr %q)",
            "call void @llvm.memmove(ptr %p, ptr %q, i64 1, i1 false)|ret void",
            "call void @llvm.memmove(ptr %p, ptr %q, i64 1, i1 false) memory(none)|ret void",
        ),
        (
            "i8 @()",
            "%a = alloca i8|store i8 1, ptr %a|call void @set(ptr %a)|%v = load i8, ptr %a|ret i8 %v",
            "%a = alloca i8|call void @set(ptr %a)|%v = load i8, ptr %a|ret i8 %v",
        ),
        (
            "void @()",
            "%a = alloca i8|call void @set(ptr %a)|ret void",
            "%a = alloca i8|call void @llvm.lifetime.end(ptr %a)|call void @set(ptr %a)|ret void",
        ),
        (
            "void @()",
            "%a = alloca i8|call void @llvm.memset(ptr %a, i8 0, i64 1, i1 false)|ret void",
            "%a = alloca i8|tail call void @llvm.memset(ptr %a, i8 0, i64 1, i1 false)|ret void",
        ),
        ("i8 @()", "ret i8 0", "%a = call i8 @pure(i8 0)|%b = call i8 @pure(i8 0)|%r = sub i8 %a, %b|ret i8 %r"),
        (
            "i1 @(ptr %p)",
            "%a = call i1 @llvm.is.constant(ptr %p)|ret i1 false",
            "%a = call i1 @llvm.is.constant(ptr %p)|%b = call i1 @llvm.is.constant(ptr %p)|%r = xor i1 %a, %b|ret i1 %r",
        ),
    ] {
        let verdict = check_pair(header, source, target);
        assert_ne!(verdict.name(), "proved", "{header}: {source} against {target}");
    }
}

#[test]
fn modelled_constructs_are_proved() {
    let tag = "!tbaa !{!\"int\", !{!\"root\"}}";
    for (header, source, target) in [
        ("void @()", "call void @f() nounwind cold|ret void", "call void @f()|ret void"),
        ("i8 @(ptr %p)", &*format!("%v = load i8, ptr %p, {tag}|ret i8 %v"), "%v = load i8, ptr %p|ret i8 %v"),
        ("i1 @(float nofpclass(nan) %x)", "%c = fcmp ord float %x, 0.0|ret i1 %c", "ret i1 true"),
        (
            "i1 @(half %x)",
            "%c = call i1 @llvm.is.fpclass(half %x, i32 28)|ret i1 %c",
            "%c = fcmp olt half %x, 0.0|ret i1 %c",
        ),
        (
            "float @(float %x, float %y)",
            "%a = fadd float %x, %y|%b = fadd float %y, %x|%r = fmul float %a, %b|ret float %r",
            "%a = fadd float %x, %y|%r = fmul float %a, %a|ret float %r",
        ),
        (
            "i8 @()",
            "%a = call i8 @pure(i8 0)|%b = call i8 @pure(i8 0)|%r = sub i8 %a, %b|ret i8 %r",
            "%a = call i8 @pure(i8 0)|ret i8 0",
        ),
        (
            "i8 @()",
            "%a = alloca i8|call void @llvm.lifetime.start(ptr %a)|call void @llvm.lifetime.end(ptr %a)|%v = load i8, ptr %a|ret i8 %v",
            "ret i8 poison",
        ),
    ] {
        let verdict = check_pair(header, source, target);
        assert_eq!(verdict.name(), "proved", "{header}: {source} against {target}: {verdict}");
    }
}

#[test]
fn what_the_source_leaves_open_prevents_a_counterexample() {
    for (header, source, target) in [
        ("i8 @()", "%r = call i8 @take(ptr @one)|ret i8 %r", "%r = call i8 @take(ptr @other)|ret i8 %r"),
        (
            "i8 @(ptr %p)",
            "%a = alloca i8|call void @llvm.memcpy(ptr %a, ptr %p, i64 1, i1 false)|%r = call i8 @take(ptr byval(i8) %a)|ret i8 %r",
            "%r = call i8 @take(ptr byval(i8) align 1 %p)|ret i8 %r",
        ),
        ("void @()", "call void @f() memory(none)|ret void", "call void @f()|ret void"),
        ("void @()", "call void @f() inaccessiblememonly|ret void", "call void @f()|ret void"),
        ("i32 @(ptr %p)", "ret i32 0", "%r = call i32 @memcmp(ptr %p, ptr poison, i64 0)|ret i32 0"),
        (
            "void @()",
            "%a = alloca i8|%b = alloca i8|%n = call i32 (ptr, ...) @printf(ptr @format, ptr %b)|ret void",
            "%b = alloca i8|%n = call i32 (ptr, ...) @printf(ptr @format, ptr %b)|ret void",
        ),
        ("i8 @(ptr byval(i8) %p)", "ret i8 0", "store i8 9, ptr %p|ret i8 0"),
        ("i8 @(ptr dead_on_return %p)", "store i8 9, ptr %p|ret i8 0", "ret i8 0"),
        (
            "i8 @(ptr initializes((0, 1)) %p)",
            "%v = load i8, ptr %p|store i8 0, ptr %p|ret i8 %v",
            "store i8 0, ptr %p|ret i8 77",
        ),
        ("i8 @(i8 %x) speculatable", "%r = udiv i8 1, %x|ret i8 %r", "ret i8 poison"),
        ("i8 @(ptr %p)", "%v = load i8, ptr %p, !no.such.kind !{}|ret i8 %v", "ret i8 0"),
        ("float @()", "%r = fdiv float 0.0, 0.0|ret float %r", "ret float 0xFFF8000000000000"),
        ("float @()", "%r = fdiv float 0.0, 0.0|ret float %r", "ret float 0x7FF8000000000000"),
        ("i8 @()", "%r = select i1 undef, i8 poison, i8 1|ret i8 %r", "ret i8 poison"),
        ("i8 @()", "%r = sdiv i8 undef, -1|ret i8 %r", "unreachable"),
        ("void @()", "ret void", "%v = load volatile i8, ptr null|ret void"),
        ("i8 @(ptr %p)", "store i4 -1, ptr %p|%v = load i8, ptr %p|ret i8 %v", "store i4 -1, ptr %p|ret i8 -1"),
    ] {
        let verdict = check_pair(header, source, target);
        assert_ne!(verdict.name(), "wrong", "{header}: {source} against {target}: {verdict}");
    }
}

#[test]
fn the_sides_of_a_counterexample_print_differently() {
    let masked = |bits| format!("%u = and i8 undef, 1|%r = or i8 %u, {bits}|ret i8 %r");
    for (header, source, target) in [
        ("float @()", "ret float 0x7FF8000000000000", "ret float 0xFFF8000000000000"),
        ("i8 @()", &masked(2), &masked(4)),
        (
            "<40 x i8> @()",
            "ret <40 x i8> zeroinitializer",
            "%r = insertelement <40 x i8> zeroinitializer, i8 1, i8 39|ret <40 x i8> %r",
        ),
    ] {
        let Verdict::Wrong(example) = check_pair(header, source, target).verdict else {
            panic!("{source} is not refuted")
        };
        assert_ne!(example.source.to_string(), example.target.to_string());
    }
}

#[test]
fn a_difference_that_no_run_confirms_is_no_agreement() {
    let spin = "%c = icmp eq i8 %x, 3|br i1 %c, label %l, label %e|l:|br label %l|e:|ret i8 0";
    let load = "%v = load i8, ptr @g|ret i8 %v";
    for (source, target, expected) in
        [("ret i8 0", spin, "the target does not terminate"), (load, "ret i8 0", "did not reproduce")]
    {
        let verdict = check_pair("i8 @(i8 noundef %x)", source, target);
        assert!(verdict.name() == "unknown" && verdict.to_string().contains(expected), "{verdict}");
    }
}
