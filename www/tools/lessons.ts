// Fills build/lessons: each file of lessons/, a list of them for the menu, and the Markdown renderer.
import { cp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { type Metafile, build } from "esbuild";

/** Returns the files that went into the renderer, as esbuild names them. */
export async function bundleLessons(): Promise<Metafile["inputs"]> {
  await rm("build/lessons", { recursive: true, force: true });
  await cp("lessons", "build/lessons", { recursive: true });
  const list: { name: string; title: string }[] = [];
  for (const file of (await readdir("lessons")).filter((name) => name.endsWith(".md")).sort()) {
    const title = (await readFile(`lessons/${file}`, "utf8")).match(/^# (.+)/m)?.[1];
    if (!title) throw new Error(`lessons/${file} has no title`);
    list.push({ name: file.slice(0, -".md".length), title });
  }
  await writeFile("build/lessons/index.json", JSON.stringify(list));
  const { metafile } = await build({
    entryPoints: ["editor/markdown.ts"],
    outdir: "build/lessons",
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    logLevel: "warning",
    metafile: true,
  });
  return metafile.inputs;
}
