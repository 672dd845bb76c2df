//! `promote-i1`, after Portable Native Client's PromoteI1Ops: memory is accessed in whole bytes, and no arithmetic is
//! left that can overflow one bit.
//!
//! Operands are zero-extended, for signed operations too: the only signed division that is defined on one bit is 0 by
//! -1, and the only defined shift is by 0. Signed comparisons alone need `sext`. The result refines the original and is
//! not equal to it: `add nsw i1 true, true` was poison and is now 0.

use phiddle_ir::{BlockId, Body, ConstKind, Context, Detail, Flags, Inst, InstId, Opcode, TypeId, Value};
use phiddle_transform::{FunctionEditor, InsertPoint, get_debug_location};

use crate::function_context::FunctionPassContext;
use crate::remarks::{Remark, quoted};

/// What the pass does with an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Promotion {
    /// Loads a byte and truncates it.
    Load,
    /// Zero-extends the bit and stores a byte.
    Store,
    /// Computes on bytes and truncates the result.
    Arithmetic,
    /// Compares bytes, with this extension of both operands.
    Compare(Opcode),
    /// Turns the `switch` into a `br`.
    Switch,
}

/// What would be done with an instruction if it worked on `i1`, and the type that it does work on.
fn candidate(ctx: &Context, body: &Body, inst: InstId) -> Option<(Promotion, TypeId)> {
    let promotion = match (body[inst].op, body[inst].detail) {
        (Opcode::Load, _) => return Some((Promotion::Load, body[inst].ty)),
        (Opcode::Store, _) => Promotion::Store,
        (Opcode::And | Opcode::Or | Opcode::Xor, _) => return None,
        (op, _) if op.is_int_binary() => Promotion::Arithmetic,
        (_, Detail::ICmp(predicate)) if predicate.is_signed() => Promotion::Compare(Opcode::SExt),
        (_, Detail::ICmp(_)) => Promotion::Compare(Opcode::ZExt),
        (Opcode::Switch, _) if body.cases(inst).iter().all(|case| ctx.as_int(case[0]).is_some()) => Promotion::Switch,
        _ => return None,
    };
    Some((promotion, body.type_of(ctx, *body.operands(inst).first()?)))
}

/// What the pass does with an instruction, if anything. The ABI check asks this too.
pub fn get_promotion(ctx: &Context, body: &Body, inst: InstId) -> Option<Promotion> {
    candidate(ctx, body, inst).filter(|&(_, ty)| ty == TypeId::I1).map(|(promotion, _)| promotion)
}

/// Why an instruction that works on one-bit values is not promoted.
fn excuse(ctx: &Context, body: &Body, inst: InstId) -> Option<String> {
    let Inst { op, ty, .. } = body[inst];
    if matches!(op, Opcode::And | Opcode::Or | Opcode::Xor) && ty == TypeId::I1 {
        return Some(format!("{} stays: `{op}` cannot overflow one bit", quoted(ctx, body, inst)));
    }
    let (promotion, ty) = candidate(ctx, body, inst)?;
    (ty != TypeId::I1 && ctx.types.scalar(ty) == TypeId::I1).then(|| match promotion {
        Promotion::Load | Promotion::Store => {
            format!("this `{op}` stays: a vector of `i1` packs eight lanes in a byte")
        }
        _ => format!("{} stays: vectors of `i1` are not promoted", quoted(ctx, body, inst)),
    })
}

pub(crate) fn run(pass: &mut FunctionPassContext) {
    let (ctx, body) = (&*pass.ctx, &*pass.editor);
    if body.inst_ids().all(|inst| get_promotion(ctx, body, inst).is_none()) {
        pass.remarks.push(Remark::missed(
            None,
            "nothing here loads, stores, compares, switches on or computes with a scalar `i1`",
        ));
        pass.remarks.extend(body.inst_ids().filter_map(|inst| Some(Remark::missed(inst, excuse(ctx, body, inst)?))));
        return;
    }
    let original = pass.editor.original().clone();
    let mut promoter = Promoter { ctx: pass.ctx, editor: &mut pass.editor };
    for inst in original.inst_ids() {
        pass.remarks.extend(match get_promotion(promoter.ctx, &original, inst) {
            Some(promotion) => Some(Remark::applied(inst, promoter.promote(inst, promotion))),
            None => excuse(promoter.ctx, &original, inst).map(|why| Remark::missed(inst, why)),
        });
    }
}

struct Promoter<'a> {
    ctx: &'a mut Context,
    editor: &'a mut FunctionEditor,
}

