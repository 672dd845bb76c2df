import { expect, test } from "./phiddle";

test("fixes are one click each, and every code is explained", async ({ phiddle }) => {
  await phiddle.example("Mistakes to fix");
  await expect(phiddle.part("status")).toHaveText("3 errors");
  await phiddle.button(/^Explain/).first().click();
  await expect(phiddle.part("explanation").locator("figcaption")).toHaveText(["Wrong", "Right"]);

  await phiddle.part("problems").locator(".fix").first().click();
  await expect(phiddle.part("editor")).toContainText("[6 x i8]");
  await expect(phiddle.part("status")).toHaveText("2 errors");
  await phiddle.is("invalid");
  await phiddle.part("problems").locator(".fix").first().click();
  await expect(phiddle.part("editor")).toContainText("%sum, %item");
  await expect(phiddle.part("status")).toHaveText("1 error");
});

test("a dominance error shows the path that skips the definition", async ({ phiddle, page }) => {
  await phiddle.example("Does not dominate");
  await phiddle.is("invalid");
  await expect(phiddle.part("cfg-before").locator(".edge.faulty")).toHaveCount(2);
  await expect(page.getByRole("region", { name: "CFG before" })).toContainText("entry → keep → join");
  await expect(phiddle.block("before", "flip")).toContainText("defined here");
});

test("a pasted fragment is completed, with its assumptions listed", async ({ phiddle }) => {
  await phiddle.paste("```llvm\ndefine i32 @twice(i32 %x) #0 {\n  %y = call i32 @helper(i32 %x), !dbg !7\n  ret i32 %y\n}\n```\n");
  await expect(phiddle.part("assumptions")).toContainText("@helper");
  await phiddle.is("valid");
  await expect(phiddle.part("status")).toHaveText("Valid with assumptions");
  await expect(phiddle.part("cfg-after")).toContainText("@helper");
});

test("a file with a byte-order mark and CRLF reads like a clean one", async ({ phiddle }) => {
  await phiddle.openFile("windows.ll", "\ufeff; café 😀\r\ndefine i32 @f(i32 %one) {\r\n\tret i32 %oen\r\n}\r\n");
  await expect(phiddle.part("editor").locator(".cm-lintRange-error")).toHaveText("%oen");
  await expect(phiddle.part("problems")).toContainText("3:10");
});

test("bitcode waits for consent to the download, and the text stays meanwhile", async ({ phiddle }) => {
  await phiddle.openFile("module.bc", Buffer.from([0x42, 0x43, 0xc0, 0xde, 0x35, 0x14, 0, 0, 5, 0, 0, 0]));
  await expect(phiddle.part("load-llvm")).toBeVisible();
  await expect(phiddle.part("function")).toHaveText("@gcd");
});

test("a dropped file replaces the text", async ({ phiddle, page }) => {
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["define void @_ZN5shape4areaEii() {\n  ret void\n}\n"], "shape.ll"));
    return transfer;
  });
  await phiddle.part("after").dispatchEvent("drop", { dataTransfer });
  await expect(phiddle.part("function")).toHaveText("shape::area(int, int)");
});

test("the editor knows values: hover, uses, definition, rename, completion", async ({ phiddle, page }) => {
  const use = phiddle.line("br i1 %more").getByText("%more");
  await use.hover();
  await expect(page.locator(".cm-hover")).toContainText("icmp ne i32 %b, 0");
  await use.click();
  await expect(phiddle.part("editor").locator(".cm-definition")).toHaveText("%more");

  await page.keyboard.press("F12");
  await expect(page.locator(".cm-lineNumbers .cm-activeLineGutter")).toHaveText("7");
  await page.keyboard.press("F2");
  await page.getByLabel(/^Rename .* to/).fill("again");
  await page.keyboard.press("Enter");
  await expect(phiddle.part("editor")).toContainText("br i1 %again");
  await phiddle.is("valid");

  await phiddle.typeAfter("%rest = urem", "\n%copy = load i8, ptr %cop");
  await expect(page.getByRole("option", { name: "%coprime" })).toBeVisible();
});

test("a hidden editor does not draw all of a new text", async ({ phiddle }) => {
  await phiddle.button("Graph").click();
  await phiddle.openFile("long.ll", `${"; a comment\n".repeat(5000)}define void @last() {\n  ret void\n}\n`);
  await expect(phiddle.part("function")).toHaveText("@last");
  expect(await phiddle.part("editor").locator(".cm-line").count()).toBeLessThan(1000);
});

test("undo does not reach the text that an example replaced, and leads back to it", async ({ phiddle, page }) => {
  await phiddle.example("One-bit values");
  await phiddle.line("@toggle").click();
  await page.keyboard.press("ControlOrMeta+z");
  await expect(phiddle.part("toast")).toContainText("nothing to undo");
  await expect(phiddle.line("@toggle")).toBeVisible();
  await phiddle.button("Go back").click();
  await expect(phiddle.part("after")).toContainText("@gcd");
});

test("a large module is searched, transformed and edited", async ({ phiddle }) => {
  const body = "  %v = load i1, ptr %p\n".concat("  store i32 0, ptr %p\n".repeat(40), "  ret i1 %v\n}\n");
  const functions = Array.from({ length: 3000 }, (_, index) => `define i1 @f${index}(ptr %p) { ; ${index}.\n${body}`);
  await phiddle.openFile("large.ll", functions.join("\n"));
  await expect(phiddle.part("function")).toHaveText("@f0");
  await phiddle.pick("function", "f2718");
  await expect(phiddle.part("after")).toContainText("@f2718");
  await phiddle.typeAfter("; 2718.", "\nstore i1 true, ptr %p");
  await expect(phiddle.part("after")).toContainText("store i8 1");
});

test("completion and search arrive when the editor gets the focus, and stay for the next document", async ({ phiddle, page }) => {
  for (const text of [undefined, "define void @f(i8 %coprime) {\n  ret void\n}"]) {
    if (text) await phiddle.paste(text);
    await phiddle.typeAfter("ret ", "\n%x = add i8 %copr");
    await expect(async () => {
      await page.keyboard.press("Control+Space");
      await expect(page.getByRole("option", { name: "%coprime" })).toBeVisible({ timeout: 2000 });
    }).toPass();
  }
  await page.keyboard.press("ControlOrMeta+f");
  await expect(page.getByRole("textbox", { name: "Find" })).toBeFocused();
});
