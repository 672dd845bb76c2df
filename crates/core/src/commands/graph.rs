//! `cfg` and `layout`. A function with errors is drawn with its errors marked.

use std::rc::Rc;

use phiddle_ir::GlobalId;
use phiddle_protocol::{Overlay, Side};
use phiddle_render::{DiagnosticMarkers, Drawing, Geometry, draw_comparison_svg};
use serde::{Deserialize, Serialize};

use super::error::CommandError;
use super::functions::FunctionSelection;
use super::host::Host;
use super::request::{FunctionRequest, deserialize_overlay};

/// The options of `cfg`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "CfgOptions", default, rename_all = "camelCase", deny_unknown_fields)]
pub struct CfgRequest {
    /// The functions, and the passes to run on them first.
    #[serde(flatten)]
    pub functions: FunctionRequest,
    /// An analysis to draw on the graph.
    #[cfg_attr(test, ts(type = "Analysis"))]
    #[serde(deserialize_with = "deserialize_overlay")]
    pub show: Option<Overlay>,
    /// The default is `svg`.
    pub format: GraphFormat,
    /// Gives an SVG the dark theme's colours.
    pub dark: bool,
    /// Leaves change marks and traces out of an SVG.
    pub clean: bool,
    /// Draws the graphs before and after the passes in one SVG.
    pub compare: bool,
}

/// The file format of a graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum GraphFormat {
    /// An image of one function.
    #[default]
    Svg,
    /// A graph for each function, for Graphviz.
    Dot,
}

/// The options of `layout`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "GraphOptions", default, rename_all = "camelCase", deny_unknown_fields)]
pub struct LayoutRequest {
    /// The functions, and the passes to run on them first.
    #[serde(flatten)]
    pub functions: FunctionRequest,
    /// An analysis to draw on the graph.
    #[cfg_attr(test, ts(type = "Analysis"))]
    #[serde(deserialize_with = "deserialize_overlay")]
    pub show: Option<Overlay>,
}

/// The result of `layout`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "Layout")]
pub struct LayoutResult {
    /// The graph of each function.
    pub functions: Vec<Geometry>,
}

/// Draws control-flow graphs.
pub fn cfg(text: Vec<u8>, request: &CfgRequest, host: &dyn Host) -> Result<String, CommandError> {
    let (mut selection, functions) = FunctionSelection::read(text, &request.functions, Some(host))?;
    let mut draw = |function, side, overlay| -> Result<Drawing, CommandError> {
        let mut drawing = draw_function(&mut selection, function, side, overlay)?;
        if request.clean {
            drawing = drawing.create_unmarked();
            drawing.focus(None, None);
        }
        Ok(drawing)
    };
    let CfgRequest { show, dark, clean, compare, .. } = *request;
    match (request.format, &functions[..]) {
        (GraphFormat::Dot, _) if clean || compare => {
            Err(CommandError::InvalidRequest("`clean` and `compare` need the format `svg`".to_owned()))
        }
        (GraphFormat::Dot, _) => functions.iter().map(|it| Ok(draw(it.0, Side::After, show)?.dot())).collect(),
        (GraphFormat::Svg, &[(function, _)]) if compare => {
            let (before, after) = (draw(function, Side::Before, None)?, draw(function, Side::After, show)?);
            Ok(draw_comparison_svg([&before, &after], dark, !clean))
        }
        (GraphFormat::Svg, [function]) => Ok(draw(function.0, Side::After, show)?.svg(dark, !clean)),
        (GraphFormat::Svg, []) => Err(CommandError::InvalidRequest("the file defines no function to draw".to_owned())),
        (GraphFormat::Svg, _) => Err(CommandError::AmbiguousFunction(functions.into_iter().map(|it| it.1).collect())),
    }
}

/// Computes the coordinates of the blocks and edges of control-flow graphs.
pub fn layout(text: Vec<u8>, request: &LayoutRequest, host: &dyn Host) -> Result<LayoutResult, CommandError> {
    let (mut selection, functions) = FunctionSelection::read(text, &request.functions, Some(host))?;
    let drawings =
        functions.iter().map(|function| draw_function(&mut selection, function.0, Side::After, request.show));
    Ok(LayoutResult { functions: drawings.map(|drawing| drawing.map(|it| it.geometry())).collect::<Result<_, _>>()? })
}

fn draw_function(
    selection: &mut FunctionSelection,
    function: GlobalId,
    side: Side,
    overlay: Option<Overlay>,
) -> Result<Drawing, CommandError> {
    let analysis = overlay.map(|overlay| selection.analyze(function, overlay)).transpose()?;
    let (comparison, document) = (Rc::new(selection.compare(function)?), selection.input.document());
    let markers =
        DiagnosticMarkers::new(document.errors_in(function), document.source(), function, &comparison.sides[0], None);
    let mut drawing = Drawing::new(comparison, side, markers, analysis.map(|it| Rc::new(it) as _), false, None);
    drawing.focus(None, None);
    Ok(drawing)
}
