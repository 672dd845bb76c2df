//! The page's questions about lessons. Each brings its Markdown, so a new worker needs to be told nothing.

use phiddle_lessons::ParsedLesson;
use phiddle_llvm::OutputCache;
use phiddle_protocol::{LessonState, Pass, Playground, Query, Response};

fn describe_unreadable(cause: String) -> Response {
    Response::Error(format!("This lesson cannot be read: {cause}."))
}

pub fn read_lesson(markdown: &str) -> Response {
    ParsedLesson::new(markdown).map_or_else(describe_unreadable, |script| Response::Lesson(Box::new(script.lesson())))
}

pub fn grade_answer(
    state: &LessonState,
    text: &str,
    passes: &[Pass],
    llvm: Option<u32>,
    cache: &OutputCache,
) -> Response {
    let grades = |script: ParsedLesson| {
        cache.take_pending();
        let grades = script.grade_with_toolchain(state.step as usize, text, passes, llvm, Some(cache));
        cache.take_pending().map_or(Response::Grades(grades), Response::NeedsLlvm)
    };
    ParsedLesson::new(&state.markdown).map_or_else(describe_unreadable, grades)
}

pub fn write_exercise(notes: &str, goals: &str, text: &str, query: &Query) -> Response {
    let start = Playground { text: text.to_owned(), ..query.playground() };
    ParsedLesson::exercise(notes, goals, &start)
        .map_or_else(Response::Error, |it| Response::Playground(Box::new(it.playground())))
}

pub fn append_step(notes: &str, goals: &str, text: &str, query: &Query) -> Response {
    let view = Playground { text: text.to_owned(), ..query.playground() };
    ParsedLesson::append_step(notes, goals, &view).map_or_else(Response::Error, Response::Text)
}
