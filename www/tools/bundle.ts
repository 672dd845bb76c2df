// Bundles the editor bridge, the styles, LLVM and the service worker into build/, with the licences of what they include.
import { readFile, readdir, rm, writeFile } from "node:fs/promises";
import { type Plugin, build } from "esbuild";
import subsetFont from "subset-font";
import { bundleEngine } from "./engine.ts";
import { bundleLessons } from "./lessons.ts";
import { bundleManual } from "./manual.ts";

const GLYPHS = `${String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index))}\u00a0…−↑↓`;

/** Cuts the fonts down to a third. Other characters come from the system's fonts. */
const subsetFonts: Plugin = {
  name: "subset-fonts",
  setup(bundler) {
    bundler.onLoad({ filter: /\.woff2$/ }, async ({ path }) => {
      const variationAxes = path.includes("variable") ? { wght: { min: 400, max: 700 } } : undefined;
      // Ligatures are off, and most of a code font's layout tables are for those.
      const keepFeatures = ["kern", "tnum"];
      const options = { targetFormat: "woff2", noLayoutClosure: true, keepFeatures, variationAxes } as const;
      return { contents: await subsetFont(await readFile(path), GLYPHS, options), loader: "dataurl" };
    });
  },
};

/**
 * esbuild splits by module, so one copy of CodeMirror's commands would bring its language support, 19 KB after gzip, into the
 * first view. All importers but the keymap get a copy that lacks it. The history and the commands that they use need none.
 */
const splitCommands: Plugin = {
  name: "split-commands",
  setup(bundler) {
    const [namespace, directory] = ["without-language", "node_modules/@codemirror/commands/dist"];
    bundler.onResolve({ filter: /^@codemirror\/commands$/ }, ({ path, importer }) =>
      importer.endsWith("default-keymap.ts") ? undefined : { path, namespace },
    );
    bundler.onResolve({ filter: /^@codemirror\/language$|^@lezer\//, namespace }, ({ path }) => ({ path, namespace }));
    bundler.onLoad({ filter: /./, namespace }, async ({ path }) => ({
      contents: path === "@codemirror/commands" ? await readFile(`${directory}/index.js`) : "module.exports = {};",
      resolveDir: directory,
    }));
  },
};

await rm("build/chunks", { recursive: true, force: true });
const engine = await bundleEngine();
// Apart, the parser loads beside the source column, which does not wait for it.
const highlighter = await build({
  entryPoints: ["editor/cpp-highlighter.ts"],
  outdir: "build/chunks",
  entryNames: "[name]-[hash]",
  bundle: true,
  minify: true,
  target: "es2022",
  format: "esm",
  logLevel: "warning",
  metafile: true,
});
const [highlighterPath = ""] = Object.keys(highlighter.metafile.outputs);
const { metafile } = await build({
  entryPoints: { editor: "editor/main.ts", phiddle: "styles/index.css" },
  outdir: "build",
  bundle: true,
  minify: true,
  target: "es2022",
  format: "esm",
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
  define: { MANIFEST: JSON.stringify(engine.manifest), HIGHLIGHTER_PATH: JSON.stringify(highlighterPath.slice("build/".length)) },
  loader: { ".svg": "dataurl" },
  plugins: [subsetFonts, splitCommands],
  logLevel: "warning",
  metafile: true,
});

await build({ entryPoints: ["offline/service-worker.ts"], outdir: "build", bundle: true, logLevel: "warning" });

await bundleManual();

const inputs = { ...metafile.inputs, ...engine.inputs, ...highlighter.metafile.inputs, ...(await bundleLessons()) };
const packageDirectories = Object.keys(inputs).flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
const notices = ["@yowasp/clang, with LLVM, Clang, libc++ and wasi-libc\n\nSee llvm/licences.txt."];
for (const directory of [...new Set(packageDirectories)].filter((path) => !path.endsWith("@yowasp/clang")).sort()) {
  const licence = (await readdir(directory)).find((name) => /^licen[cs]e/i.test(name));
  if (!licence) throw new Error(`${directory} has no licence file`);
  notices.push(`${directory.replace("node_modules/", "")}\n\n${await readFile(`${directory}/${licence}`, "utf8")}`);
}
await writeFile("build/licences.txt", notices.join(`\n${"-".repeat(80)}\n`));
