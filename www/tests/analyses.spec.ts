import { AxeBuilder } from "@axe-core/playwright";
import type { Locator } from "@playwright/test";
import { type Phiddle, expect, test } from "./phiddle";

async function show(phiddle: Phiddle, title: string): Promise<void> {
  await phiddle.button(/^Show an analysis/).first().click();
  await phiddle.page.getByRole("dialog").getByText(title, { exact: true }).click();
}

function members(phiddle: Phiddle, title: string, side = "before"): Locator {
  return phiddle.part(`analysis-${side}`).locator(`[data-set="${title}"] button`);
}

async function select(phiddle: Phiddle, block: string): Promise<void> {
  await phiddle.block("before", block).locator(".name").click();
}

test.beforeEach(async ({ phiddle }) => {
  await phiddle.button("Graph").click();
});

test("selecting a block shows its dominators, post-dominators, frontier and loop", async ({ phiddle }) => {
  const tag = (block: string) => phiddle.block("after", block).locator(".tag");
  await expect(phiddle.part("analysis-before")).toHaveCount(0);
  await show(phiddle, "Dominators");
  await select(phiddle, "step");
  await expect(members(phiddle, "dominated by")).toHaveText(["entry", "loop"]);
  await expect(tag("entry")).toHaveText("dominator");

  await show(phiddle, "Post-dominators");
  await expect(members(phiddle, "post-dominated by")).toHaveText(["loop", "done"]);
  await show(phiddle, "Dominance frontiers");
  await expect(tag("loop")).toHaveText("frontier");
  await show(phiddle, "Loops");
  await expect(members(phiddle, "exits")).toHaveText(["done"]);
  await expect(tag("step")).toHaveText("latch");

  await members(phiddle, "exits").click();
  await expect(phiddle.part("selection")).toContainText("done");
  await show(phiddle, "No analysis");
  await expect(phiddle.part("cfg-before").locator(".set")).toHaveCount(0);
});

test("the dominator tree takes the graph's place", async ({ phiddle }) => {
  await phiddle.example("A state machine");
  await show(phiddle, "Dominator tree");
  const graph = phiddle.part("cfg-before");
  await expect(graph.locator(".edge")).toHaveCount(6);
  await expect(graph.locator(".block")).toHaveCount(7);
  await expect(graph.locator(".edge.back, .line")).toHaveCount(0);
});

test("def-use edges follow the step and the selection", async ({ phiddle }) => {
  await show(phiddle, "Def-use edges");
  await expect(phiddle.part("cfg-before").locator(".link")).toHaveCount(12);
  await expect(phiddle.part("cfg-after").locator(".link")).toHaveCount(13);
  await phiddle.block("before", "done").getByText("%one", { exact: true }).first().click();
  await expect(members(phiddle, "used by")).toHaveText(["store"]);
  await expect(members(phiddle, "used by", "after")).toHaveText(["%one.zext"]);
  await expect(phiddle.part("cfg-before").locator(".link")).toHaveCount(2);
});

test("liveness is stepped with nothing moving, and a link opens at the same round", async ({ phiddle, page }) => {
  await show(phiddle, "Liveness");
  const legend = phiddle.part("analysis-before");
  await expect(legend).toContainText("fixed point");
  await select(phiddle, "step");
  const place = await phiddle.block("before", "done").boundingBox();
  await legend.getByRole("button", { name: "To the start" }).click();
  await expect(members(phiddle, "live in")).toHaveCount(0);
  await legend.getByRole("button", { name: "Next round" }).click();
  await expect(members(phiddle, "live in")).toHaveText(["%a", "%b"]);
  await page.keyboard.press(".");
  await expect(legend.locator(".new")).toHaveText(["%coprime", "%coprime"]);
  expect(await phiddle.block("before", "done").boundingBox()).toEqual(place);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  }

  const link = await phiddle.share();
  await page.goto("about:blank");
  await page.goto(link);
  await expect(legend).toContainText("Round 2 of 3");
  await expect(phiddle.part("cfg-before").locator(".news")).toHaveCount(2);
});

test("sccp hopes for a constant, and gives it up a round later", async ({ phiddle, page }) => {
  await phiddle.example("Constants, round by round");
  const beliefs = phiddle.block("before", "loop").locator(".belief");
  await expect(beliefs).toHaveText(["unseen", "unseen", "unseen"]);
  await page.keyboard.press(".");
  await expect(beliefs).toHaveText(["= 0", "= 1", "= true"]);
  await expect(phiddle.block("before", "done").locator(".tag")).toHaveText("not reached");
  await page.keyboard.press(".");
  await expect(beliefs).toHaveText(["varies", "= 1", "= true"]);
  await phiddle.button("To the fixed point").first().click();
  await expect(phiddle.block("before", "never").locator(".tag")).toHaveText("never runs");
});
