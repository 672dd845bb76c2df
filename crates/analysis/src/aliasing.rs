//! Which accesses can touch the same bytes (LangRef, "Pointer Aliasing Rules").
//!
//! A pointer made by `getelementptr` may access only the object that its base points into. So two accesses are apart if
//! their objects are known to differ, or if they lie at distant constant offsets from one pointer.

use phiddle_ir::{
    AttrKind, AttrValue, ConstKind, Detail, EntitySet, InstId, Linkage, Opcode, SecondaryMap, TypeId, Value, ValueKind,
};

use crate::{Cfg, Effects, FunctionView};

/// A call with more operands is taken to write anything, so that asking about it takes constant time.
const MAX_OPERANDS: usize = 64;

/// The bytes that an instruction accesses.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    /// The first.
    pub pointer: Value,
    /// How many, if that is known.
    pub size: Option<u64>,
}

impl Location {
    /// What a `load` or a `store` accesses.
    pub fn of(scope: FunctionView<'_>, inst: InstId) -> Option<Location> {
        let (pointer, ty) = match (scope.body[inst].op, scope.body.operands(inst)) {
            (Opcode::Load, &[pointer]) => (pointer, scope.body[inst].ty),
            (Opcode::Store, &[value, pointer]) => (pointer, scope.type_of(value)),
            _ => return None,
        };
        Some(Location { pointer, size: scope.stored_size(ty) })
    }
}

/// What is known about a function's pointers.
pub struct Aliasing<'a> {
    scope: FunctionView<'a>,
    /// For each reachable `getelementptr`, the pointer at the start of its chain.
    roots: SecondaryMap<InstId, Option<Value>>,
    /// The pointers that are used for more than accesses, so that a copy of them may be anywhere.
    escaped: EntitySet<InstId>,
    escaped_params: Vec<bool>,
}

impl<'a> Aliasing<'a> {
    /// Follows the pointers of a function's reachable blocks.
    pub fn new(scope: FunctionView<'a>, cfg: &Cfg) -> Self {
        let (body, escaped_params) = (scope.body, vec![false; scope.body.params.len()]);
        let mut aliasing = Self { scope, roots: SecondaryMap::new(), escaped: EntitySet::new(), escaped_params };
        let insts = || cfg.rpo().iter().flat_map(|&block| body[block].insts.iter().copied());
        for inst in insts().filter(|&inst| body[inst].op == Opcode::GetElementPtr) {
            aliasing.roots[inst] = Some(aliasing.root(body.operands(inst)[0]));
        }
        for inst in insts() {
            let leaked = match body[inst].op {
                Opcode::Load | Opcode::GetElementPtr | Opcode::ICmp => &[],
                Opcode::Store => &body.operands(inst)[..1],
                Opcode::Call if aliasing.only_accesses(inst) => &[],
                _ => body.operands(inst),
            };
            for &operand in leaked.iter().filter(|operand| operand.is_local()) {
                match aliasing.root(operand).kind() {
                    ValueKind::Inst(root) => drop(aliasing.escaped.insert(root)),
                    ValueKind::Param(index) => aliasing.escaped_params[index] = true,
                    _ => {}
                }
            }
        }
        aliasing
    }

    fn only_accesses(&self, call: InstId) -> bool {
        let name = self.scope.body.intrinsic(self.scope.ctx, call).unwrap_or_default();
        ["lifetime.", "memcpy.", "memmove.", "memset."].iter().any(|start| name.starts_with(start.as_bytes()))
    }

    /// The pointer that this one is computed from by `getelementptr` alone.
    pub fn root(&self, mut pointer: Value) -> Value {
        let constants = &self.scope.ctx.constants;
        while let Some(gep) = pointer.as_const().filter(|&it| matches!(constants[it].kind, ConstKind::Gep { .. })) {
            pointer = constants.operands(gep)[0].into();
        }
        pointer.as_inst().and_then(|inst| self.roots[inst]).unwrap_or(pointer)
    }

    /// Whether a root is an object that only this call of the function has a right to: an `alloca`, fresh memory, or a
    /// `noalias` or `byval` parameter.
    fn is_own(&self, root: Value) -> bool {
        let FunctionView { ctx, body, .. } = self.scope;
        match root.kind() {
            ValueKind::Inst(inst) => match body.call(inst) {
                Some(call) => ctx.attr(call.site.attrs.result, AttrKind::NoAlias).is_some(),
                None => body[inst].op == Opcode::Alloca,
            },
            ValueKind::Param(index) => {
                [AttrKind::NoAlias, AttrKind::ByVal].iter().any(|&kind| self.scope.param_attr(index, kind).is_some())
            }
            _ => false,
        }
    }

    /// Whether every pointer into a root's object is computed from that root by `getelementptr`.
    pub fn is_private(&self, root: Value) -> bool {
        self.is_own(root)
            && match root.kind() {
                ValueKind::Param(index) => !self.escaped_params[index],
                _ => root.as_inst().is_some_and(|inst| !self.escaped.contains(inst)),
            }
    }

