//! Settles the uses that had to wait for the end of their function, and explains those that are wrong.
//!
//! A name is reported once however often it is used, and a value whose own instruction is in doubt is not held against
//! its users.

use phiddle_ir::{Detail, Flags, InstId, Name, Namer, Opcode, Span, TypeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::locals::ForwardRef;
use super::{MAX_ERRORS, Parser};
use crate::typing::{conversions, converts};
use crate::{Code, Diagnostic, Edit, insert_line_before, nearest, spell_name};

impl Parser<'_> {
    pub(super) fn resolve(&mut self) {
        let (mut undefined, mut mistyped) = (Vec::new(), Vec::new());
        for index in 0..self.locals.pending.len() {
            let pending = self.locals.pending[index];
            let Some(value) = self.local(pending.name) else {
                undefined.push(pending);
                continue;
            };
            let ty = self.body.type_of(self.ctx, value);
            if ty != pending.ty {
                mistyped.push((pending, value));
            }
            if (ty == TypeId::LABEL) == (pending.ty == TypeId::LABEL) || pending.ty == TypeId::UNKNOWN {
                self.body.operand_pool[pending.index as usize] = value;
            }
        }
        self.locals.pending.clear();
        if !undefined.is_empty() || !mistyped.is_empty() || !self.locals.usurpers.is_empty() {
            let mut namer = Namer::new(&self.body);
            self.offer_new_names(&mut namer);
            self.report_mistyped(&mut mistyped, &mut namer);
            self.report_undefined(&undefined);
            for pending in undefined.iter().chain(mistyped.iter().map(|mistyped| &mistyped.0)) {
                self.body[pending.inst].flags |= Flags::BROKEN;
                self.body.flow_is_broken |= pending.ty == TypeId::LABEL && self.body[pending.inst].op.is_terminator();
            }
        }
    }

    fn use_span(&self, pending: &ForwardRef) -> Span {
        self.body.operand_spans[pending.index as usize]
    }

    fn spell(&self, name: Name) -> String {
        spell_name(self.ctx, "%", name)
    }

    fn report_at(&mut self, inst: InstId, code: Code, span: Span, message: String) -> &mut Diagnostic {
        (self.locals.block, self.locals.inst) = (Some(self.body[inst].block), Some(inst));
        self.report(code, span, message)
    }

    /// Offers to rename each second definition, with the uses that follow it.
    fn offer_new_names(&mut self, namer: &mut Namer) {
        for (value, span, index) in std::mem::take(&mut self.locals.usurpers).into_iter().take(MAX_ERRORS) {
            let name = namer.derive(&mut self.ctx.symbols, self.body.name_of(value), "new");
            let spelt = self.spell(name);
            let uses = self.body.operand_pool.iter().zip(&self.body.operand_spans);
            let mut edits: Vec<_> = uses
                .filter(|used| *used.0 == value && used.1.start > span.start)
                .map(|used| Edit::new(*used.1, &spelt))
                .collect();
            edits.push(Edit::new(
                span,
                if value.as_block().is_some() { format!("{}:", &spelt[1..]) } else { spelt.clone() },
            ));
            if let Some(diagnostic) = self.findings.diagnostics.get_mut(index).filter(|found| found.span == span) {
                diagnostic.fix(format!("Call it `{spelt}` from here on"), edits);
            }
        }
    }

    fn report_undefined(&mut self, undefined: &[ForwardRef]) {
        let mut reported = FxHashMap::<Name, usize>::default();
        for pending in undefined {
            let span = self.use_span(pending);
            if pending.ty == TypeId::UNKNOWN || pending.name.number().is_some() && self.locals.lost_number {
                continue;
            }
            if let Some(&index) = reported.get(&pending.name) {
                let diagnostic = self.findings.diagnostics[index].related(span, "also used here");
                diagnostic.fixes.iter_mut().for_each(|fix| fix.edits.push(Edit::new(span, fix.edits[0].text.clone())));
            } else if reported.len() < MAX_ERRORS {
                reported.insert(pending.name, self.findings.diagnostics.len());
                self.undefined(pending, span);
            }
        }
    }

    fn undefined(&mut self, pending: &ForwardRef, span: Span) {
        let (name, is_label) = (self.spell(pending.name), pending.ty == TypeId::LABEL);
        let suits = |&value: &Value| self.body.type_of(self.ctx, value) == pending.ty && value != pending.inst.into();
        let names = self.body.locals().filter(suits).map(|value| self.body.name_of(value));
        let candidates = names.filter(|name| name.symbol().is_some()).map(|name| self.spell(name));
        let near = nearest(&name, candidates).filter(|_| pending.name.symbol().is_some());
        let diagnostic = match is_label {
            true => self.report_at(
                pending.inst,
                Code::UndefinedLabel,
                span,
                format!("no block is labelled `{}:`", &name[1..]),
            ),
            false => self.report_at(
                pending.inst,
                Code::UndefinedValue,
                span,
                format!("nothing in this function defines `{name}`"),
            ),
        };
        if let Some(near) = near {
            diagnostic.help(format!("Did you mean `{near}`?")).replace(span, &near);
        }
    }

    fn report_mistyped(&mut self, mistyped: &mut [(ForwardRef, Value)], namer: &mut Namer) {
        // A definition is judged before the uses that stand above it.
        mistyped.sort_by_cached_key(|(pending, value)| {
            u32::from(self.body.span_of(*value).start > self.use_span(pending).start)
        });
        let users: FxHashSet<InstId> = mistyped.iter().map(|mistyped| mistyped.0.inst).collect();
        let mut reported = FxHashSet::default();
        for &(pending, value) in &*mistyped {
            let own = self.body.type_of(self.ctx, value);
            let in_doubt =
                [Some(pending.inst), value.as_inst()].iter().flatten().any(|&inst| self.body[inst].is_broken());
            let in_doubt =
                in_doubt || value.as_inst().is_some_and(|inst| self.is_wrong_cast(inst) && !users.contains(&inst));
            if in_doubt || own == TypeId::UNKNOWN || pending.ty == TypeId::UNKNOWN || self.confirm_old_call(value) {
                continue;
            }
            self.body[pending.inst].flags |= Flags::BROKEN;
            if reported.len() < MAX_ERRORS && reported.insert((value, pending.ty)) {
                self.mismatch(&pending, value, own, namer);
            }
        }
    }

    /// The verifier reports such a cast unless it is broken here, and its result's type is the likely mistake.
    fn is_wrong_cast(&self, inst: InstId) -> bool {
        let (op, source) = (self.body[inst].op, self.body.operands(inst).first());
        op.is_cast()
            && source
                .is_some_and(|&from| !converts(self.ctx, op, self.body.type_of(self.ctx, from), self.body[inst].ty))
    }

    fn mismatch(&mut self, pending: &ForwardRef, value: Value, own: TypeId, namer: &mut Namer) {
        let (span, name, definition) = (self.use_span(pending), self.spell(pending.name), self.name_span(value));
        let (is, wanted) = (self.show(own), self.show(pending.ty));
        let message = match (own, pending.ty) {
            (TypeId::LABEL, _) => format!("`{name}` is a block, but a value of type `{wanted}` is expected"),
            (_, TypeId::LABEL) => format!("`{name}` is a value, but a block is expected"),
            _ => format!("`{name}` has the type `{is}`, but is used as `{wanted}`"),
        };
        let (mut help, bridges) = self.bridges(value, own, pending.ty);
        let user = self.body[pending.inst];
        let mut fixes = Vec::new();
        for (word, line) in bridges.into_iter().filter(|_| user.op != Opcode::Phi && !user.op.is_eh_pad()) {
            let fresh = namer.derive(&mut self.ctx.symbols, pending.name, word);
            let fresh = self.spell(fresh);
            let edits = vec![
                insert_line_before(self.text, user.span.start, &format!("{fresh} = {line}")),
                Edit::new(span, fresh),
            ];
            fixes.push(crate::Fix { title: format!("Insert `{line}`"), edits });
        }
        if user.op == Opcode::Phi && (own == TypeId::LABEL || pending.ty == TypeId::LABEL) {
            help = "Each entry of a `phi` is `[ value, %block ]`, with the value first.".into();
        }
        // Another type can be written only if no other operand needs the one that is there.
        let needs_it = |&operand: &Value| operand.is_local() && self.body.type_of(self.ctx, operand) == pending.ty;
        let stands_alone = !self.body.operands(pending.inst).iter().any(needs_it);
        let diagnostic = self.report_at(pending.inst, Code::TypeMismatch, span, message);
        diagnostic
            .help(help)
            .related(definition, if own == TypeId::LABEL { "the block".into() } else { format!("defined as `{is}`") });
        if stands_alone && !pending.type_span.is_empty() && own != TypeId::LABEL && !is.starts_with('{') {
            diagnostic.fix(format!("Write the type `{is}`"), vec![Edit::new(pending.type_span, is)]);
        }
        let bridge_first =
            own == TypeId::PTR || !(user.op.is_int_binary() || user.op.is_float_binary() || user.op.is_cast());
        diagnostic
            .fixes
            .splice(if bridge_first { 0..0 } else { diagnostic.fixes.len()..diagnostic.fixes.len() }, fixes);
    }

    /// Advice on getting a `wanted` from this value, and instructions that do it, each with a word to name it by.
    fn bridges(&self, value: Value, own: TypeId, wanted: TypeId) -> (String, Vec<(&'static str, String)>) {
        let (types, to) = (&self.ctx.types, self.show(wanted));
        let typed = format!("{} {}", self.show(own), self.spell(self.body.name_of(value)));
        let source = value.as_inst().map(|inst| self.body[inst]);
        if let Some(field) = types.fields(own).and_then(|fields| fields.0.iter().position(|&field| field == wanted)) {
            let help = match source.map(|inst| inst.op) {
                Some(Opcode::CmpXchg) => {
                    "`cmpxchg` gives a pair. Take field 0 for the old value, or field 1 for success, with \
                     `extractvalue`."
                }
                _ => "It is a struct. Take a field out of it with `extractvalue`.",
            };
            return (help.into(), vec![("field", format!("extractvalue {typed}, {field}"))]);
        }
        if matches!(source.map(|inst| inst.detail), Some(Detail::Alloca { .. } | Detail::Gep(_)))
            && wanted != TypeId::LABEL
        {
            let help = "It is the address of the memory, not what is in there. Read that with `load`.";
            return (help.into(), vec![("value", format!("load {to}, {typed}"))]);
        }
        if wanted == TypeId::I1 && (types.is_int(own) || types.is_ptr(own)) {
            let zero = if types.is_int(own) { "0" } else { "null" };
            let help = format!("There are no implicit conversions. To get an `i1`, compare it with `{zero}`.");
            return (help, vec![("bool", format!("icmp ne {typed}, {zero}"))]);
        }
        let casts = conversions(self.ctx, own, wanted);
        let advice = match casts[..] {
            [] => return (String::new(), Vec::new()),
            [Opcode::ZExt, _] if own == TypeId::I1 => "`zext` gives 0 or 1, and `sext` gives 0 or -1.".into(),
            [Opcode::ZExt, _] => "Widen it with `zext` if it is unsigned, or with `sext` if it is signed.".into(),
            _ => format!("Use {}.", crate::list(casts.iter().map(|op| op.name()), "or")),
        };
        let lines = casts.iter().map(|op| (op.name(), format!("{op} {typed} to {to}"))).collect();
        (format!("There are no implicit conversions. {advice}"), lines)
    }
}
