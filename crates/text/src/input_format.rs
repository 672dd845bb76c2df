//! Recognises input that is no IR text at all, and says how to get IR from it.

use phiddle_ir::Span;

use crate::{Code, Diagnostic};

/// The longest text that is read.
pub const MAX_BYTES: usize = 256 << 20;

fn refusal(code: Code, message: &str, help: &str) -> Option<Diagnostic> {
    let mut diagnostic = Diagnostic::new(code, Span::default(), message);
    diagnostic.help(help);
    Some(diagnostic)
}

/// Why these bytes are not worth reading.
pub(crate) fn binary(bytes: &[u8]) -> Option<Diagnostic> {
    const DISASSEMBLE: &str = "Turn it into text with `llvm-dis file.bc -o file.ll`.";
    const COMPILE: &str = "Compile its source to IR, as with `clang -S -emit-llvm file.c`.";
    const SAVE: &str = "Save it as UTF-8. In Windows PowerShell, `>` writes UTF-16: use the tool's own `-o` instead.";
    let (message, help) = match bytes {
        _ if bytes.len() > MAX_BYTES => {
            return refusal(
                Code::Limit,
                &format!("this is longer than {} MiB", MAX_BYTES >> 20),
                "Reduce it with `llvm-extract`.",
            );
        }
        // The later forms are what is left of the magic numbers once they have been decoded as text.
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] | [b'B', b'C', 0xef, 0xbf, 0xbd, ..] => {
            ("this is LLVM bitcode, not IR as text", DISASSEMBLE)
        }
        [0xff, 0xfe, ..]
        | [0xfe, 0xff, ..]
        | [0xef, 0xbf, 0xbd, 0xef, 0xbf, 0xbd, _, 0, ..]
        | [1..=127, 0, 1..=127, 0, ..] => ("this text is encoded as UTF-16", SAVE),
        [0x7f, b'E', b'L', b'F', ..]
        | [0xcf, 0xfa, 0xed, 0xfe, ..]
        | [b'M', b'Z', 0x90, ..]
        | [0, b'a', b's', b'm', ..] => ("this is compiled code, not IR", COMPILE),
        _ => return None,
    };
    refusal(Code::NotIr, message, help)
}

/// The starts of lines that give a language away, its name, and how to get IR from it.
const LANGUAGES: [(&[&str], &str, &str); 5] = [
    (
        &["func.func ", "llvm.func ", "module {", "module attributes "],
        "MLIR",
        "mlir-translate --mlir-to-llvmir file.mlir",
    ),
    (
        &["fn ", "pub fn ", "use std::", "#[no_mangle]", "#[unsafe(", "impl "],
        "Rust source",
        "rustc --emit=llvm-ir --crate-type=lib file.rs",
    ),
    (
        &[
            "template",
            "namespace ",
            "using namespace ",
            "class ",
            "#include <iostream>",
            "#include <vector>",
            "#include <cstd",
            "std::",
            "extern \"C\"",
            "constexpr ",
        ],
        "C++ source",
        "clang++ -S -emit-llvm file.cpp",
    ),
    (
        &[
            "#include",
            "#define ",
            "typedef ",
            "struct ",
            "static ",
            "int ",
            "void ",
            "unsigned ",
            "char ",
            "long ",
            "float ",
            "double ",
            "bool ",
            "const ",
            "enum ",
            "extern ",
            "inline ",
            "short ",
            "size_t ",
            "uint",
            "int8_t ",
            "int16_t ",
            "int32_t ",
            "int64_t ",
            "int*",
            "char*",
            "void*",
        ],
        "C source",
        "clang -S -emit-llvm file.c",
    ),
    (
        &[".text", ".globl", ".section", ".file", "push ", "pushq", "mov ", "movl", "movq"],
        "assembly",
        "clang -S -emit-llvm file.c",
    ),
];

/// The error for a text that is not valid IR and seems to be in another language.
pub(crate) fn other_language(text: &[u8]) -> Option<Diagnostic> {
    let (name, command) = find_language(text)?;
    refusal(Code::NotIr, &format!("this looks like {name}, not LLVM IR"), &format!("To get IR, run `{command}`."))
}

/// `c` or `c++`, if a text that is not valid IR seems to be in one of those.
pub fn guess_source_language(text: &[u8]) -> Option<&'static str> {
    let includes_cpp_header = || {
        let mut headers =
            text.split(|&byte| byte == b'\n').filter_map(|line| line.trim_ascii().strip_prefix(b"#include"));
        headers.any(|header| header.trim_ascii().starts_with(b"<") && !header.contains(&b'.'))
    };
    match find_language(text)?.0 {
        "C source" if !includes_cpp_header() => Some("c"),
        "C source" | "C++ source" => Some("c++"),
        _ => None,
    }
}

/// The name of the language of `text` and the command that compiles it, if no line of it looks like IR.
fn find_language(text: &[u8]) -> Option<(&'static str, &'static str)> {
    const IR: [&[u8]; 7] = [b"define ", b"declare ", b"target ", b"%", b"@", b"; ModuleID", b"ret i"];
    let text = text.strip_prefix(crate::lines::BOM).unwrap_or(text);
    let lines = || text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let is_mlir = lines().take(50).any(|line| LANGUAGES[0].0.iter().any(|start| line.starts_with(start.as_bytes())));
    let names_global = |line: &[u8]| line.contains(&b'@') && line.ends_with(b"{");
    if !is_mlir && lines().any(|line| IR.iter().any(|start| line.starts_with(start)) || names_global(line)) {
        return None;
    }
    let is_in =
        |starts: &[&str]| lines().take(1000).any(|line| starts.iter().any(|start| line.starts_with(start.as_bytes())));
    LANGUAGES.iter().find(|language| is_in(language.0)).map(|language| (language.1, language.2))
}
