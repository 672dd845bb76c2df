//! On seeded random functions of two narrow integers, the verdict agrees with trying every input.

use phiddle_interpreter::{Interpreter, Options, Termination};
use phiddle_verify::Document;

use crate::{NO_UNDEF, check_with, get_round_count};

const OPERATIONS: &str =
    "add,add nsw,sub nuw,mul,mul nsw,mul nuw,udiv,sdiv exact,urem,srem,shl,shl nsw,lshr exact,ashr,and,or disjoint,xor";
const INTRINSICS: &str = "smax,umin,sadd.sat,usub.sat,sshl.sat,fshl,fshr,ctlz,cttz,abs,ctpop,bitreverse";

/// The instruction that defines `%vN`.
fn line(random: &mut fastrand::Rng, ty: &str, index: usize) -> String {
    let mut operand = || match random.usize(..index + 2) {
        earlier if earlier < index => format!("%v{earlier}"),
        _ => random.i8(-2..4).to_string(),
    };
    let (a, b, c) = (format!("%v{}", index - 1), operand(), operand());
    let (kind, mut pick) =
        (random.u8(..6), |list: &'static str| random.choice(list.split(',').collect::<Vec<_>>()).unwrap());
    match (kind, pick(INTRINSICS)) {
        (0, _) => format!(
            "%c{index} = icmp {} {ty} {b}, {c}\n%v{index} = select i1 %c{index}, {ty} {a}, {ty} {b}",
            pick("eq,slt,ule,samesign ugt")
        ),
        (1, name @ ("fshl" | "fshr")) => format!("%v{index} = call {ty} @llvm.{name}({ty} {a}, {ty} {b}, {ty} {c})"),
        (1, name @ ("ctlz" | "cttz" | "abs")) => {
            format!("%v{index} = call {ty} @llvm.{name}({ty} {a}, i1 {})", pick("true,false"))
        }
        (1, name @ ("ctpop" | "bitreverse")) => format!("%v{index} = call {ty} @llvm.{name}({ty} {a})"),
        (1, name) => format!("%v{index} = call {ty} @llvm.{name}({ty} {a}, {ty} {b})"),
        (2, _) => format!(
            "%t{index} = trunc {} {ty} {a} to i2\n%v{index} = {} i2 %t{index} to {ty}",
            pick(",nsw,nuw"),
            pick("sext,zext,zext nneg")
        ),
        _ => format!("%v{index} = {} {ty} {a}, {b}", pick(OPERATIONS)),
    }
}

fn refines(text: &str, width: u32) -> bool {
    let document = Document::new(text);
    let module = document.verified().unwrap_or_else(|| panic!("{:#?} in\n{text}", document.diagnostics()));
    let values: Vec<_> = (0..1 << width).map(|value: u32| value.to_string()).chain(["poison".to_owned()]).collect();
    let run = |function: &str, arguments: [&String; 2]| {
        let options =
            Options { function: function.into(), arguments: arguments.map(String::clone).into(), ..Options::default() };
        let mut interpreter = Interpreter::new(document.ctx(), &module, options).unwrap();
        interpreter.run(document.ctx(), 100);
        if let Some(Termination::Returned { value, .. }) = interpreter.termination() { value.clone() } else { None }
    };
    values.iter().flat_map(|a| values.iter().map(move |b| [a, b])).all(|input| {
        match (run("src", input), run("tgt", input)) {
            (Some(before), Some(after)) => before == after || before.contains("poison"),
            (before, _) => before.is_none(),
        }
    })
}

#[test]
fn the_verdict_agrees_with_trying_every_input() {
    let (rounds, mut counts) = (get_round_count(150), [0; 2]);
    for seed in 0..rounds {
        let (mut random, width) = (fastrand::Rng::with_seed(seed), 3 + seed as u32 % 2);
        let ty = format!("i{width}");
        let before: Vec<_> = (2..6).map(|index| line(&mut random, &ty, index)).collect();
        let (mut after, changed) = (before.clone(), random.usize(..before.len()));
        after[changed] = line(&mut random, &ty, changed + 2);
        let text = [("src", before), ("tgt", after)]
            .map(|it| format!("define {ty} @{}({ty} %v0, {ty} %v1) {{\n{}\nret {ty} %v5\n}}\n", it.0, it.1.join("\n")))
            .concat();
        let is_right = refines(&text, width);
        assert_eq!(
            check_with(&text, "", NO_UNDEF, f64::INFINITY).name(),
            if is_right { "proved" } else { "wrong" },
            "seed {seed}:\n{text}"
        );
        counts[usize::from(is_right)] += 1;
    }
    assert!(counts.iter().all(|&count| count > rounds / 10), "{counts:?}");
}
