//! Each kind of fault is kept, and is not traded for another.

use std::cell::Cell;

use phiddle_interpreter::{Limits, Options};
use phiddle_reduce::{Fault, Reduced, reduce};
use phiddle_refinement::CheckOptions;
use phiddle_verify::Document;

fn is_never_timed_out() -> bool {
    false
}

/// The lines of the result that are not blank.
fn list_lines(reduced: &Reduced) -> Vec<&str> {
    str::from_utf8(&reduced.text).unwrap().lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

fn reduce_error(text: &str) -> Reduced {
    reduce(Fault::find_error(Document::new(text)).unwrap(), &is_never_timed_out)
}

fn find_undefined(text: &str) -> Result<Fault, String> {
    let limits = Limits { steps: 100_000, ..Limits::default() };
    let options = Options { function: "main".into(), limits, ..Options::default() };
    Fault::find_undefined_behaviour(Document::new(text), options, b"", &is_never_timed_out)
}

fn reduce_run(text: &str) -> Reduced {
    reduce(find_undefined(text).unwrap(), &is_never_timed_out)
}

fn reduce_pair(text: &str) -> Reduced {
    let fault = Fault::find_wrong_pair(&Document::new(text), None, CheckOptions::default(), &is_never_timed_out);
    reduce(fault.unwrap(), &is_never_timed_out)
}

fn reduce_modules(texts: [&str; 2]) -> Result<Reduced, String> {
    let documents = texts.map(Document::new);
    let fault = Fault::find_wrong_function(documents.each_ref(), None, CheckOptions::default(), &is_never_timed_out)?;
    Ok(reduce(fault, &is_never_timed_out))
}

const PROGRAM: &str = r#"; A sum over a table.
source_filename = "sum.c"
@table = internal global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16
@unused = global ptr @twice

define internal i32 @twice(i32 noundef %x) #0 {
  %y = shl nsw i32 %x, 1
  ret i32 %y
}

define internal i32 @sum(ptr noundef %p, i32 %n) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %total = phi i32 [ 0, %entry ], [ %added, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %address = getelementptr i32, ptr %p, i32 %i
  %element = load i32, ptr %address, align 4, !note !0
  %doubled = call i32 @twice(i32 %element)
  %added = add i32 %total, %doubled
  %next = add i32 %i, 1
  br label %loop
done:
  ret i32 %total
}

define i32 @main() {
  %first = call i32 @sum(ptr @table, i32 2)
  %second = call i32 @sum(ptr @table, i32 4)
  ret i32 %second
}

attributes #0 = { nounwind }
!0 = !{!"note"}
"#;

#[test]
fn a_verifier_error_keeps_its_culprit() {
    let reduced = reduce_error(&PROGRAM.replace("ret i32 %total", "ret i32 %added"));
    assert!(reduced.description.starts_with("the definition of `%added` does not dominate"), "{reduced:?}");
    let lines = list_lines(&reduced);
    assert!(lines.contains(&"%added = add i32 0, 0") && lines.contains(&"ret i32 %added"), "{lines:#?}");
    assert!(lines.len() <= 11, "{lines:#?}");
}

#[test]
fn a_syntax_error_keeps_the_values_that_it_names() {
    let reduced = reduce_error(&PROGRAM.replace("%total, %doubled", "%total %doubled"));
    assert_eq!(reduced.description, "expected `,`, found `%doubled`");
    let repaired = String::from_utf8(reduced.text.clone()).unwrap().replace("%total %doubled", "%total, %doubled");
    assert!(Document::new(repaired.as_str()).is_valid(), "{repaired}");
    assert!(!repaired.contains("@main") && !repaired.contains("%element"), "{repaired}");
}

#[test]
fn an_undefined_name_is_not_traded_for_a_deleted_one() {
    let reduced = reduce_error(&PROGRAM.replace("i32 %element)", "i32 %missing)"));
    let document = Document::new(reduced.text);
    let [error] = document.diagnostics() else { panic!("{:?}", document.diagnostics()) };
    assert_eq!(&document.text()[error.span.range()], b"%missing");
}

