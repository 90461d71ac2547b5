// A receipt shows where a withdrawal came from. It is a proof of the withdrawal's note, in a context that no pool accepts.
import { type Address, encodeAbiParameters, type Hex, keccak256, parseAbiParameters } from "viem";
import * as z from "zod/mini";
import { proofSchema } from "./api.ts";
import type { Entry } from "./batch.ts";
import { hashToField } from "./context.ts";
import { address, count, describeIssue, uint256 } from "./json.ts";
import type { Payout, PoolState } from "./state.ts";
import { t } from "./text.ts";

export const MAX_ADDRESSEE_LENGTH = 200;
export const MAX_LISTED = 100_000;
export const MAX_RECEIPT_BYTES = 6_000_000;

const isSorted = (list: Address[]): boolean => list.every((each, at) => (list[at - 1] ?? "") < each);

const claimSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("deposit"), index: count }),
  z.object({ kind: z.literal("origin"), address }),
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

const receiptSchema = z.object({
  slotpoolReceipt: z.literal(1, "must be 1: this is not a receipt, or is one of a newer version"),
  chainId: count,
  pool: address,
  nullifierHash: uint256,
  /** Whom it was made for. */
  addressee: addresseeSchema,
  claim: claimSchema,
  /** In an any-amount pool, the root that the proof is for. */
  root: z.optional(uint256),
  proof: proofSchema,
});

export type Receipt = z.output<typeof receiptSchema>;
export type Claim = Receipt["claim"];

/** What a receipt is about: a withdrawal, and what is claimed of it. */
export type Subject = Pick<Receipt, "nullifierHash" | "claim">;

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

export function findPayout<P extends Payout>(state: PoolState<P>, nullifierHash: bigint): P {
  const payout = state.withdrawals.get(nullifierHash);
  if (!payout) throw new ReceiptError(t`The pool has paid no withdrawal with this nullifier hash.`);
  return payout;
}

export function writeReceipt(receipt: Receipt): string {
  return `${JSON.stringify(z.encode(receiptSchema, receipt), null, 2)}\n`;
}

export function parseReceipt(text: string): Receipt {
  if (text.length > MAX_RECEIPT_BYTES) throw new ReceiptError(t`This is too large to be a receipt.`);
  let json: unknown;
  try {
    json = JSON.parse(text.trim());
  } catch {
    // The parser's own message quotes the text, which may be a note given by mistake.
    throw new ReceiptError(t`This is not a receipt, or it is cut off: it is not JSON.`);
  }
  const { data, error } = receiptSchema.safeParse(json);
  if (error) throw new ReceiptError(t`This receipt is malformed: ${describeIssue(error)}.`);
  // A reader of the file would take a field that was added or repeated for one that the proof vouches for.
  if (countFields(text) !== countFields(writeReceipt(data)))
    throw new ReceiptError(
      t`This receipt has a field that its proof does not cover. Someone has added to it.`,
    );
  return data;
}

/** A file of several receipts is a JSON list of them. */
export function joinReceipts(texts: readonly string[]): string {
  return `[\n${texts.map((text) => JSON.stringify(JSON.parse(text))).join(",\n")}\n]\n`;
}

/** Gives the text of each receipt in a file of several. Any other text is left for `parseReceipt` to judge. */
export function splitReceipts(text: string): string[] {
  if (text.length > MAX_RECEIPT_BYTES || !text.trimStart().startsWith("[")) return [text];
  let texts: string[];
  try {
    texts = (JSON.parse(text.trim()) as unknown[]).map((each) => JSON.stringify(each));
  } catch {
    return [text];
  }
  if (texts.length === 0) throw new ReceiptError(t`This list holds no receipt.`);
  if (countFields(text) !== countFields(texts.join()))
    throw new ReceiptError(t`A receipt in this list has a field twice. Someone has added to it.`);
  return texts;
}

/** Counts the field names in a JSON text, at any depth. */
function countFields(json: string): number {
  return [...json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g)].filter(([, colon]) => colon).length;
}

export function receiptContext({ chainId, pool, addressee, claim }: Omit<Receipt, "proof">): bigint {
  const types = parseAbiParameters("string, uint256, address, string, bytes32");
  return hashToField(
    encodeAbiParameters(types, ["slotpool.receipt", BigInt(chainId), pool, addressee, hashClaim(claim)]),
  );
}

function hashClaim(claim: Claim): Hex {
  const hashWith = (type: string, value: unknown): Hex =>
    keccak256(encodeAbiParameters([{ type: "string" }, { type }], [claim.kind, value]));
  switch (claim.kind) {
    case "deposit":
      return hashWith("uint256", BigInt(claim.index));
    case "origin":
      return hashWith("address", claim.address);
    case "not-listed":
      return hashWith("address[]", claim.addresses);
  }
}
