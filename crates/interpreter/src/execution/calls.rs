//! Calls and returns.

use phiddle_ir::{AttrList, Call, Context, GlobalId, TypeId};
use phiddle_text::Printer;

use super::bytecode::CompiledFunction;
use super::constraints::Constraint;
use super::contracts::CallContract;
use super::{ExecResult, Frame, Interpreter, Termination, halt};
use crate::Scalar;
use crate::memory::Kind;

impl Interpreter {
    /// Makes the current call. Its arguments are in `passing`.
    pub(super) fn call(&mut self, ctx: &Context, pointer: Scalar) -> ExecResult {
        let site = self.code.sites[self.pc as usize];
        let caller = self.code.functions[site.function as usize].clone();
        let Some(call) = caller.body.call(site.inst) else { return Ok(()) };
        let address = self.require_known(&[pointer], "call through a pointer that is")?;
        let object = self.memory.at(address);
        let is_entry = object.start == address && pointer.get_provenance().get_stray_object().is_none();
        let (Kind::Function(id), true) = (object.kind, is_entry) else {
            self.reject_external_address(ctx, (caller.body.type_of(ctx, call.callee), pointer), false)?;
            return self.report_fatal_ub(
                || {
                    if address == 0 {
                        "call through a null pointer"
                    } else {
                        "call through a pointer that is not a function"
                    }
                    .into()
                },
                None,
            );
        };
        let (contract, mut arguments) = (self.get_contract(ctx, self.pc, id)?, std::mem::take(&mut self.passing));
        self.check_arguments(ctx, &contract, &mut arguments)?;
        let Some(position) = self.code.positions[id].filter(|_| contract.is_direct) else {
            return self.checked_call(ctx, (&caller, call), (id, &contract), arguments);
        };
        self.start_monitoring(&contract, &mut arguments);
        self.passing = arguments;
        self.enter(position, self.stack.len(), 0)
    }

    /// Makes the monitor check the call whose frame is about to be pushed, if `contract` needs that.
    #[inline]
    pub(super) fn start_monitoring(&mut self, contract: &CallContract, arguments: &mut [Scalar]) {
        if let Some((effects, pointers)) = &contract.monitored {
            let call = (self.here(), self.frames.len() + 1);
            self.monitor.enter_call(call, (*effects, pointers), arguments, &mut self.memory);
            self.charge_scalars(pointers.len());
        }
    }

    pub(super) fn attrs_of(&self, function: GlobalId) -> AttrList {
        self.module
            .global(function)
            .and_then(|global| global.function())
            .map(|function| function.attrs)
            .unwrap_or_default()
    }

