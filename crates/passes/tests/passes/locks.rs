//! `lower-pthread-locks` follows the target's C library, and leaves alone a module that needs that library's locks.

use crate::support::Run;

const TRY: &str = "define i32 @f(ptr %m) {\n%r = call i32 @pthread_mutex_trylock(ptr %m)\nret i32 %r\n}
    declare i32 @pthread_mutex_trylock(ptr)\n";

#[test]
fn a_try_lock_gives_the_targets_own_ebusy() {
    let cases = [("", 16), ("x86_64-pc-linux-gnu", 16), ("riscv64", 16), ("wasm32-unknown-wasip1", 10)];
    for (triple, busy) in cases {
        let output = Run::new(&format!("target triple = \"{triple}\"\n{TRY}"), "lower-pthread-locks").output();
        assert!(output.contains(&format!("i32 0, i32 {busy}\n")), "{output}");
    }
}

#[test]
fn one_obstacle_keeps_every_lock() {
    let calling = |name: &str, args: &str| {
        format!("define void @g(ptr %m) {{\ncall i32 @{name}({args})\nret void\n}}\ndeclare i32 @{name}(...)")
    };
    let mutex = |kind: u8| {
        format!(
            "%struct.__pthread_mutex_s = type {{ i32, i32 }}
            @m = global {{ i32, %struct.__pthread_mutex_s }}
            {{ i32 7, %struct.__pthread_mutex_s {{ i32 0, i32 {kind} }} }}"
        )
    };
    let cases = [
        ("target triple = \"x86_64-w64-windows-gnu\"".to_owned(), "on `x86_64-w64-windows-gnu` is not known"),
        ("@table = constant [1 x ptr] [ptr @pthread_mutex_trylock]".to_owned(), "`@table` needs the library's own"),
        (calling("pthread_mutex_init", "ptr %m, ptr %m"), "`@g` gives a mutex attributes"),
        (calling("pthread_mutex_timedlock", "ptr %m, ptr %m"), "own `@pthread_mutex_timedlock`"),
        (calling("pthread_mutex_lock", ""), "own `@pthread_mutex_lock`"),
        (mutex(1), "`@m` holds a mutex that is not of the default kind"),
    ];
    for (obstacle, words) in cases {
        let run = Run::new(&format!("{obstacle}\n{TRY}"), "lower-pthread-locks");
        assert_eq!(run.changes(), 0, "{obstacle}");
        assert!(run.remarks.iter().any(|remark| remark.message.contains(words)), "{:?}", run.remarks);
    }
    assert_eq!(Run::new(&format!("{}\n{TRY}", mutex(0)), "lower-pthread-locks").changes(), 1);
}
