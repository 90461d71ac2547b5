// What a cell will cost, before anything of it is built. The rates were fitted to runs on two cores of an
// AMD EPYC, and the memory of Plonk and Fflonk to the paper's. On another device they give the order of magnitude.
import { type Cell, type HashName, hashCount, isOf, type SystemName, snarkOf } from "./cell.ts";
import type { Plan } from "./plan.ts";
import { PATH_SUBJECTS, PLONK_LEVEL_GATES } from "./suites/path-subjects.ts";
import { describeCell } from "./titles.ts";

/** `terms` counts the entries of the three R1CS matrices. */
type Size = { constraints: number; terms: number; gates: number };

type Estimate = { downloadBytes: number; seconds: number; memoryBytes: number };

/** `memoryBytes` is what a cell takes while it works, and `keptBytes` what it holds between turns, beside its files. */
type CellEstimate = Estimate & { keptBytes?: number };

type Run = Pick<Plan, "cells" | "stages" | "runs">;

type Counts = [constraints: number, terms: number, gates: number];

/** One hash, at `--O1` and at `--O2`. A test holds these against the compiler. */
const HASH_SIZES: Record<HashName, [Counts, Counts]> = {
  mimc: [
    [1321, 5710, 1761],
    [1320, 5711, 1764],
  ],
  gmimc: [
    [1356, 4067, 1357],
    [678, 27922, 25889],
  ],
  neptune: [
    [928, 3012, 1149],
    [228, 12245, 11473],
  ],
  poseidon: [
    [517, 1629, 597],
    [240, 3040, 2469],
  ],
  poseidon2: [
    [515, 1737, 708],
    [240, 3011, 2292],
  ],
};

/** The note's hashes, beside a path of 25 levels. */
const NOTE_SIZE: Counts = [1862, 11500, 0];
const PATH_LEVELS = 25;
const SPEND_SIZE: Size = { constraints: 14_306, terms: 173_261, gates: 0 };

/** Bytes and seconds for each point of the FFT domain. Groth16 also pays for each term. */
const RATES: Record<
  SystemName,
  Record<"key" | "ptau" | "memory" | "setupSeconds" | "proveSeconds", number>
> = {
  groth16: { key: 330, ptau: 1150, memory: 4000, setupSeconds: 3e-4, proveSeconds: 1.3e-4 },
  plonk: { key: 1550, ptau: 190, memory: 8000, setupSeconds: 2.5e-4, proveSeconds: 1e-3 },
  fflonk: { key: 2300, ptau: 580, memory: 50000, setupSeconds: 3e-4, proveSeconds: 1.6e-3 },
};
const TERM_RATES = { key: 44, r1cs: 37, memory: 250, setupSeconds: 2.5e-4, proveSeconds: 3e-6 };
const IDLE_BYTES = 250e6;
/** A prover's worker holds these bytes and this share of a proof's memory. They were fitted to Chromium's peaks. */
const WORKER = { bytes: 100e6, share: 0.5 };
const SECONDS_PER_RUN = 0.08;

const FAST_ENGINE_GAIN = 2.8;
/** The download of a cell that snarkjs does not prove: its wasm module. */
const MODULE_BYTES = 400e3;
const SECONDS_PER_ROUND = { stark: 1e-4, bulletproofs: 3e-3 };
/** Each Poseidon path pads to 2^13 multipliers. */
const BULLETPROOF_PATH_SECONDS = 6;
const INTERPRETED_VERIFICATION_SECONDS = 2;

export function sizeOf(cell: Cell): Size {
  if (isOf("engines", cell)) return { constraints: 0, terms: 0, gates: 0 };
  if (isOf("systems", cell)) return { constraints: 3 * cell.rounds, terms: 13 * cell.rounds, gates: 0 };
  if (isOf("circuit", cell)) {
    // The most that the key's domain holds.
    const rows = 2 ** cell.power - 2;
    return { constraints: rows, terms: cell.terms ?? 0, gates: rows };
  }
  if (isOf("paths", cell)) {
    const { levelConstraints, fixedConstraints, levelTerms } = PATH_SUBJECTS[cell.name];
    return {
      constraints: cell.levels * levelConstraints + fixedConstraints,
      terms: cell.levels * levelTerms,
      gates: cell.levels * (PLONK_LEVEL_GATES[cell.name] ?? 0),
    };
  }
  const { name, depth, opt } = cell;
  if (name === "spend") return SPEND_SIZE;
  const hash = name === "slotpool" ? "poseidon2" : name === "tornado" ? "mimc" : name;
  const [hashes, rest] = depth === undefined ? [PATH_LEVELS, NOTE_SIZE] : [hashCount(depth), []];
  const [constraints, terms, gates] = HASH_SIZES[hash][opt === 1 ? 0 : 1].map(
    (count, at) => hashes * count + (rest[at] ?? 0),
  ) as Counts;
  return { constraints, terms, gates };
}

