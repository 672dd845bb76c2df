//! The core as the page sees it: requests in, views out.

use phiddle_core::{Driver, Session, StepChecker};
use phiddle_protocol::{
    Abi, Change, Edit, Export, Job, Key, Mark, Overlay, Pass, Pick, Query, Range, Rect, Request, RequestEnvelope,
    Response, Row, Side, StepRange, StepState, View, Window,
};
use proptest::prelude::*;

const TOUR: &str = include_str!("../../../www/examples/tour.ll");

/// Stands in for the page.
struct Page {
    session: Session,
    text: String,
    query: Query,
    view: View,
}

impl Page {
    fn open(text: &str, passes: &[&str]) -> Self {
        let window = Some(Window { area: Rect { x: 0.0, y: 0.0, width: 1e4, height: 1e5 }, near: true });
        let passes = passes.iter().map(|name| Pass::named(name)).collect();
        let query =
            Query { passes, rows: Range { from: 0, to: 500 }, windows: [window; 2], sources: true, ..Query::default() };
        let mut page =
            Self { session: Session::new(Driver::default()), text: text.to_owned(), query, view: View::default() };
        page.refresh(vec![Change::Load(text.to_owned())]);
        page
    }

    fn refresh(&mut self, changes: Vec<Change>) {
        let Response::View(update) =
            self.session.handle(RequestEnvelope { changes, request: Request::View(self.query.clone()) })
        else {
            panic!("a query is answered by a view");
        };
        self.view.apply(*update);
    }

    fn ask(&mut self, ask: Request) -> Response {
        self.session.handle(RequestEnvelope { changes: Vec::new(), request: ask })
    }

    fn export(&mut self, export: Export) -> String {
        match self.ask(Request::Export(export)) {
            Response::Text(text) => text,
            other => panic!("{other:?}"),
        }
    }

    fn offset(&self, needle: &str) -> u32 {
        self.text[..self.text.find(needle).unwrap()].encode_utf16().count() as u32
    }

    fn replace(&mut self, old: &str, new: &str) {
        let from = self.offset(old);
        let edit = Edit { range: Range { from, to: from + old.encode_utf16().count() as u32 }, insert: new.to_owned() };
        self.text = self.text.replacen(old, new, 1);
        self.refresh(vec![Change::Edit(vec![edit])]);
    }

    /// The lines of one side that are marked, each after its sign.
    fn marked(&self, side: Side) -> Vec<String> {
        let source: Vec<&str> = self.view.sources.0[side as usize].lines().collect();
        let cells = self.view.diff.rows.iter().filter_map(|row| match row {
            Row::Lines(cells) => cells[side as usize].as_ref().filter(|cell| cell.mark != Mark::Same),
            Row::Fold { .. } => None,
        });
        cells.map(|cell| format!("{} {}", cell.mark.sign(), source[cell.line as usize].trim())).collect()
    }
}

fn log(before: &str, after: &str) -> Page {
    Page::open(&format!("*** IR Dump At Start ***\n{before}\n*** IR Dump After SomePass on f ***\n{after}\n"), &[])
}

#[test]
fn violations_are_counted_and_marked_at_every_step() {
    let text = "define i32 @_start(i32 %x) nounwind {
  %bit = trunc i32 %x to i1
  %sum = add i1 %bit, true
  %dead = add nsw i32 %x, 1
  %wide = zext i1 %sum to i32
  ret i32 %wide
}";
    let mut page = Page::open(text, &["promote-i1", "dce"]);
    assert!(page.view.summary.violations.is_empty());
    (page.query.abi, page.query.stage) = (Some(Abi::Pnacl), Some(StepRange { before: 1, after: 2 }));
    page.refresh(Vec::new());
    assert_eq!(page.view.summary.violations, [3, 2, 1]);
    let said = |page: &Page, side: usize| -> Vec<String> {
        let cell = |row: &Row| if let Row::Lines(cells) = row { cells[side].clone() } else { None };
        page.view
            .diff
            .rows
            .iter()
            .filter_map(cell)
            .filter_map(|it| Some(it.violations.split('`').nth(1)?.into()))
            .collect()
    };
    assert_eq!((said(&page, 0), said(&page, 1)), (vec!["nounwind".into(), "nsw".into()], vec!["nounwind".into()]));
    let marks = |page: &mut Page, side| page.export(Export::Svg { side, dark: false }).matches("line faulty").count();
    assert_eq!(Side::BOTH.map(|side| marks(&mut page, side)), [1, 0]);
    page.replace("nsw ", "");
    assert_eq!(page.view.summary.violations, [2, 1, 1]);
    assert!(page.export(Export::Header(2)).contains("int32_t _start(int32_t);"));
}

