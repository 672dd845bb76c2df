//! Writes the Markdown of a lesson from the exercise form and the view on screen.

use phiddle_ir::LlvmVersion;
use phiddle_protocol::{Pass, Playground};

use super::goal::{ABIS, Goal};
use super::normalize::{escape_notes, insert_first_step_heading};
use super::question::QuestionKind;
use super::{ParsedLesson, read};

impl ParsedLesson {
    /// The lesson that the exercise form makes. Its last step starts from the text and the settings of `start`, and
    /// `goals` has one goal on each line. Fails if it is one step without a goal, or has a goal that no answer can meet.
    pub fn exercise(notes: &str, goals: &str, start: &Playground) -> Result<Self, String> {
        let lesson = Self::from_form(notes, &format_step_blocks(goals, start, "")?)?;
        if lesson.steps.len() == 1 && !lesson.steps[0].shown.is_graded() {
            return Err("the exercise has no goal; add one, such as `refines` or `returns @f(1) = 2`".into());
        }
        Ok(lesson)
    }

    /// Returns the form's `notes` with their last step completed by `goals` and `view`, and the heading of a new step.
    pub fn append_step(notes: &str, goals: &str, view: &Playground) -> Result<String, String> {
        let blocks = format_step_blocks(goals, view, &format_view_settings(view))?;
        // Checked first, since an unclosed block would take in what is appended.
        escape_notes(notes)?;
        let notes = format!("{}\n{blocks}", insert_first_step_heading(notes).trim_end());
        let step_count = Self::from_form(&notes, "")?.steps.len();
        Ok(format!("{notes}\n## Step {}\n\n", step_count + 1))
    }

    fn from_form(notes: &str, blocks: &str) -> Result<Self, String> {
        let lesson = Self::new(&format!("{}\n{blocks}", escape_notes(notes)?.trim_end()))?;
        lesson.validate_goals()?;
        Ok(lesson)
    }
}

/// The blocks `llvm start`, `setup` and `goals` of a step. `extra_settings` are further lines of `setup`.
fn format_step_blocks(goals: &str, start: &Playground, extra_settings: &str) -> Result<String, String> {
    // The author sees the goals and the passes apart from the file, so its line numbers would mean nothing.
    for (_, line) in read::entries(goals) {
        QuestionKind::parse(line).map_or_else(|| Goal::parse(line).map(drop), |result| result.map(drop))?;
    }
    let passes: Vec<_> = start.passes.iter().filter(|pass| !pass.off).map(Pass::spelling).collect();
    phiddle_driver::parse_passes(&passes.join(",")).map_err(|error| format!("the pipeline is invalid: {error}"))?;
    let mut setup = format_settings(&[
        ("passes", (!passes.is_empty()).then(|| passes.join(","))),
        ("abi", start.abi.map(|abi| ABIS[abi as usize].0.to_owned())),
        ("llvm", start.llvm.and_then(LlvmVersion::from_number).map(|version| version.name().to_owned())),
        ("function", start.function.clone()),
        ("show", start.overlay.clone()),
        ("disable-undef-input", start.disable_undef_input.then(String::new)),
    ]);
    setup += extra_settings;
    let goals_block = if goals.trim().is_empty() { String::new() } else { format_block("goals", goals) };
    Ok([format_block("llvm start", &start.text), format_block("setup", &setup), goals_block].concat())
}

/// The settings that restore the layout, the compared steps and the open tab of `view`.
fn format_view_settings(view: &Playground) -> String {
    let screen = view.screen.clone().unwrap_or_default();
    let layout = ["text", "graph"].into_iter().find(|&it| it == screen.layout).unwrap_or("both");
    // Disabled passes are omitted from the step, which renumbers the others.
    let renumber = |step: u32| step - view.passes.iter().take(step as usize).filter(|pass| pass.off).count() as u32;
    format_settings(&[
        ("layout", Some(layout.to_owned())),
        ("instructions", screen.shows_instructions.map(|it| if it { "shown" } else { "hidden" }.to_owned())),
        ("compare", view.stage.map(|stage| format!("{}, {}", renumber(stage.before), renumber(stage.after)))),
        ("run", view.call.as_ref().map(|call| call.arguments.join(", "))),
        ("check", view.check.then(String::new)),
        ("loops", view.loops.as_ref().map(|_| String::new())),
        ("threads", view.threads.as_ref().map(|_| String::new())),
    ])
}

/// A line for each setting that has a value. An empty value gives the key alone.
fn format_settings(settings: &[(&str, Option<String>)]) -> String {
    let format_line = |(key, value): &(&str, Option<String>)| match value.as_deref()? {
        "" => Some(format!("{key}\n")),
        value => Some(format!("{key}: {value}\n")),
    };
    settings.iter().filter_map(format_line).collect()
}

fn format_block(label: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("\n{fence}{label}\n{}\n{fence}\n", text.trim_end())
}
