/** Saving: unloading, a full storage, records of format version 1, and random use. */
import { readFile } from "node:fs/promises";
import { type Phiddle, define, expect, openTab, test } from "./phiddle";
import { installQuotaFault, readStoredTexts, setStorageFull } from "./storage";

test("the last keystroke is saved although the database gets no time", async ({ phiddle, page, context, site }) => {
  await phiddle.line("entry:").click();
  await page.evaluate(() => {
    indexedDB.open = () => {
      throw new Error("the page is being unloaded");
    };
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", " ; last words");
    document.activeElement?.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    dispatchEvent(new Event("pagehide"));
  });
  const next = await openTab(context, site);
  await expect(next.part("editor")).toContainText("; last words");
});

test("a text beyond local storage's limit outlives a reload", async ({ phiddle, page }) => {
  await phiddle.openFile("large.ll", `${define("large")}\n${"; a comment that fills the file\n".repeat(250_000)}`);
  await expect(phiddle.part("function")).toHaveText("@large");
  await phiddle.button("Open").click();
  await expect(phiddle.listDocuments()).toHaveText(["large.ll"]);
  await page.reload();
  await expect(phiddle.part("function")).toHaveText("@large");
});

test("over the browser's real quota, nothing opens until a download has been offered", async ({ page, context, site }) => {
  await (await context.newCDPSession(page)).send("Storage.overrideQuotaForOrigin", { origin: new URL(site).origin, quotaSize: 30_000 });
  const phiddle = await openTab(context, site);
  const noise = Array.from({ length: 20_000 }, (_, index) => `; ${Math.imul(index, 0x9e3779b1)}\n`).join("");
  const text = `${define("unsaved")}\n${noise}`;
  await phiddle.openFile("unsaved.ll", text);
  await expect(phiddle.part("notice")).toContainText("could not save");
  await phiddle.example("One-bit values");
  await expect(phiddle.part("notice")).toContainText("Nothing was opened");
  await expect(phiddle.part("function")).toHaveText("@unsaved");
  const download = phiddle.page.waitForEvent("download");
  await phiddle.button("Download").click();
  expect(await readFile(await (await download).path(), "utf8")).toBe(text);
  await expect(phiddle.line("%pressed")).toBeVisible();
});

test("an unsaved text is not pasted over, and is saved once there is room", async ({ phiddle, page, context }) => {
  await installQuotaFault(context);
  await page.reload();
  await phiddle.is("valid");
  await phiddle.paste(define("first"));
  await expect.poll(() => readStoredTexts(page)).toEqual([define("first")]);
  await setStorageFull(page, true);
  await page.keyboard.type(" ; more");
  await expect(phiddle.part("notice")).toContainText("could not save");
  await phiddle.paste(define("second"));
  await expect(phiddle.part("notice")).toContainText("not replaced");
  await phiddle.expectText(`${define("first")} ; more`);
  await phiddle.button("Continue without saving").click();
  await phiddle.paste(define("second"));
  await expect(phiddle.part("notice")).toContainText("could not save");
  expect(await readStoredTexts(page)).toEqual([define("first")]);
  await setStorageFull(page, false);
  await page.keyboard.type(" ");
  await expect.poll(() => readStoredTexts(page)).toEqual([`${define("first")} ; more`, `${define("second")} `]);
  await expect(phiddle.part("notice")).toBeHidden();
});

for (const isFull of [false, true]) {
  test(`drafts and lesson progress of format version 1 open whole${isFull ? ", with no room to migrate" : ""}`, async ({ phiddle, page, context, site }) => {
    await installQuotaFault(context);
    await setStorageFull(page, isFull);
    const formatDraft = (playground: object) => JSON.stringify({ version: 1, playground });
    const settings = { passes: [{ name: "sccp" }, { name: "dce", off: true }], abi: "i1", call: { function: "kept", arguments: ["7"] } };
    const entries = {
      ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((time) => [`phiddle.draft.${time}`, formatDraft({ text: define(`old${time}`), function: `old${time}` })])),
      "phiddle.draft.10": formatDraft({ text: define("kept"), function: "kept", ...settings }),
      "phiddle.latest": "10",
      "phiddle.lesson.01-reading": JSON.stringify({ step: 2, solved: [2], done: false, answers: [[2, { text: define("answer") }]] }),
      "phiddle.lesson.02-phis": '{"step": 0, "solved": [], "done": true, "answers": []}',
    };
    await page.evaluate((all) => void Object.assign(localStorage, all), entries);

    const next = await openTab(context, site);
    await next.expectText(define("kept"));
    await expect(next.page.locator(".step .name")).toHaveText(["input", "sccp", "dce"]);
    await expect(next.page.locator(".chip.off")).toHaveCount(1);
    await expect(next.page.getByLabel("ABI")).toHaveValue("i1");
    await expect(next.page.getByLabel("i8 %x")).toHaveValue("7");
    await next.openDocument("@old1");
    await next.expectText(define("old1"));
    await next.button("Lessons").click();
    await expect(next.page.locator(".lessons .progress")).toHaveText(["at step 3", "done"]);
    await next.page.getByRole("button", { name: "Reading IR" }).click();
    await next.expectText(define("answer"));
    await expect(next.button("Step 3, solved")).toBeVisible();
    expect(await readStoredTexts(page)).toHaveLength(isFull ? 0 : 11);
    expect(await page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes("draft")))).toHaveLength(isFull ? 10 : 0);
    await phiddle.is("valid");
  });
}

