//! The instruction builder: expanding one instruction into several, or into several blocks.

mod ops;

use std::ops::Deref;

use phiddle_analysis::FunctionView;
use phiddle_ir::{BlockId, Context, GlobalId, Inst, InstId, Module, Name, Opcode, TypeId, Value};

pub use self::ops::MemoryOperand;
use crate::editor::{FunctionEditor, InsertPoint, get_debug_location};
use crate::module_editor::ModuleEditor;

/// The module of a [`Builder`].
pub enum ModuleAccess<'a> {
    /// In a function pass, which must not declare functions.
    Shared(&'a Module),
    /// In a module pass.
    Exclusive(&'a mut ModuleEditor),
}

impl Deref for ModuleAccess<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        match self {
            Self::Shared(module) => module,
            Self::Exclusive(editor) => editor,
        }
    }
}

/// Inserts instructions before the *current* one, through a [`FunctionEditor`].
///
/// Each new instruction is named after the current one, and has its debug location and it as its origin. So operands
/// precede their users, and memory accesses keep their order. Positions in one block must be visited in order.
pub struct Builder<'a> {
    /// The context of the module.
    pub ctx: &'a mut Context,
    /// The module.
    pub module: ModuleAccess<'a>,
    /// The function being edited.
    pub function: GlobalId,
    /// Its editor.
    pub editor: &'a mut FunctionEditor,
    current: InstId,
    point: InsertPoint,
    /// The last instruction that was inserted at `point`.
    last_inserted: Option<InstId>,
}

impl<'a> Builder<'a> {
    /// Creates a builder whose current instruction is `current`.
    pub fn new(
        ctx: &'a mut Context,
        module: ModuleAccess<'a>,
        function: GlobalId,
        editor: &'a mut FunctionEditor,
        current: InstId,
    ) -> Self {
        Self { ctx, module, function, editor, current, point: InsertPoint::Before(current), last_inserted: None }
    }

    /// Makes `inst` the current instruction.
    pub fn set_current(&mut self, inst: InstId) {
        (self.current, self.point, self.last_inserted) = (inst, InsertPoint::Before(inst), None);
    }

