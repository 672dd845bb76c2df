//! The rules of attributes, metadata, provenance, lifetimes and the C library. Each violation is paired with a program
//! that differs from it in one place and is well defined.

mod support;

use phiddle_interpreter::{Interpreter, Limits, Options, Termination};
use support::{options, printed, run};

const PRELUDE: &str = r#"
@g = global i64 0
@k = constant i32 7
@cell = global ptr null
@stdout = external global ptr
declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
declare i64 @fwrite(ptr, i64, i64, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @strncmp(ptr, ptr, i64)
declare ptr @strcpy(ptr, ptr)
declare ptr @strchr(ptr, i32)
declare i32 @atoi(ptr)
define void @set(ptr %p) { store i32 1, ptr %p; ret void }
define i32 @five() { ret i32 5 }
define float @negate(float %x) { %y = fneg float %x; ret float %y }
define float @one(float %x) { ret float 1.0 }
define void @use(i1 %c) { br i1 %c, label %a, label %a; a: ret void }
define void @use32(i32 %x) { %c = icmp eq i32 %x, 0; call void @use(i1 %c); ret void }
define void @usef(float %x) { %c = fcmp ord float %x, 0.0; call void @use(i1 %c); ret void }
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"int", !1, i64 0}
!10 = !{!1, !1, i64 0}
!20 = !{!2, !2, i64 0}
!30 = !{!3, !3, i64 0}
!40 = !{!4, !4, i64 0}
"#;

/// Runs `@main` with the instructions `body`, after the definitions `definitions`. A `;` separates lines.
fn run_main(definitions: &str, body: &str) -> Interpreter {
    let text = format!("{definitions}\n{PRELUDE}define i32 @main() {{\nentry:\n{body}\nret i32 0\n}}\n");
    run(&text.replace("; ", "\n").replace(" }\n", "\n}\n"), options("main", &[])).1
}

/// `text` with the alternative `index` of each `«invalid¦valid»`.
fn select_variant(text: &str, index: usize) -> String {
    let parts = text.split(['«', '»']).enumerate();
    parts.map(|(position, part)| if position % 2 == 1 { part.split('¦').nth(index).unwrap() } else { part }).collect()
}

/// Each case is definitions, a body, and a part of the report for the invalid variant.
fn assert_violations(cases: &[(&str, &str, &str)]) {
    for &(definitions, body, expected) in cases {
        let [invalid, valid] = [0, 1].map(|it| run_main(&select_variant(definitions, it), &select_variant(body, it)));
        let message = invalid.reports().first().map(|report| &*report.message).unwrap_or_default();
        assert!(message.contains(expected), "{definitions}\n{body}\n{message} {:?}", invalid.termination());
        assert_well_defined(&valid, &format!("{definitions}\n{body}"));
    }
}

fn assert_well_defined(interpreter: &Interpreter, context: &str) {
    let is_success = matches!(interpreter.termination(), Some(Termination::Returned { status: 0, .. }));
    assert!(
        is_success && interpreter.reports().is_empty(),
        "{context}\n{:?} {:?}",
        interpreter.termination(),
        interpreter.reports()
    );
}

