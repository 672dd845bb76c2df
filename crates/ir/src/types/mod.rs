//! Interned types. All pointers are opaque.

mod traits;

use std::cell::RefCell;
use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};

pub use self::traits::Traits;
use crate::intern::{Interner, List, Lists};
use crate::keywords;
use crate::{Name, Span, Symbol};

/// A handle to a [`Type`]. Equal types have equal handles.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(u32);
entity_impl!(TypeId, "type");

/// A handle to a [`NamedType`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NamedTypeId(u32);
entity_impl!(NamedTypeId, "named");

keywords! {
    /// The floating-point formats.
    pub enum FloatKind {
        Half = "half", BFloat = "bfloat", Float = "float", Double = "double",
        X87 = "x86_fp80", Quad = "fp128", DoubleDouble = "ppc_fp128",
    }
}

impl FloatKind {
    /// The width of a value.
    pub fn bits(self) -> u32 {
        [16, 16, 32, 64, 80, 128, 128][self as usize]
    }

    /// The type of this format.
    pub fn ty(self) -> TypeId {
        TypeId(PREDEFINED.len() as u32 + self as u32)
    }
}

/// The type of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// What it returns.
    pub result: TypeId,
    /// Its fixed parameters.
    pub params: List<TypeId>,
    /// Whether more arguments may follow.
    pub variadic: bool,
}

/// A type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Type {
    /// The type of something that could not be read. It matches any type, so one mistake gets one diagnostic.
    Unknown,
    Void,
    Label,
    Metadata,
    Token,
    Amx,
    /// An integer of this many bits.
    Int(u32),
    /// `bN`: this many bits of raw memory, each of which may be poison or part of a pointer.
    Byte(u32),
    Float(FloatKind),
    /// A pointer into this address space.
    Ptr(u32),
    Array {
        len: u64,
        element: TypeId,
    },
    Vector {
        len: u32,
        scalable: bool,
        element: TypeId,
    },
    Struct {
        fields: List<TypeId>,
        packed: bool,
    },
    Named(NamedTypeId),
    Function(Signature),
    Target {
        name: Symbol,
        types: List<TypeId>,
        ints: List<u32>,
        /// What follows from the name; see [`Traits::of_target`].
        traits: Traits,
    },
}

/// A struct type with an identity: `%pair = type { i32, i32 }`.
#[derive(Clone, Debug)]
pub struct NamedType {
    /// What follows `%`.
    pub name: Name,
    /// A [`Type::Struct`]; `None` while the type is opaque or undefined.
    pub body: Option<TypeId>,
    /// The name in its definition; empty if it has none.
    pub span: Span,
}

macro_rules! predefined {
    ($($index:literal $name:ident $ty:expr,)*) => {
        #[allow(missing_docs)]
        impl TypeId {
            $(pub const $name: TypeId = TypeId($index);)*
        }
        const PREDEFINED: &[Type] = &[$($ty),*];
    };
}

predefined! {
    0 UNKNOWN Type::Unknown, 1 VOID Type::Void, 2 LABEL Type::Label, 3 METADATA Type::Metadata, 4 TOKEN Type::Token,
    5 AMX Type::Amx, 6 PTR Type::Ptr(0), 7 I1 Type::Int(1), 8 I8 Type::Int(8), 9 I16 Type::Int(16),
    10 I32 Type::Int(32), 11 I64 Type::Int(64),
}

/// All types.
pub struct Types {
    interner: Interner<Type>,
    /// Lists of fields and parameters.
    pub lists: Lists<TypeId>,
    /// The named struct types.
    pub named: PrimaryMap<NamedTypeId, NamedType>,
    pub(crate) traits: RefCell<Vec<Option<Traits>>>,
}

impl Default for Types {
    fn default() -> Self {
        let mut interner = Interner::default();
        for ty in PREDEFINED.iter().copied().chain(FloatKind::ALL.iter().map(|&kind| Type::Float(kind))) {
            interner.intern(ty);
        }
        Self { interner, lists: Lists::default(), named: PrimaryMap::new(), traits: RefCell::default() }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        &self.interner.items[id.0 as usize]
    }
}

impl Types {
    /// The widest integer that LLVM allows.
    pub const MAX_INT_BITS: u32 = 1 << 23;

    /// The handle of a type.
    pub fn intern(&mut self, ty: Type) -> TypeId {
        TypeId(self.interner.intern(ty))
    }

    /// How many types there are.
    pub fn count(&self) -> usize {
        self.interner.items.len()
    }

    /// `iN`.
    #[inline]
    pub fn int(&mut self, bits: u32) -> TypeId {
        match bits {
            1 => TypeId::I1,
            8 => TypeId::I8,
            16 => TypeId::I16,
            32 => TypeId::I32,
            64 => TypeId::I64,
            _ => self.intern(Type::Int(bits)),
        }
    }

    /// `ptr addrspace(N)`.
    #[inline]
    pub fn ptr(&mut self, address_space: u32) -> TypeId {
        if address_space == 0 { TypeId::PTR } else { self.intern(Type::Ptr(address_space)) }
    }

