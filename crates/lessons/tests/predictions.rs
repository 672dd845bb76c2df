//! Prediction questions agree with the definitions of their analyses.

use phiddle_lessons::{ParsedLesson, grade_prediction};
use phiddle_protocol::{Pass, Question};
use proptest::prelude::*;

const LOOP: &str = "; é
define i32 @f(i32 %n, i32 %k, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i32 %k, %k
  %unused = add i32 %i, 7
  %next = add i32 %i, %square
  store i32 %i, ptr %p
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}
";

fn read_lesson(text: &str, setup: &str, goals: &str) -> Result<ParsedLesson, String> {
    ParsedLesson::new(&format!("```llvm start\n{text}```\n```setup\n{setup}\n```\n```goals\n{goals}\n```"))
}

fn read_question(text: &str, setup: &str, goals: &str) -> Result<Question, String> {
    Ok(read_lesson(text, setup, goals)?.lesson().steps.remove(0).question.unwrap())
}

fn list_solution(question: &Question) -> Vec<String> {
    question.candidates.iter().filter(|it| it.is_expected).map(|it| it.name.clone()).collect()
}

/// Each block's successors, and whether it stores to `%v`. Block 0 is the entry, and every block loads `%v` first.
struct Graph(Vec<(Vec<usize>, bool)>);

impl Graph {
    fn format_ir(&self) -> String {
        let mut text = "define void @f(i1 %c) {\n".to_owned();
        for (index, (successors, has_store)) in self.0.iter().enumerate() {
            text += &format!("b{index}:\n{}", if index == 0 { "  %v = alloca i32\n" } else { "" });
            text += &format!("  %l{index} = load i32, ptr %v\n  call void @use(i32 %l{index})\n");
            if *has_store || index == 0 {
                text += &format!("  store i32 {index}, ptr %v\n");
            }
            text += &match successors[..] {
                [first, second] => format!("  br i1 %c, label %b{first}, label %b{second}\n"),
                [only] => format!("  br label %b{only}\n"),
                _ => "  ret void\n".to_owned(),
            };
        }
        text + "}\ndeclare void @use(i32)\n"
    }

    /// Whether a path leads from `start` to `target` without a block of `avoided`.
    fn has_path(&self, start: usize, target: usize, avoided: &[usize]) -> bool {
        let (mut pending, mut visited) = (vec![start], avoided.to_vec());
        while let Some(block) = pending.pop() {
            if !visited.contains(&block) {
                visited.push(block);
                pending.extend(&self.0[block].0);
            }
        }
        visited[avoided.len()..].contains(&target)
    }

    fn list_blocks(&self, predicate: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.0.len()).filter(|&block| self.has_path(0, block, &[]) && predicate(block)).collect()
    }

    fn dominates(&self, dominator: usize, block: usize) -> bool {
        !self.has_path(0, block, &[dominator])
    }

    /// Minimal SSA places a phi where no single block decides the definition: no other block, or store, cuts the
    /// block off from all the stores.
    fn needs_phi(&self, block: usize) -> bool {
        let stores = self.list_blocks(|it| it == 0 || self.0[it].1);
        let is_cut_by = |cut: usize| {
            let avoided: Vec<_> = stores.iter().copied().chain([cut]).collect();
            stores.iter().filter(|&&store| store != cut || cut == block).all(|&store| {
                let avoided: Vec<_> = avoided.iter().copied().filter(|&it| it != block).collect();
                self.0[store].0.iter().all(|&successor| !self.has_path(successor, block, &avoided))
            })
        };
        block != 0 && !self.list_blocks(|it| it != block).into_iter().any(is_cut_by)
    }
}

fn generate_graph() -> impl Strategy<Value = Graph> {
    let generate_block = |count| (prop::collection::vec(1..count, 1..3), any::<bool>());
    (2..8usize).prop_flat_map(move |count| prop::collection::vec(generate_block(count), count)).prop_map(Graph)
}

impl std::fmt::Debug for Graph {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.format_ir())
    }
}

proptest! {
    #[test]
    fn block_questions_agree_with_path_search(graph in generate_graph()) {
        let text = graph.format_ir();
        let solve = |goal: String| read_question(&text, "", &goal).ok().map(|question| list_solution(&question));
        let format_names = |blocks: Vec<usize>| Some(Vec::from_iter(blocks.iter().map(|it| format!("%b{it}"))));
        for subject in graph.list_blocks(|_| true) {
            let dominated = graph.list_blocks(|block| graph.dominates(subject, block));
            prop_assert_eq!(solve(format!("predict dominated %b{subject}")), format_names(dominated.clone()));

            let latches: Vec<_> = dominated.into_iter().filter(|&it| graph.0[it].0.contains(&subject)).collect();
            let reaches_latch = |block| latches.iter().any(|&latch| graph.has_path(block, latch, &[subject]));
            let members = format_names(graph.list_blocks(|block| block == subject || reaches_latch(block)));
            prop_assert_eq!(solve(format!("predict loop %b{subject}")), members.filter(|_| !latches.is_empty()));

            let live = solve(format!("predict live-in %b{subject}")).unwrap();
            let reaches_use = (0..graph.0.len()).any(|it| graph.0[it].0.len() == 2 && graph.has_path(subject, it, &[]));
            let expected = [("%c", reaches_use), ("%v", subject != 0)];
            prop_assert_eq!(live, Vec::from_iter(expected.iter().filter(|it| it.1).map(|it| it.0)));
        }
        prop_assert_eq!(solve("predict phi %v".into()), format_names(graph.list_blocks(|it| graph.needs_phi(it))));
    }
}

