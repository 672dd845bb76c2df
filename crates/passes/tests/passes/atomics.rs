//! The lowerings of atomics and locks keep the set of a program's outcomes, over every interleaving.

use std::collections::BTreeSet;

use phiddle_explore::{Outcome, find_outcomes};
use phiddle_pnacl::CATALOG;
use phiddle_verify::Document;

use crate::support::{Run, repeated};

const DECLARATIONS: &str = "@x = global i32 0\n@y = global i32 0\n@link = global ptr null
    @lock = global [8 x i64] zeroinitializer\n@ready = global [8 x i64] zeroinitializer
    declare i32 @pthread_create(ptr, ptr, ptr, ptr)\ndeclare i32 @pthread_join(i64, ptr)\n";

/// A program with a thread for each body, which leaves a digit in `%r`. `main` returns `@x` and then those digits. In a
/// body, `!name(…)` calls `pthread_name`.
fn program(bodies: &[&str]) -> String {
    let count = bodies.len();
    let threads = repeated(count, |n| {
        let body = bodies[n].replace('!', "call i32 @pthread_");
        format!("define ptr @t{n}(ptr %out) {{\nentry:\n{body}\nstore i32 %r, ptr %out\nret ptr null\n}}\n")
    });
    let names: BTreeSet<_> = bodies.iter().flat_map(|body| body.split('!').skip(1)).collect();
    let declare = |call: &str| {
        let (name, arguments) = call.split(')').next().unwrap().split_once('(').unwrap();
        format!("declare i32 @pthread_{name}({})\n", vec!["ptr"; arguments.split(',').count()].join(", "))
    };
    let library: String = names.into_iter().map(declare).collect::<BTreeSet<_>>().into_iter().collect();
    let start = repeated(count, |n| {
        format!(
            "%id{n} = alloca i64\n%out{n} = alloca i32
            call i32 @pthread_create(ptr %id{n}, ptr null, ptr @t{n}, ptr %out{n})\n"
        )
    });
    let join =
        repeated(count, |n| format!("%t{n} = load i64, ptr %id{n}\ncall i32 @pthread_join(i64 %t{n}, ptr null)\n"));
    let digits = repeated(count, |n| {
        format!("%d{n} = load i32, ptr %out{n}\n%m{n} = mul i32 %s{n}, 10\n%s{} = add i32 %m{n}, %d{n}\n", n + 1)
    });
    let main = format!("define i32 @main() {{\n{start}{join}%s0 = load i32, ptr @x\n{digits}ret i32 %s{count}\n}}");
    format!("{DECLARATIONS}{library}{threads}{main}")
}

fn explored(text: &str) -> BTreeSet<Outcome> {
    let document = Document::new(text);
    let module = document.verified().unwrap_or_else(|| panic!("{:#?} in\n{text}", document.diagnostics()));
    find_outcomes(document.ctx(), &module).unwrap_or_else(|why| panic!("{why} in\n{text}"))
}

fn targets() -> &'static [&'static str] {
    CATALOG.passes.iter().find(|pass| pass.name == "lower-cmpxchg").unwrap().parameter.as_ref().unwrap().choices
}

/// Checks each pass alone, and all together for each target, and gives the outcomes. A weak exchange is strong on x86.
fn kept(bodies: &[&str]) -> BTreeSet<Outcome> {
    let text = program(bodies);
    let (expected, mut changes) = (explored(&text), 0);
    let mut pipelines = vec!["lower-pthread-locks".to_owned(), "lower-atomicrmw".to_owned()];
    pipelines
        .extend(targets().iter().map(|target| format!("lower-pthread-locks,lower-atomicrmw,lower-cmpxchg<{target}>")));
    for pipeline in pipelines {
        let run = Run::new(&text, &pipeline);
        let output = run.output();
        changes += run.changes();
        if pipeline.contains("cmpxchg") {
            assert!(!["= cmpxchg", "= atomicrmw", "call i32 @pthread_mutex"].iter().any(|it| output.contains(it)));
        }
        if pipeline.contains("x86") {
            assert_eq!(explored(&output), explored(&text.replace("cmpxchg weak", "cmpxchg")), "{output}");
        } else if run.changes() > 0 {
            assert_eq!(explored(&output), expected, "{pipeline}:\n{output}");
        }
    }
    assert!(changes > 0);
    expected
}

