//! The dependence tests on numbers (Goff, Kennedy and Tseng, "Practical Dependence Testing", 1991).
//!
//! Two accesses meet if `Σ a·i − Σ b·j` lies in a range, where `i` and `j` are their iterations in each loop. It is a
//! range, and no single number, because accesses have sizes.

use num_integer::{ExtendedGcd, Integer, gcd};

use crate::scev::{INFINITY, Range};

/// How the first access's iteration can compare with the second's, as a set.
pub type Directions = u8;
pub(crate) const BEFORE: Directions = 1;
pub(crate) const SAME: Directions = 2;
pub(crate) const AFTER: Directions = 4;
pub(crate) const ANY: Directions = 7;

/// For how many loops directions are tried, and for how many values of the range the equation is solved.
const MAX_LEVELS: usize = 5;
const MAX_VALUES: i128 = 256;

/// One loop, as each access has it. An access that is not in it has the stride 0.
#[derive(Clone, Copy)]
pub(crate) struct Index {
    pub(crate) strides: [i128; 2],
    /// The last iteration, at the latest.
    pub(crate) last: [i128; 2],
    /// Whether both are in it. Such loops come first, outermost first.
    pub(crate) is_common: bool,
}

/// Where the second access's iteration can lie, in one loop.
#[derive(Clone, Copy, PartialEq)]
pub struct Level {
    /// The possible orders of the two iterations.
    pub directions: Directions,
    /// The second's iteration less the first's.
    pub distance: Range,
}

impl Level {
    pub(crate) const ANY: Level = Level { directions: ANY, distance: Range::ALL };
    const NONE: Level = Level { directions: 0, distance: Range { least: INFINITY, most: -INFINITY } };

    fn add(&mut self, direction: Directions, distance: Range) {
        if !distance.is_empty() {
            *self = Level { directions: self.directions | direction, distance: self.distance.join(distance) };
        }
    }
}

const DISTANCES: [(Directions, Range); 3] = [
    (BEFORE, Range { least: 1, most: INFINITY }),
    (SAME, Range { least: 0, most: 0 }),
    (AFTER, Range { least: -INFINITY, most: -1 }),
];

/// A dependence test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DependenceTest {
    /// Zero index variables.
    Ziv,
    /// A single index variable, with equal strides.
    StrongSiv,
    /// A single index variable, with different strides.
    WeakSiv,
    /// Restricted double index variables: one in each access.
    Rdiv,
    /// The greatest common divisor of the strides.
    Gcd,
    /// Banerjee's inequalities.
    Banerjee,
}

/// The result of a test.
pub struct Solution {
    /// The test that decided.
    pub test: DependenceTest,
    /// Whether what it allows does happen, as far as the indices go.
    pub is_exact: bool,
    /// One for each index; none if the accesses never meet.
    pub(crate) levels: Option<Vec<Level>>,
}

/// The name of the test for these indices.
pub(crate) fn classify(strides: &[[bool; 2]], are_equal: bool) -> DependenceTest {
    match strides {
        [] => DependenceTest::Ziv,
        [_] if are_equal => DependenceTest::StrongSiv,
        [_] => DependenceTest::WeakSiv,
        [[true, false], [false, true]] | [[false, true], [true, false]] => DependenceTest::Rdiv,
        _ => DependenceTest::Banerjee,
    }
}

impl Solution {
    /// Whether the accesses are proved never to overlap.
    pub fn is_independent(&self) -> bool {
        self.levels.is_none()
    }
}

/// With `is_self`, an access is paired with itself, and meeting in one and the same iteration does not count.
pub(crate) fn solve(indices: &[Index], target: Range, is_self: bool) -> Solution {
    let used: Vec<_> = (0..indices.len()).filter(|&at| indices[at].strides != [0, 0]).collect();
    let is_free = |index: &Index| index.strides == [0, 0] && index.last != [0, 0];
    let must_differ = is_self && !indices.iter().any(is_free);
    let only_first = |index: &Index| Level { directions: if index.last == [0, 0] { SAME } else { ANY }, ..Level::ANY };
    let mut levels: Vec<_> = indices.iter().map(only_first).collect();
    let shape: Vec<_> = used.iter().map(|&at| indices[at].strides.map(|stride| stride != 0)).collect();
    let mut test = classify(&shape, used.iter().all(|&at| indices[at].strides[0] == indices[at].strides[1]));
    let exact = match used[..] {
        [] => Some(target.holds(Range::only(0)) && !must_differ),
        [at] => single_index(indices[at], target, must_differ).map(|level| {
            levels[at] = level;
            level.directions != 0
        }),
        [first, second] if test == DependenceTest::Rdiv && !indices[first].is_common && !indices[second].is_common => {
            let (a, b) =
                if shape[0][0] { (indices[first], indices[second]) } else { (indices[second], indices[first]) };
            let joint = Index { strides: [a.strides[0], b.strides[1]], last: [a.last[0], b.last[1]], is_common: false };
            single_index(joint, target, false).map(|level| level.directions != 0)
        }
        _ => None,
    };
    let meets = exact.unwrap_or_else(|| {
        let divides = !target.over(indices.iter().flat_map(|index| index.strides).fold(0, gcd)).is_empty();
        test = if divides { DependenceTest::Banerjee } else { DependenceTest::Gcd };
        divides && by_directions(indices, &used, target, must_differ, &mut levels)
    });
    Solution { test, is_exact: exact.is_some(), levels: meets.then_some(levels) }
}

