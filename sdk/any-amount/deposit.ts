// What is particular to a deposit into an any-amount pool. Every deposit from one address has the same commitment, so
// a step is known by its ordinal: how many equal deposits the pool had before it.

import { type Address, encodeFunctionData, type Hex } from "viem";
import { amountPoolAbi } from "../../protocol/abi.ts";
import type { AmountPool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { invalidInput, SlotpoolError } from "../errors.ts";
import type { JournalContent, StepRecord } from "../journal.ts";
import { stateOf } from "../operations.ts";
import { describeRanges, type PlanStep, takesAmount } from "../plan.ts";
import type { Run } from "../run.ts";
import type { Session } from "../session.ts";
import { equalDeposits } from "./effects.ts";

/** The first of some pools of one asset that takes this amount. */
export function poolForAmount(pools: readonly AmountPool[], amount: bigint): AmountPool {
  if (pools.length === 0) throw invalidInput(t`This deployment has no any-amount pool for this asset.`);
  const pool = pools.find((each) => takesAmount(each, amount));
  if (pool) return pool;
  throw invalidInput(t`This amount is outside the pool's range, which is ${describeRanges(pools)}.`);
}

/** The commitment that `from` must deposit under. Throws if the owner would not find that deposit. */
export function commitmentFor({ keyring: { amounts } }: Session, pool: AmountPool, from: Address): bigint {
  const commitment = amounts?.commitmentOf(pool, from);
  if (commitment !== undefined) return commitment;
  const payer = amounts?.keys.get(pool)?.request?.payer;
  throw invalidInput(
    payer
      ? t`This request is for another payer. Only ${payer} can pay it, and this account is ${from}. Ask for a new request.`
      : t`This owner cannot deposit into that pool.`,
  );
}

/** The calldata of a step, or `undefined` if it may be under way. It runs under the journal's lock. */
export function claimAmountDeposit(
  run: Run,
  pool: AmountPool,
  step: PlanStep,
  record: StepRecord,
  { records }: JournalContent,
): Hex | undefined {
  const from = run.plan.from as Address;
  if (stateOf(run, record, undefined).state === "pending" && record.attempt?.id !== step.repeats)
    return undefined;

  const ordinal = equalDeposits(run, pool, run.pools.current(pool).state, {
    origin: from,
    held: step.amount,
  }).length;
  const rivals = records.filter(
    (each) =>
      each !== record &&
      each.ordinal === ordinal &&
      each.attempt?.from === from &&
      each.step.pool === step.pool &&
      each.step.amount === step.amount,
  );
  if (rivals.some((each) => !each.isDismissed && stateOf(run, each, undefined).state === "pending")) {
    throw new SlotpoolError(
      "unconfirmed",
      t`An earlier deposit of this amount from this address has not arrived. Finish it or give it up first.`,
    );
  }
  // Otherwise this deposit would show as theirs too.
  for (const each of rivals) delete each.ordinal;
  record.ordinal = ordinal;
  const args = [commitmentFor(run, pool, from), from, step.amount] as const;
  return encodeFunctionData({ abi: amountPoolAbi, functionName: "deposit", args });
}
