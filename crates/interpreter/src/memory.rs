//! Memory: objects at addresses that lie far apart, each byte with a note of which of its bits are undefined.
//!
//! The address space is cut into granules, and an object owns whole ones, with room to spare at both ends. So an
//! address alone tells which object a pointer is into or has just left, and survives `ptrtoint` and back. The record of
//! a freed object is reused after many others have been freed, at a higher address, so that old pointers stay invalid.

use std::collections::{BTreeMap, VecDeque};

use phiddle_ir::GlobalId;

use crate::Origin;
use crate::execution::tbaa::{AccessType, UNTYPED};
use crate::provenance::Provenance;
use crate::semantics::bytes::Byte;

/// How many freed objects of one size wait before the first is replaced.
const QUARANTINE: usize = 1 << 14;

/// With 64-bit pointers: the distance between successive objects in one granule, and the highest offset of a start.
const GENERATION_GAP: u64 = 1 << 12;
const MAX_START_OFFSET: u64 = 5 << 29;
/// With narrower pointers: the most granules that are left unused so that pointers into them stay invalid.
const MAX_RETIRED_GRANULES: u64 = 1 << 21;

/// What each object counts as, beyond its bytes.
const OVERHEAD: u64 = 64;
/// What each note of an origin counts as.
pub(crate) const NOTE: u64 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// What is around the null pointer.
    Nothing,
    Stack,
    Heap,
    Global(GlobalId),
    Function(GlobalId),
    /// A variable whose content this module does not give.
    External(GlobalId),
    /// What the interpreter made for itself: arguments and streams.
    Runtime(&'static str),
}

/// One allocation: a variable, a function, a stack slot or a heap block.
#[derive(Clone)]
pub struct Object {
    pub(crate) start: u64,
    /// Its size in bytes.
    pub size: u64,
    /// Empty while the object is not alive, so that every access fails its check of bounds.
    pub(crate) bits: Vec<u8>,
    pub(crate) unknown: Vec<u8>,
    /// Whether it is read-only.
    pub is_constant: bool,
    /// Whether it is within its lifetime.
    pub is_alive: bool,
    pub(crate) kind: Kind,
    /// The instruction that started its lifetime.
    pub made: Origin,
    /// The instruction that last ended its lifetime.
    pub freed: Origin,
    /// The lowest address that belongs to it. Lower ones with the same owner belonged to objects that were freed.
    floor: u64,
    /// Whether a pointer of unknown provenance may have an address in its granules, as after `inttoptr`.
    pub(crate) has_wildcard_pointers: bool,
    /// The index of the innermost `noalias` borrow of it, or 0.
    pub(crate) noalias_borrow: u32,
    /// For a prefix of its bytes, the `!tbaa` type with which each was last stored.
    access_types: Vec<AccessType>,
    /// For each unknown byte that has been written, where it came from. A byte of a stray pointer is marked as unknown
    /// too, which keeps it from the inner loop, and has its provenance here.
    origins: BTreeMap<u32, Origin>,
    class: u8,
}

/// The kind of a [`MemoryAccess`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccessKind {
    /// The bytes are read.
    Read,
    /// The bytes are written.
    Write,
    /// Their lifetime starts or ends.
    Lifetime,
}

/// An entry of the journal of accesses. It lies within its object.
#[derive(Clone, Copy)]
pub struct MemoryAccess {
    /// The index of the object.
    pub object: usize,
    /// The offset of the first byte.
    pub offset: usize,
    /// The number of bytes.
    pub len: usize,
    /// What is done to them.
    pub kind: AccessKind,
}

/// All the objects of a run.
#[derive(Clone)]
pub struct Memory {
    pub(crate) objects: Vec<Object>,
    /// The object that owns each granule.
    granules: Vec<u32>,
    shift: u32,
    pointer_bits: u32,
    /// The freed objects, by the logarithm of their number of granules.
    freed: Vec<VecDeque<u32>>,
    retired_granule_count: u64,
    /// The bytes that live objects take.
    pub(crate) used: u64,
    /// What has been touched, while threads run. Their objects never take the place of freed ones.
    pub(crate) journal: Option<Vec<MemoryAccess>>,
}

