//! What a person sees of an interpreter that stands still.

use num_bigint::BigInt;
use phiddle_analysis::{Cfg, Dominators};
use phiddle_ir::{BlockId, Context, Detail, GlobalId, Opcode, Type, TypeId, Value, ValueKind};
use phiddle_text::spell_name;

use super::bytecode::CompiledFunction;
use super::{InstLocation, Interpreter};
use crate::memory::{Kind, Object};
use crate::semantics::{Number, float};
use crate::value::taint_of;
use crate::{Cause, Scalar};

/// How many members of a value, bytes of an object, and objects are shown.
const MEMBERS_SHOWN: usize = 16;
const BYTES_SHOWN: usize = 48;
const OBJECTS_SHOWN: usize = 60;
/// The largest object that is searched for the zeros at its end.
const BYTES_SEARCHED: usize = 1 << 16;

/// An edge of a function's graph, with what a run did there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeCount {
    /// Its source.
    pub from: BlockId,
    /// Its target.
    pub to: BlockId,
    /// How often it was taken.
    pub count: u64,
    /// Whether control has just come along it.
    pub is_latest: bool,
}

impl Interpreter {
    /// The next instruction, or the one at which the run ended; and then the calls that led there.
    pub fn stack(&self) -> impl Iterator<Item = InstLocation> + '_ {
        [self.pc]
            .into_iter()
            .chain(self.frames.iter().rev().map(|frame| frame.caller))
            .filter_map(|pc| self.location_at(pc))
    }

    /// A function's edges, in the order of its blocks and their successors. One that never ran has none.
    pub fn edges(&self, function: GlobalId) -> Vec<EdgeCount> {
        let Some(function) = self.code.positions[function].map(|position| &self.code.functions[position as usize])
        else {
            return Vec::new();
        };
        let body = &*function.body;
        let pairs = body.layout.iter().flat_map(|&from| body.successors(from).map(move |to| (from, to)));
        let first = self.code.sites[function.ops.start as usize].edge;
        let edge = |((from, to), index): (_, u32)| EdgeCount {
            from,
            to,
            count: self.code.jumps[index as usize].count,
            is_latest: index == self.jumped.1,
        };
        pairs.zip(first..).map(edge).collect()
    }

    /// Whether the run has called `function`.
    pub fn has_entered(&self, function: GlobalId) -> bool {
        self.code.positions[function].is_some()
    }

    /// The low 64 bits that a parameter or a result of `function` last had, unless some were unknown. They are
    /// meaningful only if it has been computed, in a run with [`Options::is_watched`](super::Options::is_watched).
    pub fn get_last_bits(&self, function: GlobalId, value: Value) -> Option<u64> {
        let function = &self.code.functions[self.code.positions[function]? as usize];
        let slot = match value.kind() {
            ValueKind::Param(index) => *function.params.get(index)?,
            ValueKind::Inst(inst) if !function.locals.contains(inst) => function.results[inst],
            _ => return None,
        };
        self.slots.get(slot as usize).filter(|scalar| scalar.unknown == 0).map(|scalar| scalar.bits)
    }

    fn current(&self) -> Option<(&CompiledFunction, InstLocation)> {
        Some((&self.code.functions[self.frames.last()?.function as usize], self.location_at(self.pc)?))
    }

    /// The parameters and results that have a value at the current instruction, in order.
    pub fn values(&mut self, ctx: &Context) -> Vec<(Value, String)> {
        self.values_among(ctx, &|_| true)
    }

    /// Those of [`Self::values`] whose first slot is wanted.
    pub(super) fn values_among(&mut self, ctx: &Context, is_wanted: &dyn Fn(u32) -> bool) -> Vec<(Value, String)> {
        let Some((function, place)) = self.current() else { return Vec::new() };
        let (body, here) = (function.body.clone(), function.body[place.inst].block);
        let dominators = Dominators::new(&Cfg::new(&body));
        let earlier = body
            .layout
            .iter()
            .filter(|&&block| dominators.dominates(block, here))
            .flat_map(|&block| body[block].insts.iter().take_while(|&&inst| inst != place.inst));
        let results = earlier
            .filter(|&&inst| body[inst].ty != TypeId::VOID)
            .map(|&inst| (Value::from(inst), function.results[inst], function.locals.contains(inst)));
        let found: Vec<_> = function
            .params
            .iter()
            .enumerate()
            .map(|(index, &slot)| (Value::param(index), slot, false))
            .chain(results)
            .filter(|found| is_wanted(found.1))
            .collect();
        let shown = |(value, slot, is_local): (Value, u32, bool)| {
            let held = value
                .as_inst()
                .and_then(|inst| if let Detail::Alloca { ty, .. } = body[inst].detail { Some(ty) } else { None });
            let ty = held.filter(|_| is_local).unwrap_or(body.type_of(ctx, value));
            let scalars = self.slots[slot as usize..][..self.layouts.of(ctx, ty).ok()?.scalars].to_vec();
            let text = match held {
                Some(ty) if !is_local => self.content(ctx, self.memory.id_at(scalars[0].bits), Some(ty)),
                _ => self.show(ctx, ty, &scalars),
            };
            Some((value, if held.is_some() { format!("holds {text}") } else { text }))
        };
        found.into_iter().filter_map(shown).collect()
    }

    /// The memory that is alive, each object with its name and its content: the callers' stack, the heap, and the
    /// variables among the globals. [`Self::values`] has what the current function's own `alloca`s hold.
    pub fn objects(&mut self, ctx: &Context) -> Vec<(String, String)> {
        let rank = |object: &Object| match object.kind {
            Kind::Runtime("an argument") => Some(0),
            Kind::Heap => Some(1),
            Kind::Global(_) if !object.is_constant => Some(2),
            _ => None,
        };
        let mut others: Vec<_> = self
            .memory
            .objects
            .iter()
            .enumerate()
            .filter_map(|(id, object)| Some((rank(object).filter(|_| object.is_alive)?, id)))
            .collect();
        others.sort_unstable();
        let callers = &self.stack[..self.frames.last().map_or(0, |frame| frame.first_object)];
        let on_stack =
            callers.iter().rev().copied().filter(|&id| self.memory.objects[id].is_alive).take(OBJECTS_SHOWN / 2);
        let ids: Vec<usize> = on_stack.chain(others.into_iter().map(|other| other.1)).take(OBJECTS_SHOWN).collect();
        let row = |id: usize| {
            let object = &self.memory.objects[id];
            let ty = match (object.kind, self.maker(object).map(|maker| maker.detail)) {
                (Kind::Global(global), _) => self.module.global(global).map(|global| global.ty),
                (_, Some(Detail::Alloca { ty, .. })) => Some(ty),
                _ => None,
            };
            (self.object_name(ctx, object).replace('`', ""), self.content(ctx, id, ty))
        };
        ids.into_iter().map(row).collect()
    }

    fn maker(&self, object: &Object) -> Option<&phiddle_ir::Inst> {
        let place = self.location_at(object.made.site())?;
        let body = self.module.body(place.function)?;
        // `llvm.lifetime.start` makes an `alloca` anew.
        let restarted =
            body.call(place.inst).filter(|_| object.kind == Kind::Stack).and_then(|call| call.args.last()?.as_inst());
        Some(&body[restarted.unwrap_or(place.inst)])
    }

    pub(super) fn object_name(&self, ctx: &Context, object: &Object) -> String {
        match object.kind {
            Kind::Global(id) | Kind::Function(id) | Kind::External(id) => format!("`{}`", self.global_name(ctx, id)),
            Kind::Stack => match self.maker(object).filter(|maker| maker.op == Opcode::Alloca) {
                Some(alloca) => format!("`{}`", spell_name(ctx, "%", alloca.name)),
                None => "a copy of an argument".into(),
            },
            Kind::Heap => format!("heap block {}", self.memory.id_at(object.start)),
            Kind::Runtime(name) => name.into(),
            Kind::Nothing => "nothing".into(),
        }
    }

    /// What an object holds: as a value if its type is known and fills it, and else as bytes.
    fn content(&mut self, ctx: &Context, id: usize, ty: Option<TypeId>) -> String {
        let size = self.memory.objects[id].bits.len();
        let typed = ty.filter(|&ty| size <= 1 << 12 && self.layouts.stride(ctx, ty) == Ok(size as u64));
        if let Some((ty, shape)) = typed.and_then(|ty| Some((ty, self.layouts.of(ctx, ty).ok()?))) {
            return self.show(ctx, ty, &self.read((id, 0), &shape));
        }
        let object = &self.memory.objects[id];
        let byte =
            |at: usize| if object.byte(at).unknown == 0 { format!("{:02x}", object.bits[at]) } else { "??".into() };
        if !object.is_alive {
            return "nothing: its lifetime has ended".into();
        }
        let is_set = |&at: &usize| size > BYTES_SEARCHED || object.bits[at] != 0 || object.unknown[at] != 0;
        let used = (0..size).rfind(is_set).map_or(0, |last| (last + 1).next_multiple_of(4));
        let (shown, rest) = if used <= BYTES_SHOWN && used + 8 < size {
            (used, Some(format!("{}{} zero bytes", if used > 0 { "and " } else { "" }, size - used)))
        } else {
            (size.min(BYTES_SHOWN), (size > BYTES_SHOWN).then(|| format!("… ({size} bytes)")))
        };
        (0..shown).map(byte).chain(rest).collect::<Vec<_>>().join(" ")
    }

    /// A value, without its type.
    pub(super) fn show(&mut self, ctx: &Context, ty: TypeId, value: &[Scalar]) -> String {
        self.show_within(ctx, ty, value, 6)
    }

    fn show_within(&mut self, ctx: &Context, ty: TypeId, mut value: &[Scalar], depth: u32) -> String {
        let (open, close, len) = match ctx.types[ty] {
            Type::Array { len, .. } => ("[", "]", len as usize),
            Type::Vector { len, .. } => ("<", ">", len as usize),
            Type::Struct { .. } | Type::Named(_) => ("{", "}", ctx.types.contained(ty).len()),
            _ => return self.show_number(ctx, ty, value),
        };
        let (members, shown) =
            (ctx.types.contained(ty), if depth == 0 { 0 } else { len.min(MEMBERS_SHOWN >> (6 - depth).min(3)) });
        let mut parts = Vec::new();
        for member in (0..shown).map(|index| members[index.min(members.len() - 1)]) {
            let scalars = self.layouts.of(ctx, member).map_or(0, |shape| shape.scalars);
            parts.push(self.show_within(ctx, member, value.split_off(..scalars).unwrap_or_default(), depth - 1));
        }
        parts.extend((shown < len).then(|| "…".into()));
        format!("{open}{}{close}", parts.join(", "))
    }

    /// A number or a pointer, without its type.
    pub(crate) fn show_number(&self, ctx: &Context, ty: TypeId, value: &[Scalar]) -> String {
        let width = self.layouts.leaf(ctx, ty).map_or(0, |leaf| leaf.width);
        if let Some(taint) = taint_of(value) {
            let is_whole = value.iter().map(|limb| limb.unknown.count_ones()).sum::<u32>() == width;
            let word = match taint.cause() {
                Cause::Uninitialised => "uninitialised",
                Cause::Undef | Cause::Padding => "undef",
                _ => "poison",
            };
            return if is_whole { word.into() } else { format!("partly {word}") };
        }
        let bits = BigInt::from_limbs(value.iter().map(|limb| limb.bits));
        match ctx.types[ty] {
            Type::Byte(..=4096) => crate::literal::join_bytes(value).signed(width).to_string(),
            Type::Byte(_) => "a huge number".into(),
            Type::Int(1) => (value[0].bits == 1).to_string(),
            Type::Int(_) if bits.bits() > 4096 => "a huge number".into(),
            Type::Int(_) => bits.signed(width).to_string(),
            Type::Float(phiddle_ir::FloatKind::Float) => format!("{:?}", f32::from_bits(value[0].bits as u32)),
            Type::Float(phiddle_ir::FloatKind::DoubleDouble) => format!("{:?}", f64::from_bits(value[0].bits)),
            Type::Float(kind) => format!("{:?}", float::to_f64(kind, bits.try_into().unwrap_or(0))),
            Type::Ptr(_) => match (value[0].bits, &self.memory.objects[self.memory.find_owner(value[0].bits)]) {
                (0, _) => "null".into(),
                (address, object) if object.kind == Kind::Nothing => format!("{address:#x}"),
                (address, object) => {
                    let (name, offset) =
                        (self.object_name(ctx, object).replace('`', ""), address.wrapping_sub(object.start) as i64);
                    if offset == 0 { format!("→ {name}") } else { format!("→ {name} {offset:+}") }
                }
            },
            _ => "none".into(),
        }
    }
}
