//! Types and constants.

use phiddle_ir::{AsmFlags, ConstId, ConstKind, Flags, GlobalId, Name, Type, TypeId};

use super::numbering::Numbering;
use super::{Printer, put};
use crate::float;

impl Printer<'_> {
    pub(super) fn ty(&mut self, ty: TypeId) {
        let types = &self.ctx.types;
        match types[ty] {
            Type::Unknown => self.text("<unknown>"),
            Type::Void => self.text("void"),
            Type::Label => self.text("label"),
            Type::Metadata => self.text("metadata"),
            Type::Token => self.text("token"),
            Type::Amx => self.text("x86_amx"),
            Type::Int(bits) => self.number("i", bits),
            Type::Byte(bits) => self.number("b", bits),
            Type::Float(kind) => self.text(kind.name()),
            Type::Ptr(0) => self.text("ptr"),
            Type::Ptr(space) => put!(self, "ptr addrspace({space})"),
            Type::Array { len, element } => {
                put!(self, "[{len} x ");
                self.ty(element);
                self.text("]");
            }
            Type::Vector { len, scalable, element } => {
                put!(self, "<{}{len} x ", if scalable { "vscale x " } else { "" });
                self.ty(element);
                self.text(">");
            }
            Type::Struct { fields, packed } => self.braced(packed, &types.lists[fields], Self::ty),
            Type::Named(id) => self.name("%", types.named[id].name),
            Type::Function(signature) => {
                self.ty(signature.result);
                self.text(" (");
                self.list(&types.lists[signature.params], |printer, &param| printer.ty(param));
                self.close_params(signature.variadic, signature.params.is_empty());
            }
            Type::Target { name, types: params, ints, .. } => {
                self.text("target(");
                self.quoted(name);
                for &param in &types.lists[params] {
                    self.text(", ");
                    self.ty(param);
                }
                self.ctx.ints[ints].iter().for_each(|int| put!(self, ", {int}"));
                self.text(")");
            }
        }
    }

    pub(super) fn close_params(&mut self, variadic: bool, is_empty: bool) {
        self.text(match (variadic, is_empty) {
            (false, _) => ")",
            (true, true) => "...)",
            (true, false) => ", ...)",
        });
    }

    fn braced<T: Copy>(&mut self, packed: bool, items: &[T], print: impl Fn(&mut Self, T)) {
        let space = if items.is_empty() { "" } else { " " };
        put!(self, "{}{{{space}", if packed { "<" } else { "" });
        self.list(items, |printer, &item| print(printer, item));
        put!(self, "{space}}}{}", if packed { ">" } else { "" });
    }

    pub(super) fn typed_constant(&mut self, constant: ConstId) {
        self.ty(self.ctx.constants[constant].ty);
        self.text(" ");
        self.constant(constant);
    }

    fn constants(&mut self, open: &str, constants: &[ConstId], close: &str) {
        self.text(open);
        self.list(constants, |printer, &constant| printer.typed_constant(constant));
        self.text(close);
    }

    /// Each flag with a space after it.
    pub(super) fn flags(&mut self, mut flags: Flags) {
        if flags.contains(Flags::FAST) {
            self.word("fast");
            flags = flags.without(Flags::FAST);
        }
        if flags != Flags::NONE {
            Flags::WORDS.iter().filter(|flag| flags.contains(flag.0)).for_each(|flag| self.word(flag.1));
        }
    }

    fn global_name(&mut self, before: &str, id: GlobalId) {
        self.name(before, self.ctx.global_names[id]);
    }

    pub(super) fn constant(&mut self, id: ConstId) {
        let (constants, types) = (&self.ctx.constants, &self.ctx.types);
        let (ty, operands) = (constants[id].ty, constants.operands(id));
        match constants[id].kind {
            ConstKind::Int(value) if ty == TypeId::I1 => self.text(if value == 0 { "false" } else { "true" }),
            ConstKind::Int(value) => self.number(if value < 0 { "-" } else { "" }, value.unsigned_abs()),
            ConstKind::BigInt(_) => self.text(&constants.format_int(id)),
            ConstKind::Float(bits) => {
                if let Type::Float(kind) = types[ty] {
                    self.text(&float::spell(kind, bits, self.ctx.dialect.version));
                }
            }
            ConstKind::Null => self.text("null"),
            ConstKind::None => self.text("none"),
            ConstKind::Undef => self.text("undef"),
            ConstKind::Poison => self.text("poison"),
            ConstKind::Zero => self.text("zeroinitializer"),
            ConstKind::Aggregate(_) => match types.fields(ty) {
                Some((_, packed)) => self.braced(packed, operands, Self::typed_constant),
                None if types.lanes(ty).is_some() => self.constants("<", operands, ">"),
                None => self.constants("[", operands, "]"),
            },
            ConstKind::Bytes(bytes) => {
                self.text("c");
                self.quoted(bytes);
            }
            ConstKind::Splat(_) => self.constants("splat (", operands, ")"),
            ConstKind::PtrAuth(_) => self.constants("ptrauth (", operands, ")"),
            ConstKind::Global(global) => self.global_name("@", global),
            ConstKind::DsoLocalEquivalent(global) => self.global_name("dso_local_equivalent @", global),
            ConstKind::NoCfi(global) => self.global_name("no_cfi @", global),
            ConstKind::BlockAddress { function, block } => {
                self.global_name("blockaddress(@", function);
                let block = self.block_name(function, block);
                self.name(", %", block);
                self.text(")");
            }
            ConstKind::Expr { op, flags, .. } => {
                self.word(op.name());
                self.flags(flags);
                self.constants("(", operands, "");
                if op.is_cast() {
                    self.text(" to ");
                    self.ty(ty);
                }
                self.text(")");
            }
            ConstKind::Gep { source, flags, .. } => {
                self.word("getelementptr");
                self.flags(flags);
                let (operands, range) =
                    operands.split_at(operands.len() - 2 * usize::from(flags.contains(Flags::IN_RANGE)));
                if let &[low, high] = range {
                    put!(
                        self,
                        "inrange({}, {}) ",
                        constants.as_int(low).unwrap_or(0),
                        constants.as_int(high).unwrap_or(0)
                    );
                }
                self.text("(");
                self.ty(source);
                self.constants(", ", operands, ")");
            }
            ConstKind::InlineAsm { text, constraints, flags } => {
                self.word("asm");
                AsmFlags::WORDS.iter().zip(flags.0).filter(|flag| flag.1).for_each(|flag| self.word(flag.0));
                self.quoted(text);
                self.text(", ");
                self.quoted(constraints);
            }
        }
    }

    /// How the block that was written as `block` is printed in its function.
    fn block_name(&mut self, function: GlobalId, block: Name) -> Name {
        let entered = self.function.filter(|entered| entered.0 == function).map(|entered| entered.1);
        let body = entered.or_else(|| Some(self.module?.body(function)?)).filter(|_| block.number().is_some());
        let Some(body) = body else { return block };
        let names = self.block_names.entry(function).or_insert_with(|| {
            let mut numbering = Numbering::default();
            numbering.compute(body);
            body.layout.iter().map(|&block| (body[block].name, numbering.name(block.into()))).collect()
        });
        names.get(&block).copied().unwrap_or(block)
    }
}
