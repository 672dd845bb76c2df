//! An analysis as the text that `phiddle analyze` prints.

use std::fmt::Write;

use phiddle_ir::{BlockId, Value};

use super::constants::Constants;
use super::{AnalysisOverlay, AnalysisResult};

/// What one round changes.
#[derive(Default)]
pub(super) struct Round<'a> {
    /// Each set that grows: its block, its title and what joins it.
    pub sets: Vec<(BlockId, &'static str, Vec<Value>)>,
    pub blocks: Vec<BlockId>,
    pub edges: Vec<[BlockId; 2]>,
    pub values: Vec<(Value, &'a str)>,
}

impl AnalysisOverlay {
    /// The changes of each round, from round 0.
    pub(super) fn history(&self) -> Vec<Round<'_>> {
        let Some(last) = self.rounds() else { return Vec::new() };
        let mut rounds: Vec<Round<'_>> = (0..=last).map(|_| Round::default()).collect();
        if let AnalysisResult::Liveness(liveness) = &self.result {
            for &block in liveness.order() {
                for mut set in self.sets(block).into_iter().rev() {
                    set.members.sort_by_key(|member| member.round);
                    for news in set.members.chunk_by(|a, b| a.round == b.round).filter(|news| news[0].round > 0) {
                        let values = news.iter().map(|member| member.value).collect();
                        rounds[news[0].round as usize].sets.push((block, set.title, values));
                    }
                }
            }
        }
        if let Some(constants) = self.constants() {
            for &block in self.blocks() {
                constants.blocks.get(&block).inspect(|&&round| rounds[round as usize].blocks.push(block));
            }
            let mut edges: Vec<_> = constants.edges.iter().collect();
            edges.sort_by_key(|edge| edge.0.map(|block| self.locals.get(&block.into()).map(|local| local.place)));
            edges.into_iter().for_each(|(&edge, &round)| rounds[round as usize].edges.push(edge));
            for value in self.values() {
                for (round, lattice_value) in constants.values.get(&value).into_iter().flatten() {
                    rounds[*round as usize].values.push((value, lattice_value));
                }
            }
        }
        rounds
    }

    fn joined(&self, values: impl Iterator<Item = Value>) -> String {
        let names: Vec<_> = values.map(|value| self.name(value)).collect();
        if names.is_empty() { "-".to_owned() } else { names.join(" ") }
    }

    /// The analysis as text, indented to stand under a heading. With `rounds`, what each round changes comes first.
    pub fn text(&self, rounds: bool) -> String {
        let (mut out, name) = (String::new(), |block: BlockId| self.name(block.into()));
        for (number, round) in (0..).zip(if rounds { self.history() } else { Vec::new() }) {
            _ = writeln!(out, "  {}", if number == 0 { "start".to_owned() } else { format!("round {number}") });
            let empty = out.len();
            for (block, title, values) in round.sets {
                _ = writeln!(out, "    {}: {title} gains {}", name(block), self.joined(values.into_iter()));
            }
            round.edges.iter().for_each(|&[from, to]| _ = writeln!(out, "    {} -> {} is taken", name(from), name(to)));
            round.blocks.iter().for_each(|&block| _ = writeln!(out, "    {} runs", name(block)));
            round
                .values
                .iter()
                .for_each(|&(value, lattice_value)| _ = writeln!(out, "    {}: {lattice_value}", self.name(value)));
            if out.len() == empty {
                out += if number == 0 { "    all sets are empty\n" } else { "    nothing changes\n" };
            }
        }
        if !out.is_empty() {
            out += "\n  at the fixed point:\n";
        }
        match &self.result {
            AnalysisResult::Unknown(why) => _ = writeln!(out, "  unknown: {why}"),
            AnalysisResult::Dominators(_, children) if self.is_tree() => {
                let mut pending = Vec::from_iter(self.cfg.entry().map(|entry| (entry, 0)));
                while let Some((block, depth)) = pending.pop() {
                    // Indenting a long chain in full would take quadratic space, so the depth is written too.
                    _ = writeln!(out, "  {:1$}[{depth}] {2}", "", 2 * depth.min(30), name(block));
                    pending.extend(children[block].iter().rev().map(|&child| (child, depth + 1)));
                }
            }
            AnalysisResult::Uses(uses) => {
                for value in self.values() {
                    _ = writeln!(
                        out,
                        "  {}{}",
                        self.name(value),
                        if uses.of(value).is_empty() { ": unused" } else { "" }
                    );
                    for user in uses.of(value).chunk_by(|a, b| a == b).map(|same| same[0]) {
                        _ = writeln!(out, "    {}: {}", name(self.body[user].block), self.texts[user]);
                    }
                }
            }
            AnalysisResult::Constants(constants) => self.write_constants(&mut out, constants),
            _ => self.write_sets(&mut out),
        }
        if out.is_empty() { "  none\n".to_owned() } else { out }
    }

    fn write_sets(&self, out: &mut String) {
        for &block in self.blocks() {
            let sets = self.sets(block);
            let Some(width) = sets.iter().map(|set| set.title.len()).max() else { continue };
            let note = if self.cfg.is_reachable(block) { "" } else { " (unreachable)" };
            _ = writeln!(out, "  {}{note}", self.name(block.into()));
            for set in sets {
                _ = writeln!(out, "    {:width$}  {}", set.title, self.joined(set.members.iter().map(|it| it.value)));
            }
        }
    }

    fn write_constants(&self, out: &mut String, constants: &Constants) {
        for &block in self.blocks() {
            let runs = constants.blocks.contains_key(&block);
            _ = writeln!(out, "  {}{}", self.name(block.into()), if runs { "" } else { " (never runs)" });
            for value in self.results(block).filter(|_| runs) {
                if let Some((lattice_value, _)) = constants.lattice_value(value, constants.rounds) {
                    _ = writeln!(out, "    {}: {lattice_value}", self.name(value));
                }
            }
        }
    }
}
