import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { test as base, expect } from "@playwright/test";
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

export const test = base.extend({
  /** An empty folder, which is deleted after the test. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async cwd({}, use) {
    const folder = await scratchFolder();
    await use(folder);
    await rm(folder, { recursive: true });
  },

  /** Adds clean-ups. They run after the test, the last one first, and before `cwd` is deleted. */
  async defer({ cwd: _ }, use) {
    const cleanUps = [];
    await use((...more) => void cleanUps.push(...more));
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  },
});

/** Starts a command, whose promise resolves even if it fails. */
export const slotpool = (args, { env = {}, ...options } = {}) =>
  execaNode(join(ROOT, "cli/slotpool.js"), args, {
    reject: false,
    nodeOptions: [],
    env: { FORCE_COLOR: undefined, ...env },
    ...options,
  });

/** Expects a command to succeed, and gives what it printed. */
export async function outputOf(running) {
  const { command, exitCode, stdout, stderr } = await running;
  expect(exitCode, `${command}\n${stderr}`).toBe(0);
  return stdout;
}

export const jsonOf = async (running) => JSON.parse(await outputOf(running));

/** Expects a command to fail with nothing on stdout, and gives the line that names the cause. */
export async function failureOf(running) {
  const { exitCode, stdout, stderr } = await running;
  expect({ stdout, exitCode }, stderr).toEqual({ stdout: "", exitCode: 1 });
  return stderr.split("\n").at(-1);
}

/** Waits for the URL that a server prints under `--json`. */
export async function printedUrl(running) {
  for await (const line of createInterface({ input: running.stdout })) return JSON.parse(line).url;
  throw new Error(`The server did not start: ${(await running).stderr}`);
}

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
  const running = slotpool(["local", "--json", "--port", String(port), "--data", data, ...args], options);
  const [url, { pid }] = [await printedUrl(running), running];
  function stop(signal = "SIGTERM") {
    running.kill(signal);
    return running;
  }
  return { url, pid, stop, awaitAccounts: () => awaitAccounts(url), nodePids: () => nodePidsOf(pid) };
}
