//! What two sequences have in common.

use std::hash::Hash;

use imara_diff::{Algorithm, Diff, InternedInput, Interner, Token};

/// The library takes quadratic time over a run of items with no rare one among them. With a longer run than this, the
/// nth of equal items can match only the other side's nth, which may find less than the most that the two share.
const MAX_RUN: usize = 20_000;

/// For each item of each sequence, whether it is outside their common subsequence.
pub fn unmatched<T: Eq + Hash>(before: impl Iterator<Item = T>, after: impl Iterator<Item = T>) -> [Vec<bool>; 2] {
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(0) };
    input.update_before(before);
    input.update_after(after);
    unmatched_tokens([input.before, input.after], input.interner.num_tokens())
}

fn unmatched_tokens(mut sides: [Vec<Token>; 2], mut kinds: u32) -> [Vec<bool>; 2] {
    let [before, after] = &sides;
    let head = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let tail = before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let [before, after] = sides.each_mut().map(|side| {
        let end = side.len() - tail;
        &mut side[head..end]
    });
    if has_long_run(before, after, kinds) || has_long_run(after, before, kinds) {
        // For each kind, the new token of each of its occurrences.
        let mut numbered = vec![Vec::new(); kinds as usize];
        for side in [before, after] {
            let mut met = vec![0; numbered.len()];
            for token in side {
                let (own, met) = (&mut numbered[token.0 as usize], &mut met[token.0 as usize]);
                if *met == own.len() {
                    own.push(Token(kinds));
                    kinds += 1;
                }
                (*token, *met) = (own[*met], *met + 1);
            }
        }
    }
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, &sides[0], &sides[1], kinds);
    [
        (0..sides[0].len() as u32).map(|at| diff.is_removed(at)).collect(),
        (0..sides[1].len() as u32).map(|at| diff.is_added(at)).collect(),
    ]
}

/// Whether `own` has a long run of items that `other` has often or never.
fn has_long_run(own: &[Token], other: &[Token], kinds: u32) -> bool {
    const OFTEN: u32 = 64;
    let mut counts = vec![0; kinds as usize];
    other.iter().for_each(|token| counts[token.0 as usize] += 1);
    own.split(|token| (1..OFTEN).contains(&counts[token.0 as usize])).any(|run| run.len() > MAX_RUN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_is_common_however_long() {
        for len in [0, 1, 9, 3 * MAX_RUN] {
            let sides = [(len, 'a'), (len + len / 8, 'b')].map(|(len, own)| [own, ','].repeat(len / 2));
            let flags = unmatched(sides[0].iter(), sides[1].iter());
            assert_eq!(flags.each_ref().map(Vec::len), sides.each_ref().map(Vec::len));
            let kept = |side: usize| sides[side].iter().zip(&flags[side]).filter(|it| !it.1).map(|it| *it.0);
            assert!(kept(0).eq(kept(1)) && kept(0).count() == len / 2);
        }
        assert_eq!(
            unmatched("xaby".chars(), "xbcy".chars()),
            [[false, true, false, false], [false, false, true, false]]
        );
    }
}
