//! What both functions share: their arguments, the objects in memory, and what those hold at the start.
//!
//! Objects have numbers. 0 is the one that null points into, and is empty. An object's size, address and content are
//! unknown functions of its number, with facts for the globals and variables that the functions name.

use std::cell::RefCell;

use phiddle_analysis::FunctionView;
use phiddle_ir::{AttrKind, Context, Global, GlobalId, GlobalKind, Linkage, MdId, Opcode, Symbol, TypeId};
use phiddle_text::Printer;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Encoded, Lane, lane_types, unsupported};
use crate::deadline::Deadline;
use crate::reasons::ProofError;
use crate::substitute::SubstitutionCache;
use crate::terms::{FALSE, Role, TRUE, Term, Terms};

pub(super) const BLOCK_BITS: u32 = 16;
/// The maximum width of a lane, in bits.
const MAX_WIDTH: u32 = 4096;

/// The kinds of objects, by the first number of each. A caller's own objects may have any number below `Escaped`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Global = 1,
    /// What a `noalias` parameter points into. Even if another pointer shares that, no run can tell.
    Unshared = 0x2000,
    /// A variable whose address others may learn.
    Escaped = 0x4000,
    /// A variable that only its function can reach.
    Private = 0x8000,
}

/// How many terms a pair of functions may take.
const MAX_TERMS: usize = 400_000;

const PER_KIND: usize = 0x1000;

/// What is known of an object.
#[derive(Clone, Copy, Default)]
pub(super) struct Object {
    pub size: Option<u64>,
    pub least_size: u64,
    pub align: u64,
    pub is_constant: bool,
}

pub(crate) struct SymbolicEnv<'a> {
    pub t: &'a Terms,
    /// The width of an address.
    pub word: u32,
    pub is_big_endian: bool,
    /// Whether arguments, the caller's memory and the results of calls may be `undef`.
    pub has_undef_inputs: bool,
    has_undef_arguments: bool,
    /// The role of the source's samples. With the target's, each use of `undef` mirrors the target's from the start.
    pub source_role: Role,
    /// Whether either function may have objects of its own. Otherwise no pointer points to one.
    pub has_local_objects: bool,
    /// Whether execution starts at a cut point, so that the function's own objects already have contents.
    pub(super) is_resumed: bool,
    /// Whether those objects may be outside their lifetimes at that cut point.
    pub(super) has_initial_lifetimes: bool,
    pub(super) source: FunctionView<'a>,
    /// The kind and the node of each attachment in the source.
    pub(super) source_tags: FxHashSet<(Symbol, MdId)>,
    pub(super) representatives: RefCell<SubstitutionCache>,
    deadline: Deadline<'a>,
    names: RefCell<FxHashMap<String, u32>>,
    objects: RefCell<FxHashMap<Term, Object>>,
    placed: RefCell<FxHashSet<Term>>,
    facts: RefCell<Vec<Term>>,
}

fn has_absolute_address(ctx: &Context, global: &Global) -> bool {
    ctx.metadata.attachments(global.attachments).iter().any(|it| &ctx.symbols[it.kind] == b"absolute_symbol")
}

impl<'a> SymbolicEnv<'a> {
    pub fn new(
        t: &'a Terms,
        source: FunctionView<'a>,
        has_undef_inputs: bool,
        deadline: Deadline<'a>,
    ) -> Encoded<Self> {
        let layout = &source.module.info.data_layout;
        if layout.index_bits(0) != layout.pointer_bits(0) || !matches!(layout.pointer_bits(0), 16 | 32 | 64) {
            return unsupported("this data layout");
        }
        let attachments = |inst: phiddle_ir::InstId| source.ctx.metadata.attachments(source.body[inst].attachments);
        let source_tags = source.body.inst_ids().flat_map(attachments).map(|it| (it.kind, it.node)).collect();
        let (representatives, names, objects, placed, facts) = Default::default();
        let env = Self {
            t,
            word: layout.pointer_bits(0),
            is_big_endian: layout.big_endian,
            has_undef_inputs,
            has_undef_arguments: has_undef_inputs,
            source_role: Role::Source,
            has_local_objects: true,
            is_resumed: false,
            has_initial_lifetimes: false,
            source,
            source_tags,
            representatives,
            deadline,
            names,
            objects,
            placed,
            facts,
        };
        env.know(t.int(BLOCK_BITS, 0), Object { size: Some(0), ..Object::default() });
        Ok(env)
    }

    /// Makes execution start at a cut point. The function itself may have put `undef` in memory by then.
    pub fn set_resumed(&mut self, has_lifetimes: bool) {
        (self.is_resumed, self.has_undef_inputs, self.has_initial_lifetimes) = (true, true, has_lifetimes);
    }

