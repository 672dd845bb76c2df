//! The interpreter.
//!
//! A function is compiled on its first call into one [`bytecode::Op`] for each instruction, over one array of slots in
//! which it has a fixed place; a recursive call sets the caller's slots aside. [`fast_path`] runs the common ops while
//! all is well. Whatever it declines, [`slow_path`] runs from the IR, with every check.

mod access;
mod arguments;
mod atomics;
mod bytecode;
mod calls;
mod compile;
mod constants;
mod constraints;
mod contracts;
mod denormals;
mod extern_stubs;
mod fast_path;
mod globals;
mod inspect;
mod library;
mod locals;
mod monitor;
mod pointers;
mod report;
mod slow_path;
pub mod threads;

use std::collections::VecDeque;

use phiddle_ir::{Context, GlobalId, InstId, Module};
use phiddle_verify::Verified;
use rustc_hash::{FxHashMap, FxHashSet};

use self::bytecode::{Code, Op};
pub use self::extern_stubs::{Observation, StubCall, is_library_function};
pub use self::globals::{globals_in, variables_in_reach};
pub use self::inspect::EdgeCount;
pub(crate) use self::monitor::tbaa;
pub use self::report::{UbOrigin, UbReport};
use crate::memory::Memory;
use crate::{EvalError, Origin, Scalar, TypeLayouts};

/// How far a run may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// How many instructions it runs, at most 2^36, as [`Interpreter::fuel_used`] counts them.
    pub steps: u64,
    /// How many bytes it holds at once, at most 1 GiB.
    pub memory: u64,
    /// How deep its calls nest.
    pub depth: usize,
    /// How many bytes it prints.
    pub output: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 5_000_000_000, memory: 256 << 20, depth: 100_000, output: 64 << 20 }
    }
}

/// What to run, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The function, without its `@`.
    pub function: String,
    /// One text for each parameter; for `main`, its `argv`.
    pub arguments: Vec<String>,
    /// Whether to go on after undefined behaviour, with the value that a real machine would have.
    pub keep_going: bool,
    /// Whether someone will step through the run and look at values. If not, loads and stores that only copy a variable
    /// take no step.
    pub is_watched: bool,
    /// Whether the function is run by itself: a variable that is only declared is zeros, and a function that is only
    /// declared, and not the C library's, just prints its arguments.
    pub has_stubs: bool,
    /// How far to go.
    pub limits: Limits,
}

/// The name of the function to run if none is asked for: the module's only one, or else `main`.
pub fn default_entry(ctx: &Context, module: &Verified) -> String {
    let mut all = module.module().bodies();
    match (all.next(), all.next()) {
        (Some((only, _)), None) => ctx.symbols.plain(ctx.global_names[only]).into_owned(),
        _ => "main".into(),
    }
}

/// An instruction of the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct InstLocation {
    pub function: GlobalId,
    pub inst: InstId,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Termination {
    /// The function returned.
    Returned {
        /// Its result with its type, unless that is `void`.
        value: Option<String>,
        /// Its low bits, if it is an integer.
        status: i32,
    },
    /// The program called `exit`.
    Exited(i32),
    /// The program stopped itself, as with `abort`, for this reason.
    Aborted(String),
    /// The behaviour is undefined; the last of [`Interpreter::reports`] says why.
    Undefined,
    /// This is not implemented. It is no fault of the program.
    Unsupported(String),
    /// The run went past one of its [`Limits`], as this says.
    Limit(String),
}

/// Why [`Interpreter::run`] came back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    /// It has used its fuel.
    Paused,
    /// The next instruction has a breakpoint.
    AtBreakpoint,
    /// It wants input; see [`Interpreter::feed`].
    Reading,
    /// See [`Interpreter::termination`].
    Ended,
}

/// Where a program prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Stream {
    Out,
    Error,
}

/// Why an instruction did not complete: the run is over, or else it waits for input.
struct Halt(Option<Termination>);

type ExecResult<T = ()> = Result<T, Box<Halt>>;

fn halt<T>(end: Termination) -> ExecResult<T> {
    Err(Box::new(Halt(Some(end))))
}

impl From<EvalError> for Box<Halt> {
    fn from(fault: EvalError) -> Self {
        let what = match fault {
            EvalError::Unsupported(what) => what,
            EvalError::Undefined(what, _) => format!("{what} in a constant"),
        };
        Box::new(Halt(Some(Termination::Unsupported(what))))
    }
}

/// A call that has not returned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Frame {
    /// The position of its function in [`Code::functions`].
    function: u32,
    /// The op that made the call.
    caller: u32,
    /// The first of [`Interpreter::stack`] that it owns.
    first_object: usize,
    /// The address of its variadic arguments.
    varargs: u64,
}

