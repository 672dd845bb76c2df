//! Input at and past the limits of `docs/reference/limits.md`: each is handled, or refused in words that name the limit.

mod support;

use support::phiddle;

/// Deep enough for any recursion to overflow the stack.
const DEEP: usize = 30_000;

const COMMANDS: [&str; 7] = [
    "opt -",
    "cfg - --format json",
    "header -",
    "link - --base x --alone --function main",
    "run -",
    "explore -",
    "check - --passes instsimplify",
];

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|at| line(at, at + 1) + "\n").collect()
}

/// `%t0` to `%tN`, each made of the one before, which `T` stands for.
fn named_types(count: usize, body: &str) -> String {
    let ty = |at, next| format!("%t{next} = type {}", body.replace('T', &format!("%t{at}")));
    "%t0 = type { i8 }\n".to_owned() + &lines(count, ty)
}

fn main_with(body: &str) -> String {
    format!("define i32 @main() {{\n%zero = add i32 0, 0\n{body}\nret i32 %zero\n}}\n")
}

fn assert_says(call: &str, text: &str, status: i32, words: &str) {
    let (found, out, err) = phiddle(call, text);
    assert!(found == status && (out.contains(words) || err.contains(words)), "{call}: {found} {out:.500} {err:.500}");
}

#[test]
fn the_reader_names_each_of_its_limits() {
    let nested = |open: &str, core: &str, close: &str| open.repeat(DEEP) + core + &close.repeat(DEEP);
    for (text, words) in [
        (format!("%t = type {}", nested("{", "i8", "}")), "256 levels"),
        (format!("@g = external global {}", nested("[1 x ", "i8", "]")), "256 levels"),
        (format!("@g = global i64 {}", nested("add (i64 ", "1", ", i64 1)")), "256 levels"),
        (format!("!0 = {}", nested("!{", "", "}")), "256 levels"),
        (named_types(300, "[1 x T]"), "256 levels"),
        (named_types(100, "[1 x { T, T }]"), "64 KiB"),
        (format!("@g = global i8388608 {}", "9".repeat(1_000_000)), "20000 digits"),
        ("@g = global i8388609 0".to_owned(), "8388608 bits"),
        (main_with("%4000000000 = add i32 0, 0"), "2147483647"),
    ] {
        assert_says("verify -", &text, 1, words);
    }
}

#[test]
fn chains_of_names_have_any_length() {
    let alias = |target: &str| {
        let alias = |at, next| format!("@a{next} = alias i8, {}", target.replace('A', &format!("ptr @a{at}")));
        format!("@a0 = global i8 1\n{}{}", lines(DEEP, alias), main_with(&format!("store i8 2, ptr @a{DEEP}")))
    };
    for text in [
        named_types(DEEP, "{ T }") + &main_with(&format!("%a = alloca %t{DEEP}\n%v = load %t{DEEP}, ptr %a")),
        alias("A"),
        alias("getelementptr (i8, ptr getelementptr (i8, A, i64 1), i64 -1)"),
        main_with("fence seq_cst, !x !0") + &lines(DEEP, |at, next| format!("!{at} = !{{!{}}}", next % DEEP)),
        main_with("%2000000000 = add i32 0, 0, !x !4000000000")
            + "!4000000000 = !{}\nattributes #4000000000 = { cold }",
    ] {
        COMMANDS[..6].iter().for_each(|call| assert_says(call, &text, 0, ""));
        let (_, verdict, _) = phiddle(COMMANDS[6], &text);
        assert!(verdict.starts_with("@main: proved") || verdict.starts_with("@main: tested"), "{verdict}");
    }
}

#[test]
fn huge_values_are_read_but_not_run() {
    for (types, ty, value, words) in [
        (String::new(), "[4294967296 x [4294967296 x i64]]", "zeroinitializer", "more than 65536 parts"),
        (String::new(), "<4294967295 x i64>", "splat (i64 1)", "more than 65536 parts"),
        (named_types(100, "{ T, T }"), "%t100", "zeroinitializer", "more than 65536 parts"),
        (String::new(), "i8388608", "-1", "more than 65536 bits"),
    ] {
        let text = types.clone() + &main_with(&format!("%v = load {ty}, ptr null\nstore {ty} {value}, ptr null"));
        COMMANDS[..4].iter().for_each(|call| assert_says(call, &text, 0, ""));
        COMMANDS[4..].iter().for_each(|call| assert_says(call, &text, 3, words));
    }
    for place in [
        "@g = global [4294967296 x i64] zeroinitializer\n".to_owned() + &main_with(""),
        main_with("alloca i64, i64 -1"),
    ] {
        assert_says("run -", &place, 3, "more than 256 MiB");
    }
}

#[test]
fn the_origins_of_poison_count_as_memory() {
    let body = "%p = alloca [500000 x i8]\ncall void @llvm.memset(ptr %p, i8 poison, i64 500000, i1 false)";
    assert_says("run - --max-memory 1", &main_with(body), 3, "more than 1 MiB");
}

#[test]
fn heavy_instructions_count_against_steps_and_time() {
    let body = "%p = alloca [8000000 x i8]\nbr label %again\nagain:\n\
                call void @llvm.memset(ptr %p, i8 0, i64 8000000, i1 false)\nbr label %again\nnever:";
    assert_says("run - --max-steps 1000000", &main_with(body), 3, "more than 1000000 steps");
    assert_says("explore - --timeout 0", &main_with(body), 3, "time limit");
    assert_says("check - --passes instsimplify --timeout 0", &main_with(body), 3, "timed out");
    assert_says("check - --timeout nan", "", 2, "expected a number of seconds");
}

#[test]
fn a_long_line_is_quoted_in_part_and_its_columns_are_right() {
    let before = format!("@\"{}\" = global i8 0 ", "é".repeat(100_000));
    let (text, column) = (format!("; one\n{before}@g = global oops 0"), before.chars().count() + 13);
    let (status, _, err) = phiddle("verify -", &text);
    assert!(status == 1 && err.len() < 2000 && err.contains(&format!("<stdin>:2:{column}\n")), "{err:.2000}");
    assert!(err.contains("@g = global oops 0"), "{err}");
    assert_says("verify - --json", &text, 1, &format!("\"column\":{column},"));
}

#[test]
fn only_so_many_reports_are_shown() {
    let text = main_with(&lines(230, |at, _| format!("%v{at} = udiv i32 1, 0")));
    assert_says("run - --keep-going", &text, 0, "undefined behaviour in 30 more places");
}
