/** Prediction questions, and lessons that are built from the views on screen. */
import type { Locator } from "@playwright/test";
import { type Phiddle, expect, test } from "./phiddle";

async function openQuestion(phiddle: Phiddle, title: string, functionName: string): Promise<void> {
  await phiddle.button("Lessons").click();
  await phiddle.page.getByRole("dialog").getByRole("button", { name: title }).click();
  await phiddle.button("Step 4").click();
  await expect(phiddle.line(functionName)).toBeVisible();
  await phiddle.waitUntilOpened();
}

function findCandidate(phiddle: Phiddle, text: string): Locator {
  return phiddle.part("lesson").locator(".question li", { has: phiddle.page.getByRole("button", { name: text }) });
}

async function expectState(phiddle: Phiddle, text: string, state: string): Promise<void> {
  await expect(findCandidate(phiddle, text)).toHaveAttribute("data-state", state);
}

test("picks from the graph, the editor and the panel survive a reload and a link", async ({ phiddle, page }) => {
  await openQuestion(phiddle, "Dominance", "@search");
  await phiddle.block("before", "body").click();
  await expectState(phiddle, "%body", "picked");
  await expect(phiddle.block("before", "body")).toHaveAttribute("data-pick", "picked");
  await phiddle.line("%next = add").click();
  await expectState(phiddle, "%latch", "picked");
  await expect(phiddle.line("latch:")).toHaveClass(/picked/);
  await findCandidate(phiddle, "%done").getByRole("button").press("Space");
  await expect(phiddle.part("grade")).toHaveText("3 picked");
  await expect(phiddle.part("cfg-before")).not.toContainText("idom");

  await page.reload();
  await expect(phiddle.part("grade")).toHaveText("3 picked");
  await phiddle.button("Check my prediction").click();
  await expectState(phiddle, "%body", "right");
  await expectState(phiddle, "%found", "missed");
  await expect(findCandidate(phiddle, "%done")).toContainText("%entry -> %test -> %done");
  await expect(phiddle.part("cfg-before")).toContainText("idom");

  const link = await phiddle.share();
  await page.goto("about:blank");
  await page.goto(link);
  await expectState(phiddle, "%done", "wrong");
});

test("the passes run only after the prediction, and a right one solves the step", async ({ phiddle }) => {
  await openQuestion(phiddle, "Cleaning up", "@leftovers");
  await expect(phiddle.part("after")).toBeHidden();
  await phiddle.button("Check my prediction").click();
  await expect(phiddle.part("grade")).toHaveText("Not yet: 3 wrong or missed");
  await expect(phiddle.part("after")).toBeVisible();

  await phiddle.button("Try again").click();
  await expect(phiddle.part("grade")).toHaveText("0 picked");
  await phiddle.waitUntilOpened();
  await expect(phiddle.part("after")).toBeHidden();
  for (const name of ["%square =", "%cube =", "%loaded ="]) await findCandidate(phiddle, name).getByRole("button").click();
  await phiddle.button("Check my prediction").click();
  await expect(phiddle.part("grade")).toHaveText("Solved");
  await expect(phiddle.button("Step 4, solved")).toBeVisible();
});

test("a teacher adds the view on screen as a step", async ({ phiddle, page }) => {
  await phiddle.paste("define i8 @f(i8 %x) {\nentry:\n  br label %done\ndone:\n  ret i8 %x\n}\n");
  await phiddle.button("Lessons").click();
  await phiddle.button("Write an exercise…").click();
  const goals = page.getByLabel("Goals, one on each line");
  await goals.fill("predict live-in %done");
  await phiddle.button("Add this view as a step").click();
  await expect(page.getByLabel("Notes, in Markdown")).toHaveValue(/## Step 2/);
  await expect(goals).toHaveValue("");
  await goals.fill("refines");
  await phiddle.button("Make the exercise").click();
  await expect(phiddle.part("lesson")).toContainText("Which values are live on entry to %done?");
  await phiddle.waitUntilOpened();
  await phiddle.button("Next").click();
  await expect(phiddle.button("Check my answer")).toBeVisible();
});