#[test]
fn value_constraints_make_poison() {
    let poison = "branch on poison";
    assert_violations(&[
        ("", "%x = call i32 @five(), !range !{i32 0, i32 «2¦6»}; call void @use32(i32 %x)", poison),
        (
            "define range(i128 0, «18446744073709551616¦18446744073709551617») i128 @f() { ret i128 18446744073709551616 }",
            "%x = call i128 @f(); %y = trunc i128 %x to i32; call void @use32(i32 %y)",
            poison,
        ),
        (
            "",
            "br label %b; b: %x = phi «nnan¦ninf» float [ 0x7FF8000000000000, %entry ]; call void @usef(float %x)",
            poison,
        ),
        (
            "",
            "%s = select «ninf¦nnan» i1 true, [1 x float] [float 0x7FF0000000000000], [1 x float] zeroinitializer; \
             %x = extractvalue [1 x float] %s, 0; call void @usef(float %x)",
            poison,
        ),
        ("", "%x = call «nnan¦ninf» float @negate(float 0x7FF8000000000000); call void @usef(float %x)", poison),
        ("", "%x = call «nnan¦ninf» float @one(float 0x7FF8000000000000); call void @usef(float %x)", poison),
        (
            "",
            "%x = call «nnan¦ninf» float @llvm.vector.reduce.fmin.v2f32(<2 x float> <float 1.0, float 0x7FF8000000000000>); \
             call void @usef(float %x)",
            poison,
        ),
        ("", "%x = call nofpclass(«nzero¦pzero») float @negate(float 0.0); call void @usef(float %x)", poison),
        ("", "call void @usef(float nofpclass(«norm¦sub») 1.0)", poison),
    ]);
}

#[test]
fn call_attributes_are_enforced() {
    assert_violations(&[
        ("", "call void @set(ptr dereferenceable(«9¦8») @g)", "`dereferenceable` argument does not point to 9 bytes"),
        ("define void @f(ptr dereferenceable«¦_or_null»(1) %p) { ret void }", "call void @f(ptr null)", "null pointer"),
        (
            "define dereferenceable(4) ptr @f(ptr %p) { %a = alloca i32; ret ptr «%a¦%p» }",
            "%a = alloca i32; %p = call ptr @f(ptr %a)",
            "`dereferenceable` result",
        ),
        (
            "",
            "store ptr @k, ptr @cell; %p = load ptr, ptr @cell, !dereferenceable !{i64 «5¦4»}",
            "`dereferenceable` load",
        ),
        ("define void @f() «noreturn¦nounwind» { ret void }", "call void @f()", "`noreturn`"),
        ("", "call i32 @putchar(i32 65) «noreturn¦nounwind»", "`noreturn`"),
        ("define i32 @f(i32 returned %x) { ret i32 «0¦%x» }", "call i32 @f(i32 1)", "`returned`"),
        ("", "call void @llvm.assume(i1 true) [\"nonnull\"(ptr «null¦@g»)]", "\"nonnull\""),
        ("", "call void @llvm.assume(i1 true) [\"noundef\"(i32 «undef¦1»)]", "\"noundef\""),
        ("", "%a = alloca i8, align 8; call void @llvm.assume(i1 true) [\"align\"(ptr %a, i64 «16¦8»)]", "\"align\""),
        (
            "",
            "%p = getelementptr i8, ptr @g, i64 3; call void @llvm.assume(i1 true) [\"align\"(ptr %p, i64 8, i64 «2¦3»)]",
            "\"align\"",
        ),
        ("", "call void @llvm.assume(i1 true) [\"dereferenceable\"(ptr @k, i64 «8¦4»)]", "8 bytes"),
        ("", "call void @llvm.assume(i1 true) [\"separate_storage\"(ptr @g, ptr «@g¦@k»)]", "separate_storage"),
    ]);
}

