//! What people paste becomes a valid module, and every assumption is listed.

use expect_test::{Expect, expect};
use phiddle_ide::repair;
use phiddle_text::{Code, apply_edits};
use phiddle_verify::Document;

use crate::support::{errors, variants};

/// The repaired text, which must draw no diagnostic, and the assumptions. CRLF and a byte-order mark change neither.
#[track_caller]
fn repaired(text: &str) -> (String, Vec<String>) {
    let results = variants(text).map(|text| {
        let repair = repair(text.as_bytes());
        let whole = String::from_utf8_lossy(repair.text()).into_owned();
        assert_eq!(apply_edits(text.as_bytes(), &repair.edits()), repair.text());
        assert_eq!(Document::new(&*whole).diagnostics(), [], "{whole}");
        let messages = repair.assumptions().iter().map(|assumption| assumption.message.clone());
        (whole.replace(['\r', '\u{feff}'], ""), messages.collect::<Vec<_>>())
    });
    assert!(results.iter().all(|result| *result == results[0]), "{results:#?}");
    assert!(!results[0].1.is_empty(), "nothing was assumed");
    results[0].clone()
}

#[track_caller]
fn check(text: &str, expected: Expect) {
    let (whole, assumptions) = repaired(text);
    expected
        .assert_eq(&assumptions.iter().fold(whole.trim_end().to_owned() + "\n---\n", |all, line| all + line + "\n"));
}

const FUNCTION: &str = "define i32 @f(i32 %x) {\n  %y = add i32 %x, -1\n  ret i32 %y\n}\n";

#[test]
fn a_whole_module_is_left_alone() {
    let repair = repair(FUNCTION.as_bytes());
    assert_eq!((repair.text(), repair.edits().len(), repair.assumptions().len()), (FUNCTION.as_bytes(), 0, 0));
}

#[test]
fn what_is_no_ir_is_left_alone() {
    for text in [&b"int main(void) {\n  return 0;\n}\n"[..], b"BC\xc0\xde\x35\x14\0\0", b"Dear all, hello.\n"] {
        assert_eq!(repair(text).edits(), []);
    }
}

#[test]
fn wrappings_come_off() {
    let each_line = |wrap: &dyn Fn(usize, &str) -> String| -> String {
        FUNCTION.lines().enumerate().map(|(index, line)| wrap(index + 9, line) + "\n").collect()
    };
    let wrapped = [
        format!("Why does this fail?\n```llvm\n{FUNCTION}```\nIt came from:\n```c\nint f(int x);\n```\n"),
        format!("{FUNCTION}```\nThanks!\n"),
        format!("```{}```", FUNCTION.trim_end()),
        format!("$ clang -S -emit-llvm -o - f.c\n{FUNCTION}Any ideas, anyone?\n"),
        each_line(&|_, line| format!("> {line}")),
        each_line(&|number, line| format!("{number:4} | {line}")),
        each_line(&|number, line| format!("{number}\t{line}")),
        each_line(&|_, line| format!("\x1b[1;32m{line}\x1b[0m")),
        format!(
            "--- a/f.ll\n+++ b/f.ll\n@@ -1,2 +1,4 @@\n-declare i32 @f(i32)\n{}",
            each_line(&|_, line| format!("+{line}"))
        ),
        FUNCTION.replace("  ret", "  ...\n  ret"),
        FUNCTION.replace("  ", "\u{a0}\u{a0}").replace('-', "\u{2212}"),
        FUNCTION.replace("-1", "-1 // one less"),
        FUNCTION.replace("@f", "@&quot;f&quot;"),
        FUNCTION.replace("@f", "@\u{201c}f\u{201d}"),
    ];
    for text in wrapped {
        let code = repaired(&text).0.replace('"', "");
        let code =
            code.lines().filter_map(|line| line.split(';').next()).map(str::trim).filter(|line| !line.is_empty());
        assert!(code.eq(FUNCTION.lines().map(str::trim)), "{text}");
    }
}