fn returning(statuses: &[i32]) -> BTreeSet<Outcome> {
    statuses.iter().map(|&status| Outcome::Ended { status, output: String::new() }).collect()
}

/// An exchange on `@x` whose digit is twice the old value, and one more for success.
fn exchange(strength: &str, from: usize, to: usize, orderings: &str) -> String {
    format!(
        "%pair = cmpxchg {strength} ptr @x, i32 {from}, i32 {to} {orderings}\n%old = extractvalue {{ i32, i1 }} %pair, 0
        %won = extractvalue {{ i32, i1 }} %pair, 1\n%bit = zext i1 %won to i32
        %two = shl i32 %old, 1\n%r = or i32 %two, %bit"
    )
}

#[test]
fn only_a_weak_exchange_fails_spuriously() {
    assert_eq!(kept(&[&exchange("", 0, 1, "acquire monotonic")]), returning(&[11]));
    assert_eq!(kept(&[&exchange("weak", 0, 1, "acquire monotonic")]), returning(&[0, 11]));
    assert_eq!(kept(&[&exchange("weak", 1, 2, "seq_cst seq_cst")]), returning(&[0]));
}

#[test]
fn a_strong_exchange_survives_a_write_of_the_same_value() {
    let writer = "store atomic i32 0, ptr @x seq_cst, align 4\n%r = add i32 0, 0";
    assert_eq!(kept(&[&exchange("", 0, 1, "seq_cst seq_cst"), writer]), returning(&[10, 110]));
}

#[test]
fn one_of_two_exchanges_of_a_pointer_wins() {
    let claim = "%pair = cmpxchg ptr @link, ptr null, ptr %out acq_rel acquire
        %won = extractvalue { ptr, i1 } %pair, 1\n%r = zext i1 %won to i32";
    assert_eq!(kept(&[claim, claim]), returning(&[1, 10]));
}

#[test]
fn seeded_races_of_atomics_have_the_same_outcomes() {
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..12 {
        let bodies = [(); 2].map(|()| {
            let op = ["add", "xchg", "umax", "or", "uinc_wrap", "usub_sat"][rng.usize(..6)];
            let first = format!(
                "atomicrmw {op} ptr @x, i32 {} {}\n",
                1 + rng.usize(..2),
                ["monotonic", "acq_rel"][rng.usize(..2)]
            );
            let orderings = ["seq_cst seq_cst", "release acquire", "monotonic monotonic"][rng.usize(..3)];
            first + &exchange(["", "weak"][rng.usize(..2)], rng.usize(..3), rng.usize(..3), orderings)
        });
        kept(&[&bodies[0], &bodies[1]]);
    }
}

/// Adds one to `@x` in two steps, and leaves the old value in `%r`.
const INCREMENT: &str = "%r = load i32, ptr @x\n%more = add i32 %r, 1\nstore i32 %more, ptr @x";

#[test]
fn a_lock_loses_no_update() {
    for (lock, unlock) in [("mutex_lock", "mutex_unlock"), ("rwlock_wrlock", "rwlock_unlock")] {
        let body = format!("!{lock}(ptr @lock)\n{INCREMENT}\n!{unlock}(ptr @lock)");
        assert_eq!(kept(&[&body, &body]), returning(&[201, 210]));
    }
}

/// Tries a lock, and leaves it again. Its digit is the result over 16, so 1 for `EBUSY`.
fn trying(lock: &str, unlock: &str) -> String {
    format!(
        "%e = !{lock}(ptr @lock)\n%r = udiv exact i32 %e, 16\n%got = icmp eq i32 %e, 0
        br i1 %got, label %in, label %end\nin:\n!{unlock}(ptr @lock)\nbr label %end\nend:"
    )
}

