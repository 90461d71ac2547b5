// A plan says what an operation would do. It is plain data with no secret, and making one sends no request.
import type { Address } from "viem";
import * as z from "zod/mini";
import { describeAmount, splitAmount, type Unit } from "../protocol/amount.ts";
import type { Quote } from "../protocol/api.ts";
import { coinOf } from "../protocol/coin.ts";
import {
  type AmountPool,
  allContracts,
  allPools,
  type Deployment,
  type FixedPool,
  isAmountPool,
  type Pool,
} from "../protocol/deployment.ts";
import { address, count, uint256 } from "../protocol/json.ts";
import { listOf, t } from "../protocol/text.ts";
import { invalidInput, SlotpoolError } from "./errors.ts";

/** An amount in its asset's smallest unit. `token` is `null` for the chain's own coin. */
export type Sum = { token: Address | null; amount: bigint };

/** A pool takes any amount, or one fixed amount. */
export type PoolKind = "any" | "fixed";

/** A withdrawal goes through a relayer at once, through a relayer that waits for others, or from an own account. */
export type Via = "relayer" | "batched" | "account";

/**
 * Something that the user must know before an operation is sent. A "link" would let anyone tie two of their payments
 * together. A small "crowd" lets an observer guess. A warning about "money" is of a cost that they may not expect.
 */
export type Warning = {
  code: WarningCode;
  kind: "link" | "crowd" | "money";
  message: string;
  /** For a telling amount: a round one to pay instead, which leaves change. */
  proposal?: Sum;
};

export type WarningCode =
  /** The recipient has deposited here. */
  | "recipient-deposited"
  /** The recipient has received or sent a withdrawal before. */
  | "recipient-used"
  /** The sending account has deposited here. */
  | "sender-deposited"
  /** The sending account has received or sent a withdrawal before. */
  | "sender-used"
  /** A pool cannot be read, so the four above cannot be ruled out. */
  | "links-unchecked"
  /** Several notes go to one recipient. */
  | "notes-linked"
  /** A proof of the note for another recipient has left the device. */
  | "redirect"
  /** The amount comes close to a deposit of the owner's that few others share. */
  | "telling-amount"
  /** It may name a list that shuts out most of its crowd. */
  | "wide-list"
  /** It spends change soon after its commit. */
  | "fresh-change"
  /** It leaves change that is below the fees to withdraw it. */
  | "small-change"
  /** An exit shows a note's origin and what was left of it. */
  | "public-exit"
  /** A seal or a late commit ties its sender to the withdrawals whose change is in that batch. */
  | "ties-batch"
  /** Change that is committed alone hides only among its batch. */
  | "alone"
  /** It would reclaim, seal or exit another address's deposit. */
  | "not-depositor"
  /** The pool is small, or the deposit is recent. */
  | "small-crowd"
  /** The relayer's fee is a large share of the note. */
  | "high-fee"
  /** Some of the notes that were asked for cannot be sent. */
  | "left-out"
  /** The sequencers say that they would not commit a deposit now. */
  | "held-up"
  /** No sequencer answers, so none may commit a deposit. */
  | "no-sequencer"
  /** An earlier deposit is unfinished. */
  | "unfinished-deposit"
  /** It equals a payment that was cut short, and has arrived since. */
  | "paid-already"
  /** The device stores nothing, so a payment that is cut short leaves no trace on it. */
  | "no-record"
  /** It repeats a payment that a wallet or a relayer may still send. */
  | "may-pay-twice"
  /** A withdrawal from a private account is covered only if its queued transfers are not settled. */
  | "uncovered";

export const noRecordWarning = (): Warning => ({
  code: "no-record",
  kind: "money",
  message: t`This device does not let Slotpool store anything. If this is cut short, it may still arrive, and paying again would pay twice.`,
});

