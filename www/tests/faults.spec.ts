/** What the first view downloads, and what happens when the network, a worker or the storage fails. */
import { constants, deflateRawSync, gzipSync } from "node:zlib";
import type { Page, Response } from "@playwright/test";
import { Phiddle, expect, test } from "./phiddle";

const [STARTER, WHOLE] = [/phiddle-starter/, /phiddle-worker/];

/** Cuts the network for some files, and returns what mends it. */
async function cut(page: Page, files: RegExp): Promise<() => Promise<void>> {
  await page.context().route(files, (route) => route.abort("internetdisconnected"));
  return () => page.context().unroute(files);
}

test("the first view is under a megabyte, and the rest follows unasked", async ({ page, context, site }) => {
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 1000);
  const responses: Response[] = [];
  context.on("response", (response) => responses.push(response));
  const phiddle = new Phiddle(page);
  await page.goto(site);
  await phiddle.is("valid");
  await expect(phiddle.part("cfg-after").locator(".block")).toHaveCount(4);
  const fetched = responses.filter((response) => response.url().startsWith(site));
  const sizes = await Promise.all(fetched.map(async (it) => gzipSync(await (await page.request.get(it.url())).body()).length));
  expect(fetched.filter((response) => STARTER.test(response.url()))).toHaveLength(2);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(1_000_000);

  await page.clock.resume();
  await expect(page.locator(".chip").getByText(/tested|proved/)).toHaveCount(2);
});

test("without the whole core, editing and links work, and the rest says what it lacks", async ({ phiddle, page, site }) => {
  const link = await phiddle.share();
  await page.goto("about:blank");
  const mend = await cut(page, WHOLE);
  await page.goto(link.replace(site, `${site}?again`));
  await phiddle.typeAfter("%rest = urem", "x");
  await expect(phiddle.part("problems")).toContainText("%bx");
  await page.keyboard.press("Backspace");
  await page.keyboard.type(" ; kept");
  await phiddle.is("valid");
  await expect(phiddle.part("notice")).toBeHidden();

  await phiddle.button("Loops").click();
  await expect(phiddle.part("notice")).toContainText("could not be loaded");
  await expect(phiddle.part("status")).toHaveText("Not checked");
  await mend();
  await phiddle.button("Try again").click();
  await expect(phiddle.part("loops")).toContainText("%loop");
  await expect(phiddle.part("notice")).toBeHidden();
  await expect(phiddle.part("editor")).toContainText("; kept");
});

test("what was asked while the whole core was loading is answered", async ({ page, site }) => {
  let release = () => undefined as unknown;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.context().route(WHOLE, (route) => released.then(() => route.continue()));
  const phiddle = new Phiddle(page);
  await page.goto(site);
  await phiddle.part("function").click();
  await expect(phiddle.part("status")).toHaveAttribute("data-slow");
  release();
  await expect(page.getByRole("option")).toContainText(["gcd"]);
  await phiddle.is("valid");
});

test("with no core at all the text is kept, and the page recovers", async ({ page, site }) => {
  const mend = await cut(page, new RegExp(`${STARTER.source}|${WHOLE.source}`));
  const phiddle = new Phiddle(page);
  await page.goto(site);
  await expect(phiddle.part("notice")).toContainText("could not be loaded");
  await phiddle.typeAfter("entry:", " ; kept");
  await page.reload();
  await expect(phiddle.part("notice")).toContainText("could not be loaded");
  await mend();
  await phiddle.typeAfter("; kept", ", still");
  await phiddle.is("valid");
  await expect(phiddle.part("editor")).toContainText("; kept, still");
});

for (const files of [/editor-/, /phiddle-ui.*wasm/]) {
  test(`without ${files.source}, the page says what to do`, async ({ page, site }) => {
    await cut(page, files);
    await page.goto(site);
    await expect(page.getByText("check the connection and reload")).toBeVisible();
  });
}

test("a worker that is killed with a request under way is replaced", async ({ phiddle, page }) => {
  await page.clock.install();
  await page.reload();
  await phiddle.typeAfter("entry:", " ; kept");
  const core = await phiddle.whole();
  await phiddle.is("valid");
  await core.evaluate(() => {
    self.onmessage = () => {
      self.close();
    };
  });
  const killed = core.waitForEvent("close");
  await page.keyboard.type("\nnonsense");
  await killed;
  await page.clock.fastForward(21_000);
  await expect(phiddle.part("problems")).toContainText("nonsense");
  await expect(phiddle.part("editor")).toContainText("; kept");
});

const DEEP = 200_000;
const chain = (link: (index: number) => string) => Array.from({ length: DEEP }, (_, index) => link(index)).join("\n");
const RETURNS = "\ndefine void @f() {\n  %p = alloca %t0\n  ret void, !note !0\n}\n";

const EXTREMES: [title: string, text: string, problem: string | undefined][] = [
  ["a nested type", `@g = external global ${"[1 x ".repeat(DEEP)}i8${"]".repeat(DEEP)}`, "levels deep"],
  ["nested metadata", `!0 = ${"!{".repeat(DEEP)}${"}".repeat(DEEP)}`, "levels deep"],
  ["the deepest constant", `@g = global i64 ${"add (i64 1, i64 ".repeat(250)}ptrtoint (ptr @g to i64)${")".repeat(250)}\ndefine i64 @f() {\n  ret i64 ${"add (i64 1, i64 ".repeat(250)}ptrtoint (ptr @g to i64)${")".repeat(250)}\n}`, undefined],
  ["chains of names", `${chain((i) => `%t${i} = type { %t${i + 1} }\n!${i} = !{!${i + 1}}`)}\n%t${DEEP} = type { i8 }\n!${DEEP} = !{}${RETURNS}`, undefined],
  ["huge types", "define i8388608 @f(i8388608 %x) {\n  %p = alloca [4294967296 x [4294967296 x i64]]\n  %y = mul i8388608 %x, -1\n  ret i8388608 %y\n}", undefined],
  ["too wide an integer", "@g = external global i4000000000", "bits"],
];

test("extreme texts get a verdict on the browser's small stack", async ({ phiddle, page }) => {
  const core = await phiddle.whole();
  for (const [title, text, problem] of EXTREMES) {
    await test.step(title, async () => {
      await phiddle.openFile("extreme.ll", `; ${title}\n${text}`);
      await expect(phiddle.part("editor")).toContainText(title);
      await phiddle.pick("add-pass", "clean-up");
      if (problem) await expect(phiddle.part("problems")).toContainText(problem);
      for (const tab of problem ? [] : ["Loops", "Run", "Threads", /^Problems/]) {
        await phiddle.button(tab).click();
        await phiddle.is("valid");
      }
      expect(page.workers()).toContain(core);
    });
  }
});

test("a link that would inflate to gigabytes is refused", async ({ phiddle, page, site }) => {
  const megabyte = deflateRawSync(Buffer.alloc(1 << 20, " "), { finishFlush: constants.Z_SYNC_FLUSH });
  const bomb = Buffer.concat([Buffer.of(0x78, 0x9c), ...Array.from({ length: 1400 }, () => megabyte)]);
  await page.goto("about:blank");
  await page.goto(`${site}#v1.${bomb.toString("base64url")}`);
  await expect(phiddle.part("notice")).toContainText("too large");
  await expect(phiddle.part("after")).toContainText("@gcd");
});
