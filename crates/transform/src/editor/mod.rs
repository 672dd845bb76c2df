//! The function editor.
//!
//! The IR has no use lists, and a block is a vector. So edits that would need a search are recorded, and
//! [`FunctionEditor::commit`] applies all of a kind in one linear sweep. The body is copied at the first edit.

mod blocks;
mod insertions;
mod metadata;
mod replacements;

use std::mem::take;
use std::ops::Deref;
use std::rc::Rc;

use phiddle_ir::{BlockId, Body, CallId, CallSite, Context, Inst, InstId, Name, Namer, Param, TypeId, Value};

use self::blocks::BlockEdits;
pub use self::insertions::InsertPoint;
use self::insertions::Insertions;
pub use self::metadata::get_debug_location;
use self::replacements::ReplacementMap;
use crate::referenced_globals::iter_users;

/// Edits one function, and dereferences to its current body.
///
/// A method that is described as *deferred* takes effect at the next [`commit`](Self::commit); all others take effect
/// at once. Until then, block lists do not change, so a pass can go on iterating over them by index.
pub struct FunctionEditor {
    original: Rc<Body>,
    body: Rc<Body>,
    replacements: ReplacementMap,
    insertions: Insertions,
    block_edits: BlockEdits,
    namer: Option<Namer>,
}

/// A state that [`FunctionEditor::roll_back`] can restore.
pub struct Checkpoint(Rc<Body>);

impl Deref for FunctionEditor {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        &self.body
    }
}

impl FunctionEditor {
    /// Creates an editor for a copy of `original`.
    pub fn new(original: Rc<Body>) -> Self {
        let (replacements, insertions, block_edits) = Default::default();
        Self { body: original.clone(), original, replacements, insertions, block_edits, namer: None }
    }

    /// The body before any edit.
    pub fn original(&self) -> &Rc<Body> {
        &self.original
    }

    #[inline]
    pub(crate) fn body_mut(&mut self) -> &mut Body {
        Rc::make_mut(&mut self.body)
    }

    /// Applies the deferred edits, in time linear in the size of the function.
    pub fn commit(&mut self, ctx: &mut Context) {
        if !self.insertions.is_empty() {
            take(&mut self.insertions).apply(self.body_mut());
        }
        if !self.block_edits.is_empty() {
            take(&mut self.block_edits).apply(self.body_mut());
        }
        if !self.replacements.is_empty() {
            take(&mut self.replacements).apply(ctx, self.body_mut());
        }
    }

    /// Commits, and returns the new body if there was any edit.
    pub fn finish(mut self, ctx: &mut Context) -> Option<Rc<Body>> {
        self.commit(ctx);
        (!Rc::ptr_eq(&self.original, &self.body)).then_some(self.body)
    }

    /// Commits, and records the state for an edit that may have to be abandoned.
    pub fn create_checkpoint(&mut self, ctx: &mut Context) -> Checkpoint {
        self.commit(ctx);
        Checkpoint(self.body.clone())
    }

    /// Discards every edit since `checkpoint`, deferred or not.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        (self.replacements, self.insertions, self.block_edits) = Default::default();
        self.body = checkpoint.0;
    }

    /// Returns an unused name made of `base` and `suffix`; see [`Namer::derive`].
    pub fn derive_name(&mut self, ctx: &mut Context, base: Name, suffix: &str) -> Name {
        self.namer.get_or_insert_with(|| Namer::new(&self.original)).derive(&mut ctx.symbols, base, suffix)
    }

    /// Creates an instruction that is in no block until it is [placed](Self::place). `origin` is the instruction that
    /// it is derived from, which the diff follows.
    pub fn create_inst(&mut self, inst: Inst, operands: &[Value], origin: Option<InstId>) -> InstId {
        self.body_mut().create(inst, operands, origin)
    }

    /// Puts `inst`, which is in no block, at `point`. Deferred. Instructions at one point keep the order of the calls.
    pub fn place(&mut self, point: InsertPoint, inst: InstId) {
        self.insertions.add(Rc::make_mut(&mut self.body), point, inst);
    }

    /// [Creates](Self::create_inst) an instruction and [places](Self::place) it. Its value can be used at once.
    pub fn insert(&mut self, point: InsertPoint, inst: Inst, operands: &[Value], origin: InstId) -> InstId {
        let id = self.create_inst(inst, operands, Some(origin));
        self.place(point, id);
        id
    }

    pub(crate) fn cancel_insertion(&mut self, inst: InstId) {
        self.insertions.cancel(inst);
    }

    /// Moves `inst` from another block to just before the terminator of `block`. Deferred.
    pub fn move_to_block(&mut self, inst: InstId, block: BlockId) {
        assert_ne!(self[inst].block, block, "`inst` must come from another block");
        self.place(InsertPoint::BlockEnd(block), inst);
    }

    /// Replaces all uses of `inst` with `value`, which must not resolve to `inst`, and removes `inst`. Deferred.
    #[inline]
    pub fn replace(&mut self, inst: InstId, value: Value) {
        self.replacements.replace(inst, value);
    }

    /// Removes `inst`. Any remaining use, such as a debug record's, becomes `poison`. Deferred.
    #[inline]
    pub fn remove(&mut self, inst: InstId) {
        self.replacements.remove(inst);
    }

    /// Whether `inst` has been replaced or removed since the last commit.
    #[inline]
    pub fn is_removed(&self, inst: InstId) -> bool {
        self.replacements.is_removed(inst)
    }

    /// The value that a use of `value` will have after the next commit.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        self.replacements.resolve(value)
    }

    /// The record of `inst`, to change its name, opcode, type, flags, detail or attachments.
    pub fn inst_mut(&mut self, inst: InstId) -> &mut Inst {
        &mut self.body_mut()[inst]
    }

    /// Gives `inst` a new list of operands.
    pub fn set_operands(&mut self, inst: InstId, operands: &[Value]) {
        self.body_mut().set_operands(inst, operands);
    }

    /// Sets operand `index` of `inst`.
    pub fn set_operand(&mut self, inst: InstId, index: usize, value: Value) {
        self.body_mut().operands_mut(inst)[index] = value;
    }

    /// Applies `map` to each operand of each instruction in a block, including those wrapped as metadata.
    pub fn map_operands(&mut self, map: &mut dyn FnMut(Value) -> Value) {
        for slot in iter_users(self).flat_map(|inst| self[inst].operands.range()).collect::<Vec<_>>() {
            let value = map(self.operand_pool[slot]);
            if value != self.operand_pool[slot] {
                self.body_mut().operand_pool[slot] = value;
            }
        }
    }

    /// Changes the type, attributes or convention of a call.
    pub fn set_call_site(&mut self, call: CallId, site: CallSite) {
        self.body_mut().calls[call] = site;
    }

    /// Appends a parameter. The caller must change the function's type too.
    pub fn add_param(&mut self, name: Name, ty: TypeId) -> Value {
        self.body_mut().params.push(Param { name, ty, span: Default::default() });
        Value::param(self.params.len() - 1)
    }

    /// Sets the type of parameter `index`. The caller must change the function's type too.
    pub fn set_param_type(&mut self, index: usize, ty: TypeId) {
        self.body_mut().params[index].ty = ty;
    }
}
