import { cp, mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { execa, execaNode } from "execa";
import { BUILD, ROOT } from "../tools/paths.ts";

export const scratchFolder = () => mkdtemp(join(tmpdir(), "slotpool-"));

/**
 * Gives another copy of Slotpool a build's circuits, keys, solver, kernel and contracts, which take minutes to build.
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

/** Gives a stack's deployment.json once its accounts can be used. */
export async function awaitAccounts(url) {
  for (;;) {
    const deployment = await (await fetch(new URL("/deployment.json", url))).json();
    if (deployment.accounts) return deployment;
    if (!deployment.accountsProgress) throw new Error("The stack runs without accounts.");
    await setTimeout(250);
  }
}

/** The process ids of a stack's running nodes, in the order of their start. */
async function nodePidsOf(stackPid) {
  const { stdout } = await execa("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="]);
  const rows = [...stdout.matchAll(/^ *(\d+) +(\d+) .* node --deployment /gm)];
  return rows.filter(([, , parent]) => Number(parent) === stackPid).map(([, pid]) => Number(pid));
}

/** Runs `slotpool local` until its URL is printed. Its accounts come later, unless `args` has `--no-accounts`. */
export async function startStack({ port = 0, data, args = [], ...options }) {
  const process = slotpool(["local", "--json", "--port", String(port), "--data", data, ...args], options);
  const stop = (signal = "SIGTERM") => {
    process.kill(signal);
    return process;
  };
  for await (const line of createInterface({ input: process.stdout })) {
    const [{ url }, { pid }] = [JSON.parse(line), process];
    return { url, pid, stop, awaitAccounts: () => awaitAccounts(url), nodePids: () => nodePidsOf(pid) };
  }
  throw new Error(`The stack did not start: ${(await process).stderr}`);
}
