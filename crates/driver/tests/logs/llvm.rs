//! Logs that the installed LLVM prints.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use phiddle_driver::Input;
use phiddle_protocol::{Query, StepState};

use crate::support::{create_query, describe_steps, open_log, print_module};

const PROGRAM: &str = include_str!("loops.c");

/// The standard output and error of `command`, unless its program is missing.
fn run_tool(command: &str, input: &str) -> Option<[String; 2]> {
    let (program, arguments) = command.split_once(' ').unwrap();
    // LLVM does not buffer its standard error, which makes a pipe slow.
    let log_name = format!("{}-{:?}.log", std::process::id(), std::thread::current().id());
    let log_path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(log_name);
    let mut command = Command::new(program);
    command.stderr(File::create(&log_path).unwrap());
    command.args(arguments.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let Ok(mut child) = command.spawn() else {
        assert!(std::env::var_os("CI").is_none(), "{program} is not installed");
        eprintln!("skipped: {program} is not installed");
        return None;
    };
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let texts = [String::from_utf8(output.stdout).unwrap(), fs::read_to_string(&log_path).unwrap()];
    fs::remove_file(log_path).unwrap();
    assert!(output.status.success(), "{}", texts[1]);
    Some(texts)
}

fn compile(flags: &str) -> Option<String> {
    let command = format!("clang-22 -O2 -Xclang -disable-llvm-passes -S -emit-llvm -o - -x c - {flags}");
    run_tool(&command, PROGRAM).map(|[module, _]| module)
}

fn create_log(module: &str, options: &str) -> Option<String> {
    run_tool(&format!("opt-22 -disable-output {options}"), module).map(|[_, log]| log)
}

/// The definitions in `text` by name, each from its `define` to its brace.
fn list_definitions(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("\ndefine ").skip(1).map(|rest| {
        let name = rest.split_once('@').unwrap().1;
        let name = name.strip_prefix('"').map_or_else(|| name.split('(').next(), |name| name.split('"').next());
        (name.unwrap(), rest.split_once("\n}").unwrap().0)
    })
}

/// The words of a definition, without comments, metadata, attribute groups, and what follows its parameters.
fn normalize(definition: &str) -> Vec<String> {
    let (header, body) = definition.split_once('\n').unwrap();
    let (start, mut depth) = (header.find('@').unwrap(), 0);
    let is_last_parenthesis = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ')' && depth == 0
    };
    let header = &header[..start + header[start..].find(is_last_parenthesis).unwrap()];
    let lines = body.lines().filter(|line| !line.contains("#dbg_") && !line.contains("(metadata !"));
    let lines =
        [header].into_iter().chain(lines).map(|line| line.split(';').next().unwrap().split(", !").next().unwrap());
    let join_words = |line: &str| Vec::from_iter(line.split_whitespace().filter(|it| !it.starts_with('#'))).join(" ");
    lines.map(join_words).filter(|line| !line.is_empty()).collect()
}

/// The pass and the definition at each dump that is about a function, by the function's name.
fn list_expected_steps(log: &str) -> HashMap<&str, Vec<(&str, &str)>> {
    let mut steps = HashMap::<_, Vec<_>>::new();
    for dump in log.split("; *** IR Dump After ").skip(1) {
        let (pass, unit) = dump.split_once(" ***").unwrap().0.split_once(" on ").unwrap();
        let is_subject = |name| unit == "[module]" || unit.split([' ', '(', ')', ',']).any(|word| word == name);
        for (name, definition) in list_definitions(dump).filter(|it| is_subject(it.0)) {
            steps.entry(name).or_default().push((pass, definition));
        }
    }
    steps
}

#[derive(Debug, Default)]
struct Counts {
    equal: usize,
    /// Of the equal steps, those in which a spliced loop changed.
    spliced: usize,
    incomplete: usize,
    wrong: usize,
    /// The expected steps that the history lacks.
    missing: usize,
}

fn compare_steps(input: &mut dyn Input, function: &str, expected: &[(&str, &str)], counts: &mut Counts) {
    input.load_function(function);
    let (mut expected, mut printed) = (expected.iter().peekable(), (std::ptr::null(), Vec::new()));
    let mut normalized = ("", Vec::new());
    for (index, step) in input.get_history(&Query::default()).steps.iter().enumerate() {
        let pass = step.name.rsplit(" + ").next().unwrap().split(" (loop ").next().unwrap();
        let Some((_, definition)) = expected.next_if(|it| it.0 == pass) else { continue };
        if let Err(error) = input.build_module(&[], index, None) {
            let message = error.to_string();
            if message.starts_with("This function is ") {
                counts.incomplete += 1;
                continue;
            }
            eprintln!("@{function}, step {index}: {message}");
        }
        let module = std::ptr::from_ref(input.get_parsed_module(index).unwrap().1);
        if module != printed.0 {
            let text = format!("\n{}", print_module(input, index));
            printed = (module, normalize(list_definitions(&text).find(|it| it.0 == function).unwrap().1));
        }
        if *definition != normalized.0 {
            normalized = (definition, normalize(definition));
        }
        let (actual, expected) = (&printed.1, &normalized.1);
        if actual == expected {
            counts.equal += 1;
            counts.spliced += usize::from(step.state == StepState::Changed && step.name.contains(" (loop "));
        } else {
            counts.wrong += 1;
            eprintln!(
                "@{function}, step {index}, {}: {:?}",
                step.name,
                actual.iter().zip(expected).find(|it| it.0 != it.1)
            );
        }
    }
    counts.missing += expected.count();
}