#[test]
fn a_try_lock_fails_only_against_a_holder_that_excludes_it() {
    let mutex = trying("mutex_trylock", "mutex_unlock");
    let [reader, writer] = ["rwlock_tryrdlock", "rwlock_trywrlock"].map(|lock| trying(lock, "rwlock_unlock"));
    for alone in [&mutex, &reader, &writer] {
        assert_eq!(kept(&[alone]), returning(&[0]));
    }
    for rivals in [[&*mutex, &mutex], [&writer, &writer], [&reader, &writer]] {
        assert_eq!(kept(&rivals), returning(&[0, 1, 10]));
    }
    assert_eq!(kept(&[&reader, &reader]), returning(&[0]));
}

#[test]
fn readers_never_see_a_write_half_done() {
    let reader = "!rwlock_rdlock(ptr @lock)\n%r = load i32, ptr @x\n!rwlock_unlock(ptr @lock)";
    let writer = "%r = !rwlock_wrlock(ptr @lock)\nstore i32 1, ptr @x\nstore i32 2, ptr @x\n!rwlock_unlock(ptr @lock)";
    assert_eq!(kept(&[writer, reader, reader]), returning(&[2000, 2002, 2020, 2022]));
}

#[test]
fn a_lock_is_made_free_and_cannot_be_destroyed_while_held() {
    let body =
        "%m = alloca [8 x i64]\n!mutex_init(ptr %m, ptr null)\n!mutex_lock(ptr %m)\n%busy = !mutex_destroy(ptr %m)
        !mutex_unlock(ptr %m)\n%free = !mutex_destroy(ptr %m)\n%r = sub i32 %busy, %free";
    assert_eq!(kept(&[body]), returning(&[16]));
}

#[test]
fn a_deadlock_stays_one() {
    let nested = |outer, inner| {
        format!(
            "%r = !mutex_lock(ptr {outer})\n!mutex_lock(ptr {inner})
            !mutex_unlock(ptr {inner})\n!mutex_unlock(ptr {outer})"
        )
    };
    let mut expected = returning(&[0]);
    expected.insert(Outcome::Deadlocked);
    assert_eq!(kept(&[&nested("@lock", "@ready"), &nested("@ready", "@lock")]), expected);
}

#[test]
fn a_wait_needs_its_loop() {
    let waiter = |after| {
        format!(
            "!mutex_lock(ptr @lock)\nbr label %test\ntest:\n%flag = load i32, ptr @x\n%set = icmp ne i32 %flag, 0
            br i1 %set, label %go, label %wait\nwait:\n!cond_wait(ptr @ready, ptr @lock)\nbr label %{after}
            go:\n%r = load i32, ptr @x\n!mutex_unlock(ptr @lock)"
        )
    };
    for wake in ["signal", "broadcast"] {
        let waker = format!(
            "!mutex_lock(ptr @lock)\nstore i32 1, ptr @x\n%r = !cond_{wake}(ptr @ready)\n!mutex_unlock(ptr @lock)"
        );
        assert_eq!(kept(&[&waiter("test"), &waker]), returning(&[110]));
        assert_eq!(kept(&[&waiter("go"), &waker]), returning(&[100, 110]));
    }
}

#[test]
fn a_timed_wait_may_time_out_or_not() {
    let body = "!mutex_lock(ptr @lock)\n%r = !cond_timedwait(ptr @ready, ptr @lock, ptr @y)\n!mutex_unlock(ptr @lock)";
    assert_eq!(kept(&[body]), returning(&[0, 110]));
}

#[test]
fn a_lock_that_is_made_of_atomics_still_excludes() {
    let spin = "br label %spin\nspin:\n%pair = cmpxchg weak ptr @lock, i32 0, i32 1 acquire monotonic
        %go = extractvalue { i32, i1 } %pair, 1";
    let ticket = "%mine = atomicrmw add ptr @y, i32 1 monotonic\nbr label %spin
        spin:\n%turn = load atomic i32, ptr @lock acquire, align 4\n%go = icmp eq i32 %turn, %mine";
    for (enter, leave) in [(spin, "xchg ptr @lock, i32 0"), (ticket, "add ptr @lock, i32 1")] {
        let body = format!("{enter}\nbr i1 %go, label %in, label %spin\nin:\n{INCREMENT}\natomicrmw {leave} release");
        assert_eq!(kept(&[&body, &body]), returning(&[201, 210]));
    }
}