#[test]
fn any_two_steps_are_compared() {
    let mut page = Page::open(TOUR, &["promote-i1", "invert-branches"]);
    assert_eq!(*page.view.diff.counts, [(Mark::Added, 1), (Mark::Changed, 3)]);
    page.query.stage = Some(StepRange { before: 1, after: 2 });
    page.refresh(Vec::new());
    assert_eq!(page.marked(Side::After), ["~ %more = icmp eq i32 %b, 0", "~ br i1 %more, label %done, label %step"]);
    assert_eq!(page.view.remarks.len(), 1);
}

#[test]
fn renumbering_is_no_change() {
    let page = log(
        "define i32 @f(i32 %0) {\n  %2 = add i32 %0, 0\n  %3 = mul i32 %0, 7\n  ret i32 %3, !x !4\n}",
        "define i32 @f(i32 %0) {\n  %2 = mul i32 %0, 7\n  ret i32 %2, !x !9\n}",
    );
    assert_eq!(page.marked(Side::Before), ["\u{2212} %2 = add i32 %0, 0"]);
    assert_eq!(page.marked(Side::After), [""; 0]);
}

#[test]
fn hoisted_code_shows_as_moved() {
    let function = |entry: &str, body: &str| {
        format!("define i32 @f(i32 %x) {{\nentry:\n{entry}  br label %loop\nloop:\n{body}  br label %loop\n}}")
    };
    let square = "  %square = mul i32 %x, %x\n";
    assert_eq!(
        log(&function("", square), &function(square, "")).marked(Side::After),
        ["\u{2195} %square = mul i32 %x, %x"]
    );
}

#[test]
fn long_unchanged_stretches_fold_and_open() {
    let filler = "  store i32 0, ptr %p\n".repeat(30);
    let mut page = Page::open(
        &format!("define void @f(ptr %p) {{\n{filler}  store i1 0, ptr %p\n  ret void\n}}"),
        &["promote-i1"],
    );
    let Row::Fold { id, lines: 27 } = page.view.diff.rows[1] else { panic!("{:?}", page.view.diff.rows[1]) };
    page.query.diff.opened.push(id);
    page.refresh(Vec::new());
    assert_eq!(page.view.diff.total, 34);
}

#[test]
fn an_error_keeps_the_last_result_and_is_drawn() {
    let mut page = Page::open(TOUR, &["promote-i1"]);
    page.replace("ret i32 %a", "ret i32 %rest");
    assert_eq!(page.view.problems[0].code, "dominance");
    assert!(page.view.summary.halted.is_some() && page.view.sources.0[1].contains("store i8"));
    assert!(page.view.before_picture.caption.as_ref().unwrap().contains("`entry` → `loop` → `done`"));
    assert!(matches!(page.ask(Request::Export(Export::Module(1))), Response::Error(_)));
}

#[test]
fn a_phi_error_marks_the_edge_even_if_there_is_none() {
    let mut page = Page::open(&TOUR.replace("[ %b, %step ]", "[ %b, %step ], [ 0, %done ]"), &[]);
    assert!(page.export(Export::Svg { side: Side::Before, dark: false }).contains("no such edge"));
}

#[test]
fn the_abi_reports_but_lets_the_passes_run() {
    let mut page = Page::open(TOUR, &["promote-i1"]);
    page.query.abi = Some(Abi::I1);
    page.refresh(Vec::new());
    assert_eq!((page.view.summary.errors, page.view.steps[1].state), (1, StepState::Changed));
}

#[test]
fn an_unknown_pass_from_a_link_fails_its_step() {
    let page = Page::open(TOUR, &["promote-i1", "from-the-future"]);
    assert_eq!(page.view.steps[2].state, StepState::Failed);
    assert!(page.view.summary.halted.as_ref().unwrap().contains("from-the-future"));
}

#[test]
fn the_caret_selects_across_wide_characters() {
    let mut page = Page::open(&format!("; 😀 é\ndefine void @first() {{\n  ret void\n}}\n{TOUR}"), &[]);
    page.query.pick = Some(Pick::Caret(page.offset("%rest,") + 1));
    page.refresh(Vec::new());
    assert_eq!(page.view.summary.function.as_deref(), Some("gcd"));
    let range = |from| Range { from, to: from + 5 };
    assert_eq!(page.view.selection.definition, Some(range(page.offset("%rest ="))));
    assert_eq!(page.view.selection.uses, [range(page.offset("%rest,"))]);
}