/// Solves `a·i − b·j ∈ target`.
fn single_index(index: Index, target: Range, must_differ: bool) -> Option<Level> {
    let (Index { strides: [a, b], last, .. }, mut level) = (index, Level::NONE);
    let wanted = DISTANCES.into_iter().filter(|direction| !(must_differ && direction.0 == SAME));
    if a == b {
        let possible = target.over(-a).meet(Range::new(-last[0], last[1]));
        wanted.for_each(|(direction, distances)| level.add(direction, distances.meet(possible)));
        return Some(level);
    }
    // By Euclid, a·x − b·y = g. So the solutions for m·g are i = m·x + t·b/g and j = m·y + t·a/g, for any t.
    let ExtendedGcd { gcd: g, x, y } = a.extended_gcd(&-b);
    let multiples = Some(target.over(g)).filter(|multiples| multiples.most - multiples.least < MAX_VALUES)?;
    for multiple in multiples.least..=multiples.most {
        let times = |factor: i128| multiple.checked_mul(factor).filter(|product| product.abs() < INFINITY / 4);
        let (i, j) = (times(x)?, times(y)?);
        let within = |start: i128, step: i128, range: Range| (range + Range::only(-start)).over(step);
        let t = within(i, b / g, Range::new(0, last[0])).meet(within(j, a / g, Range::new(0, last[1])));
        for (direction, distances) in wanted.clone() {
            let t = t.meet(within(j - i, (a - b) / g, distances));
            if !t.is_empty() {
                level.add(direction, t * Range::only((a - b) / g) + Range::only(j - i));
            }
        }
    }
    Some(level)
}

/// The range of `a·i − b·j` for one direction, or for any (Banerjee's inequalities).
fn extent(index: Index, direction: Directions) -> Range {
    let ([a, b], upto) = (index.strides, |stride, last| Range::only(stride) * Range::new(0, last));
    let last = index.last[0].max(index.last[1]);
    let less_one = if last < INFINITY { last - 1 } else { last };
    match direction {
        SAME => upto(a - b, last),
        BEFORE => upto(a - b, less_one).join(upto(-b, less_one)) + Range::only(-b),
        AFTER => upto(a - b, less_one).join(upto(a, less_one)) + Range::only(a),
        _ => upto(a, index.last[0]) + upto(-b, index.last[1]),
    }
}

/// Tries each vector of directions, narrows `levels` to those that may have a solution, and tells whether any may.
fn by_directions(indices: &[Index], used: &[usize], target: Range, must_differ: bool, levels: &mut [Level]) -> bool {
    let tried: Vec<_> = used.iter().copied().filter(|&at| indices[at].is_common).take(MAX_LEVELS).collect();
    tried.iter().for_each(|&at| levels[at] = Level::NONE);
    let mut meets = false;
    for number in 0..3usize.pow(tried.len() as u32) {
        let choice = |at| {
            tried
                .iter()
                .position(|&it| it == at)
                .map_or((ANY, Range::ALL), |digit| DISTANCES[number / 3usize.pow(digit as u32) % 3])
        };
        // Each level's distance bounds its share of the sum, which in turn bounds the distances of the others.
        let mut shares: Vec<_> = used.iter().map(|&at| (at, extent(indices[at], choice(at).0), choice(at).1)).collect();
        let sum = |shares: &[(usize, Range, Range)], skipped| {
            shares.iter().filter(|it| Some(it.0) != skipped).fold(Range::only(0), |sum, share| sum + share.1)
        };
        let mut is_possible = !(must_differ && used.iter().all(|&at| choice(at).0 == SAME));
        for place in (0..used.len()).chain(0..used.len()).filter(|&place| tried.contains(&used[place])) {
            let (at, mut share, mut distance) = shares[place];
            let Index { strides: [a, b], last, .. } = indices[at];
            distance = distance.meet(Range::new(-last[0], last[1]));
            if a == b {
                distance = distance.meet((target + sum(&shares, Some(at)).negated()).over(-a));
                share = share.meet(distance * Range::only(-a));
            }
            is_possible &= !distance.is_empty();
            shares[place] = (at, share, distance);
        }
        if is_possible && !sum(&shares, None).meet(target).is_empty() {
            shares.iter().filter(|it| tried.contains(&it.0)).for_each(|it| levels[it.0].add(choice(it.0).0, it.2));
            meets = true;
        }
    }
    meets
}
