// Takes new pools through every operation with real proofs. It needs nothing of a chain but transactions and receipts.
import { randomBytes } from "node:crypto";
import { type Address, bytesToBigInt, bytesToHex, zeroAddress } from "viem";
import { BATCH_SIZE, leavesOf } from "../../protocol/batch.ts";
import type { Payment } from "../../protocol/context.ts";
import { FIELD_PRIME } from "../../protocol/field.ts";
import { createNote, type Note } from "../../protocol/fixed/note.ts";
import { hashNote } from "../../protocol/hashes/pedersen.ts";
import { buildContracts } from "../build/contracts.ts";
import { createPoolProver, type PoolProver, type Withdrawal } from "../pool-prover.ts";
import { withProgress } from "../progress.ts";
import type { GasChain } from "./chain.ts";
import { type Asset, deployMeteredPool, type MeteredPool } from "./pool.ts";

export type Recipient = "existing" | "fresh";

export type Plan<Assets extends Asset> = {
  assets: readonly Assets[];
  /** The sizes of the deposit batches to measure besides a full one. */
  partialFills: readonly number[];
  /** How many relayed withdrawals go in one transaction. */
  withdrawalCounts: readonly number[];
};

/** A batch of `fill` deposits. `queue` is the gas of all its approvals and deposits, and of its seal. */
export type BatchGas = { fill: number; queue: number; commit: number };

/** The gas of receipts in one pool. `approve` is 0 in a native pool. */
export type PoolGas = Record<
  "approve" | "deposit" | "sealingDeposit" | "seal" | "firstCommit" | "reclaim",
  number
> & {
  /** Of a full batch with one refusal, which starts a word of settled bits. */
  refusingCommit: number;
  /** The seal that moves that batch out of the ring, into a word of its own. */
  keepingSeal: number;
  full: BatchGas;
  partial: BatchGas[];
  /** With no fee and no refund. */
  unrelayed: Record<Recipient, number>;
  /** Whole transactions, with a fee and, for a token, a refund. */
  relayed: ({ count: number } & Record<Recipient, number>)[];
};

/** A note in the tree, with the slot that holds it. */
type Leaf = { note: Note; slot: { batch: number; leaves: bigint[] } };

type Run = { chainId: number; account: Address; prover: PoolProver; pool: MeteredPool };

/** How many sealed batches the contract's ring holds. */
const RING_SIZE = 16;
const REFUSING_BATCH = 1;

/** Each size of withdrawal is sent twice, as is the one with no relayer. */
export function notesOf({ withdrawalCounts }: Plan<Asset>): number {
  return 2 * withdrawalCounts.reduce((sum, count) => sum + count, 1);
}

/**
 * The sizes of a pool's batches. The `committed` ones start with full batches that hold the notes, and among them
 * the one that has a refusal. The `fillers` then push that one out of the ring.
 */
export function fillsOf(plan: Plan<Asset>): Record<"committed" | "fillers", number[]> {
  const full = 1 + Math.max(2, Math.ceil(notesOf(plan) / BATCH_SIZE));
  const committed = [...Array(full).fill(BATCH_SIZE), ...plan.partialFills];
  return { committed, fillers: Array(REFUSING_BATCH + RING_SIZE + 1 - committed.length).fill(1) };
}

export async function measureGas<Assets extends Asset>(
  chain: GasChain,
  plan: Plan<Assets>,
): Promise<Record<Assets, PoolGas>> {
  await buildContracts();
  const measured = {} as Record<Assets, PoolGas>;
  for (const asset of plan.assets) {
    const prover = await createPoolProver();
    const pool = await withProgress(`Deploying (${asset})`, () => deployMeteredPool(chain, asset, prover));
    const run = { chainId: chain.client.chain.id, account: chain.client.account.address, prover, pool };
    const { unspent, ...batches } = await withProgress(`Depositing and committing (${asset})`, () =>
      measureBatches(run, plan),
    );
    const withdrawals = await withProgress(`Withdrawing (${asset})`, () =>
      measureWithdrawals(run, unspent, plan),
    );
    measured[asset] = { ...batches, ...withdrawals };
  }
  return measured;
}

