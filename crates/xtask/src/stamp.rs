//! Finishes the site that Trunk built: the workers' names, the content security policy, and the list of files to keep
//! for offline use.
//!
//! Every file that the page loads is named after its content, so a page never meets a file of another build.

use std::path::Path;

use anyhow::{Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};
use xshell::Shell;

const CHARSET: &str = r#"<meta charset="utf-8" />"#;
const POLICY_TAG: &str = r#"<meta http-equiv="Content-Security-Policy""#;
const BUILD_TAG: &str = r#"<meta name="phiddle-build""#;
const SERVICE_WORKER: &str = "service-worker.js";

/// Fonts and icons are in the style sheet, and a PNG is drawn from a blob. Inline scripts' hashes go at the end.
const POLICY: &str = "default-src 'none'; base-uri 'none'; form-action 'none'; connect-src 'self'; font-src data:; \
    img-src 'self' data: blob:; style-src 'self'; worker-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

fn short_hash(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn integrity(bytes: &[u8]) -> String {
    format!("sha256-{}", STANDARD.encode(Sha256::digest(bytes)))
}

/// Renames a worker in the built site at `site`, which Trunk leaves undone, and writes its name into `index.html`.
pub fn name_worker(sh: &Shell, site: &Path, binary: &str) -> Result<()> {
    let script_name = format!("{binary}.js");
    let (glue_path, wasm_path) = (site.join(&script_name), site.join(format!("{binary}_bg.wasm")));
    let (glue, wasm) = (sh.read_file(&glue_path)?, sh.read_binary_file(&wasm_path)?);
    let name = format!("{binary}-{}", short_hash(&[glue.as_bytes(), &wasm].concat()));

    // `reportError` turns a failed download into the error event that the page listens for.
    let script = format!("{glue}\nwasm_bindgen({{ module_or_path: './{name}.wasm' }}).catch(reportError);\n");
    sh.write_file(site.join(format!("{name}.js")), script)?;
    sh.write_file(site.join(format!("{name}.wasm")), wasm)?;
    sh.remove_path(glue_path)?;
    sh.remove_path(wasm_path)?;

    let page = sh.read_file(site.join("index.html"))?;
    ensure!(page.contains(&script_name), "index.html does not name {script_name}");
    Ok(sh.write_file(site.join("index.html"), page.replace(&script_name, &format!("{name}.js")))?)
}

/// Gives the page its policy and its build's name, and the service worker its files.
pub fn seal(sh: &Shell, site: &Path) -> Result<()> {
    let script = &sh.read_file("www/build/service-worker.js")?;
    let mut files = String::new();
    let nested = ["chunks", "examples", "lessons", "manual"]
        .into_iter()
        .flat_map(|name| sh.read_dir(site.join(name)).unwrap_or_default());
    for path in sh.read_dir(site)?.into_iter().chain(nested) {
        let name = path.strip_prefix(site)?.to_string_lossy().replace('\\', "/");
        // Hosts keep files like `.nojekyll`, `CNAME` and `_headers` to themselves.
        let is_served = path.is_file() && path.extension().is_some();
        if is_served && !["index.html", SERVICE_WORKER].contains(&&*name) {
            files += &format!("  {name:?}: \"{}\",\n", integrity(&sh.read_binary_file(&path)?));
        }
    }
    // This drops an earlier seal, and any carriage return, as browsers do before they hash a script.
    let page = sh.read_file(site.join("index.html"))?;
    let kept = page.lines().filter(|line| !line.contains(POLICY_TAG) && !line.contains(BUILD_TAG));
    let page = kept.collect::<Vec<_>>().join("\n");
    ensure!(page.contains(CHARSET), "index.html has no place for the policy");
    let build = short_hash([&**script, &page, &files, POLICY].concat().as_bytes());
    let scripts = page.split("<script").skip(1).filter_map(|rest| rest.split_once("</script>")?.0.split_once('>'));
    let hashes: String =
        scripts.filter(|it| !it.1.is_empty()).map(|it| format!(" '{}'", integrity(it.1.as_bytes()))).collect();
    let head = [
        CHARSET.to_owned(),
        format!(r#"{POLICY_TAG} content="{POLICY}{hashes}" />"#),
        format!(r#"{BUILD_TAG} content="{build}" />"#),
    ];
    let page = page.replacen(CHARSET, &head.join("\n    "), 1);
    files += &format!("  \"./\": \"{}\"\n", integrity(page.as_bytes()));
    sh.write_file(site.join("index.html"), page)?;
    let script = format!("const BUILD = {{\"name\": \"{build}\", \"files\": {{\n{files}}}}};\n{script}");
    Ok(sh.write_file(site.join(SERVICE_WORKER), script)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The page and the service worker.
    fn site_for(wasm: &str) -> [String; 2] {
        let sh = Shell::new().unwrap();
        let site = sh.create_temp_dir().unwrap();
        sh.change_dir(site.path());
        sh.write_file("phiddle-worker.js", "let wasm_bindgen;").unwrap();
        sh.write_file("phiddle-worker_bg.wasm", wasm).unwrap();
        sh.write_file("index.html", format!("{CHARSET}<script src=a></script><script>abc</script>phiddle-worker.js"))
            .unwrap();
        name_worker(&sh, site.path(), "phiddle-worker").unwrap();
        sh.write_file("www/build/service-worker.js", "").unwrap();
        seal(&sh, site.path()).unwrap();
        let [page, service] = ["index.html", SERVICE_WORKER].map(|name| sh.read_file(name).unwrap());
        let worker = page.rsplit('>').next().unwrap();
        assert!(sh.path_exists(worker) && service.contains(worker) && !sh.path_exists("phiddle-worker.js"));
        [page, service]
    }

    #[test]
    fn names_follow_the_content() {
        let (one, two) = (site_for("one"), site_for("two"));
        assert_eq!(one, site_for("one"));
        assert!(one[0] != two[0] && one[1] != two[1]);
    }

    #[test]
    fn the_policy_admits_the_inline_script_alone() {
        assert!(site_for("")[0].contains("'wasm-unsafe-eval' 'sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0='\""));
    }
}