impl Promoter<'_> {
    /// Rewrites `inst`, and says how.
    fn promote(&mut self, inst: InstId, promotion: Promotion) -> String {
        let old = self.editor[inst];
        let name = quoted(self.ctx, self.editor, inst);
        let dropped: Vec<_> =
            Flags::WORDS.iter().filter(|word| old.flags.contains(word.0)).map(|word| word.1).collect();
        let dropped = if dropped.is_empty() { String::new() } else { format!(", without `{}`", dropped.join(" ")) };
        match promotion {
            Promotion::Load => {
                // These two speak of the one bit, and need not hold for the rest of its byte.
                let stale = [&b"range"[..], b"noundef"].map(|kind| self.ctx.symbols.find(kind));
                let attachments = self.ctx.metadata.filtered(old.attachments, |kind| !stale.contains(&Some(kind)));
                let address = self.editor.operands(inst)[0];
                self.truncate(inst, Inst { attachments, ..old }, &[address]);
                format!("{name} is loaded as a whole byte, and truncated to one bit")
            }
            Promotion::Store => {
                let byte = self.extend(inst, 0, Opcode::ZExt);
                self.editor.set_operand(inst, 0, byte);
                "the stored bit is zero-extended, so that a whole byte is written".to_owned()
            }
            Promotion::Arithmetic => {
                let operands = self.extend_both(inst, Opcode::ZExt);
                self.truncate(inst, Inst { flags: Flags::NONE, ..old }, &operands);
                let aside = match old.op {
                    Opcode::SDiv | Opcode::SRem => "; `zext` will do, since only 0 by -1 is defined on one bit",
                    Opcode::AShr => "; `zext` will do, since only a shift by 0 is defined on one bit",
                    _ => "",
                };
                format!("{name} is computed by `{} i8`{dropped}, and truncated to one bit{aside}", old.op)
            }
            Promotion::Compare(extension) => {
                let operands = self.extend_both(inst, extension);
                self.editor.set_operands(inst, &operands);
                self.editor.inst_mut(inst).flags = Flags::NONE;
                match extension {
                    Opcode::SExt => {
                        format!("{name} compares sign-extended bytes{dropped}: read as signed, `true` is -1")
                    }
                    _ => format!("{name} compares zero-extended bytes{dropped}"),
                }
            }
            Promotion::Switch => self.switch_to_branch(inst),
        }
    }

    /// Inserts `new` before `anchor`, named after `base` and `suffix`.
    fn insert_before(&mut self, anchor: InstId, (base, suffix): (Value, &str), new: Inst, operands: &[Value]) -> Value {
        let name = self.editor.derive_name(self.ctx, self.editor.name_of(base), suffix);
        self.editor.insert(InsertPoint::Before(anchor), Inst { name, ..new }, operands, anchor).into()
    }

    /// An operand of `inst`, as a byte.
    fn extend(&mut self, inst: InstId, index: usize, extension: Opcode) -> Value {
        let bit = self.editor.operands(inst)[index];
        let folded = match bit.as_const().map(|constant| self.ctx.constants[constant].kind) {
            Some(ConstKind::Int(-1)) if extension == Opcode::ZExt => ConstKind::Int(1),
            Some(same @ (ConstKind::Int(_) | ConstKind::Poison)) => same,
            _ => {
                let attachments = get_debug_location(self.ctx, &self.editor[inst]);
                let cast = Inst { attachments, ..Inst::new(extension, TypeId::I8) };
                return self.insert_before(inst, (bit, extension.name()), cast, &[bit]);
            }
        };
        self.ctx.constants.intern(TypeId::I8, folded).into()
    }

    fn extend_both(&mut self, inst: InstId, extension: Opcode) -> [Value; 2] {
        let left = self.extend(inst, 0, extension);
        let operands = self.editor.operands(inst);
        [left, if operands[0] == operands[1] { left } else { self.extend(inst, 1, extension) }]
    }

    /// Does the work of `wide` on a byte, and turns `inst`, whose users stay as they are, into a `trunc` of that.
    fn truncate(&mut self, inst: InstId, wide: Inst, operands: &[Value]) {
        let wide = Inst { ty: TypeId::I8, span: Default::default(), ..wide };
        let byte = self.insert_before(inst, (inst.into(), "byte"), wide, operands);
        let old = self.editor[inst];
        let attachments = get_debug_location(self.ctx, &old);
        *self.editor.inst_mut(inst) =
            Inst { op: Opcode::Trunc, flags: Flags::NONE, detail: Detail::None, attachments, ..old };
        self.editor.set_operands(inst, &[byte]);
    }

    fn switch_to_branch(&mut self, inst: InstId) -> String {
        let editor = &mut *self.editor;
        let condition = editor.operands(inst)[0];
        let targets: Vec<BlockId> = editor.operands(inst).iter().filter_map(|operand| operand.as_block()).collect();
        let edge_for = |bit| editor.cases(inst).iter().position(|case| self.ctx.as_int(case[0]) == Some(bit));
        let edges = [-1, 0].map(|bit| edge_for(bit).map_or(0, |case| case + 1));
        let default = quoted(self.ctx, editor, targets[0]);
        editor.inst_mut(inst).op = Opcode::Br;
        if edges == [0, 0] {
            editor.set_operands(inst, &[targets[0].into()]);
            editor.remove_branch_weights(self.ctx, inst);
            return format!("the `switch` has no cases, so it becomes a jump to {default}");
        }
        editor.set_operands(inst, &[condition, targets[edges[0]].into(), targets[edges[1]].into()]);
        editor.select_branch_weights(self.ctx, inst, edges);
        let fate = match edges {
            [0, _] => format!("`true` has no case, so it goes to the default, {default}"),
            [_, 0] => format!("`false` has no case, so it goes to the default, {default}"),
            _ => {
                editor.remove_phi_entries(editor[inst].block, targets[0]);
                format!("both values have a case, so the default's edge to {default} is gone")
            }
        };
        format!("the `switch` becomes a `br`; {fate}")
    }
}
