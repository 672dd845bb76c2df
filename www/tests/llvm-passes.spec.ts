/** LLVM's passes as steps, with the real engine; and two modules as one. */
import { readFileSync } from "node:fs";
import { runLLVM } from "@yowasp/clang";
import { encodeLink, expect, openTab, runTool, test } from "./phiddle";

const read = (path: string): string => readFileSync(new URL(path, import.meta.url), "utf8");
const LOOP = `define i32 @f(ptr %v, i32 noundef %x) {
entry:
  %first = load i32, ptr %v
  %second = load i32, ptr %v
  %zero = sub i32 %first, %second
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %zero, %entry ], [ %total, %loop ]
  %total = add i32 %sum, %x
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %total
}
`;

test("the core knows the engine's version and each of its passes", async () => {
  let log = "";
  const capture = (bytes: Uint8Array | null): void => void (log += new TextDecoder().decode(bytes ?? undefined));
  const options = { stdout: capture, stderr: capture, fetchProgress: () => undefined };
  await runLLVM(["clang", "--version"], {}, options);
  expect(log).toContain(`version ${/ENGINE_VERSION: &str = "(.*)"/.exec(read("../../crates/llvm/src/toolchain.rs"))?.[1]} `);
  const gate = ["-mllvm", "-opt-disable=none", "-mllvm", "-opt-disable-enable-verbosity"];
  const text = LOOP.replace("i32 %next, 4", "i32 %next, %x").replace("  %total =", "  store volatile i32 0, ptr %v\n  %total =");
  for (const level of ["-O1", "-O2", "-O3", "-Os"]) {
    await runLLVM(["clang", "-cc1", "-emit-llvm", level, "-vectorize-slp", "in.ll", ...gate], { "in.ll": text }, options);
  }
  const names = new Set(Array.from(log.matchAll(/running pass (?!inliner-|Invalidate)(\S+)/g), (match) => match[1]));
  expect([...names].sort()).toEqual(read("../../crates/llvm/src/engine_passes.txt").match(/^\S+/gm)?.sort());
});

test("one click says why a loop is not vectorized, and a pass can be switched off", async ({ phiddle, page }) => {
  await phiddle.example("Why is this loop not vectorized?");
  await phiddle.part("load-llvm").click();
  await phiddle.step("loop-vectorize").click();
  await phiddle.part("remarks").getByRole("button", { name: /loop not vectorized: / }).click();
  await expect(phiddle.part("source").locator(".cm-line.lit")).toContainText("values[i - 1]");

  await phiddle.sourceLine("total += values[i]").click();
  await expect(phiddle.part("function")).toHaveText("@sum");
  await phiddle.step("loop-vectorize").click();
  await expect(phiddle.part("remarks")).toContainText("vectorized loop (vectorization width: 4");
  await expect(phiddle.part("after").locator(".row.added", { hasText: "<4 x i32>" }).first()).toBeAttached();
  await phiddle.button("Options for this step").click();
  await phiddle.button("Switch off every run of it").click();
  await expect(phiddle.part("steps")).toContainText("default<O2;no-loop-vectorize>");
  await expect(phiddle.part("steps").locator(".chip.off")).toContainText("loop-vectorize");
  await page.reload();
  await phiddle.step("input").click();
  await expect(phiddle.part("steps").locator(".chip.off")).toContainText("loop-vectorize");
  await expect(phiddle.part("after")).not.toContainText("<4 x i32>");
});

