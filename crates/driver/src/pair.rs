//! A rewrite of the user's own. In a module that defines `@src` and `@tgt`, `@tgt` is one more step after the passes have
//! run on `@src`.

use phiddle_ide::remap_ids;
use phiddle_ir::{Body, Context, GlobalId, Module};
use phiddle_protocol::Pass;
use phiddle_verify::Verified;

use crate::input::{DriverError, Input};

/// The names of the source and the target, as Alive2 has them.
pub const PAIR: [&str; 2] = ["src", "tgt"];

/// The function that `module` defines under `name`.
pub fn find_definition(ctx: &Context, module: &Module, name: &str) -> Option<GlobalId> {
    module
        .bodies()
        .map(|(function, _)| function)
        .find(|&function| ctx.symbols.plain(ctx.global_names[function]) == name)
}

/// `@src` and `@tgt`, if `module` defines both and `name` is that of one. The two may share a suffix, as in `@src_a`.
pub fn find_pair(ctx: &Context, module: &Module, name: &str) -> Option<[GlobalId; 2]> {
    let suffix = PAIR.iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let find = |prefix| module.find(ctx, &format!("{prefix}{suffix}")).filter(|&id| module.body(id).is_some());
    Some([find(PAIR[0])?, find(PAIR[1])?])
}

/// The first pair that `module` defines.
pub fn find_first_pair(ctx: &Context, module: &Module) -> Option<[GlobalId; 2]> {
    module.bodies().find_map(|(function, _)| find_pair(ctx, module, &ctx.symbols.plain(ctx.global_names[function])))
}

/// The input module, in which `target` has the handles of `source` after `passes`, as it has in the history.
pub fn build_target_module(
    input: &mut dyn Input,
    [source, target]: [GlobalId; 2],
    passes: &[Pass],
) -> Result<Verified, DriverError> {
    let output = input.build_module(passes, passes.len(), Some(source))?;
    let mut module = input.build_module(passes, 0, Some(target))?;
    let remap = || {
        let (last, written) = (output.module().body(source)?, module.module().body(target)?);
        module.check(&input.get_parsed_module(0)?.0.ctx, target, remap_ids(last, last, Body::clone(written))).ok()
    };
    module.replace(remap().ok_or(DriverError::InvalidInput)?);
    Ok(module)
}
