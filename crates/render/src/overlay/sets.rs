//! The sets that each analysis gives a block.

use phiddle_analysis::Live;
use phiddle_ir::{BlockId, TypeId, Value};

use super::{AnalysisOverlay, AnalysisResult};

/// Where a block's box shows a set.
#[derive(Clone, Copy, PartialEq)]
pub enum SetPosition {
    Top,
    Bottom,
    Hidden,
}

/// A block or a value in a set.
#[derive(Clone, Copy)]
pub struct Member {
    pub value: Value,
    /// The round in which it joins; 0 if it is there from the start.
    pub round: u32,
}

/// Some blocks or values, in the order of the text.
pub struct Set {
    pub title: &'static str,
    pub place: SetPosition,
    pub members: Vec<Member>,
}

fn values(blocks: impl IntoIterator<Item = BlockId>) -> Vec<Value> {
    blocks.into_iter().map(Value::from).collect()
}

impl AnalysisOverlay {
    pub(super) fn set(&self, title: &'static str, place: SetPosition, mut values: Vec<Value>) -> Set {
        values.sort_by_cached_key(|value| self.locals.get(value).map(|local| local.place));
        values.dedup();
        Set { title, place, members: values.into_iter().map(|value| Member { value, round: 0 }).collect() }
    }

    /// A block's own sets. Those of all blocks together are within the analysis's limit.
    pub(crate) fn sets(&self, block: BlockId) -> Vec<Set> {
        let blocks = |title, place, blocks: &[BlockId]| self.set(title, place, values(blocks.iter().copied()));
        match &self.result {
            AnalysisResult::Dominators(dominators, children) => vec![
                blocks("idom", SetPosition::Top, dominators.idom(block).as_slice()),
                blocks("children", SetPosition::Hidden, &children[block]),
            ],
            AnalysisResult::PostDominators(post, dependences) => {
                let mut sets = vec![blocks("ipdom", SetPosition::Bottom, post.ipdom(block).as_slice())];
                sets.extend(
                    dependences.as_ref().map(|all| blocks("control dependent on", SetPosition::Hidden, all.of(block))),
                );
                sets
            }
            AnalysisResult::Frontiers(_, frontiers) => {
                vec![blocks("frontier", SetPosition::Bottom, frontiers.of(block))]
            }
            AnalysisResult::Loops(loops, _) if loops.is_header(block) => self.loop_sets(block),
            AnalysisResult::Loops(loops, _) => {
                Vec::from_iter(loops.innermost(block).map(|header| blocks("in loop", SetPosition::Top, &[header])))
            }
            AnalysisResult::Liveness(liveness) => {
                let live = |title, place, set: &[Live]| {
                    let members = set.iter().map(|&Live { value, round }| Member { value, round }).collect();
                    Set { title, place, members }
                };
                vec![
                    live("live in", SetPosition::Top, liveness.live_in(block)),
                    live("live out", SetPosition::Bottom, liveness.live_out(block)),
                    self.set("uses", SetPosition::Hidden, liveness.used(block).to_vec()),
                    self.set("defines", SetPosition::Hidden, self.results(block).collect()),
                ]
            }
            AnalysisResult::Uses(_) | AnalysisResult::Constants(_) | AnalysisResult::Unknown(_) => Vec::new(),
        }
    }

    /// What there is to say of the loop with this header.
    pub(super) fn loop_sets(&self, header: BlockId) -> Vec<Set> {
        let AnalysisResult::Loops(loops, all) = &self.result else { return Vec::new() };
        let found = &all[header];
        let mut sets = vec![
            self.set("header", SetPosition::Hidden, values([header])),
            self.set("latches", SetPosition::Top, values(found.latches.iter().copied())),
            self.set("exiting", SetPosition::Hidden, values(found.exits.iter().map(|edge| edge.0))),
            self.set("exits", SetPosition::Top, values(found.exits.iter().map(|edge| edge.1))),
            self.set("blocks", SetPosition::Hidden, values(found.blocks.iter().copied())),
        ];
        sets.extend(loops.parent(header).map(|parent| self.set("inside", SetPosition::Top, values([parent]))));
        sets
    }

    /// The values that a block's instructions define.
    pub(super) fn results(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.body[block].insts.iter().filter(|&&inst| self.body[inst].ty != TypeId::VOID).map(|&inst| inst.into())
    }
}
