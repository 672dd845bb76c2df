//! Fresh names for local values.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Body, Name, Symbol, Symbols};

/// Makes names that a function does not use yet. Naming what is new leaves the numbers of the rest alone.
pub struct Namer {
    taken: FxHashSet<Symbol>,
    /// The last counter tried after each stem.
    counters: FxHashMap<Symbol, u32>,
}

impl Namer {
    /// LLVM cuts longer local names short.
    pub const MAX_LENGTH: usize = 1024;

    /// A namer for this function.
    pub fn new(body: &Body) -> Self {
        let taken = body.locals().filter_map(|value| body.name_of(value).symbol()).collect();
        Self { taken, counters: FxHashMap::default() }
    }

    /// `x.suffix` for `%x`, `v7.suffix` for `%7`, or `suffix` alone; with a counter if that is taken.
    pub fn derive(&mut self, symbols: &mut Symbols, base: Name, suffix: &str) -> Name {
        let mut stem = match (base.symbol(), base.number()) {
            (Some(symbol), _) => [&symbols[symbol][..symbols[symbol].len().min(Self::MAX_LENGTH / 2)], b"."].concat(),
            (_, Some(number)) => format!("v{number}.").into_bytes(),
            _ => Vec::new(),
        };
        stem.extend(suffix.as_bytes());
        let mut candidate = symbols.intern(&stem);
        let counter = self.counters.entry(candidate).or_default();
        while !self.taken.insert(candidate) {
            *counter += 1;
            candidate = symbols.intern(&[&stem[..], format!(".{counter}").as_bytes()].concat());
        }
        candidate.into()
    }
}
