//! Names that are used but that the module does not define, or not as they are used.

use phiddle_ir::{GlobalId, GlobalKind, MdKind, Name, Span, Symbol, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::message_format::excerpt;
use crate::parse::{NameUse, Target};
use crate::{Code, Diagnostic, Edit, Lexer, Printer, Source, Tok, list, nearest, spell_name};

/// What kind of thing is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum MissingKind {
    Global(GlobalId),
    Type(phiddle_ir::NamedTypeId),
    Node(phiddle_ir::MdId),
    Comdat(Symbol),
}

/// Something that is used but never defined.
#[derive(Clone, Debug)]
pub struct Missing {
    /// What it is.
    pub kind: MissingKind,
    /// Its name as IR writes it, with its sigil.
    pub name: String,
    /// Its uses, in order. Of a metadata node only the first is given.
    pub uses: Vec<Span>,
    /// The function that holds the first use.
    pub function: Option<GlobalId>,
}

pub(crate) fn missing(source: &Source, mentions: &[(NameUse, Option<GlobalId>)]) -> Vec<Missing> {
    let (ctx, mut all, mut positions) = (&source.ctx, Vec::<Missing>::new(), FxHashMap::default());
    for &(NameUse { target, span }, function) in mentions {
        let (kind, name) = match target {
            Target::Global(id, _) if source.module().global(id).is_none() => {
                (MissingKind::Global(id), spell_name(ctx, "@", ctx.global_names[id]))
            }
            Target::Type(id) if ctx.types.named[id].span.is_empty() => {
                (MissingKind::Type(id), spell_name(ctx, "%", ctx.types.named[id].name))
            }
            Target::Node(id) if ctx.metadata[id].kind == MdKind::Missing => {
                (MissingKind::Node(id), format!("!{}", ctx.metadata[id].number))
            }
            Target::Comdat(name) => (MissingKind::Comdat(name), spell_name(ctx, "$", name.into())),
            _ => continue,
        };
        let index = *positions.entry(name.clone()).or_insert(all.len());
        match all.get_mut(index) {
            Some(known) if matches!(kind, MissingKind::Node(_)) || known.uses.last() == Some(&span) => {}
            Some(known) => known.uses.push(span),
            None => all.push(Missing { kind, name, uses: vec![span], function }),
        }
    }
    all
}

pub(crate) fn diagnostics(source: &Source) -> Vec<Diagnostic> {
    /// With more than this missing, the text is a fragment, and likeness between names is chance.
    const MAX_SLIPS: usize = 8;
    let mentions = source.mentions();
    let mut all = misused(source, &mentions);
    let mut missing = missing(source, &mentions);
    let may_be_slips = missing.len() <= MAX_SLIPS;
    missing.retain(|missing| {
        let Some(meant) = may_be_slips.then(|| meant(source, missing)).flatten() else { return true };
        let diagnostic = all.push_mut(undefined(missing));
        let edits = missing.uses.iter().map(|&span| Edit::new(span, &meant)).collect();
        diagnostic.help(format!("Did you mean `{meant}`?")).fix(format!("Write `{meant}`"), edits);
        false
    });
    match &missing[..] {
        [] => {}
        [only] => all.push(undefined(only)),
        [first, rest @ ..] => {
            let names = list(missing.iter().map(|missing| excerpt(missing.name.as_bytes())), "and");
            let diagnostic = all.push_mut(Diagnostic::new(
                Code::Fragment,
                first.uses[0],
                format!("this is part of a module: {names} are missing"),
            ));
            diagnostic.site.function = first.function;
            rest.iter()
                .take(5)
                .fold(diagnostic, |diagnostic, missing| diagnostic.related(missing.uses[0], "not defined"));
        }
    }
    all
}

/// The defined name that a missing one is likely a slip for.
fn meant(source: &Source, missing: &Missing) -> Option<String> {
    let (ctx, module) = (&source.ctx, source.module());
    let candidates: Vec<String> = match missing.kind {
        MissingKind::Global(id) => {
            let (name, body) = (ctx.global_names[id], missing.function.and_then(|function| module.body(function)));
            name.symbol()?;
            if body.is_some_and(|body| {
                body.locals().any(|local| local.as_block().is_none() && body.name_of(local) == name)
            }) {
                return Some(spell_name(ctx, "%", name));
            }
            let others = module.globals().filter(|&(id, _)| Some(id) != missing.function);
            others.map(|(_, global)| spell_name(ctx, "@", global.name)).collect()
        }
        MissingKind::Type(_) => {
            module.info.types.iter().map(|&id| spell_name(ctx, "%", ctx.types.named[id].name)).collect()
        }
        _ => return None,
    };
    // Names that differ in a counter, as `@.str.1` and `@.str.2` do, are no slips for each other.
    let stem = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').to_owned();
    nearest(
        &missing.name,
        candidates.into_iter().filter(|other| stem(other) != stem(&missing.name) && missing.name.len() > 3),
    )
}

fn undefined(missing: &Missing) -> Diagnostic {
    let name = excerpt(missing.name.as_bytes());
    let help = match missing.kind {
        MissingKind::Global(_) => format!(
            "Declare what is defined elsewhere, even in the C library: `declare i32 {name}(…)` for a function, or \
             `{name} = external global i32` for a variable."
        ),
        MissingKind::Type(_) => format!("Define the type above its first use, as in `{name} = type {{ i32, ptr }}`."),
        MissingKind::Node(_) => format!("Define the node, as in `{name} = !{{}}`, or remove its uses."),
        MissingKind::Comdat(_) => format!("Define it with `{name} = comdat any`."),
    };
    let mut diagnostic = Diagnostic::new(
        Code::UndefinedName,
        missing.uses[0],
        format!("`{name}` is used, but never declared or defined"),
    );
    diagnostic.help(help).site.function = missing.function;
    diagnostic
}

