//! The addresses of globals and blocks, and the first values of variables.

use phiddle_ir::{BlockId, ConstId, ConstKind, Context, EntityRef, GlobalId, GlobalKind, Linkage, Name};
use phiddle_verify::Verified;
use rustc_hash::{FxHashMap, FxHashSet};

use super::access::ObjectOffset;
use super::{ExecResult, Interpreter, Termination, halt};
use crate::memory::Kind;
use crate::{Cause, Origin, Scalar};

/// The lists of the functions that run before the one that was asked for, and after it.
pub(super) const LISTS: [&str; 2] = ["llvm.global_ctors", "llvm.global_dtors"];

/// The addresses that have been given out.
#[derive(Clone, Default)]
pub(super) struct Addresses {
    pub globals: FxHashMap<GlobalId, u64>,
    /// What each alias comes to, or why it has no address.
    pub aliases: FxHashMap<GlobalId, Result<u64, Option<Termination>>>,
    /// The blocks of the functions that a `blockaddress` has named.
    labels: FxHashMap<GlobalId, FxHashMap<Name, BlockId>>,
}

/// The globals that these constants name, each once.
pub fn globals_in(ctx: &Context, constants: impl IntoIterator<Item = ConstId>) -> Vec<GlobalId> {
    let mut found = Vec::new();
    for constant in constants.into_iter().flat_map(|it| ctx.constants.written_parts(it)) {
        if let ConstKind::Global(global)
        | ConstKind::DsoLocalEquivalent(global)
        | ConstKind::NoCfi(global)
        | ConstKind::BlockAddress { function: global, .. } = ctx.constants[constant].kind
        {
            found.push(global);
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// The variables that a run of a function can get at, in no order.
pub fn variables_in_reach(ctx: &Context, module: &Verified, function: GlobalId) -> Vec<GlobalId> {
    let mut pending: Vec<_> = LISTS.iter().filter_map(|list| module.find(ctx, list)).chain([function]).collect();
    let (mut seen, mut variables) = (FxHashSet::from_iter(pending.iter().copied()), Vec::new());
    while let Some(id) = pending.pop() {
        let Some(global) = module.module().global(id) else { continue };
        let own = match &global.kind {
            GlobalKind::Variable(variable) => {
                variables.push(id);
                variable.initializer
            }
            &GlobalKind::Alias(target) => Some(target),
            _ => None,
        };
        let operands = global.body().into_iter().flat_map(|body| body.inst_ids().flat_map(|inst| body.operands(inst)));
        let named = globals_in(ctx, operands.filter_map(|operand| operand.as_const()).chain(own));
        pending.extend(named.into_iter().filter(|&other| seen.insert(other)));
    }
    variables
}

impl Interpreter {
    pub(super) fn global_name(&self, ctx: &Context, global: GlobalId) -> String {
        phiddle_text::spell_name(ctx, "@", ctx.global_names[global])
    }

    /// Gives the variables among these globals their memory and their first values. One whose value is not supported
    /// stops only a run that accesses it.
    pub(super) fn load_variables(&mut self, ctx: &Context, globals: &[GlobalId]) -> ExecResult {
        let module = self.module.clone();
        for &id in globals.iter().filter(|&&id| !ctx.global_name(id).starts_with(b"llvm.")) {
            let Some(variable) = module.global(id).and_then(|global| global.variable()) else { continue };
            let Some(initializer) = variable.initializer else { continue };
            let address = self.address(ctx, id)?;
            let object = self.memory.id_at(address);
            let size = self.memory.objects[object].size as usize;
            self.memory.objects[object].unknown[..size].fill(0);
            match self.initialise(ctx, (object, 0), initializer).map_err(|halt| halt.0) {
                Ok(()) => self.memory.objects[object].is_constant = variable.is_constant,
                Err(Some(limit @ Termination::Limit(_))) => return halt(limit),
                Err(_) => {
                    self.memory.end_lifetime(object, Origin::default());
                    self.memory.objects[object].kind = Kind::External(id);
                }
            }
        }
        Ok(())
    }

    /// The address of a global, which gets its memory when it is first asked for.
    pub(super) fn address(&mut self, ctx: &Context, id: GlobalId) -> ExecResult<u64> {
        if let Some(&address) = self.addresses.globals.get(&id) {
            return Ok(address);
        }
        let module = self.module.clone();
        let (size, align, kind) = match module.global(id).map(|global| (global, &global.kind)) {
            Some((global, _)) if global.linkage == Linkage::ExternWeak => return Ok(0),
            Some((_, &GlobalKind::Alias(target))) => return self.alias_address(ctx, id, target),
            Some((global, GlobalKind::Variable(variable))) if variable.initializer.is_some() => {
                // Without `align`, LLVM chooses the preferred alignment, and at least 16 for more than 16 bytes.
                let size = self.layouts.stride(ctx, global.ty)?;
                let default = self.get_default_alignment(ctx, global.ty).max(if size > 16 { 16 } else { 1 });
                (size, global.align.map_or(default, |align| align.bytes()), Kind::Global(id))
            }
            Some((global, GlobalKind::Variable(variable))) => match self.stream_variable(ctx, id)? {
                Some(address) => return Ok(*self.addresses.globals.entry(id).or_insert(address)),
                None if self.options.has_stubs => {
                    let size = self.layouts.stride(ctx, global.ty).unwrap_or(0).clamp(256, 1 << 20);
                    let natural = self.layouts.layout.size(&ctx.types, global.ty).map_or(16, |size| size.align);
                    let align = global.align.map_or(natural, |align| align.bytes());
                    let object = self.allocate(size, align, Kind::Global(id))?;
                    let object = &mut self.memory.objects[object];
                    object.write(0, &vec![0; size as usize]);
                    object.is_constant = variable.is_constant;
                    return Ok(*self.addresses.globals.entry(id).or_insert(object.start));
                }
                None => (0, 1, Kind::External(id)),
            },
            Some((_, GlobalKind::IFunc(_))) => return halt(Termination::Unsupported("`ifunc`".into())),
            // Each block's address lies inside its function's.
            function => (
                function.and_then(|function| function.0.body()).map_or(0, |body| body.blocks.len() as u64 + 1),
                1,
                Kind::Function(id),
            ),
        };
        let object = self.allocate(size, align, kind)?;
        self.memory.objects[object].made = Origin::default();
        if let Kind::Function(_) = kind {
            self.memory.end_lifetime(object, Origin::default());
        }
        Ok(*self.addresses.globals.entry(id).or_insert(self.memory.objects[object].start))
    }

    /// Aliases may stand for each other in chains of any length, so those that one names are worked out before it.
    fn alias_address(&mut self, ctx: &Context, id: GlobalId, target: ConstId) -> ExecResult<u64> {
        let mut pending = vec![(id, target)];
        while let Some(&(alias, target)) = pending.last() {
            let is_open = |alias| !self.addresses.aliases.contains_key(&alias);
            let open = |other| match self.module.global(other)?.kind {
                GlobalKind::Alias(target) if is_open(other) => Some((other, target)),
                _ => None,
            };
            if !is_open(alias) {
                pending.pop();
                continue;
            }
            let waiting = pending.len();
            pending.extend(globals_in(ctx, [target]).into_iter().filter_map(open));
            if pending.len() == waiting {
                let address = self.constant(ctx, target).map(|value| value[0].bits).map_err(|halt| halt.0);
                self.addresses.aliases.insert(alias, address);
            }
        }
        self.addresses.aliases[&id].clone().map_err(|end| Box::new(super::Halt(end)))
    }

    /// What a `blockaddress` comes to.
    pub(super) fn label_address(&mut self, ctx: &Context, function: GlobalId, label: Name) -> ExecResult<u64> {
        self.address(ctx, function)?;
        let labels = self.addresses.labels.entry(function).or_insert_with(|| {
            let body = self.module.body(function).into_iter();
            body.flat_map(|body| body.layout.iter().map(|&block| (body[block].name, block))).collect()
        });
        Ok(labels.get(&label).copied().and_then(|block| self.block_address(function, block)).unwrap_or(0))
    }

    /// The address of a block, once its function has one.
    pub(super) fn block_address(&self, function: GlobalId, block: BlockId) -> Option<u64> {
        self.addresses.globals.get(&function).map(|address| address + 1 + block.index() as u64)
    }

    pub(super) fn initialise(
        &mut self,
        ctx: &Context,
        (object, offset): ObjectOffset,
        constant: ConstId,
    ) -> ExecResult {
        let ty = ctx.constants[constant].ty;
        match ctx.constants[constant].kind {
            ConstKind::Zero => {}
            ConstKind::Bytes(bytes) => self.memory.objects[object].write(offset, &ctx.symbols[bytes]),
            kind @ (ConstKind::Undef | ConstKind::Poison) => {
                let len = self.layouts.layout.size(&ctx.types, ty).map_or(0, |size| size.stored());
                let made = self.memory.objects[object].made;
                let origin = if kind == ConstKind::Poison { made.because(Cause::Poison) } else { made };
                self.fill_at((object, offset), Scalar { bits: 0, unknown: 0xff, origin }, len)?;
            }
            ConstKind::Aggregate(_) if ctx.types.is_aggregate(ty) => {
                for (index, &member) in ctx.constants.operands(constant).iter().enumerate() {
                    let start = self.layouts.member(ctx, ty, index)?.1;
                    self.initialise(ctx, (object, offset + start as usize), member)?;
                }
            }
            _ => {
                let value = self.constant(ctx, constant)?;
                self.write(ctx, (object, offset), (ty, &value))?;
            }
        }
        Ok(())
    }

    /// The functions in one of the [`LISTS`], by priority.
    pub(super) fn listed_functions(&self, ctx: &Context, list: Option<GlobalId>) -> Vec<GlobalId> {
        let list = list.and_then(|id| self.module.global(id)?.variable()?.initializer);
        let entry = |&entry: &ConstId| match ctx.constants.operands(entry) {
            &[priority, function, ..] => Some((ctx.as_unsigned(priority.into())?, ctx.as_global(function.into())?)),
            _ => None,
        };
        let mut entries: Vec<_> =
            list.iter().flat_map(|&list| ctx.constants.operands(list)).filter_map(entry).collect();
        entries.sort_by_key(|entry| entry.0);
        entries.into_iter().map(|entry| entry.1).collect()
    }
}
