//! `phiddle link`

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use phiddle_core::commands::{CommandError, LinkRequest, link, link_lesson};
use phiddle_core::link::decode;
use phiddle_core::types::{FIREFOX_MAX_URL_LENGTH, Overlay, Playground, SourceFile};

use crate::outcome::{Failure, Outcome};
use crate::terminal::Terminal;
use crate::value_parsers::create_overlay_parser;
use crate::{dialect, files, input, pipeline, report};

#[derive(clap::Args)]
pub struct Args {
    /// The IR, or a log of passes. It need not be valid. A file that ends in `.md` is a lesson
    #[arg(required_unless_present = "decode")]
    file: Option<PathBuf>,
    /// Where the page is served, such as `http://localhost:8080/`
    #[arg(long, value_name = "URL", required_unless_present = "decode")]
    base: Option<String>,
    #[command(flatten)]
    passes: pipeline::Args,
    /// The function that the page shows
    #[arg(long)]
    function: Option<String>,
    /// Extract that function and what it needs from the module
    #[arg(long, requires = "function")]
    alone: bool,
    /// The analysis that the page draws on the graphs
    #[arg(long, value_name = "ANALYSIS", value_parser = create_overlay_parser())]
    show: Option<Overlay>,
    /// Open the Threads tab with this schedule, as `explore` prints it
    #[arg(long, value_name = "MOVES")]
    schedule: Option<String>,
    /// Print the text in this link; `-` reads the link from standard input
    #[arg(long, value_name = "URL", conflicts_with_all = ["file", "base", "passes", "function", "show", "schedule"])]
    decode: Option<String>,
    /// Print the answer to this step, from 1, of the lesson in that link
    #[arg(long, value_name = "N", requires = "decode")]
    step: Option<NonZeroU32>,
}

pub fn run(args: &Args) -> Outcome {
    let llvm = dialect::get_pinned_version();
    let (Some(file), Some(base)) = (&args.file, &args.base) else {
        if llvm.is_some() {
            return Err(Failure::Usage("`--decode` does not take `--llvm`".to_owned()));
        }
        let url = args.decode.clone().filter(|url| url != "-").map_or_else(|| files::read_text(Path::new("-")), Ok)?;
        let playground = decode(&url).map_err(CommandError::from)?;
        let answer = args.step.map_or(Ok(&playground), |number| find_answer(&playground, number))?;
        return match answer.prediction.as_ref().filter(|_| args.step.is_some()) {
            Some(prediction) => {
                files::print(&prediction.picks.iter().flat_map(|name| [name, "\n"]).collect::<String>())
            }
            None => files::print(
                answer.source.as_ref().filter(|_| answer.text.is_empty()).map_or(&answer.text, |it| &it.text),
            ),
        };
    };
    let passes = args.passes.parse()?;
    if file.extension().is_some_and(|extension| extension == "md") {
        let options = [
            ("passes", !passes.is_empty()),
            ("function", args.function.is_some()),
            ("show", args.show.is_some()),
            ("schedule", args.schedule.is_some()),
            ("llvm", llvm.is_some()),
        ];
        if let Some((name, _)) = options.iter().find(|option| option.1) {
            return Err(Failure::Usage(format!(
                "a lesson takes its settings from its `setup` blocks, not from `--{name}`"
            )));
        }
        let result =
            link_lesson(&files::read_text(file)?, base).map_err(|it| Terminal::new(file).report_failure(it))?;
        if let Some(warning) = result.warning {
            report::say(&format!("warning: {}: {warning}", file.display()));
        }
        return print_url(&result.url);
    }
    let (text, positions) = input::read_ir_with_positions(file)?;
    let text = files::decode_text(file, text)?;
    let source = input::get_language(file).map(|language| {
        let source = SourceFile {
            language: language.to_owned(),
            text: files::read_text(file)?,
            flags: input::get_flags().to_owned(),
            ..SourceFile::default()
        };
        Ok::<_, Failure>(SourceFile {
            build: Some(source.create_build(&text, positions.unwrap_or_default())),
            ..source
        })
    });
    let request = LinkRequest {
        source: source.transpose()?,
        base: Some(base.clone()),
        llvm,
        passes,
        function: args.function.clone(),
        show: args.show,
        abi: None,
        alone: args.alone,
        schedule: args.schedule.clone(),
    };
    print_url(&link(text, &request)?)
}

/// The answer that a student's link has for the step with this `number`.
fn find_answer(playground: &Playground, number: NonZeroU32) -> Result<&Playground, Failure> {
    let lesson =
        playground.lesson.as_ref().ok_or_else(|| Failure::Usage("`--step` needs a link to a lesson".to_owned()))?;
    let others = lesson.answers.iter().map(|(step, answer)| (*step, answer));
    let answer = [(lesson.step, playground)].into_iter().chain(others).find(|answer| answer.0 == number.get() - 1);
    answer.map(|answer| answer.1).ok_or_else(|| Failure::Usage(format!("the link has no answer to step {number}")))
}

fn print_url(url: &str) -> Outcome {
    if url.len() > FIREFOX_MAX_URL_LENGTH {
        report::say(&format!(
            "warning: the link has {} characters, and Firefox opens at most {FIREFOX_MAX_URL_LENGTH}. \
             Send the file, or use `--function NAME --alone`",
            url.len()
        ));
    }
    files::print(&format!("{url}\n"))
}
