//! The position of an instruction in the program that it was compiled from, as its debug information gives it.

use std::fmt;

use phiddle_interpreter::InstLocation;
use phiddle_ir::{Context, DebugLocation, LineColumn, Module};
use serde::Serialize;

/// How many bytes of a source line are quoted.
const MAX_QUOTED_BYTES: usize = 4096;

/// A position in a source file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SourcePosition {
    /// The name of the file, as the compiler recorded it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column in bytes, from 1; 0 if it is unknown.
    pub column: u32,
    /// The function, as the source names it.
    pub function: Option<String>,
    /// The position of the call that this code was inlined at.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub inlined_at: Option<Box<SourcePosition>>,
    /// The text of the line, if it was asked for and the module embeds the file.
    #[serde(skip)]
    pub line_text: Option<String>,
}

/// As in `file.c:12:5`.
impl fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        if self.column > 0 { write!(f, ":{}", self.column) } else { Ok(()) }
    }
}

/// `bytes` as text that cannot move a terminal's cursor.
fn sanitize_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(|character: char| character.is_control() && character != '\t', "?")
}

fn find_debug_location(ctx: &Context, module: &Module, location: InstLocation) -> Option<DebugLocation> {
    let body = module.body(location.function).filter(|body| body.insts.is_valid(location.inst))?;
    DebugLocation::of_inst(ctx, body, location.inst).or_else(|| DebugLocation::of_variable(ctx, body, location.inst))
}

impl SourcePosition {
    /// The most positions in a chain of inlined calls. Invalid IR may have a cycle.
    const MAX_CHAIN_LENGTH: usize = 32;

    /// The position of the instruction at `location`, if it has a line.
    pub fn find(ctx: &Context, module: &Module, location: InstLocation) -> Option<Self> {
        let convert = |location: DebugLocation| {
            let LineColumn { line, column } = Some(location.get_position(ctx)).filter(|it| it.line > 0)?;
            let function = location.get_function_name(ctx).map(sanitize_text);
            Some(Self { file: sanitize_text(location.get_file_name(ctx)?), line, column, function, ..Self::default() })
        };
        let chain = find_debug_location(ctx, module, location)?.iter_inlined_at(ctx).take(Self::MAX_CHAIN_LENGTH);
        let positions: Vec<Self> = chain.filter_map(convert).collect();
        positions.into_iter().rev().reduce(|caller, inner| Self { inlined_at: Some(Box::new(caller)), ..inner })
    }

    /// The same with [`Self::line_text`], which takes a search of the embedded file.
    pub fn find_with_text(ctx: &Context, module: &Module, location: InstLocation) -> Option<Self> {
        let position = Self::find(ctx, module, location)?;
        let mut chain = find_debug_location(ctx, module, location)?.iter_inlined_at(ctx);
        let source = chain.find(|it| it.get_position(ctx).line > 0).and_then(|it| it.get_embedded_source(ctx));
        let line = source.and_then(|source| source.split(|&byte| byte == b'\n').nth(position.line as usize - 1));
        let line_text = line.filter(|line| line.len() <= MAX_QUOTED_BYTES).map(|it| sanitize_text(it.trim_ascii_end()));
        Some(Self { line_text, ..position })
    }

    /// This position, and then that of each call that it was inlined at.
    pub fn iter_inlined_at(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |position| position.inlined_at.as_deref())
    }

    /// As in `list.h:4:10, inlined at main.c:12:5`.
    pub fn format_chain(&self) -> String {
        self.iter_inlined_at().map(Self::to_string).collect::<Vec<_>>().join(", inlined at ")
    }
}

/// The instruction that `diagnostic` is about.
pub fn get_diagnostic_location(diagnostic: &phiddle_text::Diagnostic) -> Option<InstLocation> {
    Some(InstLocation { function: diagnostic.site.function?, inst: diagnostic.site.inst? })
}

/// The text of an instruction without its `!dbg` attachment.
pub fn remove_debug_attachment(instruction: &str) -> String {
    let Some((before, after)) = instruction.rsplit_once(", !dbg !") else { return instruction.to_owned() };
    let rest = after.trim_start_matches(|character: char| character.is_ascii_digit());
    if rest.len() < after.len() { [before, rest].concat() } else { instruction.to_owned() }
}
