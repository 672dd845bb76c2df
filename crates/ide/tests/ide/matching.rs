//! Matching two versions of a function by structure.

use fastrand::Rng;
use phiddle_ide::Matching;
use phiddle_text::Source;

/// The lines that are only in `before`, and those that are only in `after`.
fn unmatched(before: &str, after: &str) -> [Vec<String>; 2] {
    let header = "(i32 %0, ptr %1) {\n";
    let text = format!("declare void @g(i32)\ndefine void @a{header}{before}\n}}\ndefine void @b{header}{after}\n}}");
    let source = Source::new(text.clone().into_bytes());
    assert_eq!(source.diagnostics(), []);
    let bodies: Vec<_> = source.module().bodies().map(|(_, body)| body).collect();
    let matching = Matching::new(bodies[0], bodies[1]);
    [0, 1].map(|side| {
        let partner = |inst| if side == 0 { matching.insts.after(inst) } else { matching.insts.before(inst) };
        let alone = bodies[side].inst_ids().filter(|&inst| partner(inst).is_none());
        alone.map(|inst| text[bodies[side][inst].span.range()].to_owned()).collect()
    })
}

/// Blocks that look much alike, numbered in steps of `stride`. With `extra`, that block makes a call too.
fn blocks(seed: u64, count: usize, stride: usize, extra: Option<usize>) -> String {
    let mut random = Rng::with_seed(seed);
    let number = |block: usize, value: usize| 2 + (4 * block + value) * stride;
    let block = |index: usize| {
        let [label, a, b, c] = [0, 1, 2, 3].map(|value| number(index, value));
        let op = ["add", "mul"][random.usize(..2)];
        let [yes, no] = [(); 2].map(|()| number(1 + random.usize(..count), 0));
        let call = if extra == Some(index) { "call void @g(i32 0)\n" } else { "" };
        format!(
            "{label}:\n%{a} = load i32, ptr %1\n%{b} = {op} i32 %{a}, %0\n{call}%{c} = icmp eq i32 %{b}, 0
             br i1 %{c}, label %{yes}, label %{no}\n"
        )
    };
    (0..count).map(block).collect::<String>() + &format!("{}:\nret void", number(count, 0))
}

#[test]
fn renumbering_matches_everything_in_place() {
    for seed in 0..200 {
        let count = 1 + seed as usize % 20;
        let text = [1, 3].map(|stride| {
            format!("define void @f{stride}(i32 %0, ptr %1) {{\n{}\n}}\n", blocks(seed, count, stride, None))
        });
        let source = Source::new(text.concat().into_bytes());
        let bodies: Vec<_> = source.module().bodies().map(|(_, body)| body).collect();
        let matching = Matching::new(bodies[0], bodies[1]);
        assert!(
            bodies[0].layout.iter().map(|&it| matching.blocks.after(it)).eq(bodies[1].layout.iter().copied().map(Some))
        );
        assert!(bodies[0].inst_ids().map(|it| matching.insts.after(it)).eq(bodies[1].inst_ids().map(Some)));
    }
}

#[test]
fn one_new_instruction_is_the_only_change() {
    for seed in 0..200 {
        let (before, after) = (blocks(seed, 12, 1, None), blocks(seed, 12, 2, Some(seed as usize % 12)));
        assert_eq!(unmatched(&before, &after), [vec![], vec!["call void @g(i32 0)"]], "seed {seed}");
    }
}

#[test]
fn of_like_instructions_the_right_one_is_gone() {
    let before = "%3 = alloca i8\n%4 = alloca i32\n%5 = load i32, ptr %3\n%6 = load i32, ptr %4\n%7 = load i32, ptr %3\nret void";
    let after = "%3 = alloca i8\n%4 = alloca i32\n%5 = load i32, ptr %3\n%6 = load i32, ptr %3\nret void";
    assert_eq!(unmatched(before, after), [vec!["%6 = load i32, ptr %4"], vec![]]);
}

#[test]
fn a_hoisted_instruction_is_followed() {
    let before = "br label %3\n3:\n%4 = load i32, ptr %1\n%5 = add i32 %4, 1\ncall void @g(i32 %5)\nbr label %3";
    let after = "%3 = load i32, ptr %1\nbr label %4\n4:\n%5 = add nsw i32 %3, 2\ncall void @g(i32 %5)\nbr label %4";
    assert_eq!(unmatched(before, after), [[""; 0]; 2]);
}

#[test]
fn huge_functions_are_matched() {
    let (before, after) = (blocks(1, 15_000, 1, None), blocks(1, 15_000, 2, Some(0)));
    assert_eq!(unmatched(&before, &after).map(|lines| lines.len()), [0, 1]);
    let calls = |step: usize| {
        (0..30_000).map(|it| format!("call void @g(i32 {})\n", it * step)).collect::<String>() + "ret void"
    };
    assert_eq!(unmatched(&calls(1), &calls(2)).map(|lines| lines.len()), [0, 0]);
}
