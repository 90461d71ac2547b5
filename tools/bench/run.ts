// Runs a suite from Node, with what only Node can add: memory per stage, gas on anvil, and V8's compilers.
import { join } from "node:path";
import { buildRequestsOf } from "../../bench/catalog.ts";
import {
  artifactId,
  type CellOf,
  cellSchema,
  isOf,
  poolCircuitOf,
  SUITES,
  type SuiteName,
  TIERS,
} from "../../bench/cell.ts";
import { reasonToDeclineRun } from "../../bench/estimate.ts";
import { type Choices, type Plan, planOf, STAGE_CHOICES } from "../../bench/plan.ts";
import { loadFiles, type Platform } from "../../bench/platform.ts";
import type { MemoryStage, Result, Row } from "../../bench/result.ts";
import { treeSignals } from "../../bench/suites/hashes.ts";
import { loadWithdrawCircuit, randomWithdrawal } from "../../bench/suites/withdraw.ts";
import { describeCell } from "../../bench/titles.ts";
import { stopThreads } from "../../prover/engines.ts";
import { PROOF_SYSTEMS } from "../../prover/proof-systems.ts";
import { callOnce } from "../../services/child.ts";
import { describeFailure } from "../../services/failure.ts";
import { startAnvil } from "../anvil.ts";
import { build, buildStaticSite } from "../build/build.ts";
import { buildCircuits, POOL_CIRCUITS } from "../build/circuits.ts";
import { buildKernel } from "../build/kernel.ts";
import { SITE } from "../build/site.ts";
import { withProgress } from "../progress.ts";
import { createBuilder, SPARE_BYTES } from "./builder.ts";
import { nodePlatform, runInNode } from "./platform.ts";
import type { Materials, StageChild } from "./stage-child.ts";
import { prepareStore } from "./store.ts";
import type { TierChild } from "./tier-child.ts";

export type BenchOptions = Pick<Choices, "opt" | "runs" | "whole" | "rounds"> &
  Choices["stark"] &
  Partial<Record<"setup" | "browser" | "memory" | "gas", boolean>> & {
    hash?: Choices["hashes"];
    circuit?: Choices["circuits"];
    path?: Choices["paths"];
    depth?: Choices["depths"];
    /** Each suite's command has checked these against its own values. As `never[]`, they fit every suite's choices. */
    system?: never[];
    engine?: never[];
  };

const TIER_FLAGS = { liftoff: "--liftoff-only", turbofan: "--no-liftoff" };

function choicesOf({ hash, circuit, path, depth, system, engine, setup, ...rest }: BenchOptions): Choices {
  const named = {
    hashes: hash,
    circuits: circuit,
    paths: path,
    depths: depth,
    systems: system,
    pathSystems: system,
    provers: system,
    engines: engine,
    executors: engine,
  };
  return { ...rest, ...named, stark: rest, stages: setup ? STAGE_CHOICES : undefined };
}

/** Builds what a suite needs, and measures it. A cell that fails has a `failure` in its row. */
export async function runSuite(suite: SuiteName, options: BenchOptions): Promise<Result> {
  const plan = planOf(suite, choicesOf(options));
  const refusal = reasonToDeclineRun(plan, SPARE_BYTES);
  if (refusal) throw new RangeError(refusal);
  if (suite === "paths" && plan.cells.length === 0)
    throw new Error(
      "Plonk and Bulletproofs prove Poseidon's trees only. Add one to --path, or groth16 to --system.",
    );
  if (options.browser) await build();
  else await Promise.all([buildKernel(), suite === "withdraw" && buildCircuits(POOL_CIRCUITS)]);
  // A verifier's gas takes a ready key, which a plan with a set-up does not build.
  const unbuilt = await buildFor(plan, ...(options.gas ? [{ ...plan, stages: [] }] : []));

  const result = await withProgress("Measuring", async () =>
    options.browser ? (await import("./browser.ts")).runInBrowser(plan) : runInNode(plan),
  );
  for (const row of result.rows) row.failure = unbuilt[artifactId(row)] ?? row.failure;
  if (suite === "engines" && !options.browser) await addTiers(result, plan);
  if (options.memory) await addMemory(result, plan, options);
  if (options.gas) await addVerifierGas(result);
  await stopThreads();
  return result;
}

