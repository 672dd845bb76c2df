//! The search of interleavings: its verdicts, its schedules, and that its reduction loses nothing.

use std::collections::BTreeSet;

use phiddle_explore::{ExploreOptions, Explorer, FailureKind, Outcome, Replay, ReplayEnd, ScheduleStep, Verdict};
use phiddle_verify::Document;

const PRELUDE: &str = "
@x = global i32 0
@y = global i32 0
@z = global i32 0
@m = global i32 0
@n = global i32 0
@rw = global i32 0
@c = global i32 0
@p = global ptr @z
@own = thread_local global i32 5
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare i32 @pthread_mutex_lock(ptr)
declare i32 @pthread_mutex_trylock(ptr)
declare i32 @pthread_mutex_unlock(ptr)
declare i32 @pthread_rwlock_rdlock(ptr)
declare i32 @pthread_rwlock_wrlock(ptr)
declare i32 @pthread_rwlock_unlock(ptr)
declare i32 @pthread_cond_wait(ptr, ptr)
declare i32 @pthread_cond_signal(ptr)
declare i32 @phiddle.load.exclusive.i32(ptr, i32)
declare i1 @phiddle.store.conditional.i32(ptr, i32, i32, i1)
declare void @__VERIFIER_assert(i1)
declare void @__VERIFIER_assume(i1)
declare void @__VERIFIER_loop_bound(i32)
declare void @__VERIFIER_atomic_begin()
declare void @__VERIFIER_atomic_end()
declare i32 @__VERIFIER_nondet_int()
declare i32 @putchar(i32)
declare ptr @malloc(i64)
declare void @free(ptr)
";

/// A `main` that runs each body as a thread, joins the first `joined`, and returns `@x + 10 @y + 100 @z`. Functions
/// may follow a body, after a line with `---`.
fn program(bodies: &[&str], joined: usize) -> String {
    let (mut text, mut main) = (PRELUDE.to_owned(), String::new());
    for (index, body) in bodies.iter().enumerate() {
        let (body, more) = body.split_once("---").unwrap_or((body, ""));
        text += &format!("define ptr @t{index}(ptr %arg) {{\nentry:\n{body}\nret ptr null\n}}\n{more}\n");
        main += &format!(
            "%t{index} = alloca i64\ncall i32 @pthread_create(ptr %t{index}, ptr null, ptr @t{index}, ptr null)\n"
        );
    }
    for index in 0..joined {
        main += &format!("%h{index} = load i64, ptr %t{index}\ncall i32 @pthread_join(i64 %h{index}, ptr null)\n");
    }
    text + &format!(
        "define i32 @main() {{\n{main}%x = load i32, ptr @x\n%y = load i32, ptr @y\n%z = load i32, ptr @z
        %tens = mul i32 %y, 10\n%hundreds = mul i32 %z, 100\n%low = add i32 %x, %tens\n%all = add i32 %low, %hundreds
        ret i32 %all\n}}"
    )
}

fn search(text: &str, settings: ExploreOptions) -> (Verdict, BTreeSet<Outcome>, usize) {
    let document = Document::new(text);
    let (ctx, module) = (document.ctx(), document.verified());
    let module = module.unwrap_or_else(|| panic!("{:#?}\nin\n{text}", document.diagnostics()));
    let mut explorer = Explorer::new(ctx, &module, settings).unwrap();
    let verdict = explorer.run(ctx, u64::MAX).unwrap().clone();
    // Each failing schedule fails in the same way when it is followed afresh, from its text.
    if let Verdict::Fail(failure, moves) = &verdict
        && failure.kind != FailureKind::Livelock
    {
        let mut replay = Replay::new(ctx, &module).unwrap();
        assert!(
            ScheduleStep::parse_list(&ScheduleStep::format_list(moves)).all(|action| replay.push(ctx, action)),
            "{moves:?} in\n{text}"
        );
        let ending = replay.ending(ctx);
        assert!(
            matches!(&ending, Some(ReplayEnd::Failed(again)) if again.kind == failure.kind),
            "{ending:?} in\n{text}"
        );
    }
    (verdict, explorer.outcomes(), explorer.states())
}