    fn variable(&self, root: Value) -> Option<&'a phiddle_ir::Variable> {
        self.scope.module.global(self.scope.ctx.as_global(root)?)?.variable()
    }

    /// Whether two pointers may point into one object, at any two moments of one call.
    pub fn may_share_object(&self, a: Value, b: Value) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        let is_object = |root| self.is_own(root) || self.variable(root).is_some();
        let is_param = |root: Value| matches!(root.kind(), ValueKind::Param(_));
        let excludes = |own, other| self.is_private(own) || self.is_own(own) && is_param(other);
        a == b || !(is_object(a) && is_object(b) || excludes(a, b) || excludes(b, a))
    }

    /// Whether two locations may have a byte in common, given that a value named in both is the same in both.
    pub fn may_overlap(&self, a: Location, b: Location) -> bool {
        if !self.may_share_object(a.pointer, b.pointer) {
            return false;
        }
        let [(base_a, start_a), (base_b, start_b)] = [a, b].map(|it| self.scope.constant_offset(it.pointer));
        let ends_before = |start: i64, size: Option<u64>, other: i64| {
            size.is_some_and(|size| i128::from(start) + i128::from(size) <= other.into())
        };
        let is_small = a.size.zip(b.size).is_some_and(|sizes| sizes.0.max(sizes.1) < 1 << 14);
        base_a != base_b
            || !(is_small && (ends_before(start_a, a.size, start_b) || ends_before(start_b, b.size, start_a)))
    }

    /// Whether an instruction may change what a location holds.
    pub fn may_write(&self, inst: InstId, location: Location) -> bool {
        if self.scope.body.operands(inst).len() > MAX_OPERANDS {
            return true;
        }
        let (effects, root) = (Effects::of(self.scope, inst), self.root(location.pointer));
        if !effects.writes || self.variable(root).is_some_and(|variable| variable.is_constant) {
            return false;
        }
        if let Some(written) = Location::of(self.scope, inst).filter(|_| effects.is_confined) {
            return self.may_overlap(written, location);
        }
        // `llvm.stackrestore` ends the life of allocas that it is not given.
        let callee = self.scope.body.intrinsic(self.scope.ctx, inst);
        if callee.is_some_and(|name| name.starts_with(b"stackrestore"))
            || !(effects.is_confined || self.is_private(root))
        {
            return true;
        }
        let types = &self.scope.ctx.types;
        let operands = self.scope.body.call(inst).map_or(self.scope.body.operands(inst), |call| call.args);
        operands.iter().any(|&it| types.is_ptr(types.scalar(self.scope.type_of(it))) && self.may_share_object(it, root))
    }
}

impl FunctionView<'_> {
    /// The size and the alignment of an object that is sure to be at `base` for as long as the function runs.
    fn object(&self, base: Value) -> Option<(u64, u64)> {
        let whole = |ty: TypeId, align: Option<phiddle_ir::Align>| {
            self.size(ty).map(|size| (size.stored(), align.map_or(size.align, |align| align.bytes())))
        };
        match base.kind() {
            ValueKind::Inst(inst) => match self.body[inst].detail {
                Detail::Alloca { ty, align }
                    if self.body.operands(inst).is_empty() && self.body[inst].block == self.body.layout[0] =>
                {
                    whole(ty, align)
                }
                _ => None,
            },
            // `dereferenceable` speaks of the moment of the call, so the memory must not be freed afterwards.
            ValueKind::Param(index) => {
                let number = |kind| match self.param_attr(index, kind)? {
                    AttrValue::Int(number) => Some(number),
                    _ => None,
                };
                let stays = [AttrKind::NoFree, AttrKind::NoSync].iter().all(|&kind| self.function_attr(kind).is_some());
                Some((number(AttrKind::Dereferenceable).filter(|_| stays)?, number(AttrKind::Align).unwrap_or(1)))
            }
            _ => {
                let global = self.module.global(self.ctx.as_global(base)?).filter(|it| it.variable().is_some())?;
                // A definition that replaces this one may be smaller.
                let is_replaceable = if global.is_declaration() {
                    global.linkage == Linkage::ExternWeak
                } else {
                    self.is_interposable(global)
                };
                whole(global.ty, global.align).filter(|_| !is_replaceable)
            }
        }
    }

    /// Whether a `load` is defined wherever its address is available, whatever the program has checked.
    pub fn can_always_load(&self, load: InstId) -> bool {
        let check = || {
            let (location, inst) = (Location::of(*self, load)?, &self.body[load]);
            let needed = inst.access()?.align.map_or(self.size(inst.ty)?.align, |align| align.bytes());
            let (base, offset) = self.constant_offset(location.pointer);
            let ((size, align), offset) = (self.object(base)?, u64::try_from(offset).ok()?);
            Some(offset.checked_add(location.size?)? <= size && align >= needed && offset % needed == 0)
        };
        check() == Some(true)
    }
}
