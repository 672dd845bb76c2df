import { expect, test } from "./phiddle";

test("the page opens on a live example, with changes marked", async ({ phiddle }) => {
  await expect(phiddle.part("after").locator(".row.added")).toContainText("zext i1 %one");
  await expect(phiddle.part("after").locator(".row.changed .word").first()).toHaveText("eq");
  await expect(phiddle.block("after", "loop")).toContainText("changed");
  await expect(phiddle.part("cfg-before").locator(".block")).toHaveCount(4);
  await expect(phiddle.part("remarks")).toContainText("invert-branches");
});

test("one selection lights every pane, and a remark leads to its instruction", async ({ phiddle }) => {
  await phiddle.part("after").getByText("%rest", { exact: true }).first().click();
  await expect(phiddle.part("editor").locator(".cm-definition")).toHaveText("%rest");
  await expect(phiddle.part("editor").locator(".cm-use")).toHaveText("%rest");
  for (const graph of ["cfg-before", "cfg-after"]) {
    await expect(phiddle.part(graph).locator(".line[data-lit=selected]")).toContainText("urem");
  }
  await phiddle.part("remarks").getByRole("button", { name: "promote-i1" }).first().click();
  await expect(phiddle.part("after").locator(".row[data-lit=selected]")).toContainText("store i8");
  await expect(phiddle.part("after").locator(".row[data-lit=kin]")).toContainText("zext");
});

test("keys step through the pipeline, and the selected block keeps its place", async ({ phiddle, page }) => {
  const done = phiddle.block("after", "done");
  await done.locator(".name").click();
  await expect(done).toHaveAttribute("data-lit", "selected");
  const place = await done.locator(".name").boundingBox();

  await page.keyboard.press("]");
  await expect(phiddle.part("after")).toContainText("icmp ne i32 %b");
  await page.keyboard.press("]");
  await expect(phiddle.part("after")).toContainText("icmp eq i32 %b");
  await expect(phiddle.part("editor")).toBeHidden();
  await expect(phiddle.part("before").locator(".listing")).toContainText("icmp ne i32 %b");
  const now = await done.locator(".name").boundingBox();
  expect(now?.x).toBeCloseTo(place?.x ?? NaN, 0);
  expect(now?.y).toBeCloseTo(place?.y ?? NaN, 0);
});

test("passes are switched off, reordered, typed as for opt, and adopted", async ({ phiddle, page }) => {
  const steps = page.locator(".step .name");
  await phiddle.button("Options for promote-i1").click();
  await phiddle.button("Switch off").click();
  await expect(phiddle.part("after")).not.toContainText("store i8");
  await phiddle.button("Options for promote-i1").click();
  await phiddle.button("Move later").click();
  await expect(steps).toHaveText(["input", "invert-branches", "promote-i1"]);

  await phiddle.part("add-pass").click();
  const pipeline = page.getByLabel("The whole pipeline");
  await pipeline.fill("-passes=promote-i2");
  await pipeline.press("Enter");
  await expect(page.getByRole("alert")).toContainText("promote-i1");
  await pipeline.fill("-passes=dce,invert-branches");
  await pipeline.press("Enter");
  await expect(steps).toHaveText(["input", "dce", "invert-branches", "promote-i1"]);
  await expect(page.locator(".chip.off .name")).toHaveText("promote-i1");
  await pipeline.fill("-passes='function(promote-i1)'");
  await pipeline.press("Enter");
  await expect(steps).toHaveText(["input", "promote-i1"]);
  await expect(page.locator(".chip.off")).toHaveCount(0);
  await page.keyboard.press("Escape");

  await phiddle.button("Options for promote-i1").click();
  await phiddle.button("Use its output as the input").click();
  await expect(phiddle.part("editor")).toContainText("store i8");
  await expect(steps).toHaveText(["input"]);
});