#[test]
fn an_error_in_metadata_keeps_only_its_node() {
    let reduced = reduce_error(&PROGRAM.replace(r#"!{!"note"}"#, r#"!{!"note", !7, i32 1}"#));
    assert_eq!(list_lines(&reduced), ["!0 = !{!7}"]);
}

#[test]
fn an_access_out_of_bounds_keeps_its_offset() {
    let reduced = reduce_run(&PROGRAM.replace("@table, i32 4", "@table, i32 5"));
    assert_eq!(reduced.description, "load out of bounds: 4 bytes at offset 16 of `@table`, which has 16");
    let expected = [
        "@table = global [4 x i32] zeroinitializer",
        "define i32 @main() {",
        "%address = getelementptr i32, ptr @table, i32 4",
        "%element = load i32, ptr %address",
        "ret i32 0",
        "}",
    ];
    assert_eq!(list_lines(&reduced), expected);
}

#[test]
fn poison_keeps_its_origin() {
    let reduced = reduce_run(
        &PROGRAM.replace("i32 3, i32 4]", "i32 3, i32 2000000000]").replace("slt i32 %i, %n", "slt i32 %total, 99"),
    );
    let lines = list_lines(&reduced);
    assert_eq!(reduced.description, "branch on poison");
    assert!(lines.iter().any(|line| line.ends_with("shl nsw i32 2000000000, 1")), "{lines:#?}");
    assert!(!lines.concat().contains("poison"), "{lines:#?}");
}

#[test]
fn a_use_after_free_keeps_the_allocation_and_the_free() {
    let reduced = reduce_run(
        "declare ptr @malloc(i64)
        declare void @free(ptr)
        define void @release(ptr %p, i32 %flags) {
          call void @free(ptr %p)
          ret void
        }
        define i32 @main() {
          %other = call ptr @malloc(i64 8)
          %p = call ptr @malloc(i64 4)
          store i32 1, ptr %p
          call void @release(ptr %p, i32 3)
          %value = load i32, ptr %p
          ret i32 %value
        }",
    );
    let body = ["%p = call ptr @malloc(i64 4)", "call void @free(ptr %p)", "%value = load i32, ptr %p", "ret i32 0"];
    assert_eq!(list_lines(&reduced)[3..7], body);
}

#[test]
fn a_loop_that_is_needed_once_is_removed() {
    let reduced = reduce_run(
        "declare void @free(ptr)
        declare ptr @malloc(i64)
        define i32 @main() {
          %p = call ptr @malloc(i64 4)
          %count = alloca i32
          store i32 0, ptr %count
          br label %header
        header:
          %i = load i32, ptr %count
          %is_first = icmp eq i32 %i, 0
          br i1 %is_first, label %body, label %exit
        body:
          call void @free(ptr %p)
          store i32 1, ptr %count
          br label %header
        exit:
          %value = load i32, ptr %p
          ret i32 %value
        }",
    );
    assert_eq!(list_lines(&reduced).len(), 8, "{:#?}", list_lines(&reduced));
}

#[test]
fn only_a_pointer_that_was_null_becomes_null() {
    let reduced = reduce_run(
        "define i32 @main() {
          %slot = alloca ptr
          store ptr null, ptr %slot
          %p = load ptr, ptr %slot
          %field = getelementptr i8, ptr %p, i64 8
          %value = load i32, ptr %field
          ret i32 %value
        }",
    );
    let lines = list_lines(&reduced);
    assert!(reduced.description.starts_with("null dereference") && lines.len() <= 5, "{lines:#?}");
    assert!(!lines.concat().contains("load ptr"), "{lines:#?}");
}

#[test]
fn a_run_without_a_fault_gives_the_reason() {
    assert_eq!(find_undefined(PROGRAM).err().unwrap(), "the run of `@main` has no undefined behaviour");
    let endless = "define void @main() {\n br label %loop\nloop:\n br label %loop\n}";
    assert!(find_undefined(endless).err().unwrap().starts_with("the run of `@main` reached a limit"));
}

const FUNCTION: &str = "define i8 @f(i8 noundef %x, i8 noundef %y, i8 noundef %z) {
  %a = xor i8 %y, %z
  %b = add i8 %x, 3
  %half = sdiv i8 %b, 2
  %c = add i8 %half, %a
  %d = xor i8 %c, 5
  ret i8 %d
}
";

fn create_target() -> String {
    FUNCTION.replace("sdiv i8 %b, 2", "ashr i8 %b, 1")
}

