//! Warnings: code that LLVM accepts but that nobody means. Each needs only what one instruction shows.

use phiddle_ir::{BlockId, Call, ConstKind, Detail, GlobalId, InstId, Opcode, Span, TypeId};
use phiddle_text::typing::Operation;
use phiddle_text::{Code, Diagnostic, Edit, Lexer, Printer, Tok, spell_name};

use super::{FunctionContext, FunctionDiagnostics};

/// Functions of the C library whose first argument is read up to a zero byte.
const TAKE_STRINGS: [&[u8]; 5] = [b"printf", b"puts", b"scanf", b"strlen", b"atoi"];

impl FunctionContext<'_> {
    /// A warning, if there is room for it and text to show it in.
    fn warn<'r>(
        &self,
        code: Code,
        inst: InstId,
        span: Span,
        message: String,
        report: &'r mut FunctionDiagnostics,
    ) -> Option<&'r mut Diagnostic> {
        (report.has_room() && self.source.is_some()).then(|| self.emit(code, inst, span, message, report))
    }

    #[cold]
    pub(super) fn hidden_block(&self, block: BlockId, report: &mut FunctionDiagnostics) {
        let insts = &self.body[block].insts;
        let message = "this follows a terminator, so it starts an unreachable block".into();
        // Old front ends put `unreachable` there on purpose.
        if self.body[insts[0]].op != Opcode::Unreachable
            && let Some(diagnostic) = self.warn(Code::HiddenBlock, insts[0], self.span(insts[0]), message, report)
            && insts.iter().all(|&inst| self.body[inst].ty == TypeId::VOID)
            && self.cfg.succs(block).iter().all(|&next| self.body.phis(next).next().is_none())
        {
            diagnostic.fix("Remove it", insts.iter().filter_map(|&inst| self.deletion(inst)).collect());
        }
    }

    pub(super) fn lint_arithmetic(&self, id: InstId, it: &Operation<'_>, report: &mut FunctionDiagnostics) {
        let (op, Some(right)) = (it.inst.op, self.ctx.as_unsigned(it.operands[1])) else { return };
        let bits = self.ctx.types.int_bits(it.inst.ty).unwrap_or(u32::MAX);
        let message = match op {
            Opcode::Shl | Opcode::LShr | Opcode::AShr if right >= bits.into() => {
                format!("shifting an `i{bits}` by {right} gives poison")
            }
            Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem if right == 0 => {
                "division by zero is undefined behaviour".into()
            }
            _ => return,
        };
        self.warn(Code::UndefinedResult, id, self.operand_span(id, 1), message, report);
    }

    #[inline]
    pub(super) fn lint_access(&self, id: InstId, it: &Operation<'_>, report: &mut FunctionDiagnostics) {
        let (index, ty) = match it.inst.op {
            Opcode::Load => (0, it.inst.ty),
            Opcode::Store => (1, it.ty(0)),
            _ => return,
        };
        let pointer = it.operands[index];
        match self.definition(pointer) {
            Some(source) => match source.detail {
                Detail::Alloca { ty: room, .. } if room != ty && source.operands.is_empty() => {
                    self.lint_size(id, index, ty, room, report)
                }
                _ => {}
            },
            None => {
                let global = self.ctx.as_global(pointer).and_then(|id| self.module.global(id));
                let Some((global, variable)) = global.and_then(|global| Some((global, global.variable()?))) else {
                    return;
                };
                if index == 1 && variable.is_constant {
                    let message =
                        format!("`{}` is a `constant`, so storing to it is undefined behaviour", self.name(pointer));
                    if let Some(diagnostic) = self.warn(Code::BadAccess, id, self.operand_span(id, 1), message, report)
                    {
                        diagnostic
                            .related(self.outer_span(global.name_span), "defined here")
                            .help("Make it a `global` instead.");
                    }
                } else if global.ty != ty && variable.initializer.is_some() && !global.linkage.is_interposable() {
                    self.lint_size(id, index, ty, global.ty, report);
                }
            }
        }
    }

    fn lint_size(&self, id: InstId, index: usize, ty: TypeId, room: TypeId, report: &mut FunctionDiagnostics) {
        let (types, it) = (&self.ctx.types, self.operation(id));
        let size = |ty| it.layout.size(types, ty).filter(|_| !types.traits(ty).is_scalable);
        if let (Some(needed), Some(there)) = (size(ty), size(room))
            && needed.stored() > there.stride()
        {
            let (needed, there) = (phiddle_text::count(needed.stored(), "byte"), there.stride());
            let message = format!(
                "this `{}` covers {needed}, but `{}` is an `{}` and has {there}",
                it.inst.op,
                self.name(it.operands[index]),
                it.show(room)
            );
            self.warn(Code::BadAccess, id, self.operand_span(id, index), message, report);
        }
    }

    pub(super) fn lint_return(&self, id: InstId, it: &Operation<'_>, report: &mut FunctionDiagnostics) {
        if let &[value] = it.operands
            && self.definition(value).is_some_and(|inst| inst.op == Opcode::Alloca)
        {
            let message = format!(
                "dangling pointer: `{}` points to this function's stack, which is freed on return",
                self.name(value)
            );
            self.warn(Code::DanglingPointer, id, self.operand_span(id, 0), message, report);
        }
    }

    #[inline]
    pub(super) fn lint_call(&self, id: InstId, call: Call<'_>, callee: GlobalId, report: &mut FunctionDiagnostics) {
        let Some(global) = self.module.global(callee) else { return };
        let Some(function) = global.function().filter(|function| !function.is_broken) else { return };
        if global.ty != call.site.ty || function.convention != call.site.convention {
            self.mismatched_call(id, call, global, report);
        }
        let text = call.args.first().and_then(|&first| self.module.global(self.ctx.as_global(first)?));
        if let Some(text) = text
            && let Some(initializer) =
                text.variable().filter(|variable| variable.is_constant).and_then(|variable| variable.initializer)
            && let ConstKind::Bytes(bytes) = self.ctx.constants[initializer].kind
            && TAKE_STRINGS.contains(&self.ctx.global_name(callee))
            && !self.ctx.symbols[bytes].contains(&0)
        {
            self.unterminated(id, text, self.ctx.symbols[bytes].len(), report);
        }
    }

    #[cold]
    fn unterminated(&self, id: InstId, text: &phiddle_ir::Global, len: usize, report: &mut FunctionDiagnostics) {
        let (name, span) = (spell_name(self.ctx, "@", text.name), self.outer_span(text.span));
        let message = format!("`{name}` is not null-terminated, so this call reads past its end");
        let (Some(diagnostic), Some(source)) =
            (self.warn(Code::UnterminatedString, id, self.operand_span(id, 1), message, report), self.source)
        else {
            return;
        };
        let tokens: Vec<_> = Lexer::at(&source.text()[..span.end as usize], span.start).collect();
        let length = tokens.windows(2).find(|pair| pair[0].kind == Tok::LBracket).map(|pair| pair[1].span);
        let string = tokens.iter().find(|token| token.kind == Tok::String).map(|token| token.span);
        if let Some((length, string)) = length.zip(string) {
            let edits = vec![Edit::new(length, (len + 1).to_string()), Edit::insert(string.end - 1, "\\00")];
            diagnostic.related(string, "the string").fix("End the string with `\\00`", edits);
        }
    }

    #[cold]
    fn mismatched_call(
        &self,
        id: InstId,
        call: Call<'_>,
        callee: &phiddle_ir::Global,
        report: &mut FunctionDiagnostics,
    ) {
        let types = &self.ctx.types;
        let (Some(own), Some(assumed)) = (types.signature(callee.ty), types.signature(call.site.ty)) else { return };
        let (params, arguments) = (&types.lists[own.params], &types.lists[assumed.params]);
        let (name, show) = (spell_name(self.ctx, "@", callee.name), |ty| Printer::type_text(self.ctx, ty));
        let listed = |types: &[TypeId]| types.iter().map(|&ty| show(ty)).collect::<Vec<_>>().join(", ");
        let lacks_dots =
            own.variadic && !assumed.variadic && own.result == assumed.result && arguments.starts_with(params);
        let message = match () {
            // C calls a function without a prototype so.
            () if assumed.variadic
                && own.result == assumed.result
                && (params.is_empty() || params == arguments)
                && callee.ty != call.site.ty =>
            {
                return;
            }
            () if lacks_dots => format!("`{name}` is variadic, but this call does not say so"),
            () if own.result != assumed.result => {
                format!("`{name}` returns `{}`, but this call expects `{}`", show(own.result), show(assumed.result))
            }
            () if callee.ty != call.site.ty => {
                format!("`{name}` takes `({})`, but gets `({})`", listed(params), listed(arguments))
            }
            () => format!("`{name}` has a different calling convention from this call"),
        };
        let Some(diagnostic) = self.warn(Code::CallSignature, id, self.operand_span(id, 0), message, report) else {
            return;
        };
        diagnostic.related(self.outer_span(callee.name_span), format!("has the type `{}`", show(callee.ty)));
        if lacks_dots {
            let params = show(callee.ty).split_off(show(own.result).len() + 1);
            diagnostic.help(
                "A call of a variadic function spells out the function's type. Without it, some targets \
                pass the arguments wrongly.",
            );
            diagnostic.replace(Span::at(self.operand_span(id, 0).start), &format!("{params} "));
        }
    }
}
