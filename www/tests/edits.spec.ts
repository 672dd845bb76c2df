/** An edit that the page makes is announced, can be undone from any pane, and moves nothing. */
import { expect, test } from "./phiddle";

const MODULE = `define void @first() {
  ret void
}
define i8 @second(i1 %p, i1 %q) {
entry:
  br i1 %p, label %left, label %right, !prof !{!"branch_weights", i32 70, i32 30}
left:
  br i1 %q, label %right, label %exit
right:
  ret i8 1
exit:
  ret i8 2
}`;

test.beforeEach(async ({ phiddle, page }) => {
  await phiddle.paste(MODULE);
  await page.keyboard.press("ControlOrMeta+Home");
  await expect(phiddle.part("function")).toHaveText("@first");
  await phiddle.pick("function", "second");
  await phiddle.is("valid");
});

test("a click on an edge says that it replaced the weights, and Ctrl+Z on the graph restores them", async ({ phiddle, page }) => {
  const camera = await phiddle.camera("before");
  await phiddle.part("cfg-before").locator(".edge[data-from=b0] .choice").last().click({ force: true });
  await expect(phiddle.part("toast")).toContainText("Replaced the branch's !prof weights");
  await expect(phiddle.line("br i1 %p")).toContainText("2000");
  await phiddle.is("valid");
  await expect(phiddle.part("function")).toHaveText("@second");
  expect(await phiddle.camera("before")).toEqual(camera);

  await page.keyboard.press("ControlOrMeta+z");
  await phiddle.expectText(MODULE);
  await phiddle.is("valid");
  await expect(phiddle.part("function")).toHaveText("@second");
  await page.keyboard.press("ControlOrMeta+Shift+z");
  await expect(phiddle.line("br i1 %p")).toContainText("2000");
  await phiddle.button("Undo").click();
  await phiddle.expectText(MODULE);
});

test("a second p changes the same branch", async ({ phiddle, page }) => {
  await phiddle.block("before", "left").locator(".name").click();
  await expect(phiddle.part("selection")).toContainText("left");
  const weights = [];
  for (let count = 0; count < 2; count++) {
    const before = await phiddle.line("br i1 %q").innerText();
    await page.keyboard.press("p");
    await expect(phiddle.line("br i1 %q")).not.toHaveText(before);
    await phiddle.is("valid");
    weights.push(/i32.*\d/.exec(await phiddle.line("br i1 %q").innerText())?.[0]);
  }
  expect(weights.sort()).toEqual(["i32 1, i32 2000", "i32 2000, i32 1"]);
  await expect(phiddle.line("br i1 %p")).toContainText("i32 70, i32 30");
  await expect(phiddle.part("selection")).toContainText("left");
});

test("a profile from a paused run is called partial", async ({ phiddle }) => {
  await phiddle.button("Run").click();
  await phiddle.button("Write profile").click();
  await expect(phiddle.part("toast")).toContainText("Wrote the run's counts");
  await phiddle.is("valid");
  await phiddle.button("Step back one instruction").first().click();
  await phiddle.button("Write profile").click();
  await expect(phiddle.part("toast")).toContainText("partial profile");
});
