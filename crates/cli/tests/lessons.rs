//! `phiddle grade`, and `phiddle link` on a lesson.

mod support;

use phiddle_core::types::{LessonState, Playground};

use support::phiddle;

const LESSON: &str = "../../www/lessons/01-reading.md";

#[test]
fn grade_tells_right_from_wrong() {
    let answer = |body: &str| format!("define i32 @perimeter(i32 %w, i32 %h) {{\n{body}\n}}\n");
    let grade = format!("grade {LESSON} -");
    let (status, out, _) = phiddle(&grade, &answer("%s = add i32 %w, %h\n%t = add i32 %s, %s\nret i32 %t"));
    assert_eq!((status, out.lines().last()), (0, Some("met: It refines the original (proved for every input)")));
    let (status, out, _) = phiddle(&grade, &answer("ret i32 14"));
    assert!(status == 1 && out.contains("not met: It refines the original (with"), "{out}");
    assert_eq!(phiddle(&format!("{grade} --step 1"), ""), (2, String::new(), "error: step 1 has no goals\n".into()));
}

#[test]
fn a_link_to_a_lesson_opens_on_its_first_step() {
    let (status, link, _) = phiddle(&format!("link {LESSON} --base https://example.org/"), "");
    let playground = phiddle_core::link::decode(&link).unwrap();
    assert!(status == 0 && playground.text.starts_with("define i32 @area"));
    assert!(playground.lesson.unwrap().markdown.starts_with("# Reading IR"));
    assert_eq!(phiddle(&format!("link {LESSON} --base https://example.org/ --passes dce"), "").0, 2);
}

#[test]
fn each_answer_in_a_link_can_be_decoded() {
    let create = |text: &str| Playground { text: text.to_owned(), ..Playground::default() };
    let study = LessonState { step: 2, answers: vec![(0, create("; first"))], ..LessonState::default() };
    let link = phiddle_core::link::encode(&Playground { lesson: Some(study), ..create("; third") }).unwrap();
    let decode = |number| phiddle(&format!("link --decode - --step {number}"), &link);
    assert_eq!([decode(1).1, decode(3).1], ["; first", "; third"]);
    assert_eq!(decode(2), (2, String::new(), "error: the link has no answer to step 2\n".into()));
}

#[test]
fn grade_honours_the_pinned_version() {
    let answer = "@rounded = global float 0.1\ndefine i32 @perimeter(i32 %w, i32 %h) {\n  %s = add i32 %w, %h\n  \
                  %t = add i32 %s, %s\n  ret i32 %t\n}\n";
    for (option, expected) in [("", "met"), (" --llvm 23", "met"), (" --llvm 22", "not met")] {
        let (_, out, _) = phiddle(&format!("grade {LESSON} -{option}"), answer);
        assert!(out.starts_with(&format!("{expected}: It verifies")), "`{option}`: {out}");
    }
}

#[test]
fn link_warns_of_a_goal_that_cannot_be_met() {
    let path = format!("{}/unmet-goal.md", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, "```goals\nno add\nat least 1 add\n```\n").unwrap();
    let (status, link, errors) = phiddle(&format!("link {path} --base https://example.org/"), "");
    assert!(status == 0 && link.starts_with("https://example.org/#v1."), "{link}");
    assert!(errors.starts_with("warning: ") && errors.contains("contradict each other"), "{errors}");
}