impl Memory {
    pub(crate) fn new(pointer_bits: u32) -> Self {
        let shift = match pointer_bits {
            56.. => 32,
            32.. => 8,
            _ => 4,
        };
        let mut memory = Self {
            objects: Vec::new(),
            granules: Vec::new(),
            shift,
            pointer_bits,
            freed: vec![VecDeque::new(); 65],
            retired_granule_count: 0,
            used: 0,
            journal: None,
        };
        memory.allocate(if shift == 8 { 1 << 15 } else { 0 }, 1, Kind::Nothing, Origin::default());
        memory.end_lifetime(0, Origin::default());
        (memory.objects[0].start, memory.objects[0].size) = (0, 0);
        memory
    }

    /// The objects, by index.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The object that owns an address, alive or not.
    #[inline(always)]
    pub(crate) fn id_at(&self, address: u64) -> usize {
        // Where a granule has 4 GiB, each object has just one.
        match (address >> 32) as usize {
            id if self.shift == 32 => {
                if id < self.objects.len() {
                    id
                } else {
                    0
                }
            }
            _ => self.granules.get((address >> self.shift) as usize).map_or(0, |&id| id as usize),
        }
    }

    #[inline(always)]
    pub(crate) fn at(&self, address: u64) -> &Object {
        &self.objects[self.id_at(address)]
    }

    /// As [`Self::id_at`], but 0 if the object that had `address` has been freed and its record reused.
    pub(crate) fn find_owner(&self, address: u64) -> usize {
        Some(self.id_at(address)).filter(|&id| address >= self.objects[id].floor).unwrap_or(0)
    }

    /// Records that a pointer with the address `address` may be based on any object.
    #[inline]
    pub(crate) fn add_wildcard_pointer(&mut self, address: u64) {
        let id = self.id_at(address);
        self.objects[id].has_wildcard_pointers = true;
    }

    /// The bytes that the table of granules takes.
    pub(crate) fn get_table_size(&self) -> u64 {
        size_of_val(&self.granules[..]) as u64
    }

    /// Adds to the journal, if one is kept.
    #[inline]
    pub(crate) fn note(&mut self, id: usize, address: u64, len: u64, kind: AccessKind) {
        if let Some(journal) = &mut self.journal {
            let object = &self.objects[id];
            let offset = address.saturating_sub(object.start).min(object.size);
            journal.push(MemoryAccess {
                object: id,
                offset: offset as usize,
                len: len.min(object.size - offset) as usize,
                kind,
            });
        }
    }

    /// A new object with undefined content, unless the address space is full. Its address is an odd multiple of `align`,
    /// so that an access which assumes a greater alignment fails.
    pub(crate) fn allocate(&mut self, size: u64, align: u64, kind: Kind, made: Origin) -> Option<usize> {
        let (margin, align) = (1u64 << (self.shift - 1), align.min(1 << 31));
        let align_up = |address: u64| match align {
            ..0x1000_0000 => (address + align).next_multiple_of(2 * align) - align,
            _ => address.next_multiple_of(align),
        };
        let granule_count = match self.shift {
            32 => 1,
            _ => size.checked_add(2 * margin + 2 * align)?.div_ceil(1 << self.shift).checked_next_power_of_two()?,
        };
        let (class, next_granule) = (granule_count.ilog2() as usize, self.granules.len() as u64);
        let is_full = (next_granule + granule_count).ilog2() + self.shift >= self.pointer_bits.min(64) - 1;
        let may_reuse = self.freed[class].len() > QUARANTINE >> class.min(14) || is_full;
        let reused = may_reuse.then(|| self.freed[class].pop_front()).flatten().map(|id| id as usize);
        let max_retired_count = MAX_RETIRED_GRANULES.min(1 << (self.pointer_bits - self.shift - 3));
        // The floor and the start in the granules that the record already has, if it keeps them.
        let kept = reused.map(|id| &self.objects[id]).and_then(|old| match self.shift {
            32 => Some(old.start + old.size + GENERATION_GAP / 2)
                .map(|floor| (floor, align_up(floor + GENERATION_GAP / 2)))
                .filter(|&(_, start)| start - (old.start >> 32 << 32) <= MAX_START_OFFSET),
            _ => (is_full || self.retired_granule_count + granule_count > max_retired_count)
                .then(|| (old.floor, align_up(old.floor + margin))),
        });
        if kept.is_none() && is_full {
            return None;
        }
        // With 64-bit pointers a record has the granule of its own index for good.
        let id = reused.filter(|_| kept.is_some() || self.shift != 32).unwrap_or_else(|| {
            self.objects.push(Object::new(class as u8));
            self.objects.len() - 1
        });
        let (floor, start) = kept.unwrap_or_else(|| {
            self.retired_granule_count += reused.map_or(0, |_| granule_count);
            self.granules.resize((next_granule + granule_count) as usize, id as u32);
            (next_granule << self.shift, align_up((next_granule << self.shift) + margin))
        });
        let object = &mut self.objects[id];
        (object.floor, object.start, object.size, object.kind) = (floor, start, size, kind);
        (object.has_wildcard_pointers, object.noalias_borrow, object.freed) = (false, 0, made);
        self.start_lifetime(id, made);
        Some(id)
    }

