//! Calls of intrinsics. One needs no declaration.

mod rules;
mod signature;
mod targets;
mod tokens;
mod vectors;

use phiddle_ir::{AttrKind, AttrValue, ConstKind, Context, GlobalId, InstId, Intrinsic, Opcode, TypeId};
use phiddle_text::typing::RuleResult;
use phiddle_text::{Code, Lexer, Printer, nearest};
use rustc_hash::FxHashMap;

use self::signature::{Candidate, find_candidates};
pub(crate) use self::tokens::check_token_uses;
use crate::function::{FunctionContext, FunctionDiagnostics};

/// The intrinsics that can be invoked, by how their names start.
const MAY_UNWIND: [&str; 11] = [
    "donothing",
    "seh.",
    "objc.retainAutoreleasedReturnValue",
    "objc.unsafeClaimAutoreleasedReturnValue",
    "coro.resume",
    "coro.destroy",
    "coro.await.suspend",
    "experimental.patchpoint",
    "experimental.gc.statepoint",
    "wasm.throw",
    "wasm.rethrow",
];

/// What the tables say about a name with a type.
#[derive(Clone, Copy)]
pub(crate) enum Match {
    /// This candidate has both; with a bit for each argument that must be a literal.
    Known(Candidate, u64),
    /// This candidate has the name, but another type.
    Mistyped(Candidate),
    Unknown,
}

/// Looks up the global `id`, whose name starts with `llvm.`, with the function type `ty`.
pub(crate) fn look_up(ctx: &Context, id: GlobalId, ty: TypeId) -> Match {
    let name = String::from_utf8_lossy(&ctx.global_name(id)[b"llvm.".len()..]);
    let candidates = find_candidates(&name);
    let is_named = |it: &Candidate| it.signature.is_overloaded() || name.ends_with(it.name);
    let look_up_in = |version| {
        let mut available = candidates.iter().filter(move |it| it.signature.is_in(version) && is_named(it));
        let is_match = |it: &&Candidate| ctx.types.signature(ty).is_some_and(|signature| it.matches(ctx, signature));
        match (available.clone().find(is_match), available.next()) {
            (Some(&candidate), _) => Match::Known(candidate, candidate.get_immediate_mask()),
            (_, Some(&candidate)) => Match::Mistyped(candidate),
            _ => Match::Unknown,
        }
    };
    let found = look_up_in(ctx.dialect.version);
    if candidates.iter().any(|it| !it.signature.versions.is_empty()) {
        let summarize = |found: Match| match found {
            Match::Known(it, mask) => Some((mask, it.signature.is_legacy, it.signature.patterns.contains(".."))),
            _ => None,
        };
        let agrees =
            |&version| summarize(found).is_some_and(|own| summarize(look_up_in(version)) == Some(own) && !own.2);
        if !phiddle_ir::LlvmVersion::ALL.iter().all(agrees) {
            ctx.dialect.mark_divergence();
        }
    }
    found
}

/// The error for an intrinsic `id` that is declared or called with the type `ty`, where `candidate` was expected.
pub(crate) fn describe_mistyped(ctx: &Context, id: GlobalId, ty: TypeId, candidate: Candidate) -> (String, String) {
    let name = String::from_utf8_lossy(ctx.global_name(id));
    let message = format!("`@{name}` cannot have the type `{}`", Printer::type_text(ctx, ty));
    (message, format!("Its type is {}.", candidate.describe()))
}

