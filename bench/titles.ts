// The titles of cells. A cell's subject is what it compares, such as a hash, and its setting is all the rest.
import { type Cell, type CellOf, hashCount, isOf } from "./cell.ts";
import { PATH_SUBJECTS } from "./suites/path-subjects.ts";

export const TITLES = {
  mimc: "MiMC",
  gmimc: "GMiMC",
  neptune: "Neptune",
  poseidon: "Poseidon",
  poseidon2: "Poseidon2",
  slotpool: "Slotpool",
  spend: "Any-amount spend",
  tornado: "Tornado shape",
  groth16: "Groth16",
  plonk: "Plonk",
  fflonk: "Fflonk",
  stark: "STARK",
  bulletproofs: "Bulletproofs",
  "mimc-permutation": "One MiMC permutation",
  "groth16-verification": "One Groth16 verification",
  compiled: "Compiled wasm",
  interpreted: "Interpreted wasm",
  "interpreted-host": "Interpreted, host arithmetic",
  javascript: "JavaScript BigInt",
  evm: "EVM in JavaScript",
  liftoff: "Compiled by Liftoff",
  turbofan: "Compiled by TurboFan",
};

/** How many times the measured part goes into the whole. Above 1, the whole is computed and must be called so. */
export function scaleOf(cell: Cell): number {
  return isOf("paths", cell) ? PATH_SUBJECTS[cell.name].levels / cell.levels : 1;
}

export function subjectOf(cell: Cell): string {
  if (isOf("paths", cell)) return PATH_SUBJECTS[cell.name].title + (scaleOf(cell) > 1 ? ", one level" : "");
  if (isOf("systems", cell)) return TITLES[cell.system] + describeOptions(cell);
  if (isOf("circuit", cell)) return `${cell.engine} engine`;
  return TITLES[isOf("engines", cell) ? cell.engine : cell.name];
}

/** The subject, where its figure is scaled to the whole. */
export function wholeSubjectOf(cell: Cell): string {
  return isOf("paths", cell) && scaleOf(cell) > 1
    ? `${PATH_SUBJECTS[cell.name].title} (computed)`
    : subjectOf(cell);
}

export function settingOf(cell: Cell): string {
  if (isOf("systems", cell)) return `MiMC of ${cell.rounds} rounds`;
  if (isOf("engines", cell)) return TITLES[cell.name];
  if (isOf("circuit", cell)) return `Your circuit under ${TITLES[cell.system]}`;
  const { system, depth, opt, engine } = cell;
  const size =
    depth === undefined
      ? []
      : [`depth ${depth} (${hashCount(depth)} ${depth ? "hashes" : "hash"})`, `O${opt}`];
  return [TITLES[system], ...size, `${engine} engine`].join(", ");
}

export function describeCell(cell: Cell): string {
  if (isOf("hashes", cell)) return `${TITLES[cell.name]}, ${TITLES[cell.system]}, depth ${cell.depth}`;
  if (isOf("paths", cell) && cell.system !== "groth16") return `${subjectOf(cell)}, ${TITLES[cell.system]}`;
  return isOf("systems", cell) || isOf("engines", cell) || isOf("circuit", cell)
    ? `${settingOf(cell)}, ${subjectOf(cell)}`
    : subjectOf(cell);
}

function describeOptions({ stark }: CellOf<"systems">): string {
  return stark ? ` (${stark.queries} queries, blow-up ${stark.blowup}, grinding ${stark.grinding})` : "";
}
