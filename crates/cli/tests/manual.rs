//! The examples of `docs/reference/command-line.md` and of `--help`, run by a shell; and the completions.
#![cfg(unix)]

mod support;

use std::path::{Path, PathBuf};
use std::process::Command;

use support::phiddle;

const MANUAL: &str = include_str!("../../../docs/reference/command-line.md");
const LESSONS: &str = include_str!("../../../docs/guide/lessons.md");
const COUNTER: &str = "@count = global i32 0
define ptr @add(ptr) {
  atomicrmw add ptr @count, i32 1 seq_cst
  ret ptr null
}
define i32 @main() {
  %thread = alloca i64
  call i32 @pthread_create(ptr %thread, ptr null, ptr @add, ptr null)
  call ptr @add(ptr null)
  ret i32 0
}
declare i32 @pthread_create(ptr, ptr, ptr, ptr)";

fn block(language: &str) -> &'static str {
    MANUAL.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

/// A folder with the files that the examples name.
fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("gcd.ll"), block("llvm")).unwrap();
    std::fs::write(folder.join("out.ll"), block("llvm")).unwrap();
    std::fs::write(folder.join("passes.log"), include_str!("../../../www/examples/passes.log")).unwrap();
    std::fs::write(folder.join("wrong.ll"), block("llvm").replace("urem i32 %a, %b", "urem i32 %a, %c")).unwrap();
    std::fs::write(folder.join("counter.ll"), COUNTER).unwrap();
    std::fs::write(folder.join("halve.md"), LESSONS.split("````").nth(1).unwrap().trim_start_matches("markdown"))
        .unwrap();
    std::fs::write(folder.join("answer.ll"), "define i8 @half(i8 %x) {\n%y = lshr i8 %x, 1\nret i8 %y\n}").unwrap();
    folder
}

/// What a script prints. It must succeed.
fn shell(folder: &Path, script: &str) -> String {
    let programs = Path::new(env!("CARGO_BIN_EXE_phiddle")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let output = Command::new("bash").args(["-c", script]).env("PATH", path).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn commands() -> Vec<String> {
    let help = phiddle("-h", "").1;
    let rows = help.split_once("Commands:\n").unwrap().1.lines().map_while(|row| row.split_whitespace().next());
    rows.filter(|&name| name != "help").map(str::to_owned).collect()
}

#[test]
fn the_manual_s_session_prints_what_it_says() {
    let folder = folder("manual");
    for exchange in format!("\n{}", block("console")).split("\n$ ").skip(1) {
        let (call, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
        assert_eq!(shell(&folder, call).trim_end(), expected.trim_end(), "{call}");
    }
}

#[test]
fn each_command_has_a_short_help_and_examples_that_work() {
    let (folder, commands) = (folder("help"), commands());
    assert!(commands.len() > 10);
    for command in commands {
        assert!(MANUAL.contains(&format!("`{command}`")), "the manual lacks {command}");
        let [short, long] = ["-h", "--help"].map(|flag| phiddle(&format!("{command} {flag}"), "").1);
        assert!(short.lines().count() <= 27 && short.contains(&format!("\n  phiddle {command} ")), "{short}");
        long.lines().filter(|line| line.starts_with("  phiddle ")).for_each(|example| _ = shell(&folder, example));
    }
}

#[test]
fn bash_completes_commands_and_passes() {
    let folder = folder("completions");
    let complete = |before: &str, word: &str| {
        let call = format!("COMP_WORDS=({before} {word}); COMP_CWORD={}", before.split(' ').count());
        let last = before.rsplit(' ').next().unwrap();
        let script = format!("eval \"$(phiddle completions bash)\"; {call}; _phiddle phiddle {word} {last}");
        shell(&folder, &format!("{script}; echo ${{COMPREPLY[*]}}"))
    };
    assert_eq!(complete("phiddle", "veri"), "verify\n");
    assert_eq!(complete("phiddle diff --passes", "mem2"), "mem2reg\n");
}
