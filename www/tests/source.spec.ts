/** C, C++ and bitcode in the page, with the real engine. */
import AxeBuilder from "@axe-core/playwright";
import { type Phiddle, encodeLink, expect, openTab, runTool, test } from "./phiddle";

const SUM = `int sum(const int *values, int count) {
  int total = 0;
  for (int i = 0; i < count; i++)
    total += values[i];
  return total;
}

int negate(int x) {
  return -x;
}
`;

async function openSource(phiddle: Phiddle, site: string, source: object): Promise<void> {
  await phiddle.page.goto(`${site}#${encodeLink({ source })}`);
  await phiddle.part("load-llvm").click();
  await phiddle.waitUntilCompiled();
}

const runClang = (...options: string[]): Buffer => runTool("clang-22", ["-emit-llvm", "-o", "-", "-x", "c", ...options, "-"], SUM);

test("pasted C is compiled only after consent, and its lines are tied to its instructions", async ({ phiddle, page }) => {
  const downloads: string[] = [];
  page.context().on("request", (request) => downloads.push(...(request.url().match(/llvm\/.*/) ?? [])));
  await phiddle.paste(SUM);
  await expect(phiddle.part("load-llvm")).toHaveText(/Download LLVM \(2\d MB\)/);
  await expect(phiddle.part("status")).toHaveText("Not compiled");
  await expect(phiddle.sourceLine("total +=")).toBeVisible();
  await expect(phiddle.part("source").locator(".t-keyword").first()).toBeVisible();
  expect(downloads).toEqual([]);

  await page.reload();
  await phiddle.part("load-llvm").click();
  await expect(phiddle.line("%total = alloca")).toBeVisible();
  await expect(phiddle.part("after")).toContainText("<4 x i32>");
  const saved = (await phiddle.download("Export the IR before", "Save the module as .ll")).toString();
  expect(saved).toContain("@negate");
  expect(saved).not.toMatch(/!dbg|DILocation|Debug Info|optnone|noinline/);

  await phiddle.sourceLine("total +=").click();
  await expect(phiddle.part("editor").locator(".cm-use", { hasText: "add nsw" })).toBeVisible();
  await expect(phiddle.part("after").locator(".row[data-lit=kin]", { hasText: "add <4 x i32>" }).first()).toBeAttached();
  await expect(phiddle.part("cfg-after").locator(".line[data-lit=kin]").first()).toBeAttached();
  await phiddle.sourceLine("return -x").click();
  await expect(phiddle.part("function")).toHaveText("@negate");
  await phiddle.part("after").locator(".row", { hasText: "sub nsw" }).click();
  await expect(phiddle.part("source").locator(".cm-line.lit")).toHaveText("  return -x;");
  expect((await new AxeBuilder({ page }).include(".source").include(".strip").analyze()).violations).toEqual([]);
});

