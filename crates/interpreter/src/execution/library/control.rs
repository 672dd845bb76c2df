//! The C functions that move control: `qsort`, which calls the program back, and `setjmp` with `longjmp`.

use phiddle_ir::{Context, TypeId};

use super::super::access::{Action, ObjectOffset};
use super::super::{ExecResult, Interpreter, Termination, halt};
use crate::Scalar;
use crate::memory::Kind;

/// What these functions have under way, the innermost last.
#[derive(Clone, Default)]
pub(in crate::execution) struct Control {
    sorts: Vec<Sort>,
    marks: Vec<JumpBuffer>,
    marks_made: u32,
}

impl Control {
    /// Forgets what belongs to calls that nest deeper than `depth`.
    #[inline]
    pub fn unwind(&mut self, depth: usize) {
        while self.sorts.pop_if(|sort| sort.depth > depth).is_some() {}
        while self.marks.pop_if(|mark| mark.depth > depth).is_some() {}
    }

    /// Whether the call that has just returned to this depth was made by `qsort`.
    pub fn is_sorting(&self, depth: usize) -> bool {
        self.sorts.last().is_some_and(|sort| sort.depth == depth)
    }
}

/// A `setjmp` whose function has not returned. Its number is what the `jmp_buf` holds.
#[derive(Clone, Copy)]
struct JumpBuffer {
    number: u32,
    depth: usize,
    pc: u32,
    /// How many objects were on the stack.
    height: usize,
}

/// A merge sort of positions, which stops at each comparison. It is stable, as the GNU C library's is.
#[derive(Clone)]
struct Sort {
    depth: usize,
    /// The position of the comparing function in the code.
    compare: u32,
    base: u64,
    size: u64,
    /// The elements' positions, in sorted runs of `run`; and those that this round has merged.
    order: Vec<u32>,
    merged: Vec<u32>,
    run: usize,
    /// What is left of the two runs that are being merged.
    heads: [std::ops::Range<usize>; 2],
}

impl Sort {
    /// Merges up to the next comparison, and gives the addresses of its two elements; nothing once all is sorted.
    fn advance(&mut self) -> Option<[u64; 2]> {
        let len = self.order.len();
        while self.heads.iter().any(|head| head.is_empty()) {
            self.heads.iter().for_each(|head| self.merged.extend_from_slice(&self.order[head.clone()]));
            if self.merged.len() == len {
                std::mem::swap(&mut self.order, &mut self.merged);
                self.merged.clear();
                self.run *= 2;
            }
            if self.run >= len {
                return None;
            }
            let [start, middle, end] = [0, 1, 2].map(|runs| len.min(self.merged.len() + runs * self.run));
            self.heads = [start..middle, middle..end];
        }
        Some(self.heads.each_ref().map(|head| self.base + u64::from(self.order[head.start]) * self.size))
    }
}

impl Interpreter {
    /// Makes the current call, if it is of one of these functions, and tells whether it was.
    pub(super) fn move_control(&mut self, ctx: &Context, name: &str, values: &[Scalar]) -> ExecResult<bool> {
        if !(name == "qsort" || name.contains("jmp")) {
            return Ok(false);
        }
        // A thread's state has no room for `Control`.
        if self.is_shared {
            return halt(Termination::Unsupported(format!("`{name}` in a multithreaded program")));
        }
        match name {
            "qsort" => self.start_sort(ctx, values)?,
            _ if name.contains("setjmp") => self.set_jump(ctx, values[0])?,
            _ => self.long_jump(ctx, values[0], values[1].bits)?,
        }
        Ok(true)
    }

    /// Ends the call at `pc` with this result.
    fn conclude_call(&mut self, ctx: &Context, bits: u64) -> ExecResult {
        let site = self.code.sites[self.pc as usize];
        let function = self.code.functions[site.function as usize].clone();
        let result = self.result(ctx, function.body[site.inst].ty, bits)?;
        self.finish(&function, site, &result);
        Ok(())
    }

    fn set_jump(&mut self, ctx: &Context, buffer: Scalar) -> ExecResult {
        let (depth, pc, height, control) = (self.frames.len(), self.pc, self.stack.len(), &mut self.control);
        let mut own = control.marks.iter_mut().rev().take_while(|mark| mark.depth == depth);
        let mark = match own.find(|mark| mark.pc == pc) {
            Some(mark) => mark,
            None => {
                control.marks_made = control.marks_made.wrapping_add(1);
                control.marks.push_mut(JumpBuffer { number: control.marks_made, depth, pc, height })
            }
        };
        mark.height = height;
        let number = mark.number;
        self.put_bytes(ctx, buffer, &number.to_le_bytes(), "setjmp")?;
        self.conclude_call(ctx, 0)
    }

