//! `pnacl-simplify` keeps what a program returns, ends within the ABI, and refuses what it cannot lower.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use phiddle_interpreter::{Interpreter, Options, Termination};
use phiddle_pnacl::{CATALOG, REGISTRY};
use phiddle_text::Printer;
use phiddle_verify::Document;

/// The text after a pipeline, or why there is none. `changed` gets the passes that changed something.
fn lowered(text: &str, pipeline: &str, changed: &mut BTreeSet<&'static str>) -> Result<String, String> {
    let mut document = Document::new(text);
    let mut module = document.verified().unwrap_or_else(|| panic!("{:#?} in\n{text}", document.diagnostics()));
    let result = REGISTRY.run_pipeline(
        document.ctx_mut(),
        &mut module,
        &CATALOG.parse_pipeline(pipeline).unwrap(),
        true,
        |step, _, outcome| {
            assert_eq!(outcome.changed, outcome.remarks.iter().any(|remark| remark.changed));
            changed.extend(outcome.changed.then_some(step.pass.name));
        },
    );
    result.map(|()| Printer::new(document.ctx(), module.module()).module_text()).map_err(|failure| failure.to_string())
}

fn simplified(text: &str) -> Result<String, String> {
    lowered(text, "pnacl-simplify", &mut BTreeSet::new())
}

/// What a function returns, if that is defined.
fn result(document: &Document, function: &str, arguments: &[usize]) -> Option<String> {
    let module = document.verified().unwrap_or_else(|| panic!("{:#?}", document.diagnostics()));
    let options = Options {
        function: function.into(),
        arguments: arguments.iter().map(usize::to_string).collect(),
        ..Options::default()
    };
    let mut machine = Interpreter::new(document.ctx(), &module, options).unwrap();
    machine.run(document.ctx(), 1_000_000);
    match machine.termination().unwrap() {
        Termination::Returned { value, .. } => value.clone().filter(|value| !value.contains("poison")),
        Termination::Undefined => None,
        end => panic!("{end:?} in {function}"),
    }
}

#[test]
fn a_program_returns_the_same_after_each_step_and_each_step_has_work() {
    let (steps, mut changed) = (CATALOG.parse_pipeline("pnacl-simplify").unwrap(), BTreeSet::new());
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lowering")).unwrap() {
        let (path, mut has_entry) = (entry.unwrap().path(), false);
        let mut text = fs::read_to_string(&path).unwrap();
        let expected = text.lines().next().unwrap().strip_prefix("; returns ").map(str::to_owned);
        for step in &steps {
            text =
                lowered(&text, step.pass.name, &mut changed).unwrap_or_else(|why| panic!("{why} in {path:?}:\n{text}"));
            has_entry |= step.pass.name == "internalize";
            if has_entry {
                assert_eq!(result(&Document::new(&*text), "_start", &[]), expected, "{step} on {path:?}:\n{text}");
            }
        }
        assert_eq!(simplified(&text).map(|again| again.lines().count()), Ok(text.lines().count()), "{path:?}");
    }
    let idle: Vec<_> = CATALOG
        .passes
        .iter()
        .filter(|pass| pass.group.contains("pnacl") && !changed.contains(pass.name))
        .map(|it| it.name)
        .collect();
    assert_eq!(idle, ["check-pnacl"]);
}

