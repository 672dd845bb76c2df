//! Editing LLVM IR.
//!
//! Every change to a function goes through a [`FunctionEditor`], and every change to a module through a
//! [`ModuleEditor`]. Neither hands out a mutable body. The other types are helpers on top of a function editor, each
//! of which pays for the indices that it alone needs:
//!
//! | To | Use |
//! |---|---|
//! | Create instructions and split blocks at one position | [`Builder`] |
//! | Move many edges, with predecessor lists and use counts | [`CfgEditor`] |
//! | Copy blocks, and restore SSA form | [`CloneMap`], [`SsaUpdater`] |
//! | Give loops preheaders | [`Preheaders`] |
//! | Evaluate an instruction whose operands are constants | [`Folder`] |

mod builder;
mod cfg_editor;
mod clone_map;
mod editor;
mod fold;
mod module_editor;
mod preheader;
mod referenced_globals;
mod ssa_updater;

pub use builder::{Builder, MemoryOperand, ModuleAccess};
pub use cfg_editor::{CfgEditor, Edge};
pub use clone_map::CloneMap;
pub use editor::{Checkpoint, FunctionEditor, InsertPoint, get_debug_location};
pub use fold::{Folded, Folder, create_int_constant, has_default_fp_environment};
pub use module_editor::{ModuleEditor, get_global_address, get_intptr_type};
pub use preheader::{Preheaders, can_have_preheader};
pub use referenced_globals::{ReferencedGlobals, get_held_constants};
pub use ssa_updater::SsaUpdater;