#[test]
fn the_caret_on_a_global_lights_its_uses() {
    let mut page = Page::open("@g = global i8 0\n@p = global ptr @g\ndefine ptr @f() {\n  ret ptr @g\n}", &[]);
    page.query.pick = Some(Pick::Caret(page.offset("g\n}")));
    page.refresh(Vec::new());
    assert_eq!((page.view.selection.definition, page.view.selection.uses.len()), (Some(Range { from: 0, to: 2 }), 2));
}

#[test]
fn the_examples_show_what_they_promise() {
    let both = ["promote-i1", "invert-branches"];
    for text in [
        include_str!("../../../www/examples/flags.ll"),
        include_str!("../../../www/examples/machine.ll"),
        include_str!("../../../www/examples/nan.ll"),
        include_str!("../../../www/examples/search.ll"),
    ] {
        let view = Page::open(text, &both).view;
        assert!(view.problems.is_empty() && !view.diff.counts.is_empty(), "{text}");
    }
}

#[test]
fn the_function_list_marks_what_changes() {
    let mut page = Page::open(&format!("define void @_Z4idlev() {{\n  ret void\n}}\n{TOUR}"), &["promote-i1"]);
    let Response::Functions(functions) = page.ask(Request::Functions) else { panic!("no list") };
    let rows: Vec<_> = functions.iter().map(|function| (function.demangled.as_deref(), function.changed)).collect();
    assert_eq!(rows, [(Some("idle()"), false), (None, true)]);
}

