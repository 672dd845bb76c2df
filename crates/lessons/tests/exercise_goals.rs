//! The exercise form refuses goals that no answer can meet, and no others.

use phiddle_lessons::ParsedLesson;
use phiddle_protocol::{Pass, Playground};

const MODULE: &str = "@cell = global i8 0
define i8 @double(i8 noundef %x) {
  %y = mul i8 %x, 2
  ret i8 %y
}
define i8 @outer() {
  %y = call i8 @double(i8 1)
  ret i8 %y
}
define i8 @choose() {
  %y = freeze i8 poison
  ret i8 %y
}
declare { float, ptr } @pair(ptr, double)
";

fn make_exercise(text: &str, goals: &str) -> Result<ParsedLesson, String> {
    ParsedLesson::exercise("", goals, &Playground { text: text.to_owned(), ..Playground::default() })
}

#[test]
fn each_refusal_names_its_cause() {
    for (goals, expected) in [
        ("", "the exercise has no goal"),
        (" \n\n", "the exercise has no goal"),
        ("returns @duoble(1) = 2", "the starting IR has no function `@duoble`; did you mean `@double`?"),
        ("jumps @cell() <= 2", "the starting IR has no function `@cell`"),
        ("refines @pair", "`refines @pair` cannot be met: the original has no function `@pair`"),
        ("returns @double() = 2", "`@double` takes 1 argument, not 0"),
        ("jumps @double(1, 2) <= 2", "`@double` takes 1 argument, not 2"),
        ("returns @double(1.5) = 3", "in argument 1, `1.5` is not a value of the type `i8`"),
        ("returns @double(i32 1) = 2", "in argument 1, `i32 1` is not a value of the type `i8`"),
        ("returns @double(1) = 256", "`256` is not a value of the type `i8`"),
        ("returns @double(1) = -129", "`-129` is not a value of the type `i8`"),
        ("returns @double(1) = two", "`two` is not a value of the type `i8`"),
        ("returns @pair(null, 0) = 1", "a `{ float, ptr }` takes 2 numbers"),
        ("returns @pair(null, 0) = {1e39, null}", "`1e39` is not a value of the type `float`"),
        ("returns @pair(null, 0) = {1, @cel}", "the pointer `@cel` is neither `null` nor a global"),
        ("returns @double(255) = 2\nreturns @double(-1) = 3", "`returns @double(-1) = 3` contradict each other"),
        ("refines\nreturns @outer() = 3", "in the original, `@outer()` returns `i8 2`"),
        ("refines @double\noutput: returns @double(2) = 5", "in the original, `@double(2)` returns `i8 4`"),
        ("no mul\nat least 1 mul", "the goals `no mul` and `at least 1 mul` contradict each other"),
        ("at least 2 add\nat least 2 mul\nat most 3 instructions", "an answer needs at least 4 instructions"),
        ("at least 3 blocks\nat most 2 instructions", "an answer needs at least 3 instructions"),
        ("at least 2 br\nat most 1 block", "an answer needs at least 2 blocks"),
        ("refines\nat most 0 instructions", "an answer needs at least 1 instruction"),
        ("returns @double(1) = 2\nno ret", "an answer needs at least 1 `ret` instruction"),
        ("monotonic\nat most 1 block", "an answer needs at least 2 blocks"),
        ("abi pnacl\nat least 1 getelementptr", "`at least 1 getelementptr` and `abi pnacl` contradict each other"),
    ] {
        let message = make_exercise(MODULE, goals).err().unwrap_or_else(|| panic!("`{goals}` was accepted"));
        assert!(message.contains(expected), "`{goals}`: {message}");
    }
    assert!(make_exercise("", "refines").err().unwrap().ends_with("the original defines no function"));
}

#[test]
fn an_unknown_pass_is_refused_unless_it_is_switched_off() {
    let make_with = |off| {
        let passes = vec![Pass { off, ..Pass::named("mem2regg") }];
        ParsedLesson::exercise("", "verifies", &Playground { passes, ..Playground::default() })
    };
    assert!(make_with(false).err().unwrap().starts_with("the pipeline is invalid: there is no pass `mem2regg`"));
    assert!(make_with(true).is_ok());
}

#[test]
fn goals_that_can_be_met_are_accepted() {
    for goals in [
        "verifies",
        "returns @double(1) = 3",
        "returns @double(1) = 255\nreturns @double(0x1) = -1\nreturns @double(2) = 7",
        "returns @pair(i32[1, 2], nan) = {6, @cell + 1}\nreturns @pair(i32[1, 2], -nan) = {7, null}",
        "refines\nreturns @double(100) = 200",
        "refines\nreturns @choose() = 7",
        "refines @outer\nreturns @outer() = 3",
        "at least 1 alloca\noutput: no alloca",
        "at least 2 add\nat least 1 add\nreturns @double(1) = 2\nat most 3 instructions\nat most 1 block",
        "abi pnacl\nat least 1 add",
    ] {
        assert_eq!(make_exercise(MODULE, goals).err(), None, "`{goals}`");
    }
}

#[test]
fn the_starting_ir_may_be_empty_or_invalid() {
    assert_eq!(make_exercise("", "returns @f(1) = 2").err(), None);
    let invalid_body = MODULE.replace("mul i8", "mul i9");
    assert_eq!(make_exercise(&invalid_body, "returns @double(1) = 2").err(), None);
    assert!(make_exercise(&invalid_body, "returns @double(1) = 300").is_err());
    for header in ["define int @double(i8 %x)", "define i8 @double(int %x)", "defin i8 @double(i8 %x)"] {
        let invalid_header = MODULE.replace("define i8 @double(i8 noundef %x)", header);
        assert_eq!(make_exercise(&invalid_header, "returns @double(1) = 2").err(), None, "`{header}`");
    }
}
