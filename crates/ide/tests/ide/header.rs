//! C headers: what they say, and that a C compiler agrees with their assertions.

use std::io::Write;
use std::process::{Command, Stdio};

use phiddle_ide::c_header;
use phiddle_verify::Document;

const TARGETS: [(&str, &str); 4] = [
    ("x86_64-pc-linux-gnu", "e-i64:64-i128:128-f80:128"),
    ("x86_64-pc-linux-gnu", ""),
    ("i386-pc-linux-gnu", "e-p:32:32-i128:128-f64:32:64-f80:32"),
    ("wasm32-unknown-unknown", "e-p:32:32-i64:64-a:64"),
];

fn header((triple, layout): (&str, &str)) -> String {
    let text = format!("target datalayout = \"{layout}\"\ntarget triple = \"{triple}\"\n{}", include_str!("header.ll"));
    let document = Document::new(text);
    assert!(document.is_valid(), "{:?}", document.diagnostics());
    c_header(document.ctx(), document.module())
}

#[test]
fn it_says_what_c_can_and_leaves_out_the_rest() {
    let header = header(TARGETS[0]);
    for wanted in [
        "struct point_2 {\n    int8_t f0;\n    int32_t f1;\n    void *f2;\n};",
        "IR_ASSERT(offsetof(struct point_2, f2) == 8);",
        "struct tag {\n    /* f0 has size 0. */\n    int8_t f1;\n};",
        "    unsigned char padding2[3];\n",
        "    struct early f1[2][3];\n",
        "\nstruct nothing;\n",
        "/* %huge is too large for C. */",
        "int32_t printf(void *, ...);",
        "bool narrow(int8_t, uint16_t, int64_t, float, double);",
        "void x_y(void);",
        "void x_y_2(void) IR_SYMBOL(\"x.y\");",
        "void exact(void) __asm__(\"exact\");",
        "int64_t ir_main(double) IR_SYMBOL(\"main\");",
    ] {
        assert!(header.contains(wanted), "{wanted}\nis not in\n{header}");
    }
    for name in ["bare", "only_dots", "fast", "pair", "copied", "returned", "lanes"] {
        assert!(header.contains(&format!("/* @{name} is omitted: ")) && !header.contains(&format!("{name}(")));
    }
    assert!(!header.contains("hidden") && !header.contains("llvm"));
}

#[test]
fn it_compiles_as_c_and_as_cpp() {
    for (target, language) in TARGETS.into_iter().flat_map(|it| [(it, "-xc -std=c11"), (it, "-xc++ -std=c++17")]) {
        let options = format!("{language} --target={} -nostdlibinc -fsyntax-only -Wall -pedantic -Werror -", target.0);
        let Ok(mut clang) = Command::new("clang-22").args(options.split(' ')).stdin(Stdio::piped()).spawn() else {
            assert!(std::env::var_os("CI").is_none(), "clang-22 is not installed");
            return eprintln!("clang-22 is not installed, so nothing was compiled");
        };
        clang.stdin.take().unwrap().write_all(header(target).repeat(2).as_bytes()).unwrap();
        assert!(clang.wait().unwrap().success(), "{options}\n{}", header(target));
    }
}