    fn long_jump(&mut self, ctx: &Context, buffer: Scalar, result: u64) -> ExecResult {
        let number = self.known_bytes(ctx, buffer, 4, "longjmp")?;
        let Some(&mark) = self.control.marks.iter().rfind(|mark| mark.number.to_le_bytes() == *number) else {
            return self.report_fatal_ub(
                || "`longjmp` without a matching `setjmp`, or to one whose function has returned".into(),
                None,
            );
        };
        while self.frames.len() > mark.depth {
            self.pop_frame();
        }
        self.control.sorts.pop_if(|sort| sort.depth == mark.depth);
        self.release_stack(mark.height);
        (self.pc, self.jumped) = (mark.pc, (self.steps + 1, u32::MAX));
        self.conclude_call(ctx, result.max(1))
    }

    /// Where an array that is being sorted is, unless it may not be written.
    fn sorted_array(&mut self, ctx: &Context, base: u64, len: u64) -> ExecResult<Option<ObjectOffset>> {
        self.locate(ctx, Scalar::known(base), len, Action("`qsort`", true))
    }

    fn start_sort(&mut self, ctx: &Context, values: &[Scalar]) -> ExecResult {
        self.expose_pointers(values);
        let [base, count, size, compare] = [0, 1, 2, 3].map(|index| values[index].bits);
        if count < 2 || size == 0 || self.sorted_array(ctx, base, count.saturating_mul(size))?.is_none() {
            return self.conclude_call(ctx, 0);
        }
        let object = self.memory.at(compare);
        let (Kind::Function(id), true) = (object.kind, object.start == compare) else {
            return self.report_fatal_ub(|| "the comparator of `qsort` is not a function".into(), None);
        };
        let signature = self.module.global(id).and_then(|global| ctx.types.signature(global.ty));
        if !signature.is_some_and(|it| it.result == TypeId::I32 && ctx.types.lists[it.params] == [TypeId::PTR; 2]) {
            return self.report_fatal_ub(
                || "mismatched call: the comparator of `qsort` must be an `i32 (ptr, ptr)`".into(),
                None,
            );
        }
        let Some(body) = self.module.body(id).cloned() else {
            return halt(Termination::Unsupported(format!("`qsort` with `{}`", self.global_name(ctx, id))));
        };
        self.make_room(8 * count + self.control.sorts.iter().map(|sort| 8 * sort.order.len() as u64).sum::<u64>())?;
        let (depth, compare, order) = (self.frames.len(), self.compiled(ctx, id, &body)?, (0..count as u32).collect());
        let (merged, heads) = Default::default();
        self.control.sorts.push(Sort { depth, compare, base, size, order, merged, run: 1, heads });
        self.sort_on(ctx, None)
    }

    /// Goes on with the innermost `qsort`, given the result of its last comparison.
    pub(in crate::execution) fn sort_on(&mut self, ctx: &Context, compared: Option<&[Scalar]>) -> ExecResult {
        let compared =
            compared.map(|result| self.require_known(result, "the comparator of `qsort` returns")).transpose()?;
        let Some(mut sort) = self.control.sorts.pop() else { return Ok(()) };
        let taken = compared.and_then(|result| sort.heads[usize::from(result as i32 > 0)].next());
        sort.merged.extend(taken.map(|at| sort.order[at]));
        if let Some(pair) = sort.advance() {
            let (compare, mut arguments) = (self.control.sorts.push_mut(sort).compare, pair.map(Scalar::known));
            let contract = self.get_contract(ctx, 0, self.code.functions[compare as usize].global)?;
            self.check_arguments(ctx, &contract, &mut arguments)?;
            self.start_monitoring(&contract, &mut arguments);
            self.passing = arguments.to_vec();
            return self.enter(compare, self.stack.len(), 0);
        }
        let (size, len) = (sort.size as usize, sort.size * sort.order.len() as u64);
        if let Some((array, start)) = self.sorted_array(ctx, sort.base, len)? {
            let copy = self.allocate(len, 1, Kind::Runtime("a copy for `qsort`"))?;
            self.memory.objects[copy].made = self.memory.objects[array].made;
            self.memory.copy((copy, 0), (array, start), len as usize);
            for (to, &from) in sort.order.iter().enumerate() {
                self.memory.copy((array, start + to * size), (copy, from as usize * size), size);
            }
            self.memory.free(copy, self.here());
        }
        self.conclude_call(ctx, 0)
    }
}