test("a log that opt-22 printed opens as a pipeline", async ({ phiddle, page }) => {
  await phiddle.example("A log of LLVM");
  await expect(phiddle.part("status")).toHaveText("Pass log");
  await page.getByRole("button", { name: "SROA" }).click();
  await expect(phiddle.part("before").locator(".row.removed").first()).toContainText("alloca");
  await expect(phiddle.part("after").locator(".row.added").first()).toContainText("phi");
  await page.keyboard.press("]");
  await page.keyboard.press("]");
  await expect(page.locator("[aria-current=step]")).toContainText("SimplifyCFG");
  await phiddle.button("Graph").click();
  await expect(phiddle.part("cfg-before").locator(".block.removed").first()).toBeAttached();
  await page.keyboard.press("]");
  await page.keyboard.press("]");
  await expect(page.locator("[aria-current=step]")).toContainText("LCSSA");
});

test("copying a listing gives what is folded away", async ({ phiddle, page }) => {
  await phiddle.example("The likely path");
  await expect(phiddle.part("after")).toContainText("@search");
  await phiddle.button("Export the IR after").click();
  await phiddle.button("Copy the function").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("ptr %slot, align 4");

  await page.evaluate(() => navigator.clipboard.writeText(""));
  await phiddle.part("after").locator(".row", { hasText: "%slot = " }).click();
  await phiddle.part("after").locator(".row", { hasText: "%differs = " }).click({ modifiers: ["Shift"] });
  await phiddle.is("valid");
  await page.keyboard.press("ControlOrMeta+c");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("ptr %slot, align 4\n");
});

test("graphs pan together, zoom out to names, and follow edges by key", async ({ phiddle, page }) => {
  const [left, right] = [await phiddle.camera("before"), await phiddle.camera("after")];
  await phiddle.part("cfg-before").hover({ position: { x: 10, y: 10 } });
  await page.mouse.down();
  await phiddle.part("cfg-before").hover({ position: { x: 60, y: 10 } });
  await page.mouse.up();
  await expect.poll(async () => (await phiddle.camera("before")).x).toBeCloseTo(left.x + 50, 0);
  expect((await phiddle.camera("after")).x).toBeCloseTo(right.x + 50, 0);

  await page.keyboard.press("ArrowDown");
  await expect(phiddle.block("after", "entry")).toHaveAttribute("data-lit", "selected");
  await page.keyboard.press("ArrowDown");
  await expect(phiddle.block("after", "loop")).toHaveAttribute("data-lit", "selected");

  for (let presses = 0; presses < 5; presses++) await page.keyboard.press("-");
  await expect(phiddle.part("cfg-before").locator(".title")).toHaveText([/entry/, /loop/, /step/, /done/]);
  await page.keyboard.press("0");
  await expect(phiddle.part("cfg-before")).toContainText("urem");
});

test("graphs and IR are exported", async ({ phiddle, context }) => {
  const svg = (await phiddle.download("Export the graph after", "Save as SVG")).toString();
  const parse = (text: string) => new DOMParser().parseFromString(text, "image/svg+xml").querySelectorAll(".block").length;
  // In the page itself, the policy would refuse the file's styles.
  const blank = await context.newPage();
  expect(await blank.evaluate(parse, svg)).toBe(4);
  await blank.close();
  expect(svg).not.toContain("var(--");
  const png = await phiddle.download("Export the graph after", "Save as PNG");
  expect(png.readUInt32BE(16)).toBe(2 * Number(/width="(\d+)"/.exec(svg)?.[1]));
  expect((await phiddle.download("Export the graph before", "Save as DOT")).toString()).toContain('digraph "gcd"');
  expect((await phiddle.download("Export the IR after", "Save the module as .ll")).toString()).toContain("store i8");
});

test("of 2,000 blocks only those in sight are drawn, and the small map leads to the rest", async ({ phiddle }) => {
  const blocks = Array.from({ length: 1999 }, (_, at) => `b${at}:\n  br i1 %c, label %b${at + 1}, label %b1999\n`);
  await phiddle.openFile("ladder.ll", `define void @f(i1 %c) {\n${blocks.join("")}b1999:\n  ret void\n}\n`);
  await expect(phiddle.block("after", "b0")).toBeVisible();
  expect(await phiddle.part("cfg-after").locator(".block").count()).toBeLessThan(100);
  await phiddle.part("cfg-after").locator(".overview").click();
  await expect(phiddle.block("after", "b0")).not.toBeAttached();
  await expect(phiddle.part("cfg-after").locator(".wire").first()).toBeAttached();
});
