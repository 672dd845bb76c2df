//! The passes that courses teach keep the meaning of random programs, in any order, and finish on huge functions.

use phiddle_interpreter::{Interpreter, Options, Termination};
use phiddle_passes::{Lattice, constant_rounds};
use phiddle_pnacl::{CATALOG, REGISTRY};
use phiddle_text::Printer;
use phiddle_verify::Document;

use crate::generate::program;
use crate::support::Run;

const INPUTS: [[i8; 2]; 5] = [[0, 0], [1, 2], [3, 1], [-2, 3], [127, -1]];

/// What `@f` returns for each input, where that is defined.
fn results(text: &str) -> [Option<String>; INPUTS.len()] {
    let document = Document::new(text);
    let module = document.verified().unwrap_or_else(|| panic!("{:#?} in\n{text}", document.diagnostics()));
    INPUTS.map(|input| {
        let options =
            Options { function: "f".into(), arguments: input.map(|it| it.to_string()).into(), ..Options::default() };
        let mut machine = Interpreter::new(document.ctx(), &module, options).unwrap();
        machine.run(document.ctx(), 1_000_000);
        match machine.termination().unwrap() {
            Termination::Returned { value, .. } => value.clone().filter(|value| !value.contains("poison")),
            end => {
                assert_eq!(*end, Termination::Undefined);
                None
            }
        }
    })
}

#[test]
fn random_pipelines_keep_the_results_of_random_programs() {
    let rounds = std::env::var("MUTATION_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    let names: Vec<_> = CATALOG.passes.iter().filter(|pass| pass.in_opt.is_some()).map(|pass| pass.name).collect();
    let mut compared = 0;
    for seed in 0..rounds {
        let (text, mut rng) = (program(seed), fastrand::Rng::with_seed(!seed));
        let mut steps: Vec<_> = (0..1 + rng.usize(..9)).map(|_| rng.choice(&names).copied().unwrap()).collect();
        steps.splice(..0, (seed % 4 > 0).then_some("mem2reg"));
        let output = Run::new(&text, &steps.join(",")).output();
        for (before, after) in results(&text).into_iter().zip(results(&output)).filter(|pair| pair.0.is_some()) {
            assert_eq!(before, after, "seed {seed}, {steps:?} on\n{text}\ngives\n{output}");
            compared += 1;
        }
    }
    assert!(compared > rounds * 2, "only {compared} runs were defined");
}

#[test]
fn a_pipeline_gives_the_same_with_remarks_and_without() {
    const CHAIN: &str = "mem2reg,instsimplify,sccp,simplifycfg,early-cse,licm,dce";
    for seed in 0..10 {
        let text = program(seed);
        let mut document = Document::new(&*text);
        let mut module = document.verified().unwrap();
        REGISTRY
            .run_pipeline(document.ctx_mut(), &mut module, &CATALOG.parse_pipeline(CHAIN).unwrap(), false, |_, _, _| {})
            .unwrap();
        assert_eq!(Printer::new(document.ctx(), module.module()).module_text(), Run::new(&text, CHAIN).output());
    }
}

#[test]
fn sccp_first_believes_a_counter_to_be_constant() {
    let mut document = Document::new(
        "define i8 @f(i1 %c) {\nentry:\nbr label %loop\nloop:\n%i = phi i8 [0, %entry], [%next, %loop]
        %next = add i8 %i, 1\nbr i1 %c, label %loop, label %end\nend:\nret i8 %i\n}",
    );
    let module = document.module().clone();
    let (function, body) = module.bodies().next().unwrap();
    let rounds = constant_rounds(document.ctx_mut(), &module, function, body);
    let varying = |index: usize| rounds[index].values.iter().map(|it| it.1 == Lattice::Varying).collect::<Vec<_>>();
    assert_eq!((rounds.len(), rounds[0].blocks.len()), (2, 3));
    assert_eq!([varying(0), varying(1)], [[false; 2], [true; 2]]);
}

const ALL: &str = "sccp,instsimplify,early-cse,licm,dce";

#[test]
fn a_long_chain_of_blocks_feeds_one_phi() {
    const COUNT: usize = 10_000;
    let blocks: String = (0..COUNT)
        .map(|i| format!("b{i}:\n%v{} = add i32 %v{i}, 0\nbr i1 %c, label %end, label %b{}\n", i + 1, i + 1))
        .collect();
    let entries: String = (0..COUNT).map(|i| format!("[%v{i}, %b{i}], ")).collect();
    let text = format!(
        "define i32 @f(i1 %c) {{\n%v0 = add i32 3, 4\nbr label %b0\n{blocks}b{COUNT}:\nbr label %end
        end:\n%r = phi i32 {entries}[7, %b{COUNT}]\nret i32 %r\n}}"
    );
    for pipeline in [ALL, "instsimplify", "early-cse"] {
        assert!(Run::new(&text, pipeline).output().contains("ret i32 7"));
    }
}

#[test]
fn loops_nest_deeply() {
    const COUNT: usize = 10_000;
    let heads: String = (0..COUNT)
        .map(|i| format!("h{i}:\n%v{i} = load i32, ptr @g\nstore i32 %v{i}, ptr %p\nbr label %h{}\n", i + 1))
        .collect();
    let tails: String = (0..COUNT).rev().map(|i| format!("br i1 %c, label %h{i}, label %t{i}\nt{i}:\n")).collect();
    let text = format!(
        "@g = global i32 0\ndefine void @f(i1 %c, ptr noalias %p) {{\nbr label %h0\n{heads}h{COUNT}:
        {tails}ret void\n}}"
    );
    assert!(Run::new(&text, "licm").changes() >= 100);
}
