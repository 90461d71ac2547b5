// Runs a service as an operator does, in a process of its own.
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { execaNode } from "execa";
import { ROOT } from "./paths.ts";

export type ServiceProcess = {
  /** Its API's URL. It rejects if the process ends before it serves. */
  url: Promise<string>;
  pid: number | undefined;
  /** Its log, as JSON lines. */
  log: Readable;
  isAlive(): boolean;
  stop(signal?: NodeJS.Signals): Promise<{ exitCode?: number; stderr: string }>;
};

/** `args` must include `--json`. */
export function spawnService(
  command: "sequencer" | "node",
  args: string[],
  env: Record<string, string | undefined>,
): ServiceProcess {
  const child = execaNode(join(ROOT, "cli/slotpool.js"), [command, ...args], {
    env,
    reject: false,
    nodeOptions: [],
  });
  async function awaitUrl(): Promise<string> {
    for await (const line of createInterface({ input: child.stdout })) return JSON.parse(line).url;
    throw new Error(`The ${command} did not start. ${(await child).stderr.split("\n").at(-1)}`);
  }
  const url = awaitUrl();
  url.catch(() => {});
  return {
    url,
    pid: child.pid,
    log: child.stderr,
    isAlive: () => child.exitCode === null && child.signalCode === null,
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return child;
    },
  };
}
