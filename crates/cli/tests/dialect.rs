//! The two LLVM versions on the command line.

mod support;

use support::phiddle;

const INFINITY: &str = "@bound = global float -inf\n";
const CIRCUMFERENCE: &str = "define double @circumference(double %diameter, i1 %is_bounded) {
  %length = fmul double %diameter, f0x400921FB54442D18
  %result = select i1 %is_bounded, double %length, double +inf
  ret double %result
}
";

#[test]
fn a_pinned_version_rejects_the_other_spelling_and_offers_its_own() {
    let (status, output, errors) = phiddle("verify - --llvm 22", INFINITY);
    let report = output + &errors;
    assert!(status == 1 && report.contains("LLVM 23") && report.contains("0xFFF0000000000000"), "{report}");
    assert_eq!(phiddle("verify - --llvm 23", INFINITY).0, 0);
}

#[test]
fn an_unpinned_module_gets_one_note_that_names_its_version() {
    let (status, output, _) = phiddle("verify - --json", CIRCUMFERENCE);
    assert_eq!((status, output.matches("\"llvm-version\"").count()), (0, 1), "{output}");
    assert!(output.contains("needs LLVM 23"), "{output}");
    let declaration = "declare void @f(ptr) memory(argmem: read, target_mem: none)\n";
    assert_eq!(["", " --llvm 22"].map(|option| phiddle(&format!("verify -{option}"), declaration).0), [0, 1]);
}

#[test]
fn a_module_is_printed_for_its_version() {
    let portable = "@bound = global float 0xFFF0000000000000\n";
    assert!(phiddle("opt -", portable).1.contains(portable));
    assert!(phiddle("opt - --llvm 23", portable).1.contains(INFINITY));
    assert!(phiddle("opt -", INFINITY).1.contains(INFINITY));
}

#[test]
fn typed_float_literals_run() {
    let run = |arguments| phiddle(&format!("run - --function circumference {arguments}"), CIRCUMFERENCE).1;
    assert!(run("2 true").contains("6.283185307179586"), "{}", run("2 true"));
    assert!(run("2 false").contains("inf"), "{}", run("2 false"));
}

#[test]
fn an_unsupported_version_is_a_usage_error() {
    let (status, _, errors) = phiddle("verify - --llvm 21", INFINITY);
    assert!(status == 2 && errors.contains("22") && errors.contains("23"), "{errors}");
}