pub(crate) fn check(
    scope: &FunctionContext<'_>,
    id: InstId,
    callee: GlobalId,
    matches: &mut FxHashMap<(GlobalId, TypeId), Match>,
    nodes_memo: &mut crate::metadata::Memo,
    report: &mut FunctionDiagnostics,
) -> RuleResult {
    let ctx = scope.ctx;
    let Some(call) = scope.body.call(id) else { return Ok(()) };
    let declaration = scope.module.global(callee);
    if declaration
        .is_some_and(|global| global.function().is_none_or(|function| function.is_broken || function.body.is_some()))
    {
        return Ok(());
    }
    report.has_token_calls |= scope.body[id].ty == TypeId::TOKEN;
    let name = || String::from_utf8_lossy(&ctx.global_name(callee)[b"llvm.".len()..]);
    let ty = declaration.map_or(call.site.ty, |global| global.ty);
    let found = *matches.entry((callee, ty)).or_insert_with(|| look_up(ctx, callee, ty));
    // What is said about the intrinsic itself stands at its declaration, and so only once.
    let place = || declaration.map_or(scope.operand_span(id, 0), |global| scope.outer_span(global.name_span));
    ensure!(
        ty == call.site.ty,
        Intrinsic[0],
        "`@llvm.{}` is declared as `{}`, but called as `{}`",
        name(),
        Printer::type_text(ctx, ty),
        Printer::type_text(ctx, call.site.ty);
        "A call of an intrinsic must match its declaration exactly."
    );
    ensure!(
        scope.body[id].op != Opcode::Invoke || MAY_UNWIND.iter().any(|start| name().starts_with(start)),
        Intrinsic[0],
        "this intrinsic never unwinds, so it cannot be invoked";
        "Use `call`."
    );
    let immediates = match found {
        Match::Known(_, immediates) => immediates,
        Match::Mistyped(candidate) => {
            let (message, help) = describe_mistyped(ctx, callee, ty, candidate);
            scope.emit(Code::Intrinsic, id, place(), message, report).help(help);
            return Ok(());
        }
        Match::Unknown if declaration.is_some() && (!report.has_room() || scope.source.is_none()) => 0,
        Match::Unknown => {
            let (code, name) = (if declaration.is_some() { Code::UnknownIntrinsic } else { Code::Intrinsic }, name());
            let stems = [&*name].into_iter().chain(name.rmatch_indices('.').map(|dot| &name[..dot.0]));
            let near = scope.source.and_then(|_| {
                stems.take(4).find_map(|stem| Some((stem, nearest(stem, Intrinsic::list_sibling_names(stem))?)))
            });
            let diagnostic = scope.emit(
                code,
                id,
                place(),
                format!("LLVM {} has no intrinsic `@llvm.{name}`", ctx.dialect.version),
                report,
            );
            if phiddle_ir::is_target_intrinsic(name.as_bytes()) {
                diagnostic.help(
                    "Check the spelling. If an earlier release had it, LLVM may upgrade the call, given a declaration.",
                );
            }
            if let (Some((stem, near)), Some(source)) = (near, scope.source) {
                let (wrong, meant) = (format!("@llvm.{name}"), format!("@llvm.{near}{}", &name[stem.len()..]));
                diagnostic.help(format!("Did you mean `{meant}`?"));
                if source.text().len() < 1 << 16 {
                    let uses = Lexer::new(source.text())
                        .filter(|token| &source.text()[token.span.range()] == wrong.as_bytes());
                    diagnostic.fix(
                        format!("Write `{meant}`"),
                        uses.map(|token| phiddle_text::Edit::new(token.span, &meant)).collect(),
                    );
                }
            }
            0
        }
    };
    let declared = declaration.and_then(|global| global.function()).filter(|_| !matches!(found, Match::Known(..)));
    for (index, &argument) in call.args.iter().enumerate() {
        let get_declared = |kind| ctx.attr(ctx.param_attrs(&declared?.attrs, index), kind);
        if index >= 64 || immediates >> index & 1 == 0 && get_declared(AttrKind::ImmArg).is_none() {
            ensure!(
                ctx.attr(ctx.param_attrs(&call.site.attrs, index), AttrKind::ImmArg).is_none()
                    || matches!(found, Match::Known(candidate, _) if candidate.signature.is_legacy),
                Attribute[index + 1],
                "this parameter of `@llvm.{}` is not `immarg`",
                name()
            );
            continue;
        }
        let is_literal = argument.as_const().is_some_and(|constant| {
            matches!(ctx.constants[constant].kind, ConstKind::Int(_) | ConstKind::BigInt(_) | ConstKind::Float(_))
        });
        ensure!(
            is_literal,
            Intrinsic[index + 1],
            "this argument of `@llvm.{}` must be a literal",
            name();
            "The parameter is `immarg`: code generation needs its value."
        );
        let range = match (
            found,
            get_declared(AttrKind::Range).or(ctx.attr(ctx.param_attrs(&call.site.attrs, index), AttrKind::Range)),
        ) {
            (_, Some(AttrValue::Range(low, high))) => {
                ctx.constants.as_int(low).zip(ctx.constants.as_int(high)).map(|(low, high)| low..high)
            }
            (Match::Known(candidate, _), _) => candidate.get_immediate_range(index),
            _ => None,
        };
        if let Some((range, value)) = range.zip(ctx.as_int(argument)) {
            let is_inside = if range.start <= range.end {
                range.contains(&value)
            } else {
                !(range.end..range.start).contains(&value)
            };
            ensure!(
                is_inside,
                Intrinsic[index + 1],
                "this argument of `@llvm.{}` is from {} to {}",
                name(),
                range.start,
                range.end.wrapping_sub(1)
            );
        }
    }
    for node in call
        .args
        .iter()
        .filter_map(|argument| argument.as_metadata())
        .filter(|_| !ctx.global_name(callee).starts_with(b"llvm.dbg."))
    {
        let nodes = crate::metadata::Nodes(ctx);
        crate::metadata::check_reachable(nodes, scope.module, node, false, nodes_memo)
            .map_err(|(_, violation)| violation)?;
    }
    match found {
        Match::Known(Candidate { name, signature }, _) => {
            rules::IntrinsicCall { scope, id, call, name, is_legacy: signature.is_legacy }.check()
        }
        _ => Ok(()),
    }
}

/// The name of an intrinsic that belongs to no target, without `llvm.` and without the types that it is overloaded for.
pub fn intrinsic_stem(name: &str) -> Option<&'static str> {
    let name = name.strip_prefix("llvm.").filter(|name| !phiddle_ir::is_target_intrinsic(name.as_bytes()))?;
    Intrinsic::find(name).map(|intrinsic| intrinsic.name).or_else(|| Some(find_candidates(name).first()?.name))
}
