//! How Markdown is cut into a title, steps, notes and hints, in the exercise form and in files.

use phiddle_lessons::ParsedLesson;
use phiddle_protocol::{Lesson, LessonStep, Playground};
use proptest::prelude::*;

const IR: &str = "define void @f() {\n  ret void\n}\n";

fn try_form(notes: &str) -> Result<ParsedLesson, String> {
    ParsedLesson::exercise(notes, "refines", &Playground { text: IR.to_owned(), ..Playground::default() })
}

/// The lesson that a link to the form's exercise opens.
fn submit_form(notes: &str) -> Lesson {
    read_file(&try_form(notes).unwrap().playground().lesson.unwrap().markdown)
}

fn read_file(markdown: &str) -> Lesson {
    ParsedLesson::new(markdown).unwrap().lesson()
}

/// The notes and then each hint, with runs of white space collapsed.
fn get_texts(step: &LessonStep) -> Vec<String> {
    let collapse = |text: &String| Vec::from_iter(text.split_whitespace()).join(" ");
    [&step.notes].into_iter().chain(&step.hints).map(collapse).collect()
}

fn get_step_titles(lesson: &Lesson) -> Vec<&str> {
    lesson.steps.iter().map(|step| step.title.as_str()).collect()
}

#[test]
fn the_form_makes_one_step_of_ordinary_notes() {
    let rows: &[(&str, &str, &[&str])] = &[
        ("# T\nIntro\n## Task\nA\n## Rules\nB", "T", &["Intro ## Task A ## Rules B"]),
        ("# T #\n## Task\nA\n### Hint 1\nB\n### Hint 2: shifts\nC", "T", &["## Task A", "B", "#### shifts C"]),
        ("My\ntitle\n===\n\nTask\n---\nA\n\nHint\n----\nB", "My title", &["Task --- A", "B"]),
        ("A\n## Hints\n### Hint #1\nB\n#### More\nC\n### **hint 2**\nD", "Exercise", &["A", "B #### More C", "D"]),
        ("# T\n### Hint\nA\n## Task\nB\n### Background\nC", "T", &["## Task B ### Background C", "A"]),
        ("# Hint\nA\n# T\nB", "T", &["", "A B"]),
        ("A\n### Hint\nB\n### Solution\nC", "Exercise", &["A", "B", "### Solution C"]),
        ("### Hints for phis\nA\n### Hint-free\nB", "Exercise", &["### Hints for phis A ### Hint-free B"]),
        ("~~~\n## A\n### Hint 1\n~~~\n    ### Hint 2", "Exercise", &["~~~ ## A ### Hint 1 ~~~ ### Hint 2"]),
        ("  ```sh\n# A\n## B\n```\n### Hint 1\nC", "Exercise", &["```sh # A ## B ```", "C"]),
        ("1. A\n   ```\n   ### Hint 1\n   ```\n- Hint\n---", "Exercise", &["1. A ``` ### Hint 1 ``` - Hint ---"]),
        ("# T\r\n## Task\r\nA\r\n## Hint\r\nB\r\n", "T", &["## Task A", "B"]),
        (
            "See [ref].\n### Hint\nA\n\n[Ref]: https://a.example",
            "Exercise",
            &["See [ref]. [Ref]: https://a.example", "A [Ref]: https://a.example"],
        ),
    ];
    for (notes, title, texts) in rows {
        let lesson = submit_form(notes);
        assert_eq!((lesson.title.as_str(), lesson.steps.len()), (*title, 1), "{notes:?}");
        assert_eq!(get_texts(&lesson.steps[0]), *texts, "{notes:?}");
        assert_eq!((lesson.steps[0].start.text.as_str(), lesson.steps[0].goals.len()), (IR, 2), "{notes:?}");
    }
}

#[test]
fn the_form_keeps_steps_that_have_their_own_ir() {
    let lesson = submit_form("# T\n## Look\n```llvm start\n; first\n```\n## Task\nA\n## Rules\nB");
    assert_eq!(get_step_titles(&lesson), ["Look", "Task"]);
    assert_eq!([&lesson.steps[0].start.text, &lesson.steps[1].start.text], ["; first\n", IR]);
}

#[test]
fn the_form_refuses_unclosed_code() {
    assert_eq!(try_form("A\n```llvm\nret").err().unwrap(), "the notes open a block of code that is never closed");
}

#[test]
fn a_file_may_number_its_hints_and_underline_its_title() {
    let lesson = read_file("T\n=\n\n## C# ##\nA\n### Hint 1\nB\n### Hint 2\nC\n### Reading\nD\n## Two\nE");
    assert_eq!((lesson.title.as_str(), get_step_titles(&lesson)), ("T", vec!["C#", "Two"]));
    assert_eq!(get_texts(&lesson.steps[0]), ["A ### Reading D", "B", "C"]);
    assert!(ParsedLesson::new("T\n=\n```goals\nx\n```").err().unwrap().starts_with("line 4: "));
}

#[test]
fn underlined_sections_with_their_own_ir_are_steps() {
    let lesson = read_file("One\n---\n```llvm start\n; 1\n```\nHint\n---\nA\n\nTwo\n---\n```llvm start\n; 2\n```");
    assert_eq!(get_step_titles(&lesson), ["One", "Two"]);
    assert_eq!(get_texts(&lesson.steps[0]), ["", "A"]);
    assert_eq!([&lesson.steps[0].start.text, &lesson.steps[1].start.text], ["; 1\n", "; 2\n"]);
}

/// The step titles are those that release 0.1.0 gives.
#[test]
fn lessons_of_the_first_release_keep_their_steps() {
    let many_hints = format!("## A\n{}", "### Hint 1\nB\n".repeat(30));
    let rows: &[(&str, &[&str])] = &[
        ("# T\n## Task\nA\n## Rules\nB\n```llvm start\n; 1\n```\n```goals\n\n```", &["Task", "Rules"]),
        ("## Task\nA\n## Hint\nB", &["Task", "Hint"]),
        ("Intro\n### Hint 1\nA\n## One", &["One"]),
        ("Intro\n### Hint\nA\n## One", &["", "One"]),
        ("One\n---\nA\n\nTwo\n---\n```llvm start\n; 1\n```", &[""]),
        ("## One\n ## Two\nThree\n---\n##Four", &["One"]),
        ("## One\n```goals\nreturns @missing() = 1\n```", &["One"]),
        (&many_hints, &["A"]),
    ];
    for (markdown, expected) in rows {
        assert_eq!(get_step_titles(&read_file(markdown)), *expected, "{markdown:?}");
    }
    assert_eq!(get_texts(&read_file("A\n### Hint\nB\n### Spoiler\nC").steps[0]), ["A", "B ### Spoiler C"]);
}

proptest! {
    #[test]
    fn any_notes_make_one_step_or_are_refused(
        notes in r"(( {0,4}|\t)(#{1,4} ?|[-=]{1,3}|[-*] |1\. |> |```|~~~|\[é\]: )?(Hint|Hint 1|é|)\r?\n){0,12}"
    ) {
        match try_form(&notes) {
            Ok(script) => {
                let steps = script.lesson().steps;
                prop_assert_eq!((steps.len(), steps[0].start.text.as_str(), steps[0].goals.len()), (1, IR, 2));
            }
            Err(message) => prop_assert!(message.contains("never closed"), "{}", message),
        }
    }
}
