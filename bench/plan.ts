import type { Engine } from "../prover/engines.ts";
import {
  type Cell,
  type CellOf,
  defaultOpt,
  ENGINES,
  EXECUTORS,
  type Executor,
  HASHES,
  type HashName,
  PREIMAGE_SYSTEMS,
  type SuiteName,
  SYSTEMS,
  type SystemName,
  WITHDRAW_CIRCUITS,
} from "./cell.ts";
import type { OwnFiles } from "./own/files.ts";
import { isProvable, PATH_SUBJECTS, PATHS, type PathName, type PathSystem } from "./suites/path-subjects.ts";

/** What a run may be asked for. To prove is also to compute the witness, and to verify. */
export const STAGE_CHOICES = ["setup", "witness", "prove"] as const;
export type StageChoice = (typeof STAGE_CHOICES)[number];

/** Warm runs of each cell. With fewer than six, no interval reaches 95% confidence. */
export const DEFAULT_RUNS = 7;
export const MAX_RUNS = 100;

/** The STARK's options in the paper that compares the three systems. */
export const STARK_OPTIONS = { queries: 42, blowup: 8, grinding: 16 };

/** A path with more constraints is proved for one level. `usual` keeps the standard run within a minute. */
const MAX_PATH_CONSTRAINTS = { usual: 2 ** 14, whole: 2 ** 17 };

export type Plan = {
  suite: SuiteName;
  cells: Cell[];
  stages: readonly StageChoice[];
  /** Warm runs of each cell, after its cold one. */
  runs: number;
  /** Decides the order of the cells. */
  seed: number;
  /** In `circuit`, the user's files. They are no part of the result. */
  files?: OwnFiles;
};

/** A user's choices for a run. Each suite reads those that concern it. */
export type Choices = {
  hashes?: readonly HashName[];
  systems?: readonly SystemName[];
  depths?: readonly number[];
  /** By default, each system's better level. */
  opt?: 1 | 2;
  engines?: readonly Engine[];
  circuits?: readonly CellOf<"withdraw">["name"][];
  paths?: readonly PathName[];
  pathSystems?: readonly PathSystem[];
  whole?: boolean;
  provers?: readonly CellOf<"systems">["system"][];
  rounds?: readonly CellOf<"systems">["rounds"][];
  /** Every combination is run. */
  stark?: Partial<Record<keyof typeof STARK_OPTIONS, readonly number[]>>;
  executors?: readonly Executor[];
  stages?: Plan["stages"];
  runs?: number;
};

const CELLS: { [Suite in SuiteName]: (choices: Choices) => CellOf<Suite>[] } = {
  hashes: ({ hashes = HASHES, systems = [SYSTEMS[0]], depths = [1], engines = ["stock"], opt }) =>
    systems.flatMap((system) =>
      depths.flatMap((depth) =>
        hashes.flatMap((name) =>
          engines.map((engine) => ({ name, system, engine, depth, opt: opt ?? defaultOpt(system) })),
        ),
      ),
    ),

  withdraw: ({ circuits = WITHDRAW_CIRCUITS, engines = ENGINES }) =>
    circuits.flatMap((name) => engines.map((engine) => ({ name, engine, system: "groth16", opt: 2 }))),

  paths: ({ paths = PATHS, pathSystems = ["groth16"], ...choices }) =>
    pathSystems.flatMap((system) => paths.flatMap((name) => pathCells(name, system, choices))),

  systems: ({ provers = PREIMAGE_SYSTEMS, rounds = [63, 255], stark }) =>
    rounds.flatMap((rounds) =>
      provers.flatMap((system) => {
        const cell = {
          name: "mimc-preimage",
          system,
          engine: system === "groth16" ? "stock" : "wasm",
          rounds,
        } as const;
        return system === "stark" ? starkVariants(stark).map((variant) => ({ ...cell, ...variant })) : [cell];
      }),
    ),

  // Only MiMC is simple enough to have a version for every executor.
  engines: ({ executors = EXECUTORS }) => [
    ...executors.map((engine) => ({ name: "mimc-permutation", system: "none", engine }) as const),
    ...executors
      .filter((engine) => engine !== "interpreted-host" && engine !== "javascript")
      .map((engine) => ({ name: "groth16-verification", system: "groth16", engine }) as const),
  ],

  // Its cells depend on the user's key, so `planOwnCircuit` makes them.
  circuit: () => [],
};

function pathCells(
  name: PathName,
  system: PathSystem,
  { engines = ["fast"], whole }: Choices,
): CellOf<"paths">[] {
  if (!isProvable(name, system)) return [];
  const { levels, levelConstraints } = PATH_SUBJECTS[name];
  if (system === "bulletproofs") return [{ name, engine: "wasm", system, levels }];
  const fits = levels * levelConstraints <= MAX_PATH_CONSTRAINTS[whole ? "whole" : "usual"];
  return engines.map((engine) => ({
    name,
    engine,
    system,
    opt: defaultOpt(system),
    levels: fits ? levels : 1,
  }));
}

function starkVariants(given: Choices["stark"] = {}): Pick<CellOf<"systems">, "stark">[] {
  const values = (option: keyof typeof STARK_OPTIONS): readonly number[] =>
    given[option] ?? [STARK_OPTIONS[option]];
  return values("queries")
    .flatMap((queries) =>
      values("blowup").flatMap((blowup) =>
        values("grinding").map((grinding) => ({ queries, blowup, grinding })),
      ),
    )
    .map((stark) => (JSON.stringify(stark) === JSON.stringify(STARK_OPTIONS) ? {} : { stark }));
}

/** The cells and stages for these choices. With none, it is the page's standard run. */
export function planOf(suite: SuiteName, choices: Choices = {}): Plan {
  const { stages = suite === "systems" ? STAGE_CHOICES : ["witness", "prove"], runs = DEFAULT_RUNS } =
    choices;
  return { suite, cells: CELLS[suite](choices), stages, runs, seed: Math.floor(Math.random() * 2 ** 31) };
}
