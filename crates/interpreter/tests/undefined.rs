//! Each kind of undefined behaviour, each source of poison, and what must not be mistaken for either.

mod support;

use phiddle_interpreter::{InstLocation, Interpreter, Limits, Options, Termination};
use phiddle_text::Printer;
use phiddle_verify::Document;
use support::{options, printed, run};

const PRELUDE: &str = "@fixed = constant i32 1\n@text = constant [2 x i8] c\"ab\"\n@format = constant [3 x i8] c\"%d\\00\"\n\
    @elsewhere = external global i32\n@toxic = global [2 x i8] poison\n\
    declare ptr @malloc(i64)\ndeclare void @free(ptr)\ndeclare i64 @strlen(ptr)\ndeclare i32 @printf(ptr, ...)\n\
    declare void @launch()\ndeclare void @abort()\n\
    declare i32 @setjmp(ptr)\ndeclare void @longjmp(ptr, i32)\ndeclare void @qsort(ptr, i64, i64, ptr)\n\
    define void @mark(ptr %b) {\n call i32 @setjmp(ptr %b)\n ret void\n}\n\
    define i32 @id(i32 noundef %x) {\n ret i32 %x\n}\ndefine ptr @same(ptr nonnull %p) {\n ret ptr %p\n}\n\
    define ptr @escape() {\n %local = alloca i32\n ret ptr %local\n}\n";

/// A function of these instructions, with `;` between them.
fn function(body: &str) -> String {
    format!("{PRELUDE}define void @f() {{\n{}\nbr label %end\nend:\nret void\n}}\n", body.replace("; ", "\n"))
}

fn text(document: &Document, place: InstLocation) -> String {
    let body = document.module().body(place.function).unwrap();
    Printer::new(document.ctx(), document.module()).enter(place.function, body).inst_text(place.inst)
}

fn ran(body: &str) -> (Document, Interpreter) {
    run(&function(body), options("f", &[]))
}

#[test]
fn undefined_behaviour_is_reported_with_its_cause() {
    // The instructions, a part of the message, and a part of the instruction that is blamed.
    let cases = [
        ("%z = sub i32 1, 1; %r = udiv i32 1, %z", "division by zero", ""),
        ("%r = srem i8 -128, -1", "minimum value", ""),
        ("%p = add nsw i8 127, 1; %r = sdiv i8 1, %p", "division by poison", "add nsw"),
        ("%r = udiv <2 x i128> splat (i128 1), <i128 1, i128 0>", "division by zero", ""),
        ("%b = alloca i64; call void @mark(ptr %b); call void @longjmp(ptr %b, i32 1)", "has returned", ""),
        ("%a = alloca i64; call void @qsort(ptr %a, i64 3, i64 4, ptr @id)", "`qsort` out of bounds", "alloca"),
        ("%a = alloca i64; call void @qsort(ptr %a, i64 2, i64 4, ptr @id)", "mismatched call", ""),
        ("%v = load i8, ptr @toxic; %r = udiv i8 1, %v", "division by poison", ""),
        ("unreachable", "`unreachable`", ""),
        ("%r = load i32, ptr null", "null pointer", ""),
        ("%p = inttoptr i64 123456 to ptr; store i8 0, ptr %p", "invalid address", ""),
        (
            "%a = alloca [4 x i8]; %p = getelementptr i8, ptr %a, i64 4; %r = load i8, ptr %p",
            "1 byte at offset 4 of `%a`, which has 4",
            "alloca",
        ),
        (
            "%a = alloca [4 x i8]; %p = getelementptr inbounds i8, ptr %a, i64 -1; store i8 0, ptr %p",
            "offset -1",
            "alloca",
        ),
        (
            "%a = alloca [4 x i8]; %p = getelementptr inbounds i8, ptr %a, i64 9; %q = getelementptr i8, ptr %p, i64 -9; store i8 0, ptr %q",
            "poison",
            "i64 9",
        ),
        ("%p = call ptr @malloc(i64 4); call void @free(ptr %p); %r = load i8, ptr %p", "freed", "@free"),
        ("%p = call ptr @malloc(i64 4); call void @free(ptr %p); call void @free(ptr %p)", "double free", "@free"),
        ("call void @free(ptr @fixed)", "`malloc` did not return", ""),
        ("%p = call ptr @escape(); store i32 0, ptr %p", "`%local`, whose lifetime has ended", "ret ptr"),
        (
            "%a = alloca i8; call void @llvm.lifetime.end.p0(ptr %a); store i8 0, ptr %a",
            "lifetime has ended",
            "lifetime.end",
        ),
        ("store i32 0, ptr @fixed", "constant", ""),
        ("%a = alloca i64; %p = getelementptr i8, ptr %a, i64 1; store i32 0, ptr %p, align 4", "`align 4`", ""),
        (
            "%a = alloca i1; %c = load i1, ptr %a; br i1 %c, label %end, label %end; x:",
            "branch on an uninitialised value",
            "alloca",
        ),
        (
            "%p = call ptr @malloc(i64 4); %v = load i32, ptr %p; switch i32 %v, label %end []; x:",
            "uninitialised",
            "@malloc",
        ),
        ("%a = alloca i32; %v = load i32, ptr %a, !noundef !{}", "`!noundef`", "alloca"),
        ("%r = call i32 @id(i32 undef)", "`noundef` argument is `undef`", ""),
        ("%r = call i32 @id(i64 1)", "mismatched call", ""),
        ("%r = call fastcc i32 @id(i32 1)", "calling convention", ""),
        ("%r = call i64 @strlen(i32 1)", "mismatched call", ""),
        ("call void null()", "null pointer", ""),
        ("call void @fixed()", "not a function", ""),
        ("%r = call i64 @strlen(ptr @text)", "out of bounds", ""),
        ("%r = call i32 (ptr, ...) @printf(ptr @format)", "more variadic arguments", ""),
        ("call void @llvm.assume(i1 false)", "`llvm.assume`", ""),
        (
            "%a = alloca i64; %b = getelementptr i8, ptr %a, i64 1; call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 4, i1 false)",
            "overlap",
            "",
        ),
        ("indirectbr ptr null, [label %end]; x:", "`indirectbr`", ""),
    ];
    for (body, message, blamed) in cases {
        let (document, interpreter) = ran(body);
        assert_eq!(interpreter.termination(), Some(&Termination::Undefined), "{body}");
        let [report] = interpreter.reports() else { panic!("{body}: {:?}", interpreter.reports()) };
        assert!(report.message.contains(message), "{body}: {}", report.message);
        let found = report.origin.as_ref().map(|blame| text(&document, blame.location)).unwrap_or_default();
        assert!(found.contains(blamed) && found.is_empty() == blamed.is_empty(), "{body}: blames `{found}`");
    }
}

