//! The steps of a pass log are verified, run, analysed and checked like those of a module.

use phiddle_core::{Driver, Session, StepChecker};
use phiddle_protocol::check::Verdict;
use phiddle_protocol::threads::ThreadsQuery;
use phiddle_protocol::{
    Call, Change, Export, Job, Overlay, Query, Rect, Request, RequestEnvelope, Response, RunQuery, StepRange, View,
    Window,
};

const EXAMPLE: &str = include_str!("../../../www/examples/passes.log");

/// A log in which each of `bodies` is `i32 @f(i32 %x)` after one more pass.
fn create_log(bodies: &[&str]) -> String {
    let dump =
        |(index, body)| format!("*** IR Dump After Pass{index} on f ***\ndefine i32 @f(i32 %x) {{\n{body}\n}}\n");
    bodies.iter().enumerate().map(dump).collect()
}

fn open_log(log: &str) -> Session {
    let mut session = Session::new(Driver::default());
    session.handle(RequestEnvelope { changes: vec![Change::Load(log.to_owned())], request: Request::Repair });
    session
}

fn send(session: &mut Session, request: Request) -> Response {
    session.handle(RequestEnvelope { changes: Vec::new(), request })
}

/// The parts of the view that `query` changes.
fn get_view(session: &mut Session, query: Query) -> View {
    let Response::View(update) = send(session, Request::View(query)) else { panic!("expected a view") };
    let mut view = View::default();
    view.apply(*update);
    view
}

fn create_run_query(argument: &str, before: u32, after: u32) -> Query {
    let call = Call { arguments: vec![argument.to_owned()], ..Call::default() };
    let run = Some(Box::new(RunQuery { call, ..RunQuery::default() }));
    Query { run, stage: Some(StepRange { before, after }), ..Query::default() }
}

fn list_results(view: &View) -> Vec<&str> {
    view.run.sides.iter().map(|side| &*side.summary).collect()
}

fn check_step(log: &str, after: u32) -> Verdict {
    let (text, stage) = (Some(log.to_owned()), StepRange { before: after - 1, after });
    let job = Job { text, passes: Vec::new(), function: "f".to_owned(), stage, disable_undef_input: true };
    StepChecker::new(Driver::default()).handle(job, &|| 0.0)
}

const MULTIPLY: &str = "  %y = mul i32 %x, 2\n  ret i32 %y";
const SHIFT: &str = "  %y = shl i32 %x, 1\n  ret i32 %y";
const WRONG_SHIFT: &str = "  %y = shl i32 %x, 2\n  ret i32 %y";
const SELF_REFERENCE: &str = "  %y = shl i32 %y, 1\n  ret i32 %y";
const SYNTAX_ERROR: &str = "  %y = shiftleft i32 %x, 1\n  ret i32 %y";

#[test]
fn both_compared_steps_run() {
    let mut session = open_log(&create_log(&[MULTIPLY, SHIFT, WRONG_SHIFT]));
    let view = get_view(&mut session, create_run_query("5", 1, 2));
    assert_eq!(list_results(&view), ["Returned `i32 10`", "Returned `i32 20`"]);
    // A dump's offsets are not those of the log in the editor.
    let view = get_view(&mut session, create_run_query("5", 0, 1));
    assert!(view.run.sides[0].notes.iter().map(|note| note.at).eq([None; 2]), "{:?}", view.run.sides[0].notes);
}

#[test]
fn selecting_another_function_restarts_the_run() {
    let other = create_log(&[WRONG_SHIFT]).replace("@f", "@g").replace("on f", "on g");
    let mut session = open_log(&(create_log(&[SHIFT]) + &other));
    for (function, expected) in [("f", "Returned `i32 10`"), ("g", "Returned `i32 20`")] {
        let query = Query { function: Some(function.to_owned()), ..create_run_query("5", 0, 0) };
        assert_eq!(list_results(&get_view(&mut session, query)), [expected]);
    }
}

