//! What the branch heuristics notice, whichever rules the fit has made of it.

use phiddle_analysis::BranchFeature::{self, Has, Lacks, When};
use phiddle_analysis::ContextFeature::*;
use phiddle_analysis::SuccessorFeature::*;
use phiddle_analysis::{BranchProbabilityInfo, Cfg, Heuristics};
use phiddle_verify::Document;

use crate::support::Run;

/// Checks clues on the side `%yes` of the first two-way branch. Writing the branch the other way round must change
/// no clue, and the odds must be the votes combined as independent evidence.
#[track_caller]
fn check(blocks: &str, expected: &[BranchFeature]) {
    let text = format!(
        "@text = constant i8 0\n@g = global i32 0\ndeclare i32 @library(ptr)
         define i32 @f(i32 %n, ptr %p) {{\nentry:\n{blocks}\n}}"
    );
    let weighted =
        text.replace("label %yes, label %no", "label %yes, label %no, !prof !{!\"branch_weights\", i32 9, i32 1}");
    let inverted = Run::new(&weighted, "invert-branches").output();
    let [straight, turned] = [(text, true), (inverted, false)].map(|(text, side)| {
        let document = Document::new(text.as_str());
        let (ctx, module) = (document.ctx(), document.module());
        let body = module.bodies().next().unwrap().1;
        let cfg = Cfg::new(body);
        let block = *body.layout.iter().find(|&&block| cfg.succs(block).len() == 2).unwrap();
        if side {
            let odds = BranchProbabilityInfo::new(ctx, module, body, &cfg);
            let factors = odds.matches(block).iter().map(|it| (it.rule.rate / (1.0 - it.rule.rate), it.for_true));
            let ratio: f64 = factors.map(|(factor, for_true)| if for_true { factor } else { 1.0 / factor }).product();
            assert!((odds.edges(block)[0] / odds.edges(block)[1] - ratio).abs() < 1e-9);
        }
        let evidence = Heuristics::new(ctx, module, body, &cfg).evidence(block).unwrap();
        BranchFeature::ALL.iter().copied().filter(|&clue| evidence.holds(clue, side)).collect::<Vec<_>>()
    });
    assert_eq!(straight, turned);
    expected.iter().for_each(|clue| assert!(straight.contains(clue), "no {clue:?} in {straight:?}"));
}

#[test]
fn an_error_return() {
    check(
        "%r = call i32 @library(ptr %p)\n%c = icmp slt i32 %r, 0\nbr i1 %c, label %yes, label %no
         yes:\ncall i32 @library(ptr @text)\nbr label %end\nno:\n%s = add i32 %r, 1\nbr label %end
         end:\n%x = phi i32 [-2, %yes], [%s, %no]\nret i32 %x",
        &[Has(Below), Has(Reports), Has(ReturnsCode), Has(GivesConstant), Lacks(Uses), When(Sign), When(LibraryResult)],
    );
}

#[test]
fn a_counted_loop_with_its_counter_on_the_right() {
    check(
        "br label %head\nhead:\n%i = phi i32 [0, %entry], [%j, %yes]\n%c = icmp sgt i32 %n, %i
         br i1 %c, label %yes, label %no\nyes:\n%j = add i32 %i, 1\nbr label %head\nno:\nret i32 0",
        &[Has(Stays), Has(NextRound), Has(Below), Has(Strict), When(Counter), When(OnlyExit), When(AgainstArgument)],
    );
}

#[test]
fn an_option_whose_edge_is_split() {
    check(
        "%v = load i32, ptr @g\n%m = and i32 %v, 8\n%c = icmp eq i32 %m, 0\nbr i1 %c, label %yes, label %no
         yes:\nbr label %end\nno:\ncall void %p()\nbr label %end\nend:\nret i32 0",
        &[Has(Equal), Has(Skips), Has(Bypasses), Lacks(Indirect), Lacks(LoneCall), When(OneBit), When(Fixed)],
    );
}

#[test]
fn a_field_that_is_overwritten() {
    check(
        "%a = getelementptr i8, ptr %p, i64 8\n%v = load i32, ptr %a\n%c = icmp ult i32 %v, %n
         br i1 %c, label %yes, label %no
         yes:\n%b = getelementptr i8, ptr %p, i64 8\nstore i32 %n, ptr %b\nbr label %no\nno:\nret i32 0",
        &[Has(Updates), Has(Stores), Lacks(Meets), When(Field), When(Written), When(Unsigned)],
    );
}

#[test]
fn two_conditions_in_one() {
    check(
        "%a = icmp eq i32 %n, 0\n%b = icmp eq ptr %p, null\n%c = select i1 %a, i1 true, i1 %b
         br i1 %c, label %yes, label %no\nyes:\nret i32 0\nno:\nret i32 %n",
        &[Lacks(Both), Has(Equal), Has(ReturnsConstant), When(Compound), When(Zero)],
    );
}
