import * as z from "zod/mini";
import { artifactId, cellSchema, poolCircuitOf, snarkOf } from "./cell.ts";
import type { Plan } from "./plan.ts";

/** `path` is relative to the catalog. */
const fileSchema = z.object({ path: z.string(), sha256: z.string(), bytes: z.int() });

const entrySchema = z.object({
  constraints: z.int(),
  gates: z.optional(z.int()),
  power: z.int(),
  r1cs: fileSchema,
  wasm: fileSchema,
  /** A ready development key, for a run without set-up. */
  zkey: z.optional(fileSchema),
  /** The powers of tau, for a run with set-up. */
  ptau: z.optional(fileSchema),
  /** The bytecode of the ready key's Solidity verifier, for the `engines` suite. */
  verifier: z.optional(fileSchema),
});

/** `circuits/bench/catalog.json`: what has been built, by `artifactId`. */
export const catalogSchema = z.object({ compiler: z.string(), entries: z.record(z.string(), entrySchema) });

export type CatalogFile = z.infer<typeof fileSchema>;
export type CatalogEntry = z.infer<typeof entrySchema>;
export type Catalog = z.infer<typeof catalogSchema>;

export const buildRequestSchema = z.object({ cell: cellSchema, file: z.enum(["zkey", "ptau"]) });

/** What to build for a cell: its circuit, and either a ready key or the powers of tau. */
export type BuildRequest = z.infer<typeof buildRequestSchema>;

/** The local stack builds on demand: POST `{ needs }` to `builderUrl`, and GET this from it. */
export const builderStatusSchema = z.object({
  /** How many requests are queued or being built. */
  waiting: z.int(),
  /** What it is doing, in words. */
  doing: z.optional(z.string()),
  /** Why a build failed, by `artifactId`. Asking again clears it. */
  failures: z.record(z.string(), z.string()),
});

export type BuilderStatus = z.infer<typeof builderStatusSchema>;

export function buildRequestsOf({ cells, stages }: Pick<Plan, "cells" | "stages">): BuildRequest[] {
  const file = stages.includes("setup") ? "ptau" : "zkey";
  const built = cells.filter((cell) => snarkOf(cell) && !poolCircuitOf(cell) && cell.name !== "own");
  return [...new Map(built.map((cell) => [artifactId(cell), { cell, file } as const])).values()];
}

export function isBuilt(catalog: Catalog, { cell, file }: BuildRequest): boolean {
  return catalog.entries[artifactId(cell)]?.[file] !== undefined;
}
