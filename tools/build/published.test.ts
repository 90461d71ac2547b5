import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { findPublished } from "./published.ts";

test("a site publishes no file that an operator has left in a checkout", async () => {
  const cwd = await mkdtemp(join(tmpdir(), "slotpool-"));
  onTestFinished(() => rm(cwd, { recursive: true }));
  for (const name of ["guide.md", "our-keys.md"]) await writeFile(join(cwd, name), "");
  await execa("git", ["init"], { cwd });
  await execa("git", ["add", "guide.md"], { cwd });
  expect(await findPublished(["*.md"], cwd)).toEqual(["guide.md"]);
});