#[test]
fn memory_effects_are_enforced() {
    let (call, effects) = ("call void @f(ptr @g)", "violates `memory(…)`");
    assert_violations(&[
        ("define void @f(ptr %p) memory(«read¦write») { store i32 0, ptr @g; ret void }", call, effects),
        ("define void @f(ptr %p) memory(none) { load i32, ptr «@g¦@k»; ret void }", call, effects),
        ("define void @f(ptr %p) memory(argmem: write) { store i32 0, ptr «@g¦%p»; ret void }", call, effects),
        ("define void @f(ptr %p) readnone { %a = alloca i32; call void @set(ptr «@g¦%a»); ret void }", call, effects),
        (
            "define void @«helper¦calloc»() { store i32 0, ptr @g; ret void }\n\
             define void @f(ptr %p) memory(inaccessiblemem: readwrite) { call void @«helper¦calloc»(); ret void }",
            call,
            effects,
        ),
        ("", "call void @set(ptr @g) memory(argmem: «read¦readwrite»)", "no write of `@g`"),
        ("define void @f(ptr readonly %p) { call void @set(ptr «%p¦@g»); ret void }", call, "`readonly`"),
        ("define void @f(ptr «readnone¦readonly» %p) { load i8, ptr %p; ret void }", call, "`readnone`"),
        (
            "define void @f(ptr readonly %p) { %q = call ptr @strchr(ptr «%p¦@g», i32 0); store i8 0, ptr %q; ret void }",
            call,
            "`readonly`",
        ),
        (
            "define void @f(ptr %p) memory(«read¦inaccessiblemem: write») { call i32 @putchar(i32 65); ret void }",
            call,
            "output violates",
        ),
        (
            "define void @f(ptr writeonly %p) { store «i16¦i32» 0, ptr %p; %x = load i32, ptr %p; call void @use32(i32 %x); ret void }",
            call,
            "branch on poison",
        ),
    ]);
    for definition in [
        // An argument is still `argmem` after a trip through memory or through an integer.
        "define void @f(ptr %p) memory(argmem: write) { %a = alloca [2 x ptr]; store ptr %p, ptr %a; \
         %q = load ptr, ptr %a; call void @set(ptr %q); ret void }",
        "define void @f(ptr %p) memory(argmem: write) { %i = ptrtoint ptr %p to i64; %q = inttoptr i64 %i to ptr; \
         store i8 0, ptr %q; ret void }",
        // A restriction ends with its call.
        "define ptr @id(ptr readnone %p) memory(none) { ret ptr %p }\n\
         define void @f(ptr %p) { %q = call ptr @id(ptr %p); store i8 0, ptr %q; ret void }",
    ] {
        assert_well_defined(&run_main(definition, call), definition);
    }
}

#[test]
fn noalias_is_enforced() {
    let (call, expected) = ("call void @f(ptr @g, ptr @g)", "violates `noalias`");
    let define = |body| format!("define void @f(ptr noalias %p, ptr %q) {{ {body}; ret void }}");
    for body in [
        "store i32 0, ptr %p; load i32, ptr «%q¦%p»",
        "load i32, ptr %q; «store i32 0¦load i32», ptr %p",
        "load i32, ptr %p; call void @set(ptr «@g¦%p»)",
        "%r = getelementptr i8, ptr %q, i64 «3¦4»; store i32 0, ptr %p; store i8 0, ptr %r",
        "store ptr %p, ptr @cell; %r = load ptr, ptr @cell; store i8 0, ptr %p; store i8 0, ptr «%q¦%r»",
        "%r = select i1 «false¦true», ptr %p, ptr %q; %s = freeze ptr %r; store i8 0, ptr %s; load i8, ptr %p",
        "%r = call ptr @llvm.ptrmask.p0.i64(ptr «%q¦%p», i64 -4); store i8 0, ptr %r; load i8, ptr %p",
        "call void @llvm.memset.p0.i64(ptr «%q¦%p», i8 0, i64 8, i1 false); load i8, ptr %p",
    ] {
        assert_violations(&[(&define(body), call, expected)]);
    }
    let recursive = "define void @f(ptr noalias %p, i32 %n) { store i32 %n, ptr %p; %c = icmp eq i32 %n, 0; \
        br i1 %c, label %a, label %b; b: %m = sub i32 %n, 1; call void @f(ptr %p, i32 %m); br label %a; \
        a: load i32, ptr %p; ret void }";
    assert_well_defined(&run_main(recursive, "call void @f(ptr @g, i32 100); store i32 0, ptr @g"), recursive);
}

