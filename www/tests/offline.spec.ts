/** Offline use, updates and the content security policy. Each test has its own host, to deploy to or switch off. */
import { execFileSync } from "node:child_process";
import { cp, mkdtemp, readFile, readdir, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { Phiddle, expect, test as base, watchPolicy } from "./phiddle";
import { DIST, serve } from "./site";

interface Host {
  folder: string;
  url: string;
  close(): void;
}

const test = base.extend<{ host: Host; visit: () => Promise<Phiddle> }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  host: async ({}, use) => {
    const folder = await mkdtemp(join(tmpdir(), "phiddle-site-"));
    await cp(DIST, folder, { recursive: true });
    const site = await serve(folder);
    await use({ folder, ...site });
    site.close();
    await rm(folder, { recursive: true });
  },
  // Opens a tab, and waits until the site is stored.
  visit: async ({ context, host }, use) => {
    const faults: string[] = [];
    await context.addInitScript(watchPolicy);
    context.on("weberror", (error) => faults.push(error.error().message));
    await use(async () => {
      const phiddle = new Phiddle(await context.newPage());
      await phiddle.page.goto(host.url);
      await phiddle.is("valid");
      await phiddle.whole();
      await expect.poll(() => phiddle.page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe("activated");
      return phiddle;
    });
    expect(faults).toEqual([]);
  },
});

test.use({ serviceWorkers: "allow" });

/** Replaces the site with a build whose title and worker differ. Returns the path of the worker's WebAssembly. */
async function deploy({ folder }: Host): Promise<string> {
  const path = (name: string) => join(folder, name);
  const old = (await readdir(folder)).find((name) => /^phiddle-worker-.*\.js$/.test(name))?.slice(0, -3) ?? "";
  await rename(path(`${old}.wasm`), path("phiddle-worker-next.wasm"));
  await rename(path(`${old}.js`), path("phiddle-worker-next.js"));
  for (const name of ["index.html", "phiddle-worker-next.js"]) {
    const text = (await readFile(path(name), "utf8")).replaceAll(old, "phiddle-worker-next");
    await writeFile(path(name), text.replace(/<title>.*?</, "<title>Next<"));
  }
  execFileSync("cargo", ["xtask", "seal", folder]);
  return path("phiddle-worker-next.wasm");
}

const comeBack = (page: Page) => page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
const builds = (page: Page) => page.evaluate(async () => (await caches.keys()).length);

test("after one visit, the page, its drafts and its links work with no host", async ({ host, visit }) => {
  const first = await visit();
  await first.typeAfter("entry:", " ; on the train");
  await expect(first.part("notice")).toBeHidden();
  host.close();
  await first.page.goto("about:blank");

  const phiddle = await visit();
  await expect(phiddle.part("editor")).toContainText("; on the train");
  await phiddle.example("One-bit values");
  await expect(phiddle.part("after")).toContainText("load i8");
  const link = await phiddle.share();
  await first.page.goto(link.replace("#", "index.html?from=mail#"));
  await expect(first.part("after")).toContainText("load i8");
});

test("an update waits for a click, and each tab keeps its text and its files", async ({ host, visit }) => {
  const [one, two] = [await visit(), await visit()];
  await one.typeAfter("entry:", " ; one");
  await comeBack(one.page);
  await two.typeAfter("entry:", " ; two");
  await deploy(host);
  await comeBack(two.page);
  for (const tab of [one, two]) await expect(tab.part("notice")).toContainText("new version");
  await expect(one.page).toHaveTitle(/^Phiddle/);
  host.close();

  await one.button("Reload").click();
  await expect(one.page).toHaveTitle("Next");
  await one.is("valid");
  await expect(one.part("editor")).toContainText("; one");
  expect((await one.whole()).url()).toBe(`${host.url}phiddle-worker-next.js`);

  const replaced = two.page.waitForEvent("worker");
  await (await two.whole()).evaluate(() => {
    self.onmessage = () => {
      self.postMessage("nonsense");
    };
  });
  await two.typeAfter("entry:", "\nstray");
  expect((await replaced).url()).not.toContain("next");
  await expect(two.part("problems")).toContainText("stray");

  await one.page.close();
  await two.button("Reload").click();
  await expect(two.page).toHaveTitle("Next");
  await expect(two.part("editor")).toContainText("; twostray");
  await expect.poll(() => builds(two.page)).toBe(1);
});

test("half a deployment is not taken, and the whole one is", async ({ host, visit }) => {
  const phiddle = await visit();
  const wasm = await deploy(host);
  const whole = await readFile(wasm);
  await writeFile(wasm, whole.subarray(0, 1000));
  const fate = await phiddle.page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    const settled = new Promise((resolve) => {
      registration.onupdatefound = () => {
        const worker = registration.installing;
        worker?.addEventListener("statechange", () => {
          resolve(worker.state);
        });
      };
    });
    await registration.update();
    return settled;
  });
  expect(fate).toBe("redundant");
  await phiddle.page.reload();
  await phiddle.is("valid");
  await expect(phiddle.page).toHaveTitle(/^Phiddle/);

  await writeFile(wasm, whole);
  await comeBack(phiddle.page);
  await phiddle.button("Reload").click();
  await expect(phiddle.page).toHaveTitle("Next");
});

test("a text that cannot be saved holds the update back", async ({ host, visit }) => {
  const phiddle = await visit();
  await phiddle.page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await phiddle.typeAfter("entry:", " ; only here");
  await expect(phiddle.part("notice")).toContainText("could not save");
  await deploy(host);
  await comeBack(phiddle.page);
  await phiddle.button("Reload").click();
  await expect(phiddle.part("notice")).toContainText("could not save");
  await expect(phiddle.part("editor")).toContainText("; only here");
});

test("the page works where service workers are refused", async ({ page, host }) => {
  await page.addInitScript(() => {
    Object.defineProperty(navigator, "serviceWorker", {
      get() {
        throw new DOMException("refused", "SecurityError");
      },
    });
  });
  await page.goto(host.url);
  await new Phiddle(page).is("valid");
  expect(await page.pageErrors()).toEqual([]);
});

test("the policy refuses inline scripts and styles, and the tests notice", async ({ page, host }) => {
  await page.addInitScript(watchPolicy);
  await page.goto(host.url);
  await new Phiddle(page).is("valid");
  await page.evaluate(() => {
    document.body.insertAdjacentHTML("beforeend", '<style>b{}</style><b style="color:red"></b>');
    document.body.append(Object.assign(document.createElement("script"), { textContent: "document.title = 'ran'" }));
  });
  const refused = async () => (await page.pageErrors()).map(({ message }) => message.split(" ")[0]).sort();
  await expect.poll(refused).toEqual(["script-src-elem", "style-src-attr", "style-src-elem"]);
  await expect(page).toHaveTitle(/^Phiddle/);
});

test("a lesson that was never opened can be taken offline", async ({ host, visit }) => {
  await visit();
  host.close();
  const phiddle = await visit();
  await phiddle.button("Lessons").click();
  await phiddle.page.getByRole("button", { name: "Compare and exchange" }).click();
  await expect(phiddle.part("lesson").locator("strong")).toHaveText("Threads");
  await expect(phiddle.part("threads")).toContainText("failed");
});
