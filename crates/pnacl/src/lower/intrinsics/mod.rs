//! `expand-intrinsics`: the ABI has about twenty intrinsics, and LLVM has hundreds. Those that only compute are spelled
//! out in plain instructions, and those that only give hints are removed.

mod floats;
mod integers;

use phiddle_analysis::FunctionView;
use phiddle_ir::{InstId, Opcode, TypeId, Value};
use phiddle_passes::{LoweringResult, ModulePassContext, UnsupportedInput};
use phiddle_transform::{Builder, get_intptr_type};

use super::limits::MAX_PARTS;
use super::stem::get_intrinsic_stem;

const HINTS: &str = "lifetime.start lifetime.end invariant.start invariant.end assume prefetch donothing sideeffect \
    experimental.noalias.scope.decl var.annotation pseudoprobe fake.use";

/// The intrinsics that give their first argument.
const COPIES: &str = "expect expect.with.probability ssa.copy launder.invariant.group strip.invariant.group annotation \
    ptr.annotation arithmetic.fence";

const OTHERS: &str = "is.constant objectsize get.rounding flt.rounds debugtrap ubsantrap ptrmask memcpy memmove memset \
    memcpy.inline memset.inline";

fn is_among(list: &str, stem: &str) -> bool {
    list.split(' ').any(|known| known == stem)
}

/// The step of a reduction, as the name of an instruction or of an intrinsic.
fn reduction(stem: &str) -> Option<&str> {
    Some(match stem.strip_prefix("vector.reduce.")? {
        "fmin" => "minnum",
        "fmax" => "maxnum",
        step @ ("fminimum" | "fmaximum") => &step[1..],
        step => step,
    })
}

/// Whether an instruction calls an intrinsic that this step knows.
pub(super) fn is_known(scope: FunctionView<'_>, inst: InstId) -> bool {
    let lists = [HINTS, COPIES, OTHERS, integers::KNOWN, floats::KNOWN];
    get_intrinsic_stem(scope, inst)
        .is_some_and(|stem| reduction(stem).is_some() || lists.iter().any(|list| is_among(list, stem)))
}

/// Whether the ABI has this intrinsic for this type.
fn is_kept(stem: &str, ty: TypeId) -> bool {
    match stem {
        "bswap" => matches!(ty, TypeId::I16 | TypeId::I32 | TypeId::I64),
        "ctlz" | "cttz" | "ctpop" => matches!(ty, TypeId::I32 | TypeId::I64),
        "sqrt" => floats::is_plain(ty),
        _ => false,
    }
}

pub(super) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let word = get_intptr_type(pass.ctx, &pass.module);
    let is_due = |scope: FunctionView<'_>, inst: InstId| {
        // The ABI knows an intrinsic by its whole name, so one that stays may still need its types spelled out.
        let is_legal = |stem: &str| {
            let name = scope.body.intrinsic(scope.ctx, inst).unwrap_or_default();
            let has_length = || {
                matches!(stem, "memcpy" | "memmove" | "memset") && scope.type_of(scope.body.operands(inst)[3]) == word
            };
            name.len() > stem.len() && (is_kept(stem, scope.body[inst].ty) || has_length())
        };
        is_known(scope, inst) && !get_intrinsic_stem(scope, inst).is_some_and(is_legal)
    };
    pass.lower(&is_due, &mut expand);
    Ok(())
}

