//! Seeded functions with loops go through random pipelines, and one token of the result is changed. No proof may
//! contradict running both versions on every input.

use fastrand::Rng;
use phiddle_interpreter::{Interpreter, Options, Termination};
use phiddle_pnacl::{CATALOG, REGISTRY};
use phiddle_text::Printer;
use phiddle_verify::Document;

use crate::soundness::{contradicts, pick};
use crate::{KEY, KEY_GUARD, NO_UNDEF, check_with, get_module, get_round_count};

const BLOCK_COUNT: usize = 4;
const PASSES: &str =
    "mem2reg;mem2reg;invert-branches;form-superblocks;simplifycfg;instsimplify;licm;early-cse;sccp;clean-up";
/// The steps that the source may take. The target may take ten times as many.
const MAX_STEPS: u64 = 600;

const HEADER: &str = "define i3 @src(i3 %x, i3 noundef %y, ptr noundef %p, i32 %key)";
const GLOBALS: &str = "@g = global i8 2\n@log = global i32 0\n";
const DECLARATION: &str = "declare void @update(ptr)\n";
/// It logs what it reads, so that the order of calls and stores counts.
const DEFINITION: &str = "define void @update(ptr %p) {|%v = load i8, ptr %p|%f = freeze i8 %v|%w = zext i8 %f to i32\
    |%old = load i32, ptr @log|%high = mul i32 %old, 31|%new = add i32 %high, %w|store i32 %new, ptr @log\
    |store i8 5, ptr %p|ret void|}|";

/// Each pair is a token and its replacement.
const MUTATIONS: &str = "add>sub;add>add nsw;add>add nuw;xor>or;mul>and;eq>ne;ne>eq;ult>ule;slt>ult;uge>ugt;%x>%y;%y>%x;\
    %y>poison;1>2;0>1;%p>@g;@g>%p;%a>%b;%b>%a;%escaped>%p;%b1>%b2;%b2>%b3;zext>sext;trunc>trunc nuw";

/// Instructions that update one variable, or memory. Their names end in `id`.
fn generate_statement(rng: &mut Rng, id: &str) -> String {
    let [read, written] = [(); 2].map(|()| pick(rng, "%a;%b"));
    let (load, store) = (format!("%v{id} = load i3, ptr {read}"), format!("store i3 %r{id}, ptr {written}"));
    let pointer = pick(rng, "%p;%p;@g;%escaped");
    match rng.u8(..8) {
        0 => format!("{load}|%r{id} = freeze i3 %v{id}|{store}"),
        1 => format!("%w{id} = load i8, ptr {pointer}|%r{id} = trunc i8 %w{id} to i3|{store}"),
        2 => format!("{load}|%w{id} = zext i3 %v{id} to i8|store i8 %w{id}, ptr {pointer}"),
        3 => format!("call void @update(ptr {pointer})"),
        4 => format!("{load}|%h{id} = mul i3 %y, %x|%r{id} = add i3 %v{id}, %h{id}|{store}"),
        _ => {
            let (operation, operand) = (pick(rng, "add;add;add nsw;xor;mul;udiv"), pick(rng, "1;1;3;%x;%y"));
            format!("{load}|%r{id} = {operation} i3 %v{id}, {operand}|{store}")
        }
    }
}

/// A function whose blocks branch at random, so that its loops may be nested, irreducible or infinite.
fn generate_function(rng: &mut Rng) -> String {
    let mut text = format!(
        "{HEADER} {{|entry:|%a = alloca i3|%b = alloca i3|%escaped = alloca i8|store i3 {}, ptr %a|store i3 {}, ptr %b\
         |store i8 1, ptr %escaped|{KEY_GUARD}|br label %b0",
        pick(rng, "0;%x;%y"),
        pick(rng, "0;1;%y")
    );
    for block in 0..BLOCK_COUNT {
        text += &format!("|b{block}:|{}", generate_statement(rng, &block.to_string()));
        let (next, last) = (block + 1, block + 1 == BLOCK_COUNT);
        if !last && rng.u8(..3) == 0 {
            text += &format!("|br label %b{next}");
            continue;
        }
        let (variable, other) = (pick(rng, "%a;%b"), rng.usize(..BLOCK_COUNT + usize::from(!last)));
        text += &format!(
            "|%t{block} = load i3, ptr {variable}|%u{block} = add i3 %t{block}, 1|store i3 %u{block}, ptr {variable}\
             |%c{block} = icmp {} i3 %t{block}, {}|br i1 %c{block}, label %b{other}, label %b{next}",
            pick(rng, "eq;ne;ult;slt"),
            pick(rng, "2;%y")
        );
    }
    format!("{text}|b{BLOCK_COUNT}:|%result = load i3, ptr {}|ret i3 %result|}}|", pick(rng, "%a;%b"))
        .replace('|', "\n")
}

