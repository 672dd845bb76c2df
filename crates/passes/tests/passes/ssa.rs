//! On random graphs of loads and stores, `mem2reg` places the phis of the textbook, and neither it nor `simplifycfg`
//! changes a result. Both finish on functions too large for a quadratic pass.

use phiddle_analysis::{Cfg, Dominators, Frontiers};
use phiddle_ir::{BlockId, Body, InstId, Opcode, Value};

use crate::evaluate::{evaluate, refines};
use crate::support::{Run, repeated};

/// A function as a simple front end writes it. It goes backwards only while a counter lasts, so it always ends.
fn unoptimised(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let last = 3 + rng.usize(..12);
    let mut text = "define i8 @f(i8 %x) {\n%n = alloca i8\n%c = alloca i1\nstore i8 0, ptr %n\n".to_owned();
    text += &repeated(3, |v| format!("%v{v} = alloca i8\nstore i8 %x, ptr %v{v}\n"));
    text += "%odd = trunc i8 %x to i1\nstore i1 %odd, ptr %c\nbr label %b0\n";
    for at in 0..last {
        let [a, b, c] = [(); 3].map(|()| (at + 1 + rng.usize(..3)).min(last));
        let (from, to, k) = (rng.usize(..3), rng.usize(..3), rng.usize(..4));
        let load = format!("%l{at} = load i8, ptr %v{from}\n");
        let work = match rng.usize(..8) {
            0 => format!("store i8 {k}, ptr %v{to}\n"),
            1 => format!("{load}store i8 %l{at}, ptr %v{to}\n"),
            2 => format!("{load}%s{at} = add nsw i8 %l{at}, 77\nstore i8 %s{at}, ptr %v{to}\n"),
            3 => format!("{load}%s{at} = udiv i8 99, %l{at}\nstore i8 %s{at}, ptr %v{to}\n"),
            4 => format!("store i1 {}, ptr %c\n", k < 2),
            _ => String::new(),
        };
        let weights = ["", ", !prof !{!\"branch_weights\", i32 1, i32 2}"][seed as usize % 2];
        let branch = |yes| format!("br i1 %t{at}, label %b{yes}, label %b{b}{weights}");
        let tested = format!("%u{at} = load i8, ptr %v{}\n", rng.usize(..2));
        let exit = match rng.usize(..25) {
            0..5 => format!("br label %b{a}"),
            5..9 => format!("%t{at} = load i1, ptr %c\n{}", branch(a)),
            9..16 => {
                format!("{tested}%t{at} = icmp {} i8 %u{at}, {k}\n{}", ["eq", "ne", "sgt"][rng.usize(..3)], branch(a))
            }
            16..19 => format!("{tested}switch i8 %u{at}, label %b{a} [i8 {k}, label %b{b} i8 4, label %b{c}]"),
            19..24 => format!(
                "%m{at} = load i8, ptr %n\n%n{at} = add i8 %m{at}, 1\nstore i8 %n{at}, ptr %n
                 %t{at} = icmp ult i8 %m{at}, 9\n{}",
                branch(rng.usize(..at + 1))
            ),
            _ => "unreachable".to_owned(),
        };
        text += &format!("b{at}:\n{work}{exit}\n");
    }
    text + &format!(
        "b{last}:\n%p = load i8, ptr %v0\n%q = load i8, ptr %v2\n%m = mul i8 %p, 5\n%r = add i8 %m, %q\nret i8 %r\n}}"
    )
}

#[test]
fn results_stay_the_same_and_a_second_run_finds_nothing() {
    for text in (0..600).map(unoptimised) {
        let run = Run::new(&text, ["mem2reg,simplifycfg", "simplifycfg,mem2reg,simplifycfg"][text.len() % 2]);
        let [before, after] = run.bodies();
        for args in [0, 1, 2, 3, 4, 60, 200].map(|arg| [Some(arg)]) {
            // Where the original is undefined, the result may even loop for ever.
            let expected = evaluate(run.ctx(), before, &args);
            assert!(expected.is_err() || refines(&evaluate(run.ctx(), after, &args), &expected), "{args:?} in\n{text}");
        }
        assert_eq!(Run::new(&run.output(), "mem2reg,simplifycfg").changes(), 0, "{text}");
    }
}

