/** The page in `dist/`, with all panes open: from the user's key or click until the document holds the answer. */
import { readFile } from "node:fs/promises";
import { type Phiddle, expect, test } from "../tests/phiddle";
import { PROGRAMS, TYPING_MODULE, fitsInLink, own, report } from "./figures";

/** When the user last did something, and when the page last changed. */
interface Clock {
  acted: number;
  changed: number;
}

/** In the page. An event's time is that of the hardware, so the wait for the page's attention counts too. */
function startClock(selector: string): void {
  const clock: Clock = Object.assign(self, { acted: 0, changed: 0 });
  for (const type of ["keydown", "pointerup", "change"]) addEventListener(type, (event) => (clock.acted = event.timeStamp), true);
  const observer = new MutationObserver(() => (clock.changed = performance.now()));
  for (const part of document.querySelectorAll(selector)) {
    observer.observe(part, { subtree: true, childList: true, characterData: true });
  }
}

async function elapsed(phiddle: Phiddle): Promise<number> {
  await phiddle.is("valid");
  return phiddle.page.evaluate(() => (self as unknown as Clock).changed - (self as unknown as Clock).acted);
}

async function open(phiddle: Phiddle, path: string): Promise<void> {
  await phiddle.whole();
  await phiddle.openFile("module.ll", await readFile(path));
  await expect(phiddle.part("function")).not.toHaveText("@gcd");
}

const PANES = "[data-testid=after], [data-testid^=cfg-]";

for (const path of [own("www/bench/typing.ll"), TYPING_MODULE ?? []].flat()) {
  test(`keystrokes in ${path}`, async ({ phiddle, page }) => {
    await open(phiddle, path);
    await phiddle.pick("function", "count_words");
    await phiddle.typeAfter("%seed = ", "");
    await page.evaluate(startClock, PANES);
    const times: number[] = [];
    // Digits keep the function valid, so that each keystroke is verified, run through both passes, and drawn twice.
    for (let stroke = 0; stroke < 100; stroke++) {
      await page.keyboard.press(stroke % 2 ? "Backspace" : "7");
      await page.waitForTimeout(120);
      times.push(await elapsed(phiddle));
      for (const pane of ["after", "cfg-before", "cfg-after"].filter(() => stroke % 25 === 0)) {
        await expect(phiddle.part(pane)).toContainText(stroke % 2 ? /add i32 0, 1(?!7)/ : "add i32 0, 17");
      }
    }
    times.sort((a, b) => a - b);
    report("keystroke, median", path, times[50] ?? NaN);
    report("keystroke, 90th percentile", path, times[90] ?? NaN);
  });
}

for (const path of [own("www/examples/unoptimised.ll"), ...PROGRAMS]) {
  test(`features on ${path}`, async ({ phiddle, page }) => {
    const time = async (work: string, act: () => Promise<unknown>) => {
      await act();
      await page.waitForTimeout(100);
      report(work, path, await elapsed(phiddle));
    };
    await page.evaluate(startClock, `${PANES}, .drawer, header`);
    await time("open the file", () => open(phiddle, path));
    await time("add the course passes", () => phiddle.pick("add-pass", "clean-up"));
    await time("list the functions", async () => {
      await phiddle.part("function").click();
      await expect(page.getByRole("option").first()).toBeVisible();
    });
    await page.keyboard.press("Escape");
    for (const tab of ["Loops", "Check", "Run"]) await time(`open the ${tab} tab`, () => phiddle.button(tab).click());
    if (!fitsInLink(path)) return;
    await time("make a link", async () => {
      await phiddle.part("share").click();
      await expect(phiddle.part("link")).toHaveValue(/#/);
    });
  });
}