    /// Makes a call that is not direct, or whose callee has not been compiled.
    fn checked_call(
        &mut self,
        ctx: &Context,
        (caller, call): (&CompiledFunction, Call<'_>),
        (id, contract): (GlobalId, &CallContract),
        mut arguments: Vec<Scalar>,
    ) -> ExecResult {
        let (site, first_object) = (self.code.sites[self.pc as usize], self.stack.len());
        let inst = &caller.body[site.inst];
        let Some((global, body)) =
            self.module.global(id).and_then(|global| Some((global.clone(), global.body()?.clone())))
        else {
            let operands = contract.split_arguments(&arguments);
            // Without a result, control has gone elsewhere.
            if let Some(mut result) = self.call_library(ctx, id, inst, &operands, &call.site.attrs)? {
                self.check_result(ctx, contract, &arguments, &mut result)?;
                self.finish(caller, site, &result);
            }
            return Ok(());
        };
        let fixed = body.params.len();
        let is_variadic = ctx.types.signature(global.ty).is_some_and(|signature| signature.variadic);
        let has_types = contract
            .arguments
            .iter()
            .map(|argument| argument.ty)
            .take(if is_variadic { fixed } else { usize::MAX })
            .eq(body.params.iter().map(|param| param.ty));
        let name = self.global_name(ctx, id);
        if !has_types || ctx.types.signature(global.ty).is_none_or(|signature| signature.result != inst.ty) {
            let [own, assumed] = [global.ty, call.site.ty].map(|ty| Printer::type_text(ctx, ty));
            return self.report_fatal_ub(
                || format!("mismatched call: `{name}` is `{own}`, but is called as `{assumed}`"),
                None,
            );
        }
        if global.function().is_some_and(|function| function.convention != call.site.convention) {
            self.undefined(|| format!("mismatched call: `{name}` has a different calling convention"), None)?;
        }
        for argument in &contract.arguments[..fixed] {
            if let Some(ty) = argument.byval {
                let align = argument.find_alignment().unwrap_or_else(|| self.get_default_alignment(ctx, ty).max(16));
                let copy = self.allocate(self.layouts.stride(ctx, ty)?, align, Kind::Stack)?;
                let (pointer, size) = (Scalar::known(self.memory.objects[copy].start), self.memory.objects[copy].size);
                self.stack.push(copy);
                self.copy(ctx, "passing `byval`", [pointer, arguments[argument.scalars.start]], size, true)?;
                arguments[argument.scalars.start] = pointer;
            }
        }
        let varargs = match is_variadic {
            true => self.pack_varargs(ctx, &contract.split_arguments(&arguments), fixed, &call.site.attrs)?,
            false => 0,
        };
        let position = self.compiled(ctx, id, &body)?;
        self.start_monitoring(contract, &mut arguments);
        let variadic = arguments.split_off(contract.arguments[..fixed].last().map_or(0, |last| last.scalars.end));
        self.expose_pointers(&variadic);
        self.passing = arguments;
        self.enter(position, first_object, varargs)
    }

    /// Starts a function, with `passing` as its parameters.
    pub(super) fn enter(&mut self, position: u32, first_object: usize, varargs: u64) -> ExecResult {
        if self.frames.len() >= self.options.limits.depth {
            return halt(Termination::Limit(format!(
                "stack overflow: calls nest more than {} deep",
                self.options.limits.depth
            )));
        }
        let function = &self.code.functions[position as usize];
        if self.code.active[position as usize] > 0 {
            self.make_room((function.slots.len() * size_of::<Scalar>()) as u64)?;
            self.saved.extend_from_slice(&self.slots[function.slots.clone()]);
        }
        self.code.active[position as usize] += 1;
        self.slots[function.slots.start..][..self.passing.len()].copy_from_slice(&self.passing);
        self.frames.push(Frame { function: position, caller: self.pc, first_object, varargs });
        (self.pc, self.jumped) = (function.ops.start, (self.steps + 1, u32::MAX));
        let set_aside = if self.code.active[position as usize] > 1 { function.slots.len() } else { 0 };
        self.charge_scalars(set_aside / 8);
        Ok(())
    }

    /// Returns from the current function, with `passing` as its result.
    pub(super) fn leave(&mut self, ctx: &Context) -> ExecResult {
        let Some(&frame) = self.frames.last() else { return Ok(()) };
        let (function, site) =
            (self.code.functions[frame.function as usize].clone(), self.code.sites[frame.caller as usize]);
        let caller = (frame.caller > 0).then(|| self.code.functions[site.function as usize].clone());
        let is_comparison = self.control.is_sorting(self.frames.len() - 1);
        let contract = self.get_contract(ctx, if is_comparison { 0 } else { frame.caller }, function.global)?;
        let (ty, mut result) = (contract.result_type, std::mem::take(&mut self.passing));
        if contract.checks_defined_result || result.iter().any(|scalar| scalar.unknown != 0) {
            let needs_arguments = contract.returned.is_some() || !contract.fast_math.is_empty();
            let mut fixed = contract.arguments.iter().take(if needs_arguments { function.params.len() } else { 0 });
            let arguments =
                self.slots[function.slots.start..][..fixed.next_back().map_or(0, |it| it.scalars.end)].to_vec();
            // The caller gets the result after the callee's `alloca`s have been freed.
            if contract.result.iter().any(|it| matches!(it, Constraint::Dereferenceable { .. })) {
                self.release_stack(frame.first_object);
            }
            self.check_result(ctx, &contract, &arguments, &mut result)?;
        }
        self.monitor.leave_call(self.frames.len(), &mut result, &mut self.memory);
        if caller.is_none() && self.is_in_entry {
            self.result.clone_from(&result);
            self.observation.result = self.comparable(ctx, (ty, &result));
            let mut shown = self.show(ctx, ty, &result);
            if self.options.keep_going && result.iter().any(|scalar| scalar.unknown != 0) {
                let settled: Vec<_> = result.iter().map(|scalar| Scalar::known(scalar.bits)).collect();
                shown = format!("{} ({shown})", self.show(ctx, ty, &settled));
            }
            let value = (ty != TypeId::VOID).then(|| format!("{} {shown}", Printer::type_text(ctx, ty)));
            self.outcome = Some(Termination::Returned {
                value,
                status: if ctx.types.is_int(ty) { result[0].bits as i32 } else { 0 },
            });
        }
        if caller.is_none() && self.pending_calls.is_empty() {
            // The last frame stays, so that its values can still be seen.
            return self.start_next_call(ctx);
        }
        self.pop_frame();
        let Some(caller) = caller else { return self.start_next_call(ctx) };
        (self.pc, self.jumped) = (frame.caller, (self.steps + 1, u32::MAX));
        if is_comparison {
            return self.sort_on(ctx, Some(&result));
        }
        self.finish(&caller, site, &result);
        self.passing = result;
        Ok(())
    }

    pub(super) fn pop_frame(&mut self) {
        self.monitor.leave_call(self.frames.len(), &mut [], &mut self.memory);
        let Some(frame) = self.frames.pop() else { return };
        self.release_stack(frame.first_object);
        self.uncover(frame);
        self.control.unwind(self.frames.len());
    }

    /// Gives a function's slots back to the call of it that `frame` had set aside, if there is one.
    pub(super) fn uncover(&mut self, frame: Frame) {
        let slots = self.code.functions[frame.function as usize].slots.clone();
        self.code.active[frame.function as usize] -= 1;
        if self.code.active[frame.function as usize] > 0 {
            let start = self.saved.len() - slots.len();
            self.slots[slots].copy_from_slice(&self.saved[start..]);
            self.saved.truncate(start);
        }
    }

    /// Frees what `alloca` has made since there were `keep` such objects.
    pub(super) fn release_stack(&mut self, keep: usize) {
        while self.stack.len() > keep
            && let Some(object) = self.stack.pop()
        {
            self.memory.free(object, self.here());
        }
    }

    /// `exit`: only the destructors are still to run.
    pub(super) fn exit(&mut self, ctx: &Context, status: i32) -> ExecResult {
        if self.outcome.replace(Termination::Exited(status)).is_some()
            || self.pending_calls.iter().any(|call| call.1.is_some())
        {
            self.pending_calls.clear();
        }
        while !self.frames.is_empty() && !self.pending_calls.is_empty() {
            self.pop_frame();
        }
        self.start_next_call(ctx)
    }

    /// Starts the next outermost call, or ends the run.
    pub(super) fn start_next_call(&mut self, ctx: &Context) -> ExecResult {
        let Some((id, arguments)) = self.pending_calls.pop_front() else {
            return halt(self.outcome.take().unwrap_or(Termination::Exited(0)));
        };
        let body = self.module.body(id).filter(|body| arguments.is_some() || body.params.is_empty()).cloned();
        let Some(body) = body else {
            return halt(Termination::Unsupported(format!(
                "`{}` as a constructor or destructor",
                self.global_name(ctx, id)
            )));
        };
        let (position, is_first) = (self.compiled(ctx, id, &body)?, self.pc == 0);
        let (contract, parameters) =
            (self.get_contract(ctx, 0, id)?, self.code.functions[position as usize].slots.start);
        (self.is_in_entry, self.pc) = (arguments.is_some(), 0);
        let mut arguments = arguments.unwrap_or_default();
        self.start_monitoring(&contract, &mut arguments);
        self.passing.clone_from(&arguments);
        self.enter(position, self.stack.len(), 0)?;
        self.jumped.0 -= u64::from(is_first);
        self.check_arguments(ctx, &contract, &mut arguments)?;
        self.slots[parameters..][..arguments.len()].copy_from_slice(&arguments);
        Ok(())
    }
}
