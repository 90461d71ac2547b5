import type { Command } from "commander";
import {
  ENGINES,
  EXECUTORS,
  HASHES,
  MAX_DEPTH,
  PREIMAGE_SYSTEMS,
  ROUNDS,
  type SuiteName,
  SYSTEMS,
  WITHDRAW_CIRCUITS,
} from "../../bench/cell.ts";
import { DEFAULT_RUNS, MAX_RUNS, STARK_OPTIONS } from "../../bench/plan.ts";
import type { Result } from "../../bench/result.ts";
import { PATH_SYSTEMS, PATHS } from "../../bench/suites/path-subjects.ts";
import { describeCell } from "../../bench/titles.ts";
import type { BenchOptions } from "../../tools/bench/run.ts";
import { listOf, oneOf, wholeNumber } from "../options.ts";
import { type Output, print } from "../output.ts";

export function addBenchCommand(program: Command): void {
  const bench = program
    .command("bench")
    .description("run a benchmark on this machine; a <list> is separated by commas");

  withProverOptions(withTreeOptions(bench.command("hashes")), "stock")
    .description("prove a whole tree's root under each hash")
    .option("--gas", "also deploy and call each Solidity verifier")
    .action((options) => measure("hashes", options));

  withProverOptions(bench.command("withdraw"), "both")
    .description(
      "prove a withdrawal from each kind of pool, beside the fixed pool's circuit on Tornado Cash's hash",
    )
    .option(
      "--circuit <list>",
      `any of ${WITHDRAW_CIRCUITS.join(", ")} (default: all)`,
      listOf(oneOf(WITHDRAW_CIRCUITS)),
    )
    .action((options) => measure("withdraw", options));

  withRunOptions(withPathOptions(bench.command("paths")))
    .description("prove membership among 2^30 leaves, under each hash and arity")
    .option(
      "--system <list>",
      `any of ${PATH_SYSTEMS.join(", ")} (default: groth16; the others prove Poseidon's trees only)`,
      listOf(oneOf(PATH_SYSTEMS)),
    )
    .option("--engine <list>", `any of ${ENGINES.join(", ")} (default: fast)`, listOf(oneOf(ENGINES)))
    .action((options) => measure("paths", options));

  const { queries, blowup, grinding } = STARK_OPTIONS;
  withRunOptions(withRounds(bench.command("systems")))
    .description("prove a MiMC preimage under Groth16, a STARK and Bulletproofs")
    .option(
      "--system <list>",
      `any of ${PREIMAGE_SYSTEMS.join(", ")} (default: all)`,
      listOf(oneOf(PREIMAGE_SYSTEMS)),
    )
    .option(
      "--queries <list>",
      `the STARK's number of queries (default: ${queries})`,
      listOf(wholeNumber(1, 254)),
    )
    .option("--blowup <list>", `the STARK's blowup factor (default: ${blowup})`, listOf(wholeNumber(4, 128)))
    .option(
      "--grinding <list>",
      `the STARK's proof of work, in bits (default: ${grinding})`,
      listOf(wholeNumber(0, 32)),
    )
    .action((options) => measure("systems", options));

  withRunOptions(bench.command("engines"))
    .description("time MiMC and a Groth16 verification as wasm, compiled and interpreted, beside their gas")
    .option("--engine <list>", `any of ${EXECUTORS.join(", ")} (default: all)`, listOf(oneOf(EXECUTORS)))
    .action((options) => measure("engines", options));

  withRunOptions(bench.command("circuit"))
    .description("prove your own circuit on both engines")
    .argument(
      "[files...]",
      "its witness program (.wasm), proving key (.zkey) and input (.json), in any order",
    )
    .option("--wasm <file>", "the witness program")
    .option("--zkey <file>", "the Groth16, Plonk or Fflonk key")
    .option("--input <file>", "the input, as JSON")
    .option("--engine <list>", `any of ${ENGINES.join(", ")} (default: both)`, listOf(oneOf(ENGINES)))
    .action(async (files, options) =>
      report(await (await import("../../tools/bench/own-circuit.ts")).runOwnCircuit(files, options), options),
    );

  withRounds(withPathOptions(withTreeOptions(bench.command("build"))))
    .description("build circuits and keys for the static site's benchmark page")
    .option("--json", "print JSON")
    .action(async (options) => {
      const site = await (await import("../../tools/bench/run.ts")).buildForSite(options);
      print(options, { site }, `The site in ${site} offers all that is built.`);
    });

  const timing = (name: string, description: string): Command =>
    bench.command(name).description(description).option("--json", "print JSON");
  const sourceOption = [
    "--source <list>",
    "where the pools are read from: indexer, rpc",
    listOf(oneOf(["indexer", "rpc"])),
  ] as const;

  timing(
    "sync",
    "time the app's visits to a large synthetic pool, and a restore in each kind of pool, in Chromium",
  )
    .option("--deposits <list>", "the pools' sizes", listOf(wholeNumber(1000, 2_000_000)), [100_000])
    .option(...sourceOption, ["indexer"])
    .action(printing(async () => (await import("../../tools/bench/sync.ts")).benchSync));

  timing("history", "time the History page on a synthetic year of payments in Chromium, and check its CSV")
    .option("--payments <number>", "how many payments the year has", wholeNumber(12, 20_000), 1000)
    .option(...sourceOption, ["indexer"])
    .action(printing(async () => (await import("../../tools/bench/history.ts")).benchHistory));

  timing(
    "sequencer",
    "time a sequencer's commits from a backlog, its API, and its indexing of a synthetic history",
  )
    .option("--backlog <number>", "the deposits that wait", wholeNumber(32, 10_000), 640)
    .option(
      "--geth <rules>",
      "also commit the backlog on the geth on the PATH, under these rules: osaka or amsterdam",
      oneOf(["osaka", "amsterdam"]),
    )
    .option(
      "--deposits <list>",
      "the synthetic histories' sizes",
      listOf(wholeNumber(5000, 1_000_000)),
      [100_000, 200_000],
    )
    .action(printing(async () => (await import("../../tools/bench/sequencer.ts")).benchSequencer));

  timing(
    "accounts",
    "time three nodes' settling of private accounts, beside the paper's figures and a plain proof",
  )
    .option(
      "--batches <number>",
      "how many batches of transfers are timed, after one to warm up",
      wholeNumber(1, 100),
      9,
    )
    .option(
      "--delay <list>",
      "the milliseconds that a message takes from one node to another",
      listOf(wholeNumber(0, 200)),
      [0, 20],
    )
    .action(printing(async () => (await import("../../tools/bench/accounts.ts")).benchAccounts));

  timing("crowd", "time the results service's summary of 100,000 synthetic submissions").action(
    printing(async () => (await import("../../tools/bench/results.ts")).benchResults),
  );
}

