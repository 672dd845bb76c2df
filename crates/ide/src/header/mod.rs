//! A header for a module's named types and external functions, which is both C11 and C++17.
//!
//! Nothing checks that C and IR agree on a struct, since each is valid alone. So the header asserts every size,
//! alignment and offset, and leaves out what C cannot say faithfully.

mod functions;
mod names;
mod structs;

use phiddle_ir::{Context, FloatKind, Module, Type, TypeId};

use self::names::{Identifiers, comment};

const OPENING: &str = r#"#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define IR_ASSERT(fact) static_assert(fact, #fact)
#define IR_ALIGNOF alignof
extern "C" {
#else
#define IR_ASSERT(fact) _Static_assert(fact, #fact)
#define IR_ALIGNOF _Alignof
#endif
"#;

const CLOSING: &str = "
#ifdef __cplusplus
}
#endif
#undef IR_ASSERT
#undef IR_ALIGNOF
#endif
";

struct Header<'a> {
    ctx: &'a Context,
    module: &'a Module,
    identifiers: Identifiers,
}

/// The header for a valid module.
pub fn c_header(ctx: &Context, module: &Module) -> String {
    let mut header = Header { ctx, module, identifiers: Identifiers::default() };
    // Functions come first in the choice of names, since theirs matter to the linker.
    let functions = header.functions();
    let pointer = module.info.data_layout.pointer_bits(0) / 8;
    let body = format!("\nIR_ASSERT(sizeof(void *) == {pointer});\n{}{functions}", header.structs());
    let guard = body.bytes().fold(0u64, |hash, byte| hash.wrapping_mul(0x0100_0000_01b3) ^ u64::from(byte));
    let target = Some(header.triple()).filter(|triple| !triple.is_empty()).unwrap_or("its data layout".into());
    let title = comment(&format!("The types and functions of an LLVM module, for {target}. Written by Phiddle."));
    format!("{title}\n#ifndef IR_HEADER_{guard:016X}\n#define IR_HEADER_{guard:016X}\n\n{OPENING}{body}{CLOSING}")
}

impl Header<'_> {
    fn triple(&self) -> std::borrow::Cow<'_, str> {
        self.ctx.symbols.lossy(self.module.info.triple.unwrap_or_default())
    }

    /// C's name for a scalar type, ready for an identifier to follow.
    fn scalar(&self, ty: TypeId) -> Option<&'static str> {
        Some(match self.ctx.types[ty] {
            Type::Int(1) => "bool ",
            Type::Int(8) => "int8_t ",
            Type::Int(16) => "int16_t ",
            Type::Int(32) => "int32_t ",
            Type::Int(64) => "int64_t ",
            Type::Float(FloatKind::Float) => "float ",
            Type::Float(FloatKind::Double) => "double ",
            Type::Float(FloatKind::X87) if self.triple().starts_with("x86_64") && self.triple().ends_with("-gnu") => {
                "long double "
            }
            Type::Ptr(0) => "void *",
            _ => return None,
        })
    }
}
