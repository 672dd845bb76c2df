/** The npm package as `cargo xtask npm` packed it, installed outside the checkout. */
import { execFileSync } from "node:child_process";
import { mkdtemp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import type * as Package from "../package/index";
import { serve } from "./site";

const own = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const example = (name: string) => readFile(own(`www/examples/${name}.ll`), "utf8");
const FLAG = "define i1 @get(ptr %p) {\n  %bit = load i1, ptr %p\n  ret i1 %bit\n}\n";
const manual = await readFile(own("docs/reference/javascript.md"), "utf8");
const blocks = (language: string) =>
  manual.split(`\`\`\`${language}\n`).slice(1).map((rest) => rest.slice(0, rest.indexOf("```"))).join("");

let folder: string;
let phiddle: Package.Phiddle;

const run = (program: string, ...words: string[]) =>
  execFileSync(program, words, { cwd: folder, encoding: "utf8", env: { ...process.env, FORCE_COLOR: "0" } });

test.beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "phiddle-npm-"));
  const archive = (await readdir(own("target/npm"))).find((name) => name.endsWith(".tgz")) ?? "";
  await writeFile(join(folder, "package.json"), '{"type": "module"}');
  run("npm", "install", "--offline", "--no-audit", own(`target/npm/${archive}`));
  const entry = (await import(pathToFileURL(join(folder, "node_modules/phiddle/node.js")).href)) as typeof Package;
  phiddle = await entry.load();
});

test.afterAll(() => rm(folder, { recursive: true }));

test("the manual's examples print what it says, in Node", async () => {
  const script = blocks("js");
  await writeFile(join(folder, "manual.js"), script);
  const promised = [...script.matchAll(/\/\/ → (.*)/g)].map((match) => match[1]);
  expect(promised.join()).toContain("load i8");
  expect(run(process.execPath, "manual.js").trimEnd().split("\n")).toEqual(promised);
});

test("the manual's page promotes an i1 load in a browser", async ({ page }) => {
  await writeFile(join(folder, "index.html"), blocks("html"));
  const site = await serve(folder);
  try {
    await page.goto(site.url);
    await expect(page.locator("svg")).toContainText("load i8");
  } finally {
    site.close();
  }
});

test("the llvm option pins the version", () => {
  const text = "@bound = global float -inf\n";
  expect([22, 23, undefined].map((llvm) => phiddle.verify(text, { llvm }).valid)).toEqual([false, true, true]);
});

test("the declared types are those of the answers", async () => {
  const answers: [keyof Package.Phiddle, unknown][] = [
    ["verify", phiddle.verify(await example("mistakes"))],
    ["verify", phiddle.verify(await example("dominance"))],
    ["opt", phiddle.opt(FLAG, { passes: "promote-i1" })],
    ["layout", phiddle.layout(await example("tour"), { show: "liveness" })],
    ["run", phiddle.run(FLAG, { arguments: ["poison"] })],
    ["loops", phiddle.loops(await example("wrap"))],
    ["loops", phiddle.loops(await example("stencil"))],
    ["check", phiddle.check(FLAG, { after: FLAG.replace("i1 %bit", "i1 true") })],
    ["explore", phiddle.explore("define void @f() {\n  unreachable\n}", { outcomes: true })],
    ["decodeLink", phiddle.decodeLink(phiddle.link(FLAG, { base: "", passes: "dce", abi: "i1" }))],
    ["passes", phiddle.passes()],
  ];
  const lines = answers.map(([name, json]) => `(${JSON.stringify(json)}) satisfies ReturnType<Phiddle["${name}"]>;`);
  await writeFile(join(folder, "types.ts"), ['import type { Phiddle } from "phiddle";', ...lines].join("\n"));
  const options = ["--strict", "--noEmit", "--module", "nodenext", "--skipDefaultLibCheck", "types.ts"];
  const tsc = own("www/node_modules/typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, ...options], { cwd: folder, stdio: "inherit" });
});

test("a bad call names its cause, and the next call works", () => {
  const calls: [() => unknown, string][] = [
    [() => phiddle.opt(FLAG, { passes: "promote-i2" }), "promote-i1"],
    [() => phiddle.opt(FLAG, { pass: "dce" } as object), "unknown field `pass`"],
    [() => phiddle.verify(FLAG, { passes: "dce" } as object), "unknown field `passes`"],
    [() => phiddle.verify(new Uint8Array(1) as never), "takes a string"],
    [() => phiddle.cfg(FLAG, { function: "gett" }), "did you mean `get`?"],
    [() => phiddle.cfg(FLAG + FLAG.replace("get", "put")), "name it with `function`"],
    [() => phiddle.cfg(FLAG, { show: "doms" as never }), "no analysis `doms`"],
    [() => phiddle.header("define"), "the IR is not valid: line 1"],
    [() => phiddle.run(FLAG), "argument"],
    [() => phiddle.loops(FLAG, { set: { n: 1n } }), "`%n`"],
    [() => phiddle.decodeLink("#v1.AAAA"), "damaged"],
  ];
  for (const [call, cause] of calls) expect(call).toThrow(cause);
  expect(phiddle.verify(FLAG)).toEqual({ valid: true, diagnostics: [] });
});

test("a run reads its input, and an endless one ends", () => {
  const echo = "define i32 @main() {\n  %c = call i32 @getchar()\n  call i32 @putchar(i32 %c)\n  ret i32 7\n}\n";
  const declared = `${echo}declare i32 @getchar()\ndeclare i32 @putchar(i32)\n`;
  expect(phiddle.run(declared, { input: "hi" })).toMatchObject({ end: "returned", stdout: "h", status: 7 });
  const spin = "define void @spin() {\n  br label %l\nl:\n  br label %l\n}\n";
  expect(phiddle.run(spin, { maxSteps: 1000 })).toMatchObject({ end: "limit", status: 3 });
});
