//! What each call becomes. A lock's word is 0 when it is free, 1 when one thread has it alone, and else one more than
//! the number of readers. Taking a lock acquires and leaving it releases. Every exchange on a lock is strong, since
//! POSIX lets a try-lock fail only on a lock that is held.

use phiddle_ir::{Access, Align, BlockId, Detail, Flags, Inst, InstId, IntPredicate, Opcode, Ordering, TypeId, Value};
use phiddle_transform::{Builder, MemoryOperand};

use super::{Operation, System};

/// Puts the expansion in the place of the call, and explains it in words that follow the call's name.
pub(super) fn expand(b: &mut Builder, call: InstId, operation: Operation, system: System) -> String {
    let (operands, zero) = (b.operands(call), b.int(TypeId::I32, 0));
    let word = |b: &mut Builder, index: usize| b.offset(operands[index], system.offset);
    let (mut result, System { busy, timed_out, .. }) = (zero, system);
    let mut zero_or = |b: &mut Builder, succeeds: Value, error: u8| {
        let error = b.int(TypeId::I32, error);
        result = b.select(succeeds, zero, error);
    };
    let words = match operation {
        Operation::InitMutex | Operation::InitRwlock => {
            b.store(zero, MemoryOperand::new(operands[1], 4), system.offset);
            "becomes a store of 0, which marks the lock as free, as its static initialiser does".to_owned()
        }
        Operation::Destroy => {
            let word = word(b, 1);
            let state = state(b, word);
            let is_free = b.compare_with(IntPredicate::Eq, state, 0);
            b.set_names(&[(is_free, "free")]);
            zero_or(b, is_free, busy);
            format!("has nothing to free, and only gives `EBUSY` ({busy}) if the lock is still held")
        }
        Operation::Lock => {
            let word = word(b, 1);
            lock(b, word);
            "becomes a loop that spins until a `cmpxchg` turns the lock from 0 (free) to 1 (held). That acquires, so \
             this thread sees what the last holder wrote"
                .to_owned()
        }
        Operation::TryLock => {
            let word = word(b, 1);
            let is_taken = try_lock(b, word);
            zero_or(b, is_taken, busy);
            format!(
                "becomes one `cmpxchg` from 0 (free) to 1 (held), and gives 0 or `EBUSY` ({busy}). It is strong, \
                 since a lock that is free must not be called busy"
            )
        }
        Operation::Unlock => {
            let word = word(b, 1);
            unlock(b, word);
            "becomes a check that the mutex is held, and a store of 0. That releases, so the next holder sees what \
             this thread wrote"
                .to_owned()
        }
        Operation::Read => {
            let word = word(b, 1);
            read(b, word, true);
            "becomes a loop that spins while a writer has the lock (1), and then counts one more reader with a \
             `cmpxchg`: 0 becomes 2, and any other n becomes n + 1"
                .to_owned()
        }
        Operation::TryRead => {
            let word = word(b, 1);
            let has_no_writer = read(b, word, false);
            zero_or(b, has_no_writer, busy);
            format!(
                "counts one more reader with a `cmpxchg`, and gives `EBUSY` ({busy}) only if a writer has the lock. \
                 If another reader gets in between, it tries again"
            )
        }
        Operation::UnlockRwlock => {
            let word = word(b, 1);
            leave(b, word);
            "becomes a check that the lock is held, and a `cmpxchg` that releases: the writer (1) or the last reader \
             (2) leaves 0, and any other reader one less"
                .to_owned()
        }
        Operation::Wait | Operation::TimedWait => {
            let word = word(b, 2);
            unlock(b, word);
            lock(b, word);
            let words = "unlocks the mutex and locks it again. POSIX lets a wait end with no signal, which is why it \
                         belongs in a loop that tests the condition";
            if operation == Operation::Wait {
                words.to_owned()
            } else {
                let is_in_time = b.call("phiddle.is.before.deadline", TypeId::I1, &[operands[3]]);
                b.set_names(&[(is_in_time, "woken")]);
                zero_or(b, is_in_time, timed_out);
                format!("{words}. IR has no clock, so a declared function chooses 0 or `ETIMEDOUT` ({timed_out})")
            }
        }
        Operation::Wake => "is removed: a thread that waits never sleeps, so there is none to wake".to_owned(),
        Operation::KeepCondition => "is removed: a condition variable needs no state when no thread sleeps".to_owned(),
    };
    b.replace_current(result);
    words
}

