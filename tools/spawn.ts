// Runs a service as an operator does, in a process of its own.
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { execa, execaNode, type Subprocess } from "execa";
import { TSX } from "../services/child.ts";
import { ROOT } from "./paths.ts";

export type ServiceProcess = {
  /** Its API's URL. It rejects if the process ends before it serves. */
  url: Promise<string>;
  pid: number | undefined;
  /** Its log, as JSON lines. */
  log: Readable;
  /** Resolves when the process has ended, for whatever reason. */
  exited: Promise<unknown>;
  isAlive(): boolean;
  stop(signal?: NodeJS.Signals): Promise<{ exitCode?: number; stderr: string }>;
};

export const HAS_PROCESS_GROUPS = process.platform !== "win32";

/**
 * Kills `child` when this process ends, however it ends: a watcher waits for its pipe from here to close. Windows ends
 * children by itself.
 */
export function endWithThisProcess(child: Pick<Subprocess, "pid" | "once">): void {
  if (!HAS_PROCESS_GROUPS || !child.pid) return;
  const watcher = execa("sh", ["-c", `read -r _; kill -9 ${child.pid}`], { detached: true, reject: false });
  child.once("exit", () => watcher.kill());
}

/** Starts `slotpool sequencer` or `slotpool node`. `args` must include `--json`, whose output has the URL. */
export function spawnService(
  command: "sequencer" | "node",
  args: string[],
  env: Record<string, string | undefined>,
): ServiceProcess {
  // In an installed package's workspace, cli/slotpool.js would make another workspace.
  const child = execaNode(join(ROOT, "cli/main.ts"), [command, ...args], {
    env,
    reject: false,
    nodeOptions: ["--import", TSX],
  });
  endWithThisProcess(child);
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
    exited: child,
    isAlive: () => child.exitCode === null && child.signalCode === null,
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return child;
    },
  };
}

/** Replaces each process that has ended, as a supervisor would. A start that fails is repeated at the next call. */
export function restartDead<Process extends ServiceProcess>(
  processes: Process[],
  spawn: (index: number) => Process,
): void {
  for (const [index, each] of processes.entries()) if (!each.isAlive()) processes[index] = spawn(index);
}

/** Calls `listener` with each entry of a service's log. */
export function onLog<Entry extends { msg: string }>(
  { log }: ServiceProcess,
  listener: (entry: Entry) => void,
): void {
  createInterface({ input: log }).on("line", (line) => {
    if (line.startsWith("{")) listener(JSON.parse(line));
  });
}
