//! The Markdown of a bug report on the compared steps.

use std::fmt::Write;

use phiddle_driver::get_llvm_entry;
use phiddle_llvm::ENGINE_VERSION;
use phiddle_protocol::{Export, Pass, Step, StepRange};

use crate::viewer::Viewer;

/// `text` in a fenced block that it cannot close.
fn format_block(language: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// A command line that a POSIX shell splits into `words`.
fn format_command<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<String, String> {
    shlex::try_join(words).map_err(|error| format!("The command cannot be quoted: {error}."))
}

/// The commands that turn `before.ll` into the module after `steps`, and whether they only approximate the steps.
fn list_commands(steps: &[Step], passes: &[Pass], all_steps: &[Step]) -> Result<(Vec<String>, bool), String> {
    let (mut commands, mut is_approximate) = (Vec::new(), false);
    for group in steps.chunk_by(|a, b| a.pass_index == b.pass_index) {
        let Some(pass) = group[0].pass_index.and_then(|index| passes.get(index as usize)).filter(|it| !it.off) else {
            continue;
        };
        let input = if commands.is_empty() { "before.ll" } else { "-" };
        let Some(entry) = get_llvm_entry(pass) else {
            commands.push(format_command(["phiddle", "opt", input, "--passes", &pass.spelling()])?);
            continue;
        };
        let mut arguments = entry.list_opt_arguments();
        if group.len() < all_steps.iter().filter(|step| step.pass_index == group[0].pass_index).count() {
            let changed =
                group.iter().filter(|step| group.len() == 1 || step.state == phiddle_protocol::StepState::Changed);
            let names = changed.map(|step| step.name.split(' ').next().unwrap_or_default());
            let names: Vec<_> =
                names.map(|name| if name == "licm" { "function(loop-mssa(licm))" } else { name }).collect();
            (arguments, is_approximate) = (vec![format!("-passes=module({})", names.join(","))], true);
        }
        commands.push(format_command(["opt", "-S", input].into_iter().chain(arguments.iter().map(String::as_str)))?);
    }
    Ok((commands, is_approximate))
}

impl Viewer {
    /// The report, with a link to the page at `site`.
    pub(super) fn write_bug_report(&mut self, site: &str, verdict: Option<&str>) -> Result<String, String> {
        let view = self.view.clone().ok_or("There is nothing to report.")?;
        let StepRange { before, after } = view.summary.stage;
        let steps = view.steps.get(before as usize + 1..=after as usize).filter(|steps| !steps.is_empty());
        let steps = steps.ok_or("Add a pass and choose its step first.")?;
        view.summary.halted.clone().map_or(Ok(()), Err)?;
        let function = view.summary.function.clone().unwrap_or_default();
        let passes = self.query.passes.clone();
        let (commands, is_approximate) = list_commands(steps, &passes, &view.steps)?;

        let title = if let [step] = steps { step.name.clone() } else { format!("Steps {} to {after}", before + 1) };
        let mut facts =
            format!("Step: {title}\nFunction: @{function}\nVerdict: {}\n", verdict.unwrap_or("not checked"));
        if steps.iter().any(|step| step.is_llvm) {
            _ = writeln!(facts, "LLVM: {ENGINE_VERSION}");
        }
        _ = writeln!(facts, "Phiddle: {}", env!("CARGO_PKG_VERSION"));
        let mut report = format!("{}\n\n", format_block("text", &facts));
        _ = writeln!(report, "### before.ll\n\n{}\n", format_block("llvm", &self.export_file(Export::Module(before))?));
        if !commands.is_empty() {
            _ = writeln!(report, "### Command\n\n{}\n", format_block("sh", &commands.join(" |\n  ")));
        }
        if is_approximate {
            report += "The step ran inside a pipeline, which may give the pass other parameters than it has alone.\n\n";
        }
        _ = writeln!(report, "### Change\n\n{}\n", format_block("diff", &self.export_file(Export::Diff)?));
        match self.encode_steps_link().or_else(|_| self.encode_link(false)) {
            Ok(fragment) => _ = writeln!(report, "[Open this step in Phiddle](<{site}#{fragment}>)"),
            Err(_) => report += "The modules are too large for a link.\n",
        }
        Ok(report)
    }
}
