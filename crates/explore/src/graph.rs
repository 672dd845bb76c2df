//! The graph of the states that have been reached, with the reachability flags that detect deadlock and livelock.

use crate::schedule::ScheduleStep;

/// A terminal state is reachable.
pub(crate) const CAN_TERMINATE: u8 = 1;
/// A terminal state, or a transition with an effect, is reachable.
pub(crate) const CAN_PROGRESS: u8 = 2;

#[derive(Clone, Copy)]
pub(crate) struct Node {
    /// Its parent in the breadth-first tree, and the step from there.
    parent: u32,
    action: ScheduleStep,
    pub depth: u32,
    /// A bit mask of the threads whose steps from it have been explored.
    pub expanded: u32,
    /// Whether one of those steps, other than a spurious one, leads to another state.
    pub has_successor: bool,
    reachability: u8,
    /// Its latest edge in [`StateGraph::incoming`], counting from 1.
    last_incoming: u32,
}

/// Nodes are indexed by state. Spurious transitions do not count for reachability.
pub(crate) struct StateGraph {
    pub nodes: Vec<Node>,
    /// Edges, each with its source and the edge to the same target before it.
    incoming: Vec<(u32, u32)>,
    /// The worklist: states, each with flags to set and to propagate to its predecessors.
    pub pending: Vec<(u32, u8)>,
}

impl StateGraph {
    /// No state has the number 0.
    pub fn new() -> Self {
        let action = ScheduleStep { thread: 0, choice: 0 };
        let none = Node {
            parent: 0,
            action,
            depth: 0,
            expanded: 0,
            has_successor: false,
            reachability: u8::MAX,
            last_incoming: 0,
        };
        Self { nodes: vec![none], incoming: Vec::new(), pending: Vec::new() }
    }

    pub fn add(&mut self, parent: u32, action: ScheduleStep, is_settled: bool) {
        let (depth, reachability) =
            (self.nodes[parent as usize].depth + 1, if is_settled { CAN_TERMINATE | CAN_PROGRESS } else { 0 });
        self.nodes.push(Node {
            parent,
            action,
            depth,
            expanded: 0,
            has_successor: false,
            reachability,
            last_incoming: 0,
        });
    }

    pub fn add_edge(&mut self, from: u32, to: u32, has_effect: bool) {
        let target = &mut self.nodes[to as usize];
        if target.reachability != CAN_TERMINATE | CAN_PROGRESS {
            self.incoming.push((from, target.last_incoming));
            target.last_incoming = self.incoming.len() as u32;
        }
        let reachability = target.reachability | if has_effect { CAN_PROGRESS } else { 0 };
        if reachability & !self.nodes[from as usize].reachability != 0 {
            self.pending.push((from, reachability));
        }
    }

    /// Sets flags of `state`, and queues the new ones for its predecessors.
    pub fn propagate(&mut self, state: u32, reachability: u8) {
        let node = &mut self.nodes[state as usize];
        let (new_flags, mut edge) = (reachability & !node.reachability, node.last_incoming);
        node.reachability |= new_flags;
        while new_flags != 0 && edge != 0 {
            let (from, earlier) = self.incoming[edge as usize - 1];
            self.pending.push((from, new_flags));
            edge = earlier;
        }
    }

    /// The state of least depth that lacks `flag`.
    pub fn find_nearest_without(&self, flag: u8) -> Option<u32> {
        let lacking = (0u32..).zip(&self.nodes).filter(|(_, node)| node.reachability & flag == 0);
        lacking.min_by_key(|(_, node)| node.depth).map(|(state, _)| state)
    }

    /// The schedule that first reached `state`.
    pub fn get_path(&self, state: u32) -> Vec<ScheduleStep> {
        let back =
            std::iter::successors(Some(&self.nodes[state as usize]), |node| Some(&self.nodes[node.parent as usize]));
        let mut schedule: Vec<_> = back.take_while(|node| node.parent != 0).map(|node| node.action).collect();
        schedule.reverse();
        schedule
    }

    pub fn bytes(&self) -> u64 {
        let edges = (self.incoming.capacity() + self.pending.capacity()) as u64;
        self.nodes.capacity() as u64 * size_of::<Node>() as u64 + edges * 8
    }
}