fn expand(b: &mut Builder, inst: InstId) -> LoweringResult {
    let (stem, ty) = (get_intrinsic_stem(b.original_view(), inst).unwrap_or_default(), b.editor[inst].ty);
    let args = b.editor.call(inst).map(|call| call.args.to_vec()).unwrap_or_default();
    let flag = |b: &Builder, value: Option<&Value>| value.is_some_and(|&it| b.ctx.as_int(it) != Some(0));
    let (result, words) = match stem {
        _ if is_among(HINTS, stem) => {
            return (b.remove_current(), Ok("is removed: it is only an optimisation hint")).1;
        }
        _ if is_among(COPIES, stem) => (args[0], "is its first argument: the rest is only an optimisation hint"),
        "is.constant" => (b.zero(ty), "is `false`, which is always a safe answer"),
        "objectsize" => {
            (b.int(ty, if flag(b, args.get(1)) { 0 } else { -1 }), "gives the answer for an unknown object")
        }
        "get.rounding" | "flt.rounds" => (b.int(ty, 1), "is 1: the ABI always rounds to the nearest"),
        "debugtrap" | "ubsantrap" => (b.intrinsic("trap", &[], ty, &[]), "becomes `llvm.trap`"),
        "ptrmask" if b.ctx.types.is_ptr(ty) => {
            let (address, bits) = (b.as_bits(args[0]), b.bits(args[1]));
            let mask =
                (b.bits(address) == bits).then_some(args[1]).ok_or("stays: its mask is not as wide as its pointer")?;
            let masked = b.binary(Opcode::And, address, mask);
            (b.with_bits(masked, ty), "masks the address as a number")
        }
        _ if stem.starts_with("mem") && b.bits(args[2]) == 0 => return Err("stays: its length is a vector"),
        _ if stem.starts_with("mem") => {
            let (stem, is_volatile) = (stem.trim_end_matches(".inline"), flag(b, args.last()));
            (
                b.move_bytes(stem, [args[0], args[1], args[2]], is_volatile),
                "becomes the plain intrinsic, with a length as wide as a pointer",
            )
        }
        _ => (
            compute(b, stem, ty, &args).ok_or("stays: it cannot be expanded for this type")?,
            "is expanded into plain instructions",
        ),
    };
    b.replace_current(result);
    Ok(words)
}

fn compute(b: &mut Builder, stem: &str, ty: TypeId, args: &[Value]) -> Option<Value> {
    let vector = b.ctx.types.lanes(b.type_of(*if reduction(stem).is_some() { args.last() } else { args.first() }?));
    let Some((count, is_scalable)) = vector else { return scalar(b, stem, ty, args) };
    let lanes = (!is_scalable && count as usize <= MAX_PARTS).then_some(0..count)?;
    if let Some(step) = reduction(stem) {
        let (&vector, start) = args.split_last()?;
        let all: Vec<_> = start.iter().copied().chain(lanes.map(|lane| b.member(vector, lane))).collect();
        return all[1..].iter().try_fold(all[0], |sum, &lane| match Opcode::from_name(step.as_bytes()) {
            Some(op) => Some(b.binary(op, sum, lane)),
            None => scalar(b, step, ty, &[sum, lane]),
        });
    }
    // A result is a vector, or else a struct of two.
    let vectors = b.ctx.types.fields(ty).map_or(vec![ty], |fields| fields.0.to_vec());
    let elements: Vec<_> = vectors.iter().map(|&vector| b.ctx.types.scalar(vector)).collect();
    let element = if let [only] = elements[..] { only } else { b.ctx.types.tuple(&elements, false) };
    let lane = |lane| {
        let args: Vec<_> = args
            .iter()
            .map(|&it| if b.ctx.types.lanes(b.type_of(it)).is_some() { b.member(it, lane) } else { it })
            .collect();
        scalar(b, stem, element, &args)
    };
    let results: Vec<_> = lanes.map(lane).collect::<Option<_>>()?;
    if vectors.len() == 1 {
        return Some(b.assemble(ty, &results));
    }
    let members = [0, 1].map(|field| {
        let lanes: Vec<_> = results.iter().map(|&result| b.member(result, field)).collect();
        b.assemble(vectors[field as usize], &lanes)
    });
    Some(b.assemble(ty, &members))
}

fn scalar(b: &mut Builder, stem: &str, ty: TypeId, args: &[Value]) -> Option<Value> {
    match b.type_of(args[0]) {
        _ if is_kept(stem, ty) => Some(b.intrinsic(stem, &[ty], ty, args)),
        first if floats::is_plain(first) => floats::expand(b, stem, ty, args),
        first if b.ctx.types.int_bits(first).is_some_and(|bits| bits <= 512) => integers::expand(b, stem, ty, args),
        _ => None,
    }
}