#[test]
fn poison_is_traced_through_memory_to_where_it_was_made() {
    // Each gives an `i8`, and the second of each pair only just avoids poison.
    let cases = [
        ("add nsw i8 127, 1", "add nsw i8 126, 1"),
        ("add nuw i8 -1, 1", "add nuw i8 -2, 1"),
        ("sub nsw i8 -128, 1", "sub nsw i8 -127, 1"),
        ("sub nuw i8 0, 1", "sub nuw i8 1, 1"),
        ("mul nsw i8 -128, -1", "mul nsw i8 -64, 2"),
        ("mul nuw i8 16, 16", "mul nuw i8 15, 17"),
        ("shl nsw i8 64, 1", "shl nsw i8 -64, 1"),
        ("shl nuw i8 -128, 1", "shl nuw i8 64, 1"),
        ("shl i8 1, 8", "shl i8 1, 7"),
        ("lshr exact i8 3, 1", "lshr exact i8 2, 1"),
        ("sdiv exact i8 -7, 2", "sdiv exact i8 -8, 2"),
        ("or disjoint i8 3, 1", "or disjoint i8 2, 1"),
        ("zext nneg i4 -8 to i8", "zext nneg i4 7 to i8"),
        ("trunc nuw i128 256 to i8", "trunc nuw i128 255 to i8"),
        ("trunc nsw i32 128 to i8", "trunc nsw i32 -128 to i8"),
        ("fptosi double 128.0 to i8", "fptosi double -128.9 to i8"),
        ("fptoui float -1.0 to i8", "fptoui float -0.5 to i8"),
        ("extractelement <2 x i8> zeroinitializer, i32 2", "extractelement <2 x i8> zeroinitializer, i32 1"),
        ("call i8 @llvm.abs.i8(i8 -128, i1 true)", "call i8 @llvm.abs.i8(i8 -128, i1 false)"),
        ("call i8 @llvm.cttz.i8(i8 0, i1 true)", "call i8 @llvm.cttz.i8(i8 0, i1 false)"),
        ("load i8, ptr @fixed, !range !{i8 2, i8 1}", "load i8, ptr @fixed, !range !{i8 -3, i8 2}"),
        ("and i8 poison, 0", "and i8 undef, 0"),
        ("select i1 true, i8 poison, i8 0", "select i1 false, i8 poison, i8 0"),
        ("xor i8 poison, 0", "freeze i8 poison"),
    ];
    let onwards = "%a = alloca [2 x i8]; %b = alloca [2 x i8]; store i8 %x, ptr %a; \
        call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 2, i1 false); %y = load i8, ptr %b; %z = mul i8 %y, 3; \
        %c = icmp eq i8 %z, 0; br i1 %c, label %end, label %end; rest:";
    for (poisonous, harmless) in cases {
        let (document, interpreter) = ran(&format!("%x = {poisonous}; {onwards}"));
        let [report] = interpreter.reports() else { panic!("{poisonous}: {:?}", interpreter.termination()) };
        assert_eq!(report.message, "branch on poison", "{poisonous}");
        let blame = report.origin.as_ref().unwrap_or_else(|| panic!("{poisonous}"));
        assert!(text(&document, blame.location).starts_with("%x = ") && blame.step == 0, "{poisonous}: {blame:?}");
        assert_eq!(ran(&format!("%x = {harmless}; {onwards}")).1.reports(), [], "{harmless}");
    }
    for condition in [
        "%c = icmp samesign ult i8 -1, 1",
        "%c = fcmp nnan olt double 0x7FF8000000000000, 1.0",
        "%x = fdiv ninf float 1.0, 0.0; %c = fcmp oeq float %x, %x",
        "%x = call ptr @same(ptr null); %c = icmp eq ptr %x, null",
        "%x = getelementptr nuw i8, ptr @text, i64 -1; %c = icmp eq ptr %x, null",
    ] {
        let interpreter = ran(&format!("{condition}; br i1 %c, label %end, label %end; rest:")).1;
        assert_eq!(
            interpreter.reports().first().map(|report| &*report.message),
            Some("branch on poison"),
            "{condition}"
        );
    }
}

