//! Checks each memory access against the attributes of the calls in progress: `noalias`, `readonly`, `readnone`,
//! `writeonly` and `memory(...)`.
//!
//! A call with such attributes gives each pointer argument a [`Borrow`], which the pointers derived from it name in their
//! [`Provenance`]. Tags live in slots only. A tagged pointer that is stored or converted to an integer *escapes*: from
//! then on an untagged pointer may or may not be based on that argument, and no violation is reported that depends on
//! which. LLVM's capture tracking reasons in the same way.

mod byte_set;
mod report;
pub(crate) mod tbaa;

use phiddle_analysis::MemoryEffects;

use self::byte_set::ByteSets;
use crate::memory::{Kind, Memory, Object};
use crate::provenance::Provenance;
use crate::{Origin, Scalar};

const READ: u8 = MemoryEffects::READ;
const WRITE: u8 = MemoryEffects::WRITE;

/// How many nested `noalias` borrows of one object are checked. Each access to the object visits them all.
const MAX_NOALIAS_DEPTH: u8 = 8;

/// What the attributes of a call say about one pointer argument.
#[derive(Clone, Copy)]
pub(super) struct PointerAttrs {
    /// The position of the pointer among the scalars of the arguments.
    pub scalar_index: usize,
    /// The accesses that are permitted through it, as a mask of [`MemoryEffects::READ`] and [`MemoryEffects::WRITE`].
    pub access: u8,
    pub is_noalias: bool,
}

/// A pointer argument of a call in progress.
#[derive(Clone)]
struct Borrow {
    /// The provenance of the pointer that the caller passed, and the one that the callee has.
    parent: Provenance,
    own: Provenance,
    /// The index of its [`Activation`], and of the object that it points into.
    activation: u32,
    object: usize,
    has_escaped: bool,
    /// A bit for each `noalias` borrow of the object, by its depth: those that this pointer is based on, and those that
    /// it is known not to be based on.
    based_on: u8,
    not_based_on: u8,
    /// If it is `noalias`: its depth among such borrows of the object, and the index of the next outer one.
    noalias: Option<(u8, u32)>,
    /// If it is `noalias`: the bytes read and written through it, and then those read and written otherwise.
    accessed: ByteSets<4>,
}

/// A call in progress that has attributes to check.
#[derive(Clone)]
struct Activation {
    /// The number of frames while the callee runs.
    depth: usize,
    call: Origin,
    first_borrow: u32,
    has_escaped_argument: bool,
    /// What to restore when it returns.
    outer: Restrictions,
}

/// For each restriction on memory other than `argmem`: 0, or one more than the index of the innermost activation that
/// imposes it.
#[derive(Clone, Copy, Default)]
struct Restrictions {
    no_read: u32,
    no_write: u32,
    write_only: u32,
    no_output: u32,
}

/// Why an access is not permitted.
#[derive(Clone, Copy)]
pub(super) enum Violation {
    /// The attributes of the borrow with this index, or of an outer one, exclude it.
    Argument(u32),
    /// The `memory` attribute of this call excludes it.
    Effects(Origin),
    /// It conflicts with an earlier access, given a `noalias` argument of this call.
    NoAlias(Origin),
}

/// The bytes of an access: an object's index, an offset into it, and a length.
pub(super) type Extent = (usize, usize, usize);

#[derive(Clone, Default)]
pub(super) struct Monitor {
    /// Whether a provenance or a `!tbaa` tag may exist. Until then the inner loop ignores both.
    pub is_enabled: bool,
    pub tbaa: tbaa::TypeTable,
    /// The borrow with the index `n` is at position `n - 1`.
    borrows: Vec<Borrow>,
    activations: Vec<Activation>,
    restrictions: Restrictions,
    /// The bytes that have been written under a write-only restriction.
    written: ByteSets<1>,
    /// The bytes that all [`ByteSets`] take, and how many they may take before the memory limit is checked again.
    log_size: u64,
    log_budget: u64,
}

