//! Seeded functions with memory, calls and attributes are mutated. No verdict may contradict running both versions on
//! every input, in environments where the callees have definitions.

use fastrand::Rng;
use phiddle_interpreter::{Interpreter, Observation, Options, Scalar, Termination};
use phiddle_verify::Document;

use crate::{NO_UNDEF, check_with, format_pair, get_module, get_round_count};

const STATEMENT_COUNT: usize = 4;

/// The header of each callee, and its body in each environment. `@update` logs its calls, so that their order counts.
const CALLEES: [(&str, [&str; 4]); 4] = [
    (
        "i2 @update(ptr %p, i2 %x)",
        [
            "LOG|ret i2 0",
            "LOG|store i8 2, ptr %p|ret i2 %x",
            "LOG|%v = load i8, ptr @g|store i8 1, ptr @g|store i8 %v, ptr @seen|ret i2 3",
            "LOG|%v = load i8, ptr %p|store i8 %v, ptr @seen|ret i2 2",
        ],
    ),
    (
        "i2 @peek(ptr %p, i2 %x) nounwind willreturn memory(argmem: read)",
        [
            "ret i2 0",
            "%v = load i8, ptr %p|%r = trunc i8 %v to i2|ret i2 %r",
            "%r = xor i2 %x, 3|ret i2 %r",
            "ret i2 1",
        ],
    ),
    (
        "i2 @poke(ptr %p, i2 %x) nounwind willreturn memory(argmem: write)",
        ["ret i2 %x", "ret i2 2", "store i8 3, ptr %p|ret i2 1", "ret i2 3"],
    ),
    (
        "i2 @compute(ptr %p, i2 %x) nounwind willreturn memory(none)",
        ["ret i2 1", "ret i2 %x", "%r = add i2 %x, 1|ret i2 %r", "ret i2 2"],
    ),
];
const LOG: &str = "%old = load i32, ptr @log|%high = mul i32 %old, 16|%low = zext i2 %x to i32|%is = icmp eq ptr %p, @g\
    |%tag = select i1 %is, i32 4, i32 8|%entry = or i32 %low, %tag|%new = or i32 %high, %entry|store i32 %new, ptr @log";

