import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { glob } from "tinyglobby";
import { ROOT } from "../paths.ts";

/** The files that a site may publish. In a checkout they must be tracked, since an operator's own could hold a key. */
export async function findPublished(patterns: string[], root = ROOT): Promise<string[]> {
  const paths = await glob(patterns, { cwd: root });
  if (!existsSync(join(root, ".git"))) return paths;
  const tracked = new Set((await execa("git", ["ls-files", "-z"], { cwd: root })).stdout.split("\0"));
  return paths.filter((path) => tracked.has(path));
}
