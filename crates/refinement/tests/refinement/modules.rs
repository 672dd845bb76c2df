//! Two modules, in which equal names may stand for different things.

use phiddle_refinement::{CheckOptions, CheckResult, RefinementChecker};
use phiddle_verify::Document;

use crate::get_module;

/// The verdicts on `@f` and on exported data. In `text`, `[[a;b]]` is `a` in the source and `b` in the target, and `|`
/// is a new line.
fn check_modules(text: &str) -> (CheckResult, Vec<String>) {
    let documents = [0, 1].map(|side| {
        let select = |part: &str| match part.split_once("]]") {
            Some((choices, rest)) => choices.split(';').nth(side).unwrap().to_owned() + rest,
            None => part.to_owned(),
        };
        Document::new(text.split("[[").map(select).collect::<String>().replace('|', "\n"))
    });
    let modules = documents.each_ref().map(get_module);
    let [source, target] = [0, 1].map(|side| (documents[side].ctx(), &modules[side]));
    let checker = RefinementChecker::new(source, target, CheckOptions::default());
    let [old, new] = [source, target].map(|(ctx, module)| module.find(ctx, "f").unwrap());
    (checker.check_function(old, new, &|| 0.0), checker.check_exported_data().into_iter().map(|it| it.0).collect())
}

const LOOP: &str = "br label %l|l:|%c = call i1 @g() #0|br i1 %c, label %l, label %e|e:|ret void";
const CONSTRUCTOR: &str =
    "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @init, ptr null}] ";

#[test]
fn equal_text_is_proved_only_if_its_names_mean_the_same() {
    let define = |body: &str| format!("define void @f() {{|{body}|}}|");
    let (looping, empty) = (define(LOOP), define("ret void"));
    assert_eq!(check_modules(&format!("declare i1 @g()|{looping}attributes #0 = {{ cold }}")).0.name(), "proved");
    for text in [
        format!("declare i1 @g()|{looping}attributes #0 = {{ [[cold;nounwind]] }}"),
        format!("declare i1 @g() [[;memory(none)]]|{looping}attributes #0 = {{ cold }}"),
        format!(
            "{}!0 = !{{i8 0, i8 [[2;1]]}}|@v = global i8 1",
            define("%v = load i8, ptr @v, !range !0, !noundef !{}|ret void")
        ),
        format!(
            "%A = type {{ [[i8;i32]] }}|%B = type {{ %A }}|{}",
            define("%p = alloca %B|store i32 0, ptr %p, align 1|ret void")
        ),
        format!("@p = global ptr @v|@v = constant i8 [[1;2]]|{}", define("%q = load ptr, ptr @p|ret void")),
        format!("@v = external global i8, align [[1;8]]|{}", define("store i8 0, ptr @v, align 8|ret void")),
        format!("[[{CONSTRUCTOR};]]|define void @init() {{|ret void|}}|{empty}"),
        format!("[[;{CONSTRUCTOR}]]|define void @init() {{|ret void|}}|{empty}"),
        format!("[[;module asm \"nop\"]]|{empty}"),
        format!("target triple = \"[[x86_64;aarch64]]\"|{empty}"),
        "define [[;weak]] void @f() {|ret void|}".to_owned(),
    ] {
        assert_ne!(check_modules(&text).0.name(), "proved", "{text}");
    }
}

#[test]
fn a_verdict_names_the_changed_callees() {
    let text = "define i8 @h() {|%r = [[add i8 1, 1;shl i8 1, 1]]|ret i8 %r|}|define i8 @g() {|%r = call i8 @h()|ret i8 %r|}\
                |define i8 @f() {|%r = call i8 @g()|ret i8 %r|}";
    let result = check_modules(text).0;
    assert_eq!((result.name(), result.changed_callees), ("proved", vec!["@h".to_owned()]));
    let verdict = check_modules(&text.replace("shl", "sub")).0;
    assert!(verdict.name() == "wrong" && verdict.to_string().contains("`@h`"), "{verdict}");
}

#[test]
fn exported_data_is_compared() {
    let text = "@a = global i8 [[1;2]]|[[@b = global i8 0;]]|@c = internal global i8 [[1;2]]|@d = global i8 0\
                |define void @f() {|ret void|}";
    assert_eq!(check_modules(text).1, ["a", "b"]);
}

#[test]
fn what_only_the_module_can_see_may_change() {
    for text in [
        "@v = internal global [[i32;i8]] 0|define void @f() {|store [[i32 7;i8 1]], ptr @v|ret void|}",
        "@v = internal global i8 0|define void @f() {|[[store i8 1, ptr @v;]]|ret void|}",
        "[[@a = internal global i8 0;]]|@b = global i8 0|@p = global ptr @b\
         |define ptr @f() {|[[store i8 1, ptr @a;]]|%q = load ptr, ptr @p|ret ptr %q|}",
        "@v = external constant i8|define i8 @f() [[;memory(none)]] {|%r = load i8, ptr @v|ret i8 %r|}",
        "define internal i8 @f() {|ret i8 [[1;poison]]|}|define void @g() {|%r = call i8 @f()|ret void|}",
    ] {
        let verdict = check_modules(text).0;
        assert_ne!(verdict.name(), "wrong", "{text}: {verdict}");
    }
    let read = "@v = internal global i8 0|define i8 @f() {|%r = load i8, ptr @v|store i8 [[1;2]], ptr @v|ret i8 %r|}";
    assert_eq!(check_modules(read).0.name(), "wrong");
}