    /// A struct without a name.
    pub fn tuple(&mut self, fields: &[TypeId], packed: bool) -> TypeId {
        let fields = self.lists.intern(fields);
        self.intern(Type::Struct { fields, packed })
    }

    /// A function type.
    pub fn function(&mut self, result: TypeId, params: &[TypeId], variadic: bool) -> TypeId {
        let params = self.lists.intern(params);
        self.intern(Type::Function(Signature { result, params, variadic }))
    }

    /// `element`, in as many lanes as `shape` has; `element` itself if `shape` is no vector.
    pub fn with_lanes_of(&mut self, shape: TypeId, element: TypeId) -> TypeId {
        match self.lanes(shape) {
            Some((len, scalable)) => self.intern(Type::Vector { len, scalable, element }),
            None => element,
        }
    }

    /// The length of a vector, and whether that is scaled by `vscale`.
    pub fn lanes(&self, ty: TypeId) -> Option<(u32, bool)> {
        match self[ty] {
            Type::Vector { len, scalable, .. } => Some((len, scalable)),
            _ => None,
        }
    }

    /// A vector's element type, or else the type itself.
    #[inline]
    pub fn scalar(&self, ty: TypeId) -> TypeId {
        match self[ty] {
            Type::Vector { element, .. } => element,
            _ => ty,
        }
    }

    /// The width of an integer type.
    #[inline]
    pub fn int_bits(&self, ty: TypeId) -> Option<u32> {
        match self[ty] {
            Type::Int(bits) => Some(bits),
            _ => None,
        }
    }

    /// The width of a byte type.
    pub fn get_byte_type_bits(&self, ty: TypeId) -> Option<u32> {
        match self[ty] {
            Type::Byte(bits) => Some(bits),
            _ => None,
        }
    }

    /// The width of an integer or floating-point type.
    pub fn scalar_bits(&self, ty: TypeId) -> Option<u32> {
        match self[ty] {
            Type::Int(bits) => Some(bits),
            Type::Float(kind) => Some(kind.bits()),
            _ => None,
        }
    }

    /// The address space of a pointer type.
    pub fn address_space(&self, ty: TypeId) -> Option<u32> {
        match self[ty] {
            Type::Ptr(space) => Some(space),
            _ => None,
        }
    }

    /// Whether it is an integer, and no vector.
    pub fn is_int(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Int(_))
    }

    /// Whether it is a floating-point type, and no vector.
    pub fn is_float(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Float(_))
    }

    /// Whether it is a pointer, and no vector.
    pub fn is_ptr(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Ptr(_))
    }

    /// Whether it is an array or a struct.
    pub fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Array { .. } | Type::Struct { .. } | Type::Named(_))
    }

    /// Whether a value can have this type.
    pub fn is_first_class(&self, ty: TypeId) -> bool {
        match self[ty] {
            Type::Void | Type::Function(_) => false,
            Type::Named(id) => self.named[id].body.is_some(),
            _ => true,
        }
    }

    /// The signature of a function type.
    pub fn signature(&self, ty: TypeId) -> Option<Signature> {
        match self[ty] {
            Type::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// The fields of a struct, named or not, and whether it is packed. An opaque struct has none.
    pub fn fields(&self, ty: TypeId) -> Option<(&[TypeId], bool)> {
        match self[ty] {
            Type::Struct { fields, packed } => Some((&self.lists[fields], packed)),
            Type::Named(id) => self.fields(self.named[id].body?),
            _ => None,
        }
    }

    /// The type of an array's element or a struct's field, if there is one at `index`.
    pub fn member(&self, ty: TypeId, index: u64) -> Option<TypeId> {
        match self[ty] {
            Type::Array { len, element } => (index < len).then_some(element),
            _ => self.fields(ty)?.0.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// The types that a value of this type holds directly.
    pub fn contained(&self, ty: TypeId) -> &[TypeId] {
        match &self[ty] {
            Type::Array { element, .. } | Type::Vector { element, .. } => std::slice::from_ref(element),
            _ => self.fields(ty).map_or(&[], |(fields, _)| fields),
        }
    }

    /// Computes `combine` for `root` and all that it contains, innermost first, and remembers the results.
    ///
    /// Named types can nest to any depth, so this uses no recursion. A type that contains itself sees `None` there.
    pub fn fold<T: Copy>(
        &self,
        root: TypeId,
        memo: &mut Vec<Option<T>>,
        combine: impl Fn(TypeId, &[Option<T>]) -> T,
    ) -> T {
        if let Some(&Some(known)) = memo.get(root.0 as usize) {
            return known;
        }
        memo.resize(self.count(), None);
        let mut entered = rustc_hash::FxHashSet::from_iter([root]);
        let mut stack = vec![(root, 0)];
        loop {
            let (ty, next) = stack.last_mut().expect("the root is popped last");
            if let Some(&inner) = self.contained(*ty).get(*next) {
                *next += 1;
                if memo[inner.0 as usize].is_none() && entered.insert(inner) {
                    stack.push((inner, 0));
                }
                continue;
            }
            let result = combine(*ty, memo);
            memo[ty.0 as usize] = Some(result);
            stack.pop();
            if stack.is_empty() {
                return result;
            }
        }
    }
}
