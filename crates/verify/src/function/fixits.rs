//! Fixes for the flaws of single instructions.

use phiddle_ir::{InstId, Name, Opcode, Span, TypeId, Value};
use phiddle_text::typing::{MissingSyntax, RuleViolation, conversions};
use phiddle_text::{Code, Diagnostic, Edit, Lexer, Tok, insert_line_before};

use super::FunctionContext;

impl FunctionContext<'_> {
    /// A name with its `%` that the function does not use, after that of `base`.
    pub(super) fn fresh_name(&self, base: Value, suffix: &str) -> String {
        let symbols = &self.ctx.symbols;
        let base = symbols.plain(self.body.name_of(base));
        let is_plain = base.starts_with(|c: char| c.is_ascii_alphabetic())
            && base.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
        let stem = if is_plain { format!("{base}.{suffix}") } else { suffix.into() };
        let taken: rustc_hash::FxHashSet<Name> = self.body.locals().map(|local| self.body.name_of(local)).collect();
        let mut names = (0u32..).map(|count| if count == 0 { stem.clone() } else { format!("{stem}.{count}") });
        format!(
            "%{}",
            names
                .find(|name| symbols.find(name.as_bytes()).is_none_or(|symbol| !taken.contains(&symbol.into())))
                .unwrap_or_default()
        )
    }

    /// The edit that deletes an instruction, with its line if it has one to itself.
    pub(super) fn deletion(&self, inst: InstId) -> Option<Edit> {
        let (text, span) = (self.source?.text(), self.span(inst));
        // Only the indentation is looked at, since the line may be long.
        let before = &text[..span.start as usize];
        let line = before.iter().rposition(|byte| !b" \t".contains(byte)).map_or(0, |last| last + 1);
        let ending = [&b"\r\n"[..], b"\n"].into_iter().find(|ending| text[span.end as usize..].starts_with(ending));
        let ending = ending.filter(|_| matches!(before[..line].last(), None | Some(b'\n' | b'\r')));
        Some(Edit::new(ending.map_or(span, |ending| Span::new(line as u32, span.end + ending.len() as u32)), ""))
    }

    /// The type in front of an operand, if that is one token.
    fn type_span(&self, text: &[u8], inst: InstId, index: usize) -> Option<Span> {
        let before = Lexer::at(&text[..self.operand_span(inst, index).start as usize], self.span(inst).start).last()?;
        (before.kind == Tok::IntType || matches!(&text[before.span.range()], b"ptr" | b"float" | b"double"))
            .then_some(before.span)
    }

    pub(super) fn add_fixits(&self, id: InstId, violation: &RuleViolation, diagnostic: &mut Diagnostic) {
        let Some(text) = self.source.map(|source| source.text()) else { return };
        let (it, span, types) = (self.operation(id), self.span(id), &self.ctx.types);
        let written = |span: Span| String::from_utf8_lossy(&text[span.range()]).into_owned();
        let opcode =
            Lexer::at(text, span.start).take(3).find(|token| token.kind == Tok::Word).map_or(span, |token| token.span);
        for better in &violation.better {
            // The flags of one opcode mean nothing to another.
            let flags = Lexer::at(text, opcode.end)
                .take_while(|token| phiddle_ir::Flags::from_word(&text[token.span.range()]).is_some());
            diagnostic.replace(flags.last().map_or(opcode, |last| opcode.to(last.span)), better.name());
        }
        let wanted = match (violation.code, it.inst.op, violation.operand) {
            (Code::PhiPosition, ..) => {
                let top = self.body.first_non_phi(self.block_of(id)).map_or(span, |first| self.span(first));
                let edits = [insert_line_before(text, top.start, &written(span))].into_iter().chain(self.deletion(id));
                diagnostic.related(top, "the phis end here").fix("Move it to the top", edits.collect());
                return;
            }
            (Code::InvalidOperand, Opcode::Store, Some(1)) if types.is_ptr(it.ty(0)) => {
                diagnostic.help("`store` takes the value first, and then the pointer to put it at.");
                if let (Some(first), Some(second)) = (self.type_span(text, id, 0), self.type_span(text, id, 1)) {
                    let (first, second) = (first.to(self.operand_span(id, 0)), second.to(self.operand_span(id, 1)));
                    diagnostic.fix(
                        "Swap the operands",
                        vec![Edit::new(first, written(second)), Edit::new(second, written(first))],
                    );
                }
                return;
            }
            (Code::Atomic, Opcode::Load | Opcode::Store, _)
                if violation.missing_syntax == Some(MissingSyntax::Alignment) && it.inst.attachments.is_empty() =>
            {
                let size = it.layout.size(types, if it.inst.op == Opcode::Load { it.inst.ty } else { it.ty(0) });
                diagnostic.replace(Span::at(span.end), &format!(", align {}", size.map_or(1, |size| size.stored())));
                return;
            }
            (Code::ReturnType, ..) => {
                diagnostic.related(
                    self.outer_span(self.global.name_span),
                    format!("returns `{}`", it.show(self.signature.result)),
                );
                match self.signature.result {
                    TypeId::VOID => drop(diagnostic.replace(opcode.to(self.operand_span(id, 0)), "ret void")),
                    result if it.operands.is_empty() && types.is_int(result) && it.inst.attachments.is_empty() => {
                        diagnostic.replace(span, &format!("ret {} 0", it.show(result)));
                    }
                    _ => {}
                }
                self.signature.result
            }
            (Code::InvalidOperand, Opcode::Br | Opcode::Select, Some(0)) => TypeId::I1,
            (Code::InvalidOperand, Opcode::Select, Some(2)) => it.ty(1),
            (Code::InvalidIndex, Opcode::GetElementPtr, Some(index)) if it.operands[index].as_const().is_some() => {
                TypeId::I32
            }
            (Code::Switch, _, Some(index)) if it.operands[index].as_const().is_some() => it.ty(0),
            (Code::CallArguments, _, Some(index)) => {
                let signature = self.body.call(id).and_then(|call| types.signature(call.site.ty));
                signature.map_or(TypeId::VOID, |signature| types.lists[signature.params][index - 1])
            }
            _ => return,
        };
        if let Some(index) = violation.operand.filter(|&index| it.ty(index) != wanted) {
            self.offer_conversion(text, id, index, wanted, diagnostic);
        }
    }

    /// Offers to make an operand a `wanted`.
    fn offer_conversion(&self, text: &[u8], id: InstId, index: usize, wanted: TypeId, diagnostic: &mut Diagnostic) {
        let (it, types) = (self.operation(id), &self.ctx.types);
        let Some(type_span) = self.type_span(text, id, index) else { return };
        let (value, own, whole) = (it.operands[index], it.ty(index), type_span.to(self.operand_span(id, index)));
        let (to, typed) = (it.show(wanted), format!("{} {}", it.show(own), self.name(value)));
        if let Some(number) = self.ctx.as_int(value).filter(|_| wanted != TypeId::I1) {
            if types.is_int(wanted) {
                diagnostic.replace(whole, &format!("{to} {number}"));
            }
            return;
        }
        let lines: Vec<(&str, String)> = match self.definition(value) {
            Some(source) if source.op == Opcode::Alloca && wanted != TypeId::VOID => {
                vec![("value", format!("load {to}, {typed}"))]
            }
            _ if wanted == TypeId::I1 && types.is_int(own) => vec![("bool", format!("icmp ne {typed}, 0"))],
            _ if wanted == TypeId::I1 && types.is_ptr(own) => vec![("bool", format!("icmp ne {typed}, null"))],
            _ => conversions(self.ctx, own, wanted)
                .iter()
                .map(|op| (op.name(), format!("{op} {typed} to {to}")))
                .collect(),
        };
        for (word, line) in lines {
            let name = self.fresh_name(value, word);
            let edits = vec![
                insert_line_before(text, self.span(id).start, &format!("{name} = {line}")),
                Edit::new(whole, format!("{to} {name}")),
            ];
            diagnostic.fix(format!("Insert `{line}`"), edits);
        }
    }
}
