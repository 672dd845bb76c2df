//! The names of LLVM's passes, and a pipeline's entry for LLVM.

use std::sync::LazyLock;

/// A pass of the `-O` pipelines, which the engine can therefore run alone.
#[derive(Clone, Copy, Debug)]
pub struct EnginePass {
    /// Its name in a pipeline.
    pub name: &'static str,
    /// Its heading in the menu.
    pub group: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
}

/// Every pass of the engine's pipelines that can be switched off, in menu order.
pub static ENGINE_PASSES: LazyLock<Vec<EnginePass>> = LazyLock::new(|| {
    let parse_row = |row: &'static str| {
        let (name, rest) = row.split_once('\t')?;
        rest.split_once('\t').map(|(group, summary)| EnginePass { name, group, summary })
    };
    include_str!("engine_passes.txt").lines().filter_map(parse_row).collect()
});

/// Whether `opt --print-passes` lists an IR pass called `name` in LLVM 22.
pub fn is_llvm_pass_name(name: &str) -> bool {
    include_str!("pass_names.txt").split_ascii_whitespace().any(|known| known == name)
}

/// An entry of a pipeline that LLVM runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LlvmEntry {
    /// The text for `-passes=`.
    pub text: String,
    /// The passes that are switched off inside it. `default<O2;no-gvn>` spells those.
    pub disabled: Vec<String>,
}

impl LlvmEntry {
    /// The entry that is spelled `text`, with or without `llvm:`.
    pub fn parse(text: &str) -> Self {
        let text = text.strip_prefix("llvm:").unwrap_or(text);
        let Some(parameters) = text.strip_prefix("default<").and_then(|rest| rest.strip_suffix('>')) else {
            let text = if text == "default" { "default<O2>" } else { text };
            return Self { text: text.to_owned(), disabled: Vec::new() };
        };
        let (disabled, others): (Vec<_>, Vec<_>) = parameters.split(';').partition(|it| it.starts_with("no-"));
        let disabled = disabled.into_iter().map(|parameter| parameter["no-".len()..].to_owned()).collect();
        Self { text: format!("default<{}>", others.join(";")), disabled }
    }

    /// `O2` for `default<O2>`.
    pub fn get_level(&self) -> Option<&str> {
        self.text.strip_prefix("default<")?.strip_suffix('>')
    }

    /// Whether it has several passes, each of which gets a step.
    pub fn is_pipeline(&self) -> bool {
        self.text.contains('(') || ["default<", "lto", "thinlto", "fatlto"].iter().any(|it| self.text.starts_with(it))
    }

    /// The options of `opt` that run it.
    pub fn list_opt_arguments(&self) -> Vec<String> {
        let disabled = (!self.disabled.is_empty()).then(|| format!("-opt-disable={}", self.disabled.join(",")));
        [format!("-passes={}", self.text)].into_iter().chain(disabled).collect()
    }
}
