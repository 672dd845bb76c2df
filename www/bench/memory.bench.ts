/** An hour of typing, with no pause between the keys. It prints how much memory the page and the core hold meanwhile. */
import { readFile } from "node:fs/promises";
import { test } from "../tests/phiddle";
import { own } from "./figures";

const KEYS_IN_TEN_MINUTES = 3000;

/** In the page. Each edit makes a name or a constant that was never seen, and every other one is a mistake. */
async function type([from, count]: readonly [number, number]): Promise<void> {
  const status = document.querySelector("[data-testid=status]");
  for (let edit = from; edit < from + count && status; edit++) {
    const answered = new Promise<void>((resolve) => {
      const observer = new MutationObserver(() => {
        if (status.getAttribute("data-state") === "busy") return;
        observer.disconnect();
        resolve();
      });
      observer.observe(status, { attributes: true });
    });
    const word = `${edit % 2 ? "%" : "1"}${String(edit).padStart(6, "0").replace("0", edit % 2 ? "v" : "0")}`;
    for (let back = edit === 0 ? 1 : word.length; back > 0; back--) getSelection()?.modify("extend", "backward", "character");
    // oxlint-disable-next-line typescript/no-deprecated -- Nothing else types from within the page.
    document.execCommand("insertText", false, word);
    await answered;
  }
}

test("an hour of edits", async ({ phiddle, page, context }) => {
  // Neither module hands out its memory, so the page's is caught as it is made.
  await page.addInitScript(() => {
    addEventListener("TrunkApplicationStarted", (event) => Object.assign(self, (event as CustomEvent<object>).detail));
  });
  await page.reload();
  await phiddle.openFile("module.ll", await readFile(own("www/bench/typing.ll")));
  await phiddle.typeAfter("%seed = ", "");
  const [core, tools] = [await phiddle.whole(), await context.newCDPSession(page)];
  console.log("\n| Minutes of typing | The page's JavaScript | The page's WebAssembly | The core |\n|---|---|---|---|");
  for (let round = 0; round < 6; round++) {
    await page.evaluate(type, [round * KEYS_IN_TEN_MINUTES, KEYS_IN_TEN_MINUTES] as const);
    await tools.send("HeapProfiler.collectGarbage");
    const bytes = [
      (await tools.send("Runtime.getHeapUsage")).usedSize,
      await page.evaluate<number>("wasm.memory.buffer.byteLength"),
      await core.evaluate<number>("wasm_bindgen.initSync().memory.buffer.byteLength"),
    ];
    console.log(`| ${10 * (round + 1)} | ${bytes.map((count) => `${(count / 1e6).toFixed(1)} MB`).join(" | ")} |`);
  }
});
