/** The selection that a link restores, and text that is selected in a listing while it scrolls. */
import type { Locator } from "@playwright/test";
import { Phiddle, expect, test } from "./phiddle";

const PHONE = { width: 390, height: 800 };
const DESKTOP = { width: 1720, height: 900 };
const BLOCK_COUNT = 60;

/** `@long` has an unlabelled entry block and a long chain of blocks, at the end of which `mem2reg` adds `%v.0`. */
const MODULE = [
  ...Array.from({ length: 20 }, (_, index) => `define void @other${index}() {\n  ret void\n}`),
  "define i8 @long(i8 %x, i1 %c) {\n  %v = alloca i8\n  store i8 %x, ptr %v\n  br label %b0",
  ...Array.from({ length: BLOCK_COUNT }, (_, index) => `b${index}:\n  %n${index} = load i8, ptr %v\n  br label %b${index + 1}`),
  `b${BLOCK_COUNT}:\n  %late = add i8 %x, 1\n  br i1 %c, label %set, label %end`,
  "set:\n  store i8 %late, ptr %v\n  br label %end\nend:\n  %r = load i8, ptr %v\n  ret i8 %r\n}\n",
].join("\n");

async function openModule(phiddle: Phiddle): Promise<void> {
  await phiddle.paste(MODULE);
  await phiddle.part("add-pass").click();
  await phiddle.page.getByLabel("The whole pipeline").fill("mem2reg");
  await phiddle.page.keyboard.press("Enter");
  await expect(phiddle.page.locator(".step .name")).toHaveText(["input", "mem2reg"]);
  await phiddle.page.keyboard.press("Escape");
  await phiddle.pick("function", "long");
  await expect(phiddle.part("after")).toContainText("@long");
}

async function scrollTo(listing: Locator, top: number): Promise<void> {
  await listing.evaluate((element, offset) => (element.scrollTop = offset), top);
}

/** The link to the whole module, and the link to the function alone. */
async function makeLinks(phiddle: Phiddle): Promise<string[]> {
  await phiddle.part("share").click();
  const whole = await phiddle.part("link").inputValue();
  await phiddle.page.getByLabel("Only the function on screen").check();
  await expect(phiddle.part("link")).not.toHaveValue(whole);
  return [whole, await phiddle.part("link").inputValue()];
}

/** Opens each link on each screen size in a new page, and runs `verify` on it. */
async function verifyLinks(phiddle: Phiddle, verify: (opened: Phiddle, showPane: (title: string) => Promise<void>) => Promise<void>): Promise<void> {
  for (const link of await makeLinks(phiddle)) {
    for (const size of [DESKTOP, PHONE]) {
      const opened = new Phiddle(await phiddle.page.context().newPage());
      await opened.page.setViewportSize(size);
      await opened.page.goto(link);
      await verify(opened, async (title) => {
        if (size === PHONE) await opened.page.getByRole("navigation", { name: "Panes" }).getByRole("button", { name: title, exact: true }).click();
      });
      await opened.page.close();
    }
  }
}

test("a link shows a selected value of the input in every pane", async ({ phiddle }) => {
  await openModule(phiddle);
  await scrollTo(phiddle.part("after").locator(".listing"), 1e6);
  await phiddle.part("after").getByText("%late", { exact: true }).first().click();
  await expect(phiddle.part("selection")).toContainText("%late");
  await verifyLinks(phiddle, async (opened, showPane) => {
    await expect(opened.part("editor").locator(".cm-definition", { hasText: "%late" }).first()).toBeInViewport();
    await showPane("After");
    await expect(opened.part("after").locator(".row[data-lit=selected]", { hasText: "%late" })).toBeInViewport();
    await showPane("CFG before");
    await expect(opened.block("before", `b${BLOCK_COUNT}`)).toBeInViewport();
  });
});

test("a link shows a selected value that a pass added", async ({ phiddle }) => {
  await openModule(phiddle);
  await scrollTo(phiddle.part("after").locator(".listing"), 1e6);
  await phiddle.part("after").getByText("%v.0", { exact: true }).first().click();
  await expect(phiddle.part("selection")).toContainText("%v.0");
  await verifyLinks(phiddle, async (opened, showPane) => {
    await expect(opened.part("after").locator(".row[data-lit=selected]", { hasText: "%v.0 = phi" })).toBeInViewport();
    await showPane("CFG after");
    await expect(opened.block("after", "end")).toBeInViewport();
  });
});

test("a link shows a selected entry block that has no label", async ({ phiddle }) => {
  await openModule(phiddle);
  await phiddle.block("before", "0").locator(".name").click();
  await expect(phiddle.part("selection")).toContainText("Block 0");
  await verifyLinks(phiddle, async (opened, showPane) => {
    await expect(opened.line("%v = alloca")).toBeInViewport();
    await showPane("CFG before");
    await expect(opened.block("before", "0")).toHaveAttribute("data-lit", "selected");
  });
});

test("Share warns of a link that Firefox does not open", async ({ phiddle, page }) => {
  const makeNoise = (): string => Buffer.from(crypto.getRandomValues(new Uint8Array(600))).toString("base64");
  await phiddle.openFile("noise.ll", Array.from({ length: 1400 }, () => `; ${makeNoise()}\n`).join(""));
  await expect(phiddle.part("after")).toContainText("defines no function");
  await phiddle.part("share").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("Firefox opens no link of over 1,048,576");
});

const ROW_HEIGHT = 20;
const LINES = ["define void @f(i32 %x) {", ...Array.from({ length: 600 }, (_, index) => `  %v${index} = add i32 %x, ${index}`), "  ret void", "}"];

for (const [gesture, from, to] of [["drag", 5, 400], ["drag", 400, 5], ["shift-click", 5, 400]] as const) {
  test(`a ${gesture} from row ${from} to row ${to} copies the rows that scrolled away`, async ({ phiddle, page }) => {
    await phiddle.paste(LINES.join("\n"));
    const listing = phiddle.part("after").locator(".listing");
    const pointAt = async (line: number): Promise<void> => {
      await scrollTo(listing, (line - 4) * ROW_HEIGHT);
      // In the very middle of a character, Chromium rounds a press and the start of its drag to different carets.
      await listing.getByText(`%v${line - 1}`, { exact: true }).hover({ position: { x: 1, y: 8 } });
    };
    await expect(listing).toContainText("%v4");
    await phiddle.is("valid");
    await pointAt(from);
    await page.mouse.down();
    if (gesture === "shift-click") await page.mouse.up();
    // A browser fixes the start of a drag at the first movement.
    await listing.getByText(`%v${from}`, { exact: true }).hover();
    await pointAt(200);
    await pointAt(to);
    if (gesture === "shift-click") {
      await page.keyboard.down("Shift");
      await page.mouse.down();
    }
    await page.mouse.up();
    await page.keyboard.up("Shift");

    const expected = `${LINES.slice(5, 401).join("\n")}\n`;
    for (const line of [to, 580, 200]) {
      await pointAt(line);
      await page.evaluate(() => navigator.clipboard.writeText(""));
      await page.keyboard.press("ControlOrMeta+c");
      expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(expected);
    }
    expect(await listing.locator(".row").count()).toBeLessThan(150);
  });
}
