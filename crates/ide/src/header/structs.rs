//! Struct definitions that have the data layout's offsets, and the assertions that say so.

use std::cell::RefCell;
use std::fmt::Write;

use phiddle_ir::{EntityRef, SecondaryMap, Size, Type, TypeId};
use phiddle_text::Printer;

use super::Header;
use super::names::comment;

type Tags = SecondaryMap<TypeId, String>;

/// A field as C declares it.
struct Member {
    declaration: String,
    /// The alignment that C gives it.
    align: u64,
}

impl Header<'_> {
    fn size(&self, ty: TypeId) -> Option<Size> {
        let types = &self.ctx.types;
        self.module.info.data_layout.size(types, ty).filter(|_| !types.traits(ty).is_scalable)
    }

    /// Every named struct, each after the structs that it holds.
    pub(super) fn structs(&mut self) -> String {
        let (types, order, mut seen) = (&self.ctx.types, RefCell::new(Vec::new()), Vec::new());
        let mut handles = SecondaryMap::new();
        for ty in (0..types.count()).map(TypeId::new) {
            if let Type::Named(named) = types[ty] {
                handles[named] = Some(ty);
            }
        }
        for ty in self.module.info.types.iter().filter_map(|&named| handles[named]) {
            types.fold(ty, &mut seen, |inner, _| order.borrow_mut().push(inner));
        }
        let (mut out, mut tags) = (String::new(), Tags::new());
        for ty in order.into_inner() {
            let name = match types[ty] {
                Type::Named(named) => self.ctx.symbols.plain(types.named[named].name),
                Type::Struct { .. } if self.size(ty).is_some_and(|size| size.bits > 0) => "unnamed".into(),
                _ => continue,
            };
            tags[ty] = format!("struct {}", self.identifiers.make(name.strip_prefix("struct.").unwrap_or(&name)));
            let spelt = Printer::type_text(self.ctx, ty);
            match self.definition(ty, &tags) {
                Ok(definition) => _ = write!(out, "\n{}\n{definition}", comment(&spelt)),
                Err(why) => _ = write!(out, "\n{}\n{};\n", comment(&format!("{spelt} {why}.")), tags[ty]),
            }
        }
        out
    }

    /// The definition of a struct, or why it has none.
    fn definition(&self, ty: TypeId, tags: &Tags) -> Result<String, &'static str> {
        let (types, layout, tag) = (&self.ctx.types, &self.module.info.data_layout, &tags[ty]);
        let (fields, is_packed) = types.fields(ty).ok_or("is opaque")?;
        let (size, offsets) = self.size(ty).zip(layout.offsets(types, ty)).ok_or("has no fixed size")?;
        if size.bits == 0 {
            return Err("has size 0, which C++ does not allow");
        } else if size.stride() >> (layout.pointer_bits(0).clamp(1, 60) - 1) > 0 {
            return Err("is too large for C");
        }
        let member = |(index, &field): (usize, &TypeId)| {
            let size = self.size(field).filter(|size| size.bits > 0)?;
            Some((self.member(field, size, &format!("f{index}"), tags), size))
        };
        let members: Vec<_> = fields.iter().enumerate().map(member).collect();
        let is_packed = is_packed || members.iter().flatten().any(|(member, size)| member.align > size.align);

        let (mut body, mut facts, mut end, mut align) = (String::new(), String::new(), 0u64, 1);
        for (index, (member, offset)) in members.iter().zip(offsets.iter().copied()).enumerate() {
            let Some((member, size)) = member else {
                _ = writeln!(body, "    /* f{index} has size 0. */");
                continue;
            };
            let own = if is_packed { 1 } else { member.align };
            if end.next_multiple_of(own) != offset {
                _ = writeln!(body, "    unsigned char padding{index}[{}];", offset - end);
            }
            _ = writeln!(body, "    {}", member.declaration);
            _ = writeln!(facts, "IR_ASSERT(offsetof({tag}, f{index}) == {offset});");
            (end, align) = (offset + size.stride(), align.max(own));
        }
        let packed = if is_packed { " __attribute__((packed))" } else { "" };
        let aligned = if align < size.align { format!(" __attribute__((aligned({})))", size.align) } else { "".into() };
        let whole = format!("IR_ASSERT(sizeof({tag}) == {} && IR_ALIGNOF({tag}) == {});", size.stride(), size.align);
        Ok(format!("{tag} {{\n{body}}}{packed}{aligned};\n{whole}\n{facts}"))
    }

    /// A field that takes some bytes. A vector becomes an array, and a type that C lacks becomes its bytes.
    fn member(&self, field: TypeId, size: Size, name: &str, tags: &Tags) -> Member {
        let (types, mut inner, mut lengths, mut count) = (&self.ctx.types, field, String::new(), 1u64);
        let mut note = String::new();
        loop {
            let (len, element) = match types[inner] {
                Type::Array { len, element } => (len, element),
                Type::Vector { len, element, .. } if element != TypeId::I1 => {
                    note = format!(" {}", comment(&Printer::type_text(self.ctx, field)));
                    (len.into(), element)
                }
                _ => break,
            };
            _ = write!(lengths, "[{len}]");
            (inner, count) = (element, count.saturating_mul(len));
        }
        let base = self.size(inner).and_then(|inner_size| match self.scalar(inner) {
            // No target aligns a scalar to more than its size.
            Some(scalar) => {
                let bytes = inner_size.stored().next_power_of_two();
                Some((scalar.to_owned(), bytes, bytes))
            }
            None if tags[inner].is_empty() => None,
            None => Some((format!("{} ", tags[inner]), inner_size.stride(), inner_size.align)),
        });
        match base.filter(|base| base.1.saturating_mul(count) == size.stride()) {
            Some((base, _, align)) => Member { declaration: format!("{base}{name}{lengths};{note}"), align },
            None => {
                let note = comment(&Printer::type_text(self.ctx, field));
                Member { declaration: format!("unsigned char {name}[{}]; {note}", size.stride()), align: 1 }
            }
        }
    }
}
