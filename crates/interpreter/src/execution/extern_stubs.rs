//! A function by itself: stubs for what the module only declares, and all that its caller can see of a run.

use std::hash::BuildHasher;

use phiddle_ir::{AttrKind, Context, GlobalId, Inst, TypeId};
use phiddle_text::Printer;
use rustc_hash::FxBuildHasher;

use super::{ExecResult, Interpreter, Stream, Termination, halt};
use crate::memory::Kind;
use crate::semantics::Operand;
use crate::{Origin, Scalar};

/// The largest object whose bytes are listed.
const MAX_LISTED: u64 = 1 << 16;
/// How far a pointer may be from an object, and still be taken to come from it.
const MAX_ASTRAY: u64 = 1 << 30;

/// A call of a function that the module only declares.
#[derive(Clone, Debug)]
pub struct StubCall {
    /// The callee's name, with its `@`.
    pub callee: String,
    /// The arguments, with addresses in the form of [`Observation::result`].
    pub arguments: Vec<Scalar>,
    /// Whether the call or its callee has a memory attribute, which may let an optimiser delete or move it.
    pub may_be_elided: bool,
}

/// Stands for an address that an optimiser may replace with another, so it matches any value.
fn make_unspecified_address() -> Scalar {
    Scalar { bits: u64::MAX, unknown: u64::MAX, origin: Origin::default() }
}

/// What has been seen so far.
#[derive(Clone, Default)]
pub struct Observation {
    /// What the function returned. An address is given in a form that does not depend on where objects lie.
    pub result: Vec<Scalar>,
    /// Each call of a stub.
    pub calls: Vec<StubCall>,
    /// The bytes of each argument's buffer and of each variable, with its name.
    pub memory: Vec<(String, Vec<Scalar>)>,
    /// Whether the run took one of several ways that the program allows, as `freeze` and `malloc` do.
    pub has_chosen: bool,
    /// Whether undefined behaviour was put down to undefined bits, which the interpreter overestimates.
    pub blames_undef: bool,
}

/// Whether an optimiser may know what a function of this name does, so that no stub can take its place.
pub fn is_library_function(name: &str) -> bool {
    name.starts_with(['_', '?'])
        || name.starts_with("llvm.")
        || include_str!("library/known.txt").lines().skip(1).flat_map(str::split_whitespace).any(|known| known == name)
}

impl Interpreter {
    /// A value with any address in it made comparable between runs.
    pub(super) fn comparable(&self, ctx: &Context, (ty, value): Operand<'_>) -> Vec<Scalar> {
        let &[pointer] = value else { return value.to_vec() };
        let id = self.memory.id_at(pointer.bits);
        // A number that is read as a pointer may fall in the wide space around any object.
        let object = &self.memory.objects[id];
        let is_stray = object.kind == Kind::Nothing || pointer.bits.abs_diff(object.start) > object.size + MAX_ASTRAY;
        match self.label(ctx, id) {
            _ if !ctx.types.is_ptr(ty) || pointer.unknown != 0 || is_stray => vec![pointer],
            Some(label) if self.has_significant_address(id) => vec![Scalar::known(
                FxBuildHasher.hash_one(label).wrapping_add(pointer.bits.wrapping_sub(self.memory.objects[id].start)),
            )],
            _ => vec![make_unspecified_address()],
        }
    }

    /// Whether object `id` keeps its identity under optimisation. Local or `unnamed_addr` constants and functions may
    /// be merged or copied.
    fn has_significant_address(&self, id: usize) -> bool {
        let (Kind::Global(global) | Kind::Function(global)) = self.memory.objects[id].kind else { return true };
        self.module.global(global).is_none_or(|global| {
            let is_mutable = global.variable().is_some_and(|variable| !variable.is_constant);
            is_mutable || global.is_declaration() || !global.linkage.is_local() && global.unnamed_addr.is_none()
        })
    }

    /// Allocates `count` objects that nothing uses.
    pub(super) fn pad_addresses(&mut self, count: usize) -> ExecResult {
        (0..count).try_for_each(|_| self.allocate(0, 1, Kind::Runtime("padding")).map(drop))
    }