/// The [`Provenance`] flags that permit only the accesses in the mask `access`.
fn get_restriction_flags(access: u8) -> u64 {
    match access {
        0 => Provenance::NO_READ | Provenance::NO_WRITE,
        READ => Provenance::NO_WRITE,
        WRITE => Provenance::WRITE_ONLY,
        _ => 0,
    }
}

/// Whether `memory(...)` and the attributes of parameters do not apply to `object`: it is constant, or the library's.
fn is_unrestricted(object: &Object) -> bool {
    object.is_constant || matches!(object.kind, Kind::Runtime(name) if name != "an argument")
}

impl Monitor {
    /// About how many bytes it takes.
    pub fn get_size(&self) -> u64 {
        (self.borrows.len() * size_of::<Borrow>() + self.activations.len() * size_of::<Activation>()) as u64
            + self.log_size
    }

    fn get_borrow(&self, index: u32) -> Option<&Borrow> {
        self.borrows.get((index as usize).wrapping_sub(1))
    }

    /// Starts to check the call `call`, whose callee is frame number `depth`, and tags the pointers in `arguments`.
    pub fn enter_call(
        &mut self,
        (call, depth): (Origin, usize),
        (effects, pointers): (MemoryEffects, &[PointerAttrs]),
        arguments: &mut [Scalar],
        memory: &mut Memory,
    ) {
        let (activation, first_borrow) = (self.activations.len() as u32, self.borrows.len() as u32 + 1);
        for attrs in pointers {
            let pointer = &mut arguments[attrs.scalar_index];
            let (parent, id) = (pointer.get_provenance(), memory.id_at(pointer.bits));
            if pointer.unknown != 0 || id == 0 {
                continue;
            }
            let object = &mut memory.objects[id];
            let index = self.borrows.len() as u32 + 1;
            let flags = self.get_effective_flags(parent, object) | get_restriction_flags(attrs.access);
            let (based_on, not_based_on) = self.get_relations(parent, id, object);
            let outer = object.noalias_borrow;
            let level = self.get_borrow(outer).and_then(|outer| outer.noalias).map_or(0, |outer| outer.0 + 1);
            let noalias = (attrs.is_noalias && level < MAX_NOALIAS_DEPTH).then_some((level, outer));
            object.noalias_borrow = if noalias.is_some() { index } else { outer };
            let own = Provenance::new_tagged(index, flags);
            let (based_on, accessed) = (based_on | noalias.map_or(0, |_| 1 << level), ByteSets::default());
            self.borrows.push(Borrow {
                parent,
                own,
                activation,
                object: id,
                has_escaped: false,
                based_on,
                not_based_on,
                noalias,
                accessed,
            });
            *pointer = pointer.with_provenance(own);
        }
        // No argument is based on a `noalias` argument of the same call.
        let own = &mut self.borrows[first_borrow as usize - 1..];
        for position in 0..own.len() {
            if let (Some((level, _)), object) = (own[position].noalias, own[position].object) {
                let siblings = own.iter_mut().enumerate().filter(|it| it.0 != position && it.1.object == object);
                siblings.for_each(|(_, sibling)| sibling.not_based_on |= 1 << level);
            }
        }
        let (outer, access) = (self.restrictions, effects.default_access());
        let impose = |applies: bool, outer: u32| if applies { activation + 1 } else { outer };
        self.restrictions = Restrictions {
            no_read: impose(access == 0, outer.no_read),
            no_write: impose(access & WRITE == 0, outer.no_write),
            write_only: impose(access == WRITE, outer.write_only),
            no_output: impose((access | effects.inaccessible_access()) & WRITE == 0, outer.no_output),
        };
        self.activations.push(Activation { depth, call, first_borrow, has_escaped_argument: false, outer });
        self.is_enabled = true;
    }