    /// Makes an object usable, with undefined content.
    pub fn start_lifetime(&mut self, id: usize, made: Origin) {
        self.end_lifetime(id, made);
        let object = &mut self.objects[id];
        object.bits.resize(object.size as usize, 0);
        object.unknown.resize(object.size as usize, 0xff);
        (object.is_alive, object.made) = (true, made);
        self.used += object.size + OVERHEAD;
    }

    /// Makes an object unusable, though it keeps its address.
    pub fn end_lifetime(&mut self, id: usize, freed: Origin) {
        self.note(id, 0, u64::MAX, AccessKind::Lifetime);
        let object = &mut self.objects[id];
        if std::mem::take(&mut object.is_alive) {
            self.used -= object.size + OVERHEAD + NOTE * object.origins.len() as u64;
            object.freed = freed;
            object.origins.clear();
            object.access_types.clear();
            if object.access_types.capacity() > 256 {
                object.access_types.shrink_to_fit();
            }
            for bytes in [&mut object.bits, &mut object.unknown] {
                bytes.clear();
                if bytes.capacity() > 256 {
                    bytes.shrink_to_fit();
                }
            }
        }
    }

    pub(crate) fn free(&mut self, id: usize, freed: Origin) {
        self.end_lifetime(id, freed);
        if self.journal.is_none() {
            self.freed[usize::from(self.objects[id].class)].push_back(id as u32);
        }
    }

    /// Stores `N` known bytes, if they may be stored there.
    #[inline(always)]
    pub(crate) fn store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Option<()> {
        let id = self.id_at(address);
        let object = self.objects.get_mut(id).filter(|object| !object.is_constant)?;
        let offset = usize::try_from(address.wrapping_sub(object.start)).ok()?;
        *object.bits.get_mut(offset..)?.first_chunk_mut()? = bytes;
        *object.unknown.get_mut(offset..)?.first_chunk_mut()? = [0; N];
        Some(())
    }

    /// Stores a byte of an object that is alive.
    pub fn set_byte(&mut self, (id, offset): (usize, usize), byte: Byte) {
        let object = &mut self.objects[id];
        let is_stray = Provenance::from_origin(byte.origin).get_stray_object().is_some();
        (object.bits[offset], object.unknown[offset]) = (byte.bits, if is_stray { 0xff } else { byte.unknown });
        if is_stray || byte.unknown != 0 && (byte.origin != object.made || !object.origins.is_empty()) {
            self.used += object.origins.insert(offset as u32, byte.origin).map_or(NOTE, |_| 0);
        }
    }

    /// Copies bytes with all that is known of them. Both stretches are in bounds.
    pub(crate) fn copy(&mut self, (to, at): (usize, usize), (from, start): (usize, usize), len: usize) {
        let (source, range) = (&self.objects[from], start..start + len);
        let has_unknown = source.unknown[range.clone()].iter().any(|&byte| byte != 0);
        // Bytes that were never written are blamed on the object that they are copied into.
        let marks = has_unknown.then(|| {
            source
                .origins
                .range(start as u32..range.end as u32)
                .map(|(&offset, &origin)| (offset - start as u32 + at as u32, origin))
        });
        let marks: Vec<_> = marks.into_iter().flatten().collect();
        match self.objects.get_disjoint_mut([to, from]) {
            Ok([target, source]) => {
                target.bits[at..at + len].copy_from_slice(&source.bits[range.clone()]);
                target.unknown[at..at + len].copy_from_slice(&source.unknown[range]);
            }
            Err(_) => {
                self.objects[to].bits.copy_within(range.clone(), at);
                self.objects[to].unknown.copy_within(range, at);
            }
        }
        if has_unknown {
            let origins = &mut self.objects[to].origins;
            self.used -= NOTE * origins.extract_if(at as u32..(at + len) as u32, |_, _| true).count() as u64;
            self.used += NOTE * marks.len() as u64;
            origins.extend(marks);
        }
    }
}