    /// The functions that the run has entered.
    pub fn get_executed_functions(&self) -> impl Iterator<Item = GlobalId> + '_ {
        self.code.functions.iter().map(|function| function.global)
    }

    /// The name of an object that outlives the run.
    fn label(&self, ctx: &Context, id: usize) -> Option<String> {
        match self.memory.objects[id].kind {
            Kind::Global(global) | Kind::Function(global) | Kind::External(global) => {
                Some(format!("`{}`", self.global_name(ctx, global)))
            }
            kind @ Kind::Runtime("an argument") => Some(format!(
                "buffer {}",
                self.memory.objects[..=id].iter().filter(|object| object.kind == kind).count()
            )),
            _ => None,
        }
    }

    /// Prints the call, and gives a small number that follows from the name and the integer arguments. Nothing for a
    /// function of the C library, or if the run has no stubs.
    pub(super) fn stand_in(
        &mut self,
        ctx: &Context,
        id: GlobalId,
        inst: &Inst,
        arguments: &[Operand<'_>],
    ) -> ExecResult<Option<Vec<Scalar>>> {
        if !self.options.has_stubs || is_library_function(&String::from_utf8_lossy(ctx.global_name(id))) {
            return Ok(None);
        }
        let (name, module) = (self.global_name(ctx, id), self.module.clone());
        let call = self.location_at(self.pc).and_then(|place| module.body(place.function)?.call(place.inst));
        if call.map(|call| call.site.ty) != module.global(id).map(|global| global.ty) {
            return Ok(None);
        }
        let sets = [call.map(|call| call.site.attrs.function).unwrap_or_default(), self.attrs_of(id).function];
        let has = |kind| sets.iter().any(|&set| module.function_attr(ctx, set, kind).is_some());
        let lists = [call.map(|call| call.site.attrs).unwrap_or_default(), self.attrs_of(id)];
        let is_byval =
            |index| lists.iter().any(|list| ctx.attr(ctx.param_attrs(list, index), AttrKind::ByVal).is_some());
        let get_value = |(index, &argument)| match is_byval(index) {
            true => vec![make_unspecified_address()],
            false => self.comparable(ctx, argument),
        };
        let values: Vec<_> = arguments.iter().enumerate().flat_map(get_value).collect();
        // Only integers count: an address or the payload of a NaN may differ between runs that are equivalent.
        let integers = arguments.iter().filter(|argument| ctx.types.is_int(ctx.types.scalar(argument.0)));
        let integers: Vec<_> = integers.flat_map(|argument| argument.1).map(|scalar| scalar.bits).collect();
        let seed = FxBuildHasher.hash_one((&name, integers)) >> 8;
        let shown: Vec<_> = arguments
            .iter()
            .map(|&(ty, value)| format!("{} {}", Printer::type_text(ctx, ty), self.show(ctx, ty, value)))
            .collect();
        self.print(Stream::Error, format!("call {name}({})\n", shown.join(", ")).as_bytes())?;
        // A call that promises anything about memory may be one that can be left out, or moved.
        let promises = [
            AttrKind::Memory,
            AttrKind::ReadNone,
            AttrKind::ReadOnly,
            AttrKind::WriteOnly,
            AttrKind::ArgMemOnly,
            AttrKind::InaccessibleMemOnly,
            AttrKind::InaccessibleMemOrArgMemOnly,
            AttrKind::AllocKind,
        ];
        let may_be_elided = promises.into_iter().any(has);
        self.observation.calls.push(StubCall { callee: name, arguments: values, may_be_elided });
        // The callee may answer to what is undefined as it likes, and one call's promises do not bind it in another.
        let own = |kind| module.function_attr(ctx, sets[0], kind).is_some();
        self.observation.has_chosen |= promises.into_iter().chain([AttrKind::NoReturn]).any(own)
            || inst.ty != TypeId::VOID && arguments.iter().flat_map(|argument| argument.1).any(|it| it.unknown != 0);
        if has(AttrKind::NoReturn) {
            return halt(Termination::Exited(0));
        }
        let number = if inst.ty == TypeId::VOID || ctx.types.is_int(ctx.types.scalar(inst.ty)) { seed % 4 } else { 0 };
        self.result(ctx, inst.ty, number).map(Some)
    }

    /// All that the caller can see, but for what was printed.
    pub fn observation(&self, ctx: &Context) -> Observation {
        let listed = |(id, object): (usize, &crate::memory::Object)| {
            let label = (object.is_alive && !object.is_constant && object.size <= MAX_LISTED)
                .then(|| self.label(ctx, id))??;
            let byte = |offset| object.byte(offset);
            let bytes = (0..object.size as usize).map(byte).map(|it| Scalar {
                bits: it.bits.into(),
                unknown: it.unknown.into(),
                origin: it.origin,
            });
            Some((label, bytes.collect()))
        };
        Observation {
            memory: self.memory.objects.iter().enumerate().filter_map(listed).collect(),
            ..self.observation.clone()
        }
    }
}
