// What a depositor can do without any sequencer: take back a deposit that was refused or has expired, and seal a
// batch so that its deadline starts to run. Both are public, and do no harm if they are sent twice.
import { type Address, encodeFunctionData, type Hex } from "viem";
import { poolAbi } from "../protocol/abi.ts";
import type { Batch } from "../protocol/batch.ts";
import { entryAt, placeOf } from "../protocol/state.ts";
import { SlotpoolError } from "./errors.ts";
import type { HeldNote } from "./keyring.ts";
import { statusOf } from "./note-view.ts";
import { type PlanStep, poolAt } from "./plan.ts";
import {
  accountOf,
  awaitEarlier,
  awaitTransaction,
  begin,
  claim,
  type Run,
  readStep,
  transact,
} from "./run.ts";
import type { Session } from "./session.ts";

/**
 * Anyone can deposit a copy of a note, to bait its owner into acting for a stranger's address. So where `from` has
 * deposits of its own to see to, those of other addresses are passed over, unless `everyDepositor` asks for them.
 */
export function reclaimSteps(
  { pools }: Session,
  notes: readonly HeldNote[],
  from: Address,
  everyDepositor: boolean,
): PlanStep[] {
  const found = notes.flatMap((held) => {
    const { pool } = held;
    if (pools.status(pool).state !== "current") return [];
    const snapshot = pools.current(pool);
    const status = statusOf(snapshot, held);
    const step = (kind: "reclaim" | "seal", index: number, amount: bigint) => ({
      step: { kind, pool: pool.address, note: held.id, index, amount, fee: 0n },
      isOwn: entryAt(snapshot.state, index).depositor === from,
    });
    const reclaims = status.reclaims.map(({ index }) =>
      step("reclaim", index, pool.denomination + pool.commitFee),
    );
    // A chain that makes no blocks has a clock that stands still.
    const now = Math.max(snapshot.clock.now, Date.now() / 1000);
    const isSealable = status.state === "queued" && !status.sealed && now >= status.sealableAt;
    return isSealable ? [...reclaims, step("seal", status.index, 0n)] : reclaims;
  });

  const wanted =
    everyDepositor || !found.some(({ isOwn }) => isOwn) ? found : found.filter(({ isOwn }) => isOwn);
  // One seal serves every note in the batch.
  const sealers = new Map(
    wanted.flatMap(({ step }) => (step.kind === "seal" ? [[step.pool, step] as const] : [])),
  );
  return wanted
    .filter(({ step }) => step.kind === "reclaim" || sealers.get(step.pool) === step)
    .map(({ step }, position) => ({ ...step, position }));
}

export async function sendReclaim(run: Run): Promise<void> {
  const account = await accountOf(run);
  await awaitEarlier(run, account);
  await begin(run);
  for (const step of run.plan.steps) {
    while ((await readStep(run, step)).state !== "done") {
      const call = { to: step.pool, data: callData(run, step) };
      const claimed = await claim(run, step);
      if (claimed) await transact(run, account, step, claimed, call);
      await awaitTransaction(run, account, step);
    }
  }
}

function callData({ deployment, pools }: Run, { kind, pool, index = -1 }: PlanStep): Hex {
  if (kind === "seal") return encodeFunctionData({ abi: poolAbi, functionName: "seal" });
  const { batch, position } = placeOf(pools.current(poolAt(deployment, pool)).state, index);
  const { entries } = pools.current(poolAt(deployment, pool)).state.batches[batch] ?? ({} as Partial<Batch>);
  if (!entries) throw new SlotpoolError("void", "The pool has no such deposit.");
  return encodeFunctionData({
    abi: poolAbi,
    functionName: "reclaim",
    args: [BigInt(batch), entries, BigInt(position)],
  });
}
