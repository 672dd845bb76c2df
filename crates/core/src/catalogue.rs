//! The passes and presets as plain data, for menus and links.

use phiddle_driver::parse_own_passes;
use phiddle_llvm::ENGINE_PASSES;
use phiddle_pnacl::CATALOG;
use phiddle_protocol::{Catalogue, PassInfo, Preset};
use phiddle_text::list;

/// Every pass and preset of Phiddle.
pub fn catalogue() -> Catalogue {
    let info = |pass: &phiddle_passes::PassInfo| PassInfo {
        name: pass.name.to_owned(),
        summary: pass.summary.to_owned(),
        group: pass.group.to_owned(),
        in_opt: pass.in_opt.map(str::to_owned),
        parameter: pass.parameter.as_ref().map(|it| format!("{} ({})", it.summary, list(it.choices, "or"))),
    };
    let preset = |preset: &phiddle_passes::Preset| Preset {
        title: preset.title.to_owned(),
        summary: preset.summary.to_owned(),
        passes: parse_own_passes(preset.passes).unwrap_or_default(),
    };
    let mut passes: Vec<PassInfo> = Vec::new();
    for pass in CATALOG.passes {
        let place = passes.iter().rposition(|other| other.group == pass.group).map_or(passes.len(), |last| last + 1);
        passes.insert(place, info(pass));
    }
    Catalogue { passes, presets: CATALOG.presets.iter().map(preset).collect() }
}

/// The same, followed by the pipelines and passes that the page's LLVM runs.
pub fn create_page_catalogue() -> Catalogue {
    const LEVELS: [(&str, &str); 4] = [
        ("default<O1>", "LLVM's quick optimizations, with a step for each pass"),
        ("default<O2>", "LLVM's usual optimizations, with a step for each pass"),
        ("default<O3>", "LLVM's optimizations for speed at the cost of size, with a step for each pass"),
        ("default<Os>", "LLVM's optimizations for size, with a step for each pass"),
    ];
    let mut all = catalogue();
    let pipelines = LEVELS.into_iter().map(|(name, summary)| (name, "Pipelines", summary));
    for (name, group, summary) in pipelines.chain(ENGINE_PASSES.iter().map(|it| (it.name, it.group, it.summary))) {
        all.passes.push(PassInfo {
            name: if all.find(name).is_some() { format!("llvm:{name}") } else { name.to_owned() },
            summary: summary.to_owned(),
            group: format!("LLVM: {group}"),
            in_opt: Some(name.to_owned()),
            parameter: None,
        });
    }
    all
}
