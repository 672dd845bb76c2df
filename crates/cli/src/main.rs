//! The `phiddle` command. Each subcommand has a module with its arguments and a `run`.

mod analyze;
mod cfg;
mod check;
mod completions;
mod dialect;
mod diff;
mod explain;
mod explore;
mod files;
mod fix;
mod functions;
mod grade;
mod header;
mod help;
mod input;
mod link;
mod loops;
mod opt;
mod outcome;
mod pipeline;
mod progress;
mod reduce;
mod report;
mod run;
mod terminal;
mod toolchain;
mod value_parsers;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::outcome::Failure;

/// Reading a large module with the system's allocator spends a quarter of its time in page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Checks, explains, transforms and draws LLVM IR.
#[derive(Parser)]
#[command(
    version,
    after_help = "`phiddle COMMAND -h` gives a command's options and an example, and `--help` gives more.\n\
                  FILE is IR, bitcode, C or C++, or `-`.\n\
                  Exit status: 0 yes, 1 no, 2 a bad call or unreadable input, 3 undecided."
)]
enum Command {
    /// Say whether a module is valid, and if not, why
    Verify(verify::Args),
    /// Apply the fixes that `verify` offers, and print the result
    Fix(fix::Args),
    /// Explain a diagnostic's code, or list the codes
    Explain(explain::Args),
    /// Run passes, and print the module
    Opt(opt::Args),
    /// Show what passes change, or compare two modules or the steps of a pass log
    Diff(diff::Args),
    /// Draw control-flow graphs
    Cfg(cfg::Args),
    /// Print dominators, frontiers, loops, live values, uses or constants
    Analyze(analyze::Args),
    /// Show recurrences, trip counts, monotonicity and dependences
    Loops(loops::Args),
    /// Write a C header for the named types and the external functions
    Header(header::Args),
    /// Check refinement: prove that the target refines the source, or find a counterexample
    Check(check::Args),
    /// Make a link that opens a file in the page, or read one
    Link(link::Args),
    /// Grade an answer to a lesson's exercise
    Grade(grade::Args),
    /// Run a function, and explain any undefined behaviour
    Run(run::Args),
    /// Model-check threads: try every interleaving for failed assertions, deadlocks and undefined behaviour
    Explore(explore::Args),
    /// Shrink a module while it keeps its error, its wrong pair or its undefined behaviour
    Reduce(reduce::Args),
    /// Print a script that completes commands, options and passes in a shell
    Completions(completions::Args),
}

/// The command line's grammar, with the shared options and the examples.
fn build_grammar() -> clap::Command {
    Command::command()
        .mut_subcommands(dialect::add_option)
        .mut_subcommands(input::add_option)
        .mut_subcommands(help::add_examples)
}

fn main() -> ExitCode {
    let matches = build_grammar().get_matches();
    dialect::read_option(&matches);
    input::read_option(&matches);
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    progress::start();
    let outcome = match command {
        Command::Verify(args) => verify::run(&args),
        Command::Fix(args) => fix::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Opt(args) => opt::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Explore(args) => explore::run(&args),
        Command::Reduce(args) => reduce::run(&args),
        Command::Cfg(args) => cfg::run(&args),
        Command::Analyze(args) => analyze::run(&args),
        Command::Loops(args) => loops::run(&args),
        Command::Header(args) => header::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Grade(args) => grade::run(&args),
        Command::Link(args) => link::run(&args),
        Command::Completions(args) => completions::run(&args, build_grammar()),
    };
    progress::finish();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Status(status)) => ExitCode::from(status),
        Err(Failure::No) => ExitCode::from(1),
        Err(Failure::Usage(message)) => {
            report::say(&format!("error: {message}"));
            ExitCode::from(2)
        }
    }
}
