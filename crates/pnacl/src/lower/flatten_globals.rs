//! `flatten-globals`: an initialiser becomes what a loader needs, which is bytes and the places where addresses go.

use phiddle_analysis::{Term, gep_terms};
use phiddle_interpreter::TypeLayouts;
use phiddle_interpreter::semantics::bytes;
use phiddle_ir::{
    Align, ConstId, ConstKind, Context, Flags, GlobalId, GlobalKind, Linkage, Opcode, Type, TypeId, Value,
};
use phiddle_passes::{ModulePassContext, UnsupportedInput};
use phiddle_text::Printer;
use phiddle_transform::get_intptr_type;

/// A run of zeros this long is a piece of its own, so a large empty array costs nothing.
const LONG: u64 = 64;

/// How much of an initialiser a remark quotes.
const QUOTED: usize = 160;

enum Piece {
    Bytes(Vec<u8>),
    Zeros(u64),
    Address(GlobalId, i64),
}

struct Flattener<'a> {
    ctx: &'a Context,
    shapes: &'a mut TypeLayouts,
    pieces: Vec<Piece>,
    /// How many bytes the pieces hold.
    end: u64,
}

pub(super) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let mut shapes = TypeLayouts::new(pass.module.info.data_layout.clone());
    for id in pass.list_globals(|id, global| {
        global.variable().is_some() && global.linkage != Linkage::Appending && !pass.is_special(id)
    }) {
        let Some(old) = pass.module.global(id).and_then(|global| global.variable()?.initializer) else { continue };
        let size = shapes.layout.size(&pass.ctx.types, pass.ctx.constants[old].ty);
        let mut flattener = Flattener { ctx: pass.ctx, shapes: &mut shapes, pieces: Vec::new(), end: 0 };
        let Some(size) = size.filter(|_| flattener.add(old, 0).is_some()) else {
            pass.emit_missed(id, "keeps its initialiser, which is more than bytes and addresses plus constants");
            continue;
        };
        flattener.pad(size.stride());
        let pieces = flattener.pieces;
        let new = join(pass, pieces);
        if new != old {
            pass.module.edit_global(id, |global| {
                (global.ty, global.align) = (pass.ctx.constants[new].ty, global.align.or(Align::new(size.align)));
                if let GlobalKind::Variable(variable) = &mut global.kind {
                    variable.initializer = Some(new);
                }
            });
            pass.emit_remark(id, true, |ctx| {
                let text = Printer::constant_text(ctx, new).replace('`', "\\60");
                let cut = text.floor_char_boundary(QUOTED);
                format!("starts as `{}{}`", &text[..cut], if cut < text.len() { "…" } else { "" })
            });
        }
    }
    Ok(())
}

