//! An editor's questions. In the texts, `^` marks the caret.

use expect_test::expect;
use phiddle_ide::Editor;
use phiddle_ir::Opcode;
use phiddle_text::apply_edits;

use crate::support::{errors, with_editor};

const MODULE: &str = r#"%x = type { i8, i32 }
$f = comdat any
@"é" = global ptr blockaddress(@f, %loop)
declare void @g(i32 %x)
define i32 @f(i32 %x, ptr %p) #0 comdat {
entry:
  %field = getelementptr %x, ptr %p, i32 %x, i32 1
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, %x ; %x again
  call void @g(i32 %next), !note !0
  %more = fcmp ult double 0x3FB999999999999A, 1.0
  br i1 %more, label %loop, label %end
end:
  ret i32 %next
}
define i32 @other(i32 %x) {
  ret i32 %x
}
attributes #0 = { nounwind }
!0 = !{ptr @f}
"#;

/// Asks about the caret in `near`, which is a piece of `text`.
fn ask<T>(text: &str, near: &str, question: impl Fn(Editor, u32) -> T) -> T {
    let offset =
        text.find(&near.replace('^', "")).expect("the piece is in the text") + near.find('^').expect("a caret");
    with_editor(text, |editor| question(editor, offset as u32))
}

/// The line of the definition, and of each use.
fn lines(near: &str) -> (usize, Vec<usize>) {
    let line = |offset: u32| MODULE[..offset as usize].matches('\n').count() + 1;
    let (uses, definition) = ask(MODULE, near, |editor, at| (editor.uses(at).unwrap(), editor.definition(at)));
    assert_eq!(uses.definition, definition);
    (line(definition.unwrap().start), uses.uses.iter().map(|span| line(span.start)).collect())
}

#[test]
fn names_are_followed_within_their_scope() {
    assert_eq!(lines("%i, %x^"), (5, vec![7, 10, 11]));
    assert_eq!(lines("getelementptr ^%x"), (1, vec![7]));
    assert_eq!(lines("ret i32 %^x"), (18, vec![19]));
    assert_eq!(lines("lo^op:"), (9, vec![3, 8, 10, 14]));
    assert_eq!(lines("@f, %l^oop"), (9, vec![3, 8, 10, 14]));
    assert_eq!(lines("ptr @^f"), (5, vec![3, 22]));
    assert_eq!(lines("!note !^0"), (22, vec![12]));
    assert_eq!(lines("#^0 comdat"), (21, vec![5]));
    assert_eq!(ask(MODULE, "; %^x", |editor, at| editor.uses(at)), None);
}

