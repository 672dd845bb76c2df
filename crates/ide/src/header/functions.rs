//! Prototypes for the functions that other modules can see, where a call from C is the call that the IR expects.

use std::fmt::Write;

use phiddle_ir::{AttrKind, AttrSet, CallConv, Global, TypeId};
use phiddle_text::{Printer, spell_name};

use super::Header;
use super::names::{comment, string};

/// The IR has lost `const` and signs, so its idea of a library function is not quite the compiler's.
const OPENING: &str = r#"
#define IR_QUOTED(word) #word
#define IR_EXPANDED(word) IR_QUOTED(word)
#define IR_SYMBOL(name) __asm__(IR_EXPANDED(__USER_LABEL_PREFIX__) name)
#pragma GCC diagnostic push
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wincompatible-library-redeclaration"
#pragma GCC diagnostic ignored "-Wbuiltin-requires-header"
#pragma GCC diagnostic ignored "-Wincomplete-setjmp-declaration"
#else
#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
#endif

"#;

const CLOSING: &str = "
#pragma GCC diagnostic pop
#undef IR_QUOTED
#undef IR_EXPANDED
#undef IR_SYMBOL
";

/// The attributes that change where an argument travels.
const PLACING: &[AttrKind] = {
    use AttrKind::*;
    &[ByVal, ByRef, SRet, InReg, InAlloca, Preallocated, Nest, SwiftSelf, SwiftAsync, SwiftError, AlignStack]
};

impl Header<'_> {
    pub(super) fn functions(&mut self) -> String {
        let (ctx, mut out) = (self.ctx, String::new());
        let external = self.module.globals().filter(|&(id, global)| {
            global.function().is_some() && !global.linkage.is_local() && !ctx.global_name(id).starts_with(b"llvm.")
        });
        // A name that C can take as it is must not go to another function first.
        let named: Vec<_> = external.map(|(id, it)| (ctx.global_name(id), it)).collect();
        let kept: Vec<_> = named.iter().map(|function| self.identifiers.keep(function.0)).collect();
        for ((symbol, global), kept) in named.into_iter().zip(kept) {
            match self.prototype(global) {
                Ok((result, params)) => {
                    let label = match symbol {
                        _ if kept.is_some() => String::new(),
                        // LLVM gives such a name to the linker without the target's prefix.
                        [1, exact @ ..] => format!(" __asm__({})", string(exact)),
                        _ => format!(" IR_SYMBOL({})", string(symbol)),
                    };
                    let name = kept.unwrap_or_else(|| self.identifiers.make(&String::from_utf8_lossy(symbol)));
                    _ = writeln!(out, "{result}{name}({params}){label};");
                }
                Err(why) => {
                    let name = spell_name(ctx, "@", global.name);
                    _ = writeln!(out, "{}", comment(&format!("{name} is omitted: {why}.")));
                }
            }
        }
        if out.is_empty() { out } else { [OPENING, &out, CLOSING].concat() }
    }

    /// The result and the parameters, or why C cannot give them.
    fn prototype(&self, global: &Global) -> Result<(&'static str, String), String> {
        let (function, signature) =
            global.function().zip(self.ctx.types.signature(global.ty)).ok_or("it has errors")?;
        if global.name.symbol().is_none_or(|symbol| matches!(self.ctx.symbols[symbol], [] | [1])) {
            return Err("it has no symbol name".into());
        } else if function.convention != CallConv::default() {
            return Err("its calling convention is not that of C".into());
        } else if signature.variadic && signature.params.is_empty() {
            return Err("C11 needs a parameter before `...`".into());
        }
        let result = self.passed(signature.result, function.attrs.result)?;
        let mut params = Vec::new();
        for (index, &ty) in self.ctx.types.lists[signature.params].iter().enumerate() {
            params.push(self.passed(ty, self.ctx.param_attrs(&function.attrs, index))?.trim_end());
        }
        params.extend(if signature.variadic { Some("...") } else { params.is_empty().then_some("void") });
        Ok((result, params.join(", ")))
    }

    /// The type of C that is passed as `ty` is with these attributes.
    fn passed(&self, ty: TypeId, attrs: AttrSet) -> Result<&'static str, String> {
        let has = |kind| self.ctx.attr(attrs, kind).is_some();
        if let Some(kind) = PLACING.iter().find(|&&kind| has(kind)) {
            return Err(format!("C cannot express `{}`", kind.name()));
        }
        let triple = self.triple();
        // There, a narrow integer is extended by whoever receives it.
        let never_extends = triple.starts_with("aarch64") && !triple.contains("apple");
        let spelt = || Printer::type_text(self.ctx, ty);
        match (ty, has(AttrKind::ZeroExt)) {
            (TypeId::VOID, _) => Ok("void "),
            (TypeId::I1, true) => Ok("bool "),
            (TypeId::I8, true) => Ok("uint8_t "),
            (TypeId::I16, true) => Ok("uint16_t "),
            (TypeId::I32, true) => Ok("uint32_t "),
            (TypeId::I1, _) if has(AttrKind::SignExt) => Err("C never sign-extends an `i1`".into()),
            (TypeId::I1 | TypeId::I8 | TypeId::I16, _) if !has(AttrKind::SignExt) && !never_extends => {
                Err(format!("C extends an `{}`, and this one has neither `signext` nor `zeroext`", spelt()))
            }
            _ => self.scalar(ty).ok_or_else(|| format!("no C type is guaranteed to be passed like `{}`", spelt())),
        }
    }
}
