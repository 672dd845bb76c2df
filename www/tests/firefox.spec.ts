/** The main path in a stock Firefox, which Playwright cannot drive and Puppeteer can, by WebDriver BiDi. */
import { type Page, launch } from "puppeteer-core";
import { define, encodeLink, expect, test, watchPolicy } from "./phiddle";
import { serve } from "./site";

const executablePath = process.env.PHIDDLE_FIREFOX;
const part = (id: string) => `[data-testid=${id}]`;
const IR = "define i1 @flag(ptr %p) {\n%bit = load i1, ptr %p\nret i1 %bitx\n}";

async function shows(page: Page, selector: string, text: string): Promise<void> {
  const read = () => page.evaluate((wanted) => document.querySelector(wanted)?.textContent ?? "", selector);
  await expect.poll(read).toContain(text);
}

async function typeOver(page: Page, text: string): Promise<void> {
  await page.click(`${part("editor")} .cm-line`);
  await page.keyboard.down("Control");
  await page.keyboard.press("a");
  await page.keyboard.up("Control");
  await page.keyboard.type(text);
}

test("Firefox opens the page, edits, applies a pass, shares, and opens the link offline", async () => {
  test.skip(!executablePath && !process.env.CI, "PHIDDLE_FIREFOX names no browser");
  const site = await serve();
  const browser = await launch({ browser: "firefox", executablePath, defaultViewport: { width: 1440, height: 900 } });
  const faults: string[] = [];
  async function open(url: string): Promise<Page> {
    const page = await browser.newPage();
    page.on("pageerror", (error) => faults.push(String(error)));
    await page.evaluateOnNewDocument(watchPolicy);
    await page.goto(url);
    await page.waitForSelector(`${part("status")}[data-state=valid]`);
    return page;
  }
  try {
    const page = await open(site.url);
    await shows(page, part("cfg-after"), "loop");

    await typeOver(page, IR);
    await shows(page, part("problems"), "%bitx");
    for (const key of ["ArrowUp", "End", "Backspace"] as const) await page.keyboard.press(key);
    await page.waitForSelector(`${part("status")}[data-state=valid]`);

    await page.click(part("add-pass"));
    await page.waitForSelector("[role=combobox]:focus");
    await page.keyboard.type("instsimplify");
    await page.keyboard.press("Enter");
    const steps = () => page.$$eval(".step .name", (names) => names.map((name) => name.textContent));
    await expect.poll(steps).toEqual(["input", "promote-i1", "invert-branches", "instsimplify"]);
    await shows(page, part("after"), "load i8");

    await page.click(part("share"));
    await page.waitForSelector(part("link"));
    const link = await page.$eval(`input${part("link")}`, (input) => (input as HTMLInputElement).value);
    await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
    await page.evaluate(() => {
      localStorage.clear();
    });
    site.close();

    const friend = await open(link);
    await shows(friend, part("editor"), "@flag");
    await shows(friend, part("cfg-after"), "load i8");
    expect(faults).toEqual([]);
  } finally {
    site.close();
    await browser.close();
  }
});

test("Firefox compiles C and runs LLVM's passes, and does so again offline", async () => {
  test.skip(!executablePath && !process.env.CI, "PHIDDLE_FIREFOX names no browser");
  test.slow();
  const site = await serve();
  const browser = await launch({ browser: "firefox", executablePath, defaultViewport: { width: 1440, height: 900 } });
  async function openSource(factor: number): Promise<Page> {
    const page = await browser.newPage();
    const source = { language: "c", text: `#include <stdint.h>\nint32_t f(int32_t x) { return x * ${factor}; }` };
    await page.goto(`${site.url}#${encodeLink({ source, passes: [{ name: "default", parameter: "O2" }] })}`);
    return page;
  }
  try {
    const page = await openSource(8);
    await page.locator(part("load-llvm")).click();
    await page.waitForSelector(".chip.changed", { timeout: 120_000 });
    await shows(page, part("after"), "shl nsw i32 %x, 3");
    await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
    await page.close();
    site.close();

    const offline = await openSource(16);
    await offline.waitForSelector(".chip.changed", { timeout: 120_000 });
    await shows(offline, part("after"), "shl nsw i32 %x, 4");
  } finally {
    site.close();
    await browser.close();
  }
});

test("Firefox keeps every document through Back, a second tab, a reload and a restart", async () => {
  test.skip(!executablePath && !process.env.CI, "PHIDDLE_FIREFOX names no browser");
  const site = await serve();
  const start = () => launch({ browser: "firefox", executablePath, userDataDir: test.info().outputPath("profile") });
  let browser = await start();
  async function open(): Promise<Page> {
    const page = await browser.newPage();
    await page.goto(site.url);
    await page.waitForSelector(`${part("status")}[data-state=valid]`);
    return page;
  }
  try {
    const page = await open();
    for (const name of ["first", "second"]) {
      await typeOver(page, define(name));
      await shows(page, part("function"), `@${name}`);
    }
    await page.evaluate(() => {
      history.back();
    });
    await shows(page, part("editor"), "@first");

    const other = await open();
    await typeOver(other, define("third"));
    await shows(other, part("function"), "@third");
    await page.bringToFront();
    await page.reload();
    await shows(page, part("editor"), "@first");
    await page.click(`${part("editor")} .cm-line:last-child`);
    await page.keyboard.type(" ; last words");
    await browser.close();

    browser = await start();
    const restarted = await open();
    await shows(restarted, part("editor"), "; last words");
    await restarted.click("button[aria-label=Open]");
    const listTitles = () => restarted.$$eval(".document .title", (titles) => titles.map((title) => title.textContent).sort());
    await expect.poll(listTitles).toEqual(["@first", "@second", "@third"]);
  } finally {
    site.close();
    await browser.close();
  }
});
