//! What the intrinsics of single targets demand beyond their signatures (LLVM's guides for AMDGPU and NVPTX).

use phiddle_ir::{AttrKind, Feature, InstId, Opcode, TypeId, ValueKind};
use phiddle_text::typing::RuleResult;

use super::rules::IntrinsicCall;

impl IntrinsicCall<'_> {
    fn is_in_register(&self, index: usize) -> bool {
        self.scope.ctx.attr(self.scope.ctx.param_attrs(&self.call.site.attrs, index), AttrKind::InReg).is_some()
    }

    /// Whether the argument at `index` is a parameter of the caller, and if so whether that is `inreg`.
    fn is_register_param(&self, index: usize) -> Option<bool> {
        let ValueKind::Param(param) = self.call.args[index].kind() else { return None };
        Some(
            self.scope
                .ctx
                .attr(self.scope.ctx.param_attrs(&self.scope.function.attrs, param), AttrKind::InReg)
                .is_some(),
        )
    }

    /// Checks a matrix operand whose format, at `format_index`, says how many of its `i32` lanes are used.
    fn check_matrix_operand(&self, index: usize, format_index: usize, lanes_per_bit: u64) -> RuleResult {
        let (ty, format) = (self.ty(index), self.number(format_index));
        self.needs(format <= 4, "matrix formats from 0 to 4")?;
        let lengths = [8, 6, 4].map(|bits| bits * lanes_per_bit);
        let is_valid = self.scope.ctx.types.scalar(ty) == TypeId::I32 && lengths.contains(&self.len(ty));
        self.needs(
            is_valid && self.len(ty) >= lengths[format as usize / 2],
            "matrix operands that are vectors of `i32`, long enough for their formats",
        )
    }

    pub(super) fn check_target_intrinsic(&self) -> RuleResult {
        let (scope, ctx, args) = (self.scope, self.scope.ctx, self.call.args);
        let convention = scope.function.convention.name().unwrap_or_default();
        let is_chain = convention.starts_with("amdgpu_cs_chain");
        let is_lax = || ctx.dialect.accepts(Feature::LaxIntrinsicOperand);
        let get_space = |index| ctx.types.address_space(self.ty(index));
        match self.name {
            "arm.ldrex" | "arm.ldaex" | "aarch64.ldxr" | "aarch64.ldaxr" => {
                self.needs(self.element_type(0).is_some(), "`elementtype` on its pointer")
            }
            "arm.strex" | "arm.stlex" | "aarch64.stxr" | "aarch64.stlxr" => {
                self.needs(self.element_type(1).is_some(), "`elementtype` on its pointer")
            }
            "nvvm.setmaxnreg.inc.sync.aligned.u32" | "nvvm.setmaxnreg.dec.sync.aligned.u32" => {
                self.needs(self.number(0).is_multiple_of(8), "a register count that is a multiple of 8")
            }
            "amdgcn.cs.chain" => {
                let is_shader = matches!(
                    convention,
                    "amdgpu_cs" | "amdgpu_es" | "amdgpu_gs" | "amdgpu_hs" | "amdgpu_ls" | "amdgpu_vs"
                );
                self.needs(is_chain || is_shader, "a caller that is a shader or a chain function")?;
                self.needs(
                    self.is_in_register(2) && !self.is_in_register(3),
                    "`inreg` on its SGPR arguments, and not on its VGPR arguments",
                )?;
                self.needs(self.number(4) <= 1 || is_lax(), "flags of 0 or 1")?;
                let is_unreachable = |next: InstId| {
                    scope.body[next].op == Opcode::Unreachable
                        || scope.body.intrinsic(ctx, next) == Some(b"amdgcn.unreachable")
                };
                self.needs(scope.following(self.id).next().is_some_and(is_unreachable), "`unreachable` after it")
            }
            "amdgcn.set.inactive.chain.arg" => self.needs(
                is_chain && !self.is_in_register(1) && self.is_register_param(1) == Some(false),
                "a chain function, and one of its VGPR parameters for the inactive lanes",
            ),
            "amdgcn.init.exec.from.input" => {
                self.needs(self.is_register_param(0) == Some(true), "an `inreg` parameter of its caller")
            }
            "amdgcn.s.prefetch.data" => {
                self.needs(matches!(get_space(0), Some(0 | 1 | 4 | 6 | 10..)), "a pointer to global or constant memory")
            }
            "amdgcn.load.to.lds"
            | "amdgcn.global.load.lds"
            | "amdgcn.raw.buffer.load.lds"
            | "amdgcn.raw.ptr.buffer.load.lds"
            | "amdgcn.struct.buffer.load.lds"
            | "amdgcn.struct.ptr.buffer.load.lds" => self
                .needs(matches!(self.number(2), 1 | 2 | 4 | 12 | 16) || is_lax(), "a size of 1, 2, 4, 12 or 16 bytes"),
            "amdgcn.kill" if scope.body[self.id].op == Opcode::CallBr => {
                let get_first = |target: &phiddle_ir::Value| scope.body[target.as_block()?].insts.first().copied();
                let is_unreachable = |first: InstId| {
                    scope.body[first].op == Opcode::Unreachable
                        || scope.body.intrinsic(ctx, first) == Some(b"amdgcn.unreachable")
                };
                self.needs(
                    matches!(self.call.rest, [_, target] if get_first(target).is_some_and(is_unreachable)),
                    "one indirect target, which is unreachable",
                )
            }
            "amdgcn.call.whole.wave" => {
                let callee = ctx.as_global(args[0]).and_then(|id| scope.module.global(id));
                let parts = callee.and_then(|callee| Some((callee.function()?, ctx.types.signature(callee.ty)?)));
                let is_match = parts.is_some_and(|(function, signature)| {
                    let params = &ctx.types.lists[signature.params];
                    let passes_alike = |index: usize| {
                        params[index] == self.ty(index)
                            && self.is_in_register(index)
                                == ctx.attr(ctx.param_attrs(&function.attrs, index), AttrKind::InReg).is_some()
                    };
                    function.convention.name() == Some("amdgpu_gfx_whole_wave")
                        && params.len() == args.len()
                        && (1..args.len()).all(passes_alike)
                });
                self.needs(is_match, "a whole-wave function, and its arguments after the first")
            }
            "amdgcn.mfma.scale.f32.16x16x128.f8f6f4" | "amdgcn.mfma.scale.f32.32x32x64.f8f6f4" => {
                self.check_matrix_operand(0, 3, 1).and_then(|()| self.check_matrix_operand(1, 4, 1))
            }
            "amdgcn.wmma.f32.16x16x128.f8f6f4"
            | "amdgcn.wmma.scale.f32.16x16x128.f8f6f4"
            | "amdgcn.wmma.scale16.f32.16x16x128.f8f6f4" => {
                self.check_matrix_operand(1, 0, 2).and_then(|()| self.check_matrix_operand(3, 2, 2))
            }
            name if name.starts_with("amdgcn.cooperative.atomic.") || name.starts_with("amdgcn.av.") => {
                self.needs(
                    name.starts_with("amdgcn.av.") || matches!(get_space(0), Some(0 | 1)),
                    "a generic or global pointer",
                )?;
                self.needs(
                    self.find_listed_string(args.len() - 1).is_some(),
                    "a node with the name of a scope as its last argument",
                )
            }
            _ => Ok(()),
        }
    }
}
