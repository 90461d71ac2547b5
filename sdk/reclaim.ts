// What a depositor can do without any sequencer: take back a deposit that was refused or has expired, and seal a
// batch so that its deadline starts to run. Both are public, and do no harm if they are sent twice.

import { type Address, encodeFunctionData, type Hex } from "viem";
import { poolAbi } from "../protocol/abi.ts";
import { unpack } from "../protocol/batch.ts";
import { encodeReclaim } from "../protocol/calls.ts";
import { isAmountPool } from "../protocol/deployment.ts";
import { entryAt, placeOf } from "../protocol/state.ts";
import { t } from "../protocol/text.ts";
import { proveLateCommit } from "./any-amount/rescue.ts";
import { nowIn } from "./clock.ts";
import { SlotpoolError } from "./errors.ts";
import type { NoteView } from "./note-view.ts";
import { type PlanStep, poolAt } from "./plan.ts";
import { awaitTransaction, begin, claim, type Run, readStep, transact, walletOf } from "./run.ts";
import type { Session } from "./session.ts";
import { awaitEarlier } from "./transaction.ts";

/**
 * Anyone can deposit a copy of a note, to bait its owner into acting for a stranger's address. So where `from` has
 * deposits of its own to reclaim or seal, those of other addresses are passed over, unless `everyDepositor` asks for them.
 */
export function reclaimSteps(
  { deployment, pools }: Session,
  notes: readonly NoteView[],
  from: Address,
  everyDepositor: boolean,
): PlanStep[] {
  const found = notes.flatMap((note) => {
    if (note.state === "unreadable" || note.isChange) return [];
    const pool = poolAt(deployment, note.pool);
    const snapshot = pools.current(pool);
    const step = (kind: "reclaim" | "seal", index: number, amount: bigint) => ({
      step: { kind, pool: pool.address, note: note.id, index, amount, fee: 0n },
      isOwn: entryAt(snapshot.state, index).depositor === from,
    });
    const reclaims = note.reclaims.map(({ index }) => step("reclaim", index, note.amount + pool.commitFee));
    const isSealable = note.state === "queued" && !note.sealed && nowIn(snapshot) >= note.sealableAt;
    return isSealable ? [...reclaims, step("seal", note.index, 0n)] : reclaims;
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

/** Sends reclaims, seals and late commits, one after the other. */
export async function sendPublicSteps(run: Run): Promise<void> {
  const account = await walletOf(run);
  await awaitEarlier(run, account);
  await begin(run);
  for (const step of run.plan.steps) {
    while ((await readStep(run, step)).state !== "done") {
      const call = { to: step.pool, data: await callData(run, step) };
      const claimed = await claim(run, step, () => true);
      if (claimed) await transact(run, account, step, claimed, call);
      await awaitTransaction(run, account, step);
    }
  }
}

async function callData(run: Run, step: PlanStep): Promise<Hex> {
  const pool = run.poolOf(step);
  if (step.kind === "seal") return encodeFunctionData({ abi: poolAbi, functionName: "seal" });
  if (step.kind === "commit" && isAmountPool(pool)) return proveLateCommit(run, pool, step);
  const { state } = run.pools.current(pool);
  const { batch, position } = placeOf(state, step.index ?? -1);
  const entries = state.batches[batch]?.entries;
  if (!entries) throw new SlotpoolError("void", t`The pool has no such deposit.`);
  return encodeReclaim(pool, batch, unpack(entries), position);
}