impl Flattener<'_> {
    /// Fills up to an offset with zeros.
    fn pad(&mut self, offset: u64) {
        let count = offset.saturating_sub(self.end);
        match self.pieces.last_mut() {
            _ if count == 0 => return,
            Some(Piece::Bytes(bytes)) if count < LONG => bytes.resize(bytes.len() + count as usize, 0),
            _ if count < LONG => self.pieces.push(Piece::Bytes(vec![0; count as usize])),
            _ => self.pieces.push(Piece::Zeros(count)),
        }
        self.end = offset;
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) {
        if bytes.iter().any(|&byte| byte != 0) {
            self.pad(offset);
            match self.pieces.last_mut() {
                Some(Piece::Bytes(last)) => last.extend(bytes),
                _ => self.pieces.push(Piece::Bytes(bytes.to_vec())),
            }
            self.end += bytes.len() as u64;
        }
    }

    fn add(&mut self, constant: ConstId, offset: u64) -> Option<()> {
        let (ctx, ty) = (self.ctx, self.ctx.constants[constant].ty);
        match ctx.constants[constant].kind {
            ConstKind::Zero | ConstKind::Null | ConstKind::Undef | ConstKind::Poison => {}
            ConstKind::Bytes(bytes) => self.write(offset, &ctx.symbols[bytes]),
            ConstKind::Aggregate(_) if ctx.types.is_aggregate(ty) => {
                for (index, &member) in ctx.constants.operands(constant).iter().enumerate() {
                    let start = self.shapes.member(ctx, ty, index).ok()?.1;
                    self.add(member, offset.checked_add(start)?)?;
                }
            }
            _ => {
                let leaf = self.shapes.leaf(ctx, ty).ok()?;
                let value = match self.shapes.value_of(ctx, constant) {
                    Some(value) => value,
                    None => match self.address(constant).filter(|_| leaf.lanes == 1 && leaf.width <= 64)? {
                        (None, number) => vec![phiddle_interpreter::Scalar::known(number as u64)],
                        (Some(global), addend) => {
                            self.pad(offset);
                            self.pieces.push(Piece::Address(global, addend));
                            self.end += leaf.bytes() as u64;
                            return Some(());
                        }
                    },
                };
                let mut image = vec![bytes::Byte::default(); leaf.bytes()];
                bytes::pack(leaf, self.shapes.layout.big_endian, &value, &mut image);
                self.write(offset, &image.iter().map(|byte| byte.bits).collect::<Vec<_>>());
            }
        }
        Some(())
    }

    /// A constant that is as wide as a pointer, as the address of a global, if it has one, plus a number.
    fn address(&self, constant: ConstId) -> Option<(Option<GlobalId>, i64)> {
        let (ctx, layout, parts) = (self.ctx, &self.shapes.layout, self.ctx.constants.operands(constant));
        let ty = ctx.constants[constant].ty;
        (ty == TypeId::PTR || ctx.types.int_bits(ty) == Some(layout.pointer_bits(0))).then_some(())?;
        Some(match ctx.constants[constant].kind {
            ConstKind::Int(number) => (None, number),
            ConstKind::Null => (None, 0),
            ConstKind::Global(global) => (Some(global), 0),
            ConstKind::Expr { op: Opcode::IntToPtr, .. } if let Some(number) = ctx.as_unsigned(parts[0].into()) => {
                (None, number as i64)
            }
            ConstKind::Expr { op: Opcode::PtrToInt | Opcode::IntToPtr | Opcode::BitCast, .. } => {
                self.address(parts[0])?
            }
            ConstKind::Expr { op, .. } => match (op, self.address(parts[0])?, self.address(*parts.get(1)?)?) {
                (Opcode::Add, (base, a), (None, b)) | (Opcode::Add, (None, a), (base, b)) => (base, a.wrapping_add(b)),
                (Opcode::Sub, (base, a), (None, b)) => (base, a.wrapping_sub(b)),
                (Opcode::Sub, (base, a), (other, b)) if base == other => (None, a.wrapping_sub(b)),
                _ => return None,
            },
            ConstKind::Gep { source, .. } => {
                let indices: Vec<Value> = ctx.constants.gep_indices(constant).iter().map(|&it| it.into()).collect();
                let terms = gep_terms(ctx, layout, source, &indices)?;
                let (base, start) = self.address(parts[0])?;
                let add = |sum: i64, term| match term {
                    Term::Field(bytes) => Some(sum.wrapping_add_unsigned(bytes)),
                    Term::Scaled(index, stride) => {
                        Some(sum.wrapping_add(ctx.as_int(index)?.wrapping_mul(stride as i64)))
                    }
                };
                (base, terms.into_iter().try_fold(start, add)?)
            }
            _ => return None,
        })
    }
}

fn join(pass: &mut ModulePassContext, mut pieces: Vec<Piece>) -> ConstId {
    let (word, bits) = (get_intptr_type(pass.ctx, &pass.module), pass.module.info.data_layout.pointer_bits(0));
    if pieces.is_empty() {
        pieces.push(Piece::Zeros(0));
    }
    let constant = |piece| {
        let ctx = &mut *pass.ctx;
        let (len, kind) = match piece {
            Piece::Zeros(count) => (count, ConstKind::Zero),
            Piece::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0) => (bytes.len() as u64, ConstKind::Zero),
            Piece::Bytes(bytes) => (bytes.len() as u64, ConstKind::Bytes(ctx.symbols.intern(&bytes))),
            Piece::Address(global, addend) => {
                let [global, addend] = [
                    ctx.constants.intern(TypeId::PTR, ConstKind::Global(global)),
                    ctx.constants.int(word, bits, addend),
                ];
                let is_exact = ctx.constants.is_zero(addend);
                let mut apply = |op, operands: &[ConstId]| {
                    let operands = ctx.constants.lists.intern(operands);
                    ctx.constants.intern(word, ConstKind::Expr { op, flags: Flags::NONE, operands })
                };
                let address = apply(Opcode::PtrToInt, &[global]);
                return if is_exact { address } else { apply(Opcode::Add, &[address, addend]) };
            }
        };
        ctx.constants.intern(ctx.types.intern(Type::Array { len, element: TypeId::I8 }), kind)
    };
    let members: Vec<_> = pieces.into_iter().map(constant).collect();
    let ctx = &mut *pass.ctx;
    let types: Vec<_> = members.iter().map(|&member| ctx.constants[member].ty).collect();
    let (ty, list) = (ctx.types.tuple(&types, true), ctx.constants.lists.intern(&members));
    if let [only] = members[..] { only } else { ctx.constants.intern(ty, ConstKind::Aggregate(list)) }
}
