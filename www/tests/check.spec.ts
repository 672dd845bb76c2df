import AxeBuilder from "@axe-core/playwright";
import { Phiddle, expect, test } from "./phiddle";

const DOUBLING = `declare void @note(i8)

define i8 @twice(i8 %x) {
  call void @note(i8 %x)
  %same = add i8 %x, 0
  %result = mul i8 %same, 2
  ret i8 %result
}
`;

const TWO_USES = `define i8 @src(i8 %x) {
  %result = mul i8 %x, 2
  ret i8 %result
}

define i8 @tgt(i8 %x) {
  %result = add i8 %x, %x
  ret i8 %result
}
`;

/** Far more than the solver can do in its time. */
const HARD = `define i64 @src(i64 %x, i64 %y) {
  %quotient = udiv i64 %x, %y
  %whole = mul i64 %quotient, %y
  %rest = sub i64 %x, %whole
  %result = udiv i64 %rest, %y
  ret i64 %result
}

define i64 @tgt(i64 %x, i64 %y) {
  ret i64 0
}
`;

const verdict = (phiddle: Phiddle) => phiddle.part("verdict").getByTestId("badge");
const badges = (phiddle: Phiddle) => phiddle.page.getByRole("navigation", { name: "Pipeline" }).getByTestId("badge");

test("After is edited into a wrong rewrite, and its counterexample is run", async ({ phiddle, page }) => {
  await phiddle.paste(DOUBLING);
  await phiddle.pick("add-pass", "instsimplify");
  await expect(badges(phiddle)).toHaveText(["proved"]);
  await phiddle.button("Edit after").click();
  await expect(phiddle.line("@src")).toBeVisible();
  await expect(badges(phiddle)).toHaveText(["proved", "proved"]);

  await phiddle.typeAfter("mul i8 %x, 2", "0");
  await expect(phiddle.part("after")).toContainText("mul i8 %x, 20");
  await expect(verdict(phiddle)).toHaveText("wrong");
  await expect(badges(phiddle)).toHaveText(["proved", "wrong"]);
  await expect(phiddle.part("verdict")).toContainText("With i8 %x = 1, the source returns i8 2, but the target returns i8 20.");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  await phiddle.button("Run the counterexample").click();
  await expect(page.getByRole("checkbox", { name: "Stubs" })).toBeChecked();
  await expect(phiddle.part("run-before")).toContainText("Returned i8 2");
  await expect(phiddle.part("run-after")).toContainText("Returned i8 20");

  const link = await phiddle.share();
  await page.goto("about:blank");
  await page.goto(link);
  await expect(phiddle.part("run-after")).toContainText("Returned i8 20");
  await expect(badges(phiddle)).toHaveText(["proved", "wrong"]);
});

test("inputs may be undef until that is disabled, which a link keeps", async ({ phiddle, page }) => {
  const disable = page.getByRole("checkbox", { name: "Disable undef inputs" });
  await phiddle.paste(TWO_USES);
  await expect(verdict(phiddle)).toHaveText("unknown");
  await expect(phiddle.part("verdict")).toContainText("i8 %x is undef");
  await disable.check();
  await expect(verdict(phiddle)).toHaveText("proved");

  const link = await phiddle.share();
  await page.goto("about:blank");
  await page.goto(link);
  await expect(disable).toBeChecked();
  await expect(verdict(phiddle)).toHaveText("proved");
});

test("one undo takes back Edit after", async ({ phiddle, page }) => {
  const text = phiddle.part("editor").getByRole("textbox");
  const original = await text.innerText();
  await phiddle.button("Edit after").click();
  await expect(text).toBeFocused();
  await expect(badges(phiddle)).toHaveCount(3);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(badges(phiddle)).toHaveCount(2);
  await expect(text).toHaveText(original, { useInnerText: true });
});

test("the examples open as pairs, with their verdicts", async ({ phiddle }) => {
  await phiddle.example("A wrong widening");
  await expect(verdict(phiddle)).toHaveText("wrong");
  await expect(phiddle.part("after")).toContainText("zext i1 %a to i32");
  await phiddle.example("A rewrite, proved");
  await expect(verdict(phiddle)).toHaveText("proved");
  await phiddle.example("A wrong negation");
  await expect(verdict(phiddle)).toHaveText("wrong");

  await phiddle.typeAfter("fcmp oge", " oops");
  await expect(phiddle.part("verdict")).toContainText("once the errors are fixed");
  await expect(badges(phiddle)).toHaveCount(0);
  await expect(phiddle.part("after")).toContainText("their last result");
});

test("a check that is out of date gives way", async ({ phiddle, page }) => {
  await phiddle.paste(HARD);
  await expect(verdict(phiddle)).toHaveText("checking");
  await expect.poll(() => page.workers().length).toBe(2);
  await phiddle.typeAfter("ret i64 0", "1");
  await expect(phiddle.part("after")).toContainText("ret i64 1");
  await expect(verdict(phiddle)).toHaveText("wrong");
  await expect.poll(() => page.workers().length).toBe(2);
});
