//! Whole programs. Each file in `programs` lists what it prints in lines that start with `; > `.

mod support;

use phiddle_interpreter::{Interpreter, Termination};
use support::{options, printed, run};

#[test]
fn programs_print_what_they_say() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs")).unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let (_, interpreter) = run(&text, options("main", &[]));
        let expected: String =
            text.lines().filter_map(|line| Some(format!("{}\n", line.strip_prefix("; > ")?))).collect();
        assert_eq!(
            printed(&interpreter),
            expected,
            "{path:?}: {:?} {:?}",
            interpreter.termination(),
            interpreter.reports()
        );
        assert!(
            matches!(interpreter.termination(), Some(Termination::Returned { status: 0, .. } | Termination::Exited(0))),
            "{path:?}: {:?}",
            interpreter.termination()
        );
    }
}

#[test]
fn variables_keep_their_values_whether_watched_or_not() {
    let text = "define i32 @f(i32 %n) {
        %x = alloca i32
        %y = alloca i32
        store i32 %n, ptr %x
        store i32 2, ptr %y
        %old = load i32, ptr %x
        %other = load i32, ptr %y
        store i32 %other, ptr %x
        store i32 %old, ptr %y
        %a = load i32, ptr %x
        %b = load i32, ptr %y
        %product = mul i32 %a, 10
        store i32 %product, ptr %x
        %c = load i32, ptr %x
        br label %next
      next:
        store i32 0, ptr %x
        %sum = add i32 %c, %b
        %all = add i32 %sum, %a
        ret i32 %all
    }";
    let steps = [true, false].map(|is_watched| {
        let (_, interpreter) = run(text, phiddle_interpreter::Options { is_watched, ..options("f", &["100"]) });
        assert!(
            matches!(interpreter.termination(), Some(Termination::Returned { status: 122, .. })),
            "{:?}",
            interpreter.termination()
        );
        interpreter.steps()
    });
    assert!(steps[1] < steps[0]);
}

#[test]
fn arguments_are_read_and_results_shown() {
    let identity = |ty: &str, argument: &str| {
        let (_, interpreter) = run(&format!("define {ty} @f({ty} %x) {{\n ret {ty} %x\n}}"), options("f", &[argument]));
        let Some(Termination::Returned { value: Some(value), .. }) = interpreter.termination() else {
            panic!("{:?}", interpreter.termination())
        };
        value.strip_prefix(ty).unwrap().trim().to_owned()
    };
    let huge = "-170141183460469231731687303715884105728";
    for (ty, argument, shown) in [
        ("i8", "255", "-1"),
        ("i32", "0x10", "16"),
        ("i1", "true", "true"),
        ("i128", huge, huge),
        ("float", "0.1", "0.1"),
        ("{ i8, [2 x double] }", "{1, [2, 3]}", "{1, [2.0, 3.0]}"),
        ("<2 x i8>", "poison", "<poison, poison>"),
        ("ptr", "null", "null"),
        ("ptr", "i32[1, 2]", "→ an argument"),
    ] {
        assert_eq!(identity(ty, argument), shown);
    }
    let document = phiddle_verify::Document::new("define void @f(i8 %x) {\n ret void\n}");
    let refusal = |function, arguments| {
        Interpreter::new(document.ctx(), &document.verified().unwrap(), options(function, arguments)).err().unwrap()
    };
    assert_eq!(refusal("f", &["256"]), "`256` is not a value of the type `i8`");
    assert_eq!(refusal("f", &[]), "`@f(i8)` takes 1 argument, and 0 are given");
    assert_eq!(refusal("g", &[]), "the module defines no function `@g`");
}
