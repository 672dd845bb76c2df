//! `promote-i1` refines every one-bit operation, for all operands.

use phiddle_ir::{IntPredicate, Opcode};
use phiddle_pnacl::i1_violations;

use crate::evaluate::{KnownBits, Undefined, evaluate, refines};
use crate::support::Run;

const OPERANDS: [(&str, KnownBits); 3] = [("false", Some(0)), ("true", Some(1)), ("poison", None)];

/// Promotes a body that uses `LEFT` and `RIGHT`, with those as parameters and constants, and runs it on all operands.
/// Gives the number of cases in which the result is more defined than it was.
fn check(body: &str) -> usize {
    let mut stricter = 0;
    for (left, a) in OPERANDS {
        for (right, b) in OPERANDS {
            let same = (a == b).then_some(("%a", "%a"));
            for (left, right) in [("%a", "%b"), (left, "%b"), ("%a", right), (left, right)].into_iter().chain(same) {
                let body = body.replace("LEFT", left).replace("RIGHT", right);
                let run = Run::new(&format!("define i1 @f(i1 %a, i1 %b, ptr %p) {{\n{body}\n}}"), "promote-i1");
                let [before, after] = run.bodies().map(|body| evaluate(run.ctx(), body, &[a, b]));
                assert!(refines(&after, &before), "{before:?} became {after:?} for {a:?}, {b:?} in\n{body}");
                let [found, left] = run.bodies().map(|body| i1_violations(run.ctx(), run.function, body).len());
                assert_eq!((found, left), (run.changes(), 0), "{body}");
                stricter += usize::from(before != after);
            }
        }
    }
    stricter
}

fn binary(operation: &str) -> usize {
    check(&format!("%r = {operation} i1 LEFT, RIGHT\nret i1 %r"))
}

#[test]
fn arithmetic_is_refined_under_every_flag() {
    for op in Opcode::ALL.iter().filter(|op| op.is_int_binary()) {
        let flags: &[&str] = match op.name() {
            "add" | "sub" | "mul" | "shl" => &["", "nuw", "nsw", "nuw nsw"],
            "udiv" | "sdiv" | "lshr" | "ashr" => &["", "exact"],
            _ => &[""],
        };
        for flags in flags {
            binary(&format!("{op} {flags}"));
        }
    }
}

#[test]
fn only_poison_and_undefined_behaviour_become_something_else() {
    for equal in ["add", "sub", "mul", "mul nuw", "udiv", "urem", "udiv exact"] {
        assert_eq!(binary(equal), 0, "{equal}");
    }
    for stricter in ["add nuw", "add nsw", "sub nuw", "sub nsw", "mul nsw", "sdiv", "srem", "shl", "lshr", "ashr"] {
        assert_ne!(binary(stricter), 0, "{stricter}");
    }
}

#[test]
fn comparisons_keep_their_answers() {
    for predicate in IntPredicate::ALL {
        assert_eq!(binary(&format!("icmp {predicate}")), 0, "{predicate}");
        assert_ne!(binary(&format!("icmp samesign {predicate}")), 0, "{predicate}");
    }
}

#[test]
fn a_stored_bit_is_loaded_again() {
    assert_eq!(check("store i1 LEFT, ptr %p\n%r = load i1, ptr %p\nret i1 %r"), 0);
}

#[test]
fn a_switch_goes_where_it_went_however_its_targets_coincide() {
    const BLOCKS: [&str; 3] = ["x", "y", "z"];
    let orders: [&[&str]; 5] = [&[], &["true"], &["false"], &["true", "false"], &["false", "true"]];
    for (cases, choice) in
        orders.into_iter().flat_map(|cases| (0..3usize.pow(cases.len() as u32)).map(move |it| (cases, it)))
    {
        let targets: Vec<_> = (0..cases.len() as u32).map(|case| BLOCKS[choice / 3usize.pow(case) % 3]).collect();
        let cases: String =
            cases.iter().zip(&targets).map(|(bit, target)| format!("i1 {bit}, label %{target} ")).collect();
        let mut body = format!("entry:\nswitch i1 LEFT, label %x [{cases}]\n");
        for (block, result) in BLOCKS.into_iter().zip(["RIGHT", "true", "false"]) {
            let edges = targets.iter().chain(&["x"]).filter(|&&target| target == block).count();
            let entries = vec![format!("[{result}, %entry]"); edges].join(", ");
            body += &format!("{block}:\n%in.{block} = phi i1 {entries}\nret i1 %in.{block}\n");
        }
        // A switch on poison is undefined, but a jump does not look at its condition.
        assert_eq!(check(&body) > 0, targets.is_empty(), "{body}");
    }
}

#[test]
fn the_evaluator_catches_the_mistakes_that_the_pass_avoids() {
    let result = |body: &str, args: [KnownBits; 2]| {
        let run = Run::new(&format!("define i1 @f(i1 %a, i1 %b) {{\n{body}\nret i1 %r\n}}"), "");
        evaluate(run.ctx(), run.bodies()[0], &args)
    };
    let widened =
        |extension: &str, rest: &str| format!("%x = {extension} i1 %a to i8\n%y = {extension} i1 %b to i8\n{rest}");
    let (zero_one, ones) = ([Some(0), Some(1)], [Some(1); 2]);
    let less = result(&widened("zext", "%r = icmp slt i8 %x, %y"), zero_one);
    assert!(!refines(&less, &result("%r = icmp slt i1 %a, %b", zero_one)));
    let product = result(&widened("sext", "%z = mul nuw i8 %x, %y\n%r = trunc i8 %z to i1"), ones);
    assert!(!refines(&product, &result("%r = mul nuw i1 %a, %b", ones)));
    assert_eq!(result("%r = sdiv i1 %a, %b", ones), Err(Undefined));
}
