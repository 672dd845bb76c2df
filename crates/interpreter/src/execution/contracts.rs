//! What the attributes of a call and of its callee require, computed once for each such pair.

use std::ops::Range;
use std::rc::Rc;

use phiddle_analysis::MemoryEffects;
use phiddle_ir::{AttrKind, AttrList, AttrValue, Context, Flags, GlobalId, TypeId};

use super::constraints::Constraint;
use super::monitor::PointerAttrs;
use super::{ExecResult, Interpreter};
use crate::Scalar;
use crate::semantics::Operand;

pub(super) struct ArgumentContract {
    pub ty: TypeId,
    /// Its position among the scalars of all arguments.
    pub scalars: Range<usize>,
    pub constraints: Vec<Constraint>,
    /// The type that `byval` copies.
    pub byval: Option<TypeId>,
}

pub(super) struct CallContract {
    pub arguments: Vec<ArgumentContract>,
    pub result_type: TypeId,
    pub result: Vec<Constraint>,
    /// Whether the callee is defined, has the call's type and convention, is not variadic, and takes nothing `byval`.
    pub is_direct: bool,
    /// Whether fully defined arguments can violate a constraint.
    pub checks_defined_arguments: bool,
    /// Whether returning a fully defined result can violate the contract.
    pub checks_defined_result: bool,
    pub is_noreturn: bool,
    /// The index of the `returned` argument.
    pub returned: Option<usize>,
    /// The call's `nnan` and `ninf`, which apply to its arguments too.
    pub fast_math: Vec<Constraint>,
    /// What the monitor checks during the call, if anything.
    pub monitored: Option<(MemoryEffects, Vec<PointerAttrs>)>,
}

impl ArgumentContract {
    /// The greatest `align` of the argument.
    pub fn find_alignment(&self) -> Option<u64> {
        self.constraints
            .iter()
            .filter_map(|it| if let Constraint::Align(align) = it { Some(*align) } else { None })
            .max()
    }
}

impl CallContract {
    /// Each argument with its type, given the scalars of all.
    pub fn split_arguments<'a>(&self, scalars: &'a [Scalar]) -> Vec<Operand<'a>> {
        self.arguments.iter().map(|argument| (argument.ty, &scalars[argument.scalars.clone()])).collect()
    }
}

impl Interpreter {
    /// The contract of the op `pc` calling `callee`. With `pc` 0, of a call that no instruction makes.
    #[inline]
    pub(super) fn get_contract(&mut self, ctx: &Context, pc: u32, callee: GlobalId) -> ExecResult<Rc<CallContract>> {
        if let Some(contract) = self.code.contracts.get(&(pc, callee)) {
            return Ok(contract.clone());
        }
        let contract = Rc::new(self.build_contract(ctx, pc, callee)?);
        self.code.contract_size += (size_of::<CallContract>() + 128 * contract.arguments.len()) as u64;
        self.make_room(0)?;
        Ok(self.code.contracts.entry((pc, callee)).or_insert(contract).clone())
    }

