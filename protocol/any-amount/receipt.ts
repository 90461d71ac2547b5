// A receipt of an any-amount pool: a `spend` proof for a paid withdrawal, whose list or exit is what it claims.
import type { Address } from "viem";
import {
  type Claim,
  findPayout,
  type Receipt,
  ReceiptError,
  type ReceiptEvidence,
  receiptContext,
  type Subject,
} from "../receipt.ts";
import { t } from "../text.ts";
import type { NodeHash } from "../tree.ts";
import { candidatesFor } from "./anonymity.ts";
import { gapOf, listTree, NO_GAP } from "./lists.ts";
import type { AmountPayout, AmountState } from "./state.ts";
import type { SpendClaim } from "./statements.ts";

function paidBy(state: AmountState, { nullifierHash, claim }: Subject): AmountPayout {
  const payout = findPayout(state, nullifierHash);
  if (claim.kind === "deposit") throw new ReceiptError(t`An any-amount pool has no receipts of this kind.`);
  return payout;
}

/** The deposits that were accepted before the withdrawal and are large enough for it, and those that fit the claim. */
export function countCandidates(
  state: AmountState,
  subject: Subject,
): Pick<ReceiptEvidence, "leaves" | "candidates"> {
  const { amount, nextBatch } = paidBy(state, subject);
  const { claim } = subject;
  const listed = new Set(claim.kind === "not-listed" ? claim.addresses : []);
  const fits = (depositor: Address): boolean =>
    claim.kind === "origin" ? depositor === claim.address : !listed.has(depositor);
  const all = candidatesFor(state, amount, []).filter(({ index }) => index < nextBatch * state.batchSize);
  return { leaves: all.length, candidates: all.filter(({ depositor }) => fits(depositor)).length };
}

/** What the proof of a receipt says of a note from `origin`. */
export function receiptClaim(
  state: AmountState,
  hash: NodeHash,
  receipt: Omit<Receipt, "proof">,
  origin: Address,
): SpendClaim {
  const { amount, change } = paidBy(state, receipt);
  const { claim } = receipt;
  const shown = { amount, change, context: receiptContext(receipt) };
  if (claim.kind !== "not-listed") return { ...shown, gap: NO_GAP, exitTo: origin };
  const gap = gapOf(listTree(hash, new Set(claim.addresses)), origin);
  if (!gap) throw new ReceiptError(t`This claim is not true of the note: its depositor is on the list.`);
  return { ...shown, gap };
}

/**
 * What the chain says of a receipt, and the signals that its proof must hold for. The file gives only the root. An
 * exit's proof passes under any list, so the list and the exit come from the claim.
 */
export function amountEvidence(
  state: AmountState,
  hash: NodeHash,
  receipt: Receipt,
): { evidence: ReceiptEvidence; signals: bigint[] } {
  const payout = paidBy(state, receipt);
  const { root, nullifierHash, claim } = receipt;
  if (root === undefined || !state.batches.some((batch) => batch.root === root || batch.aloneRoot === root))
    throw new ReceiptError(t`Its proof is for a tree that the pool never had.`);
  const [listRoot, exitTo] = signalsOf(hash, claim);
  return {
    evidence: { root, payout, ...countCandidates(state, receipt) },
    signals: [root, nullifierHash, payout.change, listRoot, payout.amount, exitTo, receiptContext(receipt)],
  };
}

function signalsOf(hash: NodeHash, claim: Claim): [listRoot: bigint, exitTo: bigint] {
  if (claim.kind === "origin") return [0n, BigInt(claim.address)];
  return [listTree(hash, new Set(claim.kind === "not-listed" ? claim.addresses : [])).root, 0n];
}