/// A run of a module. A clone goes on from the same point, and does just the same.
#[derive(Clone)]
pub struct Interpreter {
    module: Module,
    options: Options,
    layouts: TypeLayouts,
    code: Code,
    slots: Vec<Scalar>,
    /// The slots of the calls that recursion has set aside.
    saved: Vec<Scalar>,
    /// The arguments of a call or its result, on their way.
    passing: Vec<Scalar>,
    memory: Memory,
    monitor: monitor::Monitor,
    addresses: globals::Addresses,
    frames: Vec<Frame>,
    /// The objects that `alloca` made.
    stack: Vec<usize>,
    /// The next op.
    pc: u32,
    steps: u64,
    /// The work of the instructions that handle much, beyond their one step each.
    extra_fuel: u64,
    /// The step at which control last jumped, and the edge that it took, if it took one.
    jumped: (u64, u32),
    /// The calls still to make: constructors, the function that was asked for, destructors.
    pending_calls: VecDeque<(GlobalId, Option<Vec<Scalar>>)>,
    /// How the run will end, once the agenda is done.
    outcome: Option<Termination>,
    /// What the entry function returned.
    result: Vec<Scalar>,
    /// Whether the outermost call is the one that was asked for.
    is_in_entry: bool,
    end: Option<Termination>,
    reports: Vec<UbReport>,
    reported: FxHashSet<u32>,
    /// The op that each breakpoint hides.
    hidden: FxHashMap<u32, Op>,
    breakpoints: FxHashSet<InstLocation>,
    io: library::Io,
    control: library::Control,
    observation: Observation,
    atomics: atomics::Atomics,
    /// Whether threads share its memory. Then every access takes the general path, which keeps a journal.
    is_shared: bool,
    /// Where threads' objects go, once they run.
    placement: Option<Box<threads::Placement>>,
}

impl Interpreter {
    /// An interpreter that is about to run the first instruction, or else what is wrong with the options.
    pub fn new(ctx: &Context, module: &Verified, options: Options) -> Result<Self, String> {
        Self::start(ctx, module, options, None, false)
    }

    /// The same with only these variables, in this order, so that starting costs nothing for the rest of the module.
    /// They must include the [`variables_in_reach`]. `padding_count` unused objects are allocated first, which shifts
    /// every address.
    pub fn with_variables(
        ctx: &Context,
        module: &Verified,
        options: Options,
        variables: &[GlobalId],
        padding_count: usize,
    ) -> Result<Self, String> {
        Self::start(ctx, module, options, Some((variables, padding_count)), false)
    }

    fn start(
        ctx: &Context,
        verified: &Verified,
        mut options: Options,
        layout_request: Option<(&[GlobalId], usize)>,
        is_shared: bool,
    ) -> Result<Self, String> {
        let (module, limits) = (verified.module().clone(), &mut options.limits);
        (limits.steps, limits.memory) = (limits.steps.min(Origin::STEPS - 1), limits.memory.min(1 << 30));
        let entry = verified.find(ctx, &options.function).filter(|&id| module.body(id).is_some());
        let entry = entry.ok_or_else(|| format!("the module defines no function `@{}`", options.function))?;
        let layout = module.info.data_layout.clone();
        let mut interpreter = Self {
            memory: Memory::new(layout.pointer_bits(0).clamp(16, 64)),
            monitor: monitor::Monitor::default(),
            layouts: TypeLayouts::new(layout),
            module,
            options,
            code: Code::new(),
            slots: Vec::new(),
            saved: Vec::new(),
            passing: Vec::new(),
            addresses: globals::Addresses::default(),
            frames: Vec::new(),
            stack: Vec::new(),
            pc: 0,
            steps: 0,
            extra_fuel: 0,
            jumped: (0, u32::MAX),
            pending_calls: VecDeque::new(),
            outcome: None,
            result: Vec::new(),
            is_in_entry: false,
            end: None,
            reports: Vec::new(),
            reported: FxHashSet::default(),
            hidden: FxHashMap::default(),
            breakpoints: FxHashSet::default(),
            io: library::Io::default(),
            control: library::Control::default(),
            observation: Observation::default(),
            atomics: atomics::Atomics::default(),
            is_shared,
            placement: None,
        };
        let all = || verified.module().globals().map(|global| global.0).collect();
        let (variables, padding_count) = layout_request.map_or_else(|| (all(), 0), |it| (it.0.to_vec(), it.1));
        let started =
            match interpreter.pad_addresses(padding_count).and_then(|()| interpreter.load_variables(ctx, &variables)) {
                Ok(()) => {
                    let arguments = interpreter.entry_arguments(ctx, entry)?;
                    let [first, last] =
                        globals::LISTS.map(|list| interpreter.listed_functions(ctx, verified.find(ctx, list)));
                    let (first, last) =
                        (first.into_iter().map(|id| (id, None)), last.into_iter().rev().map(|id| (id, None)));
                    interpreter.pending_calls = first.chain([(entry, Some(arguments))]).chain(last).collect();
                    interpreter.start_next_call(ctx)
                }
                failed => failed,
            };
        (interpreter.end, interpreter.extra_fuel) = (started.err().and_then(|halt| halt.0), 0);
        Ok(interpreter)
    }

