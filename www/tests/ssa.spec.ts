import { expect, test } from "./phiddle";

/** What `clang -O0` makes of `int f(int n) { int sum = 0; while (n) sum += n--; return sum; }`. */
const UNOPTIMISED = `; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @f(i32 noundef %0) #0 {
  %2 = alloca i32, align 4
  %3 = alloca i32, align 4
  store i32 %0, ptr %2, align 4
  store i32 0, ptr %3, align 4
  br label %4

4:
  %5 = load i32, ptr %2, align 4
  %6 = icmp ne i32 %5, 0
  br i1 %6, label %7, label %12

7:
  %8 = load i32, ptr %2, align 4
  %9 = add nsw i32 %8, -1
  store i32 %9, ptr %2, align 4
  %10 = load i32, ptr %3, align 4
  %11 = add nsw i32 %10, %8
  store i32 %11, ptr %3, align 4
  br label %4

12:
  %13 = load i32, ptr %3, align 4
  ret i32 %13
}

attributes #0 = { noinline nounwind optnone uwtable }
`;

test("a pasted -O0 function goes to SSA form, and a remark says why a phi is there", async ({ phiddle, page }) => {
  await phiddle.paste(UNOPTIMISED);
  await phiddle.button("Presets").click();
  await page.getByRole("button", { name: /^To SSA/ }).click();
  await expect(phiddle.part("remarks")).toContainText("the function is marked optnone");
  await expect(page.getByRole("navigation", { name: "Pipeline" })).toContainText("skipped");

  await phiddle.button("Remove optnone").click();
  await expect(phiddle.part("optnone")).toBeHidden();
  await expect(phiddle.part("after")).toContainText("%v3.0 = phi i32 [ 0, %1 ], [ %11, %7 ]");
  const why = phiddle.part("remarks").getByRole("button", { name: "%v3.0 is a phi for %3" });
  await expect(why).toContainText(
    "the store of 0 in %1 and the store of %11 in %7 meet in %4, which is on the dominance frontier of %7",
  );
  await why.click();
  await expect(phiddle.part("selection")).toContainText("%v3.0");

  await phiddle.part("editor").getByRole("textbox").focus();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(phiddle.part("optnone")).toBeVisible();
});

test("the opt command follows the pipeline, while opt has all its passes", async ({ phiddle, page }) => {
  await phiddle.example("From clang -O0 to SSA");
  await expect(phiddle.part("cfg-after")).toContainText("select");
  await phiddle.button("Presets").click();
  const command = page.getByLabel("Your pipeline, as a command for LLVM");
  await expect(command).toHaveValue(
    "opt -S -passes='mem2reg,instsimplify,sccp,simplifycfg,early-cse,loop-mssa(licm),dce'",
  );
  await page.keyboard.press("Escape");
  await phiddle.pick("add-pass", "promote-i1");
  await phiddle.button("Presets").click();
  await expect(page.getByRole("dialog").getByRole("button", { name: /^Clean up/ })).toBeVisible();
  await expect(command).toBeHidden();
});

test("the pass menu has headings, until a search narrows it", async ({ phiddle, page }) => {
  await phiddle.part("add-pass").click();
  const list = page.getByRole("listbox");
  await expect(list.locator(".group").first()).toHaveText("SSA form and clean-up");
  await page.getByRole("combobox", { name: "Search passes" }).fill("lowering");
  await expect(list.locator(".group")).toHaveCount(0);
  await expect(list.getByRole("option", { name: /^promote-i1/ })).toBeVisible();
  await expect(list.getByRole("option", { name: /^mem2reg/ })).toHaveCount(0);
});