#[test]
fn tbaa_is_enforced() {
    let expected = "as `float`, but that was stored as `int`";
    assert_violations(&[
        ("", "store i32 0, ptr @g, !tbaa !20; load float, ptr @g, !tbaa «!30¦!10»", expected),
        ("", "%a = alloca i32; store i32 0, ptr %a, !tbaa !20; load i32, ptr %a, !tbaa «!30¦!40»", expected),
        (
            "",
            "store i32 0, ptr @g, !tbaa !20; store i32 0, ptr @g«, !tbaa !20¦»; load float, ptr @g, !tbaa !30",
            expected,
        ),
        (
            "",
            "store i32 0, ptr @g, !tbaa !20; call void @llvm.memset.p0.i64(ptr @g, i8 0, i64 «3¦4», i1 false); \
             load float, ptr @g, !tbaa !30",
            expected,
        ),
    ]);
}

#[test]
fn pointers_keep_their_provenance() {
    let distance = "%a = alloca i32; %b = alloca i32; %i = ptrtoint ptr %a to i64; %j = ptrtoint ptr %b to i64; \
        %d = sub i64 %j, %i; %n = sub i64 0, %d; %p = getelementptr i8, ptr %a, i64 %d";
    for layout in ["", "target datalayout = \"p:32:32\""] {
        for rest in [
            "%q = inttoptr i64 %j to ptr; store i32 0, ptr «%p¦%q»",
            "%q = getelementptr i8, ptr %p, i64 «0¦%n»; call void @set(ptr %q)",
            "store ptr %p, ptr @cell; %r = load ptr, ptr @cell; %q = getelementptr i8, ptr %r, i64 «0¦%n»; load i8, ptr %q",
            "%w = inttoptr i64 %j to ptr; %q = getelementptr i8, ptr %w, i64 %n; store i32 0, ptr «%p¦%q»",
            "%q = getelementptr i8, ptr «null¦%a», i64 «%i¦0»; store i32 0, ptr %q",
        ] {
            assert_violations(&[(layout, &format!("{distance}; {rest}"), "but the pointer is based on")]);
        }
        let churn = "%p = call ptr @malloc(i64 4); call void @free(ptr %p); br label %loop; \
            loop: %i = phi i32 [ 0, %entry ], [ %j, %next ]; %q = call ptr @malloc(i64 4); store i8 0, ptr %q; \
            %j = add i32 %i, 1; %c = icmp eq ptr %q, %p; %e = icmp eq i32 %j, 40000; %stop = or i1 %c, %e; \
            br i1 %stop, label %done, label %next; next: call void @free(ptr %q); br label %loop; done: load i8, ptr «%p¦%q»";
        assert_violations(&[(layout, churn, "use after free")]);
    }
    let masked = "%a = alloca i32; %p = call ptr @llvm.ptrmask.p0.i32(ptr %a, i32 -4); store i32 0, ptr %p";
    assert_well_defined(&run_main("target datalayout = \"p:64:64:64:32\"", masked), masked);
}

#[test]
fn lifetimes_alignment_and_padding_are_tracked() {
    let (start, end) = ("call void @llvm.lifetime.start.p0(ptr %a)", "call void @llvm.lifetime.end.p0(ptr %a)");
    let copy = "call void @llvm.memcpy.p0.p0.i64(ptr @g, ptr %a, i64 4, i1 false)";
    assert_violations(&[
        (
            "",
            &format!("%a = alloca i32; {start}; {end}; %x = load i32, ptr %a; call void @use32(i32 «%x¦0»)"),
            "on poison",
        ),
        (
            "",
            &format!("%a = alloca i32; {end}; {copy}; %x = load i32, ptr @g; call void @use32(i32 «%x¦0»)"),
            "on poison",
        ),
        ("", &format!("%a = alloca i32; «store i32 0¦load i32», ptr %a; {start}"), "before its `llvm.lifetime.start`"),
        ("", "%a = alloca [8 x i8], align «1¦8»; store i64 1, ptr %a, align 8", "`align 8`"),
        ("", "%a = alloca i32, align 4; store i32 1, ptr %a, align «8¦4»", "`align 8`"),
        ("@h = global [«4¦20» x i8] zeroinitializer", "load i32, ptr @h", "`align 4`"),
        (
            "define void @f(ptr byval(i64) align «4¦8» %p) { load i8, ptr %p, align 8; ret void }",
            "call void @f(ptr byval(i64) @g)",
            "`align 8`",
        ),
        ("@h = global i32 0, align «2¦4»", "load i32, ptr @h", "`align 4`"),
        ("", "%p = call ptr @malloc(i64 64); store i8 0, ptr %p, align «32¦16»", "`align 32`"),
        ("", "cmpxchg ptr «@k¦@g», i32 1, i32 2 seq_cst seq_cst", "constant"),
        (
            "",
            "store «{ i8, i32 } { i8 1, i32 2 }¦<{ i8, i32 }> zeroinitializer», ptr @g; %x = load i32, ptr @g; \
             %y = lshr i32 %x, 8; call void @use32(i32 %y)",
            "branch on `undef`",
        ),
    ]);
}

