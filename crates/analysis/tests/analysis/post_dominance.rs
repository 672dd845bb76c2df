//! Post-dominators and control dependence.

use phiddle_analysis::{Cfg, PostDominators};

use crate::dominance::pairs;
use crate::graphs::{HUGE, block, deep_nest, generate_random_cfgs, reached};

#[test]
fn each_part_that_cannot_be_left_has_one_root() {
    for body in generate_random_cfgs() {
        let post = PostDominators::new(&body, &Cfg::new(&body));
        for &block in &body.layout {
            let onward = reached(&body, block, |_, _| true);
            let is_closed = onward.iter().all(|&other| reached(&body, other, |_, _| true).contains(&block));
            let roots = post.roots().iter().filter(|root| onward.contains(root)).count();
            assert!(if is_closed { roots == 1 } else { !post.roots().contains(&block) });
        }
    }
}

#[test]
fn a_block_post_dominates_what_cannot_end_without_it() {
    for body in generate_random_cfgs() {
        let cfg = Cfg::new(&body);
        let post = PostDominators::new(&body, &cfg);
        let dependences = post.control_dependences(usize::MAX).unwrap();
        for (a, b) in pairs(&body) {
            let can_end = reached(&body, b, |_, to| to != a).iter().any(|block| post.roots().contains(block));
            assert_eq!(post.post_dominates(a, b), a == b || !can_end);
            let strictly = a != b && !can_end;
            assert_eq!(post.ipdom(b).is_some_and(|ipdom| post.post_dominates(a, ipdom)), strictly);
            let decides = !strictly && cfg.succs(b).iter().any(|&next| post.post_dominates(a, next));
            assert_eq!(dependences.of(a).contains(&b), decides);
        }
    }
}

#[test]
fn a_deep_nest_is_handled() {
    let body = deep_nest();
    assert_eq!(PostDominators::new(&body, &Cfg::new(&body)).ipdom(block(HUGE / 2)), Some(block(HUGE / 2 + 1)));
}