fn verdict(bodies: &[&str]) -> Verdict {
    search(&program(bodies, bodies.len()), ExploreOptions::default()).0
}

fn statuses_of(text: &str) -> Vec<i32> {
    let (verdict, outcomes, _) = search(text, ExploreOptions::default());
    assert_eq!(verdict.name(), "pass", "{verdict:?}");
    outcomes.iter().map(|it| if let Outcome::Ended { status, .. } = it { *status } else { -1 }).collect()
}

fn statuses(bodies: &[&str]) -> Vec<i32> {
    statuses_of(&program(bodies, bodies.len()))
}

const INCREMENT: &str = "%old = load i32, ptr @x\n%new = add i32 %old, 1\nstore i32 %new, ptr @x\n";
const LOCK: &str = "call i32 @pthread_mutex_lock(ptr @m)\n";
const UNLOCK: &str = "call i32 @pthread_mutex_unlock(ptr @m)\n";
const AWAIT_Y: &str = "br label %spin\nspin:\n%seen = load atomic i32, ptr @y acquire, align 4
    %unset = icmp eq i32 %seen, 0\nbr i1 %unset, label %spin, label %on\non:\n";

#[test]
fn an_update_is_lost_unless_it_is_guarded() {
    assert_eq!(statuses(&[INCREMENT; 3]), [1, 2, 3]);
    for [before, after] in [
        [LOCK, UNLOCK],
        ["call i32 @pthread_rwlock_wrlock(ptr @rw)\n", "call i32 @pthread_rwlock_unlock(ptr @rw)"],
        ["call void @__VERIFIER_atomic_begin()\n", "call void @__VERIFIER_atomic_end()"],
    ] {
        assert_eq!(statuses(&[&*format!("{before}{INCREMENT}{after}"); 3]), [3]);
    }
    let reader =
        format!("call i32 @pthread_rwlock_rdlock(ptr @rw)\n{INCREMENT}call i32 @pthread_rwlock_unlock(ptr @rw)");
    assert_eq!(statuses(&[&*reader; 2]), [1, 2]);
}

#[test]
fn memory_is_sequentially_consistent_and_a_pass_says_so() {
    let side = |mine, other, seen| {
        format!(
            "store atomic i32 1, ptr {mine} monotonic, align 4\n%v = load i32, ptr {other}\nstore i32 %v, ptr {seen}"
        )
    };
    let bodies = [&*side("@m", "@n", "@x"), &*side("@n", "@m", "@y")];
    assert_eq!(statuses(&bodies), [1, 10, 11]);
    assert!(verdict(&bodies).message().ends_with("under sequential consistency"));
    assert!(verdict(&bodies).caveats()[0].contains("`monotonic` (2 instructions)"));
}

#[test]
fn only_a_weak_exchange_fails_spuriously() {
    let claim = |weak| {
        format!(
            "%pair = cmpxchg {weak} ptr @x, i32 0, i32 1 acquire monotonic
            %won = extractvalue {{ i32, i1 }} %pair, 1
        %old = extractvalue {{ i32, i1 }} %pair, 0\nstore i32 %old, ptr @z
            %flag = zext i1 %won to i32\nstore i32 %flag, ptr @y"
        )
    };
    assert_eq!(statuses(&[&claim("")]), [11]);
    assert_eq!(statuses(&[&claim("weak")]), [0, 11]);
}

#[test]
fn a_conditional_store_notices_any_write() {
    let pair = |may_fail| {
        format!(
            "call i32 @phiddle.load.exclusive.i32(ptr @x, i32 0)
        call i1 @phiddle.store.conditional.i32(ptr @x, i32 1, i32 0, i1 {may_fail})"
        )
    };
    assert_eq!(statuses(&[&pair(false), "load i32, ptr @x"]), [1]);
    assert_eq!(statuses(&[&pair(true)]), [0, 1]);
    assert_eq!(statuses(&[&pair(false), "atomicrmw add ptr @x, i32 0 seq_cst"]), [0, 1]);
}

