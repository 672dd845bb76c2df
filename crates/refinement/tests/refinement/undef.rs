//! Inputs that may be `undef`. Seeded pairs are judged by computing with whole sets of values.

use fastrand::Rng;
use phiddle_interpreter::semantics::int;
use phiddle_ir::{Flags, Opcode};
use phiddle_refinement::CheckOptions;

use crate::{NO_UNDEF, check_text, check_with, format_pair, get_round_count};

/// A set of values of `i2`, with a bit for each; or poison, which stands for any set that has it.
type ValueSet = u8;
const POISON: ValueSet = 0x1f;
const UNDEF: ValueSet = 0xf;

/// The values that every function starts with, by index. The first two are its arguments.
const OPERANDS: [(&str, ValueSet); 6] = [("%x", 0), ("%y", 0), ("undef", UNDEF), ("0", 1), ("1", 2), ("2", 4)];

#[derive(Clone, Copy)]
enum Statement {
    Binary(Opcode, Flags, [usize; 2]),
    /// On the lowest bit of its first operand.
    Select([usize; 3]),
    Branch([usize; 3]),
    Freeze(usize),
    Reload(usize),
}

fn generate_statement(rng: &mut Rng, value_count: usize) -> Statement {
    use Opcode::*;
    let mut pick = || [0, 0, value_count - 1, rng.usize(..value_count), rng.usize(..value_count)][rng.usize(..5)];
    let operands = [pick(), pick(), pick()];
    let op = rng.choice([Add, Add, Sub, Mul, And, Or, Xor, Shl, UDiv]).unwrap();
    let flags = if matches!(op, Add | Sub) && rng.u8(..4) == 0 { Flags::NUW } else { Flags::NONE };
    match rng.u8(..10) {
        0 => Statement::Select(operands),
        1 => Statement::Branch(operands),
        2 | 3 => Statement::Freeze(operands[0]),
        4 => Statement::Reload(operands[0]),
        _ => Statement::Binary(op, flags, [operands[0], operands[1]]),
    }
}

fn format_body(statements: &[Statement]) -> String {
    let get_name = |index: usize| OPERANDS.get(index).map_or(format!("%v{index}"), |operand| operand.0.to_owned());
    let format_statement = |(n, statement): (usize, &Statement)| match *statement {
        Statement::Binary(op, flags, [a, b]) => {
            format!("%v{n} = {op} {} i2 {}, {}", if flags == Flags::NUW { "nuw" } else { "" }, get_name(a), get_name(b))
        }
        Statement::Select(operands) => {
            let [condition, a, b] = operands.map(get_name);
            format!("%c{n} = trunc i2 {condition} to i1|%v{n} = select i1 %c{n}, i2 {a}, i2 {b}")
        }
        Statement::Branch(operands) => {
            let [condition, a, b] = operands.map(get_name);
            format!(
                "%c{n} = trunc i2 {condition} to i1|br i1 %c{n}, label %a{n}, label %b{n}|a{n}:|br label %j{n}|b{n}:\
                 |br label %j{n}|j{n}:|%v{n} = phi i2 [{a}, %a{n}], [{b}, %b{n}]"
            )
        }
        Statement::Freeze(a) => format!("%v{n} = freeze i2 {}", get_name(a)),
        Statement::Reload(a) => {
            format!("%s{n} = alloca i2|store i2 {}, ptr %s{n}|%v{n} = load i2, ptr %s{n}", get_name(a))
        }
    };
    let lines: Vec<_> = (OPERANDS.len()..).zip(statements).map(format_statement).collect();
    format!("{}|ret i2 {}", lines.join("|"), get_name(OPERANDS.len() + statements.len() - 1))
}

/// Every set that `statements` may return, given the sets in `values`. None if their behaviour may be undefined.
fn evaluate(statements: &[Statement], values: &mut Vec<ValueSet>) -> Option<Vec<ValueSet>> {
    let Some((&statement, rest)) = statements.split_first() else { return Some(vec![*values.last().unwrap()]) };
    let list_members = |index: usize| (0..4).filter(|member| values[index] >> member & 1 == 1).collect::<Vec<i128>>();
    let select = |[condition, a, b]: [usize; 3]| {
        list_members(condition).iter().fold(0, |set, member| set | values[if member & 1 == 1 { a } else { b }])
    };
    let outcomes = match statement {
        Statement::Binary(op, flags, [a, b]) => {
            let mut set = if values[a] == POISON || values[b] == POISON { POISON } else { 0 };
            for (x, y) in list_members(a).into_iter().flat_map(|x| list_members(b).into_iter().map(move |y| (x, y))) {
                let (bits, poison) = int::binary(op, flags, 2, x, y).ok()?;
                set |= if poison.is_some() { POISON } else { 1 << bits };
            }
            vec![set]
        }
        Statement::Select(operands) => vec![if values[operands[0]] == POISON { POISON } else { select(operands) }],
        Statement::Branch([condition, ..]) if values[condition] & 0b0101 != 0 && values[condition] & 0b1010 != 0 => {
            return None;
        }
        Statement::Branch(operands) => vec![select(operands)],
        Statement::Freeze(a) => list_members(a).into_iter().map(|member| 1 << member).collect(),
        Statement::Reload(a) => vec![values[a]],
    };
    let mut results = Vec::new();
    for outcome in outcomes {
        values.push(outcome);
        results.extend(evaluate(rest, values)?);
        values.pop();
    }
    Some(results)
}

