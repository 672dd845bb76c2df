//! The npm package, and a trial of the crates as a registry would hand them out.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::tools;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

/// Builds `target/npm/phiddle-VERSION.tgz`, with one of the site's profiles, whose libraries it shares.
pub fn npm(host: &Shell, profile: &str) -> Result<()> {
    tools::node_modules(host)?;
    let sh = tools::web_shell(host)?;
    let (cargo, bindgen, npm) =
        (tools::find(&sh, "cargo")?, tools::find(&sh, "wasm-bindgen")?, tools::find(&sh, "npm")?);
    let target = tools::TARGET;
    cmd!(sh, "{cargo} build -p phiddle-core --bin phiddle-module --features web --target {target} --profile {profile}")
        .run()?;
    sh.remove_path("target/npm")?;
    let wasm = format!("target/web/{target}/{profile}/phiddle-module.wasm");
    cmd!(sh, "{bindgen} {wasm} --target no-modules --no-typescript --remove-name-section --out-dir target/npm")
        .run()?;
    cmd!(sh, "{npm} --prefix www run --silent package").run()?;

    let package = sh.current_dir().join("target/npm/package");
    let glue = sh.read_file("target/npm/phiddle-module.js")?;
    sh.write_file(package.join("core.js"), format!("export function create() {{\n{glue}\nreturn wasm_bindgen;\n}}\n"))?;
    sh.copy_file("target/npm/phiddle-module_bg.wasm", package.join("phiddle.wasm"))?;
    sh.copy_file("docs/reference/javascript.md", package.join("README.md"))?;
    for file in LICENCES.into_iter().chain(["www/package/package.json"]) {
        sh.copy_file(file, &package)?;
    }
    sh.change_dir(package);
    cmd!(sh, "{npm} pkg set version={VERSION}").run()?;
    Ok(cmd!(sh, "{npm} pack --silent --pack-destination ..").run()?)
}

/// Packs the crates, installs the command from them outside the checkout, and has it promote an `i1` load.
pub fn try_crates(host: &Shell) -> Result<()> {
    let sh = host.clone();
    // Sharing the tests' folder spares building the dependencies again.
    let target = sh.current_dir().join(sh.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
    let tree = cmd!(sh, "cargo tree -p phiddle --edges normal --prefix none").read()?;
    let mut names: Vec<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    names.retain(|name| name.starts_with("phiddle"));
    names.sort_unstable();
    names.dedup();
    let selected = names.iter().flat_map(|name| ["-p", name]);
    cmd!(sh, "cargo package --quiet --no-verify --allow-dirty --target-dir {target} {selected...}").run()?;

    // The same place each time, or every trial would leave another copy of each library in `target`.
    let mut hasher = DefaultHasher::new();
    target.hash(&mut hasher);
    let place = std::env::temp_dir().join(format!("phiddle-crates-{:x}", hasher.finish()));
    sh.remove_path(&place)?;
    std::fs::create_dir(&place)?;
    sh.change_dir(&place);
    let mut config = "[profile.dev]\ndebug = \"line-tables-only\"\nincremental = false\n[patch.crates-io]\n".to_owned();
    for name in names {
        let folder = format!("{name}-{VERSION}");
        // With the archive's dates, Cargo would take what it built last time for fresh.
        cmd!(sh, "tar -xzmf {target}/package/{folder}.crate").quiet().run()?;
        for licence in LICENCES {
            ensure!(sh.path_exists(format!("{folder}/{licence}")), "{name} needs a link to {licence}, as others have");
        }
        config += &format!("{name}.path = '{}'\n", place.join(folder).display());
    }
    sh.write_file("config.toml", config)?;
    cmd!(
        sh,
        "cargo install --config config.toml --locked --debug --root . --target-dir {target} --path phiddle-{VERSION}"
    )
    .run()?;
    let ir = "define i1 @get(ptr %p) {\n  %bit = load i1, ptr %p\n  ret i1 %bit\n}\n";
    let output = cmd!(sh, "{place}/bin/phiddle opt - --passes promote-i1").stdin(ir).read()?;
    ensure!(output.contains("load i8") && !output.contains("load i1"), "the installed command printed:\n{output}");
    Ok(host.remove_path(place)?)
}