test("passes of LLVM and Phiddle mix, and each step is checked, run, shared and reported", async ({ phiddle, page, site, browser }) => {
  await page.goto(`${site}#${encodeLink({ text: LOOP, passes: [{ name: "gvn" }, { name: "dce" }] })}`);
  await phiddle.part("load-llvm").click();
  await phiddle.pick("add-pass", "loop-unroll-full");
  await expect(phiddle.part("steps").locator(".owner")).toHaveText(["LLVM", "Phiddle", "LLVM"]);
  await expect(phiddle.step("gvn")).toContainText(/proved|tested/);
  await phiddle.step("loop-unroll-full").click();
  await expect(phiddle.part("after")).toContainText("no cost model");
  await expect(phiddle.part("remarks")).toContainText("completely unrolled loop with 4 iterations");
  await phiddle.button("Run").click();
  await page.getByLabel("ptr %v").fill("i32[9]");
  await page.getByLabel("i32 %x").fill("5");
  await expect(phiddle.part("run")).toContainText(/i32 20[^]*i32 20/);

  await phiddle.step("gvn").click();
  await phiddle.button(/^Remarks/).click();
  await phiddle.part("remarks").getByRole("button", { name: "load of type i32 eliminated" }).click();
  await expect(phiddle.part("selection")).toContainText("%second");
  await phiddle.part("share").click();
  await phiddle.button("Copy as bug report").click();
  await expect(phiddle.part("toast")).toContainText("Copied the bug report");
  const report = await page.evaluate(() => navigator.clipboard.readText());
  expect(report).toMatch(/Verdict: (proved|tested)[^]*LLVM: 22[^]*%second = load[^]*opt -S before.ll .?-passes=gvn/);
  expect(report).not.toContain("!dbg");

  const reader = await openTab(await browser.newContext(), /\(<(.*)>\)/.exec(report)?.[1] ?? "");
  await expect(reader.step("gvn")).toContainText(/proved|tested/);
  await expect(reader.part("load-llvm")).toBeHidden();
  await reader.page.context().close();

  await phiddle.button("Options for gvn").click();
  await phiddle.button("Use its output as the input").click();
  await expect(phiddle.part("steps").locator(".name")).toHaveText(["input", "dce", "loop-unroll-full"]);
  expect(await phiddle.getText()).not.toMatch(/%second|!dbg|triple/);
});

test("a single pass gives what opt gives", async ({ phiddle, page, site }) => {
  const runOpt = (passes: string, input: string | Buffer): string => runTool("opt-22", ["-S", `-passes=${passes}`], input).toString();
  const options = ["--target=wasm32-wasip1", "-msimd128", "-O2", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names"];
  const compiled = runTool("clang-22", [...options, "-S", "-emit-llvm", "-o", "-", "-x", "c", "-"], read("../bench/typing.c"));
  const text = runOpt("sroa,loop(loop-rotate)", compiled);
  const normalize = (ir: string): string => runOpt("strip", ir).replace(/^(; ModuleID|source_filename).*|; preds.*/gm, "");
  const names = ["simplifycfg", "instcombine", "gvn", "inline", "indvars", "licm", "loop-vectorize", "function-attrs"];
  for (const [index, name] of names.entries()) {
    await page.goto(`${site}#${encodeLink({ text, passes: [{ name: `llvm:${name}` }] })}`);
    if (index === 0) await phiddle.part("load-llvm").click();
    await expect(phiddle.part("steps").locator(".chip:is(.changed, .unchanged) .name")).toHaveText(`llvm:${name}`);
    const output = await phiddle.download("Export the IR after", "Save the module as .ll");
    expect.soft(normalize(output.toString()), name).toBe(normalize(runOpt(name, text)));
  }
});

test("a pass that the engine lacks fails with the reason, and no download", async ({ phiddle, page, site }) => {
  await page.goto(`${site}#${encodeLink({ text: LOOP, passes: [{ name: "newgvn" }] })}`);
  await expect(phiddle.part("after")).toContainText("the command line runs any pipeline");
  await expect(phiddle.part("load-llvm")).toBeHidden();
});

test("two modules are compared function by function", async ({ phiddle, page }) => {
  const createModule = (cast: string): string =>
    `define i8 @same(i8 %${cast}) {\n  ret i8 %${cast}\n}\ndefine i32 @widen(i8 %x) {\n  %y = ${cast} i8 %x to i32\n  ret i32 %y\n}\n`;
  await phiddle.openFiles({ "old.ll": createModule("sext"), "new.ll": createModule("zext") });
  await expect(phiddle.part("function")).toHaveText("@widen");
  await phiddle.part("function").click();
  await page.getByRole("combobox", { name: /^Search/ }).fill("changed");
  await expect(page.getByRole("dialog").getByRole("option")).toHaveText([/widen/]);
  await page.keyboard.press("Enter");
  await expect(phiddle.step("new.ll")).toContainText("wrong");
  await expect(phiddle.part("cfg-after")).toContainText("zext");
});
