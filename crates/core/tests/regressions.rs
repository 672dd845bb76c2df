//! Pairs, edge clicks, breakpoints, remarks and exports, through the requests of the page.

use phiddle_core::{Driver, Session, StepChecker};
use phiddle_protocol::{
    Abi, Change, Export, Job, Key, Overlay, Pass, Pick, Query, Request, RequestEnvelope, Response, Side, StepRange,
    StepState, View,
};

/// A session in which no graph's pane is visible.
struct Page {
    session: Session,
    view: View,
}

impl Page {
    fn open(text: &str, passes: &[&str], query: Query) -> Self {
        let query = Query { passes: passes.iter().map(|name| Pass::named(name)).collect(), ..query };
        let (mut session, mut view) = (Session::new(Driver::default()), View::default());
        let envelope = RequestEnvelope { changes: vec![Change::Load(text.to_owned())], request: Request::View(query) };
        let Response::View(update) = session.handle(envelope) else { panic!("expected a view") };
        view.apply(*update);
        Self { session, view }
    }

    fn send_request(&mut self, request: Request) -> Response {
        self.session.handle(RequestEnvelope { changes: Vec::new(), request })
    }

    fn export_file(&mut self, export: Export) -> String {
        match self.send_request(Request::Export(export)) {
            Response::Text(text) => text,
            other => panic!("{other:?}"),
        }
    }
}

fn create_caret_query(text: &str, needle: &str) -> Query {
    Query { pick: Some(Pick::Caret(text.find(needle).unwrap() as u32)), ..Query::default() }
}

fn find_key(text: &str, needle: &str) -> Key {
    Page::open(text, &[], create_caret_query(text, needle)).view.selection.key.unwrap()
}

const BRANCHES: &str = "declare void @g(i1)
define void @f(i1 %c) {
entry:
  %bit = add i1 %c, true
  br label %merged
merged:
  br i1 %bit, label %bypassed, label %other
bypassed:
  br label %exit
other:
  call void @g(i1 %c)
  br label %exit
exit:
  call void @g(i1 false)
  ret void
}
";

#[test]
fn a_pair_after_a_helper_is_selected_and_checked_with_any_suffix() {
    for suffix in ["", "_a"] {
        let text = [("helper".to_owned(), 0), (format!("src{suffix}"), 1), (format!("tgt{suffix}"), 2)]
            .map(|(name, result)| format!("define i8 @{name}() {{\n  ret i8 {result}\n}}\n"))
            .concat();
        let view = Page::open(&text, &[], Query { run: Some(Box::default()), ..Query::default() }).view;
        let names = Vec::from_iter(view.steps.iter().map(|step| step.name.clone()));
        assert_eq!(names, [format!("@src{suffix}"), format!("@tgt{suffix}")]);
        let results = Vec::from_iter(view.run.sides.iter().map(|side| &*side.summary));
        assert_eq!(results, ["Returned `i8 1`", "Returned `i8 2`"]);
        let (function, stage) = (format!("src{suffix}"), StepRange { before: 0, after: 1 });
        let job = Job { text: Some(text), passes: Vec::new(), function, stage, disable_undef_input: false };
        assert_eq!(StepChecker::new(Driver::default()).handle(job, &|| 0.0).name(), "wrong");
    }
}

#[test]
fn an_edge_is_weighted_through_merged_and_bypassed_blocks_despite_abi_violations() {
    let mut page = Page::open(BRANCHES, &["simplifycfg"], Query { abi: Some(Abi::I1), ..Query::default() });
    assert!(page.view.summary.errors > 0);
    for (target, weights) in [("exit:", "i32 2000, i32 1}"), ("other:", "i32 1, i32 2000}")] {
        let request = Request::SetLikelyEdge(find_key(BRANCHES, "entry:"), Some(find_key(BRANCHES, target)));
        let response = page.send_request(request);
        let Response::Edits(edits) = response else { panic!("{response:?}") };
        assert!(BRANCHES[..edits[0].range.from as usize].ends_with("label %other"));
        assert!(edits[0].insert.ends_with(weights), "{edits:?}");
    }
}

#[test]
fn a_caret_on_an_operand_is_on_the_line_of_its_user() {
    let selection = Page::open(BRANCHES, &[], create_caret_query(BRANCHES, "%bit, label")).view.selection;
    assert_eq!(selection.key, Some(find_key(BRANCHES, "%bit =")));
    assert_eq!(selection.caret_line, Some(find_key(BRANCHES, "br i1")));
}

