//! `cargo xtask`: everything that building Phiddle needs beyond plain Cargo.

mod bench;
mod packages;
mod stamp;
mod tools;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  serve [TRUNK OPTIONS]   Serve the page, and rebuild it when a file changes
  dist [--quick]          Build the static site into dist/; --quick skips the slow optimisations
  seal FOLDER             Renew the policy and the offline list of a built site that was edited
  npm [--quick]           Build the npm package into target/npm/
  crates                  Pack the crates into target/package/, and try the command that they install
  test                    Run the formatter's check, the linters, the Rust tests and the browser tests
  bench [PART] [FILE...]  Time everything beside LLVM 22's tools, on large programs if FILEs name any;
                          PART is commands, growth, module, page or memory

Each command installs the tools that it lacks into the user's cache folder, or into $PHIDDLE_CACHE.
The browser tests use $PHIDDLE_CHROMIUM, or else Chromium or Chrome from the PATH, or else download one.
One of them uses $PHIDDLE_FIREFOX, or else Firefox from the PATH. Some Rust tests use LLVM 22's tools and Clang 22.
Without one of those its tests are skipped, with a warning; if $CI is set, they fail.";

/// Tells the hooks that Trunk is serving.
const SERVING: &str = "PHIDDLE_SERVING";

fn main() -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?);
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["serve", ref options @ ..] => {
            // What is served reloads itself, so it must not be mistaken for the site in `dist/`.
            sh.set_var(SERVING, "1");
            trunk(&sh, "serve", &[&["--dist", "target/served"], options].concat())
        }
        ["dist"] => trunk(&sh, "build", &["--release"]),
        ["dist", "--quick"] => trunk(&sh, "build", &[]),
        ["seal", site] => stamp::seal(&sh, &std::path::absolute(site)?),
        ["npm"] => packages::npm(&sh, "web"),
        ["npm", "--quick"] => packages::npm(&sh, "web-dev"),
        ["crates"] => packages::try_crates(&sh),
        ["bench", ref arguments @ ..] => bench::run(&sh, arguments),
        ["test"] => test(&sh),
        // Trunk's hooks, see Trunk.toml.
        ["bundle"] => npm_run(&sh, "bundle"),
        ["stamp"] => stamp(&sh, Path::new(&sh.var("TRUNK_STAGING_DIR")?)),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("unknown command\n\n{USAGE}"),
    }
}

fn trunk(sh: &Shell, command: &str, options: &[&str]) -> Result<()> {
    tools::node_modules(sh)?;
    // Trunk looks for its assets before it runs any hook.
    npm_run(sh, "bundle")?;
    let sh = tools::web_shell(sh)?;
    let trunk = tools::find(&sh, "trunk")?;
    Ok(cmd!(sh, "{trunk} {command} {options...}").run()?)
}

fn stamp(sh: &Shell, site: &Path) -> Result<()> {
    minify_glue(sh, site)?;
    stamp::name_worker(sh, site, "phiddle-starter")?;
    stamp::name_worker(sh, site, "phiddle-worker")?;
    // The policy would refuse Trunk's reloading, and a stored copy would hide each change.
    if sh.var_os(SERVING).is_some() {
        return Ok(());
    }
    stamp::seal(sh, site)
}

/// Minifies the scripts that wasm-bindgen wrote. Trunk's own option would rewrite `index.html` too.
fn minify_glue(sh: &Shell, site: &Path) -> Result<()> {
    let is_glue = |path: &PathBuf| {
        path.extension().is_some_and(|it| it == "js")
            && path.file_name().is_some_and(|it| it.to_string_lossy().starts_with("phiddle-"))
    };
    let (npm, scripts) = (tools::find(sh, "npm")?, sh.read_dir(site)?.into_iter().filter(is_glue));
    Ok(cmd!(
        sh,
        "{npm} --prefix www exec -- esbuild {scripts...} --minify --outdir={site} --allow-overwrite --log-level=warning"
    )
    .quiet()
    .run()?)
}

/// Runs the quick checks first, so that a slip is reported before the slow build.
fn test(sh: &Shell) -> Result<()> {
    tools::node_modules(sh)?;
    cmd!(sh, "cargo fmt --all --check").run()?;
    npm_run(sh, "check")?;
    cmd!(sh, "cargo clippy --workspace --all-targets --all-features --locked -- -D warnings").run()?;
    cmd!(sh, "cargo test --workspace --locked").run()?;
    packages::try_crates(sh)?;
    trunk(sh, "build", &["--release"])?;
    packages::npm(sh, "web")?;
    tools::browser(sh)?;
    npm_run(sh, "test")?;
    for program in tools::REFERENCE_PROGRAMS.iter().filter(|program| tools::find(sh, program).is_err()) {
        eprintln!("warning: `{program}` is not on the PATH, so the tests that compare with it were skipped");
    }
    Ok(())
}

fn npm_run(sh: &Shell, script: &str) -> Result<()> {
    let npm = tools::find(sh, "npm")?;
    Ok(cmd!(sh, "{npm} --prefix www run --silent {script}").run()?)
}
