// The gas of one transfer: its share of a deposit batch and of a relayed withdrawal transaction.
import { BATCH_SIZE } from "../../protocol/batch.ts";
import type { AmountPoolGas } from "./any-amount.ts";
import type { BatchGas, PoolGas, Recipient } from "./steps.ts";

/** One transfer, from Guo et al., Table 2 and the text below it. */
export const PAPER_GAS = 331_331;
export const TORNADO_GAS = 1_206_624;
/** Queueing a transfer between private accounts, and its share of a settlement of 50, from Walch, Table 6. */
export const ACCOUNTS_PAPER_GAS = 403_087;

export type Transfer = { recipient: Recipient; fill: number; withdrawals: number; gas: number };

/** `fill` is the smallest deposit batch with which a transfer costs less than the paper's, if there is one. */
export type BreakEven = { recipient: Recipient; withdrawals: number; fill: number | null };

export const RECIPIENTS: readonly Recipient[] = ["existing", "fresh"];

export function transfersOf(pool: PoolGas): Transfer[] {
  return withdrawalShares(pool).flatMap(({ share, ...withdrawal }) =>
    [...pool.partial, pool.full].map((batch) => ({
      ...withdrawal,
      fill: batch.fill,
      gas: Math.round(batchGas(batch) / batch.fill + share),
    })),
  );
}

/** In an any-amount pool, a transfer also has a share in the batch of its change. */
export function amountTransfersOf(pool: AmountPoolGas): Transfer[] {
  return transfersOf(pool).map((transfer) => ({
    ...transfer,
    gas: transfer.gas + Math.round(changeShare(pool, transfer)),
  }));
}

/**
 * One change's share of a seal and a commit. Its batch is as full as the deposit's, and holds at least the change of
 * its own transaction. The commit is that of as many deposits, whose calldata costs a little more.
 */
function changeShare(pool: AmountPoolGas, { fill, withdrawals }: Transfer): number {
  const partial = pool.partial.find((batch) => batch.fill >= Math.max(fill, withdrawals));
  if (partial) return (pool.seal + partial.commit) / partial.fill;
  const { full, sealingWithdrawal, relayed } = pool;
  // A transaction that fills a whole batch has the seal in its own receipt.
  const seal = withdrawals >= full.fill ? 0 : sealingWithdrawal - (relayed[0]?.existing as number);
  return (seal + full.commit) / full.fill;
}

/** From a full batch, with a `withdraw` that pays no fee. */
export function unrelayedTransferOf(pool: PoolGas): Record<Recipient, number> {
  const share = batchGas(pool.full) / BATCH_SIZE;
  const { existing, fresh } = pool.unrelayed;
  return { existing: Math.round(share + existing), fresh: Math.round(share + fresh) };
}

/** A partial batch's gas is linear in its size, so the smallest and the largest measured give all the others. */
export function breakEvensOf(pool: PoolGas): BreakEven[] {
  const [small, large] = [pool.partial[0], pool.partial.at(-1)] as [BatchGas, BatchGas];
  const perDeposit = (batchGas(large) - batchGas(small)) / (large.fill - small.fill);
  const gasAt = (fill: number): number =>
    fill === BATCH_SIZE ? batchGas(pool.full) : batchGas(small) + (fill - small.fill) * perDeposit;

  const fills = Array.from({ length: BATCH_SIZE }, (_, at) => at + 1);
  return withdrawalShares(pool).map(({ share, ...withdrawal }) => ({
    ...withdrawal,
    fill: fills.find((fill) => gasAt(fill) / fill + share < PAPER_GAS) ?? null,
  }));
}

/** All that a batch costs up to its commit, if it has no refusal. */
export function batchGas({ queue, commit }: BatchGas): number {
  return queue + commit;
}

function withdrawalShares({
  relayed,
}: PoolGas): { recipient: Recipient; withdrawals: number; share: number }[] {
  return RECIPIENTS.flatMap((recipient) =>
    relayed.map((sent) => ({ recipient, withdrawals: sent.count, share: sent[recipient] / sent.count })),
  );
}
