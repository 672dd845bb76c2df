//! The examples under each command's help. `tests/manual.rs` runs them.

use clap::builder::Styles;

/// Each call, and what it is for. The first of each command's is shown by `-h` too.
const EXAMPLES: &[(&str, &str)] = &[
    ("verify gcd.ll", "Every error, with its cause and its fix"),
    ("verify gcd.ll --fragment --json", "Assume what a pasted piece lacks, and print for a program"),
    ("verify gcd.ll --llvm 22", "Whether LLVM 22 accepts it"),
    ("fix gcd.ll -o fixed.ll", "Apply the fixes of the errors"),
    ("explain dominance", "The rule, with a wrong and a right example"),
    ("opt gcd.ll --passes mem2reg,instsimplify -o out.ll", "Two passes, in order"),
    (
        "opt gcd.ll --passes to-ssa --remove-optnone --remarks",
        "Convert the output of `clang -O0` to SSA form, with remarks",
    ),
    ("diff gcd.ll --passes promote-i1,invert-branches", "The functions that change, before and after"),
    ("diff gcd.ll out.ll", "The functions that differ in two modules, each with a verdict"),
    ("diff passes.log --function sum_positive", "Each step of a log from `opt -print-changed`"),
    ("cfg gcd.ll --function gcd > gcd.svg", "One graph as SVG"),
    ("cfg gcd.ll --show dominators --format dot", "Each graph with an analysis, for Graphviz"),
    ("analyze gcd.ll --show dominators,liveness", "Two analyses of each function"),
    ("loops gcd.ll --passes mem2reg", "The loops, once their variables are out of memory"),
    ("header gcd.ll -o gcd.h", "Declarations to call it from C"),
    ("check gcd.ll --passes promote-i1 --function flag", "Prove that a pass's output refines its input"),
    ("check gcd.ll out.ll --function flag --json", "The same for two files"),
    ("check gcd.ll --passes promote-i1,instsimplify --function flag --each-step", "A verdict for each pass"),
    ("link gcd.ll --passes promote-i1 --base http://localhost:8080/ > link.txt", "A link to the page served there"),
    ("link --decode - < link.txt", "The IR in a link"),
    ("link halve.md --base http://localhost:8080/", "A link to a lesson"),
    ("grade halve.md answer.ll", "Whether an answer meets each goal"),
    ("run gcd.ll --function gcd 12 18", "The result, or the undefined behaviour"),
    ("run gcd.ll --function gcd 12 18 --profile counted.ll", "Record a profile: how often each branch was taken"),
    ("explore counter.ll", "Whether any interleaving of the threads fails"),
    ("explore counter.ll --outcomes --timeout 10", "Every outcome that a run can have"),
    ("reduce gcd.ll --function gcd 12 poison", "A few lines with the undefined behaviour of this call"),
    ("reduce wrong.ll -o small.ll", "A few lines with the same error, wrong pair or undefined behaviour"),
    ("completions bash > phiddle.bash", "A script for `~/.bashrc` to source"),
];

/// Adds a subcommand's examples to its help.
pub fn add_examples(command: clap::Command) -> clap::Command {
    let own: Vec<_> = EXAMPLES.iter().filter(|it| it.0.split(' ').next() == Some(command.get_name())).collect();
    let after = command.get_after_help().map(|after| format!("\n{after}")).unwrap_or_default();
    let heading = *Styles::styled().get_header();
    let text = |most: usize| {
        let rows = own.iter().take(most).map(|(call, purpose)| format!("  # {purpose}\n  phiddle {call}\n"));
        format!("{heading}Examples:{heading:#}\n{}{after}", rows.collect::<String>())
    };
    if own.is_empty() { command } else { command.after_help(text(1)).after_long_help(text(usize::MAX)) }
}
