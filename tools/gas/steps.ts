// What is measured alike in both kinds of pool: batches of deposits, withdrawals of their notes, and seals.
import { randomBytes } from "node:crypto";
import pLimit from "p-limit";
import { type Address, bytesToHex, zeroAddress } from "viem";
import type { Spend, Withdrawal } from "../../protocol/api.ts";
import { leavesOf, pack } from "../../protocol/batch.ts";
import { encodeCommit, encodeReclaim } from "../../protocol/calls.ts";
import type { Payment, Place } from "../../protocol/context.ts";
import { randomElement } from "../../protocol/field.ts";
import type { PoolProver } from "../pool-prover.ts";
import type { MeteredPool } from "./pool.ts";

export type Recipient = "existing" | "fresh";

export type Sizes = {
  /** The sizes of the deposit batches to measure besides a full one. */
  partialFills: readonly number[];
  /** How many relayed withdrawals go in one transaction. */
  withdrawalCounts: readonly number[];
};

/** A batch of `fill` deposits. `queue` is the gas of all its approvals and deposits, and of its seal. */
export type BatchGas = { fill: number; queue: number; commit: number };

/** `approve` is 0 in a native pool. */
type BatchesGas = Record<"approve" | "deposit" | "sealingDeposit" | "firstCommit" | "reclaim", number> & {
  /** Of a full batch with one refusal, which starts a word of settled bits. */
  refusingCommit: number;
  full: BatchGas;
  partial: BatchGas[];
};

/** `keepingSeal` is the seal that moves the batch with the refusal out of the ring, into a word of its own. */
type SealsGas = Record<"seal" | "keepingSeal", number>;

type WithdrawalsGas = {
  /** With no fee and no refund. */
  unrelayed: Record<Recipient, number>;
  /** Whole transactions, with a fee and, for a token, a refund. */
  relayed: ({ count: number } & Record<Recipient, number>)[];
};

/** The gas of receipts in one pool. */
export type PoolGas = BatchesGas & SealsGas & WithdrawalsGas;

/** One pool under measurement, and the account that plays every party in it. */
export type Run = { place: Place; account: Address; prover: PoolProver; pool: MeteredPool };

/** A note in the tree, with its entry's index and the slot that holds it. */
export type Leaf<Note> = { note: Note; index: number; slot: { batch: number; leaves: bigint[] } };

/** How the notes of one kind of pool are made and spent. */
export type Notes<Note> = {
  create(): { note: Note; commitment: bigint };
  prove(leaf: Leaf<Note>, payment: Payment): Promise<Withdrawal | Spend>;
};

/** How many sealed batches the contract's ring holds. */
const RING_SIZE = 16;
const REFUSING_BATCH = 1;

/** A pool has sealed this many batches once the one with the refusal has left the ring. */
export const SEALED_BATCHES = REFUSING_BATCH + RING_SIZE + 1;

/** One proof's witness and check run on this thread while the kernel's threads make another. */
const PROOFS_AT_ONCE = 2;

export const freshAddress = (): Address => bytesToHex(randomBytes(20));

/**
 * How many notes the withdrawals take. Each size is sent twice, as is the withdrawal with no relayer. On a chain that can
 * be rewound, all sizes spend the same notes.
 */
export function countNotes({ withdrawalCounts }: Sizes, canRehearse: boolean): number {
  return canRehearse
    ? 1 + Math.max(...withdrawalCounts)
    : 2 * withdrawalCounts.reduce((sum, count) => sum + count, 1);
}

/** The sizes of the batches to commit. The notes are in the full ones, except for the batch that has a refusal. */
export function fillsOf({ partialFills }: Sizes, batchSize: number, notes: number): number[] {
  return [...Array(1 + Math.max(2, Math.ceil(notes / batchSize))).fill(batchSize), ...partialFills];
}

/** Measures a new pool. It also returns `spareCount` notes that are in the pool's tree and still unspent. */
export async function measurePool<Note>(
  run: Run,
  sizes: Sizes,
  notes: Notes<Note>,
  spareCount = 0,
): Promise<{ gas: PoolGas; spare: Leaf<Note>[] }> {
  const count = countNotes(sizes, Boolean(run.pool.rehearse)) + spareCount;
  const { unspent, ...batches } = await measureBatches(run, sizes, notes, count);
  const withdrawals = await measureWithdrawals(run, sizes, notes, unspent);
  return { gas: { ...batches, ...withdrawals, ...(await measureSeals(run)) }, spare: unspent };
}