#[test]
fn what_cannot_be_lowered_is_named() {
    let start = |body: &str| format!("define void @_start(ptr %p) {{\n{body}\nret void\n}}\n");
    let cases = [
        (format!("target datalayout = \"e-p:64:64\"\n{}", start("")), "it is for 64-bit pointers"),
        (format!("target triple = \"x86_64-linux-gnu\"\n{}", start("")), "it is for 64-bit pointers"),
        (format!("target datalayout = \"E-p:32:32\"\n{}", start("")), "big-endian"),
        (format!("module asm \"nop\"\n{}", start("")), "`module asm`"),
        (start("call void asm \"nop\", \"\"()"), "`@_start`: it has inline assembly"),
        (start("%x = load i8, ptr addrspace(1) null"), "`addrspace(1)`"),
        (start("call ptr @llvm.returnaddress(i32 0)"), "`@llvm.returnaddress`"),
        (start("call void @puts()") + "declare void @puts()", "`@puts`"),
        (start("%x = load fp128, ptr %p\nstore fp128 %x, ptr %p"), "fp128"),
        (start("%x = call double @llvm.sin.f64(double 1.0)\nstore double %x, ptr %p"), "llvm.sin"),
        ("define void @f() {\nret void\n}".to_owned(), "_start"),
    ];
    for (text, words) in cases {
        let refusal = simplified(&text).unwrap_err();
        assert!(refusal.contains("cannot lower") && refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_thread_local_variable_is_moved_for_all_its_users_or_for_none() {
    let text = "@t = thread_local global [2 x i8] zeroinitializer
        define i8 @f() {\nstore i16 257, ptr @t\n%r = load i8, ptr getelementptr (i8, ptr @t, i32 1)\nret i8 %r\n}";
    let run = |pipeline| lowered(text, pipeline, &mut BTreeSet::new());
    assert!(run("expand-tls").unwrap_err().contains("`@t`: a constant holds its address"));
    assert!(!run("expand-constant-expr,expand-tls").unwrap().contains("thread_local"));
}

#[test]
fn nested_constants_come_in_dependence_order_and_on_their_edges() {
    let text = "@g = global [4 x i32] zeroinitializer\ndefine i64 @f(i1 %c) {\nentry:\nstore i32 1, ptr @g
    br i1 %c, label %side, label %end
        side:\nbr label %end\nend:
        %r = phi i64 [0, %entry], [add (i64 ptrtoint (ptr getelementptr (i32, ptr @g, i32 1) to i64), i64 2), %side]
        ret i64 %r\n}";
    let output = lowered(text, "expand-constant-expr", &mut BTreeSet::new()).unwrap();
    let side: Vec<_> = output
        .split("side:\n")
        .nth(1)
        .unwrap()
        .lines()
        .take(4)
        .map(|line| line.split(' ').nth(4).unwrap_or("br"))
        .collect();
    assert_eq!(side[..3], ["getelementptr", "ptrtoint", "add"], "{output}");
}

/// Checks that each of `operations`, on `%x` and `%y` from a table, gives the same after the lowering. Each defines
/// `%r`, and comes with the type of that.
fn compare(ty: &str, table: &[String], operations: &[(String, String)]) {
    let (count, entries) =
        (table.len(), table.iter().map(|value| format!("{ty} {value}")).collect::<Vec<_>>().join(", "));
    let mut text = format!(
        "target datalayout = \"e-p:32:32\"\n@table = constant [{count} x {ty}] [{entries}]\ndefine void @_start() {{
        ret void\n}}\n"
    );
    for (index, (operation, result)) in operations.iter().enumerate() {
        text += &format!(
            "define i64 @f{index}(i32 %i, i32 %j) {{\n%p = getelementptr {ty}, ptr @table, i32 %i
            %x = load {ty}, ptr %p
            %q = getelementptr {ty}, ptr @table, i32 %j\n%y = load {ty}, ptr %q\n{operation}
            %slot = alloca {result}\nstore {result} %r, ptr %slot
            %back = load {result}, ptr %slot\n%all = zext {result} %back to i256\n%h = lshr i256 %all, 127
            %half = xor i256 %all, %h
            %g = lshr i256 %half, 61\n%quarter = xor i256 %half, %g\n%low = trunc i256 %quarter to i64\nret i64 %low
            }}\n"
        );
    }
    let [before, after] = [text.clone(), simplified(&text).unwrap()].map(Document::new);
    for (index, operation) in operations.iter().enumerate() {
        let second = if operation.0.contains("%y") { count } else { 1 };
        let pairs = (0..count)
            .flat_map(|i| (0..second).map(move |j| [i, j]))
            .filter(|pair| second == 1 || (pair[0] * 3 + pair[1] + index) % 2 == 0);
        let defined = pairs.filter_map(|pair| Some((pair, result(&before, &format!("f{index}"), &pair)?)));
        let checked = defined.inspect(|(pair, expected)| {
            assert_eq!(
                result(&after, &format!("f{index}"), pair).as_ref(),
                Some(expected),
                "{} on {:?}",
                operation.0,
                pair.map(|it| &table[it])
            );
        });
        assert!(checked.count() > 0, "{}", operation.0);
    }
}