/** A linear congruential generator of integers below a bound. */
function createRandom(seed: number): (bound: number) => number {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

const OPERATION_COUNT = 50;
const SEEDS = process.env.PHIDDLE_SEEDS?.split(",").map(Number) ?? [1, 2];

for (const seed of SEEDS) {
  // Edits only append, so a text is reachable if a document starts with it.
  test(`every text that the user had is reachable after random use, with seed ${seed}`, async ({ phiddle, page, context, site }) => {
    await installQuotaFault(context);
    await page.reload();
    const [random, tabs, texts] = [createRandom(seed), [phiddle], new Set<string>()];
    const formatMarker = () => `; text ${texts.size} of this run, which is long enough`;
    const getSettledText = async (tab: Phiddle) => {
      await expect(tab.part("status")).toHaveAttribute("data-state", /valid/);
      return tab.getText();
    };
    const append = async (tab: Phiddle) => {
      await tab.part("editor").getByRole("textbox").focus();
      await tab.page.keyboard.press("ControlOrMeta+End");
      await tab.page.keyboard.insertText(formatMarker());
      texts.add(await tab.getText());
    };
    const reload = async (tab: Phiddle) => {
      const before = await tab.getText();
      await tab.page.reload();
      expect((await getSettledText(tab)).slice(0, before.length)).toBe(before);
    };
    /** Does something that opens another document, or is refused, and waits until the page has decided. */
    const navigate = async (tab: Phiddle, act: () => Promise<unknown>) => {
      await act();
      await tab.page.waitForTimeout(150);
      if (await tab.button("Continue without saving").isVisible()) await tab.button("Continue without saving").click();
    };
    const operations: Record<string, (tab: Phiddle) => Promise<unknown>> = {
      append,
      reload,
      async appendAndReload(tab) {
        await append(tab);
        await reload(tab);
      },
      async paste(tab) {
        await tab.paste(formatMarker());
        texts.add(await tab.getText());
      },
      async undoAndRedo(tab) {
        await append(tab);
        const before = await tab.getText();
        await tab.page.keyboard.press("ControlOrMeta+z");
        const undone = await tab.getText();
        expect(undone.length < before.length && before.startsWith(undone), undone).toBe(true);
        await reload(tab);
        await tab.part("editor").getByRole("textbox").focus();
        await tab.page.keyboard.press("ControlOrMeta+y");
        await tab.expectText(before);
      },
      create: (tab) => navigate(tab, () => tab.button("New").click()),
      openStored: (tab) =>
        navigate(tab, async () => {
          await tab.button("Open").click();
          await expect(tab.listDocuments().first()).toBeVisible();
          await tab.listDocuments().nth(random(await tab.listDocuments().count())).click();
        }),
      async openOrCloseTab(tab) {
        if (tabs.length < 3) return tabs.push(await openTab(context, site));
        tabs.splice(tabs.indexOf(tab), 1);
        return tab.page.goto("about:blank");
      },
      toggleQuota: (tab) => setStorageFull(tab.page, random(2) === 0),
    };

    await getSettledText(phiddle);
    await operations.paste?.(phiddle);
    await phiddle.button("Open").click();
    await expect(phiddle.listDocuments()).toHaveCount(1);
    await page.keyboard.press("Escape");
    for (let index = 0; index < OPERATION_COUNT; index++) {
      const [name, operation] = Object.entries(operations)[random(Object.keys(operations).length)] ?? [];
      const tab = tabs[random(tabs.length)] ?? phiddle;
      await tab.page.bringToFront();
      await test.step(`${index}: ${name}`, async () => operation?.(tab));
    }

    for (const tab of tabs) await tab.page.goto("about:blank");
    await context.clearCookies();
    const last = await openTab(context, site);
    const stored = await readStoredTexts(last.page);
    expect(texts.size).toBeGreaterThan(10);
    expect([...texts].filter((text) => !stored.some((document) => document.startsWith(text)))).toEqual([]);
  });
}
