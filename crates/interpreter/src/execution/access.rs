//! Making, reading and writing memory, with every check.

use phiddle_ir::{Access, Context, Type, TypeId};
use phiddle_text::count;

use super::tbaa::{AccessType, UNTYPED};
use super::{ExecResult, Interpreter, Termination, halt};
use crate::memory::{AccessKind, Kind, NOTE};
use crate::semantics::Operand;
use crate::semantics::bytes::{self, Byte};
use crate::{Cause, Origin, Scalar};

/// An object, and an offset into it.
pub(super) type ObjectOffset = (usize, usize);

/// What an access does, and whether it writes.
#[derive(Clone, Copy)]
pub(super) struct Action<'a>(pub &'a str, pub bool);

impl Interpreter {
    /// Stops the run unless it may take this many more bytes.
    pub(super) fn make_room(&self, bytes: u64) -> ExecResult {
        let values = (self.slots.len() + self.saved.len()) * size_of::<Scalar>();
        let calls = size_of_val(&self.frames[..]) as u64 + self.monitor.get_size() + self.code.contract_size;
        let limit = self.options.limits.memory;
        if bytes.saturating_add(self.memory.used + values as u64 + calls) <= limit {
            return Ok(());
        }
        let limit = if limit.is_multiple_of(1 << 20) { format!("{} MiB", limit >> 20) } else { count(limit, "byte") };
        halt(Termination::Limit(format!("out of memory: the run needs more than {limit}")))
    }

    pub(super) fn allocate(&mut self, size: u64, align: u64, kind: Kind) -> ExecResult<usize> {
        if self.layouts.layout.pointer_bits(0) < 16 {
            return halt(Termination::Unsupported("memory with pointers of under 16 bits".into()));
        }
        self.make_room(size)?;
        self.charge_bytes(size);
        let here = self.here();
        let made = match &mut self.placement {
            Some(placement) => placement.allocate(&mut self.memory, self.stack.len(), (size, align), kind, here),
            None => self.memory.allocate(size, align, kind, here),
        };
        made.map_or_else(|| halt(Termination::Limit("out of memory: the address space is exhausted".into())), Ok)
    }

    /// The address of a new object that holds these bytes.
    pub(super) fn allocate_bytes(&mut self, bytes: &[u8], kind: Kind) -> ExecResult<u64> {
        let id = self.allocate(bytes.len() as u64, 16, kind)?;
        self.memory.objects[id].write(0, bytes);
        Ok(self.memory.objects[id].start)
    }

    /// The alignment that an access promises.
    pub(super) fn alignment(&self, ctx: &Context, access: Access, ty: TypeId) -> u64 {
        let size = self.layouts.layout.size(&ctx.types, ty);
        let natural = size
            .map_or(1, |size| if access.ordering.is_some() { size.stored().next_power_of_two() } else { size.align });
        access.align.map_or(natural, |align| align.bytes())
    }

    /// The alignment of an `alloca` or a variable of the type `ty` that has no `align`: LLVM's preferred one, or more.
    pub(super) fn get_default_alignment(&self, ctx: &Context, mut ty: TypeId) -> u64 {
        while let Type::Array { element, .. } = ctx.types[ty] {
            ty = element;
        }
        let Some(size) = self.layouts.layout.size(&ctx.types, ty) else { return 1 };
        size.align.max(match () {
            () if self.module.info.data_layout_text.is_some() => 16,
            () if ctx.types.is_aggregate(ty) => 8,
            () => size.stored().min(8).next_power_of_two(),
        })
    }

    /// Whether the object `id` is an `alloca` of a call in progress that is outside its lifetime.
    pub(super) fn is_dormant(&self, id: usize) -> bool {
        let object = &self.memory.objects[id];
        object.kind == Kind::Stack && !object.is_alive && self.stack.iter().rev().any(|&live| live == id)
    }

    /// Whether `len` bytes at `pointer` are in a [dormant](Self::is_dormant) object, so that reading them gives poison.
    fn reads_dormant(&mut self, pointer: Scalar, len: u64) -> bool {
        let id = self.memory.id_at(pointer.bits);
        let object = &self.memory.objects[id];
        let is_plain = pointer.unknown == 0 && pointer.get_provenance().get_stray_object().is_none();
        if object.is_alive || !is_plain || !object.spans(pointer.bits, len) {
            return false;
        }
        self.memory.note(id, pointer.bits, len, AccessKind::Read);
        self.charge_bytes(self.stack.len() as u64);
        self.is_dormant(id)
    }