/// Compares what `command` logs for `text` in each format with what it logs with the option `scope`.
fn compare_logs(command: &str, text: &str, scope: &str) -> Option<()> {
    let prefix = if command.starts_with("clang") { "-mllvm" } else { "" };
    let [_, reference] = run_tool(&format!("{command} {prefix} -print-after-all {prefix} {scope}"), text)?;
    let expected = list_expected_steps(&reference);
    let mut all_counts = Vec::new();
    for format in ["-print-changed", "-print-after-all"] {
        let [_, log] = run_tool(&format!("{command} {prefix} {format}"), text)?;
        let (mut input, mut counts) = (open_log(log, ""), Counts::default());
        expected.iter().for_each(|(function, steps)| compare_steps(&mut *input, function, steps, &mut counts));
        eprintln!("{command} {format}: {counts:?}");
        all_counts.push(counts);
    }
    let is_good = |it: &Counts| it.wrong + it.missing == 0 && it.spliced > 0 && it.equal > 4 * it.incomplete;
    assert!(all_counts.iter().all(is_good), "{all_counts:?}");
    Some(())
}

/// `LOG_COMMAND` gives another command to try, such as `opt-22 -O2 -disable-output zlib.ll`. Its reference log has
/// function scope, since module scope takes gigabytes.
#[test]
fn each_step_is_what_llvm_has_or_is_declared_incomplete() {
    if let Ok(command) = std::env::var("LOG_COMMAND") {
        compare_logs(&command, "", "-print-loop-func-scope").expect("the program is installed");
        return;
    }
    // `opt` names the values that it creates, and Clang does not.
    compile("").and_then(|module| compare_logs("opt-22 -O3 -disable-output", &module, "-print-module-scope"));
    compare_logs("clang-22 -O2 -gline-tables-only -S -emit-llvm -o - -x c -", PROGRAM, "-print-module-scope");
}

#[test]
fn a_loop_pass_changes_only_its_own_loop() {
    for flags in ["", "-fno-discard-value-names"] {
        let Some(log) = compile(flags).and_then(|module| create_log(&module, "-O2 -print-changed")) else { return };
        let input = open_log(log, "three_in_a_row");
        let steps = input.get_history(&Query::default()).steps;
        let rotations = steps.iter().enumerate().filter(|it| it.1.name.starts_with("LoopRotatePass (loop %"));
        let rotations: Vec<_> = rotations.filter(|it| it.1.state == StepState::Changed).map(|it| it.0).collect();
        assert_eq!(rotations.len(), 3);
        for step in rotations {
            let history = input.get_history(&create_query(step));
            let [before, after] = history.sides.map(|side| {
                let body = side.unwrap().body;
                Vec::from_iter(body.inst_ids().filter(|&inst| body[inst].op == phiddle_ir::Opcode::Store))
            });
            assert_eq!((before.len(), &before), (3, &after));
            assert!(history.note.unwrap().starts_with("This function is incomplete"));
        }
    }
}

#[test]
fn an_invalidating_pass_has_a_step() {
    let Some(module) = compile("") else { return };
    let Some([module, _]) =
        run_tool("opt-22 -S -passes=internalize,globaldce -internalize-public-api-list=unrolled", &module)
    else {
        return;
    };
    for (options, expected) in [
        ("-print-changed", "LoopFullUnrollPass: Idle not printed (no module)\n"),
        ("-print-changed", "\nLoopFullUnrollPass + GVNPass: Changed"),
        ("-print-changed -print-module-scope", "\nLoopFullUnrollPass + GVNPass: Changed"),
        ("-print-changed=cdiff", "\nLoopFullUnrollPass + GVNPass: Changed"),
        ("-print-after-all", "\nLoopFullUnrollPass: Changed +"),
        ("-print-after-all -print-module-scope", "\nLoopFullUnrollPass: Changed +"),
    ] {
        let Some(log) = create_log(&module, &format!("-O2 {options}")) else { return };
        let steps = describe_steps(&mut *open_log(log, "unrolled"));
        assert!(steps.contains(expected), "{options}:\n{steps}");
    }
}

#[test]
fn module_scope_keeps_everything() {
    let Some(module) = compile("") else { return };
    let Some([output, log]) = run_tool("opt-22 -O2 -S -print-changed -print-module-scope", &module) else { return };
    let input = open_log(log, "nested");
    let last = print_module(&*input, input.get_history(&Query::default()).steps.len() - 1);
    // LLVM numbers metadata and attribute groups afresh when it prints.
    let reprint = |text: &str| run_tool("opt-22 -S", text).unwrap()[0].clone();
    assert_eq!(reprint(&last), reprint(&output));
    assert!(last.contains("!tbaa") && input.is_complete() && input.describe_omissions(0).is_none());
}

#[test]
fn a_remark_is_at_its_step_and_instruction() {
    let command =
        "clang-22 -O2 -c -o /dev/null -x c - -Rpass=.* -Rpass-missed=.* -fcolor-diagnostics -mllvm -print-changed";
    for (scope, has_instruction) in [("", false), ("-mllvm -print-module-scope", true)] {
        let Some([_, log]) = run_tool(&format!("{command} {scope}"), PROGRAM) else { return };
        let input = open_log(log, "three_in_a_row");
        let history = input.get_history(&Query::default());
        let inlined: Vec<_> = history.remarks.iter().filter(|it| it.message.contains("'square' inlined")).collect();
        assert_eq!(inlined.len(), 3, "{:?}", history.remarks);
        for remark in inlined {
            let step = &history.steps[remark.step as usize];
            assert_eq!((&*step.name, step.has_remarks, remark.changed), ("InlinerPass", true, true));
            assert_eq!(remark.key.is_some(), has_instruction);
        }
        assert!(history.remarks.iter().all(|it| !it.message.contains("completely unrolled")));
    }
}
