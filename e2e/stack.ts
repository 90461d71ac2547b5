import { cp, mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execaNode } from "execa";
import { BUILD, ROOT } from "../tools/paths.ts";

export const scratchFolder = () => mkdtemp(join(tmpdir(), "slotpool-"));

/**
 * Gives another copy of Slotpool a build's circuits, keys, kernel and contracts, which take a minute to build.
 * Its build keeps each only if its inputs are the same there.
 */
export async function copyBuild(to, from = BUILD) {
  for (const part of ["circuits", "contracts/release", "kernel.js", "stamps"])
    await cp(join(from, part), join(to, part), { recursive: true });
}

export const slotpool = (args, options = {}) =>
  execaNode(join(ROOT, "cli/slotpool.js"), args, {
    reject: false,
    nodeOptions: [],
    env: { FORCE_COLOR: undefined },
    ...options,
  });

/** Runs `slotpool local` until its URL is printed. */
export async function startStack({ port = 0, data, args = [], ...options }) {
  const process = slotpool(["local", "--json", "--port", String(port), "--data", data, ...args], options);
  const stop = (signal = "SIGTERM") => {
    process.kill(signal);
    return process;
  };
  for await (const line of createInterface({ input: process.stdout })) {
    return { url: JSON.parse(line).url, pid: process.pid, stop };
  }
  throw new Error(`The stack did not start: ${(await process).stderr}`);
}
