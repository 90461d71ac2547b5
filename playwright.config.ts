import { defineConfig } from "@playwright/test";
import getPort from "get-port";
import { findChromium } from "./tools/chromium.ts";

// Playwright's workers read this file again, and inherit what the first reading chose.
process.env.SLOTPOOL_URL ??= `http://127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
process.env.SLOTPOOL_CHROMIUM = await findChromium(process.env.SLOTPOOL_CHROMIUM);

/** The long checks that use the shared stack. The others start their own. */
const ON_SHARED_STACK = /@long|full\/(sdk|suites)\.spec/;

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/global-setup.ts",
  // The long checks spend much of their time waiting, or on one core, so two of them run side by side.
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // Time limits only catch hangs.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    baseURL: process.env.SLOTPOOL_URL,
    actionTimeout: 60_000,
    launchOptions: { executablePath: process.env.SLOTPOOL_CHROMIUM },
    screenshot: "only-on-failure",
  },
  projects: [
    // Tests that share one chain run one at a time. One that is tagged @long shares its file's set-up with quick ones.
    { name: "quick", testMatch: "*.spec.ts", testIgnore: "full/**", grepInvert: /@long/, workers: 1 },
    { name: "long", testMatch: "*.spec.ts", grep: ON_SHARED_STACK, workers: 1, timeout: 900_000 },
    { name: "full", testMatch: "full/*.spec.ts", grepInvert: ON_SHARED_STACK, timeout: 900_000 },
  ],
});