    /// Ends the checks of the call whose callee is frame number `depth`, and removes its tags from `result`.
    #[inline]
    pub fn leave_call(&mut self, depth: usize, result: &mut [Scalar], memory: &mut Memory) {
        let Some(activation) = self.activations.pop_if(|activation| activation.depth == depth) else { return };
        for scalar in result {
            let index = scalar.get_provenance().get_borrow();
            if let Some(borrow) = self.get_borrow(index).filter(|_| index >= activation.first_borrow) {
                *scalar = scalar.with_provenance(borrow.parent);
            }
        }
        while self.borrows.len() >= activation.first_borrow as usize
            && let Some(borrow) = self.borrows.pop()
        {
            let innermost = &mut memory.objects[borrow.object].noalias_borrow;
            if let Some((_, outer)) = borrow.noalias.filter(|_| *innermost as usize == self.borrows.len() + 1) {
                *innermost = outer;
            }
            self.log_size -= borrow.accessed.get_size();
        }
        self.restrictions = activation.outer;
        if self.activations.is_empty() {
            self.log_size -= std::mem::take(&mut self.written).get_size();
        }
    }

    /// Records that a pointer with `provenance` has gone where tags do not follow.
    #[inline]
    pub fn mark_escaped(&mut self, mut provenance: Provenance) {
        while let Some(borrow) = self.borrows.get_mut((provenance.get_borrow() as usize).wrapping_sub(1))
            && !std::mem::replace(&mut borrow.has_escaped, true)
        {
            self.activations[borrow.activation as usize].has_escaped_argument = true;
            provenance = borrow.parent;
        }
    }

    /// The call that imposes `restriction`, if that applies to an access to `object` through a pointer with `provenance`.
    #[inline]
    fn find_restricting_call(&self, restriction: u32, provenance: Provenance, object: &Object) -> Option<Origin> {
        let activation = self.activations.get((restriction as usize).wrapping_sub(1))?;
        let is_local = matches!(object.kind, Kind::Stack | Kind::Heap) && object.made.step() >= activation.call.step();
        let may_be_argument = provenance.get_borrow() >= activation.first_borrow || activation.has_escaped_argument;
        (!(is_local || may_be_argument)).then_some(activation.call)
    }

    /// The restrictions on a pointer into `object`: its own, and those of the `memory` attributes in force.
    #[inline]
    fn get_effective_flags(&self, provenance: Provenance, object: &Object) -> u64 {
        let Restrictions { no_read, no_write, write_only, .. } = self.restrictions;
        let select =
            |restriction, flag| self.find_restricting_call(restriction, provenance, object).map_or(0, |_| flag);
        provenance.get_flags(Provenance::NO_READ | Provenance::NO_WRITE | Provenance::WRITE_ONLY)
            | select(no_read, Provenance::NO_READ)
            | select(no_write, Provenance::NO_WRITE)
            | select(write_only, Provenance::WRITE_ONLY)
    }

    /// [`Borrow::based_on`] and [`Borrow::not_based_on`] for a pointer with `provenance` into the object `id`.
    fn get_relations(&self, provenance: Provenance, id: usize, object: &Object) -> (u8, u8) {
        let (based_on, mut not_based_on) = match self.get_borrow(provenance.get_borrow()) {
            Some(borrow) if borrow.object != id => return (0, 0),
            Some(borrow) => (borrow.based_on, borrow.not_based_on),
            None => (0, 0),
        };
        let mut index = object.noalias_borrow;
        while let Some(&Borrow { noalias: Some((level, outer)), has_escaped, .. }) = self.get_borrow(index) {
            not_based_on |= u8::from(!has_escaped) << level & !based_on;
            index = outer;
        }
        (based_on, not_based_on)
    }

    /// Checks and logs an access for the inner loop. False if it needs the general path.
    #[inline(always)]
    pub fn permits<const WRITES: bool>(&mut self, provenance: Provenance, object: &Object, extent: Extent) -> bool {
        self.is_unchecked(provenance, object, WRITES) || self.try_access(provenance, object, extent, WRITES)
    }

    /// Whether an access certainly needs no call of [`Self::check_access`].
    #[inline(always)]
    fn is_unchecked(&self, provenance: Provenance, object: &Object, writes: bool) -> bool {
        let (flag, restriction) = match writes {
            true => (Provenance::NO_WRITE, self.restrictions.no_write),
            false => (Provenance::NO_READ, self.restrictions.no_read),
        };
        let restriction = restriction | self.restrictions.write_only;
        let is_argument = || self.activations.last().is_some_and(|it| provenance.get_borrow() >= it.first_borrow);
        provenance.get_flags(flag | Provenance::WRITE_ONLY | Provenance::STRAY) | u64::from(object.noalias_borrow) == 0
            && (restriction == 0 || is_argument())
    }

