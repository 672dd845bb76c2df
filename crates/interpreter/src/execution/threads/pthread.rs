//! POSIX threads, locks, conditions and semaphores.
//!
//! A lock's state is the `i32` that it starts with, so any object of four bytes can be one, and zero is free. A mutex
//! holds its owner, counting from 1, then how often that has locked it again, then its type. A read-write lock holds 1
//! for a writer, or one more than its readers. The numbers of errors and types are Linux's.

use phiddle_ir::{Context, TypeId};

use super::thread::{ThreadStatus, load_scalar};
use super::transition::{SyncObject, TransitionBuilder, block};
use super::{MAX_THREADS, ThreadRunner};
use crate::Scalar;
use crate::execution::{ExecResult, Termination, halt};
use crate::memory::{AccessKind, Kind};

const EPERM: u64 = 1;
const EBUSY: u64 = 16;
const EDEADLK: u64 = 35;
const ETIMEDOUT: u64 = 110;

const OWNER: u64 = 0xff;
const AGAIN: u64 = 1 << 8;
const TYPE_SHIFT: u32 = 24;
const RECURSIVE: u64 = 1;
const ERROR_CHECKING: u64 = 2;

/// What Apple's static initialisers put in a free mutex and a free read-write lock.
const SIGNATURES: [u64; 2] = [0x32AA_ABA7, 0x2DA8_B3B4];

/// A `pthread_t` is the thread's number. The first thread has this instead, since programs take 0 to mean nobody.
const FIRST_THREAD: u64 = 100;

/// The thread that a `pthread_t` stands for; if none, a number that no thread has.
pub(super) fn thread_of(handle: u64) -> u8 {
    match handle {
        FIRST_THREAD => 0,
        _ if (1..MAX_THREADS as u64).contains(&handle) => handle as u8,
        _ => MAX_THREADS as u8,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Function {
    Create,
    Join,
    Detach,
    Exit,
    CurrentThread,
    Equal,
    Nothing,
    Clear,
    Set,
    InitMutex,
    Destroy,
    Lock,
    TryLock,
    Unlock,
    Read,
    TryRead,
    Write,
    TryWrite,
    Leave,
    Wait,
    TimedWait,
    Signal,
    Broadcast,
    InitSemaphore,
    Down,
    TryDown,
    Up,
}

/// Each function with how many arguments it needs, and its names, less any `pthread_`.
const FUNCTIONS: [(Function, usize, &str); 27] = [
    (Function::Create, 4, "create"),
    (Function::Join, 2, "join"),
    (Function::Detach, 1, "detach"),
    (Function::Exit, 1, "exit"),
    (Function::CurrentThread, 0, "self __VERIFIER_tid"),
    (Function::Equal, 2, "equal"),
    (
        Function::Nothing,
        0,
        "yield sched_yield sleep usleep nanosleep attr_init attr_destroy attr_setstacksize mutexattr_destroy \
         cond_init cond_destroy condattr_init condattr_destroy rwlockattr_init rwlockattr_destroy sem_destroy",
    ),
    (Function::Clear, 1, "mutexattr_init rwlock_init spin_init"),
    (Function::Set, 2, "mutexattr_settype"),
    (Function::InitMutex, 2, "mutex_init"),
    (Function::Destroy, 1, "mutex_destroy rwlock_destroy spin_destroy"),
    (Function::Lock, 1, "mutex_lock spin_lock"),
    (Function::TryLock, 1, "mutex_trylock spin_trylock"),
    (Function::Unlock, 1, "mutex_unlock spin_unlock"),
    (Function::Read, 1, "rwlock_rdlock"),
    (Function::TryRead, 1, "rwlock_tryrdlock"),
    (Function::Write, 1, "rwlock_wrlock"),
    (Function::TryWrite, 1, "rwlock_trywrlock"),
    (Function::Leave, 1, "rwlock_unlock"),
    (Function::Wait, 2, "cond_wait"),
    (Function::TimedWait, 2, "cond_timedwait"),
    (Function::Signal, 1, "cond_signal"),
    (Function::Broadcast, 1, "cond_broadcast"),
    (Function::InitSemaphore, 3, "sem_init"),
    (Function::Down, 1, "sem_wait"),
    (Function::TryDown, 1, "sem_trywait"),
    (Function::Up, 1, "sem_post"),
];

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        let stands_alone =
            |known: &str| ["sem_", "sched_", "__"].iter().any(|it| known.starts_with(it)) || known.ends_with("sleep");
        let is_it = |known: &str| {
            if stands_alone(known) { known == name } else { name.strip_prefix("pthread_") == Some(known) }
        };
        FUNCTIONS.iter().find(|row| row.2.split(' ').any(is_it)).map(|row| row.0)
    }

    pub fn is_event(self) -> bool {
        !matches!(self, Self::CurrentThread | Self::Equal | Self::Nothing)
    }
}

