// A receipt of a fixed pool: a `withdraw` proof against a tree of chosen leaves.
import { BATCH_SIZE, hasBit, leavesOf, unpack, withBit } from "../batch.ts";
import { findPayout, ReceiptError, type ReceiptEvidence, type Subject } from "../receipt.ts";
import { type PoolState, placeOf } from "../state.ts";
import { t } from "../text.ts";
import { type Era, emptyEra, eraRoot, leafSiblings, type NodeHash, setSlots, slotRoot } from "../tree.ts";
import type { Path } from "./statements.ts";

/** The leaves that a claim allows, as a slot of them for each batch. `own` is a leaf that must be among them. */
export function chooseLeaves(
  state: PoolState,
  { nullifierHash, claim }: Subject,
  own?: number,
): Omit<ReceiptEvidence, "root"> & { slots: Map<number, bigint[]> } {
  const payout = findPayout(state, nullifierHash);
  if (claim.kind === "origin") throw new ReceiptError(t`A fixed pool has no receipts of this kind.`);
  const listed = new Set(claim.kind === "not-listed" ? claim.addresses : []);
  const chosen: ReturnType<typeof chooseLeaves> = { payout, leaves: 0, candidates: 0, slots: new Map() };

  for (const [batch, { entries, accepted }] of state.batches.slice(0, payout.nextBatch).entries()) {
    let bits = 0;
    for (const [position, entry] of unpack(entries).entries()) {
      if (!hasBit(accepted ?? 0, position)) continue;
      chosen.leaves++;
      const index = batch * BATCH_SIZE + position;
      if (listed.has(entry.depositor)) {
        if (index === own)
          throw new ReceiptError(t`This claim is not true of the note: its depositor is on the list.`);
        continue;
      }
      if (claim.kind === "deposit") {
        if (claim.index !== index) continue;
        chosen.deposit = entry;
      }
      chosen.candidates++;
      bits = withBit(bits, position);
    }
    if (bits !== 0) chosen.slots.set(batch, leavesOf({ entries, accepted: bits }));
  }
  return chosen;
}

export function evidenceOf(state: PoolState, hash: NodeHash, subject: Subject): ReceiptEvidence {
  const { slots, ...evidence } = chooseLeaves(state, subject);
  if (evidence.candidates === 0) {
    throw new ReceiptError(t`No deposit that the pool had accepted before the withdrawal fits this claim.`);
  }
  return { ...evidence, root: eraRoot(eraOf(hash, slots)) };
}

/** A leaf's path in the tree of chosen leaves. */
export function chosenPath(state: PoolState, hash: NodeHash, subject: Subject, leafIndex: number): Path {
  const { slots } = chooseLeaves(state, subject, leafIndex);
  const leaves = slots.get(placeOf(state, leafIndex).batch) ?? [];
  const era = eraOf(hash, slots);
  return { root: eraRoot(era), leafIndex, siblings: leafSiblings(hash, era, leaves, leafIndex) };
}

function eraOf(hash: NodeHash, slots: Map<number, bigint[]>): Era {
  const era = emptyEra();
  setSlots(hash, era, new Map(Array.from(slots, ([batch, leaves]) => [batch, slotRoot(hash, leaves)])));
  return era;
}