#[test]
fn undefined_bits_that_are_masked_away_do_no_harm() {
    let field = "%a = alloca i32; %old = load i32, ptr %a; %cleared = and i32 %old, -241; %set = or i32 %cleared, 80; \
        store i32 %set, ptr %a; %all = load i32, ptr %a; %down = lshr i32 %all, 4";
    let branch = "br i1 %c, label %end, label %end; rest:";
    assert_eq!(ran(&format!("{field}; %own = and i32 %down, 15; %c = icmp eq i32 %own, 5; {branch}")).1.reports(), []);
    assert_eq!(ran(&format!("{field}; %c = icmp eq i32 %down, 0; {branch}")).1.reports(), []);
    assert_eq!(ran(&format!("{field}; %c = icmp eq i32 %down, 5; {branch}")).1.reports().len(), 1);
}

#[test]
fn going_on_reports_each_place_once() {
    let body = "br label %loop; loop:; %i = phi i8 [ 120, %0 ], [ %next, %loop ]; %next = add nsw i8 %i, 1; \
        %c = icmp ne i8 %next, -100; br i1 %c, label %loop, label %out; out:; %frozen = freeze i8 %next; \
        %wide = sext i8 %frozen to i32; call i32 (ptr, ...) @printf(ptr @format, i32 %wide)";
    let (_, interpreter) = run(&function(body), Options { keep_going: true, ..options("f", &[]) });
    assert_eq!((interpreter.reports().len(), &*printed(&interpreter)), (1, "-100"));
}

#[test]
fn limits_and_gaps_are_no_fault_of_the_program() {
    let limits = Limits { steps: 10_000, memory: 1 << 16, depth: 50, output: 5 };
    let cases = [
        ("br label %x; x:; br label %x; y:", "Limit(\"the run took more than 10000 steps"),
        ("call void @f()", "Limit(\"stack overflow: calls nest more than 50 deep"),
        ("%p = call ptr @malloc(i64 100000)", "Limit(\"out of memory: the run needs more than 65536 bytes"),
        ("%p = alloca i64, i64 -1", "Limit(\"out of memory: the run needs more"),
        ("call i32 (ptr, ...) @printf(ptr @format, i32 1234567)", "Limit(\"the run printed more than 5 bytes"),
        ("call void @launch()", "Unsupported(\"the function `@launch`"),
        ("%v = load i32, ptr @elsewhere", "Unsupported(\"the content of `@elsewhere`"),
        ("call void asm \"nop\", \"\"()", "Unsupported(\"inline assembly"),
        ("%v = add <vscale x 2 x i8> zeroinitializer, zeroinitializer", "Unsupported(\"values of the type"),
        ("call void @abort()", "Aborted("),
    ];
    for (body, expected) in cases {
        let (_, interpreter) = run(&function(body), Options { limits, ..options("f", &[]) });
        let end = format!("{:?}", interpreter.termination().unwrap());
        assert!(end.starts_with(expected) && interpreter.reports().is_empty(), "{body}: {end}");
    }
}