impl ThreadRunner {
    /// Runs a function, and gives its result unless the thread is still inside it or has ended there.
    pub(super) fn pthread(
        &mut self,
        ctx: &Context,
        function: Function,
        arguments: &[Scalar],
        builder: &mut TransitionBuilder,
    ) -> ExecResult<Option<u64>> {
        let needed = FUNCTIONS[function as usize].1;
        if arguments.len() < needed {
            return self
                .misuse(&format!("mismatched call: this function takes {}", phiddle_text::count(needed, "argument")));
        }
        let first = arguments.first().copied().unwrap_or_default();
        if function != Function::Exit {
            // What a thread is given or returns need not be known.
            self.interpreter.require_known(&arguments[..needed.min(3)], "an argument is")?;
        }
        builder.is_locking |= function as u8 >= Function::Lock as u8 && function as u8 <= Function::TimedWait as u8;
        Ok(Some(match function {
            Function::Create => self.create(ctx, arguments, builder)?,
            Function::Join | Function::Detach => self.join(ctx, function, arguments, builder)?,
            Function::Exit => {
                self.finish_thread(first);
                return Ok(None);
            }
            Function::CurrentThread if self.own.id == 0 => FIRST_THREAD,
            Function::CurrentThread => self.own.id.into(),
            Function::Equal => (first.bits == arguments[1].bits).into(),
            Function::Nothing => 0,
            Function::Clear => self.set_word(ctx, first, 0)?,
            Function::Set | Function::InitSemaphore => self.set_word(ctx, first, arguments[needed - 1].bits)?,
            Function::InitMutex => {
                let kind = if arguments[1].bits == 0 { 0 } else { self.word(ctx, arguments[1])? };
                self.set_word(ctx, first, kind << TYPE_SHIFT)?
            }
            Function::Destroy if self.word(ctx, first)? % (1 << TYPE_SHIFT) == 0 => 0,
            Function::Destroy => EBUSY,
            Function::Lock | Function::TryLock => self.lock(ctx, first, function == Function::Lock)?,
            Function::Unlock => self.unlock(ctx, first)?,
            Function::Wait | Function::TimedWait => return self.wait(ctx, function, arguments, builder),
            Function::Signal | Function::Broadcast => {
                self.sync_accesses.push((SyncObject::Waiters(first.bits), AccessKind::Write));
                let waiters = builder.sync.waiters.iter().filter(|waiter| waiter.1 == first.bits);
                let mut woken: Vec<_> = waiters.copied().collect();
                if function == Function::Signal && !woken.is_empty() {
                    woken = vec![woken[usize::from(builder.choose(woken.len() as u8)?)]];
                }
                builder.sync.waiters.retain(|waiter| !woken.contains(waiter));
                0
            }
            _ => match (function, self.word(ctx, first)?) {
                (Function::Read | Function::Write, 1) | (Function::Write, 2..) | (Function::Down, 0) => return block(),
                (Function::TryRead | Function::TryWrite, 1) | (Function::TryWrite, 2..) => EBUSY,
                (Function::TryDown, 0) => u64::MAX,
                (Function::Leave, 0) => return self.misuse("unlocking a read-write lock that is not held"),
                (Function::Read | Function::TryRead, 0) => self.set_word(ctx, first, 2)?,
                (Function::Leave, 2) => self.set_word(ctx, first, 0)?,
                (Function::Leave | Function::Down | Function::TryDown, word) => self.set_word(ctx, first, word - 1)?,
                (_, word) => self.set_word(ctx, first, word + 1)?,
            },
        }))
    }

