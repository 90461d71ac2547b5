// A cell is one thing to measure: a circuit or an operation, with its size, proof system and engine.
import * as z from "zod/mini";
import type { CircuitName } from "../protocol/circuits.ts";
import type { SystemName } from "../prover/proof-systems.ts";
import type { HashName } from "./hashes/node-hashes.ts";
import { isProvable, PATH_SUBJECTS, PATH_SYSTEMS, PATHS } from "./suites/path-subjects.ts";

export const HASHES = ["mimc", "gmimc", "neptune", "poseidon", "poseidon2"] as const satisfies HashName[];
/** A fixed pool's circuit, an any-amount pool's, and the first on MiMC, as Tornado Cash has it. */
export const WITHDRAW_CIRCUITS = ["slotpool", "spend", "tornado"] as const;
export const SYSTEMS = ["groth16", "plonk", "fflonk"] as const satisfies SystemName[];
export const ENGINES = ["stock", "fast"] as const;
export const MAX_DEPTH = 7;

export const PREIMAGE_SYSTEMS = ["groth16", "stark", "bulletproofs"] as const;
export const ROUNDS = [15, 63, 255, 1023, 4095] as const;

const OPERATIONS = ["mimc-permutation", "groth16-verification"] as const;
/** The ways in which the `engines` suite runs an operation. A cell has its executor as its `engine`. */
export const EXECUTORS = ["compiled", "interpreted", "interpreted-host", "javascript", "evm"] as const;
export type Executor = (typeof EXECUTORS)[number];
/** Compiled wasm, held to one of V8's two compilers. That takes a process of its own. */
export const TIERS = ["liftoff", "turbofan"] as const;

export type { HashName, SystemName };

const absent = z.optional(z.undefined());
const unsized = { opt: absent, depth: absent, levels: absent, rounds: absent, stark: absent };
/** `opt` is circom's optimisation level. */
const groth16 = { ...unsized, system: z.literal("groth16"), engine: z.enum(ENGINES), opt: z.literal(2) };

/** The one kind of cell that each suite measures. */
const KINDS = {
  /** A tree of depth `d` has `2^(d + 1) - 1` hashes, as in the paper. */
  hashes: z.object({
    ...groth16,
    name: z.enum(HASHES),
    system: z.enum(SYSTEMS),
    opt: z.literal([1, 2]),
    depth: z.int().check(z.gte(0), z.lte(MAX_DEPTH)),
  }),
  withdraw: z.object({ ...groth16, name: z.enum(WITHDRAW_CIRCUITS) }),
  /** A membership path. `levels` is how many of its levels are proved: all, or one. */
  paths: z
    .object({
      ...unsized,
      name: z.enum(PATHS),
      system: z.enum(PATH_SYSTEMS),
      engine: z.enum([...ENGINES, "wasm"]),
      opt: z.optional(z.literal([1, 2])),
      levels: z.int().check(z.gte(1), z.lte(30)),
    })
    .check(
      z.refine(
        ({ name, system, engine, opt, levels }): boolean =>
          isProvable(name, system) &&
          (system === "groth16" || levels === PATH_SUBJECTS[name].levels) &&
          (system === "bulletproofs"
            ? engine === "wasm" && !opt
            : engine !== "wasm" && opt === defaultOpt(system)),
        "is not a path that this system proves",
      ),
    ),
  systems: z.object({
    ...unsized,
    name: z.literal("mimc-preimage"),
    system: z.enum(PREIMAGE_SYSTEMS),
    engine: z.enum(["stock", "wasm"]),
    rounds: z.literal(ROUNDS),
    /** The STARK's options, if they differ from the paper's. */
    stark: z.optional(z.object({ queries: z.int(), blowup: z.int(), grinding: z.int() })),
  }),
  engines: z.object({
    ...unsized,
    name: z.enum(OPERATIONS),
    system: z.enum(["none", "groth16"]),
    engine: z.enum([...EXECUTORS, ...TIERS]),
  }),
  /** A user's own circuit. Its key has an FFT domain of `2^power` points and, under Groth16, `terms` matrix entries. */
  circuit: z.object({
    ...unsized,
    name: z.literal("own"),
    system: z.enum(SYSTEMS),
    engine: z.enum(ENGINES),
    power: z.int().check(z.gte(0), z.lte(32)),
    terms: z.optional(z.int().check(z.gte(0))),
  }),
};

export type SuiteName = keyof typeof KINDS;

export const SUITES = Object.keys(KINDS) as SuiteName[];

export const cellSchema = z.discriminatedUnion("name", [
  KINDS.hashes,
  KINDS.withdraw,
  KINDS.paths,
  KINDS.systems,
  KINDS.engines,
  KINDS.circuit,
]);

export type CellOf<Suite extends SuiteName> = z.infer<(typeof KINDS)[Suite]>;
export type Cell = CellOf<SuiteName>;

export function isOf<Suite extends SuiteName>(suite: Suite, cell: Cell): cell is CellOf<Suite> {
  return KINDS[suite].shape.name.safeParse(cell.name).success;
}

/** A cell's identity as text. It ignores whatever a row adds to its cell. */
export function cellId({ name, system, engine, opt, depth, levels, rounds, stark }: Cell): string {
  return [name, system, engine, opt, depth, levels, rounds, ...Object.values(stark ?? {})].join(" ");
}

/** circom's better level for a system. `--O2` makes long sums, which Groth16 gets free and Plonk pays for. */
export function defaultOpt(system: SystemName): 1 | 2 {
  return system === "groth16" ? 2 : 1;
}

export function hashCount(depth: number): number {
  return 2 ** (depth + 1) - 1;
}

/** The snarkjs system that a cell's circuit is for, if it has a circuit. */
export function snarkOf({ system }: Cell): SystemName | undefined {
  return SYSTEMS.find((each) => each === system);
}

/** The pool's circuit that a cell proves, if it does. Those come with the app, and are not built for the benchmark. */
export function poolCircuitOf({ name }: Cell): CircuitName | undefined {
  if (name === "slotpool") return "withdraw";
  return name === "spend" ? name : undefined;
}

/** Names a cell's compiled circuit, which all systems and engines share. */
export function circuitId({ name, depth, opt, levels, rounds }: Cell): string {
  return depth === undefined ? [name, levels ?? rounds ?? []].flat().join("-") : `${name}-d${depth}-O${opt}`;
}

/** Names a cell's entry in the catalog. */
export function artifactId(cell: Cell): string {
  return `${circuitId(cell)}-${cell.system}`;
}
