// The ways to deposit one amount, for a user to compare.

import { describeAmount, splitAmount } from "../protocol/amount.ts";
import { candidatesFor } from "../protocol/any-amount/anonymity.ts";
import { usableLists } from "../protocol/any-amount/lists.ts";
import { isAmountPool, type Pool } from "../protocol/deployment.ts";
import { listOf, t } from "../protocol/text.ts";
import { poolForAmount } from "./any-amount/deposit.ts";
import { splitDeposit } from "./deposit.ts";
import type { SlotpoolError } from "./errors.ts";
import { type PoolKind, poolsOf, type SmallNotes, sumOf } from "./plan.ts";
import { findPrice } from "./relaying.ts";
import type { Session } from "./session.ts";

/** Amounts are in the asset, and leave gas out. */
type Figures = {
  /** What goes into notes, and what no denomination fits, which stays in the account. */
  amount: bigint;
  leftOver: bigint;
  notes: number;
  /** The most that a wallet asks for: each deposit, and each pool's approval of a token. */
  prompts: number;
  /** The sequencers' fees, on top of `amount`. */
  fee: bigint;
  /** What relayers would take today to withdraw it all. Absent if none gives a quote. */
  withdrawalFee?: bigint;
  /** The fewest accepted deposits that a withdrawal of one whole note would hide among. Absent until the pools are read. */
  crowd?: number;
  smallNotes?: SmallNotes;
};

/** One kind of pool's plan for an amount, or why it has none. */
export type DepositOption = { kind: PoolKind } & (Figures | { problem: string });

type Notes = { pool: Pool; amount: bigint }[];

/**
 * The fixed notes of a deposit that a relayer's fee would use up today. `pools` has one entry for each note. A pool that
 * no relayer quotes for counts as worth withdrawing from.
 */
export function findSmallNotes(
  client: Pick<Session, "sequencers">,
  pools: readonly Pool[],
): SmallNotes | undefined {
  const small = pools.flatMap((pool) => {
    if (isAmountPool(pool)) return [];
    const price = findPrice(client, pool, pool.denomination, "relayer", false);
    return "fee" in price && price.fee >= pool.denomination ? [pool] : [];
  });
  const [first] = small;
  if (!first) return undefined;
  const sizes = [...new Set(small)];
  const size = listOf(
    sizes.map((pool) => describeAmount(pool.denomination, pool)),
    "disjunction",
  );
  const amount = small.reduce((sum, pool) => sum + pool.denomination, 0n);
  return {
    pools: sizes.map(({ address }) => address),
    amount,
    message: t`Today the fee to withdraw a note of ${size} would use it up. Such notes make up ${describeAmount(amount, first)} of this amount.`,
  };
}

/** One option for each kind of pool that the asset has. */
export function depositOptions(
  client: Omit<Session, "keyring" | "ahead">,
  token: string | null,
  amount: bigint,
): DepositOption[] {
  const all = poolsOf(client.deployment, token);
  const [any, fixed] = [
    all.filter(isAmountPool),
    client.deployment.pools.filter((pool) => all.includes(pool)),
  ];

  function describe(notes: Notes): Figures {
    const sum = (values: readonly bigint[]): bigint => values.reduce((a, b) => a + b, 0n);
    const deposited = sumOf(notes);
    const fees = notes.flatMap(({ pool, amount }) => {
      const price = findPrice(client, pool, amount, "relayer", false);
      return "problem" in price ? [] : [price.fee + (isAmountPool(pool) ? pool.commitFee : 0n)];
    });
    const crowds = notes.flatMap(({ pool, amount }) => {
      if (!isAmountPool(pool)) return client.pools.snapshot(pool)?.state.totals.leaves ?? [];
      const snapshot = client.pools.snapshot(pool);
      return snapshot ? candidatesFor(snapshot.state, amount, usableLists(snapshot)).length : [];
    });
    return {
      amount: deposited,
      leftOver: amount - deposited,
      notes: notes.length,
      prompts: notes.length + (token ? new Set(notes.map(({ pool }) => pool)).size : 0),
      fee: sum(notes.map(({ pool }) => pool.commitFee)),
      withdrawalFee: fees.length === notes.length ? sum(fees) : undefined,
      crowd: crowds.length === notes.length ? Math.min(...crowds) : undefined,
      smallNotes: findSmallNotes(
        client,
        notes.map(({ pool }) => pool),
      ),
    };
  }

  function option(kind: PoolKind, notesOf: () => Notes): DepositOption {
    try {
      return { kind, ...describe(notesOf()) };
    } catch (error) {
      return { kind, problem: (error as SlotpoolError).message };
    }
  }

  const fixedNotes = (): Notes =>
    splitDeposit(client.deployment, token, amount - splitAmount(amount, fixed).remainder).map((pool) => ({
      pool,
      amount: pool.denomination,
    }));
  return [
    ...(any.length > 0 ? [option("any", () => [{ pool: poolForAmount(any, amount), amount }])] : []),
    ...(fixed.length > 0 ? [option("fixed", fixedNotes)] : []),
  ];
}