#[test]
fn names_stay_text_in_every_format() {
    let mut page = Page::open("define void @\"<x>\"() {\n\"</text><y>&\\22\\5C\\01\":\n  ret void\n}", &[]);
    let svg = page.export(Export::Svg { side: Side::After, dark: true });
    assert!(!svg.contains("<x>") && !svg.contains("<y>") && !svg.contains('\x01') && !svg.contains("var("));
    assert!(page.export(Export::Dot(Side::After)).contains(r#"label="</text><y>&amp;\"\\ :\l"#));
    assert!(!format!("{:?}", page.view.diff).contains("<y>"));
}

#[test]
fn an_unchanged_query_sends_nothing_again() {
    let mut page = Page::open(TOUR, &["promote-i1"]);
    assert_eq!(page.ask(Request::View(page.query.clone())), Response::View(Box::default()));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn edits_give_what_opening_the_result_would(
        edits in prop::collection::vec((0..TOUR.len() - 60, 0..12usize, r#"|%a|\n|x:|\}|;|"|br label %done\n|ret|é"#), 1..5),
    ) {
        let mut page = Page::open(TOUR, &["promote-i1", "invert-branches"]);
        let mut units: Vec<char> = TOUR.chars().collect();
        for batch in edits.chunks(2) {
            let changes = batch.iter().map(|(from, length, insert)| {
                units.splice(*from..from + length, insert.chars());
                let range = Range { from: *from as u32, to: (from + length) as u32 };
                Change::Edit(vec![Edit { range, insert: insert.clone() }])
            });
            page.query.pick = Some(Pick::Caret(batch[0].0 as u32));
            page.refresh(changes.collect());
        }
        let mut fresh = Page::open(&String::from_iter(units), &["promote-i1", "invert-branches"]);
        fresh.query = page.query.clone();
        fresh.refresh(Vec::new());
        prop_assert_eq!(page.view.problems, fresh.view.problems);
        prop_assert_eq!(page.view.before_picture, fresh.view.before_picture);
        prop_assert_eq!(page.view.steps, fresh.view.steps);
    }
}

#[test]
fn every_overlay_bears_any_missing_line_and_any_selection() {
    for lost in TOUR.lines() {
        let mut page = Page::open(TOUR, &["sccp", "promote-i1"]);
        page.replace(lost, "");
        let plain = page.view.before_picture.clone();
        assert!(plain.legend.is_none());
        for overlay in Overlay::ALL {
            for number in [0, 1, 2, 3, 9, u32::MAX] {
                (page.query.overlay, page.query.round) = (Some(overlay), Some(number));
                for key in [Key::Block(number), Key::Inst(number), Key::Argument(number)] {
                    page.query.pick = Some(Pick::Key(key));
                    page.refresh(Vec::new());
                    assert_eq!(page.view.before_picture.legend.is_some(), page.view.summary.function.is_some());
                }
            }
        }
        (page.query.overlay, page.query.pick) = (None, None);
        page.refresh(Vec::new());
        assert_eq!(page.view.before_picture, plain);
    }
}

fn verdict(text: &str, passes: &[&str], function: &str, [before, after]: [u32; 2]) -> &'static str {
    let (text, passes) = (Some(text.to_owned()), passes.iter().map(|name| Pass::named(name)).collect());
    let job = Job {
        text,
        passes,
        function: function.to_owned(),
        stage: StepRange { before, after },
        disable_undef_input: false,
    };
    StepChecker::new(Driver::default()).handle(job, &|| 0.0).name()
}

#[test]
fn a_pair_is_compared_wherever_the_caret_is() {
    let text = include_str!("../../../www/examples/negation.ll");
    let mut page = Page::open(text, &[]);
    page.query.pick = Some(Pick::Caret(page.offset("fcmp oge")));
    page.refresh(Vec::new());
    assert_eq!(page.view.steps.iter().map(|step| &*step.name).collect::<Vec<_>>(), ["@src", "@tgt"]);
    assert!(page.view.sources.0[0].contains("olt") && page.view.sources.0[1].contains("oge"));
    assert_eq!(page.view.selection.definition.unwrap().from, page.offset("%result = fcmp"));
    assert_eq!(verdict(text, &[], "src", [0, 1]), "wrong");
    assert_eq!(verdict(&text.replace("oge", "uge"), &[], "src", [0, 1]), "proved");
    assert_eq!(verdict(text, &[], "src", [0, 0]), "proved");
    assert_eq!(verdict(text, &[], "absent", [0, 1]), "unknown");
}

#[test]
fn the_result_of_the_passes_becomes_a_rewrite() {
    let passes = ["invert-branches"];
    let text = format!("{}@user = global ptr @at_most\n", include_str!("../../../www/examples/nan.ll"))
        .replace("at_most", "\"a b\"");
    let mut page = Page::open(&text, &passes);
    let Response::Edits(edits) = page.ask(Request::MakePair) else { panic!("it is refused") };
    page.refresh(vec![Change::Edit(edits)]);
    assert!(page.view.summary.pair && page.view.problems.is_empty());
    let text = page.export(Export::Module(0));
    assert!(text.starts_with("; With a NaN") && text.contains("global ptr @src"), "{text}");
    assert_eq!(verdict(&text, &passes, "src", [0, 2]), "proved");

    page.query.stage = Some(StepRange { before: 1, after: 2 });
    page.refresh(Vec::new());
    assert_eq!(page.view.diff.counts, [(Mark::Changed, 1)], "only the name differs");
    assert!(matches!(page.ask(Request::MakePair), Response::Error(why) if why.contains("taken")));
}

#[test]
fn a_rewrite_has_the_analyses_and_the_run_of_the_step_that_it_copies() {
    let mut page = Page::open(include_str!("../../../www/examples/unoptimised.ll"), &["mem2reg", "simplifycfg"]);
    let Response::Edits(edits) = page.ask(Request::MakePair) else { panic!("it is refused") };
    page.refresh(vec![Change::Edit(edits)]);
    page.query.stage = Some(StepRange { before: 2, after: 3 });
    page.query.loops = Some(Default::default());
    for overlay in Overlay::ALL {
        page.query.overlay = Some(overlay);
        page.refresh(Vec::new());
        assert_eq!(page.view.before_picture.legend, page.view.after_picture.legend, "{overlay:?}");
    }
    assert!(!page.view.nests.accesses.is_empty());
    page.query.run = Some(Box::default());
    page.refresh(Vec::new());
    let [before, after] = [0, 1].map(|side| &page.view.run.sides[side]);
    assert_eq!((&before.summary, &before.heat), (&after.summary, &after.heat));
    assert_eq!([&*before.stack[0].0.function, &after.stack[0].0.function], ["src", "tgt"]);
}

fn shared(page: &mut Page, is_cut: bool) -> phiddle_protocol::Playground {
    match page.ask(Request::Share { is_cut }) {
        Response::Text(fragment) => phiddle_core::link::decode(&fragment).unwrap(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_link_holds_the_definition_of_what_is_selected() {
    let text = "define i8 @f(i8 %a) {\n  %b = add i8 %a, 1\n  ret i8 %b\n}\n";
    let mut page = Page::open(text, &[]);
    for (caret, selection) in [(text.rfind("%b").unwrap() as u32, text.find("%b")), (u32::MAX, None)] {
        page.query.pick = Some(Pick::Caret(caret));
        page.refresh(Vec::new());
        assert_eq!(shared(&mut page, false).selection, selection.map(|at| at as u32));
    }
}

#[test]
fn a_cut_link_holds_one_function_and_what_it_reaches() {
    let text = "@inner = global i8 1\n@outer = global ptr @inner\n@spare = global i8 2\n\
                define void @kept() {\n  call void @callee(ptr @outer), !note !0\n  ret void\n}\n\
                define internal void @callee(ptr %p) {\n  store ptr @spare, ptr %p, !note !1\n  ret void\n}\n\
                define void @other() {\n  ret void\n}\n!0 = !{!\"wanted\"}\n!1 = !{!\"spare\"}\n";
    let mut page = Page::open(text, &[]);
    page.query.function = Some("kept".to_owned());
    page.refresh(Vec::new());
    let cut = shared(&mut page, true).text;
    for part in ["define void @kept", "declare void @callee", "@inner = global i8 1", "wanted"] {
        assert!(cut.contains(part), "{part} is not in {cut}");
    }
    assert!(!cut.contains("spare") && !cut.contains("@other"), "{cut}");
    assert_eq!(shared(&mut page, false).text, text);
    assert!(matches!(
        Page::open("define void @f() {\n}", &[]).ask(Request::Share { is_cut: true }),
        Response::Error(_)
    ));
}

#[test]
fn a_text_that_is_completed_with_guesses_says_so() {
    for (text, is_guessed) in [("call void @missing()", true), ("$ cat f.ll\ndefine void @f() {\nret void\n}", false)] {
        let mut page = Page::open(text, &[]);
        let Response::Repair(repair) = page.ask(Request::Repair) else { panic!("a repair is answered by its edits") };
        page.refresh(vec![Change::Edit(repair.edits)]);
        assert_eq!((page.view.summary.errors, page.view.summary.guessed), (0, is_guessed), "{text}");
    }
}

/// Selects each value and block in turn, and opens its link in a new page.
#[test]
fn a_link_restores_every_selection() {
    let module = "; é\ndefine void @other() {\n  ret void\n}\ndefine i8 @f(i8, i1 %c) {\n  %v = alloca i8\n  \
                  store i8 %0, ptr %v\n  br i1 %c, label %set, label %end\nset: store i8 1, ptr %v br label %end\n\
                  end:\n  %r = load i8, ptr %v\n  ret i8 %r\n}\n";
    let pair =
        "define i8 @src(i8 %x) {\n  ret i8 %x\n}\ndefine i8 @tgt(i8 %x) {\n  %y = freeze i8 %x\n  ret i8 %y\n}\n";
    for (text, function, expected_count) in [(module, "f", 13), (pair, "src", 4)] {
        let mut page = Page::open(text, &["mem2reg"]);
        page.query.function = Some(function.to_owned());
        let mut selected_count = 0;
        for key in
            (0..20).chain([u32::MAX]).flat_map(|index| [Key::Argument(index), Key::Inst(index), Key::Block(index)])
        {
            page.query.pick = Some(Pick::Key(key));
            page.refresh(Vec::new());
            selected_count += usize::from(page.view.selection.key.is_some());
            for is_cut in [false, true] {
                let Response::Text(fragment) = page.ask(Request::Share { is_cut }) else { panic!("no link for {key}") };
                let playground = phiddle_core::link::decode(&fragment).unwrap();
                let mut opened = Page::open(&playground.text, &["mem2reg"]);
                let linked_key = playground.selection_key.as_deref().and_then(Key::parse);
                opened.query.pick = linked_key.map(Pick::Key).or(playground.selection.map(Pick::Caret));
                opened.query.function = playground.function;
                opened.refresh(Vec::new());
                let [actual, expected] = [&opened, &page].map(|it| &it.view.selection);
                assert_eq!((&actual.description, actual.row), (&expected.description, expected.row), "{key}");
                // The editor scrolls to the definition, so that must be inside the function.
                let header_offset = opened.offset(&format!("define i8 @{function}"));
                assert!(actual.definition.is_none_or(|range| range.from >= header_offset), "{key}");
            }
        }
        assert_eq!(selected_count, expected_count);
    }
}

#[test]
fn lessons_take_the_settings_of_the_page() {
    let mut page = Page::open("define float @f() {\n  ret float 0.1\n}\n", &[]);
    (page.query.llvm, page.query.disable_undef_input) = (Some(22), true);
    page.refresh(Vec::new());
    let Response::Playground(exercise) = page.ask(Request::WriteExercise(String::new(), "verifies".into())) else {
        panic!("the exercise was refused");
    };
    assert_eq!((exercise.llvm, exercise.disable_undef_input), (Some(22), true));
    let study = phiddle_protocol::LessonState { markdown: "```goals\nverifies\n```".into(), ..Default::default() };
    let Response::Grades(grades) = page.ask(Request::Grade(study, Vec::new())) else { panic!("no grades") };
    assert!(grades[0].words().1.starts_with("line 2: "), "{grades:?}");
}
