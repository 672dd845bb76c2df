//! On random graphs, irreducible ones too, the trace passes change no result and do what they are for.

use phiddle_analysis::{BranchProbabilityInfo, Cfg, Frequencies};
use phiddle_ir::Module;

use crate::evaluate::evaluate;
use crate::support::Run;

/// A function whose blocks hash the path taken. It goes backwards only while a counter lasts, so it always returns.
fn generate_function(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let last = 2 + rng.usize(..8);
    let mut succs: Vec<Vec<usize>> = (0..last).map(|at| vec![1 + rng.usize(..last), at + 1]).collect();
    succs.push(Vec::new());
    let mut text = "define i16 @f(i16 %h) {\n".to_owned();
    for at in 0..=last {
        let preds = || (0..last).flat_map(|pred| succs[pred].iter().filter(move |&&to| to == at).map(move |_| pred));
        let entries = |name| preds().map(|pred| format!("[%{name}{pred}, %b{pred}]")).collect::<Vec<_>>().join(", ");
        text += &match at {
            0 => "b0:\n%in0 = add i16 %h, 0\n%m0 = add i16 0, 0\n".to_owned(),
            _ => format!("b{at}:\n%in{at} = phi i16 {}\n%m{at} = phi i16 {}\n", entries("h"), entries("n")),
        };
        // Any earlier block that no edge skips dominates this one.
        let is_skipped = |&block: &usize| succs[..block].iter().flatten().any(|&to| to > block);
        let dominators: Vec<usize> = (0..at).filter(|block| !is_skipped(block)).collect();
        let far = if at == 0 { "%h".to_owned() } else { format!("%h{}", dominators[rng.usize(..dominators.len())]) };
        text += &format!("%x{at} = mul i16 %in{at}, 31\n%h{at} = add i16 %x{at}, {far}\n%n{at} = add i16 %m{at}, 1\n");
        text += &match succs[at][..] {
            [yes, no] => format!(
                "%p{at} = icmp ult i16 %h{at}, 40000\n%q{at} = icmp ult i16 %n{at}, 30\n%c{at} = and i1 %p{at}, %q{at}
                 br i1 %c{at}, label %b{yes}, label %b{no}, !prof !{{!\"branch_weights\", i32 {}, i32 5}}\n",
                rng.usize(..12)
            ),
            _ => format!("ret i16 %h{at}\n}}"),
        };
    }
    text
}

#[test]
fn results_stay_the_same() {
    let mut grown = 0;
    for text in (0..300).map(generate_function) {
        let run =
            Run::new(&text, "predict-branches,invert-branches,tail-duplicate<99>,tail-duplicate<20>,layout-traces");
        let [before, after] = run.bodies();
        grown += usize::from(after.layout.len() > before.layout.len());
        for args in [1, 77, 4242, 60001].map(|arg| [Some(arg)]) {
            assert_eq!(evaluate(run.ctx(), after, &args), evaluate(run.ctx(), before, &args), "{args:?} in\n{text}");
        }
    }
    assert!(grown > 200, "{grown}");
}

#[test]
fn a_copied_block_is_left_with_one_predecessor() {
    for text in (0..300).map(generate_function) {
        let run = Run::new(&text, "tail-duplicate<99>");
        let after = run.bodies()[1];
        let cfg = Cfg::new(after);
        for original in after.layout.iter().filter_map(|&block| after[block].origin) {
            assert!(cfg.preds(original).iter().all(|&pred| pred == cfg.preds(original)[0]), "{text}");
        }
    }
}

/// The most weight that any order starting with node 0 lets fall through, by Held and Karp's table of subsets.
fn best_order(weights: &[Vec<f64>]) -> f64 {
    let count = weights.len();
    let mut best = vec![vec![f64::NEG_INFINITY; count]; 1 << count];
    best[1][0] = 0.0;
    for placed in 1..best.len() {
        for (last, next) in (0..count).flat_map(|last| (0..count).map(move |next| (last, next))) {
            let (more, weight) = (placed | 1 << next, best[placed][last] + weights[last][next]);
            if more != placed {
                best[more][next] = best[more][next].max(weight);
            }
        }
    }
    best[best.len() - 1].iter().copied().fold(0.0, f64::max)
}

#[test]
fn the_layout_of_a_small_function_is_nearly_always_the_best() {
    let is_best = |text: &String| {
        let run = Run::new(text, "layout-traces");
        let after = run.bodies()[1];
        let cfg = Cfg::new(after);
        let odds = BranchProbabilityInfo::new(run.ctx(), &Module::default(), after, &cfg);
        let frequencies = Frequencies::new(&cfg, &odds);
        let weight = |from, to| frequencies.edges(&cfg, &odds, from).filter(|it| it.0 == to).map(|it| it.1).sum();
        let row = |&from| after.layout.iter().map(|&to| weight(from, to)).collect();
        let weights: Vec<Vec<f64>> = after.layout.iter().map(row).collect();
        (1..weights.len()).map(|to| weights[to - 1][to]).sum::<f64>() >= best_order(&weights) * (1.0 - 1e-6)
    };
    let best = (0..300).map(generate_function).filter(is_best).count();
    assert!(best >= 294, "{best} of 300 layouts are optimal, which is under 98%");
}