#[test]
fn a_step_is_checked_against_the_one_before() {
    let log = create_log(&[MULTIPLY, SHIFT, WRONG_SHIFT]);
    assert_eq!([1, 2, 3].map(|step| check_step(&log, step).name()), ["proved", "wrong", "unknown"]);
}

#[test]
fn a_difference_that_omitted_context_may_justify_is_not_wrong() {
    let call = create_log(&["  call void @pure()\n  ret i32 %x", "  ret i32 %x"]);
    let load = "  %p = alloca i32\n  store i32 %x, ptr %p\n  %y = load i32, ptr %p, !range !0\n  ret i32 %y";
    for log in [call, create_log(&[load, "  ret i32 0"])] {
        let verdict = check_step(&log, 1);
        assert!(matches!(&verdict, Verdict::Unknown(reason) if reason.starts_with("the dumps omit")), "{verdict}");
    }
}

#[test]
fn an_invalid_dump_fails_only_its_own_step() {
    for invalid in [SELF_REFERENCE, SYNTAX_ERROR] {
        let log = create_log(&[MULTIPLY, SHIFT, invalid]);
        assert_eq!(check_step(&log, 1).name(), "proved");
        let expected = "The module after `Pass2` is not valid: ";
        assert!(check_step(&log, 2).to_string().starts_with(expected));
        let view = get_view(&mut open_log(&log), create_run_query("5", 1, 2));
        assert!(view.run.refusal.as_ref().is_some_and(|it| it.starts_with(expected)), "{:?}", view.run.refusal);
    }
}

#[test]
fn a_log_of_opt_has_loops_constants_and_a_header() {
    let mut session = open_log(EXAMPLE);
    let window = Some(Window { area: Rect { x: 0.0, y: 0.0, width: 1e4, height: 1e4 }, near: true });
    let query = Query {
        loops: Some(Default::default()),
        overlay: Some(Overlay::Sccp),
        windows: [window; 2],
        ..Query::default()
    };
    let view = get_view(&mut session, query);
    assert_eq!((view.nests.loops.len(), &view.focus.refusal), (1, &None));
    assert!(view.after_picture.legend.as_ref().is_some_and(|legend| legend.rounds.is_some()));
    let header = send(&mut session, Request::Export(Export::Header(1)));
    assert!(matches!(&header, Response::Text(text) if text.contains("sum_positive(")), "{header:?}");
}

#[test]
fn the_threads_of_a_step_are_explored() {
    let log = "*** IR Dump After Pass on main ***\ndefine i32 @main() {\n  unreachable\n}\n";
    let threads = Some(Box::new(ThreadsQuery { slice: 1, ..ThreadsQuery::default() }));
    let view = get_view(&mut open_log(log), Query { threads, ..Query::default() });
    assert!(view.search.summary.starts_with("Fail: "), "{:?}", view.search);
}

#[test]
fn a_text_that_leaves_the_page_says_what_it_lacks() {
    let log = create_log(&[MULTIPLY, SHIFT]);
    let module_log = log.replace("***\n", "***\n; ModuleID = 'm'\n");
    for (log, is_complete) in [(log, false), (module_log, true)] {
        let mut session = open_log(&log);
        get_view(&mut session, Query::default());
        for export in [Export::Module(1), Export::Function(phiddle_protocol::Side::After)] {
            let Response::Text(text) = send(&mut session, Request::Export(export)) else { panic!("expected a text") };
            let comment = String::from_iter(text.lines().take_while(|line| line.starts_with("; ")));
            assert_eq!(comment.contains("!tbaa") && comment.contains("-print-module-scope"), !is_complete, "{text}");
            assert!(text.contains("shl i32 %x, 1"), "{text}");
        }
    }
}

#[test]
fn with_module_scope_a_step_can_be_wrong() {
    let load = "  %p = alloca i32\n  store i32 %x, ptr %p\n  %y = load i32, ptr %p, !noundef !{}\n  ret i32 %y";
    let log = create_log(&[load, "  ret i32 0"]).replace("***\n", "***\n; ModuleID = 'm'\n");
    assert_eq!(check_step(&log, 1).name(), "wrong");
}