test("a link shows its IR with no download, and a second tab uses the cached engine offline", async ({ phiddle, page, site, browser }) => {
  await openSource(phiddle, site, { language: "c", text: SUM, flags: "" });
  await expect(phiddle.line("%total = alloca")).toBeVisible();
  const link = await phiddle.share();

  const reader = await openTab(await browser.newContext(), link);
  await reader.sourceLine("total +=").click();
  await expect(reader.part("editor").locator(".cm-use", { hasText: "add nsw" })).toBeVisible();
  await expect(reader.part("load-llvm")).toBeHidden();
  await reader.page.context().close();

  await page.context().route(/\/llvm\//, (route) => route.abort("internetdisconnected"));
  const tab = await openTab(page.context(), link);
  await tab.pasteSource("int cached(void) { return 7; }");
  await expect(tab.line("ret i32 7")).toBeVisible();
});

test("Clang's diagnostics and fixes stand in the source, and an edit of the IR is not overwritten", async ({ phiddle, page, site }) => {
  await openSource(phiddle, site, { language: "c", text: "/* é */ int f(void) {\r\n  return N\r\n}", flags: "-DN=41" });
  await expect(phiddle.part("source-problems")).toContainText("2:11error: expected ';' after return statement");
  await expect(phiddle.part("status")).toHaveText("Source has errors");
  await phiddle.button("Insert ;").click();
  await expect(phiddle.line("ret i32 41")).toBeVisible();
  await expect(phiddle.part("source-problems")).toBeHidden();

  await page.getByLabel("Flags").fill("-DN=42 -Xclang -load");
  await expect(phiddle.part("source-problems")).toContainText("does not take the flag -Xclang");
  await page.getByLabel("Flags").fill("-DN=42");
  await phiddle.typeAfter("ret i32 42", " ; mine");
  await expect(phiddle.button("Replace the IR")).toBeVisible();
  await page.getByLabel("Flags").fill("-DN=43");
  await page.reload();
  await expect(phiddle.line("ret i32 42 ; mine")).toBeVisible();
  await phiddle.button("Replace the IR").click();
  await expect(phiddle.line("ret i32 43")).toBeVisible();
  await expect(phiddle.button("Replace the IR")).toBeHidden();
});

test("the download can be cancelled or fail, and only C++ fetches its headers", async ({ phiddle, page, context, site }) => {
  const paths = new Set<string>();
  let mode: "hang" | "fail" | "pass" = "hang";
  await context.route(/\/llvm\/.*\.bin/, async (route) => {
    paths.add(route.request().url());
    if (mode !== "hang") await (mode === "fail" ? route.abort() : route.continue());
  });
  await page.goto(`${site}#${encodeLink({ source: { language: "c", text: SUM } })}`);
  await phiddle.part("load-llvm").click();
  await expect(page.getByRole("progressbar")).toBeVisible();
  await phiddle.button("Cancel").click();
  mode = "fail";
  await phiddle.part("load-llvm").click();
  await expect(page.locator("#llvm")).toContainText("could not be loaded");
  mode = "pass";
  await phiddle.part("load-llvm").click();
  await expect(phiddle.line("%total = alloca")).toBeVisible();

  const countForC = paths.size;
  await page.getByLabel("Language").selectOption("c++");
  await phiddle.pasteSource("#include <vector>\nint front(std::vector<int> &v) { return v.at(0); }");
  await expect(phiddle.part("function")).toContainText("front(std::");
  expect(paths.size).toBe(countForC + 1);
});

test("a trap or a hang of the engine loses nothing", async ({ phiddle, page, site }) => {
  await openSource(phiddle, site, { language: "c", text: SUM });
  await phiddle.pasteSource("#pragma clang __debug crash\nint f;");
  await expect(phiddle.part("source-problems")).toContainText("LLVM stopped");
  await expect(phiddle.line("%total = alloca")).toBeVisible();
  // Each level of the macro doubles the work.
  const levels = Array.from({ length: 40 }, (_, level) => `#define M${level + 1} M${level} M${level}`);
  await page.getByRole("textbox", { name: "Source code" }).fill(["#define M0", ...levels, "M40"].join("\n"));
  await expect(phiddle.part("source").locator(".cm-editor")).toHaveAttribute("aria-busy", "true");
  await phiddle.pasteSource("int recovered(void) { return 1; }");
  await expect(phiddle.part("function")).toHaveText("@recovered");
});

test("undefined behaviour is reported with its source line", async ({ phiddle, site }) => {
  await openSource(phiddle, site, { language: "c", text: "int main(void) {\n  int values[2] = {1, 2}, index = 2;\n  return values[index];\n}" });
  await phiddle.button("Run").click();
  await expect(phiddle.part("run")).toContainText(/Source line 3: .*out of bounds/);
});

test("bitcode opens with its own target", async ({ phiddle }) => {
  await phiddle.openFile("sum.bc", runClang("-c", "--target=aarch64-unknown-linux-gnu"));
  await phiddle.part("load-llvm").click();
  await expect(phiddle.line('target triple = "aarch64-unknown-linux-gnu"')).toBeVisible();
  await phiddle.openFile("cut.bc", runClang("-c").subarray(0, 200));
  await expect(phiddle.part("notice")).toContainText("cut.bc could not be opened");
});

test("IR that was compiled elsewhere gets its source from its debug information or from a file", async ({ phiddle }) => {
  const ir = runClang("-S", "-g").toString().replaceAll("<stdin>", "src/sum.c");
  const embedded = ir.replaceAll(/(filename: "src\/sum.c".*)\)/g, `$1, source: "${SUM.replaceAll("\n", "\\0A")}")`);
  const expectSource = async (): Promise<void> => {
    await phiddle.waitUntilOpened();
    await phiddle.sourceLine("return -x").click();
    await expect(phiddle.part("editor").locator(".cm-use", { hasText: "sub nsw" })).toBeVisible();
    await expect(phiddle.part("load-llvm")).toBeHidden();
  };
  await phiddle.openFile("embedded.ll", embedded);
  await expectSource();
  await phiddle.openFile("sum.ll", ir);
  await expect(phiddle.part("source")).toBeHidden();
  await phiddle.openFile("sum.c", SUM);
  await expectSource();
  await phiddle.example("A first look");
  await phiddle.openFiles({ "sum.c": SUM, "sum.ll": ir });
  await expectSource();
});
