//! The options `--passes` and `--remove-optnone`.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use phiddle_core::commands::normalize_pipeline;
use phiddle_core::presentation::CATALOG;

use crate::outcome::Failure;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, value_parser = List, hide_possible_values = true)]
    #[arg(help = format!("{HELP}; `--help` lists them"), long_help = long_help())]
    passes: Vec<String>,
}

const HELP: &str = "The passes to run, in order, as in `a,b<parameter>`";

const LLVM_HELP: &str = "
  gvn, default<O2> and any other name that only LLVM has
  default<O2;no-gvn>: that pipeline, with a pass switched off
  llvm:NAME, llvm:module(LIST): LLVM's, even if Phiddle has the name";

/// Takes any text, since the pipeline's own parser has the better errors, but gives shells the names to complete.
#[derive(Clone)]
struct List;

impl TypedValueParser for List {
    type Value = String;

    fn parse_ref(&self, command: &clap::Command, arg: Option<&clap::Arg>, text: &OsStr) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue>>> {
        let names = CATALOG.passes.iter().map(|pass| pass.name).chain(CATALOG.presets.iter().map(|preset| preset.name));
        Some(Box::new(names.map(PossibleValue::new)))
    }
}

/// Every pass, in the groups of the page's menu, and every preset.
fn long_help() -> String {
    let mut groups: Vec<(&str, String)> = Vec::new();
    for pass in CATALOG.passes.iter() {
        let parameter = pass.parameter.as_ref().map(|it| format!("\n    <{}>: {}", it.choices.join("|"), it.summary));
        let row = format!("\n  {}: {}{}", pass.name, pass.summary, parameter.unwrap_or_default());
        match groups.iter_mut().find(|group| group.0 == pass.group) {
            Some(group) => group.1 += &row,
            None => groups.push((pass.group, row)),
        }
    }
    let presets = CATALOG.presets.iter().map(|preset| format!("\n  {}: {}", preset.name, preset.passes));
    groups.push(("A preset stands for several", presets.collect()));
    groups.push(("LLVM's, through the installed `opt`", LLVM_HELP.to_owned()));
    groups.iter().fold(HELP.to_owned(), |help, (title, rows)| format!("{help}\n\n{title}{rows}"))
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Optnone {
    /// First remove `optnone`, which `clang -O0` writes, from every function, so that no pass skips it
    #[arg(long)]
    pub remove_optnone: bool,
}

impl Args {
    /// The passes of every `--passes` in turn, as one list.
    pub fn parse(&self) -> Result<String, Failure> {
        Ok(normalize_pipeline(&self.passes)?)
    }
}
