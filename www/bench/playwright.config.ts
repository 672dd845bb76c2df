import { defineConfig } from "@playwright/test";
import tests from "../playwright.config";

/** `cargo xtask bench` runs these, and sets each figure beside its peer's. */
export default defineConfig(tests, { testDir: ".", testMatch: "*.bench.ts", outputDir: "../test-results", timeout: 0, reporter: "dot" });
