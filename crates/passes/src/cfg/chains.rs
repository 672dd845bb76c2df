//! Choosing the edges that fall through: paths that share no block and weigh as much as can be found.
//!
//! The best choice is NP-hard. Pettis and Hansen ("Profile Guided Code Positioning", 1990) take the heaviest edges
//! first. That is the start; then a left-out edge may displace the links in its way, whose freed ends may displace
//! others, and such a run of exchanges is kept if it gains weight and closes no cycle.

/// How many edges one run of exchanges may bring in.
const MAX_EXCHANGES: usize = 6;
/// How many of a freed end's heaviest edges are tried.
const MAX_CHOICES: usize = 3;
/// How often every edge is tried, at most.
const MAX_ROUNDS: usize = 4;
/// The steps of search that each edge pays for, which keeps the whole linear; and that each of a function's first
/// edges adds, so that a function of ordinary size is searched to the end.
const FUEL_PER_EDGE: usize = 50;
const FUEL_PER_FIRST_EDGE: usize = 950;
const FIRST_EDGES: usize = 2000;

/// An edge between two different nodes, which are numbered from 0.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub ends: [usize; 2],
    pub weight: f64,
}

const FROM: usize = 0;
const TO: usize = 1;

/// Paths that share no node.
pub(crate) struct Chains {
    /// Heaviest first.
    edges: Vec<Edge>,
    /// For each node, the heaviest edges that leave it and that enter it.
    choices: Vec<[Vec<usize>; 2]>,
    /// For each node, the chosen edge that leaves it and that enters it.
    links: Vec<[Option<usize>; 2]>,
    fuel: usize,
}

impl Chains {
    /// Chains `count` nodes. Of equally heavy edges, the earlier is preferred.
    pub(crate) fn new(count: usize, mut edges: Vec<Edge>) -> Self {
        edges.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let mut choices = vec![[Vec::new(), Vec::new()]; count];
        for (index, edge) in edges.iter().enumerate() {
            for end in [FROM, TO] {
                let heaviest = &mut choices[edge.ends[end]][end];
                heaviest.extend((heaviest.len() < MAX_CHOICES).then_some(index));
            }
        }
        let fuel = FUEL_PER_EDGE * edges.len() + FUEL_PER_FIRST_EDGE * edges.len().min(FIRST_EDGES);
        let mut chains = Self { fuel, edges, choices, links: vec![[None; 2]; count] };
        chains.link_greedily();
        for _ in 0..MAX_ROUNDS {
            let gains = (0..chains.edges.len()).filter(|&edge| chains.exchange(edge, 0.0, &mut Vec::new())).count();
            if gains == 0 {
                break;
            }
        }
        chains
    }

    /// The chain that starts at a node; empty if the node is in the middle of one.
    pub(crate) fn starting_at(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.links[node][TO].is_none().then_some(node), |&node| self.next(node))
    }

    fn next(&self, node: usize) -> Option<usize> {
        self.links[node][FROM].map(|edge| self.edges[edge].ends[TO])
    }

    fn link_greedily(&mut self) {
        // For each end of a chain, its other end.
        let mut far_ends: Vec<usize> = (0..self.links.len()).collect();
        for edge in 0..self.edges.len() {
            let [from, to] = self.edges[edge].ends;
            if self.links[from][FROM].is_none() && self.links[to][TO].is_none() && far_ends[from] != to {
                self.set(edge, true);
                let (head, tail) = (far_ends[from], far_ends[to]);
                (far_ends[head], far_ends[tail]) = (tail, head);
            }
        }
    }

    fn set(&mut self, edge: usize, is_linked: bool) {
        for end in [FROM, TO] {
            self.links[self.edges[edge].ends[end]][end] = is_linked.then_some(edge);
        }
    }

    /// Links `edge` after the exchanges that brought in `added` and gained `gain`. Keeps all of them if they, with any
    /// that follow, are an improvement. It recurses no deeper than [`MAX_EXCHANGES`].
    fn exchange(&mut self, edge: usize, gain: f64, added: &mut Vec<usize>) -> bool {
        let Edge { ends, weight } = self.edges[edge];
        let in_the_way = [FROM, TO].map(|end| self.links[ends[end]][end]);
        if self.fuel == 0 || in_the_way.iter().flatten().any(|old| *old == edge || added.contains(old)) {
            return false;
        }
        self.fuel -= 1;
        in_the_way.iter().flatten().for_each(|&old| self.set(old, false));
        self.set(edge, true);
        added.push(edge);
        let mut displaced = in_the_way.to_vec();
        let cut = self.lightest_in_cycle(edge, added);
        if let Ok(cut) = cut {
            cut.iter().for_each(|&old| self.set(old, false));
            displaced.push(cut);
            let gain = gain + weight - displaced.iter().flatten().map(|&old| self.edges[old].weight).sum::<f64>();
            // The margin keeps rounding from passing for a gain.
            if gain > weight * 1e-9 || self.follow_up(&displaced, gain, added) {
                return true;
            }
        }
        added.pop();
        self.set(edge, false);
        displaced.iter().flatten().for_each(|&old| self.set(old, true));
        false
    }

    /// Tries to make up for a loss at the ends that the `displaced` edges left free.
    fn follow_up(&mut self, displaced: &[Option<usize>], gain: f64, added: &mut Vec<usize>) -> bool {
        let free_ends = displaced.iter().flatten().flat_map(|&old| [FROM, TO].map(|end| (old, end)));
        let choices = free_ends.flat_map(|(old, end)| &self.choices[self.edges[old].ends[end]][end]).copied();
        let is_promising = |&edge: &usize| !displaced.contains(&Some(edge)) && gain + self.edges[edge].weight > 0.0;
        let choices: Vec<usize> = choices.filter(is_promising).collect();
        added.len() < MAX_EXCHANGES && choices.into_iter().any(|edge| self.exchange(edge, gain, added))
    }

    /// The link to cut if `edge` has closed a cycle; an error if none may be cut, or the fuel runs out.
    fn lightest_in_cycle(&mut self, edge: usize, added: &[usize]) -> Result<Option<usize>, ()> {
        let (mut link, mut lightest) = (edge, None);
        loop {
            self.fuel = self.fuel.checked_sub(1).ok_or(())?;
            match self.links[self.edges[link].ends[TO]][FROM] {
                None => return Ok(None),
                Some(next) if next == edge => return lightest.map(Some).ok_or(()),
                Some(next) => link = next,
            }
            lightest = lightest.max((!added.contains(&link)).then_some(link));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_lighter_edges_displace_the_heaviest() {
        let edges = [([0, 1], 5.0), ([0, 2], 4.0), ([3, 1], 4.0)].map(|(ends, weight)| Edge { ends, weight });
        let chains = Chains::new(4, edges.to_vec());
        assert_eq!((0..4).flat_map(|node| chains.starting_at(node)).collect::<Vec<_>>(), [0, 2, 3, 1]);
    }
}
