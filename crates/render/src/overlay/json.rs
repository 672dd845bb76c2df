//! An analysis as the data that `phiddle analyze --json` prints. `docs/guide/analyses.md` gives the format.

use std::collections::BTreeMap;

use phiddle_ir::{BlockId, Value};
use serde::Serialize;

use super::report::Round;
use super::{AnalysisOverlay, AnalysisResult};

/// An analysis of one function. Which fields it has depends on the analysis.
#[derive(Debug, Default, Serialize)]
pub struct AnalysisReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    unknown: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blocks: Option<Vec<BlockReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Vec<ValueReport>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rounds: Option<Vec<RoundReport>>,
}

#[derive(Debug, Serialize)]
struct BlockReport {
    name: String,
    reachable: bool,
    /// Whether `sccp` finds it executable.
    #[serde(skip_serializing_if = "Option::is_none")]
    runs: Option<bool>,
    #[serde(flatten)]
    sets: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum ValueReport {
    Uses { name: String, uses: Vec<UseReport> },
    Lattice { name: String, state: String },
}

#[derive(Debug, Serialize)]
struct UseReport {
    block: String,
    instruction: String,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum RoundReport {
    Constants { blocks: Vec<String>, edges: Vec<[String; 2]>, values: Vec<ValueReport> },
    Liveness { sets: Vec<SetGrowth> },
}

#[derive(Debug, Serialize)]
struct SetGrowth {
    block: String,
    set: String,
    gains: Vec<String>,
}

fn format_field_name(title: &str) -> String {
    title.replace(' ', "_")
}

impl AnalysisOverlay {
    /// The analysis as data, rounds included.
    pub fn create_report(&self) -> AnalysisReport {
        let mut report = AnalysisReport::default();
        match &self.result {
            AnalysisResult::Unknown(reason) => report.unknown = Some(reason),
            AnalysisResult::Uses(uses) => {
                let report_value = |value| {
                    let uses = uses.of(value).iter().map(|&user| UseReport {
                        block: self.get_plain_name(self.body[user].block),
                        instruction: self.texts[user].clone(),
                    });
                    ValueReport::Uses { name: self.get_plain_name(value), uses: uses.collect() }
                };
                report.values = Some(self.values().map(report_value).collect());
            }
            _ => report.blocks = Some(self.blocks().iter().map(|&block| self.report_block(block)).collect()),
        }
        if let Some(constants) = self.constants() {
            let get_final = |value| Some((value, constants.lattice_value(value, constants.rounds)?.0));
            report.values = Some(self.values().filter_map(get_final).map(|it| self.report_lattice_value(it)).collect());
        }
        report.rounds = self.rounds().map(|_| self.history().into_iter().map(|it| self.report_round(it)).collect());
        report
    }

    fn get_plain_name(&self, value: impl Into<Value>) -> String {
        self.locals.get(&value.into()).map_or_else(String::new, |local| local.plain.clone())
    }

    fn report_block(&self, block: BlockId) -> BlockReport {
        let sets = self.sets(block).into_iter().map(|set| {
            (format_field_name(set.title), set.members.iter().map(|member| self.get_plain_name(member.value)).collect())
        });
        BlockReport {
            name: self.get_plain_name(block),
            reachable: self.cfg.is_reachable(block),
            runs: self.constants().map(|constants| constants.blocks.contains_key(&block)),
            sets: sets.collect(),
        }
    }

    fn report_lattice_value(&self, (value, state): (Value, &str)) -> ValueReport {
        ValueReport::Lattice { name: self.get_plain_name(value), state: state.to_owned() }
    }

    fn report_round(&self, round: Round<'_>) -> RoundReport {
        if self.constants().is_some() {
            return RoundReport::Constants {
                blocks: round.blocks.iter().map(|&block| self.get_plain_name(block)).collect(),
                edges: round.edges.iter().map(|edge| edge.map(|block| self.get_plain_name(block))).collect(),
                values: round.values.into_iter().map(|value| self.report_lattice_value(value)).collect(),
            };
        }
        let sets = round.sets.into_iter().map(|(block, title, values)| SetGrowth {
            block: self.get_plain_name(block),
            set: format_field_name(title),
            gains: values.into_iter().map(|value| self.get_plain_name(value)).collect(),
        });
        RoundReport::Liveness { sets: sets.collect() }
    }
}
