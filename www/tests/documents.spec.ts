/** Documents: what starts one, what belongs to one, and the list of them. */
import { AxeBuilder } from "@axe-core/playwright";
import { type Phiddle, define, expect, openTab, test } from "./phiddle";
import { readStoredTexts } from "./storage";

async function pasteFunctions(phiddle: Phiddle, names: string[]): Promise<void> {
  for (const name of names) {
    await phiddle.paste(define(name));
    await expect(phiddle.part("function")).toHaveText(`@${name}`);
  }
}

const listPasses = (phiddle: Phiddle) => phiddle.page.locator(".step .name");

test("each of fifteen pasted snippets is a document after the tab is closed", async ({ phiddle, page, context, site }) => {
  const names = Array.from({ length: 15 }, (_, index) => `snippet${index}`);
  await pasteFunctions(phiddle, names);
  await page.goto("about:blank");
  const next = await openTab(context, site);
  await next.expectText(define("snippet14"));
  await next.button("Open").click();
  await expect(next.listDocuments()).toHaveText(names.toReversed().map((name) => `@${name}`));
});

test("typing over the whole text, deleting it and New each keep the old document", async ({ phiddle, page }) => {
  await pasteFunctions(phiddle, ["first"]);
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("; typed");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("; after deleting");
  await phiddle.button("New").click();
  await phiddle.expectText("");
  await expect(phiddle.part("editor").getByRole("textbox")).toBeFocused();
  await page.keyboard.type("; after New");
  await expect.poll(() => readStoredTexts(page)).toEqual(["; after New", "; after deleting", "; typed", define("first")]);
});

test("each document has its own undo history, which outlives a reload", async ({ phiddle, page }) => {
  await pasteFunctions(phiddle, ["first"]);
  await page.keyboard.type(" ; one");
  await pasteFunctions(phiddle, ["second"]);
  await page.keyboard.press("ControlOrMeta+z");
  await expect(phiddle.part("toast")).toContainText("nothing to undo");
  await phiddle.expectText(define("second"));
  await phiddle.button("Go back").click();
  await phiddle.expectText(`${define("first")} ; one`);
  await page.reload();
  await phiddle.line("; one").click();
  for (let count = 0; count < 5; count++) await page.keyboard.press("ControlOrMeta+z");
  await phiddle.expectText(define("first"));
  await expect.poll(() => readStoredTexts(page)).toEqual([define("first"), define("second")]);
});

test("Back and Forward move between documents, examples and links", async ({ phiddle, page }) => {
  const link = await phiddle.share();
  await pasteFunctions(phiddle, ["first", "second"]);
  await phiddle.example("One-bit values");
  await expect(phiddle.line("%pressed")).toBeVisible();
  for (const name of ["second", "first", "gcd"]) {
    await page.goBack();
    await expect(phiddle.part("function")).toHaveText(`@${name}`);
  }
  expect(page.url()).toBe(link);
  await page.goForward();
  await phiddle.expectText(define("first"));
  await page.reload();
  await phiddle.expectText(define("first"));
  await page.goForward();
  await page.goForward();
  await expect(phiddle.line("%pressed")).toBeVisible();
});

test("a new document takes no setting from the old one, which keeps them all", async ({ phiddle, page }) => {
  await pasteFunctions(phiddle, ["first"]);
  await phiddle.pick("add-pass", "sccp");
  await page.getByLabel("ABI").selectOption("pnacl");
  await phiddle.button("Run").click();
  const argument = page.getByLabel("i8 %x");
  await argument.fill("41");
  await phiddle.button(/^Problems/).click();

  await pasteFunctions(phiddle, ["second"]);
  await phiddle.is("valid");
  await expect(page.getByLabel("ABI")).toHaveValue("none");
  await expect(listPasses(phiddle)).toHaveText(["input", "promote-i1", "invert-branches"]);
  await phiddle.button("Run").click();
  await expect(argument).toHaveValue("");
  await phiddle.button("Use its passes").click();
  await expect(listPasses(phiddle)).toHaveText(["input", "promote-i1", "invert-branches", "sccp"]);

  await page.reload();
  await phiddle.openDocument("@first");
  await expect(phiddle.part("function")).toHaveText("@first");
  await expect(page.getByLabel("ABI")).toHaveValue("pnacl");
  await page.getByLabel("ABI").selectOption("none");
  await phiddle.button("Run").click();
  await expect(argument).toHaveValue("41");
});

