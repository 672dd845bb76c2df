//! `phiddle completions`

use clap_complete::Shell;

use crate::files;
use crate::outcome::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: &Args, mut grammar: clap::Command) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut grammar, "phiddle", &mut script);
    files::write(None, &script)
}
