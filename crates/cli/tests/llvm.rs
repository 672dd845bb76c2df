//! C, C++, bitcode and LLVM's passes, through the installed Clang 22 and LLVM 22.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const SOURCE: &str = "#include \"limit.h\"
static int square(int x) { return x * x; }
int sum(const int *values) {
  int total = 0;
  for (int i = 0; i < LIMIT; i++)
    total += square(values[i]);
  return total;
}
void shift(int *values, int count) {
  for (int i = 1; i < count; i++)
    values[i] += values[i - 1];
}
int main(void) {
  int values[] = {1, 2, 3};
  return sum(values);
}
";

/// A directory with `sum.c`, unless LLVM is missing.
fn create_directory(name: &str) -> Option<PathBuf> {
    if let Some(missing) =
        ["clang-22", "opt-22"].into_iter().find(|it| Command::new(it).arg("--version").output().is_err())
    {
        assert!(std::env::var_os("CI").is_none(), "{missing} is not installed");
        eprintln!("skipped: {missing} is not installed");
        return None;
    }
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("llvm").join(name);
    fs::create_dir_all(&directory).unwrap();
    fs::write(directory.join("sum.c"), SOURCE).unwrap();
    fs::write(directory.join("limit.h"), "#ifndef LIMIT\n#define LIMIT 3\n#endif\n").unwrap();
    Some(directory)
}

