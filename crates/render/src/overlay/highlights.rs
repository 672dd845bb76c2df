//! An analysis seen at one round, from one selection. What is found here would be quadratic for all blocks at once.

use phiddle_analysis::{Dominators, Live, Users};
use phiddle_driver::{block_key, value_of};
use phiddle_ir::{BlockId, InstId, Value};
use phiddle_protocol::Key;
use rustc_hash::FxHashMap;

use super::sets::{Set, SetPosition};
use super::{AnalysisOverlay, AnalysisResult};

/// More def-use edges than this are drawn only for a selection, and then only this many.
const LINKS_DRAWN: usize = 120;

/// What a block is to the selection.
#[derive(Clone, Copy)]
pub struct Role {
    /// The word on its box, which says what colour alone would not.
    pub tag: &'static str,
    /// Its colour.
    pub class: &'static str,
}

/// What an overlay highlights.
#[derive(Default)]
pub struct OverlayHighlights {
    pub round: u32,
    pub roles: FxHashMap<Key, Role>,
    /// The label of each edge that has a role, which is also its class.
    pub edges: FxHashMap<[Key; 2], &'static str>,
    /// Definitions, each with an instruction that uses it.
    pub links: Vec<[Value; 2]>,
    /// Whether there are more of those than are drawn.
    pub(super) is_cut: bool,
    /// The selected block or value, and its sets.
    pub(super) subject: Option<Value>,
    pub(super) sets: Vec<Set>,
}

impl OverlayHighlights {
    fn cast(&mut self, set: &Set, tag: &'static str, class: &'static str) {
        let blocks = set.members.iter().filter_map(|member| member.value.as_block());
        self.roles.extend(blocks.map(|block| (block_key(block), Role { tag, class })));
    }

    /// Lists a set, and gives its blocks a role.
    fn show(&mut self, set: Set, tag: &'static str, class: &'static str) {
        self.cast(&set, tag, class);
        self.sets.push(set);
    }
}

impl AnalysisOverlay {
    /// The view from `selected` after a round; without one, at the fixed point.
    pub(crate) fn compute_highlights(&self, round: Option<u32>, selected: Option<Key>) -> OverlayHighlights {
        let last = self.rounds().unwrap_or(0);
        let mut highlights =
            OverlayHighlights { round: round.map_or(last, |round| round.min(last)), ..OverlayHighlights::default() };
        // What a pass removed keeps its handle, but is in no block.
        let picked = selected.and_then(|key| value_of(&self.body, key)).filter(|&value| match value.as_inst() {
            Some(inst) => self.body.inst_ids().any(|other| other == inst),
            None => self.locals.contains_key(&value),
        });
        let block = picked.and_then(|value| self.home(value));
        highlights.subject = block.map(Value::from);
        highlights.sets = block.map(|block| self.sets(block)).unwrap_or_default();
        match (&self.result, block) {
            (AnalysisResult::Dominators(dominators, _), Some(block)) => {
                let above = self.blocks_where("dominated by", &|other| self.is_above(dominators, other, block));
                highlights.show(above, "dominator", "above");
                highlights.show(self.dominated(dominators, block), "dominated", "below");
            }
            (AnalysisResult::PostDominators(post, _), Some(block)) => {
                let is_above = |a, b| a != b && post.post_dominates(a, b);
                let above = self.blocks_where("post-dominated by", &|other| is_above(other, block));
                highlights.show(above, "post-dominator", "above");
                let below = self.blocks_where("post-dominates", &|other| is_above(block, other));
                highlights.show(below, "post-dominated", "below");
            }
            (AnalysisResult::Frontiers(dominators, frontiers), Some(block)) => {
                let iterated = frontiers.iterated(block).into_iter().map(Value::from).collect();
                highlights.show(self.set("iterated frontier", SetPosition::Hidden, iterated), "iterated", "above");
                highlights.show(self.dominated(dominators, block), "dominated", "below");
                for &join in frontiers.of(block) {
                    highlights.roles.insert(block_key(join), Role { tag: "frontier", class: "border" });
                    let inside = |&&pred: &&BlockId| pred == block || self.is_above(dominators, block, pred);
                    let edges = self.cfg.preds(join).iter().filter(inside).map(|&pred| [pred, join].map(block_key));
                    highlights.edges.extend(edges.map(|edge| (edge, "leaves")));
                }
            }
            (AnalysisResult::Loops(loops, _), _) => {
                self.highlight_loops(&mut highlights, block.and_then(|block| loops.innermost(block)))
            }
            (AnalysisResult::Liveness(_), _) => {
                if let Some(value) = picked.filter(|&value| self.values().any(|other| other == value)) {
                    self.highlight_live_range(&mut highlights, value);
                }
            }
            (AnalysisResult::Uses(uses), _) => self.highlight_uses(&mut highlights, uses, picked),
            _ => {}
        }
        highlights
    }

