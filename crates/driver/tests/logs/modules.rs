//! The output of `format_module_log` reads back exactly.

use phiddle_driver::format_module_log;
use phiddle_protocol::Query;
use phiddle_text::{Printer, Source};

use crate::support::{create_query, describe_steps, open_log, print_module};

fn format_pair(before: &str, after: &str) -> Vec<u8> {
    format_module_log(&[("a.ll", before.as_bytes()), ("b.ll", after.as_bytes())])
}

fn list_changed(before: &str, after: &str) -> Vec<String> {
    let functions = open_log(format_pair(before, after), "").list_functions(&Query::default());
    functions.into_iter().filter(|it| it.changed).map(|it| it.name).collect()
}

#[test]
fn each_module_reads_back_exactly() {
    let plain = "define i8 @f(ptr %p) #0 {\n  %v = load i8, ptr %p, !range !0\n  ret i8 %v\n}\n\
        attributes #0 = { nounwind }\n!0 = !{i8 0, i8 2}";
    let modules = [
        plain.to_owned(),
        format!("; ModuleID = 'm'\n{plain}\n"),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        format!("  {}", plain.replace("(ptr", "(\nptr")),
        format!("; *** IR Dump After X on f ***\n; *** IR Dump of c.ll ***\n{plain} ; **** IR Dump of d ****"),
        format!("@s = constant [23 x i8] c\"\nremark: a\n  1 | \x1b[0m b\"\n{plain}"),
    ];
    for before in &modules {
        for after in &modules {
            let mut input = open_log(format_pair(before, after), "f");
            assert_eq!(describe_steps(&mut *input), "a.ll: Idle\nb.ll: Unchanged\n", "{before}\n{after}");
            for (step, text) in [before, after].into_iter().enumerate() {
                let source = Source::new(text.clone().into());
                assert_eq!(print_module(&*input, step), Printer::new(&source.ctx, source.module()).module_text());
            }
            assert!(input.is_complete() && input.describe_omissions(1).is_none());
        }
    }
}

#[test]
fn a_name_may_look_like_a_header() {
    let (name, module) = ("x\n; *** IR Dump of y ***", &b"define void @f() {\n  ret void\n}"[..]);
    let steps = open_log(format_module_log(&[(name, module)]), "f").get_history(&Query::default()).steps;
    assert_eq!(Vec::from_iter(steps.iter().map(|step| &*step.name)), ["x ; *** IR Dump of y ***"]);
}

#[test]
fn names_and_order_are_no_change() {
    let f = "define i8 @f(i8 %0) {\n  br label %2\n2:\n  %3 = phi i8 [ %0, %1 ]\n  ret i8 %3\n}\n";
    let renamed = "define i8 @f(i8 %x) {\nentry:\n  br label %b\nb:\n  %y = phi i8 [ %x, %entry ]\n  ret i8 %y\n}\n";
    let g = "define i8 @g(i8 %x, i8 %y) {\n  ret i8 %x\n}\n";
    assert!(list_changed(&[f, g].concat(), &[g, renamed].concat()).is_empty());
    assert_eq!(list_changed(g, &g.replace("%x, i8 %y", "%y, i8 %x")), ["g"]);
}

#[test]
fn a_function_changes_with_what_it_refers_to() {
    let module = "%a = type { i8 }\n%b = type { i8 }\n\
        define void @a() {\n  %p = alloca %a\n  ret void\n}\ndefine void @b() {\n  %p = alloca %b\n  ret void\n}\n\
        define i8 @c(ptr %p) {\n  %v = load i8, ptr %p, !range !0\n  ret i8 %v\n}\n\
        define void @d() #0 {\n  ret void\n}\nattributes #0 = { cold }\n!0 = !{i8 0, i8 2}\n";
    for (old, new, function) in
        [("%a = type { i8", "%a = type { i64", "a"), ("i8 2", "i8 3", "c"), ("cold", "hot", "d")]
    {
        let after = module.replace(old, new);
        assert_eq!(list_changed(module, &after), [function]);
        assert!(describe_steps(&mut *open_log(format_pair(module, &after), "")).contains("b.ll: Changed"));
    }
    assert!(list_changed(module, &module.replace("#0", "#7").replace("!0", "!7")).is_empty());
}

#[test]
fn a_function_may_be_on_one_side() {
    let log = format_pair("define void @old() {\n  ret void\n}", "define void @new() {\n  ret void\n}");
    assert_eq!(describe_steps(&mut *open_log(&log, "old")), "a.ll: Idle\nb.ll: Changed deleted\n");
    assert_eq!(describe_steps(&mut *open_log(&log, "new")), "a.ll: Idle\nb.ll: Changed added\n");
}

#[test]
fn an_invalid_side_is_named() {
    let valid = "define i8 @f() {\n  ret i8 0\n}\n";
    for (invalid, expected) in [
        ("define i8 @f() {\n  return 0\n}\n", "`b.ll` is not a valid module: line 2: "),
        ("define i8 @f() {\n  %x = add i8 %x, 1\n  ret i8 %x\n}\n", "`b.ll` is not valid: "),
    ] {
        let mut input = open_log(format_pair(valid, invalid), "f");
        let note = input.get_history(&create_query(1)).note.unwrap();
        assert!(note.contains(expected), "{note}");
        assert!(input.build_module(&[], 0, None).is_ok() && input.build_module(&[], 1, None).is_err());
    }
    let input = open_log(format_pair("oops", ""), "");
    assert!(input.get_history(&Query::default()).note.unwrap().starts_with("`a.ll` is not a valid module: line 1: "));
}
