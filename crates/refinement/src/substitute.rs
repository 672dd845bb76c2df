//! The variables that stand for uses of `undef`, and how to replace them in a term.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::terms::{Node, Sample, Term, Terms};

/// The image of each term under one substitution, as far as it is known.
pub(crate) type SubstitutionCache = FxHashMap<Term, Term>;

impl Terms {
    pub fn make_sample(&self, sample: Sample) -> Term {
        self.make(Node::Sample(sample), self.width(sample.representative))
    }

    /// The samples that occur in `roots`, sorted.
    pub fn collect_samples(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Sample> {
        let (mut pending, mut visited, mut samples) = (Vec::from_iter(roots), FxHashSet::default(), Vec::new());
        while let Some(term) = pending.pop() {
            if self.has_sample(term) && visited.insert(term) {
                match self.node(term) {
                    Node::Sample(sample) => samples.push(sample),
                    node => pending.extend(node.operands()),
                }
            }
        }
        samples.sort_unstable();
        samples
    }

    /// `root`, with each sample replaced by its image under `replace`, and simplified again.
    pub fn substitute(&self, root: Term, cache: &mut SubstitutionCache, replace: &dyn Fn(Sample) -> Term) -> Term {
        let get_image = |cache: &SubstitutionCache, term| match self.has_sample(term) {
            true => cache.get(&term).copied(),
            false => Some(term),
        };
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            if get_image(cache, term).is_some() {
                pending.pop();
                continue;
            }
            let node = self.node(term);
            let Some(images) = node.operands().iter().map(|&it| get_image(cache, it)).collect::<Option<Vec<_>>>()
            else {
                pending.extend(node.operands());
                continue;
            };
            let image = match node {
                Node::Sample(sample) => replace(sample),
                _ if images == node.operands() => term,
                Node::Number(_) => term,
                Node::Unknown(name, _) => self.make(Node::Unknown(name, images), self.width(term)),
                Node::Binary(op, _) => self.apply(op, images[0], images[1]),
                Node::Equal(_) => self.equal(images[0], images[1]),
                Node::Below(_) => self.below(images[0], images[1]),
                Node::Choice(_) => self.choose(images[0], images[1], images[2]),
                Node::Slice(_, start) => self.slice(images[0], start, self.width(term)),
                Node::Join(_) => self.join(images[0], images[1]),
            };
            cache.insert(term, image);
        }
        get_image(cache, root).unwrap_or(root)
    }
}