    /// Where `len` bytes at a pointer are. If they may not be accessed, that is reported, and there is no place.
    pub(super) fn locate(
        &mut self,
        ctx: &Context,
        pointer: Scalar,
        len: u64,
        Action(action, writes): Action<'_>,
    ) -> ExecResult<Option<ObjectOffset>> {
        let (address, id) = (pointer.bits, self.memory.id_at(pointer.bits));
        self.memory.note(id, address, len, if writes { AccessKind::Write } else { AccessKind::Read });
        let object = &self.memory.objects[id];
        let is_stray = pointer.get_provenance().get_stray_object().is_some();
        let is_permitted = object.is_alive && !(writes && object.is_constant) && !is_stray;
        let offset = object.offset(address, len).filter(|_| is_permitted);
        if let (Kind::External(global), false) = (object.kind, is_stray) {
            return halt(Termination::Unsupported(format!("the content of `{}`", self.global_name(ctx, global))));
        }
        let Some(offset) = offset else {
            self.reject_external_address(ctx, (TypeId::PTR, pointer), false)?;
            self.undefined_by(|interpreter| interpreter.explain_invalid_access(ctx, pointer, len, action))?;
            return Ok(None);
        };
        if pointer.unknown != 0 {
            self.require_known(&[pointer], &format!("{action} through a pointer that is"))?;
        } else if self.monitor.is_enabled {
            self.check_attributes(ctx, pointer, (id, offset, len as usize), Action(action, writes))?;
        }
        if writes {
            self.memory.objects[id].set_access_type(offset, len as usize, UNTYPED);
        }
        self.charge_bytes(len);
        Ok(Some((id, offset)))
    }

    /// Stops the run if `pointer` has no object here, but may have one on the target: the access is volatile, or the
    /// null pointer is valid.
    pub(super) fn reject_external_address(
        &self,
        ctx: &Context,
        (ty, pointer): (TypeId, Scalar),
        is_volatile: bool,
    ) -> ExecResult {
        let is_defined = pointer.taint().is_none_or(|taint| is_volatile && taint.cause() == Cause::OutOfBounds);
        let is_foreign = pointer.get_provenance().get_stray_object().is_none() && self.memory.id_at(pointer.bits) == 0;
        if is_defined && is_foreign && (is_volatile || self.is_null_valid(ctx, ty)) {
            return halt(Termination::Unsupported(format!("the target's memory at the address {:#x}", pointer.bits)));
        }
        Ok(())
    }

    /// Why an access is not allowed, and which instruction has a part in that.
    pub(super) fn explain_invalid_access(
        &self,
        ctx: &Context,
        pointer: Scalar,
        len: u64,
        action: &str,
    ) -> (String, Option<(Origin, String)>) {
        let (address, base) = (pointer.bits, pointer.get_provenance().get_stray_object());
        let (id, owner) = (self.memory.id_at(address), self.memory.find_owner(address));
        let object = &self.memory.objects[base.unwrap_or(id)];
        let (name, offset) = (self.object_name(ctx, object), address.wrapping_sub(object.start) as i64);
        match object.kind {
            _ if base.is_some() && owner != 0 => {
                let target = self.object_name(ctx, &self.memory.objects[owner]);
                let name = if base == Some(0) { "no live object" } else { &name };
                (
                    format!("{action} out of bounds: the address is in {target}, but the pointer is based on {name}"),
                    None,
                )
            }
            _ if base.is_none() && owner != id => (format!("use after free: {action} of freed memory"), None),
            Kind::Nothing if address < 1 << 12 => (format!("null dereference: {action} through a null pointer"), None),
            Kind::Nothing => (format!("invalid address: {action} at {address:#x}, which is in no object"), None),
            Kind::Function(_) => (format!("{action} of {name}, which is a function"), None),
            Kind::Heap if !object.is_alive => {
                (format!("use after free: {action} of freed memory"), Some((object.freed, "freed here".into())))
            }
            _ if !object.is_alive && object.freed == object.made => (
                format!("{action} of {name} before its `llvm.lifetime.start`"),
                Some((object.made, "allocated here".into())),
            ),
            _ if !object.is_alive => (
                format!("dangling pointer: {action} of {name}, whose lifetime has ended"),
                Some((object.freed, "its lifetime ended here".into())),
            ),
            _ if object.offset(address, len).is_some() => (format!("{action} to {name}, which is a constant"), None),
            _ => {
                let message = format!(
                    "{action} out of bounds: {} at offset {offset} of {name}, which has {}",
                    count(len, "byte"),
                    object.size
                );
                (message, Some((object.made, "allocated here".into())))
            }
        }
    }

