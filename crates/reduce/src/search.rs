//! Delta debugging: each reduction is tried on chunks of its items, from all of them down to one.

use std::hash::BuildHasher;
use std::rc::Rc;

use phiddle_verify::Document;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::edit::{Edit, EditSet};
use crate::fault::{Candidate, Fault, Oracle};
use crate::reductions::{self, Reduction};
use crate::subject::{Scope, Subject};

/// How many frames of the stack are reduced one by one, before the rest of the module.
const MAX_FRAMES: usize = 64;

/// The clock and the user interface of the caller.
pub trait Monitor {
    /// Whether the timeout has passed.
    fn is_timed_out(&self) -> bool;

    /// Called with the size of the text, in bytes, each time that it shrinks.
    fn report_size(&self, _size: usize) {}
}

/// A function that tells whether the timeout has passed is a monitor that shows nothing.
impl<F: Fn() -> bool> Monitor for F {
    fn is_timed_out(&self) -> bool {
        self()
    }
}

/// The result of [`reduce`].
#[derive(Debug)]
pub struct Reduced {
    /// The smallest text that was found to have the fault.
    pub text: Vec<u8>,
    /// The fault in that text, as a phrase.
    pub description: String,
    /// The number of candidates that were tested.
    pub test_count: u64,
    /// Whether the timeout ended the search.
    pub is_timed_out: bool,
}

struct Search<'a> {
    best: Rc<Subject>,
    oracle: Box<dyn Oracle>,
    monitor: &'a dyn Monitor,
    /// The length and the hash of each text that was tested.
    tested: FxHashSet<(usize, u64)>,
    is_timed_out: bool,
}

/// Shrinks the module of `fault` until no reduction keeps the fault, or until the timeout of `monitor`.
pub fn reduce(fault: Fault, monitor: &dyn Monitor) -> Reduced {
    let best = Rc::new(Subject::new(fault.document, fault.evidence));
    let mut search = Search { best, oracle: fault.oracle, monitor, tested: FxHashSet::default(), is_timed_out: false };
    monitor.report_size(search.best.document.text().len());
    search.run();
    Reduced {
        text: search.best.document.text().to_vec(),
        description: search.oracle.describe(&search.best),
        test_count: search.tested.len() as u64,
        is_timed_out: search.is_timed_out,
    }
}

impl Search<'_> {
    fn run(&mut self) {
        self.apply_all(reductions::COARSE, Scope::Module);
        // An inner frame goes first. Once it needs less of the program's state, the code that sets that up can go.
        for depth in 0..MAX_FRAMES {
            if depth + 1 < self.best.evidence.stack.len() {
                self.apply_all(reductions::PER_FRAME, Scope::Frame(depth));
            }
        }
        while self.apply_all(reductions::STRUCTURAL, Scope::Module)
            || self.apply_all(reductions::SYNTACTIC, Scope::Module)
            || !self.best.evidence.function_pairs.is_empty() && self.apply_all(reductions::ONE_SIDED, Scope::OneSide)
        {
        }
    }

    /// Returns whether the module has shrunk.
    fn apply_all(&mut self, reductions: &[Reduction], scope: Scope) -> bool {
        reductions.iter().fold(false, |has_shrunk, &reduction| self.apply(reduction, scope) | has_shrunk)
    }

    /// Chunks are taken from the end, so that uses go before their definitions. Returns whether the module has shrunk.
    fn apply(&mut self, reduction: Reduction, scope: Scope) -> bool {
        let (mut chunk_size, mut end, mut has_shrunk) = (usize::MAX, usize::MAX, false);
        while !self.poll_timeout() {
            let subject = self.best.clone();
            let plan = reduction(&subject, scope);
            (chunk_size, end) = (chunk_size.min(plan.item_count), end.min(plan.item_count));
            loop {
                if end == 0 {
                    if chunk_size <= 1 {
                        return has_shrunk;
                    }
                    (chunk_size, end) = (chunk_size.div_ceil(2), plan.item_count);
                }
                let chunk = end.saturating_sub(chunk_size)..end;
                end = chunk.start;
                if self.try_edits((plan.create_edits)(chunk), scope) {
                    has_shrunk = true;
                    break;
                } else if self.poll_timeout() {
                    return has_shrunk;
                }
            }
        }
        has_shrunk
    }

    fn poll_timeout(&mut self) -> bool {
        self.is_timed_out = self.is_timed_out || self.monitor.is_timed_out();
        self.is_timed_out
    }

    /// Keeps `edits` if they make the module smaller and leave its fault. Returns whether they do.
    fn try_edits(&mut self, edits: Vec<Edit>, scope: Scope) -> bool {
        let best = &*self.best;
        let map_anchors = |edits: &EditSet| best.evidence.anchors.iter().map(|&it| edits.map_offset(it)).collect();
        let edits = EditSet::new(edits);
        let anchors: Option<Vec<u32>> = map_anchors(&edits);
        if edits.get_edits().is_empty() || anchors.is_none() {
            return false;
        }
        let edits = best.add_garbage_collection(edits);
        let text = edits.apply(best.document.text());
        let Some(anchors) = map_anchors(&edits) else { return false };
        if !self.tested.insert((text.len(), FxBuildHasher.hash_one((&text, scope == Scope::OneSide)))) {
            return false;
        }
        let document = Document::with_version(text, best.document.get_pinned_version());
        let candidate =
            Candidate { document: &document, anchors, previous: best, is_one_sided: scope == Scope::OneSide };
        let Some(evidence) = self.oracle.test(candidate, self.monitor) else { return false };
        let subject = Subject::new(document, evidence);
        let is_smaller = subject.measure_size() < best.measure_size();
        if is_smaller {
            self.monitor.report_size(subject.document.text().len());
            self.best = Rc::new(subject);
        }
        is_smaller
    }
}
