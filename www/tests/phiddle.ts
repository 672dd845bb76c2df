/**
 * The page as a user handles it. Every test fails if a page throws, breaks its content security policy, or asks another
 * origin for anything.
 */
import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { deflateSync } from "node:zlib";
import { type BrowserContext, type Locator, type Page, type Worker, test as base, expect } from "@playwright/test";
import { serve } from "./site";

export class Phiddle {
  constructor(readonly page: Page) {}

  part(id: string): Locator {
    return this.page.getByTestId(id);
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async is(state: "valid" | "invalid"): Promise<void> {
    await expect(this.part("status")).toHaveAttribute("data-state", state);
  }

  /** The worker of the whole core, once that has relieved the starter. It is older than the checker's. */
  async whole(): Promise<Worker> {
    await this.page.mouse.move(1, 1);
    for (;;) {
      const [first] = this.page.workers();
      if (first?.url().includes("phiddle-worker")) return first;
      await this.page.waitForTimeout(20);
    }
  }

  async example(title: string): Promise<void> {
    await this.button("Examples").click();
    await this.page.getByRole("dialog").getByRole("button", { name: title }).click();
    await this.waitUntilOpened();
  }

  /** Waits until no document is being opened, which would replace the editor's text and selection. */
  async waitUntilOpened(): Promise<void> {
    await expect(this.part("editor")).toHaveAttribute("aria-busy", "false");
  }

  /** Pastes over the whole text. */
  async paste(text: string): Promise<void> {
    await this.waitUntilOpened();
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await this.part("editor").getByRole("textbox").focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.press("ControlOrMeta+v");
  }

  /** Pastes over the whole text of the source column. */
  async pasteSource(text: string): Promise<void> {
    await this.waitUntilOpened();
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await this.page.getByRole("textbox", { name: "Source code" }).focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.press("ControlOrMeta+v");
    await this.waitUntilCompiled();
  }

  async waitUntilCompiled(): Promise<void> {
    await expect(this.part("source").locator(".cm-editor")).toHaveAttribute("aria-busy", "false");
  }

  sourceLine(text: string): Locator {
    return this.part("source").locator(".cm-line", { hasText: text }).first();
  }

  /** The first listed step of the pass `name`. */
  step(name: string): Locator {
    return this.part("steps").locator(".step", { has: this.page.locator(".name", { hasText: new RegExp(`^${name}( |$)`) }) }).first();
  }

  /** The editor's text, if it is short enough to be rendered whole. */
  async getText(): Promise<string> {
    const lines = this.part("editor").locator(".cm-line:not(:has(.cm-placeholder))");
    return (await lines.allTextContents()).join("\n");
  }

  async expectText(expected: string): Promise<void> {
    await expect.poll(() => this.getText()).toBe(expected);
  }

  /** The rows of the Open menu's list, while that is open. */
  listDocuments(label = "Documents"): Locator {
    return this.page.getByRole("list", { name: label, exact: true }).locator(".item .title");
  }

  async openDocument(label: string): Promise<void> {
    await this.button("Open").click();
    await this.listDocuments().getByText(label, { exact: true }).first().click();
  }

  async openFile(name: string, content: string | Buffer): Promise<void> {
    await this.openFiles({ [name]: content });
  }

  async openFiles(files: Record<string, string | Buffer>): Promise<void> {
    await this.button("Open").click();
    const chooser = this.page.waitForEvent("filechooser");
    await this.button("Open a file…").click();
    await (await chooser).setFiles(Object.entries(files).map(([name, content]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) })));
  }

  /** Picks the best match from a menu with a search field. */
  async pick(menu: "add-pass" | "function", name: string): Promise<void> {
    await this.waitUntilOpened();
    await this.part(menu).click();
    await this.page.getByRole("combobox", { name: /^Search/ }).fill(name);
    await this.page.keyboard.press("Enter");
    await expect(this.page.getByRole("dialog")).toBeHidden();
  }

  line(text: string): Locator {
    return this.part("editor").locator(".cm-line", { hasText: text }).first();
  }

  /** Types at the end of the line that holds `text`. */
  async typeAfter(text: string, typed: string): Promise<void> {
    await this.waitUntilOpened();
    await this.line(text).click();
    await this.page.keyboard.press("End");
    await this.page.keyboard.type(typed);
  }

  block(side: "before" | "after", name: string): Locator {
    const title = this.page.locator(".name", { hasText: new RegExp(`^${name}$`) });
    return this.part(`cfg-${side}`).locator(".block", { has: title });
  }

  /** The graph's offset and scale. */
  async camera(side: "before" | "after"): Promise<{ x: number; y: number; scale: number }> {
    const transform = await this.part(`cfg-${side}`).locator(".camera").getAttribute("transform");
    const [x = NaN, y = NaN, scale = NaN] = transform?.match(/-?[\d.]+/g)?.map(Number) ?? [];
    return { x, y, scale };
  }

  async download(menu: string, item: string): Promise<Buffer> {
    await this.button(menu).click();
    const download = this.page.waitForEvent("download");
    await this.button(item).click();
    return readFile(await (await download).path());
  }

  async share(): Promise<string> {
    await this.part("share").click();
    const link = await this.part("link").inputValue();
    await this.page.keyboard.press("Escape");
    return link;
  }
}

/** The URL fragment, without its `#`, that holds `playground`. */
export function encodeLink(playground: object): string {
  return `v1.${deflateSync(JSON.stringify(playground)).toString("base64url")}`;
}

/** Opens `url` in another tab of the same browser. */
export async function openTab(context: BrowserContext, url: string): Promise<Phiddle> {
  const tab = new Phiddle(await context.newPage());
  await tab.page.goto(url);
  await expect(tab.part("status")).toHaveAttribute("data-state", /valid/);
  return tab;
}

/** What an installed program prints for `input`. Without the program the test is skipped, or fails if `CI` is set. */
export function runTool(program: string, options: string[], input: string | Buffer): Buffer {
  const { error, status, stdout, stderr } = spawnSync(program, options, { input });
  base.skip(Boolean(error) && !process.env.CI, `${program} is not installed`);
  expect(status, String(error ?? stderr)).toBe(0);
  return stdout;
}

/** A module with one function. */
export const define = (name: string): string => `define i8 @${name}(i8 %x) {\n  ret i8 %x\n}`;

/** Runs in a page, and turns what the policy refuses into an error. */
export function watchPolicy(): void {
  addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI, sourceFile, lineNumber }) => {
    throw new Error(`${effectiveDirective} refused ${blockedURI} at ${sourceFile}:${lineNumber}`);
  });
}

export const test = base.extend<{ phiddle: Phiddle }, { site: string }>({
  site: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const site = await serve();
      await use(site.url);
      site.close();
    },
    { scope: "worker" },
  ],
  phiddle: async ({ page, context, site }, use) => {
    const faults: string[] = [];
    await context.addInitScript(watchPolicy);
    context.on("weberror", (error) => faults.push(error.error().message));
    page.on("request", (request) => {
      if (request.url().startsWith("http") && !request.url().startsWith(site)) faults.push(request.url());
    });
    const phiddle = new Phiddle(page);
    await page.goto(site);
    await phiddle.is("valid");
    await use(phiddle);
    expect(faults).toEqual([]);
  },
});

export { expect };
