import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, test } from "./phiddle";

async function violations(page: Page): Promise<string[]> {
  const found = (await new AxeBuilder({ page }).analyze()).violations;
  return found.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary ?? ""}`));
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing in the ${colorScheme} theme`, async ({ phiddle, page }) => {
    await page.emulateMedia({ colorScheme });
    expect(await violations(page)).toEqual([]);
    await phiddle.part("add-pass").click();
    expect(await violations(page)).toEqual([]);
    await phiddle.example("Mistakes to fix");
    await phiddle.button(/^Explain/).first().click();
    await expect(phiddle.part("explanation")).toBeAttached();
    expect(await violations(page)).toEqual([]);
    await phiddle.example("A log of LLVM");
    await expect(phiddle.part("status")).toHaveText("Pass log");
    expect(await violations(page)).toEqual([]);
  });
}

test("panes resize and maximize, and presenting has large type", async ({ phiddle, page }) => {
  const width = async () => (await phiddle.part("after").boundingBox())?.width ?? NaN;
  const half = await width();
  await page.getByRole("separator", { name: "Between the texts" }).press("ArrowLeft");
  await expect.poll(width).toBeGreaterThan(half + 20);
  await phiddle.button("Maximize After").click();
  await expect(phiddle.part("editor")).toBeHidden();
  await expect.poll(width).toBeGreaterThan(1.8 * half);
  await phiddle.button("Large type for presenting").click();
  await expect(phiddle.part("after").locator(".listing")).toHaveCSS("font-size", "18px");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true });

  test("panes are tabs, and fingers select, pan and zoom", async ({ phiddle, page }) => {
    await expect(phiddle.part("cfg-after")).toBeHidden();
    await phiddle.button("CFG after").tap();
    await phiddle.block("after", "loop").locator(".name").tap();
    await expect(phiddle.block("after", "loop")).toHaveAttribute("data-lit", "selected");
    expect(await violations(page)).toEqual([]);

    const screen = await page.context().newCDPSession(page);
    const swipe = async (...frames: number[][]) => {
      for (const [index, xs] of frames.entries()) {
        const touchPoints = xs.map((x, id) => ({ x, y: 400, id }));
        await screen.send("Input.dispatchTouchEvent", { type: index ? "touchMove" : "touchStart", touchPoints });
      }
      await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    };
    const start = await phiddle.camera("after");
    await swipe([100], [140], [180]);
    await expect.poll(async () => (await phiddle.camera("after")).x).toBeCloseTo(start.x + 80, 0);
    await swipe([150, 250], [125, 275], [100, 300]);
    await expect.poll(async () => (await phiddle.camera("after")).scale).toBeCloseTo(2 * start.scale, 1);
  });
});