    fn misuse<T>(&mut self, message: &str) -> ExecResult<T> {
        self.interpreter.report_fatal_ub(|| message.into(), None)
    }

    fn word(&mut self, ctx: &Context, lock: Scalar) -> ExecResult<u64> {
        let word = self.interpreter.load(ctx, lock, 1, TypeId::I32)?;
        let word = self.interpreter.require_known(&word, "the lock's state is")?;
        Ok(if SIGNATURES.contains(&word) { 0 } else { word })
    }

    /// Gives 0, for success.
    fn set_word(&mut self, ctx: &Context, lock: Scalar, word: u64) -> ExecResult<u64> {
        self.interpreter.store(ctx, lock, 1, (TypeId::I32, &[Scalar::known(word & 0xffff_ffff)])).map(|()| 0)
    }

    fn create(&mut self, ctx: &Context, arguments: &[Scalar], builder: &mut TransitionBuilder) -> ExecResult<u64> {
        let (interpreter, id) = (&mut self.interpreter, builder.threads.len() + builder.launches.len());
        self.sync_accesses.push((SyncObject::ThreadCount, AccessKind::Write));
        if id == MAX_THREADS {
            return halt(Termination::Limit(format!("the run starts more than {MAX_THREADS} threads")));
        }
        self.sync_accesses.push((SyncObject::Thread(id as u8), AccessKind::Write));
        let object = interpreter.memory.at(arguments[2].bits);
        let (Kind::Function(function), true) = (object.kind, object.start == arguments[2].bits) else {
            return self.misuse("the start routine of `pthread_create` is not a function");
        };
        let is_word = |ty| ctx.types.is_ptr(ty) || interpreter.width(ctx, ty).is_some_and(|width| width >= 32);
        let takes_pointer =
            |body: &phiddle_ir::Body| body.params.len() < 2 && body.params.iter().all(|it| is_word(it.ty));
        if interpreter.module.body(function).is_some_and(|body| !takes_pointer(body)) {
            return self.misuse("mismatched call: a thread's start routine takes one pointer");
        }
        // A `pthread_t` is whatever `pthread_join` is declared to take.
        let join = interpreter.module.find(ctx, "pthread_join").and_then(|join| interpreter.module.global(join));
        let declared = join.and_then(|join| ctx.types.lists[ctx.types.signature(join.ty)?.params].first());
        let ty = declared.copied().filter(|&ty| is_word(ty)).unwrap_or(TypeId::PTR);
        let param = interpreter.module.body(function).and_then(|body| interpreter.width(ctx, body.params.first()?.ty));
        let (given, mask) = (arguments[3], crate::value::mask(param.map_or(64, u32::from)));
        interpreter.store(ctx, arguments[0], 1, (ty, &[Scalar::known(id as u64)]))?;
        builder.launches.push((function, Scalar { bits: given.bits & mask, unknown: given.unknown & mask, ..given }));
        Ok(0)
    }

