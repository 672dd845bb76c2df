//! The graph, its paths and its dominators.

use phiddle_analysis::{Cfg, Dominators};
use phiddle_ir::{BlockId, Body};

use crate::graphs::{HUGE, block, deep_nest, function, generate_random_cfgs, reached};

pub fn pairs(body: &Body) -> impl Iterator<Item = (BlockId, BlockId)> + '_ {
    body.layout.iter().flat_map(|&a| body.layout.iter().map(move |&b| (a, b)))
}

pub fn slowly_dominates(body: &Body, a: BlockId, b: BlockId) -> bool {
    a == b || !reached(body, block(0), |from, _| from != a).contains(&b)
}

#[test]
fn edges_are_listed_both_ways() {
    let mut cfg = Cfg::default();
    for body in generate_random_cfgs() {
        cfg.compute(&body);
        let reachable = reached(&body, block(0), |_, _| true);
        assert_eq!(cfg.rpo().len(), reachable.len());
        for &to in &body.layout {
            let edges_from = |&from| body.successors(from).filter(|&target| target == to).map(move |_| from);
            assert_eq!(cfg.preds(to), body.layout.iter().flat_map(edges_from).collect::<Vec<_>>());
            assert_eq!(cfg.succs(to), body.successors(to).collect::<Vec<_>>());
            assert_eq!(cfg.is_reachable(to), reachable.contains(&to));
        }
    }
}

#[test]
fn only_a_cycle_leads_backwards_in_reverse_postorder() {
    for body in generate_random_cfgs() {
        let cfg = Cfg::new(&body);
        for (place, &from) in cfg.rpo().iter().enumerate() {
            for &to in cfg.succs(from).iter().filter(|to| cfg.rpo()[..place].contains(to)) {
                assert!(reached(&body, to, |_, _| true).contains(&from));
            }
        }
    }
}

#[test]
fn a_block_dominates_what_cannot_be_reached_without_it() {
    let mut dominators = Dominators::default();
    for body in generate_random_cfgs() {
        let cfg = Cfg::new(&body);
        dominators.compute(&cfg);
        for (a, b) in pairs(&body) {
            assert_eq!(dominators.dominates(a, b), slowly_dominates(&body, a, b));
            if cfg.is_reachable(b) && a != b {
                assert_eq!(
                    dominators.idom(b).is_some_and(|idom| dominators.dominates(a, idom)),
                    dominators.dominates(a, b)
                );
            }
        }
    }
}

#[test]
fn an_edge_dominates_what_cannot_be_reached_without_it() {
    for body in generate_random_cfgs() {
        let cfg = Cfg::new(&body);
        let dominators = Dominators::new(&cfg);
        for (from, to) in pairs(&body).filter(|&(from, to)| cfg.succs(from).contains(&to)) {
            let is_parallel = cfg.succs(from).iter().filter(|&&target| target == to).count() > 1;
            let without = reached(&body, block(0), |a, b| is_parallel || (a, b) != (from, to));
            for &block in &body.layout {
                assert_eq!(dominators.edge_dominates(from, to, block), !without.contains(&block));
            }
        }
    }
}

#[test]
fn a_path_shows_each_failure_to_dominate() {
    for body in generate_random_cfgs() {
        let cfg = Cfg::new(&body);
        for (avoid, target) in pairs(&body).filter(|(a, b)| a != b) {
            let path = cfg.path_avoiding(target, avoid);
            assert_eq!(path.is_none(), slowly_dominates(&body, avoid, target));
            if let Some(path) = path {
                assert_eq!((path[0], path[path.len() - 1]), (block(0), target));
                assert!(!path.contains(&avoid) && path.windows(2).all(|edge| cfg.succs(edge[0]).contains(&edge[1])));
            }
        }
    }
}

#[test]
fn the_path_is_a_shortest_one() {
    let cfg = Cfg::new(&function([vec![1, 3, 4], vec![2], vec![5], vec![5], vec![5], vec![]]));
    assert_eq!(cfg.path_avoiding(block(5), block(3)), Some([0, 4, 5].map(block).to_vec()));
}

#[test]
fn a_function_without_blocks_has_an_empty_graph() {
    let mut body = function([vec![0]]);
    body.layout.clear();
    let cfg = Cfg::new(&body);
    assert_eq!((cfg.entry(), cfg.path_avoiding(block(0), block(0))), (None, None));
    assert_eq!(Dominators::new(&cfg).idom(block(0)), None);
}

#[test]
fn huge_graphs_are_handled() {
    let idom = |body: &Body, index| Dominators::new(&Cfg::new(body)).idom(block(index));
    assert_eq!(idom(&deep_nest(), HUGE - 1), Some(block(HUGE - 2)));

    // A long chain whose end, like the entry, leads to every other block: the worst case of Semi-NCA.
    let half = HUGE / 2;
    let comb = function((0..HUGE).map(|i| match i {
        0 => [1].into_iter().chain(half..HUGE).collect(),
        _ if i < half - 1 => vec![i + 1],
        _ if i < half => (half..HUGE).collect(),
        _ => vec![],
    }));
    assert_eq!(idom(&comb, HUGE - 1), Some(block(0)));

    // A chain that runs both ways and is entered at both ends: the worst case of the iterative algorithm.
    let ladder = function((0..HUGE).map(|i| if i == 0 { vec![1, HUGE - 1] } else { vec![(i + 1) % HUGE, i - 1] }));
    assert_eq!(idom(&ladder, half), Some(block(0)));
}