#[test]
fn instruction_and_value_questions_have_the_expected_solutions() {
    for (setup, goal, expected) in [
        ("passes: dce", "predict removed", &["%unused"][..]),
        ("passes: licm", "predict hoisted", &["%square"]),
        ("passes: dce", "predict hoisted", &[]),
        ("", "predict live-in loop", &["%n", "%k", "%p"]),
        ("", "predict live-in %done", &["%next"]),
    ] {
        assert_eq!(list_solution(&read_question(LOOP, setup, goal).unwrap()), expected, "{goal}");
    }
}

#[test]
fn the_site_lessons_have_the_expected_solutions() {
    for (markdown, expected) in [
        (include_str!("../../../www/lessons/03-dominance.md"), &["%body", "%latch", "%found"][..]),
        (include_str!("../../../www/lessons/04-ssa.md"), &["%loop", "%latch"]),
        (include_str!("../../../www/lessons/05-cleaning-up.md"), &["%square", "%cube", "%loaded"]),
    ] {
        let question = ParsedLesson::new(markdown).unwrap().lesson().steps.remove(3).question.unwrap();
        assert_eq!(list_solution(&question), expected);
    }
}

#[test]
fn settings_that_reveal_the_solution_are_withheld() {
    let lesson = read_lesson(LOOP, "passes: licm\nshow: loops\nloops", "predict loop %loop").unwrap();
    let start = lesson.playground();
    assert_eq!((start.passes, start.overlay, start.loops), (Vec::new(), None, None));
    let question = lesson.lesson().steps.remove(0).question.unwrap();
    assert_eq!((question.passes, question.overlay.as_deref()), (vec![Pass::named("licm")], Some("loops")));
    let (range, units) = (question.candidates[2].range, Vec::from_iter(LOOP.encode_utf16()));
    assert_eq!(String::from_utf16_lossy(&units[range.from as usize..range.to as usize]), "done:\n  ret i32 %next");
}

#[test]
fn grading_reports_right_wrong_and_missed_picks() {
    let question = read_question(LOOP, "", "predict dominated %loop").unwrap();
    let rows = grade_prediction(&question, "%entry, loop\n").unwrap();
    let rows = Vec::from_iter(rows.iter().map(|(sentence, grade)| (sentence.as_str(), grade.is_met())));
    assert_eq!(rows, [("`%entry` is wrong", false), ("`%loop` is right", true), ("`%done` is missed", false)]);
    assert!(grade_prediction(&question, "%exit").unwrap_err().starts_with("`%exit` is not a candidate"));

    let question = read_question(LOOP, "passes: dce", "predict removed").unwrap();
    assert_eq!(grade_prediction(&question, "%loop:5").unwrap()[1].0, "`store i32 %i, ptr %p` is wrong");
}

#[test]
fn invalid_questions_name_their_cause() {
    for (setup, goals, expected) in [
        ("", "predict dominated %lopo", "no block `%lopo`; did you mean `%loop`?"),
        ("", "predict loop %done", "`%done` is not the header"),
        ("", "predict phi %i", "no `alloca` `%i`"),
        ("", "predict removed", "the step has none"),
        ("", "predict", "is not a question"),
        ("", "predict loop %loop\nrefines", "the only goal"),
        ("function: g", "predict loop %loop", "no function `@g`"),
    ] {
        let error = read_question(LOOP, setup, goals).unwrap_err();
        assert!(error.contains(expected), "{goals}: {error}");
    }
    assert!(read_question("define", "", "predict loop %loop").unwrap_err().contains("needs valid IR"));
}

#[test]
fn loop_goals_count_only_inside_their_loops() {
    for (goal, expected) in [
        ("no ret in loops", ""),
        ("no mul in loops", "it has 1 `mul` instruction inside loops"),
        ("output: no mul in loop %loop", ""),
        ("at most 6 instructions in loop loop", "it has 7 instructions inside the loop with the header `%loop`"),
        ("at least 2 blocks in loops", "it has 1 block inside loops"),
        ("no mul in loop %done", "it has no loop with the header `%done`"),
    ] {
        let grades = read_lesson(LOOP, "", goal).unwrap().grade(0, LOOP, &[Pass::named("licm")], None);
        assert_eq!((grades[1].is_met(), grades[1].words().1), (expected.is_empty(), expected), "{goal}");
    }
    for (goals, is_valid) in [
        ("no mul in loop %done", false),
        ("no mul in loops\nat least 1 mul in loop %loop", false),
        ("no mul\nat least 1 mul in loops", false),
        ("no mul in loops\nat least 1 mul", true),
    ] {
        assert_eq!(read_lesson(LOOP, "", goals).unwrap().validate_goals().is_ok(), is_valid, "{goals}");
    }
}

#[test]
fn appended_views_become_steps() {
    let setup =
        "passes: licm,dce\nshow: loops\nlayout: graph\ninstructions: shown\ncompare: 1, 2\nrun: 1, 2, null\ncheck";
    let view = read_lesson(LOOP, setup, "").unwrap().lesson().steps.remove(0).start;
    for notes in ["", "# Title", "Title\n=====\n\nText.\n\n### Hint\n\nMore.", "# Title\n\n## Task\n\n## Rules\n"] {
        let notes = ParsedLesson::append_step(notes, "", &view).unwrap();
        let notes = ParsedLesson::append_step(&notes, "predict hoisted", &view).unwrap();
        let steps = ParsedLesson::exercise(&notes, "refines", &view).unwrap().lesson().steps;
        assert_eq!((steps.len(), &steps[0].start, &*steps[2].title), (3, &view, "Step 3"), "{notes}");
        assert!(!steps[0].is_graded() && steps[1].question.is_some() && steps[2].goals.len() == 2, "{notes}");
    }
}
