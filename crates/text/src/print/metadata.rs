//! Metadata and attributes.

use phiddle_ir::{
    Attachment, Attr, AttrForm, AttrSet, AttrValue, FieldType, Flags, InstId, List, Md, MdId, MdKind, Symbol,
};

use super::{Printer, push_escaped, push_quoted, put};
use crate::lexer::is_name_byte;

impl Printer<'_> {
    /// A node where it is used.
    pub(super) fn node(&mut self, id: MdId) {
        let node = &self.ctx.metadata[id];
        if node.numbered { self.number("!", node.number) } else { self.node_body(id) }
    }

    pub(super) fn node_body(&mut self, id: MdId) {
        let (metadata, node) = (&self.ctx.metadata, &self.ctx.metadata[id]);
        if node.distinct {
            self.word("distinct");
        }
        match node.kind {
            MdKind::Missing | MdKind::Invalid => self.text(node.kind.name()),
            MdKind::Operand => self.list(metadata.elements(id), Self::element),
            MdKind::Tuple => self.elements("!{", id),
            kind => {
                self.text("!");
                self.text(kind.name());
                self.text("(");
                self.list(metadata.fields(id), |printer, field| {
                    let Some(spec) = kind.fields().get(usize::from(field.key)) else {
                        return printer.element(field.value());
                    };
                    printer.text(spec.name);
                    printer.text(": ");
                    match (spec.ty, field.value()) {
                        (FieldType::String | FieldType::NonEmpty, Md::String(text)) => {
                            push_quoted(&mut printer.out, &printer.ctx.symbols[text])
                        }
                        (FieldType::List, Md::Node(list)) => printer.elements("{", list),
                        (_, value) => printer.element(value),
                    }
                });
                self.text(")");
            }
        }
    }

    fn elements(&mut self, open: &str, tuple: MdId) {
        self.text(open);
        self.list(self.ctx.metadata.elements(tuple), Self::element);
        self.text("}");
    }

    fn element(&mut self, element: Md) {
        match element {
            Md::Null => self.text("null"),
            Md::Node(node) => self.node(node),
            Md::String(text) => {
                self.text("!");
                push_quoted(&mut self.out, &self.ctx.symbols[text]);
            }
            Md::Const(constant) => self.typed_constant(constant),
            Md::Int(int) => self.number("", int),
            Md::Word(word) => self.text(&self.ctx.symbols.lossy(word)),
        }
    }

    /// Values that are wrapped as metadata.
    pub(super) fn wrapper(&mut self, wrapper: InstId) {
        let is_list = self.body()[wrapper].flags.contains(Flags::ARG_LIST);
        self.text(if is_list { "!DIArgList(" } else { "" });
        self.list(self.body().operands(wrapper), |printer, &value| printer.typed(value));
        self.text(if is_list { ")" } else { "" });
    }

    pub(super) fn metadata_name(&mut self, name: Symbol) {
        self.text("!");
        push_escaped(&mut self.out, &self.ctx.symbols[name], |index, byte| {
            is_name_byte(byte) && (index > 0 || !byte.is_ascii_digit())
        });
    }

    pub(super) fn attachments(&mut self, before_each: &str, list: List<Attachment>) {
        self.detail(|printer| {
            for attachment in printer.ctx.metadata.attachments(list) {
                printer.text(before_each);
                printer.metadata_name(attachment.kind);
                printer.text(" ");
                printer.node(attachment.node);
            }
        });
    }

    /// Each attribute with a space before it.
    pub(super) fn attrs(&mut self, set: AttrSet) {
        self.detail(|printer| printer.ctx.attrs[set].iter().for_each(|attr| printer.attr(attr, false)));
    }

    pub(super) fn attr(&mut self, attr: &Attr, in_group: bool) {
        let kind = attr.kind;
        self.text(" ");
        match (attr.value, kind.form()) {
            (AttrValue::None, _) => self.text(kind.name()),
            (AttrValue::Int(group), AttrForm::Flag) => self.number("#", group),
            (AttrValue::Int(bytes), AttrForm::Align | AttrForm::StackAlign) if in_group => put!(self, "{kind}={bytes}"),
            (AttrValue::Int(bytes), AttrForm::Align) => put!(self, "{kind} {bytes}"),
            (AttrValue::Int(bytes), _) => put!(self, "{kind}({bytes})"),
            (AttrValue::Type(ty), _) => {
                put!(self, "{kind}(");
                self.ty(ty);
                self.text(")");
            }
            (AttrValue::Range(low, high), _) => {
                let constants = &self.ctx.constants;
                put!(self, "{kind}(");
                self.ty(constants[low].ty);
                let [low, high] = [low, high].map(|bound| constants.format_int(bound));
                put!(self, " {low}, {high})");
            }
            (AttrValue::Pair(key, value), _) => {
                self.quoted(key);
                if value != Symbol::EMPTY {
                    self.text("=");
                    self.quoted(value);
                }
            }
            (AttrValue::Args(_, text), _) => put!(self, "{kind}{}", self.ctx.symbols.lossy(text)),
        }
    }
}
