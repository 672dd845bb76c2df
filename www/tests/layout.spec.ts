/** The arrangement of the panes at the sizes of laptops and phones, and finding one's way in a long pipeline. */
import { AxeBuilder } from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import { type Phiddle, encodeLink, expect, openTab, test } from "./phiddle";

const MIN_FONT_SIZE = 11;

async function getBox(locator: Locator): Promise<{ x: number; y: number; width: number; height: number }> {
  const box = await locator.boundingBox();
  if (!box) throw new Error("the element is not visible");
  return box;
}

const getHeight = async (locator: Locator): Promise<number> => (await getBox(locator)).height;

/** The size on screen of the smallest text in a graph. */
function getSmallestFontSize(graph: Locator): Promise<number> {
  return graph.locator(".camera").evaluate((camera: SVGGraphicsElement) => {
    const sizes = [...camera.querySelectorAll("text")].map((text) => parseFloat(getComputedStyle(text).fontSize));
    return Math.min(...sizes) * (camera.getScreenCTM()?.a ?? 0);
  });
}

/** The controls that reach past the window, other than those in a row that scrolls. */
function listOverflowing(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const controls = [...document.querySelectorAll("header *, .bar > *, .tools > *, .adding *, .tabs *, .splitter")];
    const isOverflowing = (control: Element) => control.getBoundingClientRect().right > innerWidth + 0.5;
    const names = controls.filter(isOverflowing).map((control) => control.outerHTML.slice(0, 100));
    return document.documentElement.scrollWidth > innerWidth ? ["the document", ...names] : names;
  });
}

/** A chain of blocks, of which each has `lineCount` additions. Those at `changedIndices` also store an `i1`. */
function createChain(blockCount: number, lineCount: number, changedIndices: number[] = []): string {
  const blocks = Array.from({ length: blockCount }, (_, block) => {
    const additions = Array.from({ length: lineCount }, (_unused, line) => `  %v${block}.${line} = add i32 %x, ${line}\n`);
    const store = changedIndices.includes(block) ? "  store i1 %c, ptr %p\n" : "";
    return `b${block}:\n${additions.join("")}${store}  br i1 %c, label %b${block + 1}, label %b${blockCount}\n`;
  });
  return `define void @f(i1 %c, i32 %x, ptr %p) {\n${blocks.join("")}b${blockCount}:\n  ret void\n}\n`;
}

async function openLink(phiddle: Phiddle, site: string, playground: object): Promise<void> {
  await phiddle.page.goto("about:blank");
  await phiddle.page.goto(`${site}#${encodeLink(playground)}`);
  await phiddle.is("valid");
}

const toPasses = (names: string): { name: string }[] => names.split(",").map((name) => ({ name }));