fn refines(source: &[Statement], target: &[Statement], inputs: &[ValueSet]) -> bool {
    inputs.iter().flat_map(|&x| inputs.iter().map(move |&y| [x, y])).all(|arguments| {
        let run = |statements| {
            let constants = OPERANDS[2..].iter().map(|operand| operand.1);
            evaluate(statements, &mut arguments.into_iter().chain(constants).collect())
        };
        run(source).is_none_or(|allowed| {
            run(target).is_some_and(|results| results.iter().all(|result| allowed.iter().any(|it| result & !it == 0)))
        })
    })
}

#[test]
fn no_verdict_contradicts_the_sets_of_values() {
    let all_sets: Vec<_> = (1..=UNDEF).chain([POISON]).collect();
    let (round_count, mut proved_count) = (get_round_count(200), 0);
    for seed in 0..round_count {
        let mut rng = Rng::with_seed(seed);
        let source: Vec<_> =
            (0..rng.usize(1..4)).map(|index| generate_statement(&mut rng, OPERANDS.len() + index)).collect();
        let (mut target, index) = (source.clone(), rng.usize(..source.len()));
        target[index] = generate_statement(&mut rng, OPERANDS.len() + index);
        let text = format_pair("", ["i2 @(i2 %x, i2 %y)"; 2], [&format_body(&source), &format_body(&target)]);
        for (options, inputs) in [(CheckOptions::default(), &all_sets[..]), (NO_UNDEF, &[1, 2, 4, 8, POISON])] {
            let verdict = check_with(&text, "", options, 50.0);
            if let name @ ("proved" | "wrong") = verdict.name() {
                assert_eq!(
                    refines(&source, &target, inputs),
                    name == "proved",
                    "seed {seed}, {options:?}: {verdict}\n{text}"
                );
                proved_count += u64::from(name == "proved" && !options.disable_undef_input);
            }
        }
    }
    assert!(proved_count > round_count / 10, "{proved_count}");
}

#[test]
fn a_new_use_of_an_input_needs_noundef() {
    let (product, sum) = ("%r = mul i8 %x, 2|ret i8 %r", "%r = add i8 %x, %x|ret i8 %r");
    for (header, definition, expected) in [
        ("i8 @(i8 %x)", "", "unknown"),
        ("i8 @(i8 noundef %x)", "", "proved"),
        ("i8 @(i8 %y)", "%x = freeze i8 %y|", "proved"),
        ("i8 @(ptr %p)", "%x = load i8, ptr %p|", "unknown"),
        ("i8 @(ptr %p)", "%x = load i8, ptr %p, !noundef !{}|", "proved"),
        ("i8 @()", "%x = call i8 @f()|", "unknown"),
        ("i8 @()", "%x = call noundef i8 @f()|", "proved"),
    ] {
        let [product, sum] = [product, sum].map(|body| definition.to_owned() + body);
        let format = |bodies| format_pair("declare i8 @f()", [header; 2], bodies);
        assert_eq!(check_text(&format([&product, &sum]), "").name(), expected, "{header} {definition}");
        assert_eq!(check_with(&format([&product, &sum]), "", NO_UNDEF, f64::INFINITY).name(), "proved", "{definition}");
        assert_eq!(check_text(&format([&sum, &product]), "").name(), "proved", "{header} {definition}");
    }
}

#[test]
fn two_stores_of_an_input_are_two_uses() {
    let product = "%w = zext i8 %x to i16|%r = mul i16 %w, 257|ret i16 %r";
    let stores = "%a = alloca i16|%b = getelementptr i8, ptr %a, i64 1|store i8 %x, ptr %a|store i8 %x, ptr %b\
                  |%r = load i16, ptr %a|ret i16 %r";
    for (header, expected) in [("i16 @(i8 %x)", "unknown"), ("i16 @(i8 noundef %x)", "proved")] {
        assert_eq!(check_text(&format_pair("", [header; 2], [product, stores]), "").name(), expected);
    }
}
