//! The site's lessons with their right and wrong answers, and each kind of goal.

use std::fs::{read_dir, read_to_string};
use std::path::Path;

use phiddle_core::link;
use phiddle_driver::parse_passes;
use phiddle_lessons::ParsedLesson;
use phiddle_protocol::{Grade, Playground};
use phiddle_verify::Document;

const DOUBLE: &str = "define i8 @f(i8 noundef %x) {\n  %y = mul i8 %x, 2\n  ret i8 %y\n}\n";

fn start(text: &str) -> Playground {
    Playground { text: text.to_owned(), ..Playground::default() }
}

/// The grade of `answer` against one goal, in words.
fn grade(goal: &str, answer: &str) -> String {
    let markdown = format!("```llvm start\n{DOUBLE}```\n```goals\n{goal}\n```");
    let grades = ParsedLesson::new(&markdown).unwrap().grade(0, answer, &[], None);
    let (word, why) = grades.last().unwrap().words();
    format!("{word}: {why}")
}

/// A file of answers has a line `;; right PASSES` or `;; wrong PASSES: REASON` above each. An empty one is the start.
#[test]
fn every_lesson_takes_its_right_answer_and_refuses_the_wrong_ones() {
    let www = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../www");
    let (mut lessons, mut markers) = (0, Vec::new());
    for path in read_dir(www.join("lessons")).unwrap().map(|entry| entry.unwrap().path()) {
        let script = ParsedLesson::new(&read_to_string(&path).unwrap()).unwrap_or_else(|why| panic!("{path:?}: {why}"));
        assert_eq!(script.validate_goals(), Ok(()), "{path:?}");
        let steps = script.lesson().steps;
        let (last, exercise) = steps.iter().enumerate().rfind(|(_, step)| !step.goals.is_empty()).unwrap();
        assert!(!exercise.hints.is_empty(), "{path:?} has no hint");
        // The command line's tests grade these, with Clang and `opt`.
        if exercise.start.source.is_some() {
            continue;
        }
        let answers = www.join("tests/answers").join(path.file_name().unwrap()).with_extension("ll");
        let answers = read_to_string(answers).unwrap();
        assert!(answers.contains(";; right") && answers.contains(";; wrong"), "{path:?} lacks an answer");
        for answer in answers.split(";; ").skip(1).chain(["untouched\n"]) {
            let (heading, text) = answer.split_once('\n').unwrap();
            let (kind, reason) = heading.split_once(": ").unwrap_or((heading, ""));
            let passes = kind.split_once(' ').map_or(exercise.start.passes.clone(), |it| parse_passes(it.1).unwrap());
            let grades =
                script.grade(last, if text.trim().is_empty() { &exercise.start.text } else { text }, &passes, None);
            let is_expected = match kind.starts_with("right") {
                true => grades.iter().all(Grade::is_met),
                false => grades.iter().any(|grade| !grade.is_met() && grade.words().1.contains(reason)),
            };
            println!("{:?} {heading}: {grades:?}", path.file_name().unwrap());
            markers.extend((!is_expected).then(|| format!("{path:?} {heading}: {grades:?}")));
        }
        // Each step's pipeline runs, wherever its IR is not broken on purpose.
        for step in steps.iter().filter(|step| Document::new(&*step.start.text).is_valid()) {
            let runs = ParsedLesson::exercise("", "output: verifies", &step.start).unwrap();
            let grades = runs.grade(0, &step.start.text, &step.start.passes, None);
            markers.extend((!grades.iter().all(Grade::is_met)).then(|| format!("{path:?} {}: {grades:?}", step.title)));
        }
        lessons += 1;
    }
    assert!(markers.is_empty() && lessons >= 11, "{markers:#?}");
}

#[test]
fn a_result_may_be_typed_signed_or_unsigned() {
    for value in ["-56", "200", "i8 -56", "i8 200"] {
        assert_eq!(grade(&format!("returns @f(100) = {value}"), DOUBLE), "met: ");
    }
    for value in ["56", "456", "i32 200"] {
        assert_eq!(grade(&format!("returns @f(100) = {value}"), DOUBLE), "not met: it returns `i8 -56`");
    }
    assert_eq!(grade("returns @f(100) = 200", &DOUBLE.replace("mul", "mul nsw")), "not met: it returns `i8 poison`");
}

