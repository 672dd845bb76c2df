//! Prompts and error messages around a paste are not errors, and misspellings are not completed.

use phiddle_ide::repair;
use phiddle_text::Code;
use phiddle_verify::Document;

const FUNCTION: &str = "define i32 @f(i32 %x) {\n  %y = add i32 %x, -1\n  ret i32 %y\n}\n";

/// The errors that remain in `text` after repair, each with the source that it points at.
fn find_remaining_errors(text: &str) -> Vec<(Code, String)> {
    let repair = repair(text.as_bytes());
    let mut errors = Document::new(repair.text()).diagnostics().to_vec();
    errors.retain(|diagnostic| diagnostic.is_error());
    errors.iter_mut().for_each(|error| repair.locate(error));
    errors.iter().map(|error| (error.code, text[error.span.range()].to_owned())).collect()
}

/// The lines of the repaired text that are neither empty nor comments.
fn list_code_lines(text: &str) -> Vec<String> {
    let repaired = String::from_utf8(repair(text.as_bytes()).text().to_vec()).unwrap();
    repaired.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';')).map(Into::into).collect()
}

#[test]
fn prompts_and_messages_become_comments() {
    let second = FUNCTION.replace("@f", "@g");
    for message in [
        "julia> @code_llvm twice(1)",
        "julia>",
        ">>> print(f.inspect_llvm()[@sig])",
        "In [3]: print(module)",
        "(gdb) call F->dump()",
        "(lldb) p F.dump()",
        "ready> def f(x) x - 1;\nEvaluated to 2.000000",
        "ada@box:~/src$ opt -S @args f.ll",
        "[ada@box src]# cat f.ll",
        "ada@mac src % cat f.ll",
        "(venv) $ python gen.py",
        "bash-5.2$ cat f.ll",
        "PS C:\\src> type f.ll",
        "C:\\My src>type f.ll",
        "\u{276f} cat f.ll",
        "here is what it prints",
        "Instruction does not dominate all uses!\n  %v = add i32 1, 2\n  ret i32 %v",
        "Basic Block in function 'f' does not have terminator!\nlabel %entry\nin function f",
        "Function return type does not match operand type of return inst!\n  ret void\n i32",
        "Attribute 'sret' applied to incompatible type!\nptr @f\nLLVM ERROR: Broken module found, compilation aborted!",
        "inlinable function call in a function with debug info must have a !dbg location\n  call void @h()",
        "llvm-as: assembly parsed, but does not verify as correct!\nPHI nodes not grouped at top of basic block!",
        "opt: f.ll:1:13: error: expected type\ndefine i32 @f(int %x) {\n              ^",
        "f.ll:2:3: error: expected instruction opcode\n    2 |   %y = ad i32 %x, -1\n      |        ^\n1 error generated.",
        "/usr/bin/opt-22: f.ll: error: input module is broken!",
        "error: Invalid record",
        "PLEASE submit a bug report\nStack dump:\n0.\tProgram arguments: opt f.ll\n #0 0x00007f llvm::sys::Print(int)\n\
         #10 0x00007f main\nAborted (core dumped)",
    ] {
        let text = format!("{message}\n{FUNCTION}{message}\n{second}{message}\n");
        let expected: Vec<_> = FUNCTION.lines().chain(second.lines()).map(str::trim).collect();
        assert_eq!(list_code_lines(&text), expected, "{message}");
        assert!(!repair(text.as_bytes()).has_guesses(), "{message}");
    }
    assert_eq!(list_code_lines(&format!("ready> Read function definition:{FUNCTION}")), list_code_lines(FUNCTION));
    let metadata = "!0 = !{i32 1}\n";
    assert_eq!(find_remaining_errors(&format!("Unfinished range!\n{metadata}{FUNCTION}{metadata}")), []);
}

