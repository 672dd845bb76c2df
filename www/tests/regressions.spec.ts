import { expect, test } from "./phiddle";

const CHAIN = `define i8 @f(i8 %x) {
  %first = add i8 %x, 1
  %second = mul i8 %first, 2
  ret i8 %second
}`;

test("the editor's marks follow the selection and the errors", async ({ phiddle, page }) => {
  await phiddle.paste(CHAIN);
  await phiddle.is("valid");
  for (const name of ["%first", "%second"]) {
    await phiddle.line(`${name} =`).getByText(name).first().click();
    await expect(phiddle.part("editor").locator(".cm-definition")).toHaveText([name]);
  }
  await phiddle.typeAfter("%second =", " %first = add i8 1, 1");
  await expect(phiddle.part("editor").locator(".cm-related")).toHaveCount(1);
  await page.keyboard.press("Home");
  await page.keyboard.press("Shift+End");
  // The fixture fails the test if typing over the selection breaks the security policy.
  await page.keyboard.type("%second = add i8 2, 2");
  await phiddle.is("valid");
  await expect(phiddle.part("editor").locator(".cm-related")).toHaveCount(0);
});

test("a breakpoint is set on the line that was clicked", async ({ phiddle }) => {
  await phiddle.paste(CHAIN);
  await phiddle.is("valid");
  await phiddle.button("Run").click();
  await expect(phiddle.part("run-before")).toContainText("Returned");
  const breakpoints = phiddle.part("editor").locator('[data-run~="stops"]');
  await phiddle.line("%second =").getByText("%first").click();
  await expect(phiddle.part("editor").locator(".cm-definition")).toHaveText(["%first"]);
  await phiddle.button("Set breakpoint").click();
  await expect(breakpoints).toHaveText([/%second = mul/]);
  const lineNumbers = phiddle.part("editor").locator(".cm-lineNumbers");
  await lineNumbers.getByText("3", { exact: true }).click();
  await expect(breakpoints).toHaveCount(0);
  await lineNumbers.getByText("2", { exact: true }).click();
  await expect(breakpoints).toHaveText([/%first = add/]);
});

test("the rename bar shows the old name, and an error only until the next edit", async ({ phiddle, page }) => {
  await phiddle.paste(CHAIN);
  await phiddle.is("valid");
  await phiddle.line("%first =").getByText("%first").click();
  await page.keyboard.press("F2");
  const field = page.getByLabel("Rename %first to");
  await field.fill("second");
  await field.press("Enter");
  await expect(page.getByText("This function already has")).toBeVisible();
  await field.fill("sum");
  await expect(page.getByText("This function already has")).toBeHidden();
  await field.press("Enter");
  await phiddle.expectText(CHAIN.replaceAll("%first", "%sum"));
});

test("a Markdown file that is not a lesson opens as its IR", async ({ phiddle }) => {
  await phiddle.openFile("report.md", ["# A report", "", "```llvm", CHAIN, "```", ""].join("\n"));
  await expect(phiddle.part("cfg-before")).toContainText("%second");
  await phiddle.is("valid");
});

test("the QR code fills the screen", async ({ phiddle, page }) => {
  await phiddle.part("share").click();
  await phiddle.button("QR code").click();
  await page.locator(".qr").click();
  await expect.poll(async () => (await page.locator(".qr").boundingBox())?.height).toBe(page.viewportSize()?.height);
});

test("a diff and both graphs are exported", async ({ phiddle }) => {
  const diff = await phiddle.download("Export the IR after", "Save the diff as text");
  expect(diff.toString()).toMatch(/^--- before\n\+\+\+ after\n@@/);
  const svg = await phiddle.download("Export the graph after", "Save before and after as SVG");
  expect(svg.toString()).toMatch(/>Before<.*>After</s);
});

test("a graph that is too large for a legible PNG is refused", async ({ phiddle, page }) => {
  const blocks = Array.from({ length: 800 }, (_, index) => `b${index}:\n  br label %b${index + 1}\n`);
  await phiddle.paste(`define void @f() {\n${blocks.join("")}b800:\n  ret void\n}`);
  await expect(page.getByText("801 blocks").first()).toBeVisible();
  await phiddle.button("Export the graph before").click();
  await phiddle.button("Save as PNG").click();
  await expect(phiddle.part("notice")).toContainText("too large for a PNG");
});