fn access(ordering: Ordering, failure: Option<Ordering>) -> Detail {
    Detail::Access(Access { align: Align::new(4), ordering: Some(ordering), failure, ..Access::default() })
}

/// A `cmpxchg`; gives whether it succeeded.
fn exchange(b: &mut Builder, operands: [Value; 3], ordering: Ordering, flags: Flags) -> Value {
    let (pair, detail) =
        (b.ctx.types.tuple(&[TypeId::I32, TypeId::I1], false), access(ordering, Some(Ordering::Monotonic)));
    let pair = b.emit(Inst { flags, detail, ..Inst::new(Opcode::CmpXchg, pair) }, &operands);
    let succeeds = b.member(pair, 1);
    b.set_names(&[(pair, "pair"), (succeeds, "success")]);
    succeeds
}

fn state(b: &mut Builder, word: Value) -> Value {
    let state =
        b.emit(Inst { detail: access(Ordering::Monotonic, None), ..Inst::new(Opcode::Load, TypeId::I32) }, &[word]);
    b.set_names(&[(state, "state")]);
    state
}

/// The state of a lock that must be held. To unlock one that is not is undefined, and stops the program here.
fn held_state(b: &mut Builder, word: Value) -> Value {
    let (state, free, held) = (state(b, word), b.create_block("misuse"), b.create_block("release"));
    let is_held = b.compare_with(IntPredicate::Ne, state, 0);
    b.set_names(&[(is_held, "held")]);
    b.branch(&[is_held, held.into(), free.into()], free);
    b.intrinsic("trap", &[], TypeId::VOID, &[]);
    b.end_block(Opcode::Unreachable, &[], held);
    state
}

/// Starts a block to come back to.
fn start_loop(b: &mut Builder) -> BlockId {
    let start = b.create_block("spin");
    b.branch(&[start.into()], start);
    start
}

fn try_lock(b: &mut Builder, word: Value) -> Value {
    let operands = [word, b.int(TypeId::I32, 0), b.int(TypeId::I32, 1)];
    exchange(b, operands, Ordering::Acquire, Flags::NONE)
}

fn lock(b: &mut Builder, word: Value) {
    let (start, is_taken, done) = (start_loop(b), try_lock(b, word), b.create_block("locked"));
    b.branch(&[is_taken, done.into(), start.into()], done);
}

fn unlock(b: &mut Builder, word: Value) {
    held_state(b, word);
    let zero = b.int(TypeId::I32, 0);
    b.emit(Inst { detail: access(Ordering::Release, None), ..Inst::new(Opcode::Store, TypeId::VOID) }, &[zero, word]);
}

/// Adds a reader, unless there is a writer and it is not to wait. Gives whether it did.
fn read(b: &mut Builder, word: Value, waits: bool) -> Value {
    let (start, state, join, done) = (start_loop(b), state(b, word), b.create_block("join"), b.create_block("done"));
    let is_open = b.compare_with(IntPredicate::Ne, state, 1);
    b.branch(&[is_open, join.into(), if waits { start } else { done }.into()], join);
    let (is_first, more, two) =
        (b.compare_with(IntPredicate::Eq, state, 0), b.with(Opcode::Add, state, 1), b.like(state, 2));
    let next = b.select(is_first, two, more);
    b.set_names(&[(is_open, "open"), (is_first, "first"), (more, "more"), (next, "next")]);
    let is_counted = exchange(b, [word, state, next], Ordering::Acquire, Flags::NONE);
    b.branch(&[is_counted, done.into(), start.into()], done);
    is_open
}

/// Takes the writer or a reader off a read-write lock.
fn leave(b: &mut Builder, word: Value) {
    let (start, state, done) = (start_loop(b), held_state(b, word), b.create_block("done"));
    let (is_last, fewer, zero) =
        (b.compare_with(IntPredicate::Ule, state, 2), b.with(Opcode::Sub, state, 1), b.like(state, 0));
    let next = b.select(is_last, zero, fewer);
    b.set_names(&[(is_last, "last"), (fewer, "fewer"), (next, "next")]);
    let has_left = exchange(b, [word, state, next], Ordering::Release, Flags::NONE);
    b.branch(&[has_left, done.into(), start.into()], done);
}
