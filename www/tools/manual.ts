// Fills build/manual: each page of the docs as HTML, and an index of them.
import { cp, mkdir, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { posix } from "node:path";
import { build } from "esbuild";
import { Marked } from "marked";
import { gfmHeadingId } from "marked-gfm-heading-id";

const OUTPUT_DIRECTORY = "build/manual";
const SECTIONS = { guide: "Guide", reference: "Reference", internals: "Internals" };
/** The pages that lie outside `docs/`, with their names in the manual. */
const OTHER_PAGES = { "crates/verify/codes.md": "diagnostic-codes", "CHANGELOG.md": "changelog" };

const formatPage = (title: string, body: string): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self'; img-src 'self' data:">
<link rel="icon" href="data:,">
<link rel="stylesheet" href="manual.css">
<title>${title}</title>
<nav><a href="../">Phiddle</a> <a href="index.html">Manual</a></nav>
<main>${body}</main>
</html>
`;

/** Renders the page at `path`. A link to a file that the manual lacks, such as source code, becomes its text. */
async function renderPage(path: string, names: Map<string, string>): Promise<{ title: string; html: string }> {
  const markdown = await readFile(`../${path}`, "utf8");
  const html = await new Marked(gfmHeadingId()).parse(markdown);
  const resolveLink = (link: string, target: string, fragment: string, text: string): string => {
    const name = names.get(posix.join(posix.dirname(path), target));
    if (name) return `<a href="${name}.html${fragment}">${text}</a>`;
    return target === "" || target.includes(":") ? link : text;
  };
  const linked = html.replace(/<a href="([^"#]*)([^"]*)">(.*?)<\/a>/gs, resolveLink);
  const title = /<h1[^>]*>(.*)<\/h1>/.exec(html)?.[1]?.replace(/<[^>]*>/g, "");
  if (!title) throw new Error(`${path} has no title`);
  // Keyboard users must be able to scroll what is too wide.
  return { title, html: linked.replace('src="../', 'src="').replace(/<(pre|table)>/g, '<$1 tabindex="0">') };
}

export async function bundleManual(): Promise<void> {
  await rm(OUTPUT_DIRECTORY, { recursive: true, force: true });
  await mkdir(OUTPUT_DIRECTORY, { recursive: true });
  await cp("../docs/screenshot.png", `${OUTPUT_DIRECTORY}/screenshot.png`);
  await build({ entryPoints: ["styles/manual.css"], outdir: OUTPUT_DIRECTORY, bundle: true, minify: true, logLevel: "warning" });

  const names = new Map<string, string>();
  for (const section of Object.keys(SECTIONS)) {
    for (const file of (await readdir(`../docs/${section}`)).sort()) {
      names.set(`docs/${section}/${file}`, posix.basename(file, ".md"));
    }
  }
  for (const [path, name] of Object.entries(OTHER_PAGES)) names.set(path, name);

  const items: Record<string, string> = {};
  for (const [path, name] of names) {
    const { title, html } = await renderPage(path, names);
    await writeFile(`${OUTPUT_DIRECTORY}/${name}.html`, formatPage(`${title} · Phiddle`, html), { flag: "wx" });
    const section = /^docs\/(\w+)/.exec(path)?.[1] ?? "reference";
    const item = `<li><a href="${name}.html">${title}</a></li>`;
    items[section] = name === "page" ? item + (items[section] ?? "") : (items[section] ?? "") + item;
  }
  const lists = Object.entries(SECTIONS).map(([section, title]) => `<h2>${title}</h2><ul>${items[section] ?? ""}</ul>`);
  await writeFile(`${OUTPUT_DIRECTORY}/index.html`, formatPage("Phiddle's manual", `<h1>Phiddle's manual</h1>${lists.join("")}`));
}
