//! What a link or a draft holds.
//!
//! These names are a stored format: a field may be added, with a default, but never renamed or removed.

use serde::{Deserialize, Serialize};

/// The number of characters in the longest URL that Firefox opens. Chromium opens twice as many.
pub const FIREFOX_MAX_URL_LENGTH: usize = 1 << 20;

/// The user's work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Playground {
    /// The IR, or a pass log.
    pub text: String,
    /// The pipeline.
    pub passes: Vec<Pass>,
    /// The function on screen, without its `@`.
    pub function: Option<String>,
    /// Where in the text the selected value or block is defined, in UTF-16 code units.
    pub selection: Option<u32>,
    /// The selected [`Key`](crate::Key) of `function`, if no offset selects it. It is text, so that an unknown one
    /// spoils no link.
    pub selection_key: Option<String>,
    /// The further rules that the text is held to.
    pub abi: Option<Abi>,
    /// The LLVM version that the text is verified and printed for; without it, whichever accepts the text.
    pub llvm: Option<u32>,
    /// The steps that are compared; without it, the input and the last step.
    pub stage: Option<StepRange>,
    /// What the Run tab runs, if that is open.
    pub call: Option<crate::Call>,
    /// The name of the [`Overlay`](crate::Overlay) on the graphs. It is text, so that an unknown one spoils no link.
    pub overlay: Option<String>,
    /// The round of it; without one, the fixed point.
    pub round: Option<u32>,
    /// The lesson or exercise beside the panes.
    pub lesson: Option<crate::LessonState>,
    /// The settings of the Loops tab, if that is open.
    pub loops: Option<crate::loops::LoopOptions>,
    /// Whether the Check tab is open.
    pub check: bool,
    /// Whether checks assume that no input is `undef`.
    pub disable_undef_input: bool,
    /// The schedule of the Threads tab, if that is open.
    pub threads: Option<crate::threads::Schedule>,
    /// How the panes are arranged; without it, they stay as they are.
    pub screen: Option<ScreenState>,
    /// The answer to the question of the lesson's step.
    pub prediction: Option<crate::Prediction>,
    /// The source file that `text` comes from. If `text` is empty, the page compiles it.
    pub source: Option<std::rc::Rc<SourceFile>>,
}

/// A source file beside the IR.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SourceFile {
    /// `c` or `c++`.
    pub language: String,
    /// Its content.
    pub text: String,
    /// Clang's flags, as a shell would split them.
    pub flags: String,
    /// Its name in the debug information of IR that was compiled elsewhere. Such a file is shown and never compiled.
    pub name: Option<String>,
    /// The last compilation that succeeded.
    pub build: Option<SourceBuild>,
}

impl SourceFile {
    /// The hash that [`SourceBuild::source_hash`] has for this file.
    pub fn hash_inputs(&self) -> u32 {
        hash_text(&[&*self.language, &self.flags, &self.text].join("\n"))
    }

    /// The record of having compiled this file to `ir`.
    pub fn create_build(&self, ir: &str, positions: String) -> SourceBuild {
        SourceBuild { source_hash: self.hash_inputs(), ir_hash: hash_text(ir), positions }
    }
}

/// `c` or `c++`, for the extension of a source file.
pub fn get_source_language(extension: &str) -> Option<&'static str> {
    match extension {
        "c" | "h" => Some("c"),
        "cc" | "cpp" | "cxx" | "c++" | "C" | "hpp" => Some("c++"),
        _ => None,
    }
}

/// What ties IR to the source file that it was compiled from. The hashes are 32-bit FNV-1a of UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SourceBuild {
    /// The hash of the language, the flags and the text, joined by line feeds.
    pub source_hash: u32,
    /// The hash of the IR.
    pub ir_hash: u32,
    /// `LINE:COLUMN` for each instruction of the IR in order, joined by spaces. It is empty if the IR has debug information.
    pub positions: String,
}

/// The 32-bit FNV-1a hash of `text`. Its values are stored, so it never changes.
pub fn hash_text(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// The arrangement of the panes. Names are text, so that an unknown one spoils no link.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ScreenState {
    /// `text` or `graph`; otherwise both are shown.
    pub layout: String,
    /// The pane that a phone shows: `before`, `after`, `cfg-before`, `cfg-after` or `details`.
    pub pane: String,
    /// Whether that pane fills a large screen too.
    pub is_maximized: bool,
    /// Whether the graph before is shown where only one graph fits.
    pub prefers_graph_before: bool,
    /// Whether the type is large.
    pub is_presenting: bool,
    /// Whether graphs show instructions; without it, that depends on their size.
    pub shows_instructions: Option<bool>,
}

/// One entry of the pipeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Pass {
    /// The name, as `--passes` takes it.
    pub name: String,
    /// What stands between the angle brackets, or nothing.
    pub parameter: String,
    /// Whether the pass is skipped.
    pub off: bool,
}

impl Pass {
    /// A pass that is switched on and has no parameter.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// The entry as `--passes` spells it.
    pub fn spelling(&self) -> String {
        if self.parameter.is_empty() { self.name.clone() } else { format!("{}<{}>", self.name, self.parameter) }
    }
}

/// A set of rules beyond LLVM's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Abi {
    /// No operation on `i1` that `promote-i1` would remove.
    I1,
    /// The stable subset of Portable Native Client.
    Pnacl,
}

/// Two steps to compare. Step 0 is the input, and step `n` the output of the `n`th pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StepRange {
    /// The step on the left.
    pub before: u32,
    /// The step on the right.
    pub after: u32,
}
