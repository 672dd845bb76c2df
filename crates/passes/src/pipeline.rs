//! The text of a pipeline: `a,b<parameter>`, also as `opt` takes it.

use std::fmt;

use phiddle_text::{list, nearest};

use crate::catalog::{Catalog, PassInfo};

/// A pass, with a value for its parameter.
#[derive(Clone, Debug)]
pub struct Step {
    /// The pass.
    pub pass: &'static PassInfo,
    /// The value that was written, if one was.
    pub argument: Option<String>,
}

/// An entry of a pipeline that may also name passes outside the catalog.
#[derive(Clone, Debug)]
pub enum PipelineEntry {
    /// A pass of the catalog.
    Own(Step),
    /// Any other pass or group, as it was written.
    Foreign(String),
}

/// Why some text names no pipeline. Code stands between backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineError(pub String);

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for PipelineError {}

impl Step {
    /// The written argument, or else the parameter's default.
    pub(crate) fn get_argument(&self) -> &str {
        self.argument.as_deref().or(self.pass.parameter.map(|parameter| parameter.choices[0])).unwrap_or_default()
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Step) -> bool {
        (self.pass.name, &self.argument) == (other.pass.name, &other.argument)
    }
}

/// As a pipeline spells it.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.pass.name)?;
        self.argument.as_ref().map_or(Ok(()), |argument| write!(f, "<{argument}>"))
    }
}

impl Catalog {
    /// Creates a step of the pass called `name`. An empty `argument` is none.
    pub fn create_step(&self, name: &str, argument: &str) -> Result<Step, PipelineError> {
        let pass =
            self.passes.iter().find(|pass| pass.name == name).ok_or_else(|| self.describe_unknown_pass(name, &[]))?;
        if argument.is_empty() {
            return Ok(Step { pass, argument: None });
        }
        let no_parameter = || PipelineError(format!("`{name}` takes no parameter"));
        let parameter = pass.parameter.as_ref().ok_or_else(no_parameter)?;
        let (is_allowed, allowed) = match parameter.is_number {
            true => (argument.bytes().all(|byte| byte.is_ascii_digit()), "a whole number".to_owned()),
            false => (parameter.choices.contains(&argument), list(parameter.choices, "or")),
        };
        match is_allowed {
            true => Ok(Step { pass, argument: Some(argument.to_owned()) }),
            false => Err(PipelineError(format!("`{name}` takes {allowed}, not `{argument}`"))),
        }
    }

    fn describe_unknown_pass(&self, name: &str, foreign_names: &[&'static str]) -> PipelineError {
        let names = || self.passes.iter().map(|pass| pass.name);
        let meant = nearest(
            name,
            names().chain(self.presets.iter().map(|preset| preset.name)).chain(foreign_names.iter().copied()),
        )
        .or_else(|| names().find(|known| name.len() > 2 && known.starts_with(name)));
        PipelineError(match meant {
            Some(meant) => format!("there is no pass `{name}`; did you mean `{meant}`?"),
            None => format!(
                "there is no pass `{name}`; Phiddle's passes are {}. `llvm:NAME` gives any name to LLVM",
                list(names(), "and")
            ),
        })
    }

    /// The steps that `text` names, in order. `opt`'s `-passes=`, quotes, `function(...)` and `loop-mssa(...)` may
    /// stand around them, as may a whole `opt` command. The name of a preset stands for its passes.
    pub fn parse_pipeline(&self, text: &str) -> Result<Vec<Step>, PipelineError> {
        let get_step = |entry| if let PipelineEntry::Own(step) = entry { Some(step) } else { None };
        Ok(self.parse_entries(text, &|_| false, &[])?.into_iter().filter_map(get_step).collect())
    }

    /// As [`Catalog::parse_pipeline`], but a pass or a group for whose text `is_foreign` holds is kept as it is.
    /// `foreign_names` are suggested for an unknown name too.
    pub fn parse_entries(
        &self,
        text: &str,
        is_foreign: &dyn Fn(&str) -> bool,
        foreign_names: &[&'static str],
    ) -> Result<Vec<PipelineEntry>, PipelineError> {
        const GROUPS: [&str; 5] = ["function(", "module(", "cgscc(", "loop(", "loop-mssa("];
        let text = find_passes_option(text).unwrap_or(text).trim();
        let text = text.trim_start_matches('-').strip_prefix("passes=").unwrap_or(text);
        let mut rest =
            ['\'', '"'].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text);
        let (mut steps, mut depth) = (Vec::new(), 0usize);
        let error = |message: String| Err(PipelineError(message));
        loop {
            rest = rest.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
            if rest.is_empty() {
                return if depth == 0 { Ok(steps) } else { error("a `(` is never closed".to_owned()) };
            } else if let Some(entry) = find_entry(rest).filter(|entry| is_foreign(entry)) {
                steps.push(PipelineEntry::Foreign(entry.to_owned()));
                rest = &rest[entry.len()..];
            } else if let Some(inner) = GROUPS.iter().find_map(|group| rest.strip_prefix(group)) {
                (rest, depth) = (inner, depth + 1);
            } else if let Some(after) = rest.strip_prefix(')').filter(|_| depth > 0) {
                (rest, depth) = (after, depth - 1);
            } else {
                let (name, after) =
                    rest.split_at(rest.find(|c: char| ",<>()".contains(c) || c.is_whitespace()).unwrap_or(rest.len()));
                if name.is_empty() {
                    return error(format!("the name of a pass is missing before `{}`", &after[..1]));
                }
                let Some((argument, after)) =
                    after.strip_prefix('<').map_or(Some(("", after)), |it| it.split_once('>'))
                else {
                    return error(format!("the `<` after `{name}` is never closed"));
                };
                match self.presets.iter().find(|preset| preset.name == name) {
                    Some(_) if !argument.is_empty() => return error(format!("the preset `{name}` takes no parameter")),
                    Some(preset) => steps.extend(self.parse_entries(preset.passes, is_foreign, foreign_names)?),
                    None if self.passes.iter().all(|pass| pass.name != name) => {
                        return Err(self.describe_unknown_pass(name, foreign_names));
                    }
                    None => steps.push(PipelineEntry::Own(self.create_step(name, argument.trim())?)),
                }
                rest = after;
            }
        }
    }
}

/// The pass or group that `text` starts with, if its brackets are balanced.
fn find_entry(text: &str) -> Option<&str> {
    /// Each level of nesting scans the entry again.
    const MAX_DEPTH: usize = 32;
    let mut depth = 0;
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'<' if depth == MAX_DEPTH => return None,
            b'(' | b'<' => depth += 1,
            b')' | b'>' if depth > 0 => depth -= 1,
            b')' | b'>' | b',' | b' ' | b'\t' | b'\r' | b'\n' if depth == 0 => return Some(&text[..index]),
            _ => {}
        }
    }
    (depth == 0).then_some(text)
}

/// The value of `-passes=` without its quotes, if `command` invokes `opt` with that option.
fn find_passes_option(command: &str) -> Option<&str> {
    let program = command.split_whitespace().next()?.rsplit('/').next()?;
    (program == "opt" || program.starts_with("opt-")).then_some(())?;
    let (before, value) = command.split_once("-passes=")?;
    let is_quote = |c: char| c == '\'' || c == '"';
    // The quote may open before the option or before its value.
    let is_quoted = before.trim_end_matches('-').ends_with(is_quote) || value.starts_with(is_quote);
    value.strip_prefix(is_quote).unwrap_or(value).split(|c: char| is_quote(c) || !is_quoted && c.is_whitespace()).next()
}
