//! Dominance frontiers.

use std::collections::BTreeSet;

use phiddle_analysis::{Cfg, Dominators, Frontiers};

use crate::dominance::slowly_dominates;
use crate::graphs::{HUGE, deep_nest, generate_random_cfgs};

#[test]
fn a_frontier_is_where_dominance_ends() {
    for body in generate_random_cfgs() {
        let cfg = Cfg::new(&body);
        let frontiers = Frontiers::new(&cfg, &Dominators::new(&cfg), usize::MAX).unwrap();
        for &block in &body.layout {
            let dominates = |other| cfg.is_reachable(other) && slowly_dominates(&body, block, other);
            let ends = |&join: &_| (join == block || !dominates(join)) && cfg.preds(join).iter().any(|&p| dominates(p));
            assert_eq!(frontiers.of(block), cfg.rpo().iter().copied().filter(ends).collect::<Vec<_>>());

            let mut closure = BTreeSet::new();
            for _ in &body.layout {
                closure = closure.iter().chain([&block]).flat_map(|&it| frontiers.of(it)).copied().collect();
            }
            let mut iterated = frontiers.iterated(block);
            iterated.sort();
            assert_eq!(iterated, Vec::from_iter(closure));
        }
    }
}

#[test]
fn quadratic_frontiers_meet_the_limit() {
    let cfg = Cfg::new(&deep_nest());
    assert!(Frontiers::new(&cfg, &Dominators::new(&cfg), 10 * HUGE).is_none());
}