#[test]
fn integers_of_every_width_compute_the_same() {
    for bits in [3, 8, 24, 32, 48, 64, 65, 128, 144] {
        let (ty, most) = (format!("i{bits}"), (num_bigint::BigInt::from(1) << (bits - 1)) - 1);
        let mixed = &most / 7 * 5 + 3;
        let table = [
            0.into(),
            1.into(),
            (-1).into(),
            (bits - 1).into(),
            -&most - 1,
            -&mixed,
            &mixed >> (bits / 2),
            mixed,
            most,
        ];
        let table: Vec<_> = table.iter().map(|it: &num_bigint::BigInt| it.to_string()).collect();
        let same = |operation: String| (format!("%r = {operation}"), ty.clone());
        let call = |name: &str, more: &str| same(format!("call {ty} @llvm.{name}({ty} %x{more})"));
        let mut all: Vec<_> = "add sub mul udiv sdiv urem srem shl lshr ashr xor"
            .split(' ')
            .map(|op| same(format!("{op} {ty} %x, %y")))
            .collect();
        all.extend(["shl", "ashr"].map(|op| same(format!("{op} {ty} %x, {}", bits / 2))));
        all.extend(
            "smax umin sadd.sat usub.sat ssub.sat uadd.sat sshl.sat ushl.sat"
                .split(' ')
                .map(|it| call(it, &format!(", {ty} %y"))),
        );
        all.extend(["abs", "ctlz", "cttz"].map(|name| call(name, ", i1 false")));
        all.extend(["ctpop", "bitreverse", if bits % 16 == 0 { "bswap" } else { "ctpop" }].map(|name| call(name, "")));
        all.extend([call("fshl", &format!(", {ty} 1, {ty} %y")), call("fshr", &format!(", {ty} %y, {ty} 2"))]);
        all.extend(["eq", "ult", "sge"].map(|test| (format!("%r = icmp {test} {ty} %x, %y"), "i1".to_owned())));
        all.extend([
            (format!("%r = sext {ty} %x to i200"), "i200".to_owned()),
            (format!("%r = call i2 @llvm.scmp({ty} %x, {ty} %y)"), "i2".to_owned()),
        ]);
        all.extend("sadd uadd ssub usub smul umul".split(' ').map(|name| {
            let pair = format!("{{ {ty}, i1 }}");
            (
                format!(
                    "%both = call {pair} @llvm.{name}.with.overflow({ty} %x, {ty} %y)
            %r = extractvalue {pair} %both, 1"
                ),
                "i1".to_owned(),
            )
        }));
        let cases = format!(
            "switch {ty} %x, label %no [{ty} -1, label %yes]\nno:\nbr label %yes\nyes:
            %r = phi {ty} [%x, %no], [2, %0]"
        );
        all.push((cases, ty.clone()));
        compare(&ty, &table, &all);
    }
}

#[test]
fn floating_point_intrinsics_compute_the_same() {
    let numbers =
        [0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -2.75, 127.5, 300.0, -1e30, 8388607.5, 1e-40, f32::INFINITY, f32::NAN];
    let table = numbers.map(|number: f32| format!("0x{:016X}", f64::from(number).to_bits()));
    for (ty, int) in [("float", "i32"), ("double", "i64")] {
        let call = |name: &str, more: &str| {
            let canonical = format!(
                "%nan = fcmp uno {ty} %v, %v\n%w = select i1 %nan, {ty} 7.0, {ty} %v\n%r = bitcast {ty} %w to {int}"
            );
            (format!("%v = call {ty} @llvm.{name}({ty} %x{more})\n{canonical}"), int.to_owned())
        };
        let mut all: Vec<_> = "fabs floor ceil trunc round roundeven".split(' ').map(|name| call(name, "")).collect();
        all.extend("copysign minnum maxnum minimum maximum".split(' ').map(|name| call(name, &format!(", {ty} %y"))));
        all.extend(
            ["fptosi", "fptoui"].map(|name| (format!("%r = call i8 @llvm.{name}.sat({ty} %x)"), "i8".to_owned())),
        );
        all.extend(
            [3, 0x204, 0x90, 0x60, 0x8]
                .map(|mask| (format!("%r = call i1 @llvm.is.fpclass({ty} %x, i32 {mask})"), "i1".to_owned())),
        );
        compare(ty, &table, &all);
    }
}
