//! An analysis in words, for beneath its graph.

use phiddle_analysis::Liveness;
use phiddle_driver::key_of;
use phiddle_ir::{BlockId, Value};
use phiddle_protocol::{Legend, NamedSet, Overlay};
use phiddle_text::{count, list};

use super::constants::{Constants, VARIES};
use super::highlights::OverlayHighlights;
use super::sets::Set;
use super::{AnalysisOverlay, AnalysisResult};
use crate::markup::truncate;

const MEMBERS_SHOWN: usize = 60;

impl AnalysisOverlay {
    pub(crate) fn create_legend(&self, highlights: &OverlayHighlights) -> Legend {
        let named = |set: &Set| {
            let mut present = set.members.iter().filter(|member| member.round <= highlights.round);
            let members = present.by_ref().take(MEMBERS_SHOWN).filter_map(|member| {
                let is_new = member.round > 0 && member.round == highlights.round;
                Some((key_of(member.value)?, truncate(self.name(member.value), 40), is_new))
            });
            NamedSet { title: set.title.to_owned(), members: members.collect(), more: present.count() as u32 }
        };
        Legend {
            rounds: self.rounds().map(|last| (highlights.round, last)),
            words: self.round_words(highlights.round).unwrap_or_else(|| self.advice(highlights).to_owned()),
            subject: highlights.subject.map(|value| truncate(self.name(value), 40)).unwrap_or_default(),
            sets: highlights.sets.iter().map(named).collect(),
        }
    }

    fn advice(&self, highlights: &OverlayHighlights) -> &'static str {
        match (&self.result, self.overlay) {
            (AnalysisResult::Unknown(why), _) => why,
            (_, Overlay::Dominators) => {
                "A dominates B if every path from the entry to B meets A. The nearest is the idom."
            }
            (_, Overlay::DominatorTree) => {
                "A block's parent is its immediate dominator, and it dominates all its descendants."
            }
            (_, Overlay::PostDominators) => {
                "A post-dominates B if every path from B to the end meets A. The nearest is the ipdom."
            }
            (_, Overlay::Frontiers) => {
                "Dominance frontier: where a block's paths first join others. Its stores need phis there."
            }
            (AnalysisResult::Loops(..), _) if highlights.roles.is_empty() => {
                "There is no natural loop: no block leads to one that dominates it."
            }
            (AnalysisResult::Loops(..), _) => {
                "A header dominates its loop. A latch leads back to it, and an exit lies just outside."
            }
            _ if highlights.is_cut && highlights.links.is_empty() => {
                "Select a value or a block to see its def-use edges."
            }
            _ if highlights.is_cut => "There are too many edges to draw; these are the first.",
            _ => "Each arrow leads from a definition to a use. Select a value or a block to see only its own.",
        }
    }

    /// What happens in a round, if the analysis goes by rounds.
    fn round_words(&self, round: u32) -> Option<String> {
        match &self.result {
            AnalysisResult::Liveness(liveness) => Some(self.liveness_words(liveness, round)),
            AnalysisResult::Constants(constants) => Some(self.constants_words(constants, round)),
            _ => None,
        }
    }

    /// Some names for a sentence.
    fn listed(&self, values: &mut dyn Iterator<Item = Value>) -> String {
        list(values.map(|value| truncate(self.name(value), 40).replace('`', "'")), "and")
    }

    fn liveness_words(&self, liveness: &Liveness, round: u32) -> String {
        let news = |&block: &BlockId| {
            liveness.live_in(block).iter().chain(liveness.live_out(block)).filter(|live| live.round == round).count()
        };
        let (blocks, total) = (liveness.order().iter(), liveness.order().iter().map(news).sum::<usize>());
        let names = self.listed(&mut blocks.filter(|block| round == 0 || news(block) > 0).map(|&block| block.into()));
        match round {
            0 => format!("All sets start empty. Each round visits {names}, in that order."),
            _ if total == 0 => "No set changes, so this is the fixed point.".to_owned(),
            1 => format!(
                "Liveness propagates backwards from each use to its definition: {} in all.",
                count(total, "entry")
            ),
            _ => format!("Liveness propagates along back edges: {} at {names}.", count(total, "new entry")),
        }
    }

    fn constants_words(&self, constants: &Constants, round: u32) -> String {
        if round == 0 {
            return "Optimistic initial state: only the entry block is executable, and every value is unknown."
                .to_owned();
        }
        let reached = self.blocks().iter().filter(|block| constants.blocks.get(block) == Some(&round));
        let fell = |to_varies: bool| {
            let is_news = |(lattice_value, is_new): (&str, bool)| is_new && (lattice_value == VARIES) == to_varies;
            self.listed(&mut self.values().filter(|&value| constants.lattice_value(value, round).is_some_and(is_news)))
        };
        let parts = [
            ("Now reached", self.listed(&mut reached.map(|&block| block.into()))),
            ("Constant so far", fell(false)),
            ("Now varying", fell(true)),
        ];
        let parts = parts.iter().filter(|part| !part.1.is_empty()).map(|(what, names)| format!("{what}: {names}."));
        let mut words: Vec<_> = parts.collect();
        if round == constants.rounds {
            words.push("Nothing more changes, so this is the fixed point.".to_owned());
        } else if words.is_empty() {
            words.push("No lattice value changes, but the worklist is not empty.".to_owned());
        }
        words.join(" ")
    }
}