/// Whether some path from the start of a block loads a variable before it stores it.
fn is_live(body: &Body, cfg: &Cfg, variable: Value, start: BlockId) -> bool {
    let (mut pending, mut seen) = (vec![start], vec![start]);
    while let Some(block) = pending.pop() {
        match body[block].insts.iter().find(|&&inst| body.operands(inst).contains(&variable)) {
            Some(&access) if body[access].op == Opcode::Load => return true,
            Some(_) => {}
            None => {
                let new: Vec<BlockId> = cfg.succs(block).iter().copied().filter(|it| !seen.contains(it)).collect();
                seen.extend(&new);
                pending.extend(new);
            }
        }
    }
    false
}

#[test]
fn a_phi_is_made_just_where_stores_meet_and_the_variable_is_live() {
    for text in (0..300).map(unoptimised) {
        let run = Run::new(&text, "mem2reg");
        let [before, after] = run.bodies();
        let cfg = Cfg::new(before);
        let frontiers = Frontiers::new(&cfg, &Dominators::new(&cfg), usize::MAX).unwrap();
        for alloca in before.inst_ids().filter(|&inst| before[inst].op == Opcode::Alloca) {
            let is_store =
                |&inst: &InstId| before[inst].op == Opcode::Store && before.operands(inst)[1] == alloca.into();
            let stores = before.inst_ids().filter(is_store);
            let mut expected: Vec<BlockId> = stores.flat_map(|it| frontiers.iterated(before[it].block)).collect();
            expected.retain(|&block| is_live(before, &cfg, alloca.into(), block));
            expected.sort();
            expected.dedup();
            // These include the phis that then turned out to have only one value.
            let mut made: Vec<_> =
                after.origins.iter().filter(|it| it.1 == alloca).map(|it| after[it.0].block).collect();
            made.sort();
            assert_eq!(made, expected, "{text}");
        }
    }
}

/// How many blocks and phis `mem2reg,simplifycfg` leaves of a function, which must not have run out of steps.
fn left_of(blocks: &str) -> (usize, usize) {
    let run = Run::new(&format!("define i32 @f(i32 %n, i1 %c, ptr %p) {{\n{blocks}\n}}"), "mem2reg,simplifycfg");
    assert!(run.remarks.iter().all(|remark| !remark.message.contains("step limit")));
    let after = run.bodies()[1];
    (after.layout.len(), after.layout.iter().flat_map(|&block| after.phis(block)).count())
}

const COUNT: usize = 10_000;

#[test]
fn a_long_row_of_triangles_with_a_variable_each_becomes_one_block() {
    let allocas = repeated(COUNT, |i| format!("%v{i} = alloca i32\nstore i32 %n, ptr %v{i}\n"));
    let blocks = repeated(COUNT, |i| {
        let next = i + 1;
        format!("b{i}:\nbr i1 %c, label %s{i}, label %b{next}\ns{i}:\nstore i32 0, ptr %v{i}\nbr label %b{next}\n")
    });
    let loads = repeated(COUNT, |i| format!("%l{i} = load i32, ptr %v{i}\nstore i32 %l{i}, ptr %p\n"));
    assert_eq!(left_of(&format!("{allocas}br label %b0\n{blocks}b{COUNT}:\n{loads}ret i32 0")), (1, 0));
}

