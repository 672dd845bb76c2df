//! Where the bytes of a type lie, and what a `getelementptr` adds up, under the module's data layout.

use std::fmt::Write;
use std::ops::Range;

use phiddle_analysis::{Term, gep_terms};
use phiddle_ir::{Const, ConstId, ConstKind, EntityRef, FloatKind, Size, Type, TypeId, Value};
use phiddle_text::{Tok, count};

use super::walker::StatementWalker;
use super::{Editor, Hover};
use crate::scan::{Key, Statement};

/// A table has at most this many rows.
const ROWS: usize = 24;
/// A type in a table is cut after this many characters.
const COLUMNS: usize = 48;
/// Each part of a type is searched for among all types, so a longer or deeper one is not read.
const MOST_TOKENS: usize = 4000;
const DEEPEST: usize = 64;

fn table(head: [&str; 3], rows: &[[String; 3]]) -> String {
    let head = head.map(str::to_owned);
    let shown = || [&head].into_iter().chain(rows.iter().take(ROWS));
    let [first, second] = [0, 1].map(|column| shown().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let mut lines: Vec<_> = shown().map(|[a, b, c]| format!("{a:>first$}  {b:>second$}  {c}")).collect();
    lines.extend((rows.len() > ROWS).then(|| format!("… {} more", rows.len() - ROWS)));
    lines.join("\n")
}

impl Editor<'_> {
    /// The size of a type, unless it has none, or none that fits 64 bits.
    fn size(&self, ty: TypeId) -> Option<Size> {
        let size = self.module.info.data_layout.size(&self.ctx.types, ty);
        size.filter(|size| size.bits < u64::MAX && !self.ctx.types.traits(ty).is_scalable)
    }

    fn brief(&self, ty: TypeId) -> String {
        let text = self.type_text(ty).unwrap_or_default();
        text.char_indices().nth(COLUMNS).map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
    }

    /// A sentence on the size, the alignment and the padding of a type, after a space. Empty if it has no size.
    pub(super) fn size_sentence(&self, ty: TypeId) -> String {
        let Some(size) = self.size(ty) else { return String::new() };
        let used = match self.ctx.types.fields(ty) {
            Some((fields, _)) => fields.iter().filter_map(|&field| self.size(field)).map(Size::stride).sum(),
            None => size.stored(),
        };
        let mut sentence = format!(" It takes {}, aligned to {}", count(size.stride(), "byte"), size.align);
        if used < size.stride() {
            _ = write!(sentence, ", with {} of padding", count(size.stride() - used, "byte"));
        }
        sentence + "."
    }

    /// The fields of a struct and the padding between them, by offset.
    pub(super) fn field_table(&self, ty: TypeId) -> Option<String> {
        let (types, total) = (&self.ctx.types, self.size(ty)?.stride());
        let (fields, offsets) = (types.fields(ty)?.0, self.module.info.data_layout.offsets(types, ty)?);
        let (mut rows, mut end) = (Vec::new(), 0);
        for (index, &start) in offsets.iter().chain([&total]).enumerate() {
            if end < start {
                rows.push([end.to_string(), (start - end).to_string(), "padding".to_owned()]);
            }
            let Some(&field) = fields.get(index) else { break };
            let size = self.size(field)?.stride();
            rows.push([start.to_string(), size.to_string(), format!("{index}: {}", self.brief(field))]);
            end = start + size;
        }
        (!rows.is_empty()).then(|| table(["offset", "size", "field"], &rows))
    }

    /// The array, vector or struct type whose brackets are the innermost around `offset`.
    pub(super) fn hover_brackets(&self, offset: u32) -> Option<Hover> {
        let mut walk = StatementWalker::towards(self.text, offset);
        let statement = loop {
            let (statement, _) = walk.step().filter(|step| step.0.span().start <= offset)?;
            if offset < statement.span().end {
                break statement;
            }
        };
        let encloses = |&open: &usize| {
            let span = || statement.span_of(open..statement.group_end(open));
            matches!(statement.tok(open), Tok::LBracket | Tok::LBrace | Tok::Less)
                && (span().start..span().end).contains(&offset)
        };
        let open = (0..statement.tokens.len()).rfind(encloses)?;
        let start = match (open.checked_sub(1).map(|before| statement.tok(before)), statement.tok(open)) {
            (Some(Tok::Bang), _) => return None,
            (Some(Tok::Less), Tok::LBrace) => open - 1,
            _ => open,
        };
        let tokens = start..statement.group_end(start);
        let (ty, types) = (self.read_type(statement, tokens.clone(), 0)?, &self.ctx.types);
        let what = match types[ty] {
            Type::Array { len, element } => {
                let apart = self.size(element).map(|size| format!(", {} apart", count(size.stride(), "byte")));
                format!("An array of {}{}.", count(len, "element"), apart.unwrap_or_default())
            }
            Type::Vector { len, scalable: true, .. } => format!("A vector of `vscale` times {}.", count(len, "lane")),
            Type::Vector { len, .. } => format!("A vector of {}.", count(len, "lane")),
            _ => self.struct_sentence(ty)?,
        };
        let code = self.field_table(ty).unwrap_or_default();
        Some(Hover { span: statement.span_of(tokens), code, text: what + &self.size_sentence(ty) })
    }

    pub(super) fn struct_sentence(&self, ty: TypeId) -> Option<String> {
        let (fields, packed) = self.ctx.types.fields(ty)?;
        Some(format!("A {}struct of {}.", if packed { "packed " } else { "" }, count(fields.len(), "field")))
    }

    /// The type that these tokens spell, if the module has it.
    pub(super) fn read_type(&self, statement: &Statement, tokens: Range<usize>, depth: usize) -> Option<TypeId> {
        let (types, Range { start, end }) = (&self.ctx.types, tokens);
        if start >= end || end - start > MOST_TOKENS || depth > DEEPEST {
            return None;
        }
        let mut all = (0..types.count()).map(TypeId::new);
        let inner = |tokens| self.read_type(statement, tokens, depth + 1);
        let number = |at: usize| (statement.tok(at) == Tok::Int).then(|| statement.tokens[at].value);
        let space = |at| if statement.word(at) == b"addrspace" { number(at + 2)?.try_into().ok() } else { Some(0) };
        let wanted = match (statement.tok(start), statement.tok(end - 1), end - start) {
            (_, Tok::Star, _) => Type::Ptr(space(end.saturating_sub(5).max(start))?),
            (Tok::Word, ..) if statement.word(start) == b"ptr" => Type::Ptr(space(start + 1)?),
            (Tok::Word, _, 1) => Type::Float(FloatKind::from_name(statement.word(start))?),
            (Tok::IntType, _, 1) => Type::Int(statement.tokens[start].value.try_into().ok()?),
            (Tok::Local | Tok::LocalId, _, 1) => {
                let name = self.name(&Key::of(statement.tokens[start], self.text))?;
                Type::Named(*self.module.info.types.iter().find(|&&id| types.named[id].name == name)?)
            }
            (Tok::LBracket, Tok::RBracket, _) => {
                Type::Array { len: number(start + 1)?, element: inner(start + 3..end - 1)? }
            }
            (Tok::Less, Tok::Greater, _) if statement.tok(start + 1) != Tok::LBrace => {
                let scalable = statement.word(start + 1) == b"vscale";
                let at = start + if scalable { 3 } else { 1 };
                Type::Vector { len: number(at)?.try_into().ok()?, scalable, element: inner(at + 2..end - 1)? }
            }
            (first @ Tok::LBrace, Tok::RBrace, _) | (first @ Tok::Less, Tok::Greater, _) => {
                let packed = first == Tok::Less;
                let items = statement.items(start + 1 + usize::from(packed));
                let fields = items.into_iter().map(inner).collect::<Option<Vec<_>>>()?;
                let is_literal = |ty| matches!(types[ty], Type::Struct { .. });
                return all.find(|&ty| is_literal(ty) && types.fields(ty) == Some((&fields, packed)));
            }
            _ => return None,
        };
        all.find(|&ty| types[ty] == wanted)
    }

    /// The literal that these tokens spell, after its type.
    fn read_index(&self, statement: &Statement, tokens: &Range<usize>) -> Option<Value> {
        let [ty, value] = statement.tokens[tokens.clone()] else { return None };
        let unused = (value.kind == Tok::Int).then_some(64u64.saturating_sub(ty.value.max(1)))?;
        let kind = ConstKind::Int((value.value as i64) << unused >> unused);
        let wanted = Const { ty: self.read_type(statement, tokens.start..tokens.start + 1, 0)?, kind };
        let mut all = (0..self.ctx.constants.count()).map(ConstId::new);
        all.find(|&constant| self.ctx.constants[constant] == wanted).map(Value::from)
    }

    /// For the `getelementptr` at token `at`: what each index adds, and a sentence on their sum.
    pub(super) fn gep_layout(&self, statement: &Statement, at: usize) -> Option<(String, String)> {
        let mut start = at + 1;
        loop {
            start = match statement.word(start) {
                b"inbounds" | b"nusw" | b"nuw" | b"(" => start + 1,
                b"inrange" if statement.tok(start + 1) == Tok::LParen => statement.group_end(start + 1),
                _ => break,
            };
        }
        let mut items = statement.items(start);
        items.retain(|item| statement.tok(item.start) != Tok::MdName);
        let [source, _, indices @ ..] = &items[..] else { return None };
        let (types, mut ty) = (&self.ctx.types, self.read_type(statement, source.clone(), 0)?);
        let indices = (indices.len() <= DEEPEST && self.size(ty).is_some()).then_some(indices)?;
        let values: Vec<_> = indices.iter().map(|it| self.read_index(statement, it).unwrap_or_default()).collect();
        let terms = gep_terms(self.ctx, &self.module.info.data_layout, ty, &values)?;
        let (mut rows, mut sum, mut constant) = (Vec::new(), Vec::new(), 0i128);
        for (position, term) in terms.into_iter().enumerate() {
            let tokens = &indices[position];
            let index = statement.written(statement.type_end(tokens.start)?..tokens.end).into_owned();
            let (adds, what) = match term {
                Term::Field(offset) => {
                    ty = types.member(ty, self.ctx.as_unsigned(values[position])?)?;
                    constant = constant.checked_add(offset.into())?;
                    (offset.to_string(), "field")
                }
                Term::Scaled(value, stride) => {
                    ty = if position == 0 { ty } else { *types.contained(ty).first()? };
                    match self.ctx.as_int(value) {
                        Some(value) => constant = constant.checked_add(i128::from(value) * i128::from(stride))?,
                        None => sum.push(format!("`{index}` × {stride}")),
                    }
                    (format!("{index} × {stride}"), if position == 0 { "whole" } else { "element" })
                }
            };
            rows.push([index, adds, format!("{what} {}", self.brief(ty))]);
        }
        sum.extend((constant != 0 || sum.is_empty()).then(|| constant.to_string()));
        let sentence = format!("Its offset in bytes is {}, to a value of type `{}`.", sum.join(" + "), self.brief(ty));
        Some((table(["index", "adds", "reaches"], &rows), sentence + &self.size_sentence(ty)))
    }
}
