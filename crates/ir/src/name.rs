//! Names and strings. They are bytes, as in LLVM, and need not be UTF-8.

use std::borrow::Cow;
use std::hash::Hasher;
use std::ops::Index;

use cranelift_entity::entity_impl;
use hashbrown::HashTable;
use rustc_hash::FxHasher;

/// An interned string: two symbols are equal exactly when their bytes are.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

impl Symbol {
    /// The empty string.
    pub const EMPTY: Symbol = Symbol(0);
    /// `dbg`, the attachment that gives a source location.
    pub const DBG: Symbol = Symbol(1);
    /// `prof`, the attachment that gives branch weights.
    pub const PROF: Symbol = Symbol(2);
}

/// A stored string that is not worth interning, such as a name in debug information.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Text(u32);
entity_impl!(Text, "text");

/// Strings laid end to end.
struct Store {
    bytes: Vec<u8>,
    /// String `i` lies between entries `i` and `i + 1`.
    bounds: Vec<u32>,
}

impl Store {
    fn new() -> Self {
        Self { bytes: Vec::new(), bounds: vec![0] }
    }

    fn push(&mut self, bytes: &[u8]) -> u32 {
        self.bytes.extend_from_slice(bytes);
        self.bounds.push(self.bytes.len() as u32);
        self.bounds.len() as u32 - 2
    }

    #[inline]
    fn get(&self, index: u32) -> &[u8] {
        &self.bytes[self.bounds[index as usize] as usize..self.bounds[index as usize + 1] as usize]
    }
}

/// The store behind [`Symbol`] and [`Text`].
pub struct Symbols {
    symbols: Store,
    texts: Store,
    /// Each symbol with its hash, so that growing the table does not read the strings again.
    table: HashTable<(Symbol, u32)>,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self { symbols: Store::new(), texts: Store::new(), table: HashTable::new() };
        for known in ["", "dbg", "prof"] {
            symbols.intern(known.as_bytes());
        }
        symbols
    }
}

#[inline]
fn short_hash(bytes: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish() as u32
}

/// The table reads both ends of a 64-bit hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Symbols {
    /// The symbol for these bytes.
    #[inline]
    pub fn intern(&mut self, bytes: &[u8]) -> Symbol {
        let hash = short_hash(bytes);
        self.find_hashed(bytes, hash).unwrap_or_else(|| {
            let symbol = Symbol(self.symbols.push(bytes));
            self.table.insert_unique(widen(hash), (symbol, hash), |entry| widen(entry.1));
            symbol
        })
    }

    /// The symbol for these bytes, if they were ever interned.
    pub fn find(&self, bytes: &[u8]) -> Option<Symbol> {
        self.find_hashed(bytes, short_hash(bytes))
    }

    #[inline]
    fn find_hashed(&self, bytes: &[u8], hash: u32) -> Option<Symbol> {
        self.table.find(widen(hash), |entry| entry.1 == hash && self[entry.0] == *bytes).map(|entry| entry.0)
    }

    /// Stores a string without looking for an equal one.
    pub fn add_text(&mut self, bytes: &[u8]) -> Text {
        Text(self.texts.push(bytes))
    }

    /// A symbol for people to read.
    pub fn lossy(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(&self[symbol])
    }

    /// A name without its sigil or quotes: `entry`, or `7`.
    pub fn plain(&self, name: Name) -> Cow<'_, str> {
        match (name.symbol(), name.number()) {
            (Some(symbol), _) => self.lossy(symbol),
            (_, Some(number)) => number.to_string().into(),
            _ => "".into(),
        }
    }
}

impl Index<Symbol> for Symbols {
    type Output = [u8];

    #[inline]
    fn index(&self, symbol: Symbol) -> &[u8] {
        self.symbols.get(symbol.0)
    }
}

impl Index<Text> for Symbols {
    type Output = [u8];

    fn index(&self, text: Text) -> &[u8] {
        self.texts.get(text.0)
    }
}

/// What follows `%` or `@`: a word, the number that the value had in the source, or nothing yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);

impl Name {
    /// No name: a result of type `void`, or a new value that the printer will number.
    pub const NONE: Name = Name(0);
    /// The largest number that a name can hold.
    pub const MAX_NUMBER: u32 = Self::NUMBERED - 1;
    const NUMBERED: u32 = 1 << 31;

    /// A numbered name, at most [`Name::MAX_NUMBER`].
    pub fn numbered(number: u32) -> Name {
        Name(number | Self::NUMBERED)
    }

    /// The word, if the name is one.
    pub fn symbol(self) -> Option<Symbol> {
        (self.0 != 0 && self.0 < Self::NUMBERED).then_some(Symbol(self.0))
    }

    /// The number, if the name is one.
    pub fn number(self) -> Option<u32> {
        self.0.checked_sub(Self::NUMBERED)
    }
}

impl From<Symbol> for Name {
    fn from(symbol: Symbol) -> Self {
        Name(symbol.0)
    }
}