#[test]
fn a_pair_keeps_the_instructions_that_differ() {
    let reduced = reduce_pair(&(FUNCTION.replace("@f", "@src") + &create_target().replace("@f", "@tgt")));
    let lines = list_lines(&reduced);
    assert!(lines[0] == "define i8 @src(i8 %x) {" && lines.len() == 10, "{lines:#?}");
    assert_eq!(lines[2..4], ["%half = sdiv i8 %b, 2", "ret i8 %half"]);
    assert_eq!(lines[7..9], ["%half = ashr i8 %b, 1", "ret i8 %half"]);
}

#[test]
fn a_pair_does_not_lose_what_makes_a_correct_rewrite_correct() {
    let create_function = |name: &str, division: &str, constant: u8| {
        format!(
            "define i8 @{name}(i8 noundef %x) {{\n %small = and i8 %x, 15\n %half = {division}\n \
             %sum = add i8 %half, {constant}\n ret i8 %sum\n}}\n"
        )
    };
    let reduced = reduce_pair(
        &(create_function("src", "sdiv i8 %small, 2", 1) + &create_function("tgt", "ashr i8 %small, 1", 2)),
    );
    let repaired = String::from_utf8(reduced.text).unwrap().replace("%half, 2", "%half, 1");
    let fault =
        Fault::find_wrong_pair(&Document::new(repaired.as_str()), None, CheckOptions::default(), &is_never_timed_out);
    assert_eq!(fault.err().as_deref(), Some("no counterexample was found for any pair"), "{repaired}");
}

#[test]
fn two_modules_become_one_pair() {
    let other = "define void @other() #0 {\n ret void\n}\nattributes #0 = { nounwind }\n";
    let reduced = reduce_modules([&(other.to_owned() + FUNCTION), &(create_target() + other)]).unwrap();
    let lines = list_lines(&reduced);
    assert!(lines.len() == 10 && lines[0].contains("@src(") && lines[5].contains("@tgt("), "{lines:#?}");
    assert_eq!(reduce_modules([FUNCTION; 2]).err().unwrap(), "no counterexample was found for any function");
}

#[test]
fn a_wrong_callee_is_copied() {
    let create_module = |result: u8| {
        format!(
            "define i8 @f() {{\n %r = call i8 @g()\n ret i8 %r\n}}\ndefine internal i8 @g() {{\n ret i8 {result}\n}}\n"
        )
    };
    let reduced = reduce_modules([&create_module(1), &create_module(2)]).unwrap();
    assert_eq!(reduced.description, "the source returns `i8 1`, but the target returns `i8 2`");
    assert!(list_lines(&reduced).contains(&"%r = call i8 @g.tgt()"), "{reduced:?}");
}

#[test]
fn a_timeout_leaves_the_smallest_module_so_far() {
    let text = PROGRAM.replace("ret i32 %total", "ret i32 %added");
    let reduce_with_polls = |max_polls: u32| {
        let poll_count = Cell::new(0);
        reduce(Fault::find_error(Document::new(text.as_str())).unwrap(), &|| {
            poll_count.replace(poll_count.get() + 1) >= max_polls
        })
    };
    let [unchanged, partial, complete] = [0, 5, u32::MAX].map(reduce_with_polls);
    assert!(unchanged.is_timed_out && partial.is_timed_out && !complete.is_timed_out);
    assert_eq!(unchanged.text, text.as_bytes());
    assert!(complete.text.len() < partial.text.len() && partial.text.len() < text.len());
    assert_eq!(complete.text, reduce_with_polls(u32::MAX).text);
}

/// Every module that lacks one word of the program, or ends after it, keeps its first error.
#[test]
fn damaged_modules_keep_their_first_error() {
    let words: Vec<&str> = PROGRAM.split_inclusive([' ', '\n']).collect();
    let mut invalid_count = 0;
    for index in 0..words.len() {
        for text in [words[..index].concat() + &words[index + 1..].concat(), words[..index].concat()] {
            let document = Document::new(text.as_str());
            let Some(code) = document.diagnostics().iter().find(|it| it.is_error()).map(|it| it.code) else { continue };
            let reduced = Document::new(reduce_error(&text).text);
            assert!(reduced.diagnostics().iter().any(|error| error.code == code), "{text}");
            invalid_count += 1;
        }
    }
    assert!(invalid_count > words.len());
}
