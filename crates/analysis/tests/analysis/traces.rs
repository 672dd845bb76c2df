//! What holds for the odds and traces of any graph.

use phiddle_analysis::{BranchProbabilityInfo, Cfg, Frequencies, Traces};
use phiddle_ir::{Body, Context, Md, Module, Symbol, TypeId};

use crate::graphs::{HUGE, block, deep_nest, function, generate_random_cfgs};

/// Gives the edges of each block weights that depend on its number.
fn weigh(ctx: &mut Context, body: &mut Body, weight: impl Fn(usize, usize) -> i64) {
    for index in 0..body.layout.len() {
        let Some(jump) = body.terminator(block(index)) else { continue };
        let mut elements = vec![Md::String(ctx.symbols.add_text(b"branch_weights"))];
        let weights = (0..body.operands(jump).len()).map(|edge| weight(index, edge));
        elements.extend(weights.map(|weight| Md::Const(ctx.constants.int(TypeId::I32, 32, weight))));
        let node = ctx.metadata.tuple(&elements);
        body[jump].attachments = ctx.metadata.with(body[jump].attachments, Symbol::PROF, node);
    }
}

fn analyse(mut body: Body, weight: impl Fn(usize, usize) -> i64) -> (Cfg, BranchProbabilityInfo, Traces) {
    let mut ctx = Context::default();
    weigh(&mut ctx, &mut body, weight);
    let cfg = Cfg::new(&body);
    let odds = BranchProbabilityInfo::new(&ctx, &Module::default(), &body, &cfg);
    let traces = Traces::new(&cfg, &odds);
    (cfg, odds, traces)
}

#[test]
fn the_prediction_is_the_target_with_most_of_the_weight() {
    for body in generate_random_cfgs() {
        let (cfg, odds, _) = analyse(body, |block, edge| ((block * 7 + edge * 3) % 5) as i64);
        for &block in cfg.rpo().iter().filter(|&&block| !cfg.succs(block).is_empty()) {
            let edges = || cfg.succs(block).iter().zip(odds.edges(block));
            let share = |target| edges().filter(|edge| *edge.0 == target).map(|edge| edge.1).sum::<f64>();
            assert!((odds.edges(block).iter().sum::<f64>() - 1.0).abs() < 1e-9);
            let favourite = cfg.succs(block).iter().copied().find(|&target| share(target) > 0.5 + 1e-9);
            assert_eq!(odds.prediction(block).map(|prediction| prediction.target), favourite);
        }
    }
}

#[test]
fn traces_share_out_the_reachable_blocks_along_likely_edges() {
    for body in generate_random_cfgs() {
        let (cfg, odds, traces) = analyse(body, |block, edge| ((block + edge) % 3) as i64);
        assert_eq!(traces.iter().next().map(|trace| trace[0]), cfg.entry());
        assert_eq!(traces.iter().map(<[_]>::len).sum::<usize>(), cfg.rpo().len());
        for (index, trace) in traces.iter().enumerate() {
            for (place, &block) in trace.iter().enumerate() {
                assert_eq!((traces.trace_of(block), traces.next(block)), (Some(index), trace.get(place + 1).copied()));
                match (odds.prediction(block), traces.next(block)) {
                    (prediction, Some(next)) => assert_eq!(prediction.map(|likely| likely.target), Some(next)),
                    (Some(likely), None) => assert!(traces.trace_of(likely.target) <= Some(index)),
                    (None, None) => {}
                }
            }
        }
    }
}

#[test]
fn a_trace_grows_backwards_too() {
    // Block 2 comes before block 3 in the order, and is where block 3 is likely to go.
    let body = function([vec![1, 2, 3], vec![], vec![], vec![2]]);
    let (_, _, traces) = analyse(body, |_, edge| [10, 2, 1][edge]);
    assert_eq!(traces.iter().collect::<Vec<_>>(), [[0, 1].map(block), [3, 2].map(block)]);
}

#[test]
fn huge_graphs_are_handled() {
    assert_eq!(analyse(deep_nest(), |_, edge| edge as i64).2.iter().len(), 1);
    let fan = function((0..HUGE).map(|i| if i == 0 { (1..HUGE).collect() } else { vec![HUGE - 1] }));
    assert_eq!(analyse(fan, |_, _| 1).2.iter().len(), HUGE - 1);
}

#[test]
fn nested_loops_multiply_frequencies() {
    // Each loop goes round three times in four.
    let (cfg, odds, _) = analyse(function([vec![1], vec![2], vec![2, 3], vec![1, 4], vec![]]), |_, edge| [3, 1][edge]);
    let frequencies = Frequencies::new(&cfg, &odds);
    assert_eq!([0, 1, 2, 3, 4].map(|index| frequencies.of(block(index))), [1.0, 4.0, 16.0, 4.0, 1.0]);
    assert_eq!(frequencies.jump_share(&cfg, &odds, cfg.rpo()), 15.0 / 25.0);
}
