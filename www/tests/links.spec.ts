import { Phiddle, expect, test } from "./phiddle";

test("a mistake is typed and mended, and the work travels by link", async ({ phiddle, page, browser }) => {
  await phiddle.example("One-bit values");
  await phiddle.button("Options for promote-i1").click();
  await phiddle.button("Remove").click();

  await phiddle.typeAfter("%new = add", "x");
  await phiddle.is("invalid");
  await expect(phiddle.part("problems")).toContainText("%pressedx");
  await expect(phiddle.part("editor").locator(".cm-lintRange-error")).toHaveText("%pressedx");
  await page.keyboard.press("Backspace");
  await page.keyboard.type(" ; mended é");
  await phiddle.is("valid");

  await phiddle.pick("add-pass", "promote");
  await phiddle.pick("add-pass", "invert");
  await expect(phiddle.part("after")).toContainText("load i8");
  const link = await phiddle.share();

  const context = await browser.newContext();
  const friend = new Phiddle(await context.newPage());
  await friend.page.goto(link);
  await friend.is("valid");
  await expect(friend.part("editor")).toContainText("%pressed ; mended é");
  await expect(friend.page.locator(".step .name")).toHaveText(["input", "promote-i1", "invert-branches"]);
  await expect(friend.part("after")).toContainText("load i8");
  await expect(friend.part("cfg-after").locator(".block")).toHaveCount(3);
  await context.close();
});

test("the document survives a reload, and a link", async ({ phiddle, page }) => {
  const link = await phiddle.share();
  await phiddle.typeAfter("entry:", " ; mine");
  await page.reload();
  await expect(phiddle.part("editor")).toContainText("; mine");

  await page.goto(link);
  await expect(phiddle.part("editor")).not.toContainText("; mine");
  await phiddle.button("Back to my document").click();
  await expect(phiddle.part("editor")).toContainText("; mine");
});

test("a damaged link says so, and the page still works", async ({ phiddle, page }) => {
  const link = await phiddle.share();
  await page.goto("about:blank");
  await page.goto(link.slice(0, -20));
  await expect(phiddle.part("notice")).toContainText("damaged");
  await expect(phiddle.part("after")).toContainText("@gcd");
});

test("markup in the text stays text", async ({ phiddle, page }) => {
  const name = "<img src=x onerror=alert(1)>";
  await phiddle.paste(`define void @"${name}"() {\n"${name}":\n  ret void\n}\n`);
  await expect(phiddle.part("after")).toContainText(name);
  await expect(phiddle.part("cfg-after")).toContainText(name);
  await expect(page.locator("img[onerror]")).toHaveCount(0);
});

test("a worker that dies is replaced, and the text is kept", async ({ phiddle, page }) => {
  await phiddle.typeAfter("entry:", " ; kept");
  await phiddle.is("valid");
  const core = await phiddle.whole();
  const replaced = core.waitForEvent("close");
  await core.evaluate(() => {
    self.onmessage = () => {
      throw new Error("a trap");
    };
  });
  await page.keyboard.type("\nnonsense");
  await replaced;
  await expect(phiddle.part("problems")).toContainText("nonsense");
  await expect(phiddle.part("editor")).toContainText("; kept");
});