    #[cold]
    fn build_contract(&mut self, ctx: &Context, pc: u32, callee: GlobalId) -> ExecResult<CallContract> {
        let module = self.module.clone();
        let site = self.location_at(pc).and_then(|place| Some((&**module.body(place.function)?, place.inst)));
        let (call, inst) = (site.and_then(|(body, inst)| body.call(inst)), site.map(|(body, inst)| &body[inst]));
        let global = module.global(callee);
        let signature = global.and_then(|global| ctx.types.signature(global.ty));
        let params = signature.map_or(&[][..], |signature| &ctx.types.lists[signature.params]);
        let types: Vec<TypeId> = match site.zip(call) {
            Some(((body, _), call)) => call.args.iter().map(|&argument| body.type_of(ctx, argument)).collect(),
            None => params.to_vec(),
        };
        let result_type = inst.map(|inst| inst.ty).or(signature.map(|it| it.result)).unwrap_or(TypeId::VOID);
        // LLVM replaces the attributes in the declaration of an intrinsic.
        let is_intrinsic = ctx.global_name(callee).starts_with(b"llvm.");
        let has_signature = types.starts_with(params) && signature.is_some_and(|it| it.result == result_type);
        let own = if has_signature && !is_intrinsic { self.attrs_of(callee) } else { AttrList::default() };
        let lists = [call.map(|call| call.site.attrs).unwrap_or_default(), own];

        // An operand bundle may add effects to those of the callee.
        let effect_lists = &lists[..if call.is_some_and(|call| !call.site.bundles.is_empty()) { 1 } else { 2 }];
        let function_attrs = effect_lists.iter().flat_map(|list| module.function_attrs(ctx, list.function));
        let mut effects = function_attrs.fold(MemoryEffects::ALL, MemoryEffects::restrict);
        if effects != effects.with_library_state() && self.has_linked_library(ctx) {
            effects = effects.with_library_state();
        }
        let (mut arguments, mut pointers, mut returned) = (Vec::<ArgumentContract>::new(), Vec::new(), None);
        for (index, &ty) in types.iter().enumerate() {
            let attrs = || lists.iter().flat_map(|list| &ctx.attrs[ctx.param_attrs(list, index)]);
            let has = |kind| attrs().any(|attr| attr.kind == kind);
            let start = arguments.last().map_or(0, |last| last.scalars.end);
            let scalars = start..start + self.layouts.of(ctx, ty)?.scalars;
            let byval = attrs().find_map(|attr| match (attr.kind, attr.value) {
                (AttrKind::ByVal, AttrValue::Type(ty)) => Some(ty),
                _ => None,
            });
            if ctx.types.is_ptr(ctx.types.scalar(ty)) && byval.is_none() {
                let access = attrs().fold(effects, MemoryEffects::restrict).argument_access();
                let is_noalias = has(AttrKind::NoAlias);
                pointers.extend(scalars.clone().map(|scalar_index| PointerAttrs { scalar_index, access, is_noalias }));
            }
            returned =
                returned.or((has(AttrKind::Returned) && ty == result_type && index < params.len()).then_some(index));
            let constraints = attrs().filter_map(Constraint::from_attr).collect();
            arguments.push(ArgumentContract { ty, scalars, constraints, byval });
        }

        let fast_math: Vec<_> = Constraint::from_flags(inst.map_or(Flags::NONE, |inst| inst.flags)).collect();
        let result = lists.iter().flat_map(|list| &ctx.attrs[list.result]).filter_map(Constraint::from_attr);
        let metadata = inst.into_iter().flat_map(|inst| Constraint::from_metadata(ctx, inst));
        let any_access = MemoryEffects::ALL.default_access();
        let is_restricted = effects.default_access() != any_access
            || pointers.iter().any(|pointer| pointer.is_noalias || pointer.access != any_access);
        let has_call_type = global.zip(call).is_some_and(|(global, call)| {
            global.ty == call.site.ty && global.function().is_some_and(|own| own.convention == call.site.convention)
        });
        let result: Vec<_> = result.chain(metadata).chain(fast_math.clone()).collect();
        let is_noreturn =
            lists.iter().any(|list| module.function_attr(ctx, list.function, AttrKind::NoReturn).is_some());
        Ok(CallContract {
            result_type,
            checks_defined_result: is_noreturn
                || returned.is_some()
                || result.iter().any(Constraint::affects_defined_values),
            result,
            is_direct: has_call_type
                && module.body(callee).is_some()
                && signature.is_some_and(|signature| !signature.variadic)
                && arguments.iter().all(|argument| argument.byval.is_none()),
            checks_defined_arguments: arguments
                .iter()
                .flat_map(|it| &it.constraints)
                .any(Constraint::affects_defined_values),
            is_noreturn,
            returned,
            fast_math,
            // The state of a thread has no room for borrows.
            monitored: (is_restricted && !self.is_shared).then_some((effects, pointers)),
            arguments,
        })
    }

    /// Applies the constraints of `contract` to `arguments`.
    #[inline]
    pub(super) fn check_arguments(
        &mut self,
        ctx: &Context,
        contract: &CallContract,
        arguments: &mut [Scalar],
    ) -> ExecResult {
        if contract.checks_defined_arguments || arguments.iter().any(|scalar| scalar.unknown != 0) {
            for ArgumentContract { ty, scalars, constraints, .. } in &contract.arguments {
                self.apply_constraints(ctx, constraints, (*ty, &mut arguments[scalars.clone()]), "argument")?;
            }
        }
        Ok(())
    }

    /// Applies `contract` to the `result` of a call that returns. `arguments` are needed only for `returned`, `nnan` and
    /// `ninf`, and may lack the variadic ones.
    pub(super) fn check_result(
        &mut self,
        ctx: &Context,
        contract: &CallContract,
        arguments: &[Scalar],
        result: &mut [Scalar],
    ) -> ExecResult {
        if contract.is_noreturn {
            self.undefined(|| "return from a call that is `noreturn`".into(), None)?;
        }
        if let Some(argument) =
            contract.returned.and_then(|index| arguments.get(contract.arguments[index].scalars.clone()))
            && argument.iter().zip(&*result).any(|(a, b)| (a.bits ^ b.bits) & !(a.unknown | b.unknown) != 0)
        {
            self.undefined(|| "the result differs from the `returned` argument".into(), None)?;
        }
        for argument in contract.arguments.iter().filter(|_| !contract.fast_math.is_empty()) {
            let original = arguments.get(argument.scalars.clone()).unwrap_or_default();
            let mut checked = original.to_vec();
            self.apply_constraints(ctx, &contract.fast_math, (argument.ty, &mut checked), "argument")?;
            if let Some((poison, _)) = checked.iter().zip(original).find(|(new, old)| new.unknown != old.unknown) {
                let shape = self.layouts.of(ctx, contract.result_type)?;
                // Of two vectors, only the lane with the NaN or the infinity is certainly poison.
                if ctx.types.lanes(argument.ty).is_none() || ctx.types.lanes(contract.result_type).is_none() {
                    shape.taint(poison.origin, result);
                }
            }
        }
        self.apply_constraints(ctx, &contract.result, (contract.result_type, result), "result")
    }
}
