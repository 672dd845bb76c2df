//! What the page gets for a fault: its source position, and the edits that reduce it.

use phiddle_core::{Driver, Session};
use phiddle_protocol::{Call, Change, Query, Request, RequestEnvelope, Response, RunQuery, View};

const DEBUG_INFO: &str = include_str!("files/debug_info.ll");
const DIVISION: &str = "define i32 @divide(i32 %x, i32 %y) {
  %unused = mul i32 %x, %x
  %quotient = sdiv i32 %x, %y
  ret i32 %quotient
}
";

fn open_text(text: &str, arguments: Option<&[&str]>) -> (Session, View) {
    let create_call =
        |arguments: &[&str]| Call { arguments: arguments.iter().map(|&it| it.into()).collect(), ..Call::default() };
    let run = arguments.map(|arguments| RunQuery { call: create_call(arguments), ..RunQuery::default() });
    let (mut session, mut view) = (Session::new(Driver::default()), View::default());
    let request = Request::View(Query { run: run.map(Box::new), ..Query::default() });
    match session.handle(RequestEnvelope { changes: vec![Change::Load(text.to_owned())], request }) {
        Response::View(update) => view.apply(*update),
        other => panic!("{other:?}"),
    }
    (session, view)
}

/// The reduced text, or the error.
fn request_reduction(text: &str, arguments: Option<&[&str]>) -> Result<String, String> {
    match open_text(text, arguments).0.handle(RequestEnvelope { changes: Vec::new(), request: Request::Reduce }) {
        Response::Edits(mut edits) if edits.len() == 1 => {
            assert_eq!((edits[0].range.from, edits[0].range.to), (0, text.encode_utf16().count() as u32));
            Ok(edits.remove(0).insert)
        }
        Response::Error(reason) => Err(reason),
        other => panic!("{other:?}"),
    }
}

#[test]
fn reduce_keeps_the_fault_on_screen() {
    let pair = DIVISION.replace("@divide", "@src") + &DIVISION.replace("@divide", "@tgt").replace("sdiv", "udiv");
    let invalid = format!("; größer\n{}", DIVISION.replace("%x, %y", "%x, %z"));
    for (text, arguments, kept) in
        [(DIVISION, Some(&["1", "0"][..]), "sdiv"), (&pair, None, "udiv"), (&invalid, None, "%z")]
    {
        let reduced = request_reduction(text, arguments).unwrap();
        assert!(reduced.contains(kept) && !reduced.contains("mul"), "{reduced}");
    }
}

#[test]
fn reduce_says_why_it_has_no_edits() {
    let expected = "There is nothing to reduce: the run of `@divide` has no undefined behaviour.";
    assert_eq!(request_reduction(DIVISION, Some(&["4", "2"])).unwrap_err(), expected);
    assert_eq!(
        request_reduction("!0 = !{!1}\n", None).unwrap_err(),
        "Nothing could be removed without losing the fault."
    );
}

#[test]
fn a_finding_starts_with_its_source_position() {
    let view = open_text(DEBUG_INFO, Some(&[])).1;
    let (events, stack) = (&view.run.sides[0].findings[0].events, &view.run.sides[0].stack);
    assert!(events[0].0.starts_with("slot.c:1:36, inlined at slot.c:2:27: load out of bounds"), "{events:?}");
    assert_eq!([&events[0].1, &events[1].0], ["%value = load i32, ptr %next", "slot.c:3:22: allocated here"]);
    assert_eq!(stack[1].1, "slot.c:3:35: %result = call i32 @read(ptr %slot)");
}

#[test]
fn a_problem_starts_with_its_source_position() {
    let view = open_text(&DEBUG_INFO.replace("ret i32 %value", "ret i64 0"), None).1;
    assert!(view.problems[0].message.starts_with("slot.c:2:27: `@read` returns `i32`"), "{:?}", view.problems);
}
