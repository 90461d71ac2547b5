// The documents of a sequencer's HTTP API.
import * as z from "zod/mini";
import { address, count, uint256 } from "./json.ts";

/** The most that one `withdrawMany` takes. */
export const MAX_WITHDRAWALS = 32;

const pair = z.readonly(z.tuple([uint256, uint256]));

export const proofSchema = z.object({ a: pair, b: z.readonly(z.tuple([pair, pair])), c: pair });

export const withdrawalSchema = z.object({
  proof: proofSchema,
  root: uint256,
  nullifierHash: uint256,
  recipient: address,
  fee: uint256,
  refund: uint256,
});

/** A withdrawal from an any-amount pool. */
const spendSchema = z.extend(withdrawalSchema, {
  change: uint256,
  listRoot: uint256,
  seat: uint256,
  amount: uint256,
  isExit: z.boolean(),
});

/** The relayer's promise to send a withdrawal with this `fee` and `refund`, if it arrives before `expiresAt`. */
const quoteSchema = z.object({
  relayer: address,
  /** A batched withdrawal waits for others to share a transaction with. */
  speed: z.enum(["now", "batched"]),
  /** The longest that it waits, in seconds. */
  wait: count,
  /** In the pool's asset. It includes the price of the refund. */
  fee: uint256,
  /** Gas money for a token's recipient, in the chain's coin. */
  refund: uint256,
  /** In seconds since 1970. */
  expiresAt: count,
  /** Lets the relayer recognise its own quote without storing it. */
  ticket: z.string().check(z.maxLength(64)),
});

/** All that is on offer, the same for every visitor: each speed, and for a token with and without a refund. */
export const quotesSchema = z.object({
  quotes: z.array(quoteSchema),
  /** Why the sequencer would not commit a deposit that was made now: the price of gas, or a fault of its own. */
  holdUp: z.optional(z.enum(["gas", "fault"])),
});

const averageSchema = z.optional(z.object({ gas: count, count }));

/** Mean gas from the receipts of a pool's latest transactions, and how many deposits or withdrawals that covers. */
export const costsSchema = z.object({
  deposit: averageSchema,
  /** Seals and commits, per deposit. */
  batching: averageSchema,
  withdrawal: averageSchema,
});

const listLabelSchema = z.object({ name: z.string(), sha256: z.string(), date: z.string() });

const refusalSchema = z.object({
  index: count,
  depositor: address,
  verdict: z.enum(["denied", "not-allowed", "repeated"]),
  lists: z.array(listLabelSchema),
});

/** Why a depositor is on the sequencer's list in an any-amount pool. */
const listingSchema = z.omit(refusalSchema, { index: true });

export const refusalsSchema = z.object({
  refusals: z.array(refusalSchema),
  listings: z.optional(z.array(listingSchema)),
});

export const submissionSchema = z.object({
  withdrawal: z.union([spendSchema, withdrawalSchema]),
  quote: quoteSchema,
});

export const receivedSchema = z.object({ id: z.uuid() });

export const jobSchema = z.discriminatedUnion("state", [
  z.object({ state: z.literal("waiting"), sendBy: count }),
  z.object({ state: z.literal("paid"), transaction: z.string() }),
  z.object({ state: z.literal("failed"), reason: z.string() }),
]);

export type Withdrawal = z.output<typeof withdrawalSchema>;
export type Spend = z.output<typeof spendSchema>;
export type Quote = z.output<typeof quoteSchema>;
export type QuotesAnswer = z.output<typeof quotesSchema>;
export type ListLabel = z.output<typeof listLabelSchema>;
export type Refusal = z.output<typeof refusalSchema>;
export type Listing = z.output<typeof listingSchema>;
export type Refusals = z.output<typeof refusalsSchema>;
export type Costs = z.output<typeof costsSchema>;
export type Submission = z.output<typeof submissionSchema>;
export type Job = z.output<typeof jobSchema>;
