import { Phiddle, expect, test } from "./phiddle";
import { readStoredTexts } from "./storage";

test("a link that fits has a QR code, and a long one offers a file", async ({ phiddle, page }) => {
  await phiddle.part("share").click();
  await phiddle.button("QR code").click();
  // The corner of the first finder pattern, inside the quiet zone.
  await expect(page.locator(".qr path")).toHaveAttribute("d", /^M4 4h1v1h-1zM5 4/);
  await expect(phiddle.button("Save as a file")).toBeHidden();
  await page.keyboard.press("Escape");

  const globals = Array.from({ length: 2000 }, (_, n) => `@g${n} = global i32 ${Math.imul(n, 0x9e3779b1)}\n`);
  await phiddle.openFile("long.ll", `${globals.join("")}define void @long() {\n  ret void\n}\n`);
  await expect(phiddle.part("function")).toHaveText("@long");
  await phiddle.part("share").click();
  await phiddle.button("QR code").click();
  await expect(page.getByRole("alert")).toContainText("too long for a QR code");
  await expect(phiddle.button("Save as a file")).toBeVisible();
});

test("a link restores the selection, and can hold one function alone", async ({ phiddle, page, context }) => {
  const text = "define i8 @first() {\n  ret i8 1\n}\ndefine i8 @second() {\n  %got = call i8 @first()\n  ret i8 %got\n}\n";
  await phiddle.paste(text);
  await phiddle.typeAfter("ret i8 %got", "");
  await expect(phiddle.part("function")).toHaveText("@second");
  await expect(phiddle.part("selection")).toContainText("%got");
  const friend = new Phiddle(await context.newPage());
  const whole = await phiddle.share();
  await friend.page.goto(whole);
  await expect(friend.part("selection")).toContainText("%got");

  await phiddle.part("share").click();
  await page.getByLabel("Only the function on screen").check();
  await expect(phiddle.part("link")).not.toHaveValue(whole);
  await friend.page.goto(await phiddle.part("link").inputValue());
  await expect(friend.part("editor")).toContainText("declare i8 @first");
  expect(page.url()).toBe(whole);
});

for (const isReadOnly of [false, true]) {
  const name = `an embedded view that is ${isReadOnly ? "read-only" : "editable"} leaves the documents alone`;
  test(name, async ({ phiddle, page, context, site }) => {
    await phiddle.typeAfter("entry:", " ; mine");
    await phiddle.part("share").click();
    await phiddle.button("Embed").click();
    await page.getByLabel("Read-only").setChecked(isReadOnly);
    await expect(phiddle.part("snippet")).toHaveValue(isReadOnly ? /readonly/ : /embed#/);
    const snippet = await phiddle.part("snippet").inputValue();
    await expect.poll(() => readStoredTexts(page)).toHaveLength(1);
    await page.close();

    const blog = await context.newPage();
    await blog.route(`${site}blog`, (route) => route.fulfill({ contentType: "text/html", body: snippet }));
    await blog.goto(`${site}blog`);
    const stored = async () => [await blog.evaluate(() => Object.entries(localStorage).sort()), await readStoredTexts(blog)];
    const frame = blog.frameLocator("iframe");
    await expect(frame.getByTestId("status")).toHaveAttribute("data-state", "valid");
    await expect(frame.getByRole("button", { name: "Examples" })).toBeHidden();
    const before = await stored();
    await frame.locator(".cm-line", { hasText: "; mine" }).click();
    await blog.keyboard.press("End");
    await blog.keyboard.type("_theirs");
    await expect(frame.locator(".cm-line", { hasText: "; mine" })).toHaveText(isReadOnly ? /mine$/ : /mine_theirs$/);

    await expect(frame.getByText("Read-only", { exact: true })).toBeVisible({ visible: isReadOnly });

    const opened = context.waitForEvent("page");
    await frame.getByRole("button", { name: "Open in Phiddle" }).click();
    const full = new Phiddle(await opened);
    await expect(full.part("editor")).toContainText(isReadOnly ? "; mine" : "; mine_theirs");
    await expect(full.button("Examples")).toBeVisible();
    await blog.reload();
    expect(await stored()).toEqual(before);
  });
}

test("an embedded view works where storage is blocked", async ({ phiddle, page, site }) => {
  await page.addInitScript(() => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Access is denied", "SecurityError");
      },
    });
  });
  await page.goto(`${site}?embed`);
  await phiddle.typeAfter("entry:", "\nstray");
  await page.evaluate(() => dispatchEvent(new Event("pagehide")));
  await expect(phiddle.part("problems")).toContainText("stray");
  await expect(phiddle.part("notice")).toBeHidden();
});

test("a read-only embedded view takes no file and no click on an edge, and says why", async ({ phiddle, page, site }) => {
  await page.goto(`${site}?embed&readonly`);
  await phiddle.is("valid");
  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["; dropped"], "dropped.ll"));
    dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
  });
  await expect(phiddle.part("toast")).toContainText("read-only");
  await phiddle.part("toast").getByRole("button", { name: "Dismiss" }).click();
  await phiddle.part("cfg-before").locator(".choice").first().click({ force: true });
  await expect(phiddle.part("toast")).toContainText("read-only");
  await expect(phiddle.part("editor")).toContainText("@gcd");
  await expect(phiddle.part("editor")).not.toContainText("2000");
});

test("a refused copy is reported", async ({ phiddle, page }) => {
  await page.evaluate(() => {
    navigator.clipboard.writeText = () => Promise.reject(new DOMException("Denied", "NotAllowedError"));
  });
  await phiddle.part("share").click();
  await expect(page.getByRole("alert")).toContainText("did not allow copying");
});
