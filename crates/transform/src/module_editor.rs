//! The module editor.

use std::ops::Deref;
use std::rc::Rc;

use phiddle_ir::{
    ConstKind, Context, Function, Global, GlobalId, GlobalKind, Module, ModuleInfo, Symbol, TypeId, Value,
};
use rustc_hash::FxHashMap;

use crate::editor::FunctionEditor;

/// Edits the globals of a module, and dereferences to its current state.
pub struct ModuleEditor {
    module: Module,
    /// The handle for each name. Filled at the first lookup.
    names: FxHashMap<Symbol, GlobalId>,
}

impl Deref for ModuleEditor {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}

impl ModuleEditor {
    /// Creates an editor for `module`.
    pub fn new(module: Module) -> Self {
        Self { module, names: FxHashMap::default() }
    }

    /// Returns the edited module.
    pub fn finish(self) -> Module {
        self.module
    }

    /// The parts of the module that are not globals.
    pub fn info_mut(&mut self) -> &mut ModuleInfo {
        Rc::make_mut(&mut self.module.info)
    }

    /// Creates an editor for the body of `function`, if it has one.
    pub fn edit_function(&self, function: GlobalId) -> Option<FunctionEditor> {
        self.body(function).cloned().map(FunctionEditor::new)
    }

    /// Makes the result of `editor` the body of `function`. Returns whether there was any edit.
    pub fn finish_function(&mut self, ctx: &mut Context, function: GlobalId, editor: FunctionEditor) -> bool {
        editor.finish(ctx).map(|body| self.module.set_body(function, body)).is_some()
    }

    /// Applies `edit` to the global `id`, if it exists. A function is passed without its body, which is kept.
    pub fn edit_global(&mut self, id: GlobalId, edit: impl FnOnce(&mut Global)) {
        let Some(mut global) = self.global(id).cloned() else { return };
        let body = if let GlobalKind::Function(function) = &mut global.kind { function.body.take() } else { None };
        edit(&mut global);
        if let GlobalKind::Function(function) = &mut global.kind {
            function.body = body;
        }
        self.module.define(id, global);
    }

    /// Removes the globals for which `is_kept` is false.
    pub fn retain_globals(&mut self, is_kept: impl Fn(GlobalId) -> bool) {
        self.module.retain(is_kept);
    }

    /// The handle for a name, which the module may or may not define.
    fn intern_name(&mut self, ctx: &mut Context, name: &str) -> GlobalId {
        if self.names.is_empty() {
            let all = ctx.global_names.keys().chain(self.module.globals().map(|global| global.0));
            self.names = all.filter_map(|id| Some((ctx.global_names[id].symbol()?, id))).collect();
        }
        let symbol = ctx.symbols.intern(name.as_bytes());
        *self.names.entry(symbol).or_insert_with(|| ctx.add_global_name(symbol.into()))
    }

    /// The global with this name, if the module has one.
    pub fn find_global(&mut self, ctx: &mut Context, name: &str) -> Option<GlobalId> {
        Some(self.intern_name(ctx, name)).filter(|&id| self.module.global(id).is_some())
    }

    /// The handle for `stem`, or else for the first name after it, that is free or whose global `is_reusable`.
    fn find_usable_name(&mut self, ctx: &mut Context, stem: &str, is_reusable: &dyn Fn(&Global) -> bool) -> GlobalId {
        let (mut id, mut count) = (self.intern_name(ctx, stem), 0);
        while self.module.global(id).is_some_and(|global| !is_reusable(global)) {
            count += 1;
            id = self.intern_name(ctx, &format!("{stem}.{count}"));
        }
        id
    }

    /// Adds a global, under `stem` or else the first name after it that is free.
    pub fn add_global(&mut self, ctx: &mut Context, stem: &str, global: Global) -> GlobalId {
        let id = self.find_usable_name(ctx, stem, &|_| false);
        self.module.define(id, Global { name: ctx.global_names[id], ..global });
        id
    }

    /// The function with this name and type, which is declared if the module lacks it. The name may be taken by an
    /// intrinsic of another type, since LLVM goes by the types in a declaration and not by those in its name.
    pub fn declare_function(&mut self, ctx: &mut Context, name: &str, ty: TypeId) -> Value {
        let id = self.find_usable_name(ctx, name, &|global| global.ty == ty && global.function().is_some());
        if self.module.global(id).is_none() {
            let (address_space, kind) =
                (self.module.info.data_layout.program_space, GlobalKind::Function(Function::default()));
            self.add_global(ctx, name, Global { ty, kind, address_space, ..Global::default() });
        }
        get_global_address(ctx, self, id)
    }
}

/// The address of `global`, as a constant.
pub fn get_global_address(ctx: &mut Context, module: &Module, global: GlobalId) -> Value {
    let ty = ctx.types.ptr(module.global(global).map_or(0, |global| global.address_space));
    ctx.constants.intern(ty, ConstKind::Global(global)).into()
}

/// The integer type that is as wide as a pointer.
pub fn get_intptr_type(ctx: &mut Context, module: &Module) -> TypeId {
    ctx.types.int(module.info.data_layout.pointer_bits(0))
}
