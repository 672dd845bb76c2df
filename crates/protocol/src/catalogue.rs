//! The passes and presets that the core offers.

use serde::{Deserialize, Serialize};

use crate::Pass;

/// What the menus of the pipeline strip hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalogue {
    /// Every pass. Those of one group stand together.
    pub passes: Vec<PassInfo>,
    /// Every preset.
    pub presets: Vec<Preset>,
}

/// A row of the pass menu.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PassInfo {
    /// The name.
    pub name: String,
    /// What it does, in one line.
    pub summary: String,
    /// The heading that it stands under.
    pub group: String,
    /// How `opt` spells it, if `opt` has it.
    pub in_opt: Option<String>,
    /// What its parameter means, if it takes one.
    pub parameter: Option<String>,
}

/// A pipeline with a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preset {
    /// The name.
    pub title: String,
    /// What it is for, in one line.
    pub summary: String,
    /// Its passes.
    pub passes: Vec<Pass>,
}

impl Catalogue {
    /// The pass with this name.
    pub fn find(&self, name: &str) -> Option<&PassInfo> {
        self.passes.iter().find(|info| info.name == name)
    }

    /// The command that has LLVM run the passes that are switched on, if there are any and it has them all.
    pub fn opt_command(&self, passes: &[Pass]) -> Option<String> {
        let spelled = passes.iter().filter(|pass| !pass.off).map(|pass| self.find(&pass.name)?.in_opt.as_deref());
        let spelled = spelled.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())?;
        Some(format!("opt -S -passes='{}'", spelled.join(",")))
    }
}