/** Makes the handler of a command that loads a measurement, runs it and prints its report. */
function printing<Options>(
  load: () => Promise<(options: Options) => Promise<{ document: object; text: string }>>,
): (options: Options & Output) => Promise<void> {
  return async (options) => {
    const { document, text } = await (await load())(options);
    print(options, document, text);
  };
}

async function measure(suite: SuiteName, options: BenchOptions & Output): Promise<void> {
  await report(await (await import("../../tools/bench/run.ts")).runSuite(suite, options), options);
}

async function report(result: Result, options: Output): Promise<void> {
  const { exportResult } = await import("../../bench/export.ts");
  print(options, exportResult(result), (await import("../../tools/bench/report.ts")).formatResult(result));
  const failed = result.rows.find(({ failure }) => failure);
  if (failed) throw new Error(`${describeCell(failed)} failed. ${failed.failure}`);
}

function withTreeOptions(command: Command): Command {
  return command
    .option("--hash <list>", `any of ${HASHES.join(", ")} (default: all)`, listOf(oneOf(HASHES)))
    .option("--system <list>", `any of ${SYSTEMS.join(", ")} (default: groth16)`, listOf(oneOf(SYSTEMS)))
    .option(
      "--depth <list>",
      `the tree's depth, from 0 to ${MAX_DEPTH} (default: 1)`,
      listOf(wholeNumber(0, MAX_DEPTH)),
    )
    .option(
      "--opt <level>",
      "circom's optimisation level, 1 or 2 (default: 2 for Groth16, else 1)",
      wholeNumber(1, 2),
    )
    .option("--setup", "also time the set-up, rather than use a ready key");
}

function withPathOptions(command: Command): Command {
  return command
    .option("--path <list>", `any of ${PATHS.join(", ")} (default: all)`, listOf(oneOf(PATHS)))
    .option("--whole", "prove MiMC's and Pedersen's whole paths, rather than one level");
}

function withRounds(command: Command): Command {
  const parse = (text: string): number => Number(oneOf(ROUNDS.map(String))(text));
  return command.option(
    "--rounds <list>",
    `MiMC's rounds, any of ${ROUNDS.join(", ")} (default: 63, 255)`,
    listOf(parse),
  );
}

function withProverOptions(command: Command, defaultEngine: string): Command {
  return withRunOptions(command)
    .option(
      "--engine <list>",
      `any of ${ENGINES.join(", ")} (default: ${defaultEngine})`,
      listOf(oneOf(ENGINES)),
    )
    .option("--no-memory", "skip the fresh process per stage that measures peak memory");
}

function withRunOptions(command: Command): Command {
  return command
    .option("--runs <number>", "warm runs of each cell", wholeNumber(1, MAX_RUNS), DEFAULT_RUNS)
    .option("--browser", "run in headless Chromium, on the production build")
    .option("--json", "print the page's export format");
}
