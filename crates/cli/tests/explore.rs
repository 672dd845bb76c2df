//! `explore`, run as a user runs it.

mod support;

use serde_json::{Value, json};

use support::phiddle;

const LOST_UPDATE: &str = include_str!("../../../www/examples/lost-update.ll");
const SPIN_LOCK: &str = include_str!("../../../www/examples/spin-lock.ll");
const WEAK_EXCHANGE: &str = include_str!("../../../www/examples/weak-exchange.ll");
const ABA: &str = include_str!("../../../www/examples/aba.ll");

#[test]
fn each_verdict_has_its_status() {
    let (status, out, _) = phiddle("explore -", SPIN_LOCK);
    assert!(status == 0 && out.starts_with("pass: no interleaving fails under sequential consistency\nnote: Weaker"));
    let (status, out, err) = phiddle("explore -", ABA);
    assert!(
        status == 1 && out.contains("thread 1 changes `@top` from `@a` to `@b`") && err.contains("%sound"),
        "{out}"
    );
    let endless = SPIN_LOCK.replace("  ret ptr null", "  br label %spin").replace("add i32 %old, 1", "add i32 %old, 7");
    let (status, out, _) = phiddle("explore - --timeout 0", &endless);
    assert!(status == 3 && out.starts_with("unknown: no failure was found, but the time limit of 0 s"), "{out}");
    assert_eq!(phiddle("explore - --timeout soon", SPIN_LOCK).0, 2);
    assert_eq!(phiddle("explore -", "@x = global i32 0").0, 2);
}

#[test]
fn json_has_the_schedule_and_the_outcomes() {
    let found: Value = serde_json::from_str(&phiddle("explore - --json --outcomes", WEAK_EXCHANGE).1).unwrap();
    assert_eq!([&found["verdict"], &found["moves"]], ["fail", "0:1,0"]);
    assert_eq!(
        found["schedule"][0],
        json!({ "thread": 0, "line": 8, "action": "fails spuriously on `@cell`, which stays 0" })
    );
    assert_eq!(found["outcomes"], json!(["ends with status 0", "`__VERIFIER_assert` failed"]));
}

#[test]
fn the_examples_are_mended_as_their_comments_say() {
    let store = "store atomic i32 %new, ptr @count seq_cst, align 4";
    for (text, old, new) in [
        (LOST_UPDATE, store, "atomicrmw add ptr @count, i32 1 seq_cst"),
        (WEAK_EXCHANGE, "cmpxchg weak", "cmpxchg"),
        (WEAK_EXCHANGE, "label %taken", "label %try"),
    ] {
        assert_eq!([text, &text.replace(old, new)].map(|text| phiddle("explore -", text).0), [1, 0], "{new}");
    }
}
