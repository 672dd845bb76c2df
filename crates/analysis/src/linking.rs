//! Which definitions the linker or the loader may replace (LangRef, "Linkage Types" and "Runtime Preemption
//! Specifiers").

use phiddle_ir::{ConstId, Global, Linkage, Md, Preemption, Visibility};

use crate::FunctionView;

impl FunctionView<'_> {
    /// Whether the module has the flag `SemanticInterposition`, with a value other than 0.
    fn has_semantic_interposition(&self) -> bool {
        let FunctionView { ctx, module, .. } = *self;
        let lists = module.info.named_metadata.iter().filter(|named| &ctx.symbols[named.name] == b"llvm.module.flags");
        lists.flat_map(|named| &named.nodes).any(|&flag| {
            let mut elements = ctx.metadata.elements(flag).skip(1);
            matches!(elements.next(), Some(Md::String(key)) if &ctx.symbols[key] == b"SemanticInterposition")
                && !matches!(elements.next(), Some(Md::Const(value)) if ctx.constants.is_zero(value))
        })
    }

    /// Whether the program may use another definition of `global`, which behaves differently.
    pub fn is_interposable(&self, global: &Global) -> bool {
        let is_dso_local = global.preemption == Some(Preemption::Local)
            || global.linkage.is_local()
            || global.visibility != Visibility::Default;
        global.linkage.is_interposable() || !is_dso_local && self.has_semantic_interposition()
    }

    /// The value that the variable `global` has throughout every run, if this module determines one.
    pub fn get_constant_value(&self, global: &Global) -> Option<ConstId> {
        let variable = global.variable().filter(|variable| variable.is_constant && !variable.externally_initialized)?;
        // The linker may put other modules' elements in front of an appending array's.
        variable.initializer.filter(|_| global.linkage != Linkage::Appending && !self.is_interposable(global))
    }
}