#[test]
fn each_thread_has_its_own_variables_and_calls() {
    let bump = "%at = call ptr @llvm.threadlocal.address(ptr @own)\n%old = atomicrmw add ptr %at, i32 1 seq_cst
        %now = load i32, ptr @own\natomicrmw add ptr @x, i32 %now seq_cst";
    assert_eq!(statuses(&[bump; 3]), [18]);
    assert_eq!(statuses_of(&format!("target datalayout = \"e-p:32:32\"{}", program(&[bump; 2], 2))), [12]);
    let recursive = "call void @down(i32 3)\n---\ndefine void @down(i32 %n) {\n%done = icmp eq i32 %n, 0
        br i1 %done, label %out, label %on\non:\n%less = sub i32 %n, 1\nload i32, ptr @x\ncall void @down(i32 %less)
        atomicrmw add ptr @x, i32 %n seq_cst\nbr label %out\nout:\nret void\n}";
    assert_eq!(statuses(&[recursive, "call void @down(i32 2)"]), [9]);
}

#[test]
fn what_a_thread_keeps_to_itself_is_not_interleaved() {
    let busy = "%own = alloca [200 x i32]\nbr label %fill\nfill:\n%i = phi i32 [ 0, %entry ], [ %next, %fill ]
        %slot = getelementptr i32, ptr %own, i32 %i\nstore i32 %i, ptr %slot\n%next = add i32 %i, 1
        %more = icmp ult i32 %next, 200\nbr i1 %more, label %fill, label %on\non:\nstore i32 1, ptr @x";
    let (verdict, _, states) = search(&program(&[busy; 3], 3), ExploreOptions::default());
    assert!(verdict.name() == "pass" && states < 10_000, "{states}");
}

#[test]
fn waiting_or_spinning_for_ever_is_a_deadlock() {
    let other = "call i32 @pthread_mutex_lock(ptr @n)\n";
    let both = format!("{UNLOCK}call i32 @pthread_mutex_unlock(ptr @n)");
    assert_eq!(
        verdict(&[&format!("{LOCK}{other}{both}"), &format!("{other}{LOCK}{both}")]).message(),
        "no thread can terminate: thread 0 waits for thread 1; thread 1 waits for `@n`; thread 2 waits for `@m`"
    );
    assert_eq!(statuses(&[AWAIT_Y, "store i32 1, ptr @y"]), [10]);
    assert!(
        verdict(&[AWAIT_Y, "store i32 1, ptr @y\nstore i32 0, ptr @y"]).message().ends_with("thread 1 spins in `@t0`")
    );
    let polling = format!("br label %poll\npoll:\n{LOCK}{UNLOCK}br label %poll\nnever:");
    assert!(matches!(verdict(&[&polling]), Verdict::Fail(failure, _) if failure.kind == FailureKind::Deadlock));
    // The end of `main` ends the others.
    assert_eq!(statuses_of(&program(&[AWAIT_Y], 0)), [0]);
}

#[test]
fn a_wait_may_wake_spuriously_but_need_not() {
    let signal = format!("{LOCK}store i32 1, ptr @y\ncall i32 @pthread_cond_signal(ptr @c)\n{UNLOCK}");
    let waiter = |again| {
        format!(
            "{LOCK}br label %test\ntest:\n%y = load i32, ptr @y\n%set = icmp eq i32 %y, 1
        br i1 %set, label %on, label %wait\nwait:\ncall i32 @pthread_cond_wait(ptr @c, ptr @m)\nbr label %{again}
        on:\n%seen = load i32, ptr @y\nstore i32 %seen, ptr @x\n{UNLOCK}"
        )
    };
    assert_eq!(statuses(&[&waiter("test"), &signal]), [11]);
    assert_eq!(statuses(&[&waiter("on"), &signal]), [10, 11]);
    let careless = format!("{LOCK}call i32 @pthread_cond_wait(ptr @c, ptr @m)\n{UNLOCK}");
    assert!(verdict(&[&careless, &signal]).message().ends_with("thread 1 waits for `@c`"));
}

