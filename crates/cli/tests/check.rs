//! Pairs on which `check` has given a false verdict. Each file of `cases/check` holds its command after `; RUN:`, the
//! allowed exit statuses after `; EXIT:`, and words that the output must have (`; MATCH:`) or lack (`; REJECT:`).

mod support;

use std::fs::{read_dir, read_to_string};

use support::phiddle;

const CASE_DIRECTORY: &str = "tests/cases/check";

#[test]
fn each_case_gets_an_allowed_verdict() {
    let paths = read_dir(CASE_DIRECTORY).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "ll")).collect();
    assert!(paths.len() >= 30, "{paths:?}");
    for path in paths {
        let text = read_to_string(&path).unwrap();
        let get_directives = |name: &'static str| text.lines().filter_map(move |line| line.strip_prefix(name));
        let arguments = get_directives("; RUN: phiddle ").next().unwrap().replace("%s", path.to_str().unwrap());
        let (status, output, errors) = phiddle(&format!("{arguments} --timeout 2"), "");
        let mut allowed_statuses = get_directives("; EXIT: ").flat_map(str::split_whitespace);
        assert!(allowed_statuses.any(|it| it == status.to_string()), "{path:?} exits with {status}: {output}{errors}");
        assert!(get_directives("; MATCH: ").all(|words| output.contains(words)), "{path:?}: {output}");
        assert!(!get_directives("; REJECT: ").any(|words| output.contains(words)), "{path:?}: {output}");
    }
}

#[test]
fn undef_inputs_can_be_disabled() {
    let (status, output, _) = phiddle(&format!("check {CASE_DIRECTORY}/undef-argument.ll"), "");
    assert!(status == 3 && output.contains("`i8 %x` is `undef`"), "{output}");
    assert_eq!(phiddle(&format!("check {CASE_DIRECTORY}/undef-argument.ll --disable-undef-input"), "").0, 0);
}
