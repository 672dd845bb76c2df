//! `phiddle reduce`

mod support;

use support::phiddle;

const DIVISION: &str = "define i32 @divide(i32 %x, i32 %y) {
  %unused = mul i32 %x, %x
  %quotient = sdiv i32 %x, %y
  ret i32 %quotient
}
";

#[test]
fn it_says_which_fault_it_keeps() {
    let (status, output, messages) = phiddle("reduce - 1 0", DIVISION);
    assert_eq!(status, 0);
    assert!(output.contains("sdiv") && !output.contains("mul"), "{output}");
    assert!(messages.starts_with("Kept the undefined behaviour: division by zero"), "{messages}");
    assert!(messages.contains("\nReduced 5 lines to 4 in "), "{messages}");

    let (status, output, _) = phiddle("reduce - --json", &DIVISION.replace("%x, %y", "%x, %z"));
    assert!(status == 0 && output.contains(r#""kept":"invalid""#) && output.contains(r#""linesAfter":4"#), "{output}");

    let pair = DIVISION.replace("@divide", "@src") + &DIVISION.replace("@divide", "@tgt").replace("sdiv", "udiv");
    let (status, output, messages) = phiddle("reduce -", &pair);
    assert!(status == 0 && messages.starts_with("Kept the wrong pair: with `i32 %x"), "{messages}");
    assert_eq!(phiddle("check -", &output).0, 1);
}

#[test]
fn without_a_fault_it_gives_the_reasons() {
    let expected = "<stdin>: there is nothing to reduce: the module is valid; there is no pair of `@src` and `@tgt`; \
                    the run of `@main` has no undefined behaviour\n";
    assert_eq!(phiddle("reduce -", "define void @main() {\n ret void\n}"), (1, String::new(), expected.to_owned()));
    assert_eq!(phiddle("reduce - 1 0 --keep invalid", DIVISION).0, 1);
    assert_eq!(phiddle("reduce - --function absent", DIVISION).0, 2);
    let (status, output, messages) = phiddle("reduce -", include_str!("../../../www/examples/passes.log"));
    assert!(status == 1 && output.is_empty() && messages.contains("not a module"), "{messages}");
    assert_eq!(phiddle("reduce - 1", DIVISION).0, 2);
}

#[test]
fn a_timeout_is_undecided() {
    let endless = "define void @main() {\n br label %loop\nloop:\n br label %loop\n}";
    let (status, _, messages) = phiddle("reduce - --keep undefined --timeout 0.01", endless);
    assert!(status == 3 && messages.contains("did not end before the timeout"), "{messages}");
}
