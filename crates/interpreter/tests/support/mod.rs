//! Running IR that is given as text.

#![allow(dead_code, reason = "each test file uses a part")]

use phiddle_interpreter::{Interpreter, Options};
use phiddle_verify::Document;

pub fn start(text: &str, options: Options) -> (Document, Interpreter) {
    let document = Document::new(text);
    let verified = document.verified().unwrap_or_else(|| panic!("{:#?}\nin\n{text}", document.diagnostics()));
    let mut interpreter = Interpreter::new(document.ctx(), &verified, options).unwrap();
    interpreter.feed(b"in\n", true);
    (document, interpreter)
}

pub fn options(function: &str, arguments: &[&str]) -> Options {
    Options {
        function: function.into(),
        arguments: arguments.iter().map(|&text| text.into()).collect(),
        ..Options::default()
    }
}

pub fn run(text: &str, options: Options) -> (Document, Interpreter) {
    let (document, mut interpreter) = start(text, options);
    interpreter.run(document.ctx(), u64::MAX);
    (document, interpreter)
}

pub fn printed(interpreter: &Interpreter) -> String {
    interpreter.output().iter().map(|part| String::from_utf8_lossy(&part.1)).collect()
}
