//! What single intrinsics demand beyond their signatures (LangRef, "Intrinsic Functions").

use phiddle_ir::{AttrKind, AttrValue, Call, ConstKind, Feature, Global, InstId, Md, MdKind, Opcode, TypeId, Value};
use phiddle_text::typing::RuleResult;

use crate::function::FunctionContext;
use crate::metadata::{Nodes, is_scope_list};
use crate::module::strip_pointer_casts;

/// The arguments that must lie in a range: the intrinsic, the argument's position, and its greatest value.
const RANGES: [(&str, usize, u64); 12] = [
    ("prefetch", 1, 1),
    ("prefetch", 2, 3),
    ("prefetch", 3, 1),
    ("is.fpclass", 1, 0x3ff),
    ("vp.is.fpclass", 1, 0x3ff),
    ("aarch64.prefetch", 1, 1),
    ("aarch64.prefetch", 2, 3),
    ("aarch64.prefetch", 3, 1),
    ("aarch64.prefetch", 4, 1),
    ("aarch64.range.prefetch", 1, 1),
    ("aarch64.range.prefetch", 2, 1),
    ("ptrauth.auth.with.pc.and.resign", 1, 1),
];

/// The formats of `llvm.convert.to.arbitrary.fp` and its inverse, with their widths.
const ARBITRARY_FORMATS: [(&str, u32); 11] = [
    ("Float8E5M2", 8),
    ("Float8E5M2FNUZ", 8),
    ("Float8E4M3", 8),
    ("Float8E4M3FN", 8),
    ("Float8E4M3FNUZ", 8),
    ("Float8E4M3B11FNUZ", 8),
    ("Float8E3M4", 8),
    ("Float8E8M0FNU", 8),
    ("Float6E3M2FN", 6),
    ("Float6E2M3FN", 6),
    ("Float4E2M1FN", 4),
];

const ROUNDINGS: [&str; 6] = ["dynamic", "tonearest", "tonearestaway", "downward", "upward", "towardzero"];

/// A call of a known intrinsic with the right signature.
pub(super) struct IntrinsicCall<'a> {
    pub scope: &'a FunctionContext<'a>,
    pub id: InstId,
    pub call: Call<'a>,
    pub name: &'static str,
    pub is_legacy: bool,
}

