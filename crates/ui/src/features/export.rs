//! Copying a function, and saving a module or a graph as a file.

use phiddle_protocol::{Export, Request, Response, Side};
use wasm_bindgen_futures::spawn_local;

use crate::files;
use crate::message::Action;
use crate::shell::{Feature, Notice, NoticeAction, Shell};

/// Something to take out of the page.
pub enum ExportAction {
    CopyFunction(Side),
    /// Save the module at a step.
    Module(u32),
    /// Save a C header for the module at a step.
    Header(u32),
    /// Save a graph for Graphviz.
    Dot(Side),
    /// Save the function's changes as a unified diff.
    Diff,
    Image(Image, Format),
}

/// What an exported image shows.
#[derive(Clone, Copy)]
pub enum Image {
    Graph(Side),
    /// A graph without change marks or traces.
    CleanGraph(Side),
    BothGraphs,
    Diff,
}

/// The file format of an image.
#[derive(Clone, Copy)]
pub enum Format {
    Svg,
    Png,
}

const PNG_TOO_LARGE: &str = "This is too large for a PNG: its text would be under 9 pixels high. Save it as SVG, or for a \
                             graph, switch off Show instructions.";
const SIDE_SUFFIXES: [&str; 2] = ["-before", "-after"];

impl Action for ExportAction {}

#[derive(Default)]
pub struct Exporter;

impl Feature for Exporter {
    type Action = ExportAction;

    fn handle_action(&mut self, action: ExportAction, shell: &mut Shell) {
        match action {
            ExportAction::CopyFunction(side) => copy_response(shell, Request::Export(Export::Function(side)), None),
            ExportAction::Module(step) => save_export(shell, Export::Module(step), "", "ll"),
            ExportAction::Header(step) => save_export(shell, Export::Header(step), "", "h"),
            ExportAction::Dot(side) => save_export(shell, Export::Dot(side), SIDE_SUFFIXES[side as usize], "dot"),
            ExportAction::Diff => save_export(shell, Export::Diff, "", "diff"),
            ExportAction::Image(image, format) => {
                let dark = shell.screen.is_dark();
                let (export, suffix) = match image {
                    Image::Graph(side) => (Export::Svg { side, dark }, SIDE_SUFFIXES[side as usize]),
                    Image::CleanGraph(side) => (Export::CleanSvg { side, dark }, SIDE_SUFFIXES[side as usize]),
                    Image::BothGraphs => (Export::ComparisonSvg { dark }, "-before-after"),
                    Image::Diff => (Export::DiffSvg { dark }, "-diff"),
                };
                save_export(shell, export, suffix, ["svg", "png"][format as usize]);
            }
        }
    }
}

/// Puts the text with which the core answers `request` on the clipboard, and then shows any `confirmation`.
pub fn copy_response(shell: &mut Shell, request: Request, confirmation: Option<&'static str>) {
    let send = shell.send.clone();
    shell.send_request(request, move |response| {
        let (Response::Text(text), send) = (response, send.clone()) else { return None };
        spawn_local(async move {
            if !files::copy(&text).await {
                send.emit(Notice::error("The browser did not allow copying."));
            } else if let Some(confirmation) = confirmation {
                send.emit(NoticeAction::SetToast(Some(Notice::new(confirmation))));
            }
        });
        None
    });
}

fn save_export(shell: &mut Shell, export: Export, suffix: &str, extension: &'static str) {
    let name = format!("{}{suffix}.{extension}", files::stem(shell.view.summary.function.as_deref()));
    let send = shell.send.clone();
    shell.send_request(Request::Export(export), move |response| {
        let Response::Text(text) = response else { return None };
        let (name, send) = (name.clone(), send.clone());
        spawn_local(async move {
            let saved = match extension {
                "png" => files::save_png(&name, &text).await.map(|is_legible| {
                    if !is_legible {
                        send.emit(Notice::error(PNG_TOO_LARGE));
                    }
                }),
                "svg" => files::save(&name, "image/svg+xml", &text),
                _ => files::save(&name, "application/octet-stream", &text),
            };
            if saved.is_err() {
                send.emit(Notice::error(format!("The browser could not make {name}.")));
            }
        });
        None
    });
}