#[test]
fn a_function_gets_its_declarations() {
    check(
        r#"define linkonce_odr i32 @f(ptr %p) #0 comdat personality ptr @eh !dbg !7 {
    #dbg_value(ptr %p, !8, !DIExpression(), !9)
  %n = load i32, ptr @count, align 4, !tbaa !3, !dbg !9
  %t = call ptr @llvm.threadlocal.address.p0(ptr @state)
  store ptr @table, ptr addrspace(1) @far
  %r = tail call noundef i32 (ptr, ...) @printf(ptr noundef @.str, i32 %n) #3
  call fastcc void @use(ptr noundef nonnull align 8 dereferenceable(8) %p, <2 x i8> <i8 1, i8 2>)
  br i1 true, label %end, label %end, !prof !1, !llvm.loop !2
end:
  ret i32 %r
}
!1 = !{!"branch_weights", i32 1, i32 2}
!2 = distinct !{!2, !9}
"#,
        expect![[r#"
            define linkonce_odr i32 @f(ptr %p) comdat personality ptr @eh {
              %n = load i32, ptr @count, align 4
              %t = call ptr @llvm.threadlocal.address.p0(ptr @state)
              store ptr @table, ptr addrspace(1) @far
              %r = tail call noundef i32 (ptr, ...) @printf(ptr noundef @.str, i32 %n)
              call fastcc void @use(ptr noundef nonnull align 8 dereferenceable(8) %p, <2 x i8> <i8 1, i8 2>)
              br i1 true, label %end, label %end, !prof !1
            end:
              ret i32 %r
            }
            !1 = !{!"branch_weights", i32 1, i32 2}

            $f = comdat any
            declare i32 @eh(...)
            @count = external global i32
            @state = external thread_local global i8
            @table = external global i8
            @far = external addrspace(1) global ptr
            declare i32 @printf(ptr, ...)
            @.str = external global i8
            declare fastcc void @use(ptr, <2 x i8>)
            ---
            Undefined attribute groups are assumed to be empty: `#0` and `#3`
            This is declared from its use, as `$f = comdat any`
            This is declared from its use, as `declare i32 @eh(...)`
            Attachments of undefined metadata are dropped: `!dbg`, `!tbaa` and `!llvm.loop`
            Lines that refer to undefined metadata are dropped: `#dbg_value` and `!2`
            This is declared from its use, as `@count = external global i32`
            This is declared from its use, as `@state = external thread_local global i8`
            This is declared from its use, as `@table = external global i8`
            This is declared from its use, as `@far = external addrspace(1) global ptr`
            This is declared from its use, as `declare i32 @printf(ptr, ...)`
            This is declared from its use, as `@.str = external global i8`
            This is declared from its use, as `declare fastcc void @use(ptr, <2 x i8>)`
        "#]],
    );
}

#[test]
fn types_take_their_shape_from_their_uses() {
    check(
        "%known = type { i8, [2 x %inner] }
define double @f(ptr %p, i64 %i, %pair %v) {
  %slot = alloca %blob
  store i64 0, ptr %slot
  %a = getelementptr inbounds %node, ptr %p, i64 0, i32 2, i64 %i
  %x = load float, ptr %a
  %b = getelementptr %known, ptr %p, i64 0, i32 1, i64 1, i32 1, i32 0
  store ptr %p, ptr %b
  store %packed <{ i8 1, i64 2 }>, ptr getelementptr (%far, ptr null, i32 0, i32 1)
  %w = insertvalue %pair %v, i16 7, 0
  %d = extractvalue %pair %w, 1
  ret double %d
}",
        expect![[r#"
            %inner = type { i8, { ptr } }
            %pair = type { i16, double }
            %blob = type { i64 }
            %node = type { i8, i8, [0 x float] }
            %packed = type <{ i8, i64 }>
            %far = type { i8, i8 }

            %known = type { i8, [2 x %inner] }
            define double @f(ptr %p, i64 %i, %pair %v) {
              %slot = alloca %blob
              store i64 0, ptr %slot
              %a = getelementptr inbounds %node, ptr %p, i64 0, i32 2, i64 %i
              %x = load float, ptr %a
              %b = getelementptr %known, ptr %p, i64 0, i32 1, i64 1, i32 1, i32 0
              store ptr %p, ptr %b
              store %packed <{ i8 1, i64 2 }>, ptr getelementptr (%far, ptr null, i32 0, i32 1)
              %w = insertvalue %pair %v, i16 7, 0
              %d = extractvalue %pair %w, 1
              ret double %d
            }
            ---
            This type is inferred from its uses, so its size and offsets may be wrong: `%inner = type { i8, { ptr } }`
            This type is inferred from its uses, so its size and offsets may be wrong: `%pair = type { i16, double }`
            This type is inferred from its uses, so its size and offsets may be wrong: `%blob = type { i64 }`
            This type is inferred from its uses, so its size and offsets may be wrong: `%node = type { i8, i8, [0 x float] }`
            This type is inferred from its uses, so its size and offsets may be wrong: `%packed = type <{ i8, i64 }>`
            This type is inferred from its uses, so its size and offsets may be wrong: `%far = type { i8, i8 }`
        "#]],
    );
}

#[test]
fn demangled_names_are_quoted() {
    let names = [
        "square(int)",
        "Stack<int>::top() const",
        "operator new(unsigned long)",
        "int max<int>(int, int)",
        "Less::operator()(int, int) const",
        "std::ostream& std::operator<<<char>(std::ostream&, char const*)",
        "Point::operator<(Point const&) const &",
        "bool operator<<char, int>(Text<char>, int)",
        "(anonymous namespace)::run(void (*)(int))",
        "void apply<void (int), (char)97>(main::{lambda(int)#1})",
        "Widget::Widget() [base object constructor]",
        "example::square::h0123456789abcdef",
        "<[T; 4] as core::ops::Fn(A) -> B>::call",
    ];
    for name in names {
        let text =
            format!("define void @{name}(ptr %p) {{\n  call void @{name}(ptr @{name}), !dbg !1\n  ret void\n}}\n");
        assert_eq!(repaired(&text).0.matches(&format!("@\"{name}\"")).count(), 3, "{name}");
    }
}

#[test]
fn compiler_explorers_output_is_read() {
    check(
        "$Box::Box() = comdat any
$Box::Box() = comdat any
@vtable for Box = constant [2 x ptr] [ptr @typeinfo for Box, ptr @Box::size() const]
define void @Box::Box()(ptr %this) unnamed_addr comdat {
  store atomic ptr @vtable for Box, ptr @Box::last()::seen seq_cst, align 8
  ret void
}
define void @Box::Box()(ptr %this) unnamed_addr comdat($Box::Box()) {
  ret void
}",
        expect![[r#"
            $"Box::Box()" = comdat any
            @"vtable for Box" = constant [2 x ptr] [ptr @"typeinfo for Box", ptr @"Box::size() const"]
            define void @"Box::Box()"(ptr %this) unnamed_addr comdat {
              store atomic ptr @"vtable for Box", ptr @"Box::last()::seen" seq_cst, align 8
              ret void
            }
            define void @"Box::Box().2"(ptr %this) unnamed_addr comdat($"Box::Box()") {
              ret void
            }

            @"typeinfo for Box" = external global i8
            @"Box::size() const" = external global i8
            @"Box::last()::seen" = external global ptr
            ---
            Demangled names, as Compiler Explorer shows them, are quoted
            The comdats named `$"Box::Box()"` are merged
            This is declared from its use, as `@"typeinfo for Box" = external global i8`
            This is declared from its use, as `@"Box::size() const" = external global i8`
            This is declared from its use, as `@"Box::last()::seen" = external global ptr`
            This redefines `@"Box::Box()"`, so it is renamed `@"Box::Box().2"`; all uses refer to the first
        "#]],
    );
}

#[test]
fn bare_instructions_become_a_function() {
    check(
        "  %5 = add i32 %3, %x\n  store i32 %5, ptr %9\n  call void %callback(i32 %5)",
        expect![[r#"
            define void @fragment(i32 %3, ptr %v9, i32 %x, ptr %callback) {
            start:
              %5 = add i32 %3, %x
              store i32 %5, ptr %v9
              call void %callback(i32 %5)
              ret void
            }
            ---
            These instructions are the body of a function, `@fragment`
            `%3` is undefined, and becomes a parameter of type `i32`
            `%x` is undefined, and becomes a parameter of type `i32`
            `%v9` is undefined, and becomes a parameter of type `ptr`
            Value numbers must increase through a function, so `v` is put in `%9`
            The last block ends here, with `ret void`
            `%callback` is undefined, and becomes a parameter of type `ptr`
        "#]],
    );
}

#[test]
fn a_loop_gets_the_blocks_around_it() {
    check(
        "loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
",
        expect![[r#"
            define void @fragment(i64 %n) {
            entry:
              br label %loop
            loop:
              %i = phi i64 [ 0, %entry ], [ %next, %loop ]
              %next = add i64 %i, 1
              %done = icmp eq i64 %next, %n
              br i1 %done, label %exit, label %loop
            exit:
              unreachable
            }
            ---
            These instructions are the body of a function, `@fragment`
            The block `%entry` is undefined, and becomes a stub
            `%n` is undefined, and becomes a parameter of type `i64`
            The block `%exit` is undefined, and becomes a stub
        "#]],
    );
}

#[test]
fn a_piece_that_starts_and_ends_inside_blocks_keeps_its_phis_right() {
    check(
        "  call void @llvm.lifetime.start.p0(ptr %slot)
  invoke void @f() to label %loop unwind label %failed
loop:
  %i = phi i8 [ 0, %before ], [ 1, %loop ]
  call void @f()",
        expect![[r#"
            define void @fragment(ptr %slot) personality ptr @__gxx_personality_v0 {
            before:
              ; call void @llvm.lifetime.start.p0(ptr %slot)
              invoke void @f() to label %loop unwind label %failed
            loop:
              %i = phi i8 [ 0, %before ], [ 1, %loop ]
              call void @f()
              br label %loop
            failed:
              %caught.failed = landingpad { ptr, i32 } cleanup
              unreachable
            }

            declare i32 @__gxx_personality_v0(...)
            declare void @f()
            ---
            This is declared from its use, as `declare i32 @__gxx_personality_v0(...)`
            These instructions are the body of a function, `@fragment`
            Lifetime markers whose `alloca` is undefined become comments
            `%slot` is undefined, and becomes a parameter of type `ptr`
            This is declared from its use, as `declare void @f()`
            The block `%failed` is undefined, and becomes a stub
            The last block ends here, with `br label %loop`
        "#]],
    );
}

#[test]
fn a_function_that_is_cut_off_is_closed() {
    check(
        "define i32 @f(i1 %0, ...) {
  br label %2
2:
  %3 = phi i32 [ 0, %1 ], [ %9, %8 ]
  br i1 %0, label %4, label %8
4:
  %5 = mul i32 %3, 2",
        expect![[r#"
            define i32 @f(i1 %0, i32 %v9, ...) {
              br label %2
            2:
              %3 = phi i32 [ 0, %1 ], [ %v9, %8 ]
              br i1 %0, label %4, label %8
            4:
              %5 = mul i32 %3, 2
              unreachable
            8:
              br label %2
            }
            ---
            This function is truncated, and is closed where the text ends
            `%v9` is undefined, and becomes a parameter of type `i32`
            Value numbers must increase through a function, so `v` is put in `%9`
            The block `%8` is undefined, and becomes a stub
            The last block ends here, with `unreachable`
        "#]],
    );
}

#[test]
fn older_syntax_is_brought_up_to_date() {
    let (whole, _) = repaired(
        "define i32 @f(i32* %p) {\n  %q = getelementptr i32* %p, i32 1\n  %x = load i32* %q\n  ret i32 %x\n}\n",
    );
    assert!(whole.contains("getelementptr i32, ") && whole.contains("load i32, "), "{whole}");
}

#[test]
fn a_real_mistake_is_kept_and_found_in_the_users_text() {
    let text = "```\ndefine i32 @f(int)(ptr %p) #0 {\n  %a = getelementptr %T, ptr %p, i32 1, !dbg !4\n  ret i32 %gone\n}\n```";
    let repair = repair(text.as_bytes());
    let mut found = errors(str::from_utf8(repair.text()).unwrap());
    found.iter_mut().for_each(|error| repair.locate(error));
    let found: Vec<_> = found.iter().map(|error| (error.code, &text[error.span.range()])).collect();
    assert_eq!(found, [(Code::UndefinedValue, "%gone")]);
    let places: Vec<_> = repair.assumptions().iter().map(|assumption| &text[assumption.span.range()]).collect();
    assert_eq!(places, ["```", "f(int)", "#0", "%T", "!dbg"]);
}