    #[inline(never)]
    fn try_access(&mut self, provenance: Provenance, object: &Object, extent: Extent, writes: bool) -> bool {
        provenance.get_stray_object().is_none()
            && self.log_size <= self.log_budget
            && (writes || self.find_unwritten(provenance, object, extent).next().is_none())
            && self.check_access(provenance, object, extent, writes).is_ok()
    }

    /// Lets the inner loop log more accesses. The caller has checked the memory limit.
    pub fn renew_log_budget(&mut self) {
        self.log_budget = self.log_size + (1 << 16);
    }

    /// Checks and logs an access that is within the bounds of `object`.
    pub fn check_access(
        &mut self,
        provenance: Provenance,
        object: &Object,
        extent: Extent,
        writes: bool,
    ) -> Result<(), Violation> {
        if is_unrestricted(object) {
            return Ok(());
        }
        let (flag, restriction) = match writes {
            true => (Provenance::NO_WRITE, self.restrictions.no_write),
            false => (Provenance::NO_READ, self.restrictions.no_read),
        };
        if provenance.get_flags(flag) != 0 {
            return Err(Violation::Argument(provenance.get_borrow()));
        }
        if let Some(call) = self.find_restricting_call(restriction, provenance, object) {
            return Err(Violation::Effects(call));
        }
        if writes && (provenance.get_flags(Provenance::WRITE_ONLY) != 0 || self.restrictions.write_only != 0) {
            self.log_size += self.written.insert(extent, 0, &[]).0;
        }
        let ((based_on, not_based_on), mut index) =
            (self.get_relations(provenance, extent.0, object), object.noalias_borrow);
        while let Some(borrow) = self.borrows.get_mut((index as usize).wrapping_sub(1))
            && let Some((level, outer)) = borrow.noalias
        {
            if (based_on | not_based_on) >> level & 1 == 1 {
                let (own, other) = if based_on >> level & 1 == 1 { (0, 2) } else { (2, 0) };
                let conflicting = &[other + 1, other][..1 + usize::from(writes)];
                let (growth, has_conflict) = borrow.accessed.insert(extent, own + usize::from(writes), conflicting);
                self.log_size += growth;
                if has_conflict {
                    return Err(Violation::NoAlias(self.activations[borrow.activation as usize].call));
                }
            }
            index = outer;
        }
        Ok(())
    }

    /// The offsets in `extent` that read as poison, because a write-only call has not written them yet.
    pub fn find_unwritten(
        &self,
        provenance: Provenance,
        object: &Object,
        (id, offset, len): Extent,
    ) -> impl Iterator<Item = usize> {
        let applies = self.get_effective_flags(provenance, object) & Provenance::WRITE_ONLY != 0
            && !is_unrestricted(object)
            && !self.get_borrow(provenance.get_borrow()).is_some_and(|borrow| self.has_escaped_ancestor(borrow));
        (offset..offset + if applies { len } else { 0 }).filter(move |&byte| !self.written.contains(id, byte, 0))
    }

    /// Whether the outermost write-only pointer that `borrow` is derived from has escaped, so that writes are unlogged.
    fn has_escaped_ancestor<'a>(&'a self, mut borrow: &'a Borrow) -> bool {
        for _ in 0..MAX_NOALIAS_DEPTH {
            match self.get_borrow(borrow.parent.get_borrow()) {
                Some(parent) if parent.own.get_flags(Provenance::WRITE_ONLY) != 0 => borrow = parent,
                _ => return borrow.has_escaped,
            }
        }
        true
    }

    /// The innermost call in progress whose `memory` attribute excludes output.
    pub fn find_call_without_output(&self) -> Option<Origin> {
        self.activations.get((self.restrictions.no_output as usize).wrapping_sub(1)).map(|activation| activation.call)
    }
}