/// Each row has a type, a constant, spellings of its value, and spellings of other values.
#[test]
fn results_are_compared_by_value() {
    let long_array = format!("[{}, 2]", ["1"; 19].join(", "));
    let long_constant = long_array.replace(['1', '2'], "i8 1").replace("i8 1]", "i8 2]");
    let rows: &[(&str, &str, &[&str], &[&str])] = &[
        ("i1", "true", &["1", "-1", "true", "i1 1", "0x1"], &["0", "false", "2"]),
        ("i8", "-1", &["255", "0xff", "0xFF", "u0xff", "0b11111111", "-0x1", "i8 0xff", "-1.0"], &["1", "511", "-1.5"]),
        ("i8", "6", &["+6", "06", "6.0", "i8   6"], &["i86", "poison", "undef"]),
        ("i128", "-1", &["340282366920938463463374607431768211455", "-1"], &["18446744073709551615"]),
        ("float", "6.0", &["6", "6.", "6.000", "6e0", "float 6", "0x4018000000000000", "f0x40C00000"], &["6.1"]),
        ("float", "0x3FB99999A0000000", &["0.1", "1e-1", "0.10000000149011612"], &["0.1000001"]),
        ("double", "-0.0", &["-0", "-0.0"], &["0", "zeroinitializer"]),
        ("double", "0x7FF8000000000001", &["nan", "NaN", "-nan", "+qnan", "0x7FF8000000000000"], &["inf"]),
        ("float", "0x7FF0000000000000", &["inf", "+inf", "Infinity"], &["-inf", "1e300"]),
        ("half", "0xH3E00", &["1.5", "0xH3E00"], &["1"]),
        ("fp128", "0xL999999999999999A3FFB999999999999", &["0.1", "1e-1"], &["0.10000000000000000001"]),
        ("ppc_fp128", "0xM40180000000000000000000000000000", &["6"], &["7"]),
        ("<2 x i8>", "splat (i8 -1)", &["<255, -1>", "<2 x i8> <i8 -1, i8 0xff>", "splat (i8 255)"], &["<255>"]),
        ("<2 x i8>", "<i8 1, i8 poison>", &["<1, poison>"], &["<1, 0>", "<1, undef>", "poison"]),
        ("{ i32, i1 }", "{ i32 7, i1 true }", &["{7, 1}", "{i32,i1} {7,true}", "{ i32 7, i1 true }"], &["{7, 0}"]),
        ("<{ i8, float }>", "zeroinitializer", &["<{ i8 0, float 0.0 }>", "{0, 0}", "zeroinitializer"], &["{0}"]),
        (
            "{ {}, [2 x i8] }",
            "{ {} zeroinitializer, [2 x i8] c\"a\\00\" }",
            &["{{}, [97, 0]}", "{97, 0}", "{ {} zeroinitializer, [2 x i8] c\"a\\00\" }"],
            &["{{}, [97, 1]}"],
        ),
        ("[20 x i8]", &long_constant, &[&long_array], &[&long_array.replace('2', "1")]),
        ("ptr", "null", &["null", "ptr null", "zeroinitializer"], &["@g"]),
        ("ptr", "@g", &["@g", "ptr @g", "ptr → @g", "@g + 0"], &["null", "@f", "@g + 1"]),
        ("{ ptr, i8 }", "{ ptr getelementptr (i8, ptr @g, i32 2), i8 1 }", &["{@g + 2, 1}"], &["{@g, 1}"]),
        ("i8", "poison", &["poison", "i8 poison"], &["0", "undef"]),
        ("void", "", &["void"], &["0"]),
    ];
    for (ty, constant, equal, unequal) in rows {
        let answer = format!("@g = global i32 0\ndefine {ty} @f() {{\n  ret {ty} {constant}\n}}\n");
        for (spellings, expected) in [(equal, "met: "), (unequal, "not met: it returns")] {
            for spelling in *spellings {
                let grade = grade(&format!("returns @f() = {spelling}"), &answer);
                assert!(grade.starts_with(expected), "`{ty} {constant}` against `{spelling}`: {grade}");
            }
        }
    }
}

#[test]
fn arguments_may_be_spelled_like_results() {
    let answer = "define <2 x i8> @f(<2 x i8> %v, i8 %x) {\n  %w = insertelement <2 x i8> %v, i8 %x, i32 0\n  \
                  ret <2 x i8> %w\n}\n";
    assert_eq!(grade("returns @f(<2 x i8> splat (i8 3), i8 0x03) = splat (i8 3)", answer), "met: ");
}

#[test]
fn grading_honours_the_pinned_version() {
    let needs_llvm_23 = "define float @f() {\n  ret float 0.1\n}\n";
    for (step_version, answer_version, expected) in
        [(None, None, true), (None, Some(22), false), (Some(22), None, false), (Some(22), Some(23), true)]
    {
        let script =
            ParsedLesson::exercise("", "verifies", &Playground { llvm: step_version, ..start(DOUBLE) }).unwrap();
        assert_eq!(script.playground().llvm, step_version);
        assert_eq!(script.grade(0, needs_llvm_23, &[], answer_version)[0].is_met(), expected);
    }
}

