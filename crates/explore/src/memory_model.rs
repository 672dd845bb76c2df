//! The memory model: which values a thread's reads observe, and when its writes become visible.
//!
//! A version of memory is opaque to the interpreter and to the search. A weak model would keep store
//! buffers or views in its versions, and show each thread its own.

use phiddle_interpreter::Origin;
use phiddle_interpreter::semantics::bytes::Byte;
use phiddle_interpreter::threads::{AccessKind, Memory, MemoryAccess, Object};
use rustc_hash::FxHashMap;

use crate::intern::ListInterner;

/// Numbers the versions of memory. Equal versions have equal numbers, and 0 is the one that the program starts with.
pub(crate) trait MemoryModel {
    /// Its name in verdicts.
    fn name(&self) -> &'static str;

    /// Makes the interpreter's memory what `thread` sees of a version.
    fn load_view(&mut self, version: u32, thread: u8, memory: &mut Memory);

    /// The version after the thread has made these accesses to the view that was last loaded.
    fn commit(&mut self, accesses: &[MemoryAccess], memory: &Memory) -> u32;

    /// The bytes that it takes.
    fn bytes(&self) -> u64;

    /// About how many words it has handled, as a measure of time.
    fn work(&self) -> u64;
}

/// Objects are interned in chunks of this many bytes, so that versions of a large one share most of it.
const CHUNK_BYTES: usize = 64;

/// An object that has been changed in some run.
struct Column {
    object: usize,
    /// Its record at the start, and the one that the interpreter has now.
    first: u32,
    current: u32,
}

/// One memory, in which every thread sees each write at once.
///
/// A version lists, for each column, how its record differs from the first. A record is empty for an object that is not
/// alive, and else lists where it was made and its chunks.
pub(crate) struct SequentialConsistency {
    lists: ListInterner,
    initial: Vec<Object>,
    columns: Vec<Column>,
    positions: FxHashMap<usize, usize>,
    version: u32,
    work: u64,
}

impl SequentialConsistency {
    pub fn new(memory: &Memory) -> Self {
        let (columns, positions) = Default::default();
        Self { lists: ListInterner::new(), initial: memory.objects().to_vec(), columns, positions, version: 0, work: 0 }
    }

    fn column(&mut self, object: usize) -> usize {
        *self.positions.entry(object).or_insert_with(|| {
            let first =
                self.initial.get(object).map_or(0, |it| record(&mut self.lists, it, 0, &[(0, it.size as usize)]));
            self.columns.push(Column { object, first, current: first });
            self.columns.len() - 1
        })
    }
}

/// The record of an object that differs from the record `old` in these stretches, which are sorted.
fn record(lists: &mut ListInterner, object: &Object, old: u32, changed: &[(usize, usize)]) -> u32 {
    if !object.is_alive {
        return 0;
    }
    let (mut record, mut words, mut done) = (lists.get(old).to_vec(), Vec::new(), 0);
    record.resize(1 + (object.size as usize).div_ceil(CHUNK_BYTES), 0);
    record[0] = object.made.pack_without_step();
    for &(start, end) in changed {
        for chunk in done.max(start / CHUNK_BYTES)..end.div_ceil(CHUNK_BYTES) {
            let bytes = (chunk * CHUNK_BYTES..object.size as usize).take(CHUNK_BYTES).map(|at| object.byte(at));
            words.clear();
            for byte in bytes {
                words.push(u32::from(byte.bits) | u32::from(byte.unknown) << 8);
                words.extend((byte.unknown != 0).then(|| byte.origin.pack_without_step()));
            }
            (record[1 + chunk], done) = (lists.intern(&words), chunk + 1);
        }
    }
    lists.intern(&record)
}

/// Takes an object from one record to another.
fn restore(lists: &ListInterner, memory: &mut Memory, id: usize, [from, to]: [u32; 2]) {
    let Some((&made, chunks)) = lists.get(to).split_first() else {
        return memory.end_lifetime(id, memory.objects()[id].freed);
    };
    let old = lists.get(from).split_first().filter(|old| *old.0 == made).map_or(&[][..], |old| old.1);
    if old.is_empty() {
        memory.start_lifetime(id, Origin::unpack_without_step(made));
    }
    for (index, &chunk) in chunks.iter().enumerate().filter(|&(index, chunk)| old.get(index) != Some(chunk)) {
        let (mut words, mut at) = (lists.get(chunk).iter().copied(), index * CHUNK_BYTES);
        while let Some(word) = words.next() {
            let origin = Origin::unpack_without_step(if word > 0xff { words.next().unwrap_or(0) } else { 0 });
            memory.set_byte((id, at), Byte { bits: word as u8, unknown: (word >> 8) as u8, origin });
            at += 1;
        }
    }
}

impl MemoryModel for SequentialConsistency {
    fn name(&self) -> &'static str {
        "sequential consistency"
    }

    fn load_view(&mut self, version: u32, _: u8, memory: &mut Memory) {
        if std::mem::replace(&mut self.version, version) == version {
            return;
        }
        let differences = self.lists.get(version).iter().chain(std::iter::repeat(&0));
        for (column, difference) in self.columns.iter_mut().zip(differences) {
            let records = [column.current, column.first ^ difference];
            if records[0] != records[1] {
                restore(&self.lists, memory, column.object, records);
                column.current = records[1];
                self.work +=
                    memory.objects()[column.object].size / if records[0] == 0 { 1 } else { CHUNK_BYTES as u64 };
            }
        }
        self.work += self.columns.len() as u64;
    }

    fn commit(&mut self, accesses: &[MemoryAccess], memory: &Memory) -> u32 {
        let changes = accesses.iter().filter(|access| access.kind != AccessKind::Read);
        let mut changes: Vec<_> = changes.map(|it| (it.object, (it.offset, it.offset + it.len))).collect();
        if changes.is_empty() {
            return self.version;
        }
        changes.sort_unstable();
        for own in changes.chunk_by(|a, b| a.0 == b.0) {
            let (object, column) = (&memory.objects()[own[0].0], self.column(own[0].0));
            let (current, changed) = (&mut self.columns[column].current, Vec::from_iter(own.iter().map(|it| it.1)));
            *current = record(&mut self.lists, object, *current, &changed);
            self.work += object.size / CHUNK_BYTES as u64 + changed.iter().map(|it| (it.1 - it.0) as u64).sum::<u64>();
        }
        let mut version: Vec<_> = self.columns.iter().map(|column| column.first ^ column.current).collect();
        version.truncate(version.iter().rposition(|&difference| difference != 0).map_or(0, |last| last + 1));
        self.work += self.columns.len() as u64;
        self.version = self.lists.intern(&version);
        self.version
    }

    fn bytes(&self) -> u64 {
        self.lists.bytes() + self.columns.len() as u64 * 48
    }

    fn work(&self) -> u64 {
        self.work
    }
}
