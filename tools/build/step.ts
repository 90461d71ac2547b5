import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { convertPathToPattern, glob } from "tinyglobby";
import { BUILD, ROOT } from "../paths.ts";
import { withProgress } from "../progress.ts";

type Step = {
  /** Names the step's stamp file. */
  name: string;
  /** Shown while it runs. */
  title: string;
  /** Globs, from the package's root or absolute, of the files whose content decides the outputs. */
  inputs: string[];
  /** Absolute paths of the files that it makes. */
  outputs: string[];
  run: () => Promise<void>;
};

/** Runs a build step, unless its outputs exist and were made from the same inputs. */
export async function runStep({ name, title, inputs, outputs, run }: Step): Promise<void> {
  const stamp = join(BUILD, "stamps", name);
  const digest = await digestFiles(inputs);
  if ([stamp, ...outputs].every(existsSync) && (await readFile(stamp, "utf8")) === digest) return;

  // An interrupted step must not look current.
  await rm(stamp, { force: true });
  await Promise.all([stamp, ...outputs].map((path) => mkdir(dirname(path), { recursive: true })));
  await withProgress(title, run);
  await writeFile(stamp, digest);
}

/** An input that is one file, given by its absolute path. */
export function toPattern(path: string): string {
  return convertPathToPattern(relative(ROOT, path));
}

async function digestFiles(patterns: string[]): Promise<string> {
  const hash = createHash("sha256");
  const paths = await glob(patterns, { cwd: ROOT, ignore: ["**/*.test.ts", "**/*.fixture.ts"] });
  for (const path of paths.sort()) hash.update(path).update(await readFile(join(ROOT, path)));
  return hash.digest("hex");
}
