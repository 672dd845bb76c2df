//! Seeded random programs without undefined behaviour. They must give the same whichever way the interpreter takes
//! through them, and the same as LLVM's own `lli`, where that is installed.

mod support;

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use support::{options, printed, run};

const WIDTHS: [u32; 9] = [1, 7, 8, 16, 32, 33, 64, 65, 128];

struct Writer {
    random: Rng,
    lines: Vec<String>,
    /// The lanes of every value: 0 for scalars. A vector of one lane takes the interpreter's general path.
    lanes: u32,
}

impl Writer {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn ty(&self, scalar: &str) -> String {
        if self.lanes == 0 { scalar.into() } else { format!("<{} x {scalar}>", self.lanes) }
    }

    fn constant(&self, scalar: &str, value: impl std::fmt::Display) -> String {
        if self.lanes == 0 { value.to_string() } else { format!("splat ({scalar} {value})") }
    }

    fn emit(&mut self, text: String) -> String {
        self.lines.push(format!("  %v{} = {text}", self.lines.len()));
        format!("%v{}", self.lines.len() - 1)
    }

    fn resize(&mut self, value: &str, from: u32, to: u32) -> String {
        let op = if from > to {
            "trunc"
        } else if from == to {
            "bitcast"
        } else {
            self.pick(&["zext", "sext"])
        };
        self.emit(format!("{op} {} {value} to {}", self.ty(&format!("i{from}")), self.ty(&format!("i{to}"))))
    }

