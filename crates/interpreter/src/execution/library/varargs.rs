//! Variadic arguments.
//!
//! Compilers read a `va_list` with ordinary loads, so it must look as the target's ABI says. All arguments are put in
//! memory, and a `va_list` that also describes registers says that those are used up.

use phiddle_ir::{AttrKind, AttrList, AttrValue, Context, TypeId};

use super::super::{ExecResult, Interpreter, Termination, halt};
use crate::Scalar;
use crate::memory::Kind;
use crate::semantics::Operand;

const AREA: Kind = Kind::Runtime("the variadic arguments");

/// A `va_list`: its size, the offset of its pointer to the next argument, and its `i32` fields with their values.
struct VaListLayout(u64, u64, &'static [(u64, u64)]);

const X86_64: VaListLayout = VaListLayout(24, 8, &[(0, 48), (4, 304)]);
const AARCH64: VaListLayout = VaListLayout(32, 0, &[(24, 0), (28, 0)]);

impl Interpreter {
    fn word(&self) -> u64 {
        (self.layouts.layout.pointer_bits(0) / 8).max(1).into()
    }

    /// The layout of the `va_list` at an address. With no target given, that of x86-64 if there is room for it.
    fn list_at(&self, ctx: &Context, address: u64) -> ExecResult<VaListLayout> {
        let triple = self.module.info.triple.map(|triple| ctx.symbols.lossy(triple));
        let is = |arch: &str| triple.as_ref().is_some_and(|triple| triple.starts_with(arch));
        let has = |system: &str| triple.as_ref().is_some_and(|triple| triple.contains(system));
        let object = self.memory.at(address);
        Ok(match () {
            () if is("x86_64") && !has("windows") => X86_64,
            () if is("aarch64-") && !has("windows") && !has("apple") => AARCH64,
            () if triple.is_none()
                && object.kind != AREA
                && self.word() == 8
                && object.offset(address, X86_64.0).is_some() =>
            {
                X86_64
            }
            () if triple.is_some() && self.layouts.layout.big_endian => {
                return halt(Termination::Unsupported("`va_list` on this target".into()));
            }
            () => VaListLayout(self.word(), 0, &[]),
        })
    }

    /// Where an argument of this type starts if the last ended at `end`, and where it ends.
    fn slot_after(&self, ctx: &Context, end: u64, ty: TypeId) -> ExecResult<(u64, u64)> {
        let align = self.layouts.layout.size(&ctx.types, ty).map_or(1, |size| size.align).max(self.word());
        let start = end.checked_next_multiple_of(align).unwrap_or(0);
        Ok((
            start,
            start
                .saturating_add(self.layouts.stride(ctx, ty)?)
                .checked_next_multiple_of(self.word())
                .unwrap_or(u64::MAX),
        ))
    }

    /// Puts the arguments after the first `fixed` on the stack, and gives their address.
    pub(in super::super) fn pack_varargs(
        &mut self,
        ctx: &Context,
        arguments: &[Operand<'_>],
        fixed: usize,
        attrs: &AttrList,
    ) -> ExecResult<u64> {
        let (mut places, mut end, is_indirect) = (Vec::new(), 0, self.module.info.has_indirect_varargs(ctx));
        for (index, argument) in arguments.iter().enumerate().skip(fixed) {
            let by_value = if let Some(AttrValue::Type(ty)) = ctx.attr(ctx.param_attrs(attrs, index), AttrKind::ByVal) {
                Some(ty)
            } else {
                None
            };
            let (start, next) = self.slot_after(ctx, end, by_value.filter(|_| !is_indirect).unwrap_or(argument.0))?;
            places.push((start, by_value));
            end = next;
        }
        let area = self.allocate(end, 64, AREA)?;
        let address = self.memory.objects[area].start;
        self.stack.push(area);
        let types =
            places.iter().zip(&arguments[fixed..]).map(|(&(start, by_value), it)| (start, by_value.unwrap_or(it.0)));
        self.io.variadic_types.insert(area, types.collect());
        for (&argument, (start, by_value)) in arguments[fixed..].iter().zip(places) {
            match by_value {
                Some(ty) => {
                    let (size, mut copy) = (self.layouts.stride(ctx, ty)?, Scalar::known(address + start));
                    if is_indirect {
                        let object = self.allocate(size, 64, AREA)?;
                        self.stack.push(object);
                        self.io.variadic_types.remove(&object);
                        copy = Scalar::known(self.memory.objects[object].start);
                        self.write(ctx, (area, start as usize), (argument.0, &[copy]))?;
                    }
                    self.copy(ctx, "passing `byval`", [copy, argument.1[0]], size, true)?
                }
                None => self.write(ctx, (area, start as usize), argument)?,
            }
        }
        Ok(address)
    }

    /// `va_start`, or with a source `va_copy`.
    pub(super) fn va_start(&mut self, ctx: &Context, list: Scalar, source: Option<Scalar>) -> ExecResult {
        let VaListLayout(size, next, fields) = self.list_at(ctx, list.bits)?;
        if let Some(source) = source {
            return self.copy(ctx, "`va_copy`", [list, source], size, true);
        }
        let field = |offset| Scalar { bits: list.bits.wrapping_add(offset), ..list };
        let arguments = Scalar::known(self.frames.last().map_or(0, |frame| frame.varargs));
        self.fill(ctx, list, Scalar::known(0), size)?;
        fields.iter().try_for_each(|&(offset, value)| {
            self.store(ctx, field(offset), 1, (TypeId::I32, &[Scalar::known(value)]))
        })?;
        self.store(ctx, field(next), 1, (TypeId::PTR, &[arguments]))
    }

    /// The instruction `va_arg`.
    pub(in super::super) fn va_arg(&mut self, ctx: &Context, list: Scalar, ty: TypeId) -> ExecResult<Vec<Scalar>> {
        let field = Scalar { bits: list.bits.wrapping_add(self.list_at(ctx, list.bits)?.1), ..list };
        let cursor = self.load(ctx, field, 1, TypeId::PTR)?;
        let mut cursor = self.require_known(&cursor, "`va_arg` on a list that is")?;
        let value = self.next_vararg(ctx, &mut cursor, ty)?;
        self.store(ctx, field, 1, (TypeId::PTR, &[Scalar::known(cursor)]))?;
        Ok(value)
    }

    /// The address of the next argument of a `va_list` that was passed to a function.
    pub(super) fn passed_list(&mut self, ctx: &Context, list: Scalar) -> ExecResult<u64> {
        match self.list_at(ctx, list.bits)? {
            VaListLayout(_, _, []) => Ok(list.bits),
            VaListLayout(_, next, _) => {
                let cursor = self.load(ctx, list.add_offset(next), 1, TypeId::PTR)?;
                self.require_known(&cursor, "a `va_list` is")
            }
        }
    }

    /// The type with which the variadic argument at or after the address `cursor` was passed.
    pub(super) fn find_vararg_type(&self, cursor: u64) -> Option<TypeId> {
        let object = Some(self.memory.at(cursor)).filter(|object| object.kind == AREA)?;
        let (types, offset) =
            (self.io.variadic_types.get(&self.memory.id_at(cursor))?, object.offset(cursor, 0)? as u64);
        types.get(types.partition_point(|argument| argument.0 < offset)).map(|argument| argument.1)
    }

    pub(super) fn next_vararg(&mut self, ctx: &Context, cursor: &mut u64, ty: TypeId) -> ExecResult<Vec<Scalar>> {
        let (start, end) = self.slot_after(ctx, *cursor, ty)?;
        let object = self.memory.at(*cursor);
        if object.kind == AREA && object.is_alive && object.offset(start, 1).is_none() {
            return self.report_fatal_ub(|| "this reads more variadic arguments than were passed".into(), None);
        }
        *cursor = end;
        self.load(ctx, Scalar::known(start), 1, ty)
    }
}
