import { join } from "node:path";
import { expect } from "@playwright/test";
import { execa } from "execa";
import { ROOT } from "../../tools/paths.ts";
import { copyBuild, printedUrl, test } from "../stack.ts";

test("in a fresh clone, `npm start` alone reaches the page, and `npm run dev` does too", async ({
  cwd,
  page,
}) => {
  await execa("git", ["clone", "--quiet", ROOT, cwd]);
  // This checkout's own build has made those from nothing, and install.spec.ts has `local` run each compiler.
  await copyBuild(join(cwd, ".build"));

  for (const script of ["start", "dev"]) {
    const npm = execa("npm", ["run", "-s", script, "--", "--port", "0", "--no-accounts", "--json"], {
      cwd,
      detached: true,
      reject: false,
      stderr: "inherit",
    });
    try {
      await page.goto(await printedUrl(npm));
      await expect(page.getByRole("heading", { level: 1 })).toContainText("Pay in private");
    } finally {
      process.kill(-npm.pid, "SIGINT");
      await npm;
    }
    expect(JSON.parse((await npm).stdout)).toHaveProperty("url");
  }
  expect((await execa("git", ["status", "--porcelain"], { cwd })).stdout).toBe("");
});
