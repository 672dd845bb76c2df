//! `expand-getelementptr`: the data layout is known, so an address is a sum of constants and scaled indices.

use phiddle_analysis::{Term, gep_terms};
use phiddle_ir::{Detail, InstId, Opcode, TypeId};
use phiddle_passes::{LoweringResult, ModulePassContext, UnsupportedInput};
use phiddle_transform::{Builder, get_intptr_type};

pub(super) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    pass.lower(&|scope, inst| scope.body[inst].op == Opcode::GetElementPtr, &mut expand);
    Ok(())
}

fn expand(b: &mut Builder, inst: InstId) -> LoweringResult {
    let (operands, layout) = (b.operands(inst), &b.module.info.data_layout);
    let is_plain = b.editor[inst].ty == TypeId::PTR && layout.index_bits(0) == layout.pointer_bits(0);
    let terms = match b.editor[inst].detail {
        Detail::Gep(source) if is_plain => gep_terms(b.ctx, layout, source, &operands[1..]),
        _ => None,
    };
    let terms = terms.ok_or("stays: it is on vectors, on scalable types, or on non-integral pointers")?;
    let (word, mut bytes, mut scaled) = (get_intptr_type(b.ctx, &b.module), 0u64, Vec::new());
    for term in terms {
        match term {
            Term::Field(offset) => bytes = bytes.wrapping_add(offset),
            Term::Scaled(index, stride) => match b.ctx.as_int(index) {
                Some(count) => bytes = bytes.wrapping_add(stride.wrapping_mul(count as u64)),
                None => scaled.push((index, stride)),
            },
        }
    }
    if bytes == 0 && scaled.is_empty() {
        b.replace_current(operands[0]);
        return Ok("is its base: it adds nothing");
    }
    let mut address = b.as_bits(operands[0]);
    for (index, stride) in scaled {
        let index = b.resize(index, word, true);
        let offset = if stride == 1 { index } else { b.with(Opcode::Mul, index, stride) };
        address = b.binary(Opcode::Add, address, offset);
    }
    let address = b.with(Opcode::Add, address, bytes as i64);
    let pointer = b.with_bits(address, TypeId::PTR);
    b.replace_current(pointer);
    Ok("is its base as a number, plus the offsets of its fields and each index times its stride")
}