async function measureBatches(
  { chainId, account, prover, pool }: Run,
  plan: Plan<Asset>,
): Promise<Omit<PoolGas, "unrelayed" | "relayed"> & { unspent: Leaf[] }> {
  const { committed, fillers } = fillsOf(plan);
  const figures = { approve: 0, deposit: 0, sealingDeposit: 0, seal: 0, keepingSeal: 0, reclaim: 0 };
  const unspent: Leaf[] = [];
  const batches: BatchGas[] = [];
  const madeUp = (): bigint => bytesToBigInt(randomBytes(32)) % FIELD_PRIME;

  for (const [batch, fill] of committed.entries()) {
    const refuses = batch === REFUSING_BATCH;
    const count = refuses ? 0 : Math.min(fill, notesOf(plan) - unspent.length);
    const notes = Array.from({ length: count }, () => createNote(chainId, pool.address));
    const commitments = notes.map((note) => hashNote(note).commitment);
    while (commitments.length < fill) commitments.push(madeUp());

    const deposits = await pool.deposit(commitments);
    let queue = deposits.reduce((sum, { approve, deposit }) => sum + approve + deposit, 0);
    if (fill === BATCH_SIZE)
      Object.assign(figures, deposits[1], { sealingDeposit: deposits.at(-1)?.deposit });
    else queue += await pool.seal();

    const accepted = 2 ** (refuses ? fill - 1 : fill) - 1;
    const entries = commitments.map((commitment) => ({ commitment, depositor: account }));
    const slot = { batch, leaves: leavesOf({ entries, accepted }) };
    const insertion = await prover.proveSlot({ chainId, pool: pool.address, sequencer: account, ...slot });
    batches.push({ fill, queue, commit: await pool.commit(batch, commitments, accepted, insertion) });
    unspent.push(...notes.map((note) => ({ note, slot })));
    if (refuses) figures.reclaim = await pool.reclaim(batch, commitments, fill - 1);
  }

  for (const _ of fillers) {
    await pool.deposit([madeUp()]);
    [figures.seal, figures.keepingSeal] = [figures.keepingSeal, await pool.seal()];
  }
  const [first, refusing, full] = batches as [BatchGas, BatchGas, BatchGas];
  const partial = batches.filter(({ fill }) => fill < BATCH_SIZE);
  return { ...figures, firstCommit: first.commit, refusingCommit: refusing.commit, full, partial, unspent };
}

async function measureWithdrawals(
  { account, prover, pool }: Run,
  unspent: Leaf[],
  { withdrawalCounts }: Plan<Asset>,
): Promise<Pick<PoolGas, "unrelayed" | "relayed">> {
  /** Pays the same new addresses twice, since the first payment makes them exist. */
  async function send(
    count: number,
    payment: Omit<Payment, "recipient">,
  ): Promise<Record<Recipient, number>> {
    const recipients = Array.from({ length: count }, () => bytesToHex(randomBytes(20)));
    async function pay(): Promise<number> {
      const proved: Withdrawal[] = [];
      for (const recipient of recipients) {
        const { note, slot } = unspent.pop() as Leaf;
        proved.push(await prover.proveWithdrawal(note, slot, { ...payment, recipient }));
      }
      return pool.withdraw(proved, payment.relayer);
    }
    return { fresh: await pay(), existing: await pay() };
  }

  const unrelayed = await send(1, { relayer: zeroAddress, fee: 0n, refund: 0n });
  const relayed: PoolGas["relayed"] = [];
  for (const count of withdrawalCounts)
    relayed.push({ count, ...(await send(count, { relayer: account, ...pool.relayed })) });
  return { unrelayed, relayed };
}