    /// The function before any edit.
    pub fn original_view(&self) -> FunctionView<'_> {
        FunctionView { ctx: self.ctx, module: &self.module, function: self.function, body: self.editor.original() }
    }

    /// The module's editor, and the context that its methods take.
    ///
    /// # Panics
    ///
    /// If the module is [`ModuleAccess::Shared`].
    pub fn module_editor(&mut self) -> (&mut ModuleEditor, &mut Context) {
        let ModuleAccess::Exclusive(editor) = &mut self.module else {
            panic!("only a module pass can edit the module")
        };
        (editor, self.ctx)
    }

    /// The type of `value`.
    pub fn type_of(&self, value: Value) -> TypeId {
        self.editor.type_of(self.ctx, value)
    }

    /// A copy of the operands of `inst`.
    pub fn operands(&self, inst: InstId) -> Vec<Value> {
        self.editor.operands(inst).to_vec()
    }

    fn derive_name(&mut self, suffix: &str) -> Name {
        self.editor.derive_name(self.ctx, self.editor[self.current].name, suffix)
    }

    /// Inserts `inst`, and returns its result.
    pub fn emit(&mut self, inst: Inst, operands: &[Value]) -> Value {
        let suffix = match inst.op {
            Opcode::GetElementPtr => "at",
            Opcode::ExtractValue | Opcode::ExtractElement => "part",
            Opcode::InsertValue | Opcode::InsertElement => "with",
            Opcode::PtrToInt => "int",
            Opcode::IntToPtr => "ptr",
            op => op.name(),
        };
        let name = if inst.ty == TypeId::VOID { Name::NONE } else { self.derive_name(suffix) };
        let attachments = get_debug_location(self.ctx, &self.editor[self.current]);
        let inst = Inst { name, attachments, span: Default::default(), ..inst };
        (*self.last_inserted.insert(self.editor.insert(self.point, inst, operands, self.current))).into()
    }

    /// Renames new instructions, each with a suffix that replaces its opcode.
    pub fn set_names(&mut self, suffixes: &[(Value, &str)]) {
        for (inst, suffix) in suffixes.iter().filter_map(|it| Some((it.0.as_inst()?, it.1))) {
            self.editor.inst_mut(inst).name = self.derive_name(suffix);
        }
    }

    /// Replaces the current instruction with `value`. If that is the last inserted instruction, it takes over the
    /// handle and the name of the current one, so that the diff shows one changed line.
    pub fn replace_current(&mut self, value: Value) {
        let (current, old) = (self.current, self.editor[self.current]);
        match self.last_inserted.take_if(|last| value == (*last).into()) {
            Some(last) => {
                let name = if self.editor[last].ty == TypeId::VOID { Name::NONE } else { old.name };
                *self.editor.inst_mut(current) = Inst { name, span: old.span, ..self.editor[last] };
                self.editor.cancel_insertion(last);
            }
            // Unreachable code may define a value by itself.
            None if self.editor.resolve(value) == current.into() => self.remove_current(),
            None => self.editor.replace(current, value),
        }
    }

    /// Removes the current instruction.
    pub fn remove_current(&mut self) {
        self.editor.remove(self.current);
    }

    /// Inserts a `br` to `target` after the current instruction, which has stopped being a terminator.
    pub fn emit_jump_after(&mut self, target: Value) {
        let jump = Inst::new(Opcode::Br, TypeId::VOID);
        self.with_position(self.current, InsertPoint::After(self.current), |b| b.emit(jump, &[target]));
    }

    fn with_position<T>(&mut self, current: InstId, point: InsertPoint, emit: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (self.current, self.point, self.last_inserted);
        (self.current, self.point) = (current, point);
        let result = emit(self);
        (self.current, self.point, self.last_inserted) = saved;
        result
    }

    /// Runs `emit` at the start of the function.
    pub fn at_entry<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        self.with_position(self.current, InsertPoint::BlockStart(self.editor.layout[0]), emit)
    }

    /// Runs `emit` on the edge from `pred` to `phi`: at the end of `pred`, with `phi` as the current instruction.
    pub fn on_edge<T>(&mut self, pred: BlockId, phi: InstId, emit: impl FnOnce(&mut Self) -> T) -> T {
        self.with_position(phi, InsertPoint::BlockEnd(pred), emit)
    }

    /// Gives an instruction, for each operand, what `convert` makes of that. A phi's are converted on their edges, once
    /// for each block, since parallel edges must agree.
    pub fn convert_operands(&mut self, inst: InstId, convert: &mut dyn FnMut(&mut Builder, usize, Value) -> Value) {
        let mut operands = self.operands(inst);
        if self.editor[inst].op == Opcode::Phi {
            let mut known = rustc_hash::FxHashMap::default();
            for [value, from] in operands.as_chunks_mut().0 {
                let Some(pred) = from.as_block() else { continue };
                *value = *known.entry(pred).or_insert_with(|| self.on_edge(pred, inst, |b| convert(b, 0, *value)));
            }
        } else {
            operands.iter_mut().enumerate().for_each(|(index, operand)| *operand = convert(self, index, *operand));
        }
        if operands != self.editor.operands(inst) {
            self.editor.body_mut().operands_mut(inst).copy_from_slice(&operands);
        }
    }

    /// Creates a block, laid out after those created before it. [`Self::end_block`] must later continue in it.
    pub fn create_block(&mut self, suffix: &str) -> BlockId {
        let (home, name) = (self.editor[self.current].block, self.derive_name(suffix));
        let block = self.editor.create_block(name, Some(home));
        self.editor.insert_block_after(home, block);
        block
    }

    /// The block that instructions are inserted into.
    pub fn current_block(&self) -> BlockId {
        self.editor.get_tail(self.editor[self.current].block)
    }

    /// Ends the block with a `br` that has `operands`, and continues in `next`.
    pub fn branch(&mut self, operands: &[Value], next: BlockId) {
        self.end_block(Opcode::Br, operands, next);
    }

    /// Ends the block with the terminator `op`, and continues in `next`. The current instruction moves there.
    pub fn end_block(&mut self, op: Opcode, operands: &[Value], next: BlockId) {
        self.emit(Inst::new(op, TypeId::VOID), operands);
        if let Some(terminator) = self.last_inserted.take() {
            self.editor.split_block(terminator, next);
        }
    }

    /// Emits a loop. `emit_body` takes the values of its variables, and gives their next values and whether to stop; what
    /// else it gives is passed on.
    pub fn emit_loop<const N: usize, T>(
        &mut self,
        start: [Value; N],
        emit_body: impl FnOnce(&mut Self, [Value; N]) -> ([Value; N], Value, T),
    ) -> T {
        let (before, header) = (self.current_block(), self.create_block("loop"));
        self.branch(&[header.into()], header);
        let phis = start.map(|value| self.emit(Inst::new(Opcode::Phi, self.type_of(value)), &[]));
        let (next, is_done, result) = emit_body(self, phis);
        for (index, phi) in phis.iter().filter_map(|phi| phi.as_inst()).enumerate() {
            let latch = self.current_block();
            self.editor.set_operands(phi, &[start[index], before.into(), next[index], latch.into()]);
        }
        let after = self.create_block("done");
        self.branch(&[is_done, after.into(), header.into()], after);
        result
    }
}
