// `slotpool bench circuit`: a user's own circuit, from its files on disk.
import { Console } from "node:console";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { arrayBuffer } from "node:stream/consumers";
import {
  DeclinedFileError,
  type GivenFile,
  isComplete,
  type OwnFiles,
  ROLE_TITLES,
  ROLES,
  type Role,
  roleOf,
  sortFiles,
} from "../../bench/own/files.ts";
import { openOwnCircuit, planOwnCircuit } from "../../bench/own/plan.ts";
import type { Choices, Plan } from "../../bench/plan.ts";
import type { Result } from "../../bench/result.ts";
import { stopThreads } from "../../prover/engines.ts";
import { build } from "../build/build.ts";
import { buildKernel } from "../build/kernel.ts";
import { withProgress } from "../progress.ts";
import { SPARE_BYTES } from "./builder.ts";
import { runInNode } from "./platform.ts";

type OwnCircuitOptions = Partial<Record<Role, string>> & {
  engine?: Choices["engines"];
  runs?: number;
  browser?: boolean;
};

/** `paths` are in any order. Rejects with the reason if the files are declined. */
export async function runOwnCircuit(paths: string[], options: OwnCircuitOptions): Promise<Result> {
  const circuit = await openOwnCircuit(await gatherFiles(paths, options), SPARE_BYTES);
  const plan = planOwnCircuit(circuit, { engines: options.engine, runs: options.runs });
  if (options.browser) {
    await build();
    return withProgress("Measuring", async () => (await import("./browser.ts")).runInBrowser(plan));
  }
  await buildKernel();
  return runInterruptibly(plan);
}

async function runInterruptibly(plan: Plan): Promise<Result> {
  // A witness program that never ends holds this thread, so no handler could run. Without any, a signal ends the process.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.removeAllListeners(signal);
  // What a circuit logs must not get into the result on standard output.
  const usual = console;
  globalThis.console = new Console(process.stderr);
  try {
    console.error("Measuring. Ctrl-C cancels.");
    return await runInNode(plan);
  } finally {
    globalThis.console = usual;
    await stopThreads();
  }
}

async function gatherFiles(paths: string[], options: OwnCircuitOptions): Promise<OwnFiles> {
  const files = await Promise.all(paths.map(openFile));
  for (const role of ROLES) {
    if (options[role] === undefined) continue;
    const file = await openFile(options[role]);
    if ((await roleOf(file)) !== role)
      throw new DeclinedFileError(file, `is not the ${ROLE_TITLES[role]} that --${role} takes.`);
    files.push(file);
  }
  const { sorted, problems } = await sortFiles(files);
  if (problems.length > 0) throw new Error(problems.join(" "));
  if (isComplete(sorted)) return sorted;
  const missing = ROLES.filter((role) => !sorted[role]).map((role) => `the ${ROLE_TITLES[role]}`);
  throw new Error(`Give ${new Intl.ListFormat("en").format(missing)} too.`);
}

/** The file's name is its path. Node's own `openAsBlob` gets the size of a file above 4 GB wrong. */
async function openFile(path: string): Promise<GivenFile> {
  const stats = await stat(path).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`${path} cannot be read (${code}).`);
  });
  if (!stats.isFile()) throw new Error(`${path} is not a regular file.`);
  return {
    name: path,
    size: stats.size,
    slice: (start, end) => ({
      arrayBuffer: () => arrayBuffer(createReadStream(path, { start, end: end - 1 })),
    }),
  };
}