#[test]
fn many_variables_are_promoted_though_every_block_can_leave_for_the_same_one() {
    let allocas = repeated(COUNT, |i| format!("%v{i} = alloca i32\nstore i32 %n, ptr %v{i}\n"));
    let blocks = repeated(COUNT, |i| {
        format!(
            "b{i}:\n%l{i} = load i32, ptr %v{i}\nstore i32 %l{i}, ptr %p\nstore i32 0, ptr %v{i}
            switch i32 %n, label %b{} [i32 0, label %b{i} i32 1, label %end]\n",
            i + 1
        )
    });
    assert_eq!(left_of(&format!("{allocas}br label %b0\n{blocks}b{COUNT}:\nret i32 0\nend:\nret i32 1")).1, COUNT);
}

#[test]
fn the_arms_of_a_wide_switch_are_bypassed_where_the_phi_allows() {
    let cases = repeated(COUNT, |i| format!("i32 {i}, label %b{i} "));
    let blocks = repeated(COUNT, |i| format!("b{i}:\nstore i32 {}, ptr %v\nbr label %end\n", i % 2));
    let text = format!(
        "%v = alloca i32\nstore i32 0, ptr %v\nswitch i32 %n, label %end [{cases}]\n{blocks}end:
         %r = load i32, ptr %v\nret i32 %r"
    );
    assert_eq!(left_of(&text), (COUNT / 2 + 2, 1));
}

#[test]
fn a_long_chain_of_tests_becomes_one_switch() {
    let blocks = repeated(COUNT, |i| {
        format!("b{i}:\n%t{i} = icmp eq i32 %n, {i}\nbr i1 %t{i}, label %found, label %b{}\n", i + 1)
    });
    assert_eq!(left_of(&format!("{blocks}b{COUNT}:\nret i32 0\nfound:\nret i32 1")), (3, 0));
}

#[test]
fn a_deep_nest_of_empty_branches_collapses() {
    let heads = repeated(COUNT, |i| {
        format!("b{i}:\n%t{i} = icmp ult i32 %n, {i}\nbr i1 %t{i}, label %b{}, label %e{i}\n", i + 1)
    });
    let ends = repeated(COUNT, |i| format!("e{}:\nbr label %e{i}\n", i + 1));
    assert_eq!(left_of(&format!("{heads}b{COUNT}:\nbr label %e{COUNT}\n{ends}e0:\nret i32 0")), (1, 0));
}

#[test]
fn a_deep_nest_of_loops_with_quadratic_frontiers_gets_a_phi_for_each() {
    let heads = repeated(COUNT, |i| format!("b{i}:\nstore volatile i32 0, ptr %p\nbr label %b{}\n", i + 1));
    let ends =
        repeated(COUNT, |i| format!("e{}:\n%t{i} = load i1, ptr %p\nbr i1 %t{i}, label %b{i}, label %e{i}\n", i + 1));
    let text = format!(
        "%v = alloca i32\nstore i32 0, ptr %v\nbr label %b0\n{heads}b{COUNT}:\n%old = load i32, ptr %v
         %new = add i32 %old, 1\nstore i32 %new, ptr %v\nbr label %e{COUNT}\n{ends}e0:\nret i32 %new"
    );
    assert_eq!(left_of(&text).1, COUNT);
}

#[test]
fn variables_that_need_quadratically_many_phi_entries_are_declined() {
    const COUNT: usize = 4000;
    let allocas = repeated(COUNT, |i| format!("%v{i} = alloca i32\n"));
    let cases = repeated(COUNT, |i| format!("i32 {i}, label %b{i} "));
    let blocks = repeated(COUNT, |i| format!("b{i}:\nstore i32 1, ptr %v{i}\nbr label %end\n"));
    let loads = repeated(COUNT, |i| format!("%l{i} = load i32, ptr %v{i}\n"));
    let text = format!(
        "define void @f(i32 %n) {{\n{allocas}switch i32 %n, label %end [{cases}]\n{blocks}end:\n{loads}ret void\n}}"
    );
    let run = Run::new(&text, "mem2reg");
    assert!(run.changes() == 0 && run.remarks[0].message.contains("step limit"));
}
