//! Stacks the horizontal lines of one channel on *tracks*, numbered from the top.
//!
//! All the lines that run into one item form a *net*, drawn as a single horizontal line with vertical *pins*.
//! Nets that overlap get different tracks, in the order in which their pins cross the fewest lines.

use crate::spacing::Px;

/// How many places a net may move up from its first position. It keeps wide channels linear.
const MAX_RISE: usize = 24;
/// The cost, in crossings, of two pins that would run along each other.
const CLASH: i64 = 16;

/// The kinds of net, in the order in which they are stacked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NetKind {
    /// The foot of a riser: all its pins come from above.
    Turn,
    /// Pins from above lead to a line that goes on downwards.
    Descent,
    /// The head of a riser: both its pins come from below.
    Cap,
}

pub struct Net<'a> {
    pub shape: NetKind,
    /// Where the lines come from, in ascending order.
    pub sources: &'a [Px],
    /// Where they go.
    pub target: Px,
    pub track: usize,
}

impl Net<'_> {
    fn left(&self) -> Px {
        self.target.min(self.sources[0])
    }

    fn right(&self) -> Px {
        self.target.max(self.sources[self.sources.len() - 1])
    }

    /// What it costs to put this net above `lower`, which has the same shape.
    fn cost_above(&self, lower: &Self) -> i64 {
        let pins_within = |pins: &[Px], net: &Self| {
            (pins.partition_point(|&x| x <= net.right()) - pins.partition_point(|&x| x < net.left())) as i64
        };
        match self.shape {
            NetKind::Turn => pins_within(lower.sources, self) + pins_within(&[lower.target], self),
            NetKind::Cap => pins_within(self.sources, lower) + pins_within(&[self.target], lower),
            NetKind::Descent => {
                let clash = if lower.sources.binary_search(&self.target).is_ok() { CLASH } else { 0 };
                pins_within(lower.sources, self) + pins_within(&[self.target], lower) + clash
            }
        }
    }
}

/// Sets the track of each net that is not straight, and returns the number of tracks.
pub fn assign(nets: &mut [Net]) -> usize {
    let mut stack: Vec<usize> = (0..nets.len()).filter(|&net| nets[net].left() < nets[net].right()).collect();
    if stack.len() <= 1 {
        return stack.len();
    }
    // Of two nets that head the same way, the one in front goes on top. That alone untangles a fan.
    stack.sort_by_key(|&net| {
        let net = &nets[net];
        (net.shape, if net.target == net.left() { (0, net.target) } else { (1, -net.target) })
    });
    for place in 1..stack.len() {
        let net = &nets[stack[place]];
        let (mut best, mut change) = ((0, place), 0);
        for above in (place.saturating_sub(MAX_RISE)..place).rev() {
            let other = &nets[stack[above]];
            if other.shape == net.shape && other.left() <= net.right() && net.left() <= other.right() {
                change += net.cost_above(other) - other.cost_above(net);
                if change < best.0 {
                    best = (change, above);
                }
            }
        }
        stack[best.1..=place].rotate_right(1);
    }

    let mut ends: Vec<Px> = stack.iter().flat_map(|&net| [nets[net].left(), nets[net].right()]).collect();
    ends.sort_unstable();
    let mut skyline = Skyline::new(ends.len());
    let mut tracks = 0;
    for net in stack {
        let net = &mut nets[net];
        net.track = skyline.add(ends.partition_point(|&x| x < net.left()), ends.partition_point(|&x| x < net.right()));
        tracks = tracks.max(net.track + 1);
    }
    tracks
}

/// The number of tracks in use over each position, as a segment tree.
struct Skyline {
    /// The height that covers the whole of each tree node's range.
    whole: Vec<usize>,
    /// The height of the intervals that have an end within each tree node's range.
    part: Vec<usize>,
}

impl Skyline {
    fn new(len: usize) -> Self {
        let nodes = 2 * len.next_power_of_two();
        Self { whole: vec![0; nodes], part: vec![0; nodes] }
    }

    /// Covers `first..=last` with the first track below everything there, and returns that track.
    fn add(&mut self, first: usize, last: usize) -> usize {
        let leaves = self.whole.len() / 2;
        let (first, last) = (leaves + first, leaves + last);
        // Two intervals overlap exactly if one holds an end of the other.
        let above_ends = || (0..=leaves.ilog2()).flat_map(|level| [first >> level, last >> level]);
        let cover = || {
            let levels = std::iter::successors(Some((first, last + 1)), |&(from, to)| Some((from.div_ceil(2), to / 2)));
            let rims = levels.take_while(|(from, to)| from < to);
            rims.flat_map(|(from, to)| [(from % 2 == 1).then_some(from), (to % 2 == 1).then_some(to - 1)]).flatten()
        };
        let heights = above_ends().map(|node| self.whole[node]).chain(cover().map(|node| self.part[node]));
        let track = heights.max().unwrap_or(0);
        above_ends().for_each(|node| self.part[node] = self.part[node].max(track + 1));
        cover().for_each(|node| self.whole[node] = track + 1);
        track
    }
}
