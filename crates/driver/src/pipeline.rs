//! Pipelines as the plain data that links and queries hold.

use phiddle_llvm::{ENGINE_PASSES, LlvmEntry, is_llvm_pass_name};
use phiddle_passes::{PipelineEntry, PipelineError, Step};
use phiddle_pnacl::CATALOG;
use phiddle_protocol::Pass;

/// The most passes in a pipeline.
pub const MAX_PASSES: usize = 100;

const LLVM_PREFIX: &str = "llvm:";

/// The passes that a `-passes=` text names, if they are at most [`MAX_PASSES`].
pub fn parse_passes(text: &str) -> Result<Vec<Pass>, PipelineError> {
    let passes = parse_any_passes(text)?;
    if passes.len() > MAX_PASSES {
        return Err(PipelineError(format!("a pipeline holds at most {MAX_PASSES} passes")));
    }
    Ok(passes)
}

/// The passes that a `-passes=` text names. A name that Phiddle has is Phiddle's, unless `llvm:` precedes it.
pub fn parse_any_passes(text: &str) -> Result<Vec<Pass>, PipelineError> {
    let entries =
        CATALOG.parse_entries(text, &is_llvm_entry, &Vec::from_iter(ENGINE_PASSES.iter().map(|pass| pass.name)))?;
    let convert_entry = |entry| match entry {
        PipelineEntry::Own(step) => convert_step(step),
        PipelineEntry::Foreign(text) => match text.split_once('<').filter(|_| !text.contains('(')) {
            Some((name, rest)) if rest.ends_with('>') => {
                Pass { parameter: rest[..rest.len() - 1].to_owned(), ..Pass::named(name) }
            }
            _ => Pass::named(&text),
        },
    };
    Ok(entries.into_iter().map(convert_entry).collect())
}

/// The same for a text that names only Phiddle's passes. It links no table of LLVM's.
pub fn parse_own_passes(text: &str) -> Result<Vec<Pass>, PipelineError> {
    Ok(CATALOG.parse_pipeline(text)?.into_iter().map(convert_step).collect())
}

fn convert_step(step: Step) -> Pass {
    Pass { parameter: step.argument.unwrap_or_default(), ..Pass::named(step.pass.name) }
}

fn is_own_name(name: &str) -> bool {
    CATALOG.passes.iter().any(|pass| pass.name == name) || CATALOG.presets.iter().any(|preset| preset.name == name)
}

/// Whether LLVM is given `text`, a pass or a group, as it is. A group that only says how its passes are nested is
/// flattened instead, unless LLVM interleaves several passes in it.
fn is_llvm_entry(text: &str) -> bool {
    let get_name = |text: &'_ str| text.split(['<', '(', ')']).next().unwrap_or_default().to_owned();
    match text.split_once('(') {
        _ if text.starts_with(LLVM_PREFIX) => true,
        None => !is_own_name(&get_name(text)) && is_llvm_pass_name(&get_name(text)),
        Some(("function" | "module", _)) => false,
        Some(("cgscc" | "loop" | "loop-mssa", inner)) => {
            inner.contains(',') && !inner.split([',', '(']).any(|member| is_own_name(get_name(member).trim()))
        }
        Some(_) => ["function", "cgscc", "repeat", "devirt", "coro-cond"].contains(&&*get_name(text)),
    }
}

/// What LLVM runs for `pass`, if that is one of LLVM's.
pub fn get_llvm_entry(pass: &Pass) -> Option<LlvmEntry> {
    let spelling = pass.spelling();
    is_llvm_entry(&spelling).then(|| LlvmEntry::parse(&spelling))
}

/// Whether any of `passes` is LLVM's and is switched on.
pub fn has_llvm_pass(passes: &[Pass]) -> bool {
    passes.iter().any(|pass| !pass.off && get_llvm_entry(pass).is_some())
}