function estimateCell(cell: Cell, { stages, runs }: Pick<Plan, "stages" | "runs">): CellEstimate {
  const system = snarkOf(cell);
  if (!system || isOf("engines", cell)) {
    return {
      downloadBytes: MODULE_BYTES,
      seconds: (runs + 1) * secondsInWasm(cell),
      memoryBytes: IDLE_BYTES,
    };
  }
  const size = sizeOf(cell);
  const isGroth16 = cell.system === "groth16";
  const points = 2 ** Math.ceil(Math.log2((isGroth16 ? size.constraints : size.gates) + 2));
  const cost = (rate: keyof typeof TERM_RATES & keyof (typeof RATES)[SystemName]): number =>
    points * RATES[system][rate] + (isGroth16 ? size.terms * TERM_RATES[rate] : 0);

  const setsUp = stages.includes("setup");
  // A withdrawal is proved in a worker of its own, which keeps its memory until the run ends.
  const hasWorker = isOf("withdraw", cell);
  const workerBytes = hasWorker ? WORKER.bytes + WORKER.share * cost("memory") : 0;
  const perRun =
    SECONDS_PER_RUN +
    (stages.includes("prove") ? cost("proveSeconds") / (cell.engine === "fast" ? FAST_ENGINE_GAIN : 1) : 0);
  return {
    downloadBytes: setsUp ? points * RATES[system].ptau + size.terms * TERM_RATES.r1cs : cost("key"),
    seconds: (setsUp ? cost("setupSeconds") : 0) + (runs + 1) * perRun,
    memoryBytes: IDLE_BYTES + (hasWorker ? 0 : cost("memory")),
    keptBytes: workerBytes + (setsUp ? cost("key") : 0),
  };
}

function secondsInWasm({ system, engine, rounds, levels }: Cell): number {
  if (levels) return BULLETPROOF_PATH_SECONDS;
  if (system === "stark" || system === "bulletproofs")
    return SECONDS_PER_RUN + (rounds ?? 0) * SECONDS_PER_ROUND[system];
  return system === "groth16" && engine === "interpreted"
    ? INTERPRETED_VERIFICATION_SECONDS
    : SECONDS_PER_RUN;
}

/** What a whole plan will cost. Its cells take turns, so all their files and keys are in memory at once. */
export function estimatePlan(plan: Run): Estimate {
  const cells = plan.cells.map((cell) => estimateCell(cell, plan));
  const total = (key: keyof CellEstimate): number => cells.reduce((sum, cell) => sum + (cell[key] ?? 0), 0);
  const largest = Math.max(0, ...cells.map(({ memoryBytes }) => memoryBytes));
  return {
    downloadBytes: total("downloadBytes"),
    seconds: total("seconds"),
    memoryBytes: largest + total("downloadBytes") + total("keptBytes"),
  };
}

export const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;

/** Why a cell, even if it ran alone, is too large for a device with this much memory to spare, if it is. */
export function reasonToDecline(
  cell: Cell,
  plan: Pick<Plan, "stages" | "runs">,
  spareBytes: number,
): string | undefined {
  const { memoryBytes } = estimatePlan({ ...plan, cells: [cell] });
  return memoryBytes > spareBytes
    ? `Declined: ${describeCell(cell)} would take about ${gigabytes(memoryBytes)} of memory, and this device can spare ${gigabytes(spareBytes)}.`
    : undefined;
}

/** The cells that are not declined one by one. */
export function fittingCells(plan: Run, spareBytes: number): Cell[] {
  return plan.cells.filter((cell) => !reasonToDecline(cell, plan, spareBytes));
}

/** Why a run is too large as a whole, if it is: the cells that would each fit alone do not fit together. */
export function reasonToDeclineRun(plan: Run, spareBytes: number): string | undefined {
  const cells = fittingCells(plan, spareBytes);
  const { memoryBytes } = estimatePlan({ ...plan, cells });
  return memoryBytes > spareBytes
    ? `Declined: this run holds ${cells.length} circuits at once, which would take about ${gigabytes(memoryBytes)} of memory, and this device can spare ${gigabytes(spareBytes)}. Split it into smaller runs.`
    : undefined;
}