#[test]
fn failures_come_with_only_the_steps_that_matter() {
    let check = "%x = load i32, ptr @x\n%ok = icmp eq i32 %x, 0\ncall void @__VERIFIER_assert(i1 %ok)";
    let Verdict::Fail(_, moves) = verdict(&[check, "store i32 1, ptr @x", "store i32 1, ptr @z"]) else { panic!() };
    assert_eq!(ScheduleStep::format_list(&moves), "0,0,2,1,1");
    let owner = "%p = call ptr @malloc(i64 4)\nstore ptr %p, ptr @shared\ncall void @free(ptr %p)\n---\n@shared = global ptr @z";
    assert_eq!(
        verdict(&[owner, "%p = load ptr, ptr @shared\nstore i32 1, ptr %p"]).message(),
        "use after free: store of freed memory"
    );
    assert_eq!(verdict(&[UNLOCK]).message(), "unlocking a mutex that is not held");
}

#[test]
fn what_is_not_explored_is_unknown() {
    let counting = format!("br label %loop\nloop:\n{INCREMENT}br label %loop\nnever:");
    let bound = "call void @__VERIFIER_loop_bound(i32 2)\n";
    assert!(verdict(&[&format!("{bound}{counting}")]).message().ends_with("`__VERIFIER_loop_bound(2)`"));
    assert_eq!(statuses(&[&format!("{bound}{AWAIT_Y}"), "store i32 1, ptr @y"]), [10]);
    let cramped = search(&program(&[&counting], 1), ExploreOptions { memory: 1 << 20, ..ExploreOptions::default() }).0;
    assert!(cramped.message().ends_with("the search reached its memory limit of 1 MiB"));
    assert_eq!(verdict(&["call i32 @__VERIFIER_nondet_int()"]).name(), "unknown");
    assert!(
        verdict(&["call void @other()\n---\ndeclare void @other()"]).message().ends_with("`@other` is not supported")
    );
    let assuming = "%y = load i32, ptr @y\n%set = icmp eq i32 %y, 1\ncall void @__VERIFIER_assume(i1 %set)
        store i32 %y, ptr @x";
    assert_eq!(statuses(&[assuming, "store i32 1, ptr @y"]), [11]);
}