/** Builds what the page's buttons need and whatever else is asked for, into the static site, and returns its folder. */
export async function buildForSite(options: BenchOptions): Promise<string> {
  const [failure] = Object.values(
    await buildFor(
      planOf("hashes", choicesOf(options)),
      planOf("paths", { paths: options.path, whole: options.whole }),
      planOf("paths", {
        paths: options.path ?? [],
        pathSystems: options.system?.filter((each) => each === "plonk"),
      }),
      planOf("systems", options),
      ...SUITES.map((suite) => planOf(suite)),
    ),
  );
  await buildStaticSite();
  if (failure) throw new Error(failure);
  return SITE;
}

/** Builds the circuits and keys of these plans. Returns why each that failed did so, by `artifactId`. */
async function buildFor(...plans: Plan[]): Promise<Record<string, string>> {
  await prepareStore();
  const builder = createBuilder(withProgress);
  await builder.build(plans.flatMap(buildRequestsOf));
  return builder.status().failures;
}

/** Adds rows for each of V8's two compilers. Each takes a process of its own, since flags choose the compiler. */
async function addTiers(result: Result, plan: Plan): Promise<void> {
  const compiled = plan.cells
    .filter((cell) => isOf("engines", cell))
    .filter(({ engine }) => engine === "compiled");
  for (const engine of compiled.length > 0 ? TIERS : []) {
    const cells = compiled.map((cell) => ({ ...cell, engine }));
    const run = () =>
      callOnce<TierChild>(join(import.meta.dirname, "tier-child.ts"), { ...plan, cells }, [
        TIER_FLAGS[engine],
      ]);
    const { rows } = await withProgress(`Measuring under ${TIER_FLAGS[engine]}`, run);
    result.rows.push(...rows);
  }
}

async function addMemory(result: Result, plan: Plan, { browser }: BenchOptions): Promise<void> {
  // In a browser only the pools' circuits are measured, since twenty proofs of every cell would take too long.
  const rows = browser ? result.rows.filter(poolCircuitOf) : result.rows;
  await forEachRow(rows, "Memory", async (row) => {
    if (!isOf("hashes", row) && !isOf("withdraw", row)) return;
    if (!browser) row.peakBytes = await measureMemory(row, plan, nodePlatform());
    else
      Object.assign(row, await (await import("./browser.ts")).measureRenderer(plan, cellSchema.parse(row)));
  });
}

async function addVerifierGas(result: Result): Promise<void> {
  const { measureVerifierGas } = await import("./solidity.ts");
  const anvil = await startAnvil();
  await forEachRow(result.rows, "Gas", async (row) => {
    if (isOf("hashes", row)) row.verifierGas = await measureVerifierGas(row, nodePlatform(), anvil.client);
  });
  await anvil.stop();
}

async function forEachRow(rows: Row[], title: string, work: (row: Row) => Promise<void>): Promise<void> {
  for (const row of rows.filter(({ failure }) => !failure)) {
    await withProgress(`${title}: ${describeCell(row)}`, () => work(row)).catch((error: unknown) => {
      row.failure = describeFailure(error);
    });
  }
}

/** The peak resident size of a fresh process for each stage, as the paper measured it. */
async function measureMemory(
  row: Row & CellOf<"hashes" | "withdraw">,
  { stages }: Plan,
  platform: Platform,
): Promise<Row["peakBytes"]> {
  const peaks: Partial<Record<MemoryStage, number>> = {};
  async function run(stage: MemoryStage, materials: Partial<Materials>): Promise<Materials> {
    const module = join(import.meta.dirname, "stage-child.ts");
    const { made, peakBytes } = await callOnce<StageChild>(module, {
      system: row.system,
      engine: row.engine,
      stage,
      materials,
    });
    peaks[stage] = peakBytes;
    return made as Materials;
  }

  async function circuitOf(): Promise<Pick<Materials, "wasm" | "zkey">> {
    if (row.depth === undefined) return (await loadWithdrawCircuit(platform, row)).circuit;
    if (!stages.includes("setup")) return (await loadFiles(platform, row, ["wasm", "zkey"])).files;
    const { wasm, r1cs, ptau } = (await loadFiles(platform, row, ["wasm", "r1cs", "ptau"])).files;
    return { wasm, zkey: (await run("setup", { r1cs, ptau })).zkey };
  }

  const { wasm, zkey } = await circuitOf();
  if (row.witnessMs.length === 0) return peaks;
  const signals = row.depth === undefined ? (await randomWithdrawal(row)).signals : treeSignals(row);
  const { witness } = await run("witness", { wasm, signals });
  if (!row.verified) return peaks;
  const { proof } = await run("prove", { zkey, witness });
  await run("verify", { proof, verificationKey: await PROOF_SYSTEMS[row.system].verificationKey(zkey) });
  return peaks;
}
