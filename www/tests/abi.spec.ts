import { expect, test } from "./phiddle";

test("an ABI marks its violations in every pane, at every step", async ({ phiddle, page }) => {
  await phiddle.paste(`define i32 @_start(i32 %x) {
  %bit = trunc i32 %x to i1
  %sum = add i1 %bit, true
  %wide = zext i1 %sum to i32
  %more = add nsw i32 %wide, 1
  ret i32 %more
}`);
  await page.getByLabel("ABI", { exact: true }).selectOption("pnacl");
  await expect(phiddle.part("violations")).toHaveText(["2", "1", "1"]);
  await expect(phiddle.part("editor").locator(".cm-lintRange-error").first()).toBeVisible();
  await expect(phiddle.part("cfg-before").locator(".line.faulty")).toHaveCount(2);
  await expect(phiddle.part("cfg-after").locator(".line.faulty")).toHaveText([/add nsw/]);
  await expect(phiddle.part("after").locator(".violates")).toHaveAttribute("title", /no nsw.*strip-attributes/);

  await page.getByTitle("Show what invert-branches did").click();
  await expect(phiddle.part("before").locator(".violates")).toHaveText([/add nsw/]);
  await expect(phiddle.part("cfg-before").locator(".line.faulty")).toHaveCount(1);
  await page.getByLabel("ABI", { exact: true }).selectOption("none");
  await expect(phiddle.part("violations")).toHaveCount(0);
  await expect(page.locator(".violates, .line.faulty")).toHaveCount(0);
});

test("lowering a C program takes its violations to zero", async ({ phiddle }) => {
  await phiddle.example("Lowering C to PNaCl");
  await expect(phiddle.part("violations").first()).toHaveText(/^[1-9]\d$/);
  await expect(phiddle.part("violations").last()).toHaveText("0");
  await expect(phiddle.part("after")).toContainText("inttoptr");
  await expect(phiddle.part("after").locator(".violates")).toHaveCount(0);
  await phiddle.button("Graph").click();
  await expect(phiddle.part("cfg-before").locator(".line.faulty").first()).toBeAttached();
  await expect(phiddle.part("cfg-after").locator(".line.faulty")).toHaveCount(0);
});

test("types show their layout, and become a C header", async ({ phiddle, page }) => {
  await phiddle.paste("%struct.point = type { i8, i16, i32 }");
  await expect(phiddle.part("function")).toContainText("No function");
  await phiddle.line("%struct.point = type").getByText("%struct.point").first().hover();
  await expect(page.locator(".cm-hover")).toContainText("It takes 8 bytes, aligned to 4, with 1 byte of padding");
  await expect(page.locator(".cm-hover pre")).toContainText(/1 +1 +padding/);
  const header = await phiddle.download("Export the IR before", "Save a C header");
  expect(header.toString()).toContain("IR_ASSERT(offsetof(struct point, f2) == 4);");
});

test("Thorin's constants are broken out of order, and valid in order", async ({ phiddle, page }) => {
  await phiddle.example("Constants out of order");
  await phiddle.is("invalid");
  await expect(phiddle.part("problems")).toContainText("definition of %row does not dominate this use");
  await phiddle.example("Constants in order");
  await phiddle.is("valid");
  await phiddle.line("%second =").getByText("getelementptr").hover();
  await expect(page.locator(".cm-hover")).toContainText("Its offset in bytes is 1,");
});