/// What `pipeline` makes of the function `source`, renamed to `@tgt`.
fn run_pipeline(source: &str, pipeline: &str) -> String {
    let mut document = Document::new(format!("{GLOBALS}{DECLARATION}{source}"));
    let (mut module, passes) = (get_module(&document), CATALOG.parse_pipeline(pipeline).unwrap());
    REGISTRY.run_pipeline(document.ctx_mut(), &mut module, &passes, false, |_, _, _| {}).unwrap();
    let text = Printer::new(document.ctx(), module.module()).module_text();
    text[text.find("define").unwrap()..].replace("@src", "@tgt")
}

/// `function`, with one token of its body replaced. The result is valid.
fn mutate_token(rng: &mut Rng, function: &str) -> String {
    let start = function.find('\n').unwrap();
    loop {
        let (token, replacement) = pick(rng, MUTATIONS).split_once('>').unwrap();
        let is_whole = |&index: &usize| {
            index > start
                && function[..index].ends_with(' ')
                && function[index + token.len()..].starts_with([' ', ',', '\n'])
        };
        let indices: Vec<_> = function.match_indices(token).map(|it| it.0).filter(is_whole).collect();
        let Some(index) = rng.choice(indices) else { continue };
        let mutant = format!("{}{replacement}{}", &function[..index], &function[index + token.len()..]);
        if Document::new(format!("{GLOBALS}{DECLARATION}{mutant}")).verified().is_some() {
            return mutant;
        }
    }
}

/// An input on which `@tgt` does not refine `@src`.
fn find_counterexample(pair: &str) -> Option<[String; 4]> {
    let document = Document::new(format!("{GLOBALS}{}{pair}", DEFINITION.replace('|', "\n")));
    let (ctx, module) = (document.ctx(), get_module(&document));
    let run = |function: &str, arguments: &[String; 4], step_count| {
        let options =
            Options { function: function.into(), arguments: arguments.into(), has_stubs: true, ..Options::default() };
        let mut interpreter = Interpreter::new(ctx, &module, options).unwrap();
        interpreter.run(ctx, step_count);
        (interpreter.termination().cloned(), interpreter.observation(ctx))
    };
    let first_values = (0..8).map(|value| value.to_string()).chain(["poison".to_owned()]);
    let mut inputs =
        first_values.flat_map(|x| (0..8).map(move |y| [x.clone(), y.to_string(), "i8[3]".to_owned(), KEY.to_owned()]));
    inputs.find(|input| match run("src", input, MAX_STEPS) {
        (_, source) if source.has_chosen => false,
        (Some(Termination::Returned { .. }), source) => {
            let (termination, target) = run("tgt", input, 10 * MAX_STEPS);
            !matches!(termination, Some(Termination::Returned { .. }))
                || contradicts(&source.result, &target.result)
                || source.memory.iter().zip(&target.memory).any(|(old, new)| contradicts(&old.1, &new.1))
        }
        // The source is still running, so the target may not end at once.
        (None, _) => run("tgt", input, MAX_STEPS / 20).0.is_some(),
        _ => false,
    })
}

#[test]
fn no_proof_of_a_loop_contradicts_enumeration() {
    let (round_count, mut proved_count, mut wrong_mutant_count) = (get_round_count(12), 0, 0);
    for seed in 0..round_count {
        let rng = &mut Rng::with_seed(seed);
        let source = generate_function(rng);
        let pipeline = (0..rng.usize(1..4)).map(|_| pick(rng, PASSES)).collect::<Vec<_>>().join(",");
        let target = run_pipeline(&source, &pipeline);
        for (index, target) in
            [target.clone(), mutate_token(rng, &target), mutate_token(rng, &target)].iter().enumerate()
        {
            let pair = format!("{source}{target}");
            let result = check_with(&format!("{GLOBALS}{DECLARATION}{pair}"), "", NO_UNDEF, 150.0);
            let (counterexample, is_proved) = (find_counterexample(&pair), result.name() == "proved");
            assert!(!is_proved || counterexample.is_none(), "seed {seed}: {pipeline}: {counterexample:?}\n{pair}");
            proved_count += u64::from(index == 0 && is_proved && !result.invariants.is_empty());
            wrong_mutant_count += u64::from(counterexample.is_some());
        }
    }
    assert!(
        proved_count > round_count / 3 && wrong_mutant_count > round_count / 2,
        "{proved_count} {wrong_mutant_count}"
    );
}