#[test]
fn a_message_hides_no_mistake() {
    let broken = "define i32 @f(i1 %c) {\nentry:\n  br i1 %c, label %then, label %join\nthen:\n  %v = add i32 1, 2\n  \
        br label %join\njoin:\n  ret i32 %v\n}\n";
    let text = format!("Instruction does not dominate all uses!\n  %v = add i32 1, 2\n  ret i32 %v\n{broken}");
    assert_eq!(find_remaining_errors(&text), find_remaining_errors(broken));
    assert_eq!(find_remaining_errors(broken).len(), 1);
    for mistake in ["decalre i32 @puts(ptr)\n", "Declare i32 @puts(ptr)\n", "Define void @g() {\n  ret void\n}\n"] {
        assert_ne!(find_remaining_errors(&format!("$ cat f.ll\n{mistake}{FUNCTION}")), [], "{mistake}");
    }
    assert_ne!(find_remaining_errors(&FUNCTION.replace("  ret", "Add one more\n  ret")), []);
}

#[test]
fn output_of_alive2_is_read() {
    let text = "----------------------------------------\ndefine i8 @src(i8 noundef %#0) {\n#1:\n  %#2 = mul i8 noundef %#0, 2\n  \
        ret i8 %#2\n}\n=>\ndefine i8 @tgt(i8 noundef %#0) {\n%entry:\n  ret i8 noundef %#0\n}\nTransformation doesn't verify!\n\n\
        ERROR: Value mismatch\n\nExample:\ni8 noundef %#0 = #x01 (1)\n\nSource:\ni8 %#2 = #x02 (2)\n";
    assert_eq!(find_remaining_errors(text), []);
    assert!(list_code_lines(text).contains(&"%v2 = mul i8 %v0, 2".into()));
    assert!(repair(text.as_bytes()).assumptions()[0].message.contains("Alive2"));
}

#[test]
fn a_name_close_to_a_defined_one_is_not_completed() {
    let definitions = "%struct.Point = type { i64, i64 }\n@counter = global i64 0\ndeclare void @helper()\n";
    for (instruction, name) in [
        ("%q = getelementptr %struct.point, ptr null, i32 0, i32 1", "%struct.point"),
        ("%v = load i64, ptr @countr", "@countr"),
        ("call void @hepler()", "@hepler"),
        ("call void @factorail(ptr %slot)", "@factorail"),
        ("store i8 0, ptr @slot", "@slot"),
    ] {
        // However much else is missing.
        let calls: String =
            ('a'..='l').map(|letter| format!("call void @{}()\n", letter.to_string().repeat(5))).collect();
        let text = format!("{definitions}define void @factorial(ptr %slot) {{\n{instruction}\n{calls}ret void\n}}\n");
        let errors: Vec<_> = find_remaining_errors(&text).into_iter().map(|error| error.1).collect();
        assert_eq!(errors, [name]);
    }
    for (piece, name) in [
        ("%result = add i32 %x, 1\nret i32 %resutl", "%resutl"),
        ("header:\n%c = icmp eq i32 %x, 1\nbr i1 %c, label %haeder, label %exit", "%haeder"),
    ] {
        assert_eq!(find_remaining_errors(piece).into_iter().map(|error| error.1).collect::<Vec<_>>(), [name]);
    }
}

#[test]
fn names_that_compilers_make_alike_are_completed() {
    for text in [
        "@.str = constant i8 0\ndefine ptr @f() {\nret ptr @.str.1\n}",
        "define void @_ZN1SC1Ev(ptr %p) {\ncall void @_ZN1SC2Ev(ptr %p)\nret void\n}",
        "define float @sinf(float %x) {\ncall double @sin(double 0.0)\nret float %x\n}",
        "define void @bound(i8 %x) {\ncall void @bound_z(i8 %x)\nret void\n}",
        "%struct.A = type { i8 }\ndefine void @f() {\nalloca %struct.B\nret void\n}",
        "for.cond:\n%add = add i32 %and, 1\n%x.addr = load ptr, ptr %y.addr\nbr label %for.end",
    ] {
        assert_eq!(find_remaining_errors(text), [], "{text}");
        assert!(repair(text.as_bytes()).has_guesses());
    }
}