    /// Whether the encoding has taken too much time or room. From then on work is cut short, and what it gives is
    /// wrong; so [`Self::check_budget`] must come before any use of that.
    pub fn is_spent(&self) -> bool {
        self.t.count() > MAX_TERMS || self.deadline.has_passed()
    }

    pub fn check_budget(&self) -> Encoded<()> {
        match self.is_spent() {
            false => Ok(()),
            true if self.t.count() > MAX_TERMS => unsupported("functions of this size"),
            true => Err(ProofError::EncodingTimeout),
        }
    }

    pub fn facts(&self) -> Term {
        // Facts about objects matter only if some formula asks about one.
        if self.placed.borrow().is_empty() { TRUE } else { self.t.all(self.facts.borrow().iter().copied()) }
    }

    fn know(&self, block: Term, object: Object) {
        let t = self.t;
        let size = t.resized(t.unknown("size", self.word - 1, &[block]), self.word, false);
        let is_aligned =
            t.is(t.with(Opcode::And, t.unknown("address", self.word, &[block]), object.align.max(1) - 1), 0);
        let fits =
            object.size.map_or(t.not(t.below(size, t.int(self.word, object.least_size))), |bytes| t.is(size, bytes));
        let is_constant = t.is(t.unknown("constant", 1, &[block]), u8::from(object.is_constant));
        self.facts.borrow_mut().extend([is_aligned, fits, is_constant, t.unknown("lasting", 1, &[block])]);
        self.objects.borrow_mut().insert(block, object);
    }

    /// A pointer to the start of the object with this name.
    pub(super) fn object(&self, kind: Kind, name: &str, object: Option<Object>) -> Encoded<Term> {
        let next = self.names.borrow().len();
        let number = *self.names.borrow_mut().entry(format!("{} {name}", kind as u32)).or_insert(next as u32);
        // An object must fit in the address space, or the facts about it could not hold.
        if next >= PER_KIND
            || object.is_some_and(|it| it.size.unwrap_or(it.least_size).max(it.align) >> (self.word - 2) > 0)
        {
            return unsupported("so many objects, or such large ones");
        }
        let block = self.t.int(BLOCK_BITS, kind as u32 + number);
        object.into_iter().filter(|_| number as usize == next).for_each(|object| self.know(block, object));
        Ok(self.t.join(block, self.t.int(self.word, 0)))
    }

    pub(super) fn global(&self, scope: FunctionView<'_>, id: GlobalId) -> Encoded<Term> {
        let global = scope.module.global(id);
        let object = match global.map(|global| (global, &global.kind)) {
            Some((global, _)) if global.linkage == Linkage::ExternWeak => return unsupported("weak declarations"),
            Some((global, _)) if has_absolute_address(scope.ctx, global) => return unsupported("`!absolute_symbol`"),
            Some((_, GlobalKind::Alias(_) | GlobalKind::IFunc(_))) => return unsupported("aliases"),
            Some((global, GlobalKind::Variable(variable))) => {
                let (least_size, natural) = scope.size(global.ty).map_or((0, 1), |size| (size.stride(), size.align));
                let size = (!global.is_declaration()
                    && !scope.is_interposable(global)
                    && global.linkage != Linkage::Appending)
                    .then_some(least_size);
                Object {
                    size,
                    least_size,
                    align: global.align.map_or(natural, |it| it.bytes()),
                    is_constant: variable.is_constant,
                }
            }
            Some((_, GlobalKind::Function(_))) => Object { is_constant: true, ..Object::default() },
            _ => return unsupported("this global"),
        };
        self.object(Kind::Global, &phiddle_text::spell_name(scope.ctx, "@", scope.ctx.global_names[id]), Some(object))
    }

    pub(super) fn block(&self, pointer: Term) -> Term {
        self.t.slice(pointer, self.word, BLOCK_BITS)
    }

    pub(super) fn offset(&self, pointer: Term) -> Term {
        self.t.slice(pointer, 0, self.word)
    }

    /// Whether an object is a variable of the function; with `Kind::Private`, one that no other can reach.
    pub(super) fn is_at_least(&self, kind: Kind, block: Term) -> Term {
        let start = (kind as u32).trailing_zeros();
        self.t.not(self.t.is(self.t.slice(block, start, BLOCK_BITS - start), 0))
    }

    fn known(&self, block: Term) -> Option<Object> {
        self.objects.borrow().get(&block).copied()
    }

    /// An object's size. It lies wholly inside the address space, and only the null object at 0.
    pub(super) fn size(&self, block: Term) -> Term {
        let t = self.t;
        let own = self.known(block).and_then(|object| object.size).map(|bytes| t.int(self.word, bytes));
        let size = own.unwrap_or_else(|| t.resized(t.unknown("size", self.word - 1, &[block]), self.word, false));
        if self.placed.borrow_mut().insert(block) {
            let start = t.unknown("address", self.word, &[block]);
            let wraps = t.below(t.apply(Opcode::Add, start, size), start);
            self.facts.borrow_mut().extend([t.not(wraps), t.equal(t.is(start, 0), t.is(block, 0))]);
        }
        size
    }

