//! Natural loops.

use phiddle_analysis::{Cfg, Dominators, Loop, Loops};
use phiddle_ir::BlockId;

use crate::graphs::{HUGE, block, deep_nest, generate_random_cfgs, reached};

#[test]
fn a_loop_holds_what_its_header_dominates_and_leads_back_to_it() {
    for body in generate_random_cfgs() {
        let cfg = Cfg::new(&body);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let contains = |header, block| {
            let inside = reached(&body, block, |_, to| dominators.dominates(header, to));
            cfg.is_reachable(block)
                && dominators.dominates(header, block)
                && inside.iter().any(|&latch| cfg.succs(latch).contains(&header))
        };
        for &block in &body.layout {
            let around: Vec<BlockId> = cfg.rpo().iter().copied().filter(|&header| contains(header, block)).collect();
            for &header in &body.layout {
                assert_eq!(loops.contains(header, block), around.contains(&header));
            }
            assert_eq!(loops.depth(block) as usize, around.len());
            let outwards = std::iter::successors(loops.innermost(block), |&header| loops.parent(header));
            assert!(outwards.eq(around.into_iter().rev()));
        }
    }
}

#[test]
fn latches_lead_to_the_header_and_exits_lead_out() {
    for body in generate_random_cfgs() {
        let cfg = Cfg::new(&body);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let all = loops.spelled_out(&cfg, usize::MAX).unwrap();
        for &header in &body.layout {
            let blocks: Vec<_> = cfg.rpo().iter().copied().filter(|&block| loops.contains(header, block)).collect();
            let latches = blocks.iter().copied().filter(|block| cfg.preds(header).contains(block)).collect();
            let edges = blocks.iter().flat_map(|&from| body.successors(from).map(move |to| (from, to)));
            let exits = edges.filter(|edge| !blocks.contains(&edge.1)).collect();
            assert_eq!(all[header], Loop { blocks, latches, exits });
        }
    }
}

#[test]
fn a_deep_nest_is_handled() {
    let cfg = Cfg::new(&deep_nest());
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    assert_eq!(loops.depth(block(HUGE / 2)) as usize, HUGE / 2 - 1);
    assert!(loops.spelled_out(&cfg, HUGE).is_none());
    assert!(loops.contains(block(1), block(HUGE / 2)) && !loops.contains(block(1), block(HUGE - 1)));
}