    fn locate_aligned(
        &mut self,
        ctx: &Context,
        pointer: Scalar,
        len: u64,
        align: u64,
        action: Action<'_>,
    ) -> ExecResult<Option<ObjectOffset>> {
        if len == 0 {
            return Ok(None);
        }
        // Poison says more than the place where it happens to point.
        if pointer.unknown != 0 && (pointer.origin.cause() != Cause::OutOfBounds) {
            self.require_known(&[pointer], &format!("{} through a pointer that is", action.0))?;
        }
        let spot = self.locate(ctx, pointer, len, action)?;
        if spot.is_some() && !pointer.bits.is_multiple_of(align) {
            self.undefined(
                || format!("misaligned {}: the address is not a multiple of its `align {align}`", action.0),
                None,
            )?;
        }
        Ok(spot)
    }

    pub(super) fn load(&mut self, ctx: &Context, pointer: Scalar, align: u64, ty: TypeId) -> ExecResult<Vec<Scalar>> {
        self.load_typed(ctx, pointer, (align, UNTYPED), ty)
    }

    /// A `load` with the `!tbaa` type `access_type`.
    pub(super) fn load_typed(
        &mut self,
        ctx: &Context,
        pointer: Scalar,
        (align, access_type): (u64, AccessType),
        ty: TypeId,
    ) -> ExecResult<Vec<Scalar>> {
        let shape = self.layouts.of(ctx, ty)?;
        if pointer.bits.is_multiple_of(align) && self.reads_dormant(pointer, shape.bytes) {
            let mut value = vec![Scalar::default(); shape.scalars];
            shape.taint(self.here().because(Cause::DeadObject), &mut value);
            return Ok(value);
        }
        let Some((id, offset)) = self.locate_aligned(ctx, pointer, shape.bytes, align, Action("load", false))? else {
            return Ok(vec![Scalar::default(); shape.scalars]);
        };
        if !self.monitor.is_enabled {
            return Ok(self.read((id, offset), &shape));
        }
        let (object, len) = (&self.memory.objects[id], shape.bytes as usize);
        let unwritten: Vec<_> =
            self.monitor.find_unwritten(pointer.get_provenance(), object, (id, offset, len)).collect();
        let poison = Byte { bits: 0, unknown: 0xff, origin: self.here().because(Cause::WriteOnly) };
        let value = self.decode(&shape, |at| match unwritten.binary_search(&(offset + at)) {
            Ok(_) => Byte { bits: object.bits[offset + at], ..poison },
            Err(_) => object.byte(offset + at),
        });
        if let Some(stored) = self.monitor.tbaa.find_conflict(access_type, object.get_access_types(offset, len)) {
            self.undefined_by(|interpreter| {
                let [loaded, stored] = [access_type, stored].map(|ty| interpreter.monitor.tbaa.get_name(ty));
                let name = interpreter.object_name(ctx, &interpreter.memory.objects[id]);
                (
                    format!("load violates `!tbaa`: it reads {name} as `{loaded}`, but that was stored as `{stored}`"),
                    None,
                )
            })?;
        }
        Ok(value)
    }

    /// A value that is in bounds.
    pub(super) fn read(&self, (id, offset): ObjectOffset, shape: &crate::type_layout::TypeLayout) -> Vec<Scalar> {
        self.decode(shape, |at| self.memory.objects[id].byte(offset + at))
    }

    /// The value of the shape `shape` whose byte at each offset is what `get_byte` returns.
    fn decode(&self, shape: &crate::type_layout::TypeLayout, get_byte: impl Fn(usize) -> Byte) -> Vec<Scalar> {
        let (mut value, mut image) = (Vec::with_capacity(shape.scalars), Vec::new());
        for &leaf in &shape.leaves {
            image.clear();
            image.extend((leaf.offset as usize..).take(leaf.bytes()).map(&get_byte));
            bytes::unpack(leaf, self.layouts.layout.big_endian, &image, &mut value);
        }
        value
    }