pub(crate) fn pick(rng: &mut Rng, choices: &'static str) -> &'static str {
    rng.choice(choices.split(';').collect::<Vec<_>>()).unwrap()
}

/// The instructions that define `%v{index}`. They use only values that come two or more statements before
/// `position`, so that neighbours can be swapped.
fn generate_statement(rng: &mut Rng, index: usize, position: usize) -> String {
    let [a, b] = [(); 2].map(|()| match rng.usize(..position + 2) {
        earlier if earlier + 1 < position => format!("%v{earlier}"),
        _ => pick(rng, "%x;%x;0;1;2").to_owned(),
    });
    let [p, q] = [(); 2].map(|()| pick(rng, "%p;%p;%q;%next;@g;%local"));
    let (store, copy) =
        (format!("%w{index} = zext i2 {a} to i8|store i8 %w{index}, ptr {p}"), format!("%v{index} = or i2 {a}, 0"));
    match rng.u8(..12) {
        0 => format!("%v{index} = {} i2 {a}, {b}", pick(rng, "add;add nsw;sub nuw;mul;udiv;and;shl;or disjoint")),
        1 => format!("%v{index} = freeze i2 {a}"),
        2..5 => {
            let metadata = pick(rng, ";;;, !noundef !{};, !range !{i8 0, i8 2}");
            format!("%w{index} = load i8, ptr {p}{metadata}|%v{index} = trunc i8 %w{index} to i2")
        }
        5 | 6 => format!("{store}|{copy}"),
        7 => format!(
            "%c{index} = icmp eq i2 {b}, 1|br i1 %c{index}, label %t{index}, label %e{index}|t{index}:|{store}\
             |br label %e{index}|e{index}:|{copy}"
        ),
        8 if rng.bool() => format!("call void @llvm.memmove(ptr {p}, ptr {q}, i64 {}, i1 false)|{copy}", rng.u8(..2)),
        8 => format!("call void @llvm.lifetime.{}(ptr %local)|{copy}", pick(rng, "start;end")),
        _ => {
            let [result, pointer, number] =
                [";;;noundef;range(i2 0, 2)", ";;;nonnull;dereferenceable(1)", ";;noundef"].map(|it| pick(rng, it));
            format!(
                "%v{index} = call {result} i2 @{}(ptr {pointer} {p}, i2 {number} {a})",
                pick(rng, "update;peek;poke;compute")
            )
        }
    }
}

/// The attributes of the result, of each parameter, and of the function.
const HEADER_ATTRS: [&str; 5] = [
    ";;;noundef;range(i2 0, 3)",
    ";;noalias;readonly;nonnull;dereferenceable(2)",
    ";;noundef;writeonly;align 2",
    ";noundef;range(i2 0, 2)",
    ";;memory(read);memory(argmem: readwrite);nounwind",
];

/// The text of a function and of a mutant, without the callees.
fn generate_pair(rng: &mut Rng) -> String {
    let mut attrs = [HEADER_ATTRS.map(|choices| if rng.u8(..3) == 0 { pick(rng, choices) } else { "" }); 2];
    let source: Vec<_> = (0..STATEMENT_COUNT).map(|index| generate_statement(rng, index, index)).collect();
    let (mut target, index) = (source.clone(), rng.usize(..STATEMENT_COUNT - 1));
    let result = if rng.bool() { index } else { rng.usize(index..STATEMENT_COUNT) };
    match rng.u8(..6) {
        0 => target.swap(index, index + 1),
        1 | 2 => target[index] = format!("%v{index} = or i2 {}, 0", pick(rng, "%x;0;1")),
        3 => target[index] = generate_statement(rng, index, index),
        4 => target.insert(index + 1, generate_statement(rng, STATEMENT_COUNT, index)),
        _ => {
            let position = rng.usize(..HEADER_ATTRS.len());
            attrs[1][position] = pick(rng, HEADER_ATTRS[position]);
        }
    }
    let headers = attrs.map(|[result, p, q, x, own]| format!("{result} i2 @(ptr {p} %p, ptr {q} %q, i2 {x} %x) {own}"));
    let bodies = [source, target].map(|statements| {
        let start = "%local = alloca i8|call void @llvm.lifetime.start(ptr %local)|store i8 1, ptr %local";
        format!("{start}|%next = getelementptr inbounds i8, ptr %p, i64 1|{}|ret i2 %v{result}", statements.join("|"))
    });
    format_pair("", headers.each_ref().map(String::as_str), bodies.each_ref().map(String::as_str))
}

/// Whether some bit of `target` is not what `source` allows.
pub(crate) fn contradicts(source: &[Scalar], target: &[Scalar]) -> bool {
    let differs = |(a, b): (&Scalar, &Scalar)| !a.is_poison() && (b.is_poison() || (a.bits ^ b.bits) & !a.unknown != 0);
    source.iter().zip(target).any(differs)
}

/// Whether some input and environment shows that `@tgt` does not refine `@src`.
fn has_counterexample(pair: &str) -> bool {
    let has_callee = |header: &str| pair.contains(&header[3..header.find('(').unwrap()]);
    // Each header names `%q` once.
    let [uses_q, uses_environment] =
        [pair.matches("%q").count() > 2, pair.contains("@g") || CALLEES.iter().any(|it| has_callee(it.0))];
    (0..if uses_environment { 4 } else { 1 }).any(|environment| {
        let callees = CALLEES.iter().filter(|callee| has_callee(callee.0));
        let definitions: String = callees.map(|it| format!("define {} {{|{}|}}|", it.0, it.1[environment])).collect();
        let variables = format!("@g = global i8 {environment}|@seen = global i8 0|@log = global i32 0|");
        let document = Document::new((variables + &definitions).replace("LOG", LOG).replace('|', "\n") + pair);
        let (ctx, module) = (document.ctx(), get_module(&document));
        let run = |function: &str, arguments: [&str; 3]| -> Option<Observation> {
            let (function, arguments) = (function.to_owned(), arguments.map(str::to_owned).into());
            let options = Options { function, arguments, has_stubs: true, ..Options::default() };
            let mut interpreter = Interpreter::new(ctx, &module, options).unwrap();
            interpreter.run(ctx, 1000);
            assert!(
                matches!(interpreter.termination(), Some(Termination::Returned { .. } | Termination::Undefined)),
                "{:?}",
                interpreter.termination()
            );
            (interpreter.termination() != Some(&Termination::Undefined)).then(|| interpreter.observation(ctx))
        };
        let buffers = ["i8[0, 3]", "i8[1, 2]", "i8[2, 0]", "i8[7, 1]", "i8[poison, poison]"];
        let others = &["i8[0]", "=1", "i8[5]"][..if uses_q { 3 } else { 1 }];
        let invalid = ["null", "poison"].into_iter().flat_map(|it| [(it, "i8[1]"), ("i8[1, 2]", it)]);
        let pointers = buffers.into_iter().flat_map(|p| others.iter().map(move |&q| (p, q))).chain(invalid);
        let mut inputs = pointers.flat_map(|(p, q)| ["0", "1", "2", "3", "poison"].map(|x| [p, q, x]));
        inputs.any(|input| match run("src", input).filter(|source| !source.has_chosen) {
            None => false,
            Some(source) => run("tgt", input).is_none_or(|target| {
                let mut objects = source.memory.iter().zip(&target.memory);
                contradicts(&source.result, &target.result) || objects.any(|(a, b)| contradicts(&a.1, &b.1))
            }),
        })
    })
}

#[test]
fn no_verdict_contradicts_enumeration() {
    let declarations: String = CALLEES.iter().map(|callee| format!("declare {}\n", callee.0)).collect();
    let (round_count, mut decided_counts) = (get_round_count(50), [0; 2]);
    for seed in 0..round_count {
        let pair = generate_pair(&mut Rng::with_seed(seed));
        let verdict = check_with(&format!("@g = global i8 0\n{declarations}{pair}"), "", NO_UNDEF, 120.0);
        if let name @ ("proved" | "wrong") = verdict.name() {
            assert_eq!(has_counterexample(&pair), name == "wrong", "seed {seed}: {name}: {verdict}\n{pair}");
            decided_counts[usize::from(name == "wrong")] += 1;
        }
    }
    assert!(decided_counts.iter().all(|&count| count > round_count / 10), "{decided_counts:?}");
}