    /// Whether `a` strictly dominates `b`, where there is a path to `b` at all.
    fn is_above(&self, dominators: &Dominators, a: BlockId, b: BlockId) -> bool {
        a != b && self.cfg.is_reachable(b) && dominators.dominates(a, b)
    }

    fn dominated(&self, dominators: &Dominators, block: BlockId) -> Set {
        self.blocks_where("dominates", &|other| self.is_above(dominators, block, other))
    }

    fn blocks_where(&self, title: &'static str, holds: &dyn Fn(BlockId) -> bool) -> Set {
        let blocks = self.blocks().iter().filter(|&&block| holds(block));
        self.set(title, SetPosition::Hidden, blocks.map(|&block| block.into()).collect())
    }

    /// Highlights the loop with this header, or else all.
    fn highlight_loops(&self, highlights: &mut OverlayHighlights, chosen: Option<BlockId>) {
        let AnalysisResult::Loops(loops, all) = &self.result else { return };
        highlights.sets = chosen.map(|header| self.loop_sets(header)).unwrap_or_default();
        // Outer loops come first, so a block's role is that in its innermost loop.
        let headers = self.cfg.rpo().iter().filter(|&&it| loops.is_header(it) && chosen.is_none_or(|one| one == it));
        for &header in headers {
            let found = &all[header];
            for &block in &found.blocks {
                highlights.roles.insert(block_key(block), Role { tag: "in loop", class: "below" });
            }
            for &(from, to) in &found.exits {
                highlights.roles.insert(block_key(from), Role { tag: "exiting", class: "below" });
                let exit = highlights.roles.entry(block_key(to)).or_insert(Role { tag: "exit", class: "border" });
                if exit.tag == "in loop" {
                    *exit = Role { tag: "inner exit", class: "below" };
                }
                highlights.edges.entry([from, to].map(block_key)).or_insert("leaves");
            }
            for &latch in &found.latches {
                let leaves = self.cfg.succs(latch).iter().any(|&to| !loops.contains(header, to));
                let tag = if leaves { "latch, exiting" } else { "latch" };
                highlights.roles.insert(block_key(latch), Role { tag, class: "below" });
                highlights.edges.insert([latch, header].map(block_key), "returns");
            }
            let tag = match () {
                () if found.latches.contains(&header) => "header, latch",
                () if found.exits.iter().any(|edge| edge.0 == header) => "header, exiting",
                () => "header",
            };
            highlights.roles.insert(block_key(header), Role { tag, class: "above" });
        }
    }

    /// Highlights the blocks in which a value is live.
    fn highlight_live_range(&self, highlights: &mut OverlayHighlights, value: Value) {
        let (AnalysisResult::Liveness(liveness), round) = (&self.result, highlights.round) else { return };
        let holds = |set: &[Live]| set.iter().any(|live| live.value == value && live.round <= round);
        (highlights.subject, highlights.sets) = (Some(value), Vec::new());
        highlights.show(self.blocks_where("live into", &|block| holds(liveness.live_in(block))), "live in", "below");
        highlights.show(
            self.blocks_where("live out of", &|block| holds(liveness.live_out(block))),
            "live out",
            "below",
        );
        let through = self.blocks_where("", &|it| holds(liveness.live_in(it)) && holds(liveness.live_out(it)));
        highlights.cast(&through, "live through", "below");
    }

    /// Links the selection with its operands and its users; or else every value, if there are few.
    fn highlight_uses(&self, highlights: &mut OverlayHighlights, uses: &Users, picked: Option<Value>) {
        let is_picked =
            |value: Value| picked.is_none_or(|it| it == value || self.home(value).map(Value::from) == picked);
        let link = |value, user: InstId| [value, user.into()];
        let all = self.values().flat_map(|value| uses.of(value).iter().map(move |&user| link(value, user)));
        highlights.links = all.filter(|ends| ends.iter().any(|&end| is_picked(end))).collect();
        highlights.links.dedup();
        if picked.is_some() {
            let ends =
                |own: usize| highlights.links.iter().filter(|it| is_picked(it[own])).map(|it| it[1 - own]).collect();
            let sets =
                vec![self.set("uses", SetPosition::Hidden, ends(1)), self.set("used by", SetPosition::Hidden, ends(0))];
            (highlights.subject, highlights.sets) = (picked, sets);
        }
        highlights.is_cut = highlights.links.len() > LINKS_DRAWN;
        highlights.links.truncate(if highlights.is_cut && picked.is_none() { 0 } else { LINKS_DRAWN });
    }
}