    pub(super) fn store(&mut self, ctx: &Context, pointer: Scalar, align: u64, value: Operand<'_>) -> ExecResult {
        self.store_typed(ctx, pointer, (align, UNTYPED), value)
    }

    /// A `store` with the `!tbaa` type `access_type`.
    pub(super) fn store_typed(
        &mut self,
        ctx: &Context,
        pointer: Scalar,
        (align, access_type): (u64, AccessType),
        value: Operand<'_>,
    ) -> ExecResult {
        let shape = self.layouts.of(ctx, value.0)?;
        let Some((id, offset)) = self.locate_aligned(ctx, pointer, shape.bytes, align, Action("store", true))? else {
            return Ok(());
        };
        let (padding, mut end) = (Scalar { bits: 0, unknown: 0xff, origin: self.here().because(Cause::Padding) }, 0);
        for (start, len) in shape.leaves.iter().map(|leaf| (leaf.offset, leaf.bytes() as u64)).chain([(shape.bytes, 0)])
        {
            if start > end {
                self.fill_at((id, offset + end as usize), padding, start - end)?;
            }
            end = start + len;
        }
        self.memory.objects[id].set_access_type(offset, shape.bytes as usize, access_type);
        self.write(ctx, (id, offset), value)
    }

    /// Writes a value that is in bounds.
    pub(super) fn write(
        &mut self,
        ctx: &Context,
        (id, offset): ObjectOffset,
        (ty, mut value): Operand<'_>,
    ) -> ExecResult {
        self.expose_pointers(value);
        let mut image = Vec::new();
        for &leaf in &self.layouts.of(ctx, ty)?.leaves {
            image.resize(leaf.bytes(), Byte::default());
            bytes::pack(
                leaf,
                self.layouts.layout.big_endian,
                value.split_off(..leaf.scalars()).unwrap_or_default(),
                &mut image,
            );
            (offset + leaf.offset as usize..).zip(&image).for_each(|(at, &byte)| self.memory.set_byte((id, at), byte));
        }
        self.make_room(0)
    }

    /// `memcpy`, or with `may_overlap` `memmove`.
    pub(super) fn copy(
        &mut self,
        ctx: &Context,
        name: &str,
        [to, from]: [Scalar; 2],
        len: u64,
        may_overlap: bool,
    ) -> ExecResult {
        if len == 0 {
            return Ok(());
        }
        if self.reads_dormant(from, len) {
            let poison = Scalar { bits: 0, unknown: 0xff, origin: self.here().because(Cause::DeadObject) };
            return self
                .locate(ctx, to, len, Action(name, true))?
                .map_or(Ok(()), |spot| self.fill_at(spot, poison, len));
        }
        let source = self.locate(ctx, from, len, Action(name, false))?;
        if let Some((target, source)) = self.locate(ctx, to, len, Action(name, true))?.zip(source) {
            if !may_overlap && (1..len).contains(&to.bits.abs_diff(from.bits)) {
                self.undefined(
                    || format!("{name} with overlapping source and destination, which needs `memmove`"),
                    None,
                )?;
            }
            self.memory.copy(target, source, len as usize);
        }
        self.make_room(0)
    }

    /// `memset`.
    pub(super) fn fill(&mut self, ctx: &Context, to: Scalar, value: Scalar, len: u64) -> ExecResult {
        let spot = if len > 0 { self.locate(ctx, to, len, Action("`memset`", true))? } else { None };
        spot.map_or(Ok(()), |spot| self.fill_at(spot, value, len))
    }

    /// Sets bytes that are in bounds to the lowest of `value`.
    pub(super) fn fill_at(&mut self, (id, offset): ObjectOffset, value: Scalar, len: u64) -> ExecResult {
        let byte =
            Byte { bits: value.bits as u8, unknown: value.unknown as u8, origin: value.taint().unwrap_or_default() };
        let range = offset..offset + len as usize;
        let is_traced = value.is_poison() || byte.origin.cause() == Cause::Padding;
        if byte.unknown != 0 && (is_traced || self.memory.objects[id].has_notes()) {
            self.make_room(NOTE * len)?;
            self.charge_scalars(len as usize);
            range.for_each(|at| self.memory.set_byte((id, at), byte));
        } else {
            self.memory.objects[id].bits[range.clone()].fill(byte.bits);
            self.memory.objects[id].unknown[range].fill(byte.unknown);
        }
        Ok(())
    }
}