impl IntrinsicCall<'_> {
    pub(super) fn ty(&self, index: usize) -> TypeId {
        self.scope.body.type_of(self.scope.ctx, self.call.args[index])
    }

    pub(super) fn result(&self) -> TypeId {
        self.scope.body[self.id].ty
    }

    pub(super) fn number(&self, index: usize) -> u64 {
        self.call.args.get(index).and_then(|&argument| self.scope.ctx.as_unsigned(argument)).unwrap_or(u64::MAX)
    }

    pub(super) fn len(&self, ty: TypeId) -> u64 {
        self.scope.ctx.types.lanes(ty).map_or(1, |lanes| lanes.0.into())
    }

    /// The metadata string that an argument is.
    pub(super) fn string(&self, index: usize) -> Option<&str> {
        let (ctx, node) = (self.scope.ctx, self.call.args[index].as_metadata()?);
        match ctx.metadata.elements(node).next() {
            Some(Md::String(text)) if ctx.metadata[node].kind == MdKind::Operand => {
                str::from_utf8(&ctx.symbols[text]).ok()
            }
            _ => None,
        }
    }

    /// The opcode behind a pointer, past casts and offsets of zero.
    pub(super) fn origin(&self, mut pointer: Value) -> Option<&phiddle_ir::Inst> {
        let (body, ctx) = (self.scope.body, self.scope.ctx);
        for _ in 0..64 {
            let inst = pointer.as_inst()?;
            match (body[inst].op, body.operands(inst)) {
                (Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr, [base, rest @ ..])
                    if rest.iter().all(|&index| ctx.as_int(index) == Some(0)) =>
                {
                    pointer = *base
                }
                _ => return Some(&body[inst]),
            }
        }
        None
    }

    pub(super) fn is_alloca(&self, index: usize) -> bool {
        self.origin(self.call.args[index]).is_some_and(|inst| inst.op == Opcode::Alloca)
    }

    /// Requires what `wanted` says.
    #[cfg_attr(target_family = "wasm", inline(always))]
    pub(super) fn needs(&self, holds: bool, wanted: &str) -> RuleResult {
        ensure!(holds, Intrinsic, "`llvm.{}` needs {wanted}", self.name);
        Ok(())
    }

    pub fn check(&self) -> RuleResult {
        let (scope, name, args) = (self.scope, self.name, self.call.args);
        let (ctx, types, result) = (scope.ctx, &scope.ctx.types, self.result());
        let bits = |ty| types.scalar_bits(types.scalar(ty)).unwrap_or(0);
        let (layout, is_lax) = (&scope.module.info.data_layout, || ctx.dialect.accepts(Feature::LaxIntrinsicOperand));
        match name {
            "lifetime.start" | "lifetime.end" if self.is_legacy => Ok(()),
            "lifetime.start" | "lifetime.end" => {
                let is_poison =
                    args[0].as_const().is_some_and(|constant| ctx.constants[constant].kind == ConstKind::Poison);
                self.needs(
                    is_poison
                        || scope.definition(args[0]).is_some_and(|inst| inst.op == Opcode::Alloca)
                        || scope.intrinsic_behind(args[0]).is_some_and(|name| name.starts_with(b"structured.alloca")),
                    "an `alloca`",
                )
            }
            "memcpy" | "memmove" | "memset" | "dbg.declare" | "dbg.value" => Ok(()),
            "assume" => self.needs(
                self.call.site.bundles.is_empty() || self.number(0) == 1,
                "the condition `true` beside its bundles",
            ),
            "coro.end" => self.needs(
                !self.is_legacy || scope.body[self.id].name.symbol().is_none(),
                "to return `void`, so its result cannot be named",
            ),
            "bswap" => self.needs(bits(result) % 16 == 0, "an even number of bytes"),
            _ if RANGES.iter().any(|range| range.0 == name) => {
                RANGES.iter().filter(|range| range.0 == name).try_for_each(|&(_, index, most)| {
                    ensure!(
                        self.number(index) <= most,
                        Intrinsic[index + 1],
                        "this argument of `llvm.{name}` is from 0 to {most}"
                    );
                    Ok(())
                })
            }
            "va_start" => self.needs(scope.signature.variadic || scope.function.is_broken, "a variadic function"),
            "invariant.start" => self.needs(ctx.as_int(args[0]) >= Some(-1), "a size of -1 or more"),
            "init.trampoline" => self.needs(
                self.find_global(1).is_some_and(|it| it.function().is_some()),
                "a function as its second argument",
            ),
            "reloc.none" => self.needs(self.string(0).is_some(), "a metadata string"),
            "write_volatile_register" => {
                self.needs(self.find_listed_string(0).is_some(), "a node with the register's name")
            }
            "eh.exceptionpointer" | "eh.exceptioncode" => {
                self.needs(scope.definition(args[0]).is_some_and(|pad| pad.op == Opcode::CatchPad), "a `catchpad`")
            }
            "thread.pointer" => self.needs(
                types.address_space(result) == Some(layout.global_space),
                "a result in the address space of globals",
            ),
            "sponentry" => self.needs(
                types.address_space(result) == Some(layout.alloca_space) || is_lax(),
                "a result in the address space of the stack",
            ),
            "get.dynamic.area.offset" => self.needs(
                types.int_bits(result) == Some(layout.pointer_bits(layout.alloca_space)),
                "a result as wide as a stack pointer",
            ),
            "experimental.memset.pattern" => {
                self.needs(!ctx.get_traits(self.ty(1)).is_unsized, "a pattern of a sized type")
            }
            "experimental.patchpoint" | "experimental.patchpoint.void" => {
                let is_single_value = !types.is_aggregate(result) && (result != TypeId::VOID || name.ends_with("void"));
                self.needs(
                    self.call.site.convention.name() != Some("anyregcc") || is_single_value,
                    "a result that fits a register, with `anyregcc`",
                )
            }
            "convert.to.arbitrary.fp" | "convert.from.arbitrary.fp" => {
                let packed = if name.contains(".to.") { result } else { self.ty(0) };
                self.needs(
                    types.lanes(result) == types.lanes(self.ty(0)),
                    "as many lanes in its operand as in its result",
                )?;
                let format = ARBITRARY_FORMATS.iter().find(|format| Some(format.0) == self.string(1));
                self.needs(
                    format.is_some_and(|format| format.1 == bits(packed)),
                    "a format such as `!\"Float8E5M2\"`, and an integer of its width",
                )?;
                self.needs(
                    args.len() == 2 || self.rounding(2).is_some_and(|mode| mode != "dynamic"),
                    "a rounding mode such as `!\"round.upward\"`",
                )
            }
            "structured.alloca" => self.needs(
                ctx.attr(self.call.site.attrs.result, AttrKind::ElementType).is_some(),
                "`elementtype` on its result",
            ),
            "structured.gep" => {
                let step = |ty: TypeId, index: usize| match types[ty] {
                    _ if !types.is_int(self.ty(index)) => None,
                    phiddle_ir::Type::Array { element, .. } | phiddle_ir::Type::Vector { element, .. } => Some(element),
                    _ => types.member(ty, self.number(index)),
                };
                let member = self.element_type(0).and_then(|ty| (1..args.len()).try_fold(ty, step));
                self.needs(
                    member.is_some(),
                    "`elementtype` on its pointer, and integer indices that lead into that type",
                )
            }
            "callbr.landingpad" => {
                let block = scope.block_of(self.id);
                let jump = args[0]
                    .as_inst()
                    .filter(|&jump| scope.body[jump].op == Opcode::CallBr)
                    .map(|jump| scope.block_of(jump));
                let is_indirect_target = jump.is_some_and(|from| {
                    scope.cfg.preds(block).iter().all(|&pred| pred == from)
                        && scope.body.successors(from).skip(1).any(|to| to == block)
                });
                self.needs(
                    is_indirect_target && scope.body[block].insts[0] == self.id,
                    "to start a block that only an indirect edge of its `callbr` reaches",
                )
            }
            "localrecover" => {
                let body = self.find_global(0).and_then(|function| function.body());
                self.needs(body.is_some(), "a function that this module defines")?;
                let count_escaped = |body: &phiddle_ir::Body| {
                    let entry = &body[body.layout[0]].insts;
                    entry
                        .iter()
                        .find(|&&inst| body.intrinsic(ctx, inst) == Some(b"localescape"))
                        .and_then(|&inst| Some(body.call(inst)?.args.len()))
                };
                self.needs(
                    self.number(2) < body.and_then(|body| count_escaped(body)).unwrap_or(0) as u64,
                    "the index of an argument of that function's `llvm.localescape`",
                )
            }
            "coro.id" => self.check_coroutine_id(),
            "coro.begin" | "coro.begin.custom.abi" => self.needs(
                scope.intrinsic_behind(args[0]).is_some_and(|id| id.starts_with(b"coro.id")) || is_lax(),
                "the token of an `llvm.coro.id`",
            ),
            "smul.fix" | "smul.fix.sat" | "umul.fix" | "umul.fix.sat" | "sdiv.fix" | "sdiv.fix.sat" | "udiv.fix"
            | "udiv.fix.sat" => self.needs(
                self.number(2) < u64::from(bits(result)) + u64::from(name.starts_with('u')),
                "a scale that fits the operands' width",
            ),
            "lround" | "llround" | "lrint" | "llrint" | "ptrmask" | "scmp" | "ucmp" => {
                let other = self.ty(args.len() - 1);
                self.needs(
                    types.lanes(result) == types.lanes(other),
                    "as many lanes in its operands as in its result",
                )?;
                self.needs(!name.ends_with("cmp") || bits(result) >= 2, "a result of at least 2 bits")?;
                let index_bits = types
                    .address_space(types.scalar(result))
                    .map(|space| scope.module.info.data_layout.index_bits(space));
                self.needs(
                    name != "ptrmask" || index_bits == Some(bits(other)),
                    "a pointer, and a mask as wide as its index",
                )
            }
            "stackprotector" => self.needs(self.is_alloca(1), "an `alloca` as its slot"),
            "gcroot" | "gcread" | "gcwrite" => {
                if name == "gcroot" {
                    self.needs(self.is_alloca(0) && args[1].as_const().is_some(), "an `alloca` and a constant")?;
                    let made = self.origin(args[0]).map(|inst| inst.detail);
                    let holds_pointer = matches!(made, Some(phiddle_ir::Detail::Alloca { ty, .. }) if types.is_ptr(ty));
                    self.needs(
                        holds_pointer || !args[1].as_const().is_some_and(|tag| ctx.constants.is_zero(tag)),
                        "a root that is a pointer, or a tag that is not null",
                    )?;
                }
                self.needs(scope.function.gc.is_some(), "a function with `gc`")
            }
            "localescape" => {
                let entry = &scope.body[scope.body.layout[0]].insts;
                let first = entry.iter().find(|&&inst| scope.intrinsic_behind(inst.into()) == Some(b"localescape"));
                self.needs(first == Some(&self.id), "to be called once, in the entry block")?;
                let is_static = |index| {
                    self.origin(args[index]).is_some_and(|inst| {
                        let count = scope.body.operand_pool[inst.operands.range()].first();
                        inst.op == Opcode::Alloca
                            && inst.block == scope.body.layout[0]
                            && count.is_none_or(|count| count.as_const().is_some())
                    })
                };
                let is_null =
                    |index: usize| args[index].as_const().is_some_and(|it| ctx.constants[it].kind == ConstKind::Null);
                self.needs(
                    (0..args.len()).all(|index| is_static(index) || is_null(index)),
                    "allocas of a fixed size in the entry block",
                )
            }
            "threadlocal.address" => {
                let global = ctx.as_global(args[0]).map(|id| scope.module.global(id));
                self.needs(
                    global.is_some_and(|global| global.is_none_or(|global| global.thread_local.is_some())),
                    "a `thread_local` global",
                )
            }
            "experimental.guard" | "experimental.deoptimize" => {
                self.needs(scope.bundles(self.call).any(|bundle| bundle.0 == b"deopt"), "a `\"deopt\"` bundle")?;
                let ret = scope.following(self.id).next().filter(|&next| scope.body[next].op == Opcode::Ret);
                let is_returned =
                    ret.is_some_and(|ret| scope.body.operands(ret).iter().all(|&value| value == self.id.into()));
                self.needs(
                    name.ends_with("guard") || is_returned && result == scope.signature.result,
                    "its result to be returned at once",
                )
            }
            "experimental.noalias.scope.decl" => {
                let list = args[0].as_metadata().filter(|&list| ctx.metadata[list].kind != MdKind::Operand);
                self.needs(
                    list.is_some_and(|list| {
                        !Nodes(ctx).is_whole(list)
                            || ctx.metadata.fields(list).len() == 1 && is_scope_list(Nodes(ctx), list)
                    }),
                    "a list of one scope",
                )
            }
            "fptrunc.round" => self.needs(
                self.rounding(1).is_some_and(|mode| mode != "dynamic"),
                "a rounding mode such as `!\"round.upward\"`",
            ),
            "preserve.array.access.index" | "preserve.struct.access.index" => {
                self.needs(self.element_type(0).is_some(), "`elementtype` on its pointer")
            }
            _ if name.starts_with("masked.") && self.is_legacy => {
                let align = self.number(if result == TypeId::VOID { 2 } else { 1 });
                self.needs(
                    align.is_power_of_two() || align == 0 && !name.ends_with("load") && !name.ends_with("store"),
                    "an alignment that is a power of two",
                )
            }
            _ if name.ends_with(".element.unordered.atomic") => {
                let size = self.number(3);
                let align = |index| ctx.attr(ctx.param_attrs(&self.call.site.attrs, index), AttrKind::Align);
                let is_aligned = |index| matches!(align(index), Some(AttrValue::Int(align)) if align >= size);
                self.needs(
                    size.is_power_of_two() && is_aligned(0) && (name.starts_with("memset") || is_aligned(1)),
                    "an element size that is a power of two, and pointers with at least that `align`",
                )
            }
            _ if name.starts_with("experimental.constrained.") || name.starts_with("vp.") => {
                self.check_in_full_build(Self::predicated)
            }
            _ if name.starts_with("experimental.gc.") => self.check_in_full_build(Self::check_statepoint),
            _ if name.starts_with("call.preallocated.") => self.check_in_full_build(Self::check_preallocation),
            _ if name.starts_with("matrix.") => self.check_in_full_build(Self::matrix),
            _ if phiddle_ir::is_target_intrinsic(name.as_bytes()) => {
                self.check_in_full_build(Self::check_target_intrinsic)
            }
            _ => self.vector(),
        }
    }

    fn check_in_full_build(&self, check: impl FnOnce(&Self) -> RuleResult) -> RuleResult {
        if phiddle_ir::require_full_build() { check(self) } else { Ok(()) }
    }

    /// The global that an argument is, past casts.
    pub(super) fn find_global(&self, index: usize) -> Option<&Global> {
        let (ctx, module) = (self.scope.ctx, self.scope.module);
        module.global(ctx.as_global(strip_pointer_casts(ctx, module, self.call.args[index].as_const()?).into())?)
    }

    /// The string that a metadata argument is, or that it holds alone.
    pub(super) fn find_listed_string(&self, index: usize) -> Option<&[u8]> {
        let nodes = Nodes(self.scope.ctx);
        if let [only] = nodes.list(self.call.args[index].as_metadata()?)[..] { nodes.string(only) } else { None }
    }

    fn check_coroutine_id(&self) -> RuleResult {
        let (ctx, args) = (self.scope.ctx, self.call.args);
        let is_null = |index: usize| args[index].as_const().is_some_and(|constant| ctx.constants.is_zero(constant));
        let is_well_formed = ctx.as_int(args[0]).is_some()
            && (is_null(1) || self.is_alloca(1))
            && (is_null(2) && is_null(3) || self.find_global(2).is_some_and(|it| it.function().is_some()));
        self.needs(
            is_well_formed || ctx.dialect.accepts(Feature::LaxIntrinsicOperand),
            "a constant alignment, a promise that is an `alloca` or null, and a coroutine that is a function",
        )?;
        let info = self.find_global(3).and_then(|it| it.variable().filter(|_| !it.linkage.is_interposable()));
        let table = info.and_then(|variable| variable.initializer.filter(|_| variable.is_constant));
        let is_table = table.is_some_and(|table| {
            matches!(ctx.constants[table].kind, ConstKind::Aggregate(_)) && !ctx.constants.is_zero(table)
        });
        self.needs(is_null(3) || is_table, "information that is null, or a constant struct or array")
    }

    pub(super) fn element_type(&self, index: usize) -> Option<TypeId> {
        match self.scope.ctx.attr(self.scope.ctx.param_attrs(&self.call.site.attrs, index), AttrKind::ElementType)? {
            AttrValue::Type(ty) => Some(ty),
            _ => None,
        }
    }

    pub(super) fn rounding(&self, index: usize) -> Option<&str> {
        self.string(index)?.strip_prefix("round.").filter(|mode| ROUNDINGS.contains(mode))
    }
}
