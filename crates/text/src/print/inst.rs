//! Instructions.

use phiddle_ir::{Access, Call, Detail, Flags, Inst, InstId, Opcode, Symbol, Type, TypeId, Value};

use super::{LineKind, Printer, put};

impl Printer<'_> {
    pub(super) fn inst(&mut self, id: InstId) {
        let (inst, operands) = (&self.body()[id], self.body().operands(id));
        if let (true, Some(source), Some((function, _))) = (inst.is_broken(), self.source, self.function) {
            return self.as_written(source.text(), source.body_span(function, inst.span));
        }
        if inst.ty != TypeId::VOID {
            self.value(id.into());
            self.text(" = ");
        }
        for (flag, word) in [(Flags::TAIL, "tail "), (Flags::MUSTTAIL, "musttail "), (Flags::NOTAIL, "notail ")] {
            if inst.flags.contains(flag) {
                self.text(word);
            }
        }
        self.word(inst.op.name());
        if matches!(inst.op, Opcode::Load | Opcode::Store)
            && inst.access().is_some_and(|access| access.ordering.is_some())
        {
            self.word("atomic");
        }
        self.flags(inst.flags);
        match (inst.detail, self.body().call(id)) {
            (_, Some(call)) => self.call(id, call),
            (Detail::Access(access), _) => self.access(inst, access, operands),
            _ if inst.op.is_terminator() || inst.op.is_eh_pad() => self.control(id, inst, operands),
            _ => self.computation(id, inst, operands),
        }
        if self.out.ends_with(' ') {
            self.out.pop();
        }
        self.attachments(", ", inst.attachments);
    }

    fn all_typed(&mut self, operands: &[Value]) {
        self.list(operands, |printer, &operand| printer.typed(operand));
    }

    fn bracketed(&mut self, operands: &[Value]) {
        self.text(" [");
        self.all_typed(operands);
        self.text("]");
    }

    fn go_on(&mut self, id: InstId, text: &str) {
        self.out.truncate(self.out.trim_end().len());
        self.line(LineKind::More(id));
        self.text(text);
    }

    fn computation(&mut self, id: InstId, inst: &Inst, operands: &[Value]) {
        match inst.detail {
            Detail::ICmp(predicate) => self.word(predicate.name()),
            Detail::FCmp(predicate) => self.word(predicate.name()),
            Detail::Gep(ty) | Detail::Alloca { ty, .. } => {
                self.ty(ty);
                self.text(if operands.is_empty() { "" } else { ", " });
            }
            _ => {}
        }
        match (inst.op, operands) {
            (op, &[left, right])
                if op.is_int_binary() || op.is_float_binary() || op == Opcode::ICmp || op == Opcode::FCmp =>
            {
                self.typed(left);
                self.text(", ");
                self.value(right);
            }
            (Opcode::Phi, _) => {
                self.ty(inst.ty);
                self.text(" ");
                self.list(self.body().incoming(id), |printer, entry| {
                    printer.text("[ ");
                    printer.list(entry, |printer, &value| printer.value(value));
                    printer.text(" ]");
                });
            }
            (op, _) if op.is_debug_record() => {
                self.out.pop();
                self.text("(");
                self.list(operands, |printer, &operand| printer.value(operand));
                self.text(")");
            }
            _ => self.all_typed(operands),
        }
        match inst.detail {
            Detail::Indices(path) => self.ctx.ints[path].iter().for_each(|index| put!(self, ", {index}")),
            Detail::Alloca { align, .. } => {
                self.align(align);
                if let Type::Ptr(space @ 1..) = self.ctx.types[inst.ty] {
                    put!(self, ", addrspace({space})");
                }
            }
            _ if inst.op.is_cast() || inst.op == Opcode::VaArg => {
                self.text(if inst.op.is_cast() { " to " } else { ", " });
                self.ty(inst.ty);
            }
            _ => {}
        }
    }

    fn align(&mut self, align: Option<phiddle_ir::Align>) {
        align.into_iter().for_each(|align| self.detail(|printer| printer.number(", align ", align.bytes())));
    }

    fn access(&mut self, inst: &Inst, access: Access, operands: &[Value]) {
        access.rmw.into_iter().for_each(|op| self.word(op.name()));
        if inst.op == Opcode::Load {
            self.ty(inst.ty);
            self.text(", ");
        }
        self.all_typed(operands);
        if operands.is_empty() {
            self.out.pop();
        }
        if access.scope != Symbol::EMPTY {
            self.text(" syncscope(");
            self.quoted(access.scope);
            self.text(")");
        }
        access.ordering.into_iter().chain(access.failure).for_each(|ordering| put!(self, " {ordering}"));
        self.align(access.align);
    }

    fn control(&mut self, id: InstId, inst: &Inst, operands: &[Value]) {
        match (inst.op, operands) {
            (Opcode::Ret, []) => self.text("void"),
            (Opcode::Switch, [_, _, ..]) => {
                self.all_typed(&operands[..2]);
                self.text(" [");
                for case in self.body().cases(id) {
                    self.go_on(id, "    ");
                    self.all_typed(case);
                }
                self.go_on(id, "  ]");
            }
            (Opcode::IndirectBr, [address, targets @ ..]) => {
                self.typed(*address);
                self.text(",");
                self.bracketed(targets);
            }
            (Opcode::LandingPad, _) => {
                self.ty(inst.ty);
                if inst.flags.contains(Flags::CLEANUP) {
                    self.go_on(id, "          cleanup");
                }
                for &clause in operands {
                    let is_filter = matches!(self.ctx.types[self.body().type_of(self.ctx, clause)], Type::Array { .. });
                    self.go_on(id, if is_filter { "          filter " } else { "          catch " });
                    self.typed(clause);
                }
            }
            (Opcode::CatchPad | Opcode::CleanupPad | Opcode::CatchSwitch, [parent, rest @ ..]) => {
                let (listed, unwind) =
                    rest.split_at(rest.len().saturating_sub(inst.flags.contains(Flags::UNWINDS).into()));
                self.word("within");
                self.value(*parent);
                self.bracketed(listed);
                if inst.op == Opcode::CatchSwitch {
                    self.unwind(unwind);
                }
            }
            (Opcode::CatchRet | Opcode::CleanupRet, [pad, target @ ..]) => {
                self.word("from");
                self.value(*pad);
                if inst.op == Opcode::CleanupRet {
                    return self.unwind(target);
                }
                self.text(" to ");
                self.all_typed(target);
            }
            _ => self.all_typed(operands),
        }
    }

    fn unwind(&mut self, target: &[Value]) {
        self.text(if target.is_empty() { " unwind to caller" } else { " unwind " });
        self.all_typed(target);
    }

    fn call(&mut self, id: InstId, call: Call<'_>) {
        let (ctx, body, inst) = (self.ctx, self.body(), &self.body()[id]);
        self.out.pop();
        self.convention(call.site.convention);
        self.attrs(call.site.attrs.result);
        if inst.op != Opcode::CallBr {
            self.code_space(ctx.types.address_space(body.type_of(ctx, call.callee)).unwrap_or(0));
        }
        let is_variadic = |ty| ctx.types.signature(ty).is_some_and(|signature| signature.variadic);
        self.text(" ");
        self.ty(if is_variadic(call.site.ty) { call.site.ty } else { inst.ty });
        self.text(" ");
        self.value(call.callee);
        self.text("(");
        self.list(call.args.iter().enumerate(), |printer, (index, &argument)| {
            printer.ty(body.type_of(ctx, argument));
            printer.attrs(ctx.param_attrs(&call.site.attrs, index));
            printer.text(" ");
            printer.value(argument);
        });
        let caller = || self.module?.global(self.function?.0);
        let forwards = inst.flags.contains(Flags::MUSTTAIL) && caller().is_some_and(|caller| is_variadic(caller.ty));
        self.close_params(forwards, call.args.is_empty());
        self.attrs(call.site.attrs.function);
        let mut rest = call.rest;
        if !call.site.bundles.is_empty() {
            self.text(" [ ");
            self.list(&ctx.bundles[call.site.bundles], |printer, bundle| {
                printer.quoted(bundle.tag);
                printer.text("(");
                printer.all_typed(rest.split_off(..bundle.len as usize).unwrap_or_default());
                printer.text(")");
            });
            self.text(" ]");
        }
        if let [normal, others @ ..] = rest {
            self.go_on(id, "          to ");
            self.typed(*normal);
            if inst.op == Opcode::Invoke { self.unwind(others) } else { self.bracketed(others) }
        }
    }
}
