// A receipt shows where a withdrawal came from. It is a withdraw proof against a tree of chosen leaves, in a
// context that no pool accepts.
import { type Address, encodeAbiParameters, type Hex, keccak256, parseAbiParameters } from "viem";
import * as z from "zod/mini";
import { proofSchema } from "../api.ts";
import { BATCH_SIZE, type Entry, hasBit, leavesOf, withBit } from "../batch.ts";
import { hashToField } from "../context.ts";
import { address, count, describeIssue, uint256 } from "../json.ts";
import { type Payout, type PoolState, placeOf } from "../state.ts";
import { type Era, emptyEra, eraRoot, leafSiblings, type NodeHash, setSlots, slotRoot } from "../tree.ts";
import type { Path } from "./statements.ts";

export const MAX_ADDRESSEE_LENGTH = 200;
export const MAX_LISTED = 100_000;
export const MAX_RECEIPT_BYTES = 6_000_000;

const isSorted = (list: Address[]): boolean => list.every((each, at) => (list[at - 1] ?? "") < each);

const claimSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("deposit"), index: count }),
  z.object({
    kind: z.literal("not-listed"),
    addresses: z
      .array(address)
      .check(
        z.maxLength(MAX_LISTED, "is too long"),
        z.refine(isSorted, "must be sorted, with each address once"),
      ),
  }),
]);

/** Control characters could make a terminal or a page show another text than the one that was proved. */
export const addresseeSchema = z
  .string()
  .check(
    z.regex(/\S/, "must not be blank"),
    z.maxLength(MAX_ADDRESSEE_LENGTH, `must have at most ${MAX_ADDRESSEE_LENGTH} characters`),
    z.regex(/^[^\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]*$/u, "must be one line of plain text"),
  );

export const receiptSchema = z.object({
  slotpoolReceipt: z.literal(1, "must be 1: this is not a receipt, or is one of a newer version"),
  chainId: count,
  pool: address,
  nullifierHash: uint256,
  /** Whom it was made for. */
  addressee: addresseeSchema,
  claim: claimSchema,
  proof: proofSchema,
});

export type Receipt = z.output<typeof receiptSchema>;
export type Claim = Receipt["claim"];

/** What the chain says of a receipt's withdrawal and claim. Its proof must hold for `root`. */
export type ReceiptEvidence = {
  root: bigint;
  payout: Payout;
  /** The leaves that the pool had at the withdrawal, and those of them that the claim leaves possible. */
  leaves: number;
  candidates: number;
  /** The one that a claim of a deposit names. */
  deposit?: Entry;
};

export class ReceiptError extends Error {
  override name = "ReceiptError";
}

export function writeReceipt(receipt: Receipt): string {
  return `${JSON.stringify(z.encode(receiptSchema, receipt), null, 2)}\n`;
}

export function parseReceipt(text: string): Receipt {
  if (text.length > MAX_RECEIPT_BYTES) throw new ReceiptError("This is too large to be a receipt.");
  let json: unknown;
  try {
    json = JSON.parse(text.trim());
  } catch {
    // The parser's own message quotes the text, which may be a note given by mistake.
    throw new ReceiptError("This is not a receipt, or it is cut off: it is not JSON.");
  }
  const { data, error } = receiptSchema.safeParse(json);
  if (error) throw new ReceiptError(`This receipt is malformed: ${describeIssue(error)}.`);
  return data;
}

export function receiptContext({ chainId, pool, addressee, claim }: Omit<Receipt, "proof">): bigint {
  const types = parseAbiParameters("string, uint256, address, string, bytes32");
  return hashToField(
    encodeAbiParameters(types, ["slotpool.receipt", BigInt(chainId), pool, addressee, hashClaim(claim)]),
  );
}

function hashClaim(claim: Claim): Hex {
  return keccak256(
    claim.kind === "deposit"
      ? encodeAbiParameters(parseAbiParameters("string, uint256"), [claim.kind, BigInt(claim.index)])
      : encodeAbiParameters(parseAbiParameters("string, address[]"), [claim.kind, claim.addresses]),
  );
}

export type Subject = Pick<Receipt, "nullifierHash" | "claim">;

/** The leaves that a claim allows, as a slot of them for each batch. `own` is a leaf that must be among them. */
export function chooseLeaves(
  state: PoolState,
  { nullifierHash, claim }: Subject,
  own?: number,
): Omit<ReceiptEvidence, "root"> & { slots: Map<number, bigint[]> } {
  const payout = state.withdrawals.get(nullifierHash);
  if (!payout) throw new ReceiptError("The pool has paid no withdrawal with this nullifier hash.");
  const listed = new Set(claim.kind === "not-listed" ? claim.addresses : []);
  const chosen: ReturnType<typeof chooseLeaves> = { payout, leaves: 0, candidates: 0, slots: new Map() };

  for (const [batch, { entries, accepted }] of state.batches.slice(0, payout.nextBatch).entries()) {
    let bits = 0;
    for (const [position, entry] of entries.entries()) {
      if (!hasBit(accepted ?? 0, position)) continue;
      chosen.leaves++;
      const index = batch * BATCH_SIZE + position;
      if (listed.has(entry.depositor)) {
        if (index === own)
          throw new ReceiptError("This claim is not true of the note: its depositor is on the list.");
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
    throw new ReceiptError("No deposit that the pool had accepted before the withdrawal fits this claim.");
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
