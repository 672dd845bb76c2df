//! The page's toolchain. The core cannot wait for the engine, so a call whose output is not cached fails as pending, and
//! the page runs the engine, stores the output and repeats its request.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use phiddle_protocol::llvm::{Invocation, PendingInvocation, ToolOutput};

use crate::toolchain::{ToolError, Toolchain};

/// Outputs beyond this total size are evicted, except those that were used since the last output was stored.
const MAX_CACHED_BYTES: usize = 48 << 20;

struct Entry {
    key: u64,
    output: Rc<ToolOutput>,
    is_in_use: Cell<bool>,
}

/// The engine's outputs, by the hash of their invocations.
#[derive(Default)]
pub struct OutputCache {
    /// The oldest first.
    entries: RefCell<Vec<Entry>>,
    pending: Cell<Option<PendingInvocation>>,
}

impl OutputCache {
    /// The last invocation that missed the cache since this was called before.
    pub fn take_pending(&self) -> Option<PendingInvocation> {
        self.pending.take()
    }

    /// Stores the output of the invocation with this `key`.
    pub fn store_output(&self, key: u64, output: ToolOutput) {
        let get_size = |entry: &Entry| entry.output.stdout.len() + entry.output.stderr.len() + size_of::<Entry>();
        let mut entries = self.entries.borrow_mut();
        let mut total_size: usize = entries.iter().map(get_size).sum();
        entries.retain(|entry| {
            let is_kept = (entry.is_in_use.take() || total_size <= MAX_CACHED_BYTES) && entry.key != key;
            total_size -= if is_kept { 0 } else { get_size(entry) };
            is_kept
        });
        entries.push(Entry { key, output: Rc::new(output), is_in_use: Cell::new(true) });
    }
}

impl Toolchain for OutputCache {
    fn is_native(&self) -> bool {
        false
    }

    fn run(&self, invocation: Invocation) -> Result<Rc<ToolOutput>, ToolError> {
        let key = BuildHasherDefault::<DefaultHasher>::new().hash_one(&invocation);
        if let Some(entry) = self.entries.borrow().iter().find(|entry| entry.key == key) {
            entry.is_in_use.set(true);
            return Ok(entry.output.clone());
        }
        self.pending.set(Some(PendingInvocation { key, invocation: Rc::new(invocation) }));
        Err(ToolError::Pending)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(cache: &OutputCache, input: u8) -> bool {
        cache.run(Invocation { arguments: Vec::new(), file_name: String::new(), input: vec![input] }).is_ok()
    }

    #[test]
    fn a_pipeline_that_is_larger_than_the_cache_completes_and_is_evicted_later() {
        let cache = OutputCache::default();
        let complete = |inputs: std::ops::Range<u8>| {
            let mut run_count = 0;
            while !inputs.clone().all(|input| run(&cache, input)) {
                let output = ToolOutput { stdout: " ".repeat(MAX_CACHED_BYTES / 2), ..ToolOutput::default() };
                cache.store_output(cache.take_pending().unwrap().key, output);
                run_count += 1;
                assert!(run_count <= inputs.len());
            }
        };
        complete(0..4);
        complete(4..7);
        assert!(!run(&cache, 0) && run(&cache, 4));
    }
}