    fn join(
        &mut self,
        ctx: &Context,
        function: Function,
        arguments: &[Scalar],
        builder: &mut TransitionBuilder,
    ) -> ExecResult<u64> {
        let id = thread_of(arguments[0].bits);
        self.sync_accesses.push((SyncObject::Thread(id), AccessKind::Read));
        let Some(&status) = builder.threads.get(usize::from(id)) else {
            return self.misuse("invalid `pthread_t`: it is not a thread");
        };
        if builder.sync.claimed >> id & 1 == 1 {
            return self.misuse("the thread has already been joined or detached");
        }
        match status {
            _ if function == Function::Detach => {}
            _ if id == self.own.id => return Ok(EDEADLK),
            ThreadStatus::Finished(_) if arguments[1].bits == 0 => {}
            ThreadStatus::Finished(result) => {
                self.interpreter.store(ctx, arguments[1], 1, (TypeId::PTR, &[load_scalar(result)]))?
            }
            _ => return block(),
        }
        self.sync_accesses.push((SyncObject::Thread(id), AccessKind::Write));
        builder.sync.claimed |= 1 << id;
        Ok(0)
    }

    fn lock(&mut self, ctx: &Context, mutex: Scalar, waits: bool) -> ExecResult<u64> {
        let (word, own) = (self.word(ctx, mutex)?, u64::from(self.own.id) + 1);
        match (word & OWNER, word >> TYPE_SHIFT) {
            (0, _) => self.set_word(ctx, mutex, word | own),
            (owner, RECURSIVE) if owner == own && (word + AGAIN) >> TYPE_SHIFT == RECURSIVE => {
                self.set_word(ctx, mutex, word + AGAIN)
            }
            (owner, RECURSIVE) if owner == own => {
                halt(Termination::Limit("a mutex is locked 65,536 times at once".into()))
            }
            _ if !waits => Ok(EBUSY),
            (owner, ERROR_CHECKING) if owner == own => Ok(EDEADLK),
            _ => block(),
        }
    }

    fn unlock(&mut self, ctx: &Context, mutex: Scalar) -> ExecResult<u64> {
        let word = self.word(ctx, mutex)?;
        match (word & OWNER, word >> TYPE_SHIFT) {
            (owner, _) if owner == u64::from(self.own.id) + 1 => {
                self.set_word(ctx, mutex, word - if word % (1 << TYPE_SHIFT) >= AGAIN { AGAIN } else { owner })
            }
            (_, RECURSIVE | ERROR_CHECKING) => Ok(EPERM),
            (0, _) => self.misuse("unlocking a mutex that is not held"),
            _ => self.misuse("unlocking a mutex that another thread holds"),
        }
    }

    /// A wait takes two steps: one lets go of the mutex, and one wakes and takes it again.
    fn wait(
        &mut self,
        ctx: &Context,
        function: Function,
        arguments: &[Scalar],
        builder: &mut TransitionBuilder,
    ) -> ExecResult<Option<u64>> {
        let (waiter, mutex) = ((self.own.id, arguments[0].bits), arguments[1]);
        self.sync_accesses.push((SyncObject::Waiters(waiter.1), AccessKind::Write));
        if !self.own.is_waiting {
            let error = self.unlock(ctx, mutex)?;
            if error == 0 {
                builder.sync.waiters.push(waiter);
                builder.sync.waiters.sort_unstable();
                self.own.is_waiting = true;
            }
            return Ok((error != 0).then_some(error));
        }
        let is_signalled = !builder.sync.waiters.contains(&waiter);
        // Without a signal it stays or times out, or else wakes for no reason. With one, its time may still have run
        // out.
        let times_out = match (is_signalled, function == Function::TimedWait) {
            (true, false) => false,
            (true, true) => builder.choose(2)? == 1,
            (false, is_timed) => {
                builder.event.is_spurious = builder.choose(2)? == 1;
                if !builder.event.is_spurious && !is_timed {
                    return block();
                }
                !builder.event.is_spurious
            }
        };
        self.lock(ctx, mutex, true)?;
        builder.sync.waiters.retain(|&other| other != waiter);
        self.own.is_waiting = false;
        Ok(Some(if times_out { ETIMEDOUT } else { 0 }))
    }
}