/** Fills and commits a new pool's batches, and returns `count` notes that are then in its tree. */
async function measureBatches<Note>(
  { place, account, prover, pool }: Run,
  sizes: Sizes,
  notes: Notes<Note>,
  count: number,
): Promise<BatchesGas & { unspent: Leaf<Note>[] }> {
  const { settings, batchSize } = pool;
  const figures = { approve: 0, deposit: 0, sealingDeposit: 0, reclaim: 0 };
  const unspent: Leaf<Note>[] = [];
  const batches: BatchGas[] = [];

  for (const [batch, fill] of fillsOf(sizes, batchSize, count).entries()) {
    const refuses = batch === REFUSING_BATCH;
    const made = Array.from({ length: refuses ? 0 : Math.min(fill, count - unspent.length) }, notes.create);
    const entries = Array.from({ length: fill }, (_, at) =>
      pool.entryOf(made[at]?.commitment ?? randomElement()),
    );
    const accepted = 2 ** (refuses ? fill - 1 : fill) - 1;
    const slot = { batch, leaves: leavesOf({ entries: pack(entries), accepted }) };
    const insertion = await prover.proveSlot({ ...place, sequencer: account, ...slot });

    const deposits = await pool.deposit(entries);
    let queue = deposits.reduce((sum, { approve, deposit }) => sum + approve + deposit, 0);
    if (fill === batchSize) Object.assign(figures, deposits[1], { sealingDeposit: deposits.at(-1)?.deposit });
    else queue += await pool.seal();

    const data = encodeCommit(settings, { batch, entries, accepted, ...insertion });
    batches.push({ fill, queue, commit: await pool.gasOf({ to: place.pool, data }) });
    unspent.push(...made.map(({ note }, position) => ({ note, index: batch * batchSize + position, slot })));
    if (refuses)
      figures.reclaim = await pool.gasOf({
        to: place.pool,
        data: encodeReclaim(settings, batch, entries, fill - 1),
      });
  }

  const [first, refusing, full] = batches as [BatchGas, BatchGas, BatchGas];
  const partial = batches.filter(({ fill }) => fill < batchSize);
  return { ...figures, firstCommit: first.commit, refusingCommit: refusing.commit, full, partial, unspent };
}

/**
 * Measures each size of withdrawal, with notes that it takes out of `unspent`. Each transaction finds the open batch empty, so
 * only the change of 16 withdrawals seals it.
 */
async function measureWithdrawals<Note>(
  { account, pool }: Run,
  { withdrawalCounts }: Sizes,
  notes: Notes<Note>,
  unspent: Leaf<Note>[],
): Promise<WithdrawalsGas> {
  type Terms = Omit<Payment, "recipient">;
  type Sent = WithdrawalsGas["relayed"];

  const proveFor = (recipients: Address[], terms: Terms): Promise<(Withdrawal | Spend)[]> =>
    pLimit(PROOFS_AT_ONCE).map(recipients, (recipient) =>
      notes.prove(unspent.pop() as Leaf<Note>, { ...terms, recipient }),
    );

  /** Pays the same new addresses twice, since the first payment makes them exist. */
  async function sendEach(counts: readonly number[], terms: Terms): Promise<Sent> {
    const sent: Sent = [];
    for (const count of counts) {
      const recipients = Array.from({ length: count }, freshAddress);
      async function pay(): Promise<number> {
        const gas = await pool.withdraw(await proveFor(recipients, terms), terms.relayer);
        if ((await pool.readOpen()).count > 0) await pool.seal();
        return gas;
      }
      sent.push({ count, fresh: await pay(), existing: await pay() });
    }
    return sent;
  }

  /** Where a transaction can be undone, one set of proofs serves every size, and both kinds of recipient. */
  async function send(counts: readonly number[], terms: Terms): Promise<Sent> {
    const { rehearse } = pool;
    if (!rehearse) return sendEach(counts, terms);
    const recipients = Array.from({ length: Math.max(...counts) }, freshAddress);
    const proved = await proveFor(recipients, terms);
    const pay = (count: number): Promise<number> =>
      rehearse(() => pool.withdraw(proved.slice(0, count), terms.relayer));

    const sent: Sent = [];
    for (const count of counts) sent.push({ count, fresh: await pay(count), existing: 0 });
    await pool.fund(recipients);
    for (const one of sent) one.existing = await pay(one.count);
    return sent;
  }

  const [{ fresh, existing }] = (await send([1], { relayer: zeroAddress, fee: 0n, refund: 0n })) as [Sent[0]];
  return {
    unrelayed: { fresh, existing },
    relayed: await send(withdrawalCounts, { relayer: account, ...pool.relayed }),
  };
}

/** Seals batches of one deposit until the batch with the refusal has left the ring. */
async function measureSeals({ pool }: Run): Promise<SealsGas> {
  const seals: number[] = [];
  for (let { batch } = await pool.readOpen(); batch < SEALED_BATCHES; batch++) {
    await pool.deposit([pool.entryOf(randomElement())]);
    seals.push(await pool.seal());
  }
  const [seal, keepingSeal] = seals.slice(-2);
  if (!seal || !keepingSeal) throw new Error("The sizes to measure take too many batches.");
  return { seal, keepingSeal };
}
