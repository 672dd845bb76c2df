//! Finds the tools of the web build, and installs those that are missing.
//!
//! Tools live outside the checkout, each in a folder named for its version, so checkouts share them.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

pub const TARGET: &str = "wasm32-unknown-unknown";
const TRUNK: &str = "0.21.14";
const BINARYEN: &str = "132.0.0";
const CONDA_RUST: &str = "1.96.0";
/// The programs that tests compare Phiddle with.
pub const REFERENCE_PROGRAMS: [&str; 3] = ["llvm-as-22", "lli-22", "clang-22"];
const BROWSERS: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "chrome"];

/// The path of a program on the shell's `PATH`.
pub fn find(sh: &Shell, program: &str) -> Result<PathBuf> {
    which::which_in(program, sh.var_os("PATH"), sh.current_dir())
        .with_context(|| format!("`{program}` is not on the PATH"))
}

/// A shell that has a Rust for WebAssembly, Trunk, wasm-bindgen and wasm-opt.
pub fn web_shell(host: &Shell) -> Result<Shell> {
    let sh = host.clone();
    let cache = cache(host)?;
    if !has_target(host) {
        // conda-forge comes first where it is at hand: it has Trunk ready built, which saves many minutes.
        match find(host, "micromamba") {
            Ok(micromamba) => use_conda(&sh, &micromamba, &cache.join(format!("conda-rust-{CONDA_RUST}")))?,
            Err(_) => cmd!(host, "rustup target add {TARGET}")
                .run()
                .with_context(|| format!("Rust lacks the target {TARGET}; install rustup or micromamba"))?,
        }
    }
    if find(&sh, "trunk").is_err() {
        prepend_path(&sh, cargo_install(host, &cache, "trunk", "trunk", TRUNK)?)?;
    }
    if find(&sh, "wasm-opt").is_err() {
        let (npm, root) = (find(host, "npm")?, cache.join(format!("binaryen-{BINARYEN}")));
        let bin = root.join("node_modules/.bin");
        if !bin.exists() {
            cmd!(host, "{npm} install --prefix {root} binaryen@{BINARYEN}").run()?;
        }
        prepend_path(&sh, bin)?;
    }
    // The tool must be of exactly the library's version.
    let id = cmd!(host, "cargo pkgid wasm-bindgen").read()?;
    let version = id.rsplit('@').next().unwrap_or_default();
    prepend_path(&sh, cargo_install(host, &cache, "wasm-bindgen-cli", "wasm-bindgen", version)?)?;
    // Trunk's hooks call this executable, which the Rust for WebAssembly may be too old to build.
    prepend_path(&sh, env::current_exe()?.with_file_name(""))?;
    // A folder of its own: this may be another compiler than the host's, and each would undo the other's work.
    sh.set_var("CARGO_TARGET_DIR", sh.current_dir().join("target/web"));
    Ok(sh)
}

/// Installs the npm packages, unless they were installed from today's lockfile.
pub fn node_modules(sh: &Shell) -> Result<()> {
    let record = "www/node_modules/.installed-from";
    let lockfile = sh.read_file("www/package-lock.json")?;
    if sh.read_file(record).ok().as_ref() != Some(&lockfile) {
        let npm = find(sh, "npm").context("the page's build needs Node.js 26 or later")?;
        cmd!(sh, "{npm} --prefix www ci").run()?;
        sh.write_file(record, lockfile)?;
    }
    Ok(())
}

/// Names installed browsers in `PHIDDLE_FIREFOX` and `PHIDDLE_CHROMIUM`. Playwright downloads a Chromium if need be.
pub fn browser(sh: &Shell) -> Result<()> {
    let firefox = ["firefox-esr", "firefox"].iter().find_map(|name| find(sh, name).ok());
    if let Some(path) = firefox.filter(|_| sh.var_os("PHIDDLE_FIREFOX").is_none()) {
        sh.set_var("PHIDDLE_FIREFOX", path);
    }
    if sh.var_os("PHIDDLE_CHROMIUM").is_some() {
        return Ok(());
    }
    match BROWSERS.iter().find_map(|name| find(sh, name).ok()) {
        Some(path) => sh.set_var("PHIDDLE_CHROMIUM", path),
        None => {
            let npm = find(sh, "npm")?;
            cmd!(sh, "{npm} --prefix www exec -- playwright install chromium").run()?;
        }
    }
    Ok(())
}

fn cache(sh: &Shell) -> Result<PathBuf> {
    if let Some(folder) = sh.var_os("PHIDDLE_CACHE") {
        return Ok(folder.into());
    }
    let base = sh.var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(base.context("there is no home folder: set PHIDDLE_CACHE")?.join("phiddle"))
}

fn has_target(sh: &Shell) -> bool {
    cmd!(sh, "rustc --print target-libdir --target {TARGET}").read().is_ok_and(|folder| Path::new(&folder).exists())
}

/// Switches the shell to conda-forge's Rust and tools.
fn use_conda(sh: &Shell, micromamba: &Path, prefix: &Path) -> Result<()> {
    if !prefix.join("bin/trunk").exists() {
        let packages = [
            format!("rust={CONDA_RUST}"),
            format!("rust-std-{TARGET}={CONDA_RUST}"),
            format!("trunk={TRUNK}"),
            "binaryen".to_owned(),
        ];
        cmd!(sh, "{micromamba} create --yes --quiet --prefix {prefix} --channel conda-forge {packages...}").run()?;
    }
    // The outer Cargo names itself here, and Trunk would take it at its word.
    sh.set_var("CARGO", prefix.join("bin/cargo"));
    prepend_path(sh, prefix.join("bin"))
}

/// Installs a package's program unless it is there, and returns the folder that holds it.
fn cargo_install(sh: &Shell, cache: &Path, package: &str, program: &str, version: &str) -> Result<PathBuf> {
    let root = cache.join(format!("{program}-{version}"));
    let bin = root.join("bin");
    if !bin.join(program).with_extension(env::consts::EXE_EXTENSION).exists() {
        eprintln!("Installing {program} {version}. This takes a few minutes, once.");
        cmd!(sh, "cargo install --locked --root {root} --version {version} --bin {program} {package}").run()?;
    }
    Ok(bin)
}

fn prepend_path(sh: &Shell, folder: PathBuf) -> Result<()> {
    let path = sh.var_os("PATH").unwrap_or_default();
    sh.set_var("PATH", env::join_paths([folder].into_iter().chain(env::split_paths(&path)))?);
    Ok(())
}