    pub(super) fn address(&self, pointer: Term) -> Term {
        let (t, block) = (self.t, self.block(pointer));
        self.size(block);
        let start = t.choose(t.is(block, 0), t.int(self.word, 0), t.unknown("address", self.word, &[block]));
        t.apply(Opcode::Add, start, self.offset(pointer))
    }

    pub(super) fn is_aligned(&self, pointer: Term, align: u64) -> Term {
        let Some(bits @ 1..) = align.checked_ilog2() else { return TRUE };
        let is_known = self.known(self.block(pointer)).is_some_and(|object| object.align >= align);
        self.t.is(
            self.t.slice(if is_known { self.offset(pointer) } else { self.address(pointer) }, 0, bits.min(self.word)),
            0,
        )
    }

    pub(super) fn is_constant(&self, block: Term) -> Term {
        self.known(block)
            .map_or_else(|| self.t.unknown("constant", 1, &[block]), |it| if it.is_constant { TRUE } else { FALSE })
    }

    /// Whether no call can free an object.
    pub(super) fn is_lasting(&self, block: Term) -> Term {
        self.known(block).map_or_else(|| self.t.unknown("lasting", 1, &[block]), |_| TRUE)
    }

    /// A lane about which nothing is known. If it is a pointer, it is to no object of the kind `kind_limit` or a later
    /// one. With a `role`, it is an input of that side, which may be `undef`.
    pub(super) fn any_lane(
        &self,
        role: Option<Role>,
        name: &str,
        (ty, width): (TypeId, u32),
        operands: &[Term],
        kind_limit: Kind,
    ) -> Lane {
        let t = self.t;
        let kind_limit =
            if kind_limit == Kind::Private && !self.has_local_objects { Kind::Escaped } else { kind_limit };
        let free = if ty == TypeId::PTR { self.word + (kind_limit as u32).trailing_zeros() } else { width };
        let unknown = t.unknown(name, free + 1, operands);
        let bits = t.slice(unknown, 0, free);
        let bits = role.map_or(bits, |role| self.sample_input(role, bits));
        Lane { bits: t.resized(bits, width, false), poison: t.slice(unknown, free, 1), undef: FALSE }
    }

    /// As [`Self::any_lane`], for each lane of a type.
    pub(super) fn any_value(
        &self,
        role: Option<Role>,
        name: &str,
        (ctx, ty): (&Context, TypeId),
        operands: &[Term],
        kind_limit: Kind,
    ) -> Encoded<Vec<Lane>> {
        let lanes = lane_types(ctx, ty).unwrap_or_default().into_iter().zip(self.widths(ctx, ty)?).enumerate();
        let make_lane = |(index, lane)| self.any_lane(role, &format!("{name} {index}"), lane, operands, kind_limit);
        Ok(lanes.map(make_lane).collect())
    }

    /// The arguments, as the side with `role` sees them.
    pub fn arguments(&self, role: Role) -> Encoded<Vec<Vec<Lane>>> {
        let (t, source) = (self.t, self.source);
        let argument = |(index, param): (usize, &phiddle_ir::Param)| {
            let (name, has) = (format!("argument {index}"), |kind| source.param_attr(index, kind).is_some());
            // The source is undefined for any other argument, so those need no samples.
            let is_well_defined = has(AttrKind::NoUndef) || has(AttrKind::Dereferenceable);
            let role = (self.has_undef_arguments && !is_well_defined).then_some(role);
            let mut lanes = self.any_value(role, &name, (source.ctx, param.ty), &[], Kind::Unshared)?;
            if param.ty == TypeId::PTR && has(AttrKind::NoAlias) {
                let (own, given) = (self.block(self.object(Kind::Unshared, &name, None)?), lanes[0].bits);
                lanes[0].bits =
                    t.join(t.choose(t.is(self.block(given), 0), self.block(given), own), self.offset(given));
            }
            Ok(lanes)
        };
        source.body.params.iter().enumerate().map(argument).collect()
    }

    /// The width of each lane.
    pub(super) fn widths(&self, ctx: &Context, ty: TypeId) -> Encoded<Vec<u32>> {
        let width = |lane| {
            if lane == TypeId::PTR {
                Some(BLOCK_BITS + self.word)
            } else {
                ctx.types.scalar_bits(lane).filter(|&it| it <= MAX_WIDTH)
            }
        };
        let widths = lane_types(ctx, ty).and_then(|lanes| lanes.into_iter().map(width).collect());
        widths.map_or_else(|| unsupported(&format!("the type `{}`", Printer::type_text(ctx, ty))), Ok)
    }
}
