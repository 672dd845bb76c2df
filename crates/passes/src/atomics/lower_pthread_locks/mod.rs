//! `lower-pthread-locks`: mutexes, read-write locks and condition waits, as atomic accesses to one word in each lock.
//!
//! The C library keeps its locks in another way, so one lock cannot be shared with it, and nothing tells which calls
//! share a lock. So every call in the module is expanded, or else none is, and a remark names what is in the way.

mod expand;
mod legality;

use phiddle_analysis::FunctionView;
use phiddle_ir::{GlobalId, InstId, Opcode, TypeId};

use crate::module_context::{ModulePassContext, UnsupportedInput};

/// What a function of the library does.
#[derive(Clone, Copy, PartialEq)]
enum Operation {
    InitMutex,
    InitRwlock,
    Destroy,
    /// Takes a mutex, or a read-write lock for writing.
    Lock,
    TryLock,
    Unlock,
    Read,
    TryRead,
    UnlockRwlock,
    Wait,
    TimedWait,
    Wake,
    /// Makes or destroys a condition variable.
    KeepCondition,
}

/// Each function's name after `pthread_`, and how many pointers it takes.
const FUNCTIONS: [(&str, usize, Operation); 18] = [
    ("mutex_init", 2, Operation::InitMutex),
    ("mutex_destroy", 1, Operation::Destroy),
    ("mutex_lock", 1, Operation::Lock),
    ("mutex_trylock", 1, Operation::TryLock),
    ("mutex_unlock", 1, Operation::Unlock),
    ("rwlock_init", 2, Operation::InitRwlock),
    ("rwlock_destroy", 1, Operation::Destroy),
    ("rwlock_wrlock", 1, Operation::Lock),
    ("rwlock_trywrlock", 1, Operation::TryLock),
    ("rwlock_rdlock", 1, Operation::Read),
    ("rwlock_tryrdlock", 1, Operation::TryRead),
    ("rwlock_unlock", 1, Operation::UnlockRwlock),
    ("cond_init", 2, Operation::KeepCondition),
    ("cond_destroy", 1, Operation::KeepCondition),
    ("cond_wait", 2, Operation::Wait),
    ("cond_timedwait", 3, Operation::TimedWait),
    ("cond_signal", 1, Operation::Wake),
    ("cond_broadcast", 1, Operation::Wake),
];

/// What the expansions need to know of the target's C library.
#[derive(Clone, Copy)]
struct System {
    /// Where in a lock there is a word that the static initialiser makes 0.
    offset: u64,
    /// `EBUSY` and `ETIMEDOUT`.
    busy: u8,
    timed_out: u8,
}

impl System {
    /// A module that names no system is taken to be for Linux.
    fn of(triple: &str) -> Option<Self> {
        let has = |words: &[&str]| triple.split('-').any(|part| words.iter().any(|word| part.starts_with(word)));
        let is_unnamed = triple.split('-').skip(1).all(|part| part == "unknown");
        let (offset, busy, timed_out) = match () {
            // A lock starts with a signature there.
            () if has(&["apple"]) => (8, 16, 60),
            () if has(&["wasi", "emscripten"]) => (0, 10, 73),
            () if has(&["freebsd", "openbsd"]) => (0, 16, 60),
            () if !has(&["linux"]) && !is_unnamed => return None,
            () if has(&["mips"]) => (0, 16, 145),
            () if has(&["sparc"]) => (0, 16, 60),
            () => (0, 16, 110),
        };
        Some(Self { offset, busy, timed_out })
    }
}

pub(crate) fn run(pass: &mut ModulePassContext) -> Result<(), UnsupportedInput> {
    let is_due = |scope: FunctionView<'_>, inst: InstId| operation(scope, inst).is_some();
    if pass.functions_with(is_due).is_empty() {
        return Ok(());
    }
    let triple = pass.ctx.symbols.lossy(pass.module.info.triple.unwrap_or_default()).into_owned();
    let system = System::of(&triple).ok_or_else(|| format!("the layout of a lock on `{triple}` is not known"));
    match legality::first(pass).map_or(system, Err) {
        Ok(system) => pass.lower(&is_due, &mut |b, inst| {
            let operation = operation(b.original_view(), inst).ok_or("is not a call of the library")?;
            Ok(expand::expand(b, inst, operation, system))
        }),
        Err(why) => {
            let words = format!("stays, like every lock in the module: {why}");
            for function in pass.functions_with(is_due) {
                pass.edit_function(function, &mut |b| {
                    let calls: Vec<_> =
                        b.editor.original().inst_ids().filter(|&inst| is_due(b.original_view(), inst)).collect();
                    calls.into_iter().for_each(|inst| b.emit_remark(Some(inst), Err(&words)));
                });
            }
        }
    }
    Ok(())
}

/// The row of [`FUNCTIONS`] for a function that the module only declares.
fn row(scope: FunctionView<'_>, function: GlobalId) -> Option<(usize, Operation)> {
    // Apple's headers give some of them a label, such as `\01_pthread_cond_wait$UNIX2003`.
    let name = scope.ctx.global_name(function);
    let name = name.strip_prefix(b"\x01_").unwrap_or(name).strip_prefix(b"pthread_")?;
    let name = name.split(|&byte| byte == b'$').next()?;
    let row = FUNCTIONS.iter().find(|row| row.0.as_bytes() == name)?;
    scope.module.global(function)?.is_declaration().then_some((row.1, row.2))
}

/// What an instruction does, if it is a plain call of one of the functions, with the types that POSIX gives it.
fn operation(scope: FunctionView<'_>, inst: InstId) -> Option<Operation> {
    let own = &scope.body[inst];
    let call = scope.body.call(inst).filter(|_| own.op == Opcode::Call && own.ty == TypeId::I32)?;
    let (count, operation) = row(scope, scope.ctx.as_global(call.callee)?)?;
    let has_pointers = call.args.iter().all(|&arg| scope.ctx.types.is_ptr(scope.type_of(arg)));
    (has_pointers && call.args.len() == count).then_some(operation)
}