#[test]
fn refinement_says_what_its_evidence_is() {
    assert_eq!(grade("refines", &DOUBLE.replace("mul i8 %x, 2", "shl i8 %x, 1")), "met: proved for every input");
    let looping = "define i8 @f(i8 %x) {\nentry:\n  br label %l\nl:\n  %i = phi i8 [ 0, %entry ], [ %j, %l ]\n  \
                   %j = add i8 %i, 1\n  %n = freeze i8 %x\n  %c = icmp eq i8 %i, %n\n  br i1 %c, label %d, label %l\nd:\n  \
                   %y = add i8 %i, %i\n  ret i8 %y\n}\n";
    assert!(grade("refines", looping).starts_with("met: tested on"));
    assert!(grade("refines", &DOUBLE.replace("mul", "mul nsw")).starts_with("not met: with `i8 %x = "));
    assert!(grade("refines", &DOUBLE.replace("i8", "i16")).starts_with("undecided: the function types differ"));
    assert_eq!(grade("refines", ""), "not met: it does not define `@f`");
    assert_eq!(grade("refines @g", DOUBLE), "undecided: the original defines no such function");
}

#[test]
fn an_answer_that_sometimes_never_ends_does_not_refine() {
    let spinning = "%c = icmp sgt i8 %x, 0\n  br label %l\nl:\n  br i1 %c, label %l, label %d\nd:\n  ret";
    let grade = grade("refines", &DOUBLE.replace("ret", spinning));
    assert!(grade.starts_with("undecided: ") && grade.contains("the target does not terminate"), "{grade}");
}

#[test]
fn an_exercise_may_disable_undef_inputs() {
    let original = DOUBLE.replace("noundef ", "");
    for disable_undef_input in [false, true] {
        let script =
            ParsedLesson::exercise("", "refines", &Playground { disable_undef_input, ..start(&original) }).unwrap();
        let grades = script.grade(0, &original.replace("mul i8 %x, 2", "add i8 %x, %x"), &[], None);
        assert_eq!(grades.iter().all(Grade::is_met), disable_undef_input, "{grades:?}");
    }
}

#[test]
fn no_goal_is_met_by_dodging_it() {
    let endless = "define i8 @f() {\n  br label %l\nl:\n  br label %l\n}\n";
    assert!(grade("returns @f() = 0", endless).starts_with("undecided: the run took more than"));
    assert!(grade("threads pass", endless).starts_with("not met"));
    assert_eq!(grade("independent", DOUBLE), "not met: no loop has a load or a store");
    assert_eq!(grade("no alloca", "define"), "undecided: it must verify first");
    assert!(grade("verifies", &DOUBLE.replace("ret i8 %y", "ret i8 %z")).starts_with("not met: line 3: "));
}

#[test]
fn a_mistake_in_a_lesson_is_placed() {
    let refusal = |markdown: &str| ParsedLesson::new(markdown).err().unwrap();
    assert!(refusal("# T\n```goals\nrefines\nbe nice\n```").starts_with("line 4: `be nice` is no goal"));
    assert!(refusal("```setup\npasses: mem2regg\n```").starts_with("line 2: there is no pass"));
    assert!(refusal("```goals\nno alloka\n```").contains("cannot be counted"));
    assert!(refusal("```llvm start\nret\n```\n```goals\nrefines\n```").starts_with("step 1: `refines` needs"));
    assert!(refusal(&"## Step\n".repeat(100)).contains("at most 50 steps"));
    assert!(refusal("```setup\nllvm: 9\n```").starts_with("line 2: LLVM version `9` is not supported"));
}

#[test]
fn an_exercise_survives_its_link_but_its_name_does_not() {
    let text = format!("; ```\n; ## no step\n{DOUBLE}");
    let first = Playground { passes: parse_passes("dce,tail-duplicate<4>").unwrap(), ..start(&text) };
    let notes = "# Halve\nDo it.\n```\n## no step\n```\n### Hint\nShift.";
    let mut sent = ParsedLesson::exercise(notes, "no mul", &first).unwrap().playground();
    sent.lesson.as_mut().unwrap().name = Some("01-reading".into());
    let opened = link::decode(&link::encode(&sent).unwrap()).unwrap();
    let study = opened.lesson.unwrap();
    assert_eq!((opened.text, opened.passes, study.name), (text, first.passes, None));
    let lesson = ParsedLesson::new(&study.markdown).unwrap().lesson();
    assert_eq!((&*lesson.title, lesson.steps.len(), lesson.steps[0].hints[0].trim()), ("Halve", 1, "Shift."));
    assert_eq!(lesson.steps[0].goals, ["It verifies", "It has no `mul`"]);
}

#[test]
fn no_cut_of_a_lesson_panics() {
    let whole = include_str!("../../../www/lessons/01-reading.md");
    let ends = whole.char_indices().map(|(end, _)| end);
    assert!(ends.filter(|&end| ParsedLesson::new(&whole[..end]).is_ok()).count() > whole.len() / 2);
}
