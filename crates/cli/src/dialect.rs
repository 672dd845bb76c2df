//! `--llvm`, the option that every command which reads IR shares.

use std::sync::OnceLock;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use phiddle_core::types::LlvmVersion;

const OPTION: &str = "llvm";
const COMMANDS_WITHOUT_IR: [&str; 2] = ["explain", "completions"];

static PINNED_VERSION: OnceLock<LlvmVersion> = OnceLock::new();

/// Whether the subcommand reads IR.
pub fn reads_ir(command: &clap::Command) -> bool {
    !COMMANDS_WITHOUT_IR.contains(&command.get_name())
}

/// Adds the option to a subcommand, if that reads IR.
pub fn add_option(command: clap::Command) -> clap::Command {
    if !reads_ir(&command) {
        return command;
    }
    let parser = PossibleValuesParser::new(LlvmVersion::ALL.iter().map(|version| version.name()))
        .map(|name| LlvmVersion::from_name(name.as_bytes()).unwrap_or_default());
    let help = "Verify and print for this LLVM version alone; by default, for the one that the text needs";
    command.arg(clap::Arg::new(OPTION).long(OPTION).value_name("VERSION").value_parser(parser).help(help))
}

/// Takes the option's value from the parsed command line.
pub fn read_option(matches: &clap::ArgMatches) {
    if let Some(&version) = matches.subcommand().and_then(|(_, matches)| matches.try_get_one(OPTION).ok()?) {
        PINNED_VERSION.get_or_init(|| version);
    }
}

/// The version that the option names, if it was given.
pub fn get_pinned_version() -> Option<LlvmVersion> {
    PINNED_VERSION.get().copied()
}