    /// Runs at most `fuel` instructions, and fewer if they take much [effort](Self::effort). A breakpoint on the very
    /// first does not stop it.
    pub fn run(&mut self, ctx: &Context, fuel: u64) -> StopReason {
        let (first, most) = (self.steps, self.options.limits.steps);
        let last = self.fuel_used().saturating_add(fuel).min(most);
        while self.end.is_none() {
            self.run_fast(last.saturating_sub(self.extra_fuel).max(self.steps));
            let op = match self.code.ops[self.pc as usize] {
                Op::Break if self.steps > first => return StopReason::AtBreakpoint,
                Op::Break => self.hidden[&self.pc],
                op => op,
            };
            if self.fuel_used() >= most {
                self.end = Some(Termination::Limit(format!("the run took more than {most} steps")));
            } else if self.fuel_used() >= last {
                return StopReason::Paused;
            } else {
                match self.execute(ctx, op).map_err(|halt| halt.0) {
                    Ok(()) => self.steps += 1,
                    Err(None) => return StopReason::Reading,
                    Err(end) => self.end = end,
                }
            }
        }
        StopReason::Ended
    }

    /// How the run ended, once it has.
    pub fn termination(&self) -> Option<&Termination> {
        self.end.as_ref()
    }

    /// What the entry function returned; empty until it has.
    pub(crate) fn get_result(&self) -> &[Scalar] {
        &self.result
    }

    /// How many instructions have run. Phis count with the branch that leads to them.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// A measure of the time that the run has taken: its steps, and more for each that handled much memory or a large
    /// value.
    pub fn fuel_used(&self) -> u64 {
        self.steps + self.extra_fuel
    }

    /// Counts the work on this many bytes of memory.
    fn charge_bytes(&mut self, bytes: u64) {
        self.extra_fuel += bytes / 64;
    }

    /// Counts the work on values of this many scalars. Those of an ordinary instruction are part of its step.
    fn charge_scalars(&mut self, scalars: usize) {
        self.extra_fuel += scalars.saturating_sub(64) as u64;
    }

    /// The step at which control last entered a block or came back from a call.
    pub fn last_jump(&self) -> u64 {
        self.jumped.0
    }

    /// The undefined behaviour so far, once for each instruction.
    pub fn reports(&self) -> &[UbReport] {
        &self.reports
    }

    /// About how many bytes a clone takes.
    pub fn footprint(&self) -> u64 {
        let values = (self.slots.len() + self.saved.len() + self.code.ops.len() * 2) * size_of::<Scalar>();
        (if self.monitor.is_enabled { 4 } else { 2 }) * self.memory.used
            + self.memory.get_table_size()
            + self.monitor.get_size()
            + (values
                + size_of_val(&self.memory.objects[..])
                + self.output().iter().map(|part| part.1.len()).sum::<usize>()) as u64
    }

    /// Makes runs stop before these instructions, and no others.
    pub fn set_breakpoints(&mut self, places: &[InstLocation]) {
        for (pc, op) in self.hidden.drain() {
            self.code.ops[pc as usize] = op;
        }
        self.breakpoints = places.iter().copied().collect();
        self.plant_breakpoints(1);
    }

    fn plant_breakpoints(&mut self, first: u32) {
        for pc in (first..self.code.ops.len() as u32).filter(|_| !self.breakpoints.is_empty()) {
            if self.location_at(pc).is_some_and(|place| self.breakpoints.contains(&place)) {
                self.hidden.insert(pc, std::mem::replace(&mut self.code.ops[pc as usize], Op::Break));
            }
        }
    }

    fn location_at(&self, pc: u32) -> Option<InstLocation> {
        let site = self.code.sites.get(pc as usize).filter(|_| pc > 0)?;
        Some(InstLocation { function: self.code.functions[site.function as usize].global, inst: site.inst })
    }

    /// The origin of what the current instruction makes.
    fn here(&self) -> Origin {
        Origin::new(self.pc, self.steps)
    }
}
