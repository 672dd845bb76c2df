//! `phiddle loops`

use phiddle_core::commands::{FunctionLoops, LoopsRequest, format_json, loops};
use phiddle_core::presentation::spell_word;
use phiddle_core::types::{Access, Dependence, Nests, parse_setting};

use crate::outcome::Outcome;
use crate::terminal::Terminal;
use crate::{files, functions, input};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    functions: functions::Args,
    /// Give an integer from outside the loops a value, as in `n=100`
    #[arg(long, value_name = "NAME=NUMBER", value_parser = setting)]
    set: Vec<(String, i128)>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn setting(text: &str) -> Result<(String, i128), String> {
    let (name, number) = text.rsplit_once('=').ok_or("write a name, `=` and a number")?;
    Ok((name.to_owned(), parse_setting(number)?))
}

pub fn run(args: &Args) -> Outcome {
    let request = LoopsRequest { functions: args.functions.create_request()?, set: args.set.clone() };
    let terminal = Terminal::new(&args.functions.file);
    let result =
        loops(input::read_ir(&args.functions.file)?, &request).map_err(|error| terminal.report_failure(error))?;
    if args.json {
        return files::print(&(format_json(&result) + "\n"));
    }
    let functions = result.functions.iter().filter(|function| !function.loops.is_empty() || !function.notes.is_empty());
    let sections: Vec<_> = functions.map(format_text).collect();
    files::print(&if sections.is_empty() { "There is no loop.\n".to_owned() } else { sections.join("\n") })
}

fn format_text(nests: &FunctionLoops) -> String {
    let mut accesses_by_loop = vec![Vec::new(); nests.loops.len()];
    for (index, report) in nests.accesses.iter().enumerate() {
        report.access.in_loop.into_iter().for_each(|loop_index| accesses_by_loop[loop_index].push(index));
    }
    let mut lines = vec![format!("@{}", spell_word(nests.name.as_bytes()))];
    for (found, accesses) in nests.loops.iter().zip(accesses_by_loop) {
        let indent = "  ".repeat(found.depth.min(16) as usize);
        lines.push(format!("{indent}loop {}: {}", found.header, found.count()));
        let recurrences = found.recurrences.iter().map(|it| format!("{} = {}", it.name, it.expression));
        let accesses = accesses.into_iter().flat_map(|index| access_lines(index, &nests.accesses[index].access));
        lines.extend(recurrences.chain(accesses).map(|line| format!("{indent}  {line}")));
    }
    lines.extend(nests.dependences.iter().flat_map(dependence_lines).map(|line| format!("  {line}")));
    let advice = nests.needs_ssa.then(|| format!("{} `--passes mem2reg` shows them.", Nests::IN_MEMORY));
    lines.extend(nests.notes.iter().chain(&advice).map(|note| format!("  note: {note}")));
    lines.join("\n") + "\n"
}

fn access_lines(index: usize, access: &Access) -> Vec<String> {
    let mut lines =
        vec![format!("#{index} {}", access.text), format!("   offset from {}: {}", access.base, access.expression)];
    for (name, reading) in access.readings() {
        let why = reading.turn().or_else(|| reading.obstacle()).map(|why| format!(": {why}"));
        lines.push(format!("   {name}: {}{}", reading.headline(), why.unwrap_or_default()));
    }
    lines
}

fn dependence_lines(dependence: &Dependence) -> Vec<String> {
    let Dependence { source, sink, .. } = dependence;
    let answer = format!("#{source} -> #{sink}: {}: {}", dependence.headline(), dependence.grounds());
    let more = [dependence.evidence(), dependence.unsound()].into_iter().flatten().map(|words| format!("   {words}"));
    [answer].into_iter().chain(more).collect()
}
