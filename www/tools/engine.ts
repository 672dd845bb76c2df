// Fills build/llvm with LLVM's files, gzipped and cut into parts, and bundles the worker that loads them.
import { createHash } from "node:crypto";
import { cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { type Metafile, build } from "esbuild";
import { createTar, parseTar } from "nanotar";
import type { Manifest, Part } from "../engine/messages.ts";

const PACKAGE_DIRECTORY = "node_modules/@yowasp/clang/gen";
const OUTPUT_DIRECTORY = "build/llvm";
/** What the parts were last built from, and their list. Compressing them takes seconds. */
const RECORD_PATH = "build/llvm.json";
/** Some hosts refuse a file of over 25 MiB. Smaller parts also lose less when a download is cancelled. */
const PART_SIZE = 4 << 20;
const CPP_HEADERS = /^include\/(wasm32-wasip1\/)?c\+\+\//;
/** Nothing is linked, and these headers are for other languages, for C++03, or for targets with no C library here. */
const UNUSED_FILES = /^(lib|share)\/|__cxx03|^include\/(hlsl|opencl|sanitizer|ppc_wrappers|cuda|openmp|hexagon|hvx_|altivec|vecintrin|l[as]+xintrin)/;

type Files = Omit<Manifest, "workerPath">;

const hashBytes = (bytes: Uint8Array | string): string => createHash("sha256").update(bytes).digest("hex").slice(0, 16);

/** The parts do not end in `.gz`, which some hosts would serve as an encoding. */
async function writeParts(bytes: Uint8Array): Promise<Part[]> {
  const [compressed, parts] = [await promisify(gzip)(bytes), [] as Part[]];
  for (let offset = 0; offset < compressed.length; offset += PART_SIZE) {
    const part = compressed.subarray(offset, offset + PART_SIZE);
    const path = `llvm/${hashBytes(part)}.bin`;
    await writeFile(`build/${path}`, part);
    parts.push({ path, size: part.length });
  }
  return parts;
}

async function writeFiles(): Promise<Files> {
  await rm(OUTPUT_DIRECTORY, { recursive: true, force: true });
  await mkdir(OUTPUT_DIRECTORY, { recursive: true });
  const files: Manifest["files"] = {};
  for (const name of ["llvm.core.wasm", "llvm.core2.wasm", "llvm.core3.wasm", "llvm.core4.wasm"]) {
    files[name] = await writeParts(await readFile(`${PACKAGE_DIRECTORY}/${name}`));
  }
  const entries = parseTar(new Uint8Array(await readFile(`${PACKAGE_DIRECTORY}/llvm-resources.tar`)))
    .filter(({ name }) => !UNUSED_FILES.test(name) && !/^(lib|share)$/.test(name))
    .map(({ name, type, data }) => ({ name, data: type === "directory" ? undefined : (data ?? new Uint8Array()) }));
  const packTar = (selected: typeof entries): Promise<Part[]> => writeParts(createTar(selected, { attrs: { mtime: 0 } }));
  files["llvm-resources.tar"] = await packTar(entries.filter(({ name }) => !CPP_HEADERS.test(`${name}/`)));
  const cppHeaders = entries.filter(({ name, data }) => data && CPP_HEADERS.test(name));
  return { files, cppHeaders: await packTar(cppHeaders.map((entry) => ({ ...entry, name: entry.name.slice("include/".length) }))) };
}

/** Returns the manifest, and the files that went into the worker, as esbuild names them. */
export async function bundleEngine(): Promise<{ manifest: Manifest; inputs: Metafile["inputs"] }> {
  const sources = await Promise.all([`${PACKAGE_DIRECTORY}/../package.json`, import.meta.filename].map((path) => readFile(path)));
  const key = hashBytes(Buffer.concat(sources));
  const record = JSON.parse(await readFile(RECORD_PATH, "utf8").catch(() => "{}")) as { key?: string; files?: Files };
  const files = (record.key === key ? record.files : undefined) ?? (await writeFiles());
  await writeFile(RECORD_PATH, JSON.stringify({ key, files }));
  await cp("engine/licences.txt", `${OUTPUT_DIRECTORY}/licences.txt`);
  const { metafile } = await build({
    entryPoints: { "llvm-worker": "engine/worker.ts" },
    outdir: "build/chunks",
    entryNames: "[name]-[hash]",
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    external: ["node:*"],
    define: { MANIFEST: JSON.stringify(files) },
    logLevel: "warning",
    metafile: true,
  });
  const [workerPath = ""] = Object.keys(metafile.outputs);
  return { manifest: { ...files, workerPath: workerPath.slice("build/".length) }, inputs: metafile.inputs };
}