#[test]
fn a_poison_result_links_to_its_origin() {
    let text = "define i8 @f() {\n  %a = add nsw i8 127, 1\n  %b = xor i8 %a, 1\n  ret i8 %b\n}\n";
    let view = Page::open(text, &[], Query { run: Some(Box::default()), ..Query::default() }).view;
    let (message, instruction, step) = &view.run.sides[0].findings[0].events[0];
    assert!(message.contains("signed overflow"), "{message}");
    assert_eq!((instruction.trim(), *step), ("%a = add nsw i8 127, 1", 0.0));
}

#[test]
fn a_remark_gives_the_new_number_of_a_block() {
    let text = r#"define i8 @f(i1 %c, i1 %d) {
  br i1 %c, label %1, label %4, !prof !0
1:
  br i1 %d, label %2, label %3, !prof !0
2:
  ret i8 1
3:
  ret i8 2
4:
  ret i8 3
}
!0 = !{!"branch_weights", i32 1, i32 99}
"#;
    let remarks = Page::open(text, &["layout-traces"], Query::default()).view.remarks;
    assert!(remarks.iter().any(|remark| remark.message.contains("`%1` (now `%5`)")), "{remarks:?}");
}

#[test]
fn stripping_only_named_metadata_is_a_change() {
    let text = "define void @main() {\n  ret void\n}\n!llvm.ident = !{!0}\n!0 = !{!\"clang\"}\n";
    let view = Page::open(text, &["strip-metadata"], Query { abi: Some(Abi::Pnacl), ..Query::default() }).view;
    assert_eq!(view.steps[1].state, StepState::Changed);
    let missing_entry = view.problems.iter().find(|problem| problem.message.contains("`@_start`")).unwrap();
    assert!(missing_entry.help.as_ref().unwrap().contains("The pass `internalize`"));
}

#[test]
fn a_loop_with_a_false_guard_is_never_entered() {
    let text = "define void @f() {\nentry:\n  %g = icmp slt i32 10, 5\n  br i1 %g, label %loop, label %exit\nloop:\n\
                %i = phi i32 [ 10, %entry ], [ %n, %loop ]\n  %n = add nsw i32 %i, 1\n  %c = icmp ne i32 %n, 5\n\
                br i1 %c, label %loop, label %exit\nexit:\n  ret void\n}\n";
    let view = Page::open(text, &[], Query { loops: Some(Default::default()), ..Query::default() }).view;
    assert_eq!(view.nests.loops[0].count(), "never entered");
}

#[test]
fn hidden_graphs_are_exported_marked_clean_or_together() {
    let mut page = Page::open(BRANCHES, &["simplifycfg"], Query { traces: true, ..Query::default() });
    let (side, dark) = (Side::Before, false);
    let [marked, clean, both] =
        [Export::Svg { side, dark }, Export::CleanSvg { side, dark }, Export::ComparisonSvg { dark }]
            .map(|export| page.export_file(export));
    for class in ["class=\"block removed", "class=\"band"] {
        assert!(marked.contains(class) && !clean.contains(class), "{class}");
    }
    assert_eq!([&clean, &both].map(|svg| svg.matches("<g class=\"block").count()), [5, 8]);

    let mut page = Page::open(BRANCHES, &[], Query { hides_instructions: true, ..Query::default() });
    assert!(!page.export_file(Export::CleanSvg { side, dark }).contains("<g class=\"line"));
}

#[test]
fn a_diff_is_exported_as_text_and_as_an_image() {
    let text = "define i8 @\"<f>\"(i8 %x) {\n  %dead = add i8 %x, 1\n  ret i8 %x\n}\n";
    let mut page = Page::open(text, &["dce"], Query::default());
    let expected = "--- before\n+++ after\n@@ -1,4 +1,3 @@\n define i8 @\"<f>\"(i8 %x) {\n-  %dead = add i8 %x, 1\n   ret i8 %x\n }\n";
    assert_eq!(page.export_file(Export::Diff), expected);
    let svg = page.export_file(Export::DiffSvg { dark: false });
    assert_eq!((svg.matches("class=\"line removed").count(), svg.contains("<f>")), (1, false));
}

#[test]
fn dot_carries_every_overlay() {
    let text = "define i8 @f(i8 %x) {\nentry:\n  %one = add i8 0, 1\n  br label %loop\nloop:\n\
                %c = icmp eq i8 %x, %one\n  br i1 %c, label %loop, label %exit\nexit:\n  ret i8 %x\n}\n";
    let export_dot = |overlay| {
        let query = Query { overlay, ..create_caret_query(text, "loop:") };
        Page::open(text, &[], query).export_file(Export::Dot(Side::Before))
    };
    for overlay in Overlay::ALL {
        assert_ne!(export_dot(Some(overlay)), export_dot(None), "{overlay:?}");
    }
    assert!(export_dot(Some(Overlay::Sccp)).contains("; = "));
    assert!(export_dot(Some(Overlay::DefUse)).contains("b0 -> b1 [label=\"%one\""));
}
