/** The page with LLVM loaded: from an edit of a C file of 30 lines to its IR and to the steps of `-O2`, and between steps. */
import { readFile } from "node:fs/promises";
import { expect, test } from "../tests/phiddle";
import { own, report } from "./figures";

/** When the user last acted, when each part changed since, and how long the engine has worked since that action. */
interface Clock {
  acted: number;
  changed: Record<string, number>;
  engineTime: number;
}

function startClock(): void {
  const clock: Clock = Object.assign(self, { acted: 0, changed: {}, engineTime: 0 });
  addEventListener("keydown", (event) => ([clock.acted, clock.changed, clock.engineTime] = [event.timeStamp, {}, 0]), true);
  // oxlint-disable-next-line typescript/unbound-method -- It is called with its worker below.
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (this: Worker, message: object) {
    const start = performance.now();
    const stopTimer = ({ data }: MessageEvent<{ kind: string }>): void => {
      if (data.kind !== "output") return;
      clock.engineTime += performance.now() - start;
      this.removeEventListener("message", stopTimer, true);
    };
    if ("fileName" in message) this.addEventListener("message", stopTimer, true);
    postMessage.call(this, message, {});
  };
  for (const id of ["cfg-before", "cfg-after", "after"]) {
    // The graph before changes again when the steps bring their marks.
    const observer = new MutationObserver(() => (clock.changed[id] = (id === "cfg-before" ? clock.changed[id] : undefined) ?? performance.now()));
    for (const part of document.querySelectorAll(`[data-testid=${id}]`)) observer.observe(part, { subtree: true, childList: true, characterData: true });
  }
}

const getMedian = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

test("edits of C", async ({ phiddle, page }) => {
  const path = own("www/bench/typing.c");
  // Both graphs are shown.
  await page.setViewportSize({ width: 2700, height: 900 });
  await phiddle.openFile("typing.c", await readFile(path));
  await phiddle.part("load-llvm").click();
  await expect(phiddle.step("inline")).toBeVisible();
  await page.evaluate(startClock);
  const readClock = (id: string) =>
    page.evaluate((part) => {
      const { acted, changed, engineTime } = self as unknown as Clock;
      return { elapsed: (changed[part] ?? NaN) - acted, engineTime };
    }, id);

  await phiddle.sourceLine("return count + 1").click();
  await page.keyboard.press("End");
  const [toIr, toSteps, ownShare, toStep]: [number[], number[], number[], number[]] = [[], [], [], []];
  for (let edit = 0; edit < 15; edit++) {
    // Each number is new, so no output is cached.
    await page.keyboard.press("Shift+ArrowLeft");
    await page.keyboard.press(String(edit % 8 + 2));
    if (edit === 7) await page.keyboard.press("0");
    await page.waitForTimeout(2500);
    toIr.push((await readClock("cfg-before")).elapsed);
    const { elapsed, engineTime } = await readClock("cfg-after");
    toSteps.push(elapsed);
    ownShare.push(elapsed - engineTime);
  }
  report("edit of C to its IR and graph, median", path, getMedian(toIr));
  report("edit of C to every step of -O2, median", path, getMedian(toSteps));
  report("the same without LLVM's own time", path, getMedian(ownShare));

  await page.setViewportSize({ width: 1440, height: 900 });
  await expect(phiddle.part("steps")).not.toContainText("checking", { timeout: 300_000 });
  await phiddle.step("sroa").click();
  for (let step = 0; step < 12; step++) {
    await page.keyboard.press("]");
    await page.waitForTimeout(300);
    toStep.push((await readClock("after")).elapsed);
  }
  report("move to the next step of -O2, median", path, getMedian(toStep));
});
