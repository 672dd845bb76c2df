//! A module: its globals, and what describes its target.

use std::collections::BTreeMap;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;

use crate::keywords;
use crate::{
    Attr, AttrKind, AttrList, AttrSet, AttrValue, Body, Context, DataLayout, Global, GlobalId, GlobalKind, MdId,
    NamedTypeId, Span, Symbol,
};

keywords! {
    /// How the linker picks among sections with one key.
    pub enum ComdatKind {
        Any = "any", ExactMatch = "exactmatch", Largest = "largest", NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

/// `$name = comdat any`
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Comdat {
    pub name: Symbol,
    pub kind: ComdatKind,
    pub span: Span,
}

/// `attributes #0 = { ... }`
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct AttrGroup {
    pub attrs: AttrSet,
    pub span: Span,
}

/// `!name = !{ ... }`
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct NamedMetadata {
    pub name: Symbol,
    pub nodes: Vec<MdId>,
    pub span: Span,
}

/// A line of `module asm`.
#[derive(Clone, Copy, Debug)]
pub struct ModuleAsm {
    /// The assembly text.
    pub text: Symbol,
    /// The text of the list in parentheses after `asm`; empty if there is none.
    pub properties: Symbol,
}

/// All that a module holds besides its globals.
#[derive(Clone, Default)]
#[allow(missing_docs)]
pub struct ModuleInfo {
    pub source_filename: Option<Symbol>,
    pub triple: Option<Symbol>,
    pub data_layout_text: Option<Symbol>,
    pub data_layout: DataLayout,
    /// The lines of `module asm`.
    pub asm: Vec<ModuleAsm>,
    /// The named types, in the order of their definitions.
    pub types: Vec<NamedTypeId>,
    pub comdats: Vec<Comdat>,
    pub attr_groups: BTreeMap<u32, AttrGroup>,
    pub named_metadata: Vec<NamedMetadata>,
    /// The numbered metadata nodes, in the order of their definitions.
    pub metadata: Vec<MdId>,
    /// The entries of a ThinLTO summary (`^0 = ...`), as written.
    pub summary: Vec<Symbol>,
}

impl ModuleInfo {
    /// Whether a variadic `byval` argument lies among the others as a pointer to its copy, and not as the copy itself.
    pub fn has_indirect_varargs(&self, ctx: &Context) -> bool {
        self.triple.is_some_and(|triple| ctx.symbols[triple].starts_with(b"wasm"))
    }
}

/// A module. A clone shares every part with the original, until one of them replaces that part.
#[derive(Clone, Default)]
pub struct Module {
    /// Everything but the globals.
    pub info: Rc<ModuleInfo>,
    order: Rc<Vec<GlobalId>>,
    globals: Rc<SecondaryMap<GlobalId, Option<Rc<Global>>>>,
}

impl Module {
    /// The global, if this module declares or defines it.
    #[inline]
    pub fn global(&self, id: GlobalId) -> Option<&Global> {
        self.globals[id].as_deref()
    }

    /// All globals, in the order of the text.
    pub fn globals(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        self.order.iter().filter_map(|&id| Some((id, self.global(id)?)))
    }

    /// All globals, to change in place.
    pub fn globals_mut(&mut self) -> impl Iterator<Item = &mut Global> {
        Rc::make_mut(&mut self.globals).values_mut().flatten().map(Rc::make_mut)
    }

    /// All function definitions, in the order of the text.
    pub fn bodies(&self) -> impl Iterator<Item = (GlobalId, &Rc<Body>)> {
        self.globals().filter_map(|(id, global)| Some((id, global.body()?)))
    }

    /// The body of a function definition.
    pub fn body(&self, id: GlobalId) -> Option<&Rc<Body>> {
        self.global(id)?.body()
    }

    /// The global with this name, given without `@` or quotes.
    pub fn find(&self, ctx: &Context, name: &str) -> Option<GlobalId> {
        self.globals().find(|(_, global)| ctx.symbols.plain(global.name) == name).map(|(id, _)| id)
    }

    /// Adds a global at the end, or replaces it where it stands.
    pub fn define(&mut self, id: GlobalId, global: Global) {
        if Rc::make_mut(&mut self.globals)[id].replace(Rc::new(global)).is_none() {
            Rc::make_mut(&mut self.order).push(id);
        }
    }

    /// Keeps only the globals that are wanted.
    pub fn retain(&mut self, is_wanted: impl Fn(GlobalId) -> bool) {
        self.order.iter().filter(|&&id| !is_wanted(id)).for_each(|&id| Rc::make_mut(&mut self.globals)[id] = None);
        Rc::make_mut(&mut self.order).retain(|&id| is_wanted(id));
    }

    /// Gives a function another body.
    pub fn set_body(&mut self, id: GlobalId, body: Rc<Body>) {
        if let Some(Global { kind: GlobalKind::Function(function), .. }) =
            Rc::make_mut(&mut self.globals)[id].as_mut().map(Rc::make_mut)
        {
            function.body = Some(body);
        }
    }

    /// The attributes of a function or call, with groups replaced by their members.
    pub fn function_attrs<'a>(&'a self, ctx: &'a Context, set: AttrSet) -> impl Iterator<Item = &'a Attr> {
        ctx.attrs[set].iter().flat_map(|attr| match (attr.kind, attr.value) {
            (AttrKind::Group, AttrValue::Int(number)) => {
                self.info.attr_groups.get(&(number as u32)).map_or(&[][..], |group| &ctx.attrs[group.attrs])
            }
            _ => std::slice::from_ref(attr),
        })
    }

    /// The argument of an attribute of a function or call, if the set or one of its groups has it.
    pub fn function_attr(&self, ctx: &Context, set: AttrSet, kind: AttrKind) -> Option<AttrValue> {
        self.function_attrs(ctx, set).find(|attr| attr.kind == kind).map(|attr| attr.value)
    }

    /// The attributes that a call has through its callee, if it names a function. Those of an intrinsic come from
    /// LLVM's table, whatever its declaration says.
    pub fn get_callee_attrs(&self, ctx: &Context, call: crate::Call<'_>) -> Option<AttrList> {
        let callee = ctx.as_global(call.callee)?;
        let Some(&(attrs, param_count)) = ctx.intrinsic_attrs.get(&callee) else {
            return Some(self.global(callee)?.function()?.attrs);
        };
        // In a signature that LLVM upgrades, the parameters may be at other indices.
        let is_current = ctx.types.signature(call.site.ty)?.params.len() == param_count;
        Some(if is_current { attrs } else { AttrList { function: attrs.function, ..AttrList::default() } })
    }

    /// The argument of a function attribute that is on a call or on the function that it calls.
    pub fn call_attr(&self, ctx: &Context, call: crate::Call<'_>, kind: AttrKind) -> Option<AttrValue> {
        self.function_attr(ctx, call.site.attrs.function, kind)
            .or_else(|| self.function_attr(ctx, self.get_callee_attrs(ctx, call)?.function, kind))
    }
}
