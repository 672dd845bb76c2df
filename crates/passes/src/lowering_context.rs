//! What a module pass is given while it edits one function.

use std::ops::{Deref, DerefMut};

use phiddle_analysis::Cfg;
use phiddle_ir::InstId;
use phiddle_transform::Builder;

use crate::remarks::{ModuleResults, quote_global, subject};

/// The remark for one instruction: what it became, or else why it stays. The text follows the instruction's name.
pub type LoweringResult<T = &'static str> = Result<T, &'static str>;

/// A [`Builder`], to which it dereferences, with the remarks of its function.
pub struct LoweringContext<'a> {
    pub(crate) builder: Builder<'a>,
    pub(crate) results: &'a mut ModuleResults,
    pub(crate) is_changed: bool,
}

impl<'a> Deref for LoweringContext<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for LoweringContext<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl LoweringContext<'_> {
    /// Emits an applied (`Ok`) or missed (`Err`) remark, whose text follows the name of `inst` or else of the function.
    pub fn emit_remark(&mut self, inst: Option<InstId>, result: Result<&str, &str>) {
        let (view, Ok(message) | Err(message)) = (self.builder.original_view(), result);
        self.is_changed |= result.is_ok();
        self.results.emit(view.function, inst, result.is_ok(), || {
            let name = inst.map_or_else(|| quote_global(view.ctx, view.function), |inst| subject(view, inst));
            format!("{name} {message}")
        });
    }

    /// Makes each instruction current in turn, calls `visit`, and emits its result. Definitions come before their uses,
    /// except in unreachable blocks, which come last.
    pub fn walk<T: AsRef<str>>(&mut self, visit: &mut dyn FnMut(&mut Builder, InstId) -> Option<LoweringResult<T>>) {
        for inst in self.list_insts() {
            self.builder.set_current(inst);
            if let Some(result) = visit(&mut self.builder, inst) {
                self.emit_remark(Some(inst), result.as_ref().map(T::as_ref).map_err(|reason| *reason));
            }
        }
    }

    fn list_insts(&self) -> Vec<InstId> {
        let cfg = Cfg::new(self.editor);
        let unreachable = self.editor.layout.iter().filter(|&&block| !cfg.is_reachable(block));
        cfg.rpo().iter().chain(unreachable).flat_map(|&block| &self.editor[block].insts).copied().collect()
    }
}
