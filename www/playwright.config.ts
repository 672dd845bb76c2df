import { defineConfig } from "@playwright/test";

/** Runs against `dist/`. `cargo xtask test` builds that, and finds the browser. */
export default defineConfig({
  testDir: "tests",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  use: {
    // Wide enough for both texts and both graphs. `layout.spec.ts` has the smaller screens.
    viewport: { width: 1720, height: 900 },
    launchOptions: { executablePath: process.env.PHIDDLE_CHROMIUM },
    // Storing the site anew for each test takes time. `offline.spec.ts` allows it.
    serviceWorkers: "block",
    permissions: ["clipboard-read", "clipboard-write"],
  },
});