#[test]
fn arithmetic_bounds_undefined_bits() {
    for operation in [
        "add i32 %bit, 2",
        "sub i32 7, %bit",
        "mul i32 %bit, 5",
        "urem i32 undef, 6",
        "udiv i32 undef, 1073741824",
        "call i32 @llvm.umin.i32(i32 undef, i32 7)",
    ] {
        let body =
            format!("%bit = and i32 undef, 1; %x = {operation}; %c = icmp ult i32 %x, «%x¦8»; call void @use(i1 %c)");
        assert_violations(&[("", &body, "branch on `undef`")]);
    }
}

#[test]
fn library_calls_are_checked() {
    let format = |text: &str| format!("@f = constant [{} x i8] c\"{text}\\00\"", text.len() + 1);
    let print = |argument: &str| format!("call i32 (ptr, ...) @printf(ptr @f, {argument})");
    let windows = format!("target triple = \"x86_64-pc-windows-gnu\"\n{}", format("%ld"));
    assert_violations(&[
        (&format("%d"), &print("«double 1.5¦i32 1»"), "`double` where its format expects `i32`"),
        (&format("%d"), &print("«i64¦i32» 1"), "`i64` where its format expects `i32`"),
        (&format("%f"), &print("«i64 1¦double 1.0»"), "expects `double`"),
        (&format("%f"), &print("«float¦double» 1.0"), "expects `double`"),
        (&format("%*zu"), &print("i32 1, «i32¦i64» 1"), "expects `i64`"),
        (&windows, &print("«i64¦i32» -1"), "expects `i32`"),
        (&format("2147483648"), "%p = getelementptr i8, ptr @f, i64 «0¦1»; call i32 @atoi(ptr %p)", "cannot represent"),
        (
            "",
            "store i64 97, ptr @g; %p = getelementptr i8, ptr @g, i64 «1¦2»; call ptr @strcpy(ptr %p, ptr @g)",
            "overlap",
        ),
        ("@s = constant [1 x i8] c\"«\\07¦a»\"", "call i32 @strncmp(ptr @s, ptr @k, i64 3)", "out of bounds"),
        (
            "",
            "%a = alloca i32; store i8 «7¦8», ptr %a; %r = call i32 @memcmp(ptr %a, ptr @k, i64 4); call void @use32(i32 %r)",
            "uninitialised",
        ),
        (
            "",
            "%p = call ptr @malloc(i64 1); %q = call ptr @realloc(ptr %p, i64 «0¦1»); store i8 0, ptr %q",
            "null pointer",
        ),
    ]);
    assert_eq!(printed(&run_main(&windows, &print("i32 -1"))), "-1");
    let write = "%s = alloca { i8, i16 }; store { i8, i16 } { i8 65, i16 16962 }, ptr %s; %o = load ptr, ptr @stdout; \
        %a = call i64 @fwrite(ptr %s, i64 4, i64 1, ptr %o); %b = call i64 @fwrite(ptr null, i64 0, i64 5, ptr %o)";
    let interpreter = run_main(&format("%lu %lu"), &format!("{write}; {}", print("i64 %a, i64 %b")));
    assert_well_defined(&interpreter, write);
    assert_eq!(printed(&interpreter), "A\0BB1 0");
}

