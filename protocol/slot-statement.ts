// The statement of the `slot` circuit, by which either kind of pool commits a batch.
import { type Address, encodeAbiParameters, parseAbiParameters } from "viem";
import { hashToField, type Place } from "./context.ts";
import { mod } from "./field.ts";
import type { Signals, Statement } from "./proof.ts";
import { type Era, eraRoot, eraSiblings, type NodeHash, rootWithSlot, slotRoot } from "./tree.ts";

/** `newRoot` is the era's root once the slot is filled. */
export type SlotStatement = Statement & {
  signals: Signals & Record<"oldRoot" | "newRoot" | "challenge", bigint>;
};

const CHALLENGE = parseAbiParameters("uint256[32], uint256, uint256, uint256, uint256, address, address");

/** The `slot` circuit's statement, for `sequencer` to put `leaves` into the era's empty slot `batch`. */
export function slotStatement(
  hash: NodeHash,
  era: Era,
  {
    chainId,
    pool,
    sequencer,
    batch,
    leaves,
  }: Place & { sequencer: Address; batch: number; leaves: bigint[] },
): SlotStatement {
  const oldRoot = eraRoot(era);
  const newRoot = rootWithSlot(hash, era, batch, slotRoot(hash, leaves));
  const slotIndex = BigInt(batch);
  const challenge = hashToField(
    encodeAbiParameters(CHALLENGE, [
      leaves as never,
      oldRoot,
      newRoot,
      slotIndex,
      BigInt(chainId),
      pool,
      sequencer,
    ]),
  );
  const evaluation = leaves.reduceRight((sum, leaf) => mod(sum * challenge + leaf), 0n);
  const siblings = eraSiblings(hash, era, batch);
  return {
    signals: { oldRoot, newRoot, slotIndex, challenge, evaluation, leaves, siblings },
    publicSignals: [oldRoot, newRoot, slotIndex, challenge, evaluation],
  };
}
