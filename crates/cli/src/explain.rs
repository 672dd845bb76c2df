//! `phiddle explain`

use phiddle_core::commands::{CodeExplanation, explain, list_codes};

use crate::files;
use crate::outcome::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// The code, such as `dominance`
    code: Option<String>,
}

pub fn run(args: &Args) -> Outcome {
    let Some(name) = &args.code else {
        let rows = list_codes().into_iter().map(|it| format!("{:<20} {:<8} {}\n", it.code, it.severity, it.title));
        return files::print(&rows.collect::<String>());
    };
    let CodeExplanation { code, severity, title, text, wrong, right } = explain(name)?;
    let indent =
        |ir: String| String::from_iter(ir.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n"));
    let (wrong, right) = (indent(wrong), indent(right));
    files::print(&format!(
        "{severity} {code}: {title}\n\n{text}\n\nThis gets it:\n\n{wrong}\nThis does not:\n\n{right}"
    ))
}
