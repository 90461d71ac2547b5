// What trees of other depths would cost, as in Figure 10 of Guo et al. All of it is computed, not measured.
import { BATCH_SIZE } from "../../protocol/batch.ts";
import type { BatchGas, PoolGas } from "./steps.ts";
import { batchGas } from "./transfers.ts";

export const SLOT_DEPTHS = [1, 2, 3, 4, 5, 6, 7, 8, 9];
export const ERA_DEPTHS = [20, 25, 30, 35, 40];

/** Constraints at `--O2`: a Poseidon2 node; and a note's two Pedersen hashes with the context's square. */
const NODE = 240;
const NOTE = 1812;

/** Each level of the path has a node, a switch and a direction bit. */
export function withdrawConstraints(slotDepth: number, eraDepth: number): number {
  return NOTE + (NODE + 2) * (slotDepth + eraDepth);
}

/** Each leaf but one adds a node and a step of Horner's rule. The era's two paths share their direction bits. */
export function slotConstraints(slotDepth: number, eraDepth: number): number {
  return (NODE + 1) * (2 ** slotDepth - 1) + (2 * (NODE + 1) + 1) * eraDepth;
}

/** A full batch of `n` deposits costs `perBatch + n * perDeposit`. The era's depth plays no part. */
export type BatchModel = { perBatch: number; perDeposit: number };

export function batchModel(pool: PoolGas): BatchModel {
  const small = pool.partial[0] as BatchGas;
  const perEntry = (pool.full.commit - small.commit) / (BATCH_SIZE - small.fill);
  const perDeposit = Math.round(pool.approve + pool.deposit + perEntry);
  return { perDeposit, perBatch: Math.round(batchGas(pool.full) - BATCH_SIZE * perDeposit) };
}

export function transferGas(
  { perBatch, perDeposit }: BatchModel,
  slotDepth: number,
  withdrawal: number,
): number {
  return Math.round(perDeposit + perBatch / 2 ** slotDepth + withdrawal);
}
