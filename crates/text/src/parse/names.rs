//! What the names in the text stand for. This outlives a reading, so that one function can be read again.

use phiddle_ir::{
    ConstId, Context, GlobalId, MdId, Module, Name, NamedTypeId, Span, Symbol, Type, TypeId, Value, Vocabulary,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// A map from numbers: a vector for those that files really use, and a hash table for the huge.
#[derive(Default)]
pub(super) struct NumberMap<T> {
    dense: Vec<T>,
    sparse: FxHashMap<u32, T>,
}

impl<T: Copy + Default> NumberMap<T> {
    const DENSE: usize = 1 << 21;

    #[inline]
    pub fn get(&self, number: u32) -> T {
        match self.dense.get(number as usize) {
            Some(&value) => value,
            None => self.sparse.get(&number).copied().unwrap_or_default(),
        }
    }

    #[inline]
    pub fn set(&mut self, number: u32, value: T) {
        match self.dense.get_mut(number as usize) {
            Some(slot) => *slot = value,
            None => self.grow(number, value),
        }
    }

    #[inline(never)]
    fn grow(&mut self, number: u32, value: T) {
        if number as usize >= Self::DENSE {
            self.sparse.insert(number, value);
        } else {
            self.dense.resize((number as usize + 256).min(Self::DENSE), T::default());
            self.dense[number as usize] = value;
        }
    }
}

/// A map from names.
#[derive(Default)]
pub(super) struct NameMap<T>([NumberMap<T>; 2]);

impl<T: Copy + Default> NameMap<T> {
    #[inline]
    fn key(name: Name) -> (usize, u32) {
        name.number().map_or_else(|| (1, name.symbol().unwrap_or_default().as_u32()), |number| (0, number))
    }

    #[inline]
    pub fn get(&self, name: Name) -> T {
        let (map, key) = Self::key(name);
        self.0[map].get(key)
    }

    #[inline]
    pub fn set(&mut self, name: Name, value: T) {
        let (map, key) = Self::key(name);
        self.0[map].set(key, value);
    }
}

/// What `%name` is as a type.
#[derive(Clone, Copy)]
pub(super) struct TypeName {
    pub id: NamedTypeId,
    /// The named struct, or else the type that the name is short for.
    pub ty: TypeId,
    /// How many bytes of text the name stands for, if it is short for a type.
    pub weight: u32,
}

/// A local name's meaning. It holds only in the function with this stamp, so no table is cleared between functions.
#[derive(Clone, Copy, Default)]
pub(super) struct Local {
    pub stamp: u32,
    pub value: Value,
}

#[derive(Default)]
pub(crate) struct Names {
    /// Each global with its address as a plain `ptr`.
    pub(super) globals: FxHashMap<Name, (GlobalId, ConstId)>,
    pub(super) types: FxHashMap<Name, TypeName>,
    /// The named types of earlier versions of the module that this text has not defined yet.
    pub(super) inherited_types: FxHashMap<Name, TypeName>,
    /// Whether the text defines an inherited type differently.
    pub(super) has_type_conflict: bool,
    /// The number of metadata nodes that belong to other versions.
    pub(super) inherited_node_count: usize,
    pub(super) nodes: NumberMap<Option<MdId>>,
    pub(super) locals: NameMap<Local>,
    /// A cache of short names, by a hash of their bytes.
    pub(super) recent: Vec<([u64; 2], Name)>,
    pub(super) stamp: u32,
    /// The least number that the next global may have.
    pub(super) next_global: u32,
    /// The DWARF names that have been looked up.
    pub(super) words: FxHashSet<(Symbol, u8)>,
    pub(super) empty_expression: Option<MdId>,
    /// How many named types have been mentioned but not defined, or not in a way that could be read.
    pub(super) undefined_types: u32,
    /// The weight of the type names read since this was last reset.
    pub(super) type_weight: u32,
    /// Whether the whole module has been read, so that what is undefined will stay so.
    pub(super) is_complete: bool,
    /// Whether reading a function alone could differ from reading it in its place.
    pub is_entangled: bool,
    /// Whether reading stopped before the end, so that nothing can be said to be undefined.
    pub is_cut_short: bool,
    /// The globals that text which could not be read may have defined.
    pub(super) excused: FxHashSet<GlobalId>,
}

impl Names {
    /// Takes over the globals and, with `has_types`, the named structs of `other`.
    pub fn merge(&mut self, other: &Names, ctx: &Context, has_types: bool) {
        self.globals.extend(&other.globals);
        let is_struct = |entry: &TypeName| ctx.types[entry.ty] == Type::Named(entry.id);
        self.types.extend(other.types.iter().filter(|(_, entry)| has_types && is_struct(entry)));
    }

    /// The names with which another version of the module starts.
    pub fn create_successor(&self, ctx: &Context, inherits_types: bool) -> Self {
        Self {
            globals: self.globals.clone(),
            inherited_types: if inherits_types { self.types.clone() } else { FxHashMap::default() },
            inherited_node_count: ctx.metadata.nodes.len(),
            ..Self::default()
        }
    }

    /// Whether the text uses an inherited type that it does not define in the same way.
    pub fn has_type_conflict(&self) -> bool {
        self.has_type_conflict || self.types.keys().any(|name| self.inherited_types.contains_key(name))
    }

    /// The global with this name, if it was ever mentioned.
    pub fn global(&self, name: Name) -> Option<GlobalId> {
        self.globals.get(&name).map(|entry| entry.0)
    }

    /// Whether text that could not be read may have defined this.
    pub fn excuses(&self, target: Target) -> bool {
        matches!(target, Target::Global(id, _) if self.excused.contains(&id))
    }

    pub(super) fn knows(&mut self, vocabulary: Vocabulary, symbol: Symbol, word: &[u8]) -> bool {
        let key = (symbol, vocabulary as u8);
        self.words.contains(&key) || crate::dwarf::has(vocabulary, word) && self.words.insert(key)
    }
}

/// A use of a name, to be judged when the whole module is known.
#[derive(Clone, Copy)]
pub(crate) struct NameUse {
    pub target: Target,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    /// A global, as a pointer into this address space.
    Global(GlobalId, u32),
    /// A global that must be a function.
    Function(GlobalId),
    /// A global whose address is taken, which must be no intrinsic.
    Address(GlobalId),
    /// A module describes variables by records or by calls, never both.
    DebugForm {
        is_record: bool,
    },
    Block(GlobalId, Name),
    Node(MdId),
    Type(NamedTypeId),
    /// A type whose fields were needed before its definition.
    TypeBody(NamedTypeId),
    Comdat(Symbol),
}

/// Tells which mentions no edit inside a function can make wrong.
pub(crate) struct StableNames<'a> {
    ctx: &'a Context,
    module: &'a Module,
    comdats: FxHashSet<Symbol>,
}

impl<'a> StableNames<'a> {
    pub fn new(ctx: &'a Context, module: &'a Module) -> Self {
        Self { ctx, module, comdats: module.info.comdats.iter().map(|comdat| comdat.name).collect() }
    }

    pub fn holds(&self, target: Target) -> bool {
        match target {
            Target::Global(id, space) => self.module.global(id).is_some_and(|global| global.address_space == space),
            Target::Type(id) => !self.ctx.types.named[id].span.is_empty(),
            Target::Comdat(name) => self.comdats.contains(&name),
            _ => false,
        }
    }
}