fn is_special_list(name: &[u8]) -> bool {
    matches!(name, b"llvm.global_ctors" | b"llvm.global_dtors" | b"llvm.used" | b"llvm.compiler.used")
}

/// Uses of what is defined, but not as the use needs.
fn misused(source: &Source, mentions: &[(NameUse, Option<GlobalId>)]) -> Vec<Diagnostic> {
    let (ctx, module) = (&source.ctx, source.module());
    let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
    let mut debug_form = None;
    let mut blocks = FxHashMap::<GlobalId, FxHashSet<Name>>::default();
    let global = |id| {
        module.global(id).filter(|global| {
            !matches!(global.kind, GlobalKind::Invalid) && global.function().is_none_or(|f| !f.is_broken)
        })
    };
    for &(NameUse { target, span }, function) in mentions.iter().filter(|(mention, _)| seen.insert(mention.target)) {
        let name = excerpt(&source.text()[span.range()]);
        let (code, message, definition) = match target {
            Target::Global(id, space) => match global(id).filter(|global| global.address_space != space) {
                Some(global) => {
                    let message = format!(
                        "`{name}` is in address space {}, but is used as a pointer into {space}",
                        global.address_space
                    );
                    (Code::TypeMismatch, message, global.name_span)
                }
                None => continue,
            },
            Target::Address(id) => match global(id).filter(|global| global.function().is_some()) {
                Some(global) => {
                    (Code::Intrinsic, format!("`{name}` has no address; it can only be called"), global.name_span)
                }
                None if global(id).is_some() && is_special_list(ctx.global_name(id)) => (
                    Code::Global,
                    format!("`{name}` is a list for the linker, and cannot be used"),
                    module.global(id).map_or(span, |it| it.name_span),
                ),
                None => continue,
            },
            Target::DebugForm { is_record } => {
                if let Some(other) = debug_form.replace(span) {
                    let message = "a module has either debug records or calls of debug intrinsics, not both";
                    let diagnostic = all.push_mut(Diagnostic::new(Code::DebugInfo, span, message));
                    diagnostic
                        .help("Write all in one form.")
                        .related(other, if is_record { "a call" } else { "a record" });
                }
                continue;
            }
            Target::Function(id) => match global(id).filter(|global| ctx.types.signature(global.ty).is_none()) {
                Some(global) => (Code::InvalidConstant, format!("`{name}` is not a function"), global.name_span),
                None => continue,
            },
            Target::Block(id, block) if module.body(id).is_some_and(|body| body[body.layout[0]].name == block) => {
                let message = format!("`{name}` is the entry block, whose address cannot be taken");
                (Code::EntryBranch, message, module.global(id).map_or(span, |global| global.name_span))
            }
            Target::Block(id, block) => {
                let names =
                    || module.body(id).iter().flat_map(|body| body.blocks.values().map(|block| block.name)).collect();
                match global(id).filter(|_| !blocks.entry(id).or_insert_with(names).contains(&block)) {
                    Some(global) => (
                        Code::UndefinedLabel,
                        format!("`{}` has no block `{name}`", spell_name(ctx, "@", global.name)),
                        global.name_span,
                    ),
                    None => continue,
                }
            }
            Target::TypeBody(id) if !ctx.types.named[id].span.is_empty() => {
                let name = spell_name(ctx, "%", ctx.types.named[id].name);
                (
                    Code::UnsizedType,
                    format!("the fields of `{name}` are needed here, but it is defined further down"),
                    ctx.types.named[id].span,
                )
            }
            _ => continue,
        };
        let diagnostic = all.push_mut(Diagnostic::new(code, span, message));
        diagnostic.related(source.span(definition), "defined here").site.function = function;
        if code == Code::UnsizedType {
            diagnostic.help("LLVM reads from top to bottom. Move the type's definition above this.");
        }
    }
    all
}

/// Adds to a diagnostic what only the module's globals can tell, wherever in the text they stand.
pub(crate) fn consider_globals(source: &Source, diagnostic: &mut Diagnostic) {
    if !matches!(diagnostic.code, Code::UndefinedValue | Code::MissingType) || diagnostic.span.is_empty() {
        return;
    }
    let (ctx, span) = (&source.ctx, diagnostic.span);
    let mut tokens = Lexer::at(source.text(), span.start);
    let (token, next) = (tokens.next().unwrap_or_default(), tokens.next().unwrap_or_default());
    let symbol = ctx.symbols.find(&token.content(source.text()));
    let Some(global) = symbol.and_then(|symbol| source.module().global(source.global(symbol.into())?)) else { return };
    let result = ctx.types.signature(global.ty).map(|signature| signature.result).filter(|&ty| ty != TypeId::UNKNOWN);
    match (token.kind, result) {
        (Tok::Local, _) if diagnostic.code == Code::UndefinedValue => {
            let (name, uses) =
                (spell_name(ctx, "@", global.name), diagnostic.related.iter().map(|related| related.span));
            let edits = uses.chain([span]).map(|span| Edit::new(span, &name)).collect();
            diagnostic.fixes.clear();
            diagnostic
                .help(format!("There is a global `{name}`; globals are written with `@`."))
                .fix(format!("Write `{name}`"), edits);
        }
        (Tok::Global, Some(result)) if next.kind == Tok::LParen && diagnostic.fixes.is_empty() => {
            diagnostic.replace(Span::at(span.start), &format!("{} ", Printer::type_text(ctx, result)));
        }
        _ => {}
    }
}
