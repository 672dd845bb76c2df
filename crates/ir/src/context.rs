//! The context, which interns what the parts of a module refer to.

use cranelift_entity::PrimaryMap;

use crate::{
    Attr, AttrKind, AttrList, AttrSet, AttrValue, Bundle, ConstKind, Constants, Dialect, GlobalId, Intrinsic, Lists,
    Metadata, Name, Symbols, Types, Value,
};

/// Everything that is interned. It only grows, so every module made from it stays whole.
#[derive(Default)]
#[allow(missing_docs)]
pub struct Context {
    pub symbols: Symbols,
    pub types: Types,
    pub constants: Constants,
    pub metadata: Metadata,
    pub attrs: Lists<Attr>,
    pub attr_lists: Lists<AttrSet>,
    pub bundles: Lists<Bundle>,
    pub ints: Lists<u32>,
    /// The name of every global that is defined or mentioned.
    pub global_names: PrimaryMap<GlobalId, Name>,
    /// The LLVM version that modules of this context are verified and printed for.
    pub dialect: Dialect,
    /// For each name of an intrinsic, LLVM's attributes and the number of parameters that they are for.
    pub(crate) intrinsic_attrs: rustc_hash::FxHashMap<GlobalId, (AttrList, usize)>,
}

impl Context {
    /// A new handle for a global with this name.
    pub fn add_global_name(&mut self, name: Name) -> GlobalId {
        let id = self.global_names.push(name);
        let suffix = self.global_name(id).strip_prefix(b"llvm.").and_then(|suffix| str::from_utf8(suffix).ok());
        let is_available =
            |suffix: &&str| !crate::is_target_intrinsic(suffix.as_bytes()) || crate::require_full_build();
        if let Some(intrinsic) = suffix.filter(is_available).and_then(Intrinsic::find) {
            let attrs = intrinsic.intern_attrs(&mut self.symbols, &mut self.attrs, &mut self.attr_lists);
            self.intrinsic_attrs.insert(id, attrs);
        }
        id
    }

    /// The attributes of the parameter at `index`.
    pub fn param_attrs(&self, attrs: &AttrList, index: usize) -> AttrSet {
        self.attr_lists[attrs.params].get(index).copied().unwrap_or_default()
    }

    /// The argument of an attribute of a parameter or result, if the set has it.
    pub fn attr(&self, set: AttrSet, kind: AttrKind) -> Option<AttrValue> {
        self.attrs[set].iter().rfind(|attr| attr.kind == kind).map(|attr| attr.value)
    }

    /// The global whose address the value is.
    #[inline]
    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        match self.constants[value.as_const()?].kind {
            ConstKind::Global(global) => Some(global),
            _ => None,
        }
    }

    /// The signed value of an integer constant that fits 64 bits.
    pub fn as_int(&self, value: Value) -> Option<i64> {
        self.constants.as_int(value.as_const()?)
    }

    /// The unsigned value of an integer constant that fits 64 bits.
    pub fn as_unsigned(&self, value: Value) -> Option<u64> {
        let signed = self.as_int(value)?;
        match self.types.int_bits(self.constants[value.as_const()?].ty)? {
            bits @ ..=64 => Some(signed as u64 & u64::MAX >> (64 - bits)),
            _ => signed.try_into().ok(),
        }
    }

    /// A global's name without `@`; empty if it is a number.
    pub fn global_name(&self, global: GlobalId) -> &[u8] {
        &self.symbols[self.global_names[global].symbol().unwrap_or_default()]
    }

    /// What follows `llvm.` in the name of the global that `callee` is.
    pub fn intrinsic_name(&self, callee: Value) -> Option<&[u8]> {
        self.global_name(self.as_global(callee)?).strip_prefix(b"llvm.")
    }
}