/** What an operation's steps have in common. */
export const headerSchema = z.object({
  operation: z.string(),
  /** A "withdrawal" pays whole notes of fixed pools, and a "payment" exact amounts from any-amount pools. */
  kind: z.enum(["deposit", "withdrawal", "payment", "exit", "reclaim", "commit"]),
  /** The account that signs and pays the gas. A relayed withdrawal has none. */
  from: z.optional(address),
  /** The recipient of a withdrawal, or of a single payment. */
  to: z.optional(address),
  via: z.optional(z.enum(["relayer", "batched", "account"])),
  /** Whether a payment may name a list that shuts out most of its crowd, if there is no other. */
  wideList: z.optional(z.boolean()),
});

/** One transaction of an operation. Amounts are in the pool's asset. */
export const stepSchema = z.object({
  kind: z.enum(["deposit", "withdrawal", "payment", "exit", "reclaim", "seal", "commit"]),
  /** Its place in the operation, counted from 0. */
  position: count,
  pool: address,
  /** The id of its note. A deposit from a phrase gets its note only as it is sent. */
  note: z.optional(z.string()),
  /** In place of `note`: the position of the earlier step whose change this one spends, once that is committed. */
  changeOf: z.optional(count),
  /** Which of the operation's payments it is a part of, counted from 0. */
  payment: z.optional(count),
  /** The recipient of a payment or an exit. */
  to: z.optional(address),
  /** What goes into the note or leaves it, or what a reclaim returns. */
  amount: uint256,
  /** A deposit pays the sequencer's fee on top. Other fees are part of `amount`. A payment may turn out to cost less. */
  fee: uint256,
  /** Gas money for a token's recipient, in the chain's coin, and the part of the fee that pays for it. */
  gasMoney: z.optional(z.object({ amount: uint256, price: uint256 })),
  /** The entry that is to be reclaimed, or whose batch is to be sealed or committed. */
  index: z.optional(count),
  /** Whether a late commit is into a tree of its own. */
  isAlone: z.optional(z.boolean()),
  /** Why this note is no part of the withdrawal, although it was asked for. */
  leftOut: z.optional(z.string()),
});

export type Header = z.output<typeof headerSchema>;
export type Step = z.output<typeof stepSchema>;

/** Whether a step belongs to any payment but the first. Only a list of payments has such steps. */
export const isLaterPayment = ({ payment = 0 }: Step): boolean => payment > 0;

export type PlanStep = Step & {
  /** The relayer that is tried first, and its quote. Another may stand in, at no higher fee and no longer wait. */
  relayer?: { url: string; quote: Quote };
  /** The earlier attempt that this step sends again, although it may still arrive. */
  repeats?: string;
};

/** A crowd of fewer deposits is small. This is a rule of thumb, and clearing it is no guarantee. */
export const FEW_LEAVES = 100;

/** Those of a deposit's fixed notes that a relayer's fee would use up today: their pools, and what they hold in all. */
export type SmallNotes = { pools: Address[]; amount: bigint; message: string };

export type Plan = Header & {
  steps: PlanStep[];
  /** What leaves the account or the notes, besides gas. */
  paid: Sum[];
  /** The fees of sequencers and relayers, with the price of any gas money. */
  fees: Sum[];
  /** What reaches the notes, the recipient or the depositor, with any gas money. */
  received: Sum[];
  warnings: Warning[];
  /** Of a new deposit. It needs no consent, but a user should be shown it. */
  smallNotes?: SmallNotes;
};

export function makePlan(
  deployment: Deployment,
  header: Header,
  steps: PlanStep[],
  warnings: Warning[],
): Plan {
  const sent = steps.filter(({ leftOut }) => !leftOut);
  const sum = (amountOf: (step: Step) => bigint): Sum[] =>
    sent.map((step) => ({ token: poolAt(deployment, step.pool).token, amount: amountOf(step) }));
  const gasMoney = sent.flatMap((step) =>
    step.gasMoney ? [{ token: null, amount: step.gasMoney.amount }] : [],
  );
  return {
    ...header,
    steps,
    paid: addUp(sum(({ kind, amount, fee }) => (kind === "deposit" ? amount + fee : amount))),
    fees: addUp(sum(({ fee }) => fee)),
    received: addUp([
      ...sum(({ kind, amount, fee }) => (kind === "deposit" ? amount : amount - fee)),
      ...gasMoney,
    ]),
    warnings,
  };
}

