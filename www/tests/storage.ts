/** The browser's storage, as tests inspect it and break it. */
import type { BrowserContext, Page } from "@playwright/test";

/** The text of each document in the database, sorted. */
export function readStoredTexts(page: Page): Promise<string[]> {
  return page.evaluate(async () => {
    const wait = <T>(request: IDBRequest<T>) =>
      new Promise<T>((resolve) => {
        request.addEventListener("success", () => {
          resolve(request.result);
        });
      });
    if ((await indexedDB.databases()).length === 0) return [];
    const database = await wait(indexedDB.open("phiddle"));
    const documents = (await wait(database.transaction("documents").objectStore("documents").getAll())) as { text: string }[];
    database.close();
    return documents.map((document) => document.text).sort();
  });
}

/** Makes each write to IndexedDB abort at its commit, as it does over quota, while the cookie `full=true` is set. */
export async function installQuotaFault(context: BrowserContext): Promise<void> {
  await context.addInitScript(() => {
    // oxlint-disable-next-line typescript/unbound-method -- It is applied to the same `this`.
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (...parameters) {
      const request = put.apply(this, parameters);
      if (this.name === "summaries" && document.cookie.includes("full=true")) {
        this.count().addEventListener("success", () => {
          this.transaction.abort();
        });
      }
      return request;
    };
  });
}

export async function setStorageFull(page: Page, isFull: boolean): Promise<void> {
  await page.evaluate((value) => (document.cookie = `full=${value}`), isFull);
}