/// A statement that reads and writes the variable `%r`. Its names end in `id`.
fn statement(random: &mut impl FnMut(usize) -> usize, id: usize, depth: usize) -> String {
    let (cell, other, k) = (["@x", "@y", "@z"][random(3)], ["@x", "@y", "@z"][random(3)], random(3));
    let (lock, weak) = (["@m", "@n"][random(2)], ["", "weak"][random(2)]);
    let kind = random(if depth < 2 { 25 } else { 18 });
    let inner = if kind >= 18 { statement(random, 10 * id + 1, depth + 1) } else { String::new() };
    let test = format!("%r# = load i32, ptr %r\n%is# = icmp eq i32 %r#, {k}");
    let text = match kind {
        0..=2 => format!("%v# = load i32, ptr {cell}\nstore i32 %v#, ptr %r"),
        3 | 4 => format!("store i32 {}, ptr {cell}", k + 1),
        5 => format!("%v# = load i32, ptr %r\nstore i32 %v#, ptr {cell}"),
        6 => format!("%v# = atomicrmw add ptr {cell}, i32 1 seq_cst\nstore i32 %v#, ptr %r"),
        7 => format!(
            "%p# = cmpxchg {weak} ptr {cell}, i32 {k}, i32 2 seq_cst seq_cst
            %v# = extractvalue {{ i32, i1 }} %p#, 0\nstore i32 %v#, ptr %r"
        ),
        8 => format!("{test}\n%p# = select i1 %is#, ptr {cell}, ptr {other}\nstore i32 3, ptr %p#"),
        9 => format!(
            "br label %a#\na#:\n%v# = load i32, ptr {cell}
            %is# = icmp eq i32 %v#, {k}\nbr i1 %is#, label %a#, label %b#\nb#:"
        ),
        10 => "%v# = load i32, ptr %r\n%c# = add i32 %v#, 48\ncall i32 @putchar(i32 %c#)".into(),
        11 => format!(
            "{test}\n%ok# = xor i1 %is#, true\ncall void @__VERIFIER_{}(i1 %ok#)",
            ["assert", "assume"][random(2)]
        ),
        12 => "call i32 @pthread_cond_signal(ptr @c)".into(),
        13 => format!("{LOCK}call i32 @pthread_cond_wait(ptr @c, ptr @m)\n{UNLOCK}"),
        14 => "%p# = call ptr @malloc(i64 4)\nstore i32 1, ptr %p#\nstore ptr %p#, ptr @p\nstore i32 2, ptr %p#".into(),
        15 => "%p# = load ptr, ptr @p\n%v# = load i32, ptr %p#\nstore i32 %v#, ptr @y".into(),
        16 => format!("%p# = load ptr, ptr @p\n%v# = atomicrmw xchg ptr %p#, i32 {k} seq_cst\nstore i32 %v#, ptr @x"),
        17 => "%p# = alloca i32\nstore i32 4, ptr %p#\nstore ptr %p#, ptr @p\nstore ptr @z, ptr @p".into(),
        18..=20 => format!("{test}\nbr i1 %is#, label %a#, label %b#\na#:\n{inner}br label %b#\nb#:"),
        21 | 22 => {
            format!("call i32 @pthread_mutex_lock(ptr {lock})\n{inner}call i32 @pthread_mutex_unlock(ptr {lock})")
        }
        23 => format!(
            "%e# = call i32 @pthread_mutex_trylock(ptr {lock})
            %is# = icmp eq i32 %e#, 0
            br i1 %is#, label %a#, label %b#\na#:\n
            {inner}call i32 @pthread_mutex_unlock(ptr {lock})\nbr label %b#\nb#:"
        ),
        _ => format!(
            "call i32 @phiddle.load.exclusive.i32(ptr {cell}, i32 5)
            {inner}call i1 @phiddle.store.conditional.i32(ptr {cell}, i32 {k}, i32 5, i1 {})",
            k == 0
        ),
    };
    text.replace('#', &id.to_string()) + "\n"
}

#[test]
fn the_reduced_search_finds_exactly_the_outcomes_of_the_naive_one() {
    let rounds = std::env::var("MUTATION_ROUNDS").map_or(120, |rounds| rounds.parse().unwrap());
    let (mut rng, mut states, mut failures) = (fastrand::Rng::with_seed(1), [0, 0], 0);
    let mut random = |limit: usize| rng.usize(..limit);
    for _ in 0..rounds {
        let threads = 2 + random(2);
        let mut body = |_| {
            let statements: String = (1..2 + random(6 - threads)).map(|id| statement(&mut random, id, 0)).collect();
            format!("%r = alloca i32\nstore i32 0, ptr %r\n{statements}")
        };
        let bodies: Vec<String> = (0..threads).map(&mut body).collect();
        let text = program(&Vec::from_iter(bodies.iter().map(String::as_str)), threads - random(4) / 3);
        let [naive, reduced] = [false, true]
            .map(|reduces| search(&text, ExploreOptions { reduces, finds_all: true, ..ExploreOptions::default() }));
        assert_eq!((naive.0.name(), &naive.1), (reduced.0.name(), &reduced.1), "in\n{text}");
        (states, failures) =
            ([states[0] + naive.2, states[1] + reduced.2], failures + usize::from(naive.0.name() == "fail"));
    }
    assert!(2 * states[1] < states[0] && (1..rounds).contains(&failures), "{states:?}, {failures}");
}