#[test]
fn floating_point_follows_denormal_modes_and_signalling_nans() {
    let (tiny, signalling) = ("double 0x8000000000000001", "double 0x7FF4000000000000");
    for (mode, instruction, expected) in [
        ("ieee", format!("fmul {tiny}, 2.0"), 0x8000_0000_0000_0002_u64),
        ("ieee,preserve-sign", format!("fmul {tiny}, 1.0e300"), 1 << 63),
        ("ieee,positive-zero", format!("call double @llvm.canonicalize.f64({tiny})"), 0),
        ("preserve-sign,ieee", format!("fmul {tiny}, 2.0"), 1 << 63),
        ("preserve-sign", format!("call double @llvm.fabs.f64({tiny})"), 1),
        ("ieee", format!("call double @llvm.minnum.f64({signalling}, double 1.0)"), 0x7FFC << 48),
        ("ieee", format!("call double @llvm.maxnum.f64(double 1.0, {signalling})"), 0x7FFC << 48),
        ("ieee", format!("call double @llvm.minimumnum.f64({signalling}, double 1.0)"), 0x3FF0 << 48),
    ] {
        let body = format!("%x = {instruction}\n%r = bitcast double %x to i64\nret i64 %r");
        let interpreter =
            run(&format!("define i64 @f() \"denormal-fp-math\"=\"{mode}\" {{\n{body}\n}}"), options("f", &[])).1;
        let Some(Termination::Returned { value, .. }) = interpreter.termination() else {
            panic!("{instruction}: {:?}", interpreter.termination())
        };
        assert_eq!(value, &Some(format!("i64 {}", expected as i64)), "{mode}: {instruction}");
    }
}

#[test]
fn memory_of_the_target_is_unsupported() {
    for (attribute, access) in [
        ("null_pointer_is_valid", "load i32, ptr null"),
        ("null_pointer_is_valid", "%p = getelementptr inbounds i8, ptr null, i64 8\nstore i8 0, ptr %p"),
        ("", "load i32, ptr addrspace(1) null"),
        ("", "store volatile i32 0, ptr inttoptr (i64 4096 to ptr)"),
    ] {
        let interpreter = run(&format!("define void @f() {attribute} {{\n{access}\nret void\n}}"), options("f", &[])).1;
        assert!(
            matches!(interpreter.termination(), Some(Termination::Unsupported(_))),
            "{access}: {:?}",
            interpreter.reports()
        );
    }
}

#[test]
fn frames_count_against_the_memory_limit() {
    let limits = Limits { memory: 1 << 20, depth: usize::MAX, ..Limits::default() };
    let interpreter = run("define void @f() {\ncall void @f()\nret void\n}", Options { limits, ..options("f", &[]) }).1;
    assert_eq!(
        interpreter.termination(),
        Some(&Termination::Limit("out of memory: the run needs more than 1 MiB".into()))
    );
    assert!(interpreter.steps() <= 1 << 16, "{}", interpreter.steps());
}