#[test]
fn hovers_say_what_a_word_is() {
    let places = [
        "@g(i32 %n^ext",
        "ptr %^p,",
        "label %l^oop",
        "%ent^ry",
        "call void @^g",
        "@\"^é",
        "getelementptr %^x",
        "!note !^0",
        "= a^dd",
        "n^sw",
        "ul^t",
        "i^8",
        "0x3^F",
    ];
    let hover = |near| {
        let hover = ask(MODULE, near, |editor, at| editor.hover(at)).unwrap();
        format!("{} | {} | {}\n", &MODULE[hover.span.range()], hover.code, hover.text)
    };
    expect![[r#"
        %next | %next = add nsw i32 %i, %x | A value of type `i32`, defined in `%loop`, with 3 uses. `add`: Adds two integers, wrapping on overflow unless `nsw` or `nuw` makes that poison. It serves signed and unsigned numbers alike.
        %p | define i32 @f(i32 %x, ptr %p) #0 comdat | Parameter 2 of type `ptr`, with 1 use.
        %loop | loop: | Predecessors: `%entry` and `%loop`. Successors: `%loop` and `%end`.
        %entry | entry: | The entry block. Successors: `%loop`.
        @g | declare void @g(i32 %x) | The address of a function of type `void (i32)`, which is defined elsewhere.
        @"é" | @"é" = global ptr blockaddress(@f, %loop) | The address of a variable of type `ptr`.
        %x | %x = type { i8, i32 }

        offset  size  field
             0     1  0: i8
             1     3  padding
             4     4  1: i32 | A struct of 2 fields. It takes 8 bytes, aligned to 4, with 3 bytes of padding.
        !0 | !0 = !{ptr @f} | 
        add |  | Adds two integers, wrapping on overflow unless `nsw` or `nuw` makes that poison. It serves signed and unsigned numbers alike.
        nsw |  | No signed wrap: the result is poison if, read as signed, it does not fit.
        ult |  | Less, or either is NaN.
        i8 |  | An integer of 8 bits. Instructions, not types, are signed or unsigned. It takes 1 byte, aligned to 1.
        0x3FB999999999999A |  | 0.1, written as the bits of a `double`.
    "#]].assert_eq(&places.map(hover).concat());
}

#[test]
fn hovers_show_where_bytes_lie() {
    let text = "target datalayout = \"p:32:32-i64:64\"
%s = type { i8, {}, [3 x i16], i64, <{ i8, ptr }> }
@g = global ptr getelementptr (%s, ptr @g, i8 255, i32 3)
define void @f(ptr %p, i32 %i, <3 x float> %v, i24 %odd, [2 x i8*] %old, <vscale x 2 x i8> %any) {
  %q = getelementptr inbounds %s, ptr %p, i32 %i, i32 2, i32 1, !note !{}
  ret void
}";
    let places =
        ["%^s =", "[3 ^x", "<^{ i8, p", "<^3", "i^24", "(p^tr %p", "^[2 x", "^<vs", "= get^el", "ptr get^el", "!^{}"];
    let hover = |near| {
        let Some(hover) = ask(text, near, |editor, at| editor.hover(at)) else { return format!("{near}: nothing\n") };
        let prose = hover.text.split(" `getelementptr`:").next().unwrap();
        format!("{}: {prose}\n{}", &text[hover.span.range()], hover.code).trim_end().to_owned() + "\n"
    };
    expect![[r#"
        %s: A struct of 5 fields. It takes 24 bytes, aligned to 8, with 4 bytes of padding.
        %s = type { i8, {}, [3 x i16], i64, <{ i8, ptr }> }

        offset  size  field
             0     1  0: i8
             1     0  1: {}
             1     1  padding
             2     6  2: [3 x i16]
             8     8  3: i64
            16     5  4: <{ i8, ptr }>
            21     3  padding
        [3 x i16]: An array of 3 elements, 2 bytes apart. It takes 6 bytes, aligned to 2.
        <{ i8, ptr }>: A packed struct of 2 fields. It takes 5 bytes, aligned to 1.
        offset  size  field
             0     1  0: i8
             1     4  1: ptr
        <3 x float>: A vector of 3 lanes. It takes 16 bytes, aligned to 16, with 4 bytes of padding.
        i24: An integer of 24 bits. Instructions, not types, are signed or unsigned. It takes 4 bytes, aligned to 4, with 1 byte of padding.
        ptr: A pointer. It does not say to what: each load, store or call gives its own type. It takes 4 bytes, aligned to 4.
        [2 x i8*]: An array of 2 elements, 4 bytes apart. It takes 8 bytes, aligned to 4.
        <vscale x 2 x i8>: A vector of `vscale` times 2 lanes.
        getelementptr: Its offset in bytes is `%i` × 24 + 4, to a value of type `i16`. It takes 2 bytes, aligned to 2.
        index     adds  reaches
           %i  %i × 24  whole %s
            2        2  field [3 x i16]
            1    1 × 2  element i16
        getelementptr: Its offset in bytes is -16, to a value of type `i64`. It takes 8 bytes, aligned to 8.
        index      adds  reaches
          255  255 × 24  whole %s
            3         8  field i64
        !^{}: nothing
    "#]].assert_eq(&places.map(hover).concat());
}

#[test]
fn every_opcode_is_explained() {
    for opcode in Opcode::ALL.iter().map(|opcode| opcode.name()).filter(|name| !name.starts_with('<')) {
        assert!(with_editor(opcode, |editor| editor.hover(1)).is_some(), "{opcode}");
    }
}

#[test]
fn completions_suit_the_place() {
    let typed = [
        "%y = add i32 %",
        "%y = load i8, ptr %fi",
        "br label %",
        "%y = alloca %",
        "call void @",
        "%y = ",
        "%y = icmp s",
        "%y = add nuw ",
        "br i1 ",
        "%y = zext i8 1 ",
        "; %",
    ];
    let options = |line: &str| {
        let text = MODULE.replace("end:\n", &format!("end:\n  {line}\n"));
        let found = ask(&text, &format!("end:\n  {line}^"), |editor, at| editor.complete(at));
        let labels: Vec<_> = found.options.iter().take(6).map(|option| &*option.label).collect();
        format!("{line}| {} | {}\n", text[found.from as usize..].lines().next().unwrap(), labels.join(" "))
    };
    expect![[r#"
        %y = add i32 %| % | %x %i %next %p %field %more
        %y = load i8, ptr %fi| %fi | %p %field %x %i %next %more
        br label %| % | %entry %loop %end
        %y = alloca %| % | %x
        call void @| @ | @"\C3\A9" @g @f @other
        %y = |  | ret br switch indirectbr invoke callbr
        %y = icmp s| s | eq ne ugt ule uge ult
        %y = add nuw |  | nsw i1 i8 i16 i32 i64
        br i1 |  | true false poison undef zeroinitializer
        %y = zext i8 1 |  | to
        ; %| % | 
    "#]]
    .assert_eq(&typed.map(options).concat());
}

/// The text after a rename, which must be valid.
fn renamed(text: &str, near: &str, name: &str) -> Result<String, String> {
    let edits = ask(text, near, |editor, at| editor.rename(at, name))?;
    let result = String::from_utf8(apply_edits(text.as_bytes(), &edits)).unwrap();
    assert_eq!(errors(&result), [], "{result}");
    Ok(result)
}

#[test]
fn a_rename_reaches_every_use_and_nothing_else() {
    let count = |near, name, spelt| renamed(MODULE, near, name).unwrap().matches(spelt).count();
    assert_eq!(count("%i, %^x", "step", "%step"), 4);
    assert_eq!(count("^%x = type", "%next", "%next = type"), 1);
    assert_eq!(count("%^x = type", "my type", "%\"my type\""), 2);
    assert_eq!(count("lo^op:", "1st", "\"1st\""), 5);
    assert_eq!(count("@\"^é", "\"a\\22b\"", "@\"a\\22b\""), 1);
    assert_eq!(count("i32 @^f", "main", "@main(i32 %x, ptr %p) #0 comdat($f)"), 1);
}

#[test]
fn a_type_is_renamed_where_it_is_wrapped_as_metadata() {
    let text = "%s = type {}\ndefine void @f(%s %s) {\n  call void @llvm.foo(metadata %s %s)\n  ret void\n}\ndeclare void @llvm.foo(metadata)";
    assert_eq!(renamed(text, "%^s =", "t"), Ok(text.replace("%s =", "%t =").replace("%s %s", "%t %s")));
}

#[test]
fn a_list_of_labels_is_no_type_and_a_header_may_span_lines() {
    let text = "define void @f(ptr %p)\n  nounwind {\n  indirectbr ptr %p, [label %to]\nto:\n  ret void\n}";
    assert_eq!(renamed(text, "^to:", "end"), Ok(text.replace("to", "end")));
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let cases = [
        ("%^i =", "loop"),
        ("%^i =", "p"),
        ("%^i =", "7"),
        ("%^i =", " "),
        ("@^g", "f"),
        ("@^g", "llvm.trap"),
        ("= a^dd", "x"),
    ];
    let refusals = cases.map(|(near, name)| renamed(MODULE, near, name).unwrap_err() + "\n");
    expect![[r#"
        This function already has a `%loop`.
        This function already has a `%p`.
        Numbers are given by position. Choose a name with a letter in it.
        A name cannot be empty or contain a null byte.
        This module already has a `@f`.
        Names that start with `llvm.` are reserved.
        Only values, labels, globals and types can be renamed.
    "#]]
    .assert_eq(&refusals.concat());
}

#[test]
fn renaming_a_number_leaves_the_unwritten_numbers_as_they_were() {
    let text =
        "define i32 @f(i32 %0, i32) {\n  br label %3\n3:\n  %4 = phi i32 [ %1, %2 ]\n  add i32 %0, %4\n  ret i32 %5\n}";
    let results =
        ["%^0", "%^1", "%^2", "%^4", "%^5"].map(|near| renamed(text, near, "it").unwrap().replace('\n', " ") + "\n");
    expect![[r#"
        define i32 @f(i32 %it, i32 %1) {   br label %3 3:   %4 = phi i32 [ %1, %2 ]   add i32 %it, %4   ret i32 %5 }
        define i32 @f(i32 %0, i32 %it) { 2:   br label %3 3:   %4 = phi i32 [ %it, %2 ]   add i32 %0, %4   ret i32 %5 }
        define i32 @f(i32 %0, i32) { it:   br label %3 3:   %4 = phi i32 [ %1, %it ]   add i32 %0, %4   ret i32 %5 }
        define i32 @f(i32 %0, i32) {   br label %3 3:   %it = phi i32 [ %1, %2 ]   %5 = add i32 %0, %it   ret i32 %5 }
        define i32 @f(i32 %0, i32) {   br label %3 3:   %4 = phi i32 [ %1, %2 ]   %it = add i32 %0, %4   ret i32 %it }
    "#]]
    .assert_eq(&results.concat());
}