/// The exit status of a shell script, and its standard output followed by its standard error.
fn run_script(directory: &Path, script: &str) -> (i32, String) {
    let script = format!("phiddle() {{ '{}' \"$@\"; }}; {script}", env!("CARGO_BIN_EXE_phiddle"));
    let output =
        Command::new("bash").args(["-c", &script]).env("NO_COLOR", "1").current_dir(directory).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn expect_output(directory: &Path, script: &str, expected_status: i32, expected_parts: &[&str]) -> String {
    let (status, output) = run_script(directory, script);
    assert!(
        status == expected_status && expected_parts.iter().all(|it| output.contains(it)),
        "{script}: {status}\n{output}"
    );
    output
}

#[test]
fn source_is_compiled_with_names_and_without_debug_information() {
    let Some(directory) = create_directory("source") else { return };
    let ir = expect_output(&directory, "phiddle opt sum.c", 0, &["%total = alloca", "!tbaa", "!llvm.loop"]);
    assert!(["!dbg", "DILocation", "optnone", "noinline"].iter().all(|word| !ir.contains(word)), "{ir}");
    expect_output(&directory, "phiddle opt sum.c --cflags -g", 0, &["DILocalVariable"]);
    expect_output(&directory, "cp sum.c ./-o.cpp; phiddle opt -- -o.cpp", 0, &["@_Z3sumPKi"]);
    expect_output(&directory, "phiddle run sum.c --cflags -DLIMIT=4", 1, &["sum.c:6:", "total += square(values[i]);"]);
    expect_output(&directory, "echo 'int f() { return x; }' > bad.c; phiddle verify bad.c", 1, &["bad.c:1:18: error"]);
}

#[test]
fn bitcode_is_disassembled() {
    let Some(directory) = create_directory("bitcode") else { return };
    expect_output(&directory, "clang-22 -c -emit-llvm sum.c -o - | phiddle opt -", 0, &["define dso_local i32 @sum"]);
    expect_output(&directory, "clang-22 -c -emit-llvm sum.c -o - | head -c 99 | phiddle verify -", 2, &["LLVM failed"]);
}

#[test]
fn a_missing_program_is_named_with_its_package_and_its_variable() {
    let Some(directory) = create_directory("missing") else { return };
    expect_output(&directory, "PATH= phiddle verify sum.c", 2, &["apt install clang-22", "PHIDDLE_CLANG"]);
    expect_output(&directory, "PHIDDLE_OPT=absent phiddle opt sum.c --passes gvn", 2, &["PHIDDLE_OPT is `absent`"]);
    expect_output(
        &directory,
        "PHIDDLE_CLANG=$(command -v clang-22); export PHIDDLE_CLANG; PATH= phiddle verify sum.c",
        0,
        &[],
    );
}

#[test]
fn the_output_is_that_of_opt_with_or_without_remarks() {
    let Some(directory) = create_directory("output") else { return };
    for (passes, options) in [
        ("default<O2>", "-passes='default<O2>'"),
        ("default<O2;no-inline>", "-passes='default<O2>' -opt-disable=inline"),
        (
            "sroa,loop-mssa(loop-rotate,indvars),llvm:licm",
            "-passes=sroa | opt-22 -passes='loop-mssa(loop-rotate,indvars)' | opt-22 -passes=licm",
        ),
        (
            "llvm:module(function(sroa,early-cse<memssa>),globalopt)",
            "-passes='function(sroa,early-cse<memssa>),globalopt'",
        ),
    ] {
        let normalize = "opt-22 -S | grep -v '^; ModuleID\\|^source_filename' | sed 's/; preds.*//'";
        let expected =
            expect_output(&directory, &format!("phiddle opt sum.c | opt-22 {options} | {normalize}"), 0, &["@sum"]);
        for remarks in ["", "--remarks 2> /dev/null"] {
            let script = format!("phiddle opt sum.c --passes '{passes}' {remarks} | {normalize}");
            assert_eq!(run_script(&directory, &script).1, expected, "{script}");
        }
    }
}

#[test]
fn remarks_of_both_kinds_of_pass_give_source_lines() {
    let Some(directory) = create_directory("remarks") else { return };
    let expected = [
        "sum.c:4: mem2reg on @sum: changed",
        "sum.c:6: llvm:inline on @sum: changed: 'square' inlined into 'sum'",
        "llvm:loop-vectorize on @shift: unchanged: loop not vectorized",
        "Memory location is the same as accessed at line 11:",
    ];
    expect_output(&directory, "phiddle opt sum.c --passes 'mem2reg,default<O2>' --remarks -o /dev/null", 0, &expected);
}

#[test]
fn each_step_of_a_pipeline_has_a_diff_and_a_verdict() {
    let Some(directory) = create_directory("steps") else { return };
    let script = "phiddle diff sum.c --passes 'default<O2>' --each-step --function sum";
    let diffs =
        expect_output(&directory, script, 0, &["@sum: sroa", "@sum: inline", "@sum: loop-unroll-full on %for.body"]);
    assert!(!diffs.contains("!dbg"), "{diffs}");
    let script = "phiddle check sum.c --passes 'default<O2>' --each-step --function square";
    let verdicts = run_script(&directory, script).1;
    assert!(verdicts.contains("@square: sroa: proved") && !verdicts.contains("wrong"), "{verdicts}");
    expect_output(&directory, "phiddle check sum.c --passes sroa,instcombine --function square", 0, &["proved"]);
    expect_output(
        &directory,
        "phiddle diff sum.c --passes 'default<O2>' -u",
        0,
        &["-define internal i32 @square", "+  ret i32 14"],
    );
    expect_output(&directory, "phiddle loops sum.c --passes sroa,loop-rotate --function shift", 0, &["%for.body"]);
}

#[test]
fn a_misspelled_pass_gets_a_suggestion_and_a_bad_parameter_gets_the_message_of_opt() {
    let Some(directory) = create_directory("errors") else { return };
    expect_output(&directory, "phiddle opt sum.c --passes instcombin", 2, &["did you mean `instcombine`?"]);
    expect_output(&directory, "phiddle opt sum.c --passes 'gvn<absent>'", 1, &["absent"]);
}

#[test]
fn a_link_has_the_source_and_the_ir() {
    let Some(directory) = create_directory("link") else { return };
    let url = expect_output(&directory, "phiddle link sum.c --passes gvn --base http://localhost/", 0, &[]);
    let playground = phiddle_core::link::decode(&url).unwrap();
    let source = playground.source.unwrap();
    assert!(playground.text.contains("@sum") && source.text == SOURCE && playground.passes[0].name == "gvn");
    assert!(source.build.as_ref().unwrap().positions.contains(" 6:"));
}

/// A file of answers has a line `;; right` or `;; wrong: REASON` above each.
#[test]
fn every_lesson_in_c_takes_its_right_answer_and_refuses_its_start_and_the_wrong_ones() {
    let Some(directory) = create_directory("lessons") else { return };
    let www = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../www");
    let mut lesson_count = 0;
    for path in fs::read_dir(www.join("lessons")).unwrap().map(|entry| entry.unwrap().path()) {
        let markdown = fs::read_to_string(&path).unwrap();
        let Some((_, start)) = markdown.rsplit_once("```c start\n") else { continue };
        let answers =
            fs::read_to_string(www.join("tests/answers").join(path.file_name().unwrap()).with_extension("c")).unwrap();
        let answers = answers.split(";; ").skip(1).map(|answer| answer.split_once('\n').unwrap());
        for (heading, text) in answers.chain([("wrong: not met", start.split_once("```").unwrap().0)]) {
            fs::write(directory.join("answer.c"), text).unwrap();
            let (status, reason) = heading.strip_prefix("wrong: ").map_or((0, ""), |reason| (1, reason));
            expect_output(&directory, &format!("phiddle grade '{}' answer.c", path.display()), status, &[reason]);
        }
        lesson_count += 1;
    }
    assert_eq!(lesson_count, 3);
}