/** Throws for the first warning that the user has not accepted. */
export function checkAccepted(warnings: readonly Warning[], accept: readonly WarningCode[]): void {
  const refused = warnings.find(({ code }) => !accept.includes(code));
  if (refused)
    throw new SlotpoolError(
      "not-accepted",
      `A warning was not accepted (${refused.code}). ${refused.message}`,
    );
}

/** One sum for each asset. */
export function addUp(sums: readonly Sum[]): Sum[] {
  const totals = new Map<Sum["token"], bigint>();
  for (const { token, amount } of sums) totals.set(token, (totals.get(token) ?? 0n) + amount);
  return Array.from(totals, ([token, amount]) => ({ token, amount }));
}

/** The total of amounts that are all in one asset. */
export const sumOf = (items: readonly { amount: bigint }[]): bigint =>
  items.reduce((sum, { amount }) => sum + amount, 0n);

/** The unit in which the deployment's contracts count an asset. */
export function unitOf(deployment: Deployment, token: Address | null): Unit {
  return allContracts(deployment).find((each) => each.token === token) ?? coinOf(deployment);
}

export function poolAt(deployment: Deployment, address: Address): Pool {
  const pool = allPools(deployment).find((each) => each.address === address);
  if (!pool) throw invalidInput(t`The pool ${address} is not in this deployment.`);
  return pool;
}

/** The pools of one asset, of both kinds. */
export function poolsOf(deployment: Deployment, token: string | null): [Pool, ...Pool[]] {
  const [first, ...others] = allPools(deployment).filter(
    (pool) => pool.token === (token?.toLowerCase() ?? null),
  );
  if (!first)
    throw invalidInput(
      token
        ? t`This deployment has no pool for ${token}.`
        : t`This deployment has no pool for the chain's coin.`,
    );
  return [first, ...others];
}

export function fixedPoolsOf(deployment: Deployment, token: string | null): [FixedPool, ...FixedPool[]] {
  const ofAsset = poolsOf(deployment, token);
  const [first, ...others] = deployment.pools.filter((pool) => ofAsset.includes(pool));
  if (!first) throw invalidInput(t`This deployment has no fixed pool for this asset.`);
  return [first, ...others];
}

/** The kind of pool for a deposit whose maker names none: fixed, if the denominations add up to the amount. */
export function defaultKind(deployment: Deployment, token: string | null, amount: bigint): PoolKind {
  const ofAsset = poolsOf(deployment, token);
  const sizes = deployment.pools.filter((pool) => ofAsset.includes(pool));
  const isSum = typeof amount === "bigint" && amount > 0n && splitAmount(amount, sizes).remainder === 0n;
  return isSum || !ofAsset.some(isAmountPool) ? "fixed" : "any";
}

export function takesAmount({ minDeposit, maxDeposit }: AmountPool, amount: bigint): boolean {
  return typeof amount === "bigint" && minDeposit <= amount && amount <= maxDeposit;
}

/** As in "0.001 ETH to 1000 ETH". */
export function describeRanges(pools: readonly AmountPool[]): string {
  const ranges = pools.map(
    (pool) => t`${describeAmount(pool.minDeposit, pool)} to ${describeAmount(pool.maxDeposit, pool)}`,
  );
  return listOf(ranges, "disjunction");
}

/** Reads the address of an account that is to sign. */
export function parseAccount(text: string | undefined): Address {
  const { data } = address.safeParse(text);
  if (!data) throw invalidInput("`from` must be the address of the account that will sign.");
  return data;
}

export function randomId(): string {
  return crypto.getRandomValues(new BigUint64Array(1)).join();
}