    /// Mixes one random operation into a 64-bit state.
    fn round(&mut self, state: &str) -> String {
        let width = self.pick(&WIDTHS);
        let (scalar, bit, word) = (format!("i{width}"), self.ty("i1"), self.ty("i64"));
        let ty = self.ty(&scalar);
        let a = self.resize(state, 64, width);
        let noise = self.random.i64(..);
        let edge = self.pick(&[0, 1, -1, i64::MIN, i64::MAX, noise, noise >> 40]);
        let b = self.resize(&self.constant("i64", edge), 64, width);
        let intrinsic = |name: &str, more: &str| format!("call {ty} @llvm.{name}({ty} {a}{more})");
        let text = match self.random.u32(..10) {
            0 => format!("{} {ty} {a}, {b}", self.pick(&["add", "sub", "mul", "and", "or", "xor"])),
            1 if width > 1 => {
                let by = self.emit(format!("urem {ty} {b}, {}", self.constant(&scalar, width)));
                format!("{} {ty} {a}, {by}", self.pick(&["shl", "lshr", "ashr"]))
            }
            2 if width > 1 => {
                let even = self.emit(format!("shl {ty} {b}, {}", self.constant(&scalar, 2)));
                let divisor = self.emit(format!("or {ty} {even}, {}", self.constant(&scalar, 2)));
                format!("{} {ty} {a}, {divisor}", self.pick(&["udiv", "sdiv", "urem", "srem"]))
            }
            3 => intrinsic(
                self.pick(&["smax", "umin", "sadd.sat", "usub.sat", "ssub.sat", "uadd.sat"]),
                &format!(", {ty} {b}"),
            ),
            4 => intrinsic(self.pick(&["abs", "ctlz", "cttz"]), ", i1 false"),
            5 => intrinsic(
                self.pick(&["ctpop", "bitreverse", if width.is_multiple_of(16) { "bswap" } else { "ctpop" }]),
                "",
            ),
            6 => intrinsic(self.pick(&["fshl", "fshr"]), &format!(", {ty} {b}, {ty} {a}")),
            7 if width <= 64 => {
                let (format, signed) = (self.pick(&["float", "double"]), self.pick(&["sitofp", "uitofp"]));
                let float = self.ty(format);
                let [x, y] = [&a, &b].map(|int| self.emit(format!("{signed} {ty} {int} to {float}")));
                let op = self.pick(&["fadd", "fsub", "fmul", "fdiv"]);
                let result = self.emit(format!("{op} {float} {x}, {y}"));
                format!("call {ty} @llvm.{}.sat({float} {result})", self.pick(&["fptosi", "fptoui"]))
            }
            8 if width <= 64 => {
                let name = self.pick(&["sadd", "uadd", "ssub", "usub", "smul", "umul"]);
                let pair = self.emit(format!("call {{ {ty}, {bit} }} @llvm.{name}.with.overflow({ty} {a}, {ty} {b})"));
                let [value, flag] =
                    [0, 1].map(|field| self.emit(format!("extractvalue {{ {ty}, {bit} }} {pair}, {field}")));
                format!("select {bit} {flag}, {ty} {b}, {ty} {value}")
            }
            _ => {
                let predicate = self.pick(&["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]);
                let holds = self.emit(format!("icmp {predicate} {ty} {a}, {b}"));
                format!("select {bit} {holds}, {ty} {a}, {ty} {b}")
            }
        };
        let result = self.emit(text);
        self.lines.push(format!("  store {ty} {result}, ptr %memory, align 1"));
        let stored = self.emit(format!("load {ty}, ptr %memory, align 1"));
        let high = self.emit(format!("lshr {ty} {stored}, {}", self.constant(&scalar, width.saturating_sub(64))));
        let folded = self.emit(format!("{} {ty} {high}, {stored}", if width > 64 { "xor" } else { "or" }));
        let mixed = self.resize(&folded, width, 64);
        let spread = self.emit(format!("mul {word} {state}, {}", self.constant("i64", 6_364_136_223_846_793_005i64)));
        let sum = self.emit(format!("add {word} {spread}, {mixed}"));
        self.emit(format!("call {word} @llvm.fshl({word} {sum}, {word} {sum}, {word} {})", self.constant("i64", 29)))
    }
}

/// A loop of random rounds that prints its state each time.
fn program(seed: u8, lanes: u32) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed.into()), lines: Vec::new(), lanes };
    let last = (0..60).fold("%state".to_owned(), |state, _| writer.round(&state));
    let (word, first) =
        (writer.ty("i64"), if lanes == 2 { "<i64 1, i64 2>".into() } else { writer.constant("i64", 1) });
    let shown = writer.emit(if lanes == 0 {
        format!("add i64 {last}, 0")
    } else {
        format!("call i64 @llvm.vector.reduce.xor({word} {last})")
    });
    format!(
        "@format = constant [6 x i8] c\"%llx\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\ndefine i32 @main() {{\nentry:\n  \
         %memory = alloca [64 x i8]\n  br label %loop\nloop:\n  %i = phi i32 [ 0, %entry ], [ %next, %loop ]\n  \
         %state = phi {word} [ {first}, %entry ], [ {last}, %loop ]\n{}\n  \
         %printed = call i32 (ptr, ...) @printf(ptr @format, i64 {shown})\n  %next = add i32 %i, 1\n  \
         %more = icmp ult i32 %next, 8\n  br i1 %more, label %loop, label %done\ndone:\n  ret i32 0\n}}\n",
        writer.lines.join("\n")
    )
}

fn output(text: &str) -> String {
    let (_, interpreter) = run(text, options("main", &[]));
    assert_eq!(printed(&interpreter).lines().count(), 8, "{:?} {:?}", interpreter.termination(), interpreter.reports());
    printed(&interpreter)
}

#[test]
fn quick_and_general_paths_agree() {
    for seed in 0..20 {
        assert_eq!(output(&program(seed, 0)), output(&program(seed, 1)), "seed {seed}");
    }
}

#[test]
fn llvm_agrees() {
    for (seed, lanes) in (0..12).zip([0, 0, 2].into_iter().cycle()) {
        let Ok(mut lli) = Command::new("lli-22").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() else {
            assert!(std::env::var_os("CI").is_none(), "lli-22 is not installed");
            return eprintln!("lli-22 is not installed, so nothing was compared");
        };
        let text = program(seed, lanes);
        lli.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        assert_eq!(output(&text), String::from_utf8(lli.wait_with_output().unwrap().stdout).unwrap(), "seed {seed}");
    }
}