test.describe("on a laptop", () => {
  test.use({ viewport: { width: 1280, height: 720 } });

  test("the first view says what this is, and shows the whole example at a readable size", async ({ phiddle, page }) => {
    const introduction = page.getByRole("region", { name: "Introduction" });
    for (const words of ["LLVM IR", "Try", "promote-i1", "invert-branches"]) await expect(introduction).toContainText(words);
    for (const name of ["entry", "loop", "step", "done"]) await expect(phiddle.block("after", name)).toBeInViewport({ ratio: 1 });
    await expect(phiddle.line("ret i32")).toBeInViewport();
    expect(await getSmallestFontSize(phiddle.part("cfg-after"))).toBeGreaterThanOrEqual(MIN_FONT_SIZE);
    expect(await listOverflowing(page)).toEqual([]);
    await phiddle.example("One-bit values");
    await expect(introduction).toBeHidden();
  });

  test("layouts and maximizing choose the panes, and a link keeps them", async ({ phiddle, page, context }) => {
    const expectShown = async (tab: Phiddle, expected: string[]) => {
      for (const id of ["editor", "after", "cfg-before", "cfg-after"]) {
        await expect(tab.part(id)).toBeVisible({ visible: expected.includes(id) });
      }
    };
    await expectShown(phiddle, ["editor", "after", "cfg-after"]);
    await page.getByRole("group", { name: "The graph shown" }).getByRole("button", { name: "Before" }).click();
    await expectShown(phiddle, ["editor", "after", "cfg-before"]);
    await phiddle.button("Text").click();
    await expectShown(phiddle, ["editor", "after"]);
    await phiddle.button("Graph").click();
    await expectShown(phiddle, ["cfg-before", "cfg-after"]);
    await phiddle.button("Maximize CFG after").click();
    await phiddle.button("Large type for presenting").click();
    await expectShown(phiddle, ["cfg-after"]);

    const reader = await openTab(context, await phiddle.share());
    await expectShown(reader, ["cfg-after"]);
    await expect(reader.page.locator("html")).toHaveClass(/presenting/);
    await reader.button("Restore CFG after").click();
    await expectShown(reader, ["cfg-before", "cfg-after"]);
  });

  test("with no passes the editor stands beside one graph, and the drawer gives its height back", async ({ phiddle, page, site }) => {
    await openLink(phiddle, site, { text: createChain(1, 1) });
    await expect(phiddle.part("after")).toBeHidden();
    await expect(phiddle.part("cfg-after")).toBeHidden();
    const [editor, graph] = [await getBox(phiddle.part("editor")), await getBox(phiddle.part("cfg-before"))];
    expect([graph.y, graph.height]).toEqual([editor.y, editor.height]);
    expect(editor.height).toBeGreaterThan(480);
    await phiddle.button("Loops").click();
    await expect.poll(() => getHeight(phiddle.part("editor"))).toBeLessThan(350);
    await page.getByRole("button", { name: "Problems" }).click();
    await expect.poll(() => getHeight(phiddle.part("editor"))).toBe(editor.height);
  });

  test("a graph that does not fit shows names and sets, or its first change", async ({ phiddle, site }) => {
    await openLink(phiddle, site, { text: createChain(5, 6), overlay: "frontiers" });
    const graph = phiddle.part("cfg-before");
    await expect(graph.locator(".line")).toHaveCount(0);
    await expect(graph.locator(".set").first()).toBeInViewport();
    expect(await getSmallestFontSize(graph)).toBeGreaterThanOrEqual(MIN_FONT_SIZE);
    await phiddle.button("Show instructions").click();
    await expect(graph.locator(".line").first()).toBeInViewport();

    await openLink(phiddle, site, { text: createChain(30, 6, [20]), passes: toPasses("promote-i1") });
    await expect(phiddle.block("after", "b20").locator(".line.added")).toBeInViewport();
    expect(await getSmallestFontSize(phiddle.part("cfg-after"))).toBeGreaterThanOrEqual(MIN_FONT_SIZE);
  });

  test("a diff opens on its first change, goes to the next, and can hide removed lines", async ({ phiddle, page, site }) => {
    await openLink(phiddle, site, { text: createChain(30, 6, [10, 20]), passes: toPasses("promote-i1") });
    await phiddle.button("Diff options").click();
    await page.getByLabel("Show unchanged lines").check();
    await page.keyboard.press("Escape");
    await page.getByLabel("Step after").selectOption("0");
    await expect(phiddle.button("Next change")).toBeHidden();
    await page.getByLabel("Step after").selectOption("1");
    await expect(phiddle.part("after").locator(".row.added")).toBeInViewport();
    for (const [button, block] of [["Next", "b10"], ["Next", "b20"], ["Previous", "b10"]] as const) {
      await phiddle.button(`${button} change`).click();
      await expect(phiddle.part("selection")).toContainText(block);
      await expect(phiddle.part("after").locator(".row[data-lit=selected]")).toBeInViewport();
    }

    await openLink(phiddle, site, { text: createChain(1, 2), passes: toPasses("dce") });
    await expect(phiddle.part("after").locator(".row.removed")).toHaveCount(2);
    await phiddle.button("Diff options").click();
    await page.getByLabel("Show removed lines").uncheck();
    await expect(phiddle.part("after")).not.toContainText("add i32");
    await expect(phiddle.part("after")).toContainText("ret void");
  });

  test("many steps are a searchable column, and an instruction leads to its steps", async ({ phiddle, page, site }) => {
    const idle = Array.from({ length: 40 }, () => "mem2reg").join(",");
    const text = "define void @f(ptr %p) {\n  store i1 true, ptr %p\n  %bit = load i1, ptr %p\n  ret void\n}\n";
    await openLink(phiddle, site, { text, passes: toPasses(`${idle},promote-i1,${idle},dce`) });
    const names = phiddle.part("steps").locator(".name");
    await expect(names).toHaveText(["input", "promote-i1", "dce"]);
    expect((await getBox(names.nth(1))).x).toBe((await getBox(names.nth(2))).x);
    await phiddle.button("Show 80 unchanged steps").click();
    await expect(names).toHaveCount(83);
    await page.getByLabel("Search steps").fill("promote");
    await expect(names).toHaveText(["input", "promote-i1"]);

    await names.nth(1).click();
    await phiddle.part("after").locator(".row", { hasText: "load i8" }).getByText("load").click();
    await expect(phiddle.part("provenance").getByRole("button")).toHaveText(["Created by 41. promote-i1", "Removed by 82. dce"]);
    await phiddle.button("Removed by 82. dce").click();
    await expect(page.getByLabel("Step after")).toHaveValue("82");
  });

  test("the steps of a pass log have counts and verdicts", async ({ phiddle }) => {
    await phiddle.example("A log of LLVM");
    const step = phiddle.part("steps").getByRole("button", { name: "SROA" });
    await expect(step).toContainText(/−\d+ instructions/);
    await expect(step.getByTestId("badge")).toHaveText(/proved|tested|unknown/);
  });

  test("the function list has sizes, sorts, reaches its end and keeps the end of a name", async ({ phiddle, page, site }) => {
    const longName = `${"very_long_".repeat(12)}with_a_distinct_end`;
    const small = Array.from({ length: 450 }, (_, index) => `define void @f${index}() {\n  ret void\n}\n`).join("");
    await openLink(phiddle, site, { text: small + createChain(2, 3).replace("@f", `@${longName}`) });
    await phiddle.part("function").click();
    const options = page.getByRole("listbox").getByRole("option");
    await expect(async () => {
      await options.last().scrollIntoViewIfNeeded();
      await expect(options).toHaveCount(451, { timeout: 500 });
    }).toPass();
    await phiddle.button("Size").click();
    await expect(options.first()).toHaveText(`${longName}9`);
    await options.first().scrollIntoViewIfNeeded();
    await expect(options.first().getByText("distinct_end")).toBeInViewport({ ratio: 1 });
  });

  test("menus keep the focus under the arrow keys", async ({ phiddle, page }) => {
    const abi = page.getByLabel("ABI", { exact: true });
    await abi.focus();
    for (const value of ["i1", "pnacl"]) {
      await page.keyboard.press("ArrowDown");
      await expect(abi).toHaveValue(value);
    }
    await phiddle.button("Examples").click();
    await expect(page.getByRole("button", { name: "A first look" })).toBeFocused();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("ArrowDown");
    await expect(page.getByRole("button", { name: "One-bit values" })).toBeFocused();
  });

  test("Enter in Add pass takes a name as typed, and switching a pass off keeps the comparison", async ({ phiddle, page }) => {
    await page.getByRole("button", { name: /^invert-branches/ }).first().click();
    await phiddle.button("Options for promote-i1").click();
    await phiddle.button("Switch off").click();
    await expect(phiddle.part("before")).toContainText("store i1");
    await expect(page.getByLabel("Step before")).toHaveValue("1");

    await phiddle.part("add-pass").click();
    const search = page.getByRole("combobox", { name: "Search passes" });
    await search.fill("callee");
    await search.press("Enter");
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText("callee");
    await search.fill("pnacl-simplify");
    await search.press("Enter");
    await expect(page.getByRole("dialog")).toBeHidden();
    await expect(page.getByLabel("Step after").getByRole("option").last()).toContainText("check-pnacl");
  });

  test("the manual is part of the site, and its links lead somewhere", async ({ phiddle, page, context }) => {
    await phiddle.button("Help").click();
    const opened = context.waitForEvent("page");
    await page.getByRole("link", { name: "The manual" }).click();
    const manual = await opened;
    await manual.getByRole("link", { name: "The page" }).click();
    await expect(manual.getByRole("heading", { level: 1 })).toHaveText("The page");
    expect((await new AxeBuilder({ page: manual }).analyze()).violations).toEqual([]);

    const pages = new Map([["index.html", ""]]);
    for (const name of pages.keys()) {
      const response = await context.request.get(new URL(name, manual.url()).href);
      expect(response.ok(), name).toBe(true);
      const html = await response.text();
      pages.set(name, html);
      for (const [, target = ""] of html.matchAll(/href="([\w-]+\.html)/g)) if (!pages.has(target)) pages.set(target, "");
    }
    expect(pages.size).toBeGreaterThan(15);
    for (const [name, html] of pages) {
      for (const [link, target, id] of html.matchAll(/href="([\w-]+\.html)?#([^"]+)"/g)) {
        expect(pages.get(target ?? name)?.includes(`id="${id}"`), `${link} in ${name}`).toBe(true);
      }
    }
  });
});

for (const viewport of [{ width: 320, height: 640 }, { width: 390, height: 844 }, { width: 844, height: 390 }, { width: 568, height: 320 }]) {
  test.describe(`on a phone of ${viewport.width} by ${viewport.height}`, () => {
    test.use({ viewport, hasTouch: true, isMobile: true });

    test("the name, the text and the graph are visible, and nothing overflows", async ({ phiddle, page, context }) => {
      await expect(page.getByRole("heading", { level: 1 }).locator(".name")).toBeInViewport({ ratio: 1 });
      await expect(phiddle.line("define")).toBeInViewport();
      await expect(phiddle.block("before", "loop")).toBeInViewport();
      await phiddle.pick("add-pass", "dce");
      await expect(phiddle.part("steps").locator(".name").last()).toHaveText("dce");
      await expect(phiddle.part("steps").locator(".name").last()).toBeInViewport({ ratio: 0.9 });
      for (const tab of ["Before", "After", "CFG before", "Details", "CFG after"]) {
        await page.getByRole("navigation", { name: "Panes" }).getByRole("button", { name: tab, exact: true }).tap();
        await expect.poll(() => listOverflowing(page)).toEqual([]);
      }
      const reader = await openTab(context, await phiddle.share());
      await expect(reader.part("cfg-after")).toBeVisible();
      await expect(reader.part("after")).toBeHidden();

      await reader.button("Lessons").tap();
      await reader.page.getByRole("button", { name: "Reading IR" }).tap();
      await reader.button("Step 3").tap();
      await expect(reader.button("Check my answer")).toBeAttached();
      await expect.poll(() => getHeight(reader.part("editor"))).toBeGreaterThan(6 * 20);
    });
  });
}
