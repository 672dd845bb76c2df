/** The npm package in Chromium. Each figure is the best of several calls, with the text's way into the core included. */
import { readFile } from "node:fs/promises";
import { test } from "@playwright/test";
import type * as Package from "../package/index";
import { serve } from "../tests/site";
import { PROGRAMS, fitsInLink, own, report } from "./figures";

type Call = [work: string, method: keyof Package.Phiddle, options?: object];

const ON_ANY: Call[] = [
  ["verify", "verify"],
  ["print", "opt"],
  ["course passes", "opt", { passes: "mem2reg,instsimplify,sccp,simplifycfg,early-cse,licm,dce" }],
  ["branch passes", "opt", { passes: "predict-branches,invert-branches,tail-duplicate,layout-traces" }],
  ["cfg", "layout"],
  ["loops", "loops"],
  ["header", "header"],
  ["link", "link", { base: "https://example.org/" }],
];

const CASES: [path: string, calls: Call[]][] = [
  [own("www/examples/unoptimised.ll"), ON_ANY],
  [own("www/examples/rewrite.ll"), [["check", "check"]]],
  [own("www/examples/spin-lock.ll"), [["explore", "explore"]]],
  [own("www/bench/sieve.ll"), [["run", "run"]]],
  ...PROGRAMS.map((path): [string, Call[]] => [path, ON_ANY.filter(([work]) => work !== "link" || fitsInLink(path))]),
];

/** In the page. A browser optimises only the code that has run for a while, so quick calls are made many times. */
async function time([url, text, calls]: readonly [string, string, Call[]]): Promise<number[]> {
  const phiddle = await ((await import(`${url}index.js`)) as typeof Package).load();
  return calls.map(([, method, options]) => {
    const times: number[] = [];
    for (const first = performance.now(); times.length < 2 || performance.now() - first < 1500; ) {
      const start = performance.now();
      // The clock counts tenths of a millisecond.
      let count = 0;
      for (; performance.now() - start < 5; count++) (phiddle[method] as (text: string, options?: object) => unknown)(text, options);
      times.push((performance.now() - start) / count);
    }
    return Math.min(...times);
  });
}

test("the JavaScript module", async ({ page }) => {
  const site = await serve(own("target/npm/package"));
  await page.goto(`${site.url}package.json`);
  for (const [path, calls] of CASES) {
    const times = await page.evaluate(time, [site.url, await readFile(path, "utf8"), calls] as const);
    for (const [index, [work]] of calls.entries()) report(work, path, times[index] ?? NaN);
  }
  site.close();
});
