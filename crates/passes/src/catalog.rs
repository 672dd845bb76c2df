//! Descriptions of passes and presets. They refer to no code, so listing or parsing a pass does not link it.

/// The passes and presets that a pipeline may name.
#[derive(Clone, Copy, Debug)]
pub struct Catalog {
    /// The passes, in menu order.
    pub passes: &'static [PassInfo],
    /// The named pipelines.
    pub presets: &'static [Preset],
}

/// The description of a pass.
#[derive(Clone, Copy, Debug)]
pub struct PassInfo {
    /// Its name in a pipeline.
    pub name: &'static str,
    /// What it does, in a line.
    pub summary: &'static str,
    /// Its heading in the menu.
    pub group: &'static str,
    /// How `opt -passes=` spells the same pass, if it has one. Such a pass skips `optnone` functions, as it does there.
    pub in_opt: Option<&'static str>,
    /// What may follow its name between angle brackets.
    pub parameter: Option<Parameter>,
    /// Whether it is a module pass, whose output for one function depends on the other functions.
    pub is_module_pass: bool,
}

/// The parameter of a pass.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// What it decides, in a line.
    pub summary: &'static str,
    /// Its values. The first is the default.
    pub choices: &'static [&'static str],
    /// Whether any other whole number is a value too.
    pub is_number: bool,
}

/// A named pipeline.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// Its name in a pipeline.
    pub name: &'static str,
    /// Its name in the menu.
    pub title: &'static str,
    /// What it is for, in a line.
    pub summary: &'static str,
    /// Its passes, as [`Catalog::parse_pipeline`] reads them.
    pub passes: &'static str,
}
