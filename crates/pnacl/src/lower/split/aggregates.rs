//! `expand-struct-regs`: a struct or an array that is a value becomes one value for each number, pointer or vector in
//! it.

use phiddle_analysis::FunctionView;
use phiddle_ir::{Detail, Inst, InstId, Opcode, Type, TypeId, Value};
use phiddle_passes::{ModulePassContext, UnsupportedInput};
use phiddle_transform::Builder;

use super::{Kind, MAX_PARTS, Parts, involves, is_border, split};

const MAX_DEPTH: u32 = 32;

struct Aggregates;

pub(crate) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    split(pass, &Aggregates);
    Ok(())
}

/// The type and the offset of each member, if it is an aggregate that is not too long.
fn members(b: &Builder, ty: TypeId) -> Option<Vec<(TypeId, u64)>> {
    let types = &b.ctx.types;
    match types[ty] {
        Type::Array { len, element } if len <= MAX_PARTS as u64 => {
            Some((0..len).map(|index| (element, index.wrapping_mul(b.layout_of(element).0))).collect())
        }
        _ => {
            let (fields, _) = types.fields(ty).filter(|(fields, _)| fields.len() <= MAX_PARTS)?;
            Some(fields.iter().copied().zip(b.module.info.data_layout.offsets(types, ty)?.iter().copied()).collect())
        }
    }
}

/// The type and the offset of each part.
fn leaves(b: &Builder, ty: TypeId) -> Option<Vec<(TypeId, u64)>> {
    let (mut found, mut pending, mut fuel) = (Vec::new(), vec![(ty, 0u64, 0)], 4 * MAX_PARTS);
    while let Some((ty, offset, depth)) = pending.pop() {
        fuel = fuel.checked_sub(1).filter(|_| depth <= MAX_DEPTH && b.ctx.types.traits(ty) == Default::default())?;
        match b.ctx.types.is_aggregate(ty) {
            true => {
                pending.extend(members(b, ty)?.into_iter().rev().map(|it| (it.0, offset.wrapping_add(it.1), depth + 1)))
            }
            false => found.push((ty, offset)),
        }
    }
    (found.len() <= MAX_PARTS).then_some(found)
}

/// Which parts the member at the end of a path has.
fn parts_at(b: &Builder, mut ty: TypeId, path: &[u32]) -> Option<std::ops::Range<usize>> {
    let mut start = 0;
    for &index in path {
        let members = members(b, ty)?;
        start +=
            members[..index as usize].iter().map(|member| Some(leaves(b, member.0)?.len())).sum::<Option<usize>>()?;
        ty = members[index as usize].0;
    }
    Some(start..start + leaves(b, ty)?.len())
}

fn nest(b: &mut Builder, ty: TypeId, parts: &mut std::slice::Iter<'_, Value>) -> Value {
    let Some(members) = members(b, ty) else { return parts.next().copied().unwrap_or_default() };
    let members: Vec<_> = members.into_iter().map(|member| nest(b, member.0, parts)).collect();
    b.assemble(ty, &members)
}

impl Kind for Aggregates {
    fn words(&self) -> &'static str {
        "works on the members one by one, each a value of its own"
    }

    fn is_due(&self, scope: FunctionView<'_>, inst: InstId) -> bool {
        !is_border(scope, inst) && involves(scope, inst, |ty| scope.ctx.types.is_aggregate(ty))
    }

    fn part_types(&self, b: &mut Builder, ty: TypeId) -> Option<Vec<TypeId>> {
        Some(b.ctx.types.is_aggregate(ty).then(|| leaves(b, ty))??.into_iter().map(|leaf| leaf.0).collect())
    }

    fn take_apart(&self, b: &mut Builder, whole: Value) -> Vec<Value> {
        let Some(members) = members(b, b.type_of(whole)) else { return vec![whole] };
        let parts = |index| {
            let member = b.member(whole, index);
            self.take_apart(b, member)
        };
        (0..members.len() as u32).flat_map(parts).collect()
    }

    fn put_together(&self, b: &mut Builder, ty: TypeId, parts: &[Value]) -> Value {
        nest(b, ty, &mut parts.iter())
    }

    fn lower(&self, b: &mut Builder, parts: &Parts<'_>, id: InstId) -> Option<Vec<Value>> {
        let (inst, operands) = (b.editor[id], b.operands(id));
        let ty = if inst.op == Opcode::Load { inst.ty } else { b.type_of(*operands.first()?) };
        let leaves = leaves(b, ty)?;
        Some(match (inst.op, inst.detail) {
            (Opcode::Load, _) => {
                let place = b.get_memory_operand(id)?;
                leaves.into_iter().map(|(ty, offset)| b.load(ty, place, offset)).collect()
            }
            (Opcode::Store, _) => {
                let place = b.get_memory_operand(id)?;
                parts
                    .of(b, operands[0])
                    .into_iter()
                    .zip(leaves)
                    .for_each(|(part, leaf)| _ = b.store(part, place, leaf.1));
                Vec::new()
            }
            (Opcode::Freeze, _) => parts
                .of(b, operands[0])
                .into_iter()
                .map(|it| b.emit(Inst::new(inst.op, b.type_of(it)), &[it]))
                .collect(),
            // Taking apart what a call gave would only repeat this instruction.
            (Opcode::ExtractValue, _) if operands[0].is_local() && !parts.known.contains_key(&operands[0]) => {
                return None;
            }
            (op, Detail::Indices(path)) => {
                let (member, mut all) = (parts_at(b, ty, &b.ctx.ints[path])?, parts.of(b, operands[0]));
                if op == Opcode::ExtractValue {
                    return Some(all[member].to_vec());
                }
                all.splice(member, parts.of(b, operands[1]));
                all
            }
            _ => return None,
        })
    }
}
