import { expect, test } from "./phiddle";

const INVALID = `define i32 @unrelated(i32 %x) {
  ret i32 %x
}

define i32 @square(i32 %x) {
  %unused = add i32 %x, 1
  %square = mul i32 %x, %missing
  ret i32 %square
}
`;

const WRONG_PAIR = `define i8 @src(i8 noundef %x) {
  %unused = mul i8 %x, 3
  %half = sdiv i8 %x, 2
  ret i8 %half
}

define i8 @tgt(i8 noundef %x) {
  %unused = mul i8 %x, 3
  %half = ashr i8 %x, 1
  ret i8 %half
}
`;

test("an invalid module is reduced, and one undo restores it", async ({ phiddle, page }) => {
  await phiddle.paste(INVALID);
  await phiddle.is("invalid");
  await phiddle.button(/^Problems/).click();
  await phiddle.button("Reduce").click();
  await expect.poll(() => phiddle.getText()).not.toContain("@unrelated");
  expect(await phiddle.getText()).toContain("%missing");
  await phiddle.is("invalid");

  await phiddle.part("editor").getByRole("textbox").focus();
  await page.keyboard.press("ControlOrMeta+z");
  await phiddle.expectText(INVALID);
});

test("a wrong pair is reduced, and stays wrong", async ({ phiddle }) => {
  const verdict = phiddle.part("verdict").getByTestId("badge");
  await phiddle.paste(WRONG_PAIR);
  await expect(verdict).toHaveText("wrong");
  await phiddle.button("Reduce").click();
  await expect.poll(() => phiddle.getText()).not.toContain("%unused");
  expect(await phiddle.getText()).toContain("ashr i8 %x, 1");
  await expect(verdict).toHaveText("wrong");
});

test("a run is reduced, and keeps its undefined behaviour", async ({ phiddle }) => {
  await phiddle.example("Where poison comes from");
  const run = phiddle.part("run-before");
  await expect(run).toContainText("branch on poison");
  const original = await phiddle.getText();
  await phiddle.button("Reduce").click();
  await expect.poll(async () => (await phiddle.getText()).length).toBeLessThan(original.length);
  await expect(run).toContainText("branch on poison");
  await expect(run).toContainText("add nsw");
});
