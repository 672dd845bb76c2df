//! Source positions in the reports on IR with debug information.

mod support;

use support::phiddle;

const MODULE: &str = include_str!("../../core/tests/files/debug_info.ll");

fn assert_contains(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in:\n{text}"));
}

#[test]
fn a_report_quotes_embedded_source() {
    let (status, _, report) = phiddle("run -", MODULE);
    assert_eq!(status, 1);
    assert_contains(
        &report,
        &[
            "--> slot.c:1:36",
            "1 | inline int second(int *p) { return p[1]; }",
            "3 | int main(void) { int slot; return read(&slot); }",
            "instruction: `%value = load i32, ptr %next` (<stdin>:10)",
            "in `second`, slot.c:1:36",
            "inlined into `read`, slot.c:2:27",
            "called from `main`, slot.c:3:35",
        ],
    );
    assert!(!report.contains("!dbg"), "{report}");
}

#[test]
fn a_report_has_positions_without_the_source() {
    let (start, end) = (MODULE.find(", source:").unwrap(), MODULE.find(")\n!2").unwrap());
    let report = phiddle("run -", &[&MODULE[..start], &MODULE[end..]].concat()).2;
    assert_contains(&report, &["--> slot.c:1:36", "origin: slot.c:3:22: allocated here"]);
}

#[test]
fn positions_outside_the_source_are_shown_as_they_are() {
    assert_contains(
        &phiddle("run -", &MODULE.replace("line: 1, column: 36", "line: 90, column: 36")).2,
        &["slot.c:90:36"],
    );
    assert_contains(&phiddle("run -", &MODULE.replace("column: 36", "column: 900")).2, &["slot.c:1:900"]);
    assert_contains(&phiddle("run -", &MODULE.replace("line: 1, column: 36", "line: 0")).2, &["--> slot.c:2:27"]);
}

#[test]
fn a_search_gives_positions() {
    assert_contains(&phiddle("explore -", MODULE).1, &["(slot.c:1:36)"]);
    let inlined_at = r#""inlinedAt":{"column":27,"file":"slot.c","function":"read","line":2}"#;
    assert_contains(&phiddle("explore - --json", MODULE).1, &[r#""report":{"blame":"#, inlined_at]);
}

#[test]
fn a_diagnostic_gives_its_position() {
    let invalid = MODULE.replace("i32, ptr %p, i64 1", "i32, ptr %next, i64 1");
    assert_contains(&phiddle("verify -", &invalid).2, &["--> slot.c:1:36", "<stdin>:9:", "inlined at: slot.c:2:27"]);
    assert_contains(&phiddle("verify - --json", &invalid).1, &[r#""source":{"column":36,"file":"slot.c""#]);
}