#[test]
fn byte_types_keep_poison_and_provenance() {
    let half = "store i8 1, ptr @g; %h = getelementptr i8, ptr @g, i64 1; store i8 poison, ptr %h";
    let test = "%x = load i8, ptr @cell; %y = zext i8 %x to i32; call void @use32(i32 %y)";
    let stray = "%a = alloca i32; %b = alloca i32; %i = ptrtoint ptr %a to i64; %j = ptrtoint ptr %b to i64; \
        %d = sub i64 %j, %i; %p = getelementptr i8, ptr %a, i64 «%d¦0»";
    assert_violations(&[
        (
            "",
            &format!(
                "{half}; %v = load «i16¦b16», ptr @g; %w = select i1 true, «i16¦b16» %v, «i16¦b16» 0; br label %n; \
                 n: %z = phi «i16¦b16» [ %w, %entry ]; store «i16¦b16» %z, ptr @cell; {test}"
            ),
            "branch on poison",
        ),
        (
            "",
            &format!(
                "{half}; %v = load b16, ptr @g; %f = freeze b16 %v; %w = bitcast b16 «%v¦%f» to i16; store i16 %w, ptr @cell; {test}"
            ),
            "branch on poison",
        ),
        (
            "",
            "%v = bitcast <8 x i1> <i1 1, i1 poison, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0> to b8; \
             %w = bitcast b8 %v to <8 x i1>; %c = extractelement <8 x i1> %w, i32 «1¦0»; call void @use(i1 %c)",
            "branch on poison",
        ),
        (
            "",
            &format!(
                "{stray}; %v = bitcast ptr %p to b64; %f = freeze b64 %v; %w = bitcast b64 %f to <8 x b8>; \
                 store <8 x b8> %w, ptr @cell, align 8; %q = load ptr, ptr @cell; store i8 0, ptr %q"
            ),
            "but the pointer is based on",
        ),
    ]);
}

#[test]
fn constructs_of_llvm_23_compute_their_values() {
    let rmw = |operation: &str, ty: &str, [old, operand]: [&str; 2]| {
        format!(
            "%p = alloca {ty}, align 16; store {ty} {old}, ptr %p; atomicrmw {operation} ptr %p, {ty} {operand} monotonic; \
             %r = load i32, ptr %p"
        )
    };
    for (layout, body, expected) in [
        ("e", "%r = bitcast b32 -2 to i32".to_owned(), -2),
        ("E", "%p = alloca i32; store b32 258, ptr %p; %r = load i32, ptr %p".into(), 258),
        ("E", "%r = bitcast <2 x b16> <b16 1, b16 2> to i32".into(), 0x1_0002),
        ("e", "%r = call i32 @llvm.clmul.i32(i32 3, i32 7)".into(), 9),
        ("e", "%r = call i32 @llvm.pdep.i32(i32 5, i32 240)".into(), 80),
        ("e", "%r = call i32 @llvm.pext.i32(i32 85, i32 240)".into(), 5),
        ("e", "%c = fcmp oeq float f0x00000001, 0.0; %r = zext i1 %c to i32".into(), 1),
        ("e", "%c = fcmp oeq double f0x0000000000000001, 0.0; %r = zext i1 %c to i32".into(), 0),
        ("e", rmw("elementwise uinc_wrap", "<2 x i16>", ["<i16 5, i16 1>", "splat (i16 5)"]), 0x2_0000),
        ("e", rmw("fmaximumnum", "float", ["+qnan", "2.0"]), 0x4000_0000),
    ] {
        let text = format!(
            "target datalayout = \"{layout}\"; define i32 @f() denormal_fpenv(float: preservesign) {{; {body}; ret i32 %r; }}"
        );
        let interpreter = run(&text.replace("; ", "\n"), options("f", &[])).1;
        assert!(
            matches!(interpreter.termination(), Some(&Termination::Returned { status, .. }) if status == expected),
            "{body}: {:?}",
            interpreter.termination()
        );
    }
    let identity = run("define b16 @f(b16 %x) {\nret b16 %x\n}", options("f", &["-300"])).1;
    assert_eq!(identity.termination(), Some(&Termination::Returned { value: Some("b16 -300".into()), status: 0 }));
    assert!(matches!(run_main("", "bitcast ptr @g to b32").termination(), Some(Termination::Unsupported(_))));
}

#[test]
fn the_first_function_is_held_to_its_parameter_attributes() {
    for (argument, report_count) in [("poison", 1), ("0", 1), ("1", 0)] {
        let interpreter =
            run("define void @f(i8 noundef range(i8 1, 9) %x) {\nret void\n}", options("f", &[argument])).1;
        assert_eq!(interpreter.reports().len(), report_count, "{argument}");
    }
}