test("two tabs never overwrite each other, and each reloads its own document", async ({ phiddle, page, context, site }) => {
  await pasteFunctions(phiddle, ["shared"]);
  await expect.poll(() => readStoredTexts(page)).toHaveLength(1);
  const other = await openTab(context, site);
  await other.typeAfter("}", " ; two");
  await expect.poll(() => readStoredTexts(page)).toHaveLength(2);
  await page.bringToFront();
  await page.reload();
  await phiddle.expectText(define("shared"));
  await phiddle.typeAfter("}", " ; one");
  await other.page.bringToFront();
  await other.page.reload();
  await other.expectText(`${define("shared")} ; two`);
  await pasteFunctions(other, ["pasted"]);
  await expect.poll(() => readStoredTexts(page)).toEqual([define("pasted"), `${define("shared")} ; one`, `${define("shared")} ; two`]);
});

test("documents are named, searched, deleted and restored", async ({ phiddle, page }) => {
  await pasteFunctions(phiddle, ["first", "second"]);
  await page.keyboard.type(" ; Déjà vu");
  await phiddle.button("Open").click();
  await phiddle.button("Rename @first").click();
  await page.getByRole("textbox", { name: "Name" }).fill("<b>Homework</b>");
  await page.keyboard.press("Enter");
  await expect(phiddle.listDocuments()).toHaveText(["@second", "<b>Homework</b>"]);
  expect((await new AxeBuilder({ page }).include(".documents").analyze()).violations).toEqual([]);

  const search = page.getByLabel("Search documents");
  await search.fill("homeWORK");
  await expect(phiddle.listDocuments()).toHaveText(["<b>Homework</b>"]);
  await search.fill("DÉJÀ");
  await expect(phiddle.listDocuments()).toHaveText(["@second"]);
  await search.fill("");

  await phiddle.button("Delete <b>Homework</b>").click();
  await expect(phiddle.listDocuments()).toHaveText(["@second"]);
  await page.reload();
  await phiddle.button("Open").click();
  await phiddle.button("Restore <b>Homework</b>").click();
  await expect(phiddle.listDocuments()).toHaveText(["@second", "<b>Homework</b>"]);

  await phiddle.button("Delete <b>Homework</b>").click();
  page.once("dialog", (dialog) => void dialog.accept());
  await phiddle.button("Erase the deleted documents…").click();
  await expect.poll(() => readStoredTexts(page)).toEqual([`${define("second")} ; Déjà vu`]);
});

test("all documents travel to another browser, and an import replaces none", async ({ phiddle, page, browser, site }) => {
  await pasteFunctions(phiddle, ["first", "second"]);
  await phiddle.pick("add-pass", "sccp");
  await phiddle.button("Open").click();
  await expect(phiddle.listDocuments()).toHaveCount(2);
  await page.keyboard.press("Escape");
  const archive = await phiddle.download("Open", "Export all");

  const context = await browser.newContext();
  const friend = await openTab(context, site);
  await friend.openFile("all.json", archive);
  await expect(friend.part("notice")).toContainText("all.json: 2");
  await friend.openDocument("@second");
  await expect(listPasses(friend).last()).toHaveText("sccp");
  await friend.typeAfter("}", " ; changed");
  await friend.openFile("again.json", archive);
  await expect(friend.part("notice")).toContainText("again.json: 1");
  expect(await readStoredTexts(friend.page)).toEqual([define("first"), define("second"), `${define("second")} ; changed`]);
  await friend.openFile("other.json", '{"name": "not ours"}');
  await expect(friend.part("notice")).toContainText("not a file from Export all");
  await context.close();
});
