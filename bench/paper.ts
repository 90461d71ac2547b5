// The figures of Guo et al. The Groth16 times are the plotting data of github.com/hanzeG/StealthHub (d8752e0), the
// others the console logs of github.com/hanzeG/zkp-benchmark (29c7114), and the withdrawal's are in the paper's text.
import { type Cell, type CellOf, type HashName, hashCount, isOf, type SystemName } from "./cell.ts";
import type { PathName, PathSystem } from "./suites/path-subjects.ts";

export const PAPER = {
  authors: "Guo et al.",
  title: "Benchmarking ZK-Friendly Hash Functions and SNARK Proving Systems for EVM-compatible Blockchains",
  conditions: {
    hashes:
      "Each of its times is one snarkjs command on a MacBook Pro M1, Node's start included, and every circuit is at O2. " +
      "Under Plonk and Fflonk there are times for MiMC only.",
    withdraw:
      "Its times are averages, for Tornado Cash at depth 25, and for its authors' own circuit on Poseidon2.",
    paths:
      "Its counts are Table 4 of Grassi et al., “Poseidon”, and are of the hashes alone. Its Rescue and MiMC are other versions than ours. " +
      "Its times are from native code: under Bulletproofs for 2^30 leaves on Ristretto (Table 5), and under Plonk for 2^34 leaves on BLS12-381 (Table 6).",
    systems:
      "A published comparison of these three, on native code, found the STARK quickest to prove and to verify, the SNARK's proof smallest, and Bulletproofs slowest.",
    engines:
      "Its times are from a cloud machine, with V8's former interpreter, Liftoff, and wabt. Its budget is 10 million gas in 300 ms.",
  },
} as const;

export const BUDGET_MS_PER_GAS = 300 / 10_000_000;

export type PaperFigures = Partial<
  Record<"constraints" | "hashConstraints" | "gates" | "setupMs" | "proveMs", number>
>;

/** Each list runs from depth 0 for as far as the authors got. */
type ByDepth = Partial<Record<HashName, number[]>>;

const CONSTRAINTS_PER_HASH: Record<HashName, number> = {
  mimc: 1320,
  gmimc: 678,
  neptune: 228,
  poseidon: 240,
  poseidon2: 240,
};

const SETUP_SECONDS: Record<SystemName, ByDepth> = {
  groth16: {
    mimc: [2.65, 6.62, 14.47, 21.68, 28.04, 36.99, 50.49, 93.86],
    gmimc: [12.26, 15.19, 27.82, 49.63, 112.01, 228.15, 511.6, 3475.97],
    neptune: [7.63, 21.1, 36.98, 39.98, 46.34, 82.83, 145.87, 283.62],
    poseidon: [1.97, 4.83, 10.5, 19.25, 31.27, 54.04, 67.36, 79.05],
    poseidon2: [1.86, 4.3, 9.23, 17.5, 27.15, 41.07, 57.48, 71.47],
  },
  plonk: { mimc: [0.88, 1.46, 2.3, 4.18, 7.74, 15.05, 30.24, 64.22] },
  fflonk: { mimc: [1.03, 1.88, 2.91, 5.14, 9.19, 15.91, 31.62, 74.83] },
};

/** Without the witness. */
const PROVE_SECONDS: Record<SystemName, ByDepth> = {
  groth16: {
    mimc: [0.55, 0.82, 1.34, 2.13, 3.73, 6.97, 13.37, 26.15],
    gmimc: [0.59, 0.9, 1.58, 2.86, 5.22, 9.9, 19.46, 38.27],
    neptune: [0.47, 0.54, 0.63, 0.87, 1.4, 2.18, 3.79, 6.79],
    poseidon: [0.42, 0.48, 0.61, 0.71, 1, 1.54, 2.42, 4.5],
    poseidon2: [0.43, 0.48, 0.56, 0.73, 1, 1.66, 2.57, 4.45],
  },
  plonk: { mimc: [1.76, 5.69, 10.3, 20.36, 39.27, 76.78, 152.4, 312.45] },
  fflonk: { mimc: [2.45, 7.16, 13.48, 25.88, 47.27, 88.71, 193.56, 377.16] },
};

const PLONK_GATES: ByDepth = {
  mimc: [1764, 5290, 12342, 26446, 54654, 111070, 223902, 449566],
  gmimc: [101031, 304879, 712575, 1527967, 3158751],
  neptune: [10658, 31992, 74660, 159996, 330668, 672012],
  poseidon: [2469, 7405, 17277, 37021, 76509, 155485],
  poseidon2: [2292, 6874, 16038, 34366, 71022, 144334],
};

/** Under Fflonk, the logs have MiMC's alone. */
const GATES: Record<SystemName, ByDepth> = {
  groth16: {},
  plonk: PLONK_GATES,
  fflonk: { mimc: PLONK_GATES.mimc },
};

const WITHDRAWALS = {
  slotpool: { constraints: 14_295, proveMs: 1600 },
  spend: {},
  tornado: { constraints: 34_815, proveMs: 3929 },
};

/** Table 4 of the Poseidon paper. */
const PATH_CONSTRAINTS: Partial<Record<PathName, number>> = {
  "poseidon-2to1": 7290,
  "poseidon-4to1": 4500,
  "poseidon-8to1": 4050,
  "rescue-prime": 8640,
  "mimc-2to1": 19_440,
  pedersen: 41_400,
  sha256: 826_020,
  blake2s: 630_180,
};

/** Its Table 5 for Ristretto, and the size in its Table 6 that is nearest to ours. */
const PATH_PROVE_MS: Record<PathSystem, Partial<Record<PathName, number>>> = {
  groth16: {},
  plonk: { "poseidon-4to1": 6300 },
  bulletproofs: { "poseidon-2to1": 8400, "poseidon-4to1": 6450, "poseidon-8to1": 5250 },
};

/** From the article on wasm for Ethereum 2.0, whose compiler is Liftoff. */
const OPERATION_MS: Record<CellOf<"engines">["name"], Partial<Record<Cell["engine"], number>>> = {
  "mimc-permutation": { compiled: 0.25, liftoff: 0.25, interpreted: 2700, "interpreted-host": 0.174 },
  "groth16-verification": { compiled: 26, liftoff: 26, interpreted: 3200 },
};

/** The paper's nearest counterpart of a cell, whatever the cell's optimisation level and engine. */
export function paperFigures(cell: Cell): PaperFigures {
  if (isOf("withdraw", cell)) return WITHDRAWALS[cell.name];
  if (isOf("paths", cell))
    return {
      hashConstraints: cell.system === "plonk" ? undefined : PATH_CONSTRAINTS[cell.name],
      proveMs: PATH_PROVE_MS[cell.system][cell.name],
    };
  if (isOf("engines", cell)) return { proveMs: OPERATION_MS[cell.name][cell.engine] };
  if (isOf("systems", cell) || isOf("circuit", cell)) return {};
  const { name, system, depth } = cell;
  const milliseconds = (table: Record<SystemName, ByDepth>): number | undefined => {
    const seconds = table[system][name]?.[depth];
    return seconds && Math.round(seconds * 1000);
  };
  return {
    constraints: CONSTRAINTS_PER_HASH[name] * hashCount(depth),
    gates: GATES[system][name]?.[depth],
    setupMs: milliseconds(SETUP_SECONDS),
    proveMs: milliseconds(PROVE_SECONDS),
  };
}
