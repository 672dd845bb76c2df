//! `phiddle cfg`

use phiddle_core::commands::{CfgRequest, GraphFormat, LayoutRequest, cfg, layout};
use phiddle_core::types::Overlay;

use crate::outcome::Outcome;
use crate::terminal::Terminal;
use crate::value_parsers::create_overlay_parser;
use crate::{files, functions, input};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// An image of one function
    Svg,
    /// A graph for each function, for Graphviz
    Dot,
    /// The coordinates of each function's blocks and edges
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    functions: functions::Args,
    /// What to print
    #[arg(long, value_enum, default_value = "svg")]
    format: Format,
    /// Draw an analysis on the graph
    #[arg(long, value_name = "ANALYSIS", value_parser = create_overlay_parser())]
    show: Option<Overlay>,
    /// Give an SVG the dark theme's colours
    #[arg(long)]
    dark: bool,
    /// Leave change marks and traces out of an SVG
    #[arg(long)]
    clean: bool,
    /// Draw the graphs before and after the passes in one SVG
    #[arg(long)]
    compare: bool,
}

/// A function with errors is still drawn, with the errors marked; the exit status tells.
pub fn run(args: &Args) -> Outcome {
    let (functions, terminal) = (args.functions.create_request()?, Terminal::new(&args.functions.file));
    let (text, &Args { show, dark, clean, compare, .. }) = (input::read_ir(&args.functions.file)?, args);
    let output = match args.format {
        Format::Svg => {
            cfg(text, &CfgRequest { functions, show, format: GraphFormat::Svg, dark, clean, compare }, &terminal)
        }
        Format::Dot => {
            cfg(text, &CfgRequest { functions, show, format: GraphFormat::Dot, dark, clean, compare }, &terminal)
        }
        Format::Json => layout(text, &LayoutRequest { functions, show }, &terminal)
            .map(|result| serde_json::to_string(&result).expect("a layout has only string keys") + "\n"),
    };
    files::print(&output.map_err(|error| terminal.report_failure(error))?)?;
    terminal.check_validity()
}