impl Object {
    fn new(class: u8) -> Self {
        Self {
            start: 0,
            size: 0,
            bits: Vec::new(),
            unknown: Vec::new(),
            is_constant: false,
            is_alive: false,
            kind: Kind::Nothing,
            made: Origin::default(),
            freed: Origin::default(),
            floor: 0,
            has_wildcard_pointers: false,
            noalias_borrow: 0,
            access_types: Vec::new(),
            origins: BTreeMap::new(),
            class,
        }
    }

    /// Whether `len` bytes at `address` are within its bounds, alive or not.
    pub(crate) fn spans(&self, address: u64, len: u64) -> bool {
        address.checked_sub(self.start).and_then(|offset| offset.checked_add(len)).is_some_and(|end| end <= self.size)
    }

    /// The `!tbaa` types of `len` bytes at `offset`. Untyped bytes at the end may be left out.
    #[inline(always)]
    pub(crate) fn get_access_types(&self, offset: usize, len: usize) -> &[AccessType] {
        self.access_types.get(offset..offset + len).or_else(|| self.access_types.get(offset..)).unwrap_or_default()
    }

    /// Records that `len` bytes at `offset` have been stored with the `!tbaa` type `ty`.
    #[inline(always)]
    pub(crate) fn set_access_type(&mut self, offset: usize, len: usize, ty: AccessType) {
        if let Some(types) = self.access_types.get_mut(offset..offset + len) {
            types.fill(ty);
        } else if ty != UNTYPED || offset < self.access_types.len() {
            self.extend_access_types(offset, len, ty);
        }
    }

    #[inline(never)]
    fn extend_access_types(&mut self, offset: usize, len: usize, ty: AccessType) {
        self.access_types.resize(offset, UNTYPED);
        self.access_types.resize(if ty == UNTYPED { offset } else { offset + len }, ty);
    }

    /// `N` bytes that are all there and known.
    #[inline(always)]
    pub(crate) fn load<const N: usize>(&self, address: u64) -> Option<[u8; N]> {
        let offset = usize::try_from(address.wrapping_sub(self.start)).ok()?;
        let range = offset..offset.checked_add(N)?;
        (*self.unknown.get(range.clone())?.first_chunk::<N>()? == [0; N]).then_some(())?;
        self.bits.get(range)?.first_chunk().copied()
    }

    /// The offset of `len` bytes at an address, if they are all inside.
    pub(crate) fn offset(&self, address: u64, len: u64) -> Option<usize> {
        let offset = address.checked_sub(self.start)?;
        (offset.checked_add(len)? <= self.bits.len() as u64).then_some(offset as usize)
    }

    /// The byte at `offset`, which must be in bounds of a live object.
    pub fn byte(&self, offset: usize) -> Byte {
        let unknown = self.unknown[offset];
        let origin = (unknown != 0).then(|| self.origins.get(&(offset as u32))).flatten();
        let origin = origin.copied().unwrap_or(self.made);
        let is_stray = Provenance::from_origin(origin).get_stray_object().is_some();
        Byte { bits: self.bits[offset], unknown: if is_stray { 0 } else { unknown }, origin }
    }

    /// Whether some bytes have origins of their own.
    pub(crate) fn has_notes(&self) -> bool {
        !self.origins.is_empty()
    }

    /// Stores known bytes.
    pub(crate) fn write(&mut self, offset: usize, bytes: &[u8]) {
        self.bits[offset..][..bytes.len()].copy_from_slice(bytes);
        self.unknown[offset..][..bytes.len()].fill(0);
    }
}
