//! `invert-branches` changes no result, and leaves nothing more to invert.

use phiddle_ir::{FloatPredicate, IntPredicate};

use crate::evaluate::{KnownBits, evaluate};
use crate::support::Run;

/// Inverts a branch on `%c`, with and without another user of that, and compares the results on all pairs of operands.
fn check(ty: &str, condition: &str, operands: &[KnownBits]) {
    for seen in ["%c", "false"] {
        let text = format!(
            "define i8 @f({ty} %a, {ty} %b) {{
               {condition}
               %seen = zext i1 {seen} to i8
               br i1 %c, label %yes, label %no, !prof !{{!\"branch_weights\", i32 9, i32 1}}
             yes:
               %more = add i8 %seen, 2
               ret i8 %more
             no:
               ret i8 %seen
             }}"
        );
        let run = Run::new(&text, "invert-branches");
        let [before, after] = run.bodies();
        assert!(after.successors(after.layout[0]).eq([before.layout[2], before.layout[1]]), "{text}");
        for args in operands.iter().flat_map(|&a| operands.iter().map(move |&b| [a, b])) {
            assert_eq!(evaluate(run.ctx(), after, &args), evaluate(run.ctx(), before, &args), "{args:?} in {text}");
        }
        assert_eq!(Run::new(&run.output(), "invert-branches").changes(), 0, "{text}");
    }
}

#[test]
fn every_float_predicate_stays_right_on_nan() {
    let numbers = [f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0, 1.0, -2.5];
    let operands: Vec<KnownBits> = numbers.into_iter().map(|number| Some(number.to_bits())).chain([None]).collect();
    for predicate in FloatPredicate::ALL {
        check("double", &format!("%c = fcmp {predicate} double %a, %b"), &operands);
        check("double", &format!("%c = fcmp nnan {predicate} double %a, %b"), &operands);
    }
}

#[test]
fn every_integer_predicate_stays_right() {
    let operands: Vec<KnownBits> = (0..8).map(Some).chain([None]).collect();
    for predicate in IntPredicate::ALL {
        check("i3", &format!("%c = icmp {predicate} i3 %a, %b"), &operands);
        check("i3", &format!("%c = icmp samesign {predicate} i3 %a, %b"), &operands);
    }
}

#[test]
fn other_conditions_stay_right() {
    let conditions = [
        "%c = and i1 %a, %b",
        "%c = xor i1 %a, true",
        "%c = xor i1 true, %a",
        "%c = xor i1 %a, false",
        "%n = xor i1 %a, true\n%c = xor i1 %n, true",
    ];
    for condition in conditions {
        check("i1", condition, &[Some(0), Some(1), None]);
    }
}
