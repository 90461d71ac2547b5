// Measures an any-amount pool: what a fixed pool does, and also lists, an exit and a late commit.
import { type Address, encodeFunctionData, zeroAddress } from "viem";
import { amountPoolAbi } from "../../protocol/abi.ts";
import { type Gap, gapOf, listTree, NO_GAP } from "../../protocol/any-amount/lists.ts";
import { changeOf, depositCommitment, nullifierHashOf, viewKeyOf } from "../../protocol/any-amount/note.ts";
import type { Spend } from "../../protocol/api.ts";
import { leavesOf, pack, withBit } from "../../protocol/batch.ts";
import { encodeCommitLate } from "../../protocol/calls.ts";
import { type Payment, withdrawContext } from "../../protocol/context.ts";
import { randomElement } from "../../protocol/field.ts";
import { poseidon2Node } from "../../protocol/hashes/poseidon2.ts";
import {
  freshAddress,
  type Leaf,
  measurePool,
  type Notes,
  type PoolGas,
  type Run,
  type Sizes,
} from "./steps.ts";

/** Every withdrawal keeps change, and names a list that is not empty. */
export type AmountPoolGas = PoolGas & {
  /** A relayed `withdraw` to an existing address, whose change fills and seals a batch. */
  sealingWithdrawal: number;
  /** An exit that the note's origin sends. */
  exit: number;
  /** A `commitLate` of the one change in a full batch. It creates a word of settled bits. */
  lateCommit: number;
  /** Each `postList`, by how many addresses it adds. */
  lists: { added: number; gas: number }[];
};

export const LIST_SIZES = [0, 1, 100];

/** One note is for the exit, and one for the withdrawal whose change seals a batch. */
export const EXTRA_NOTES = 2;

export async function measureAmountPool(run: Run, sizes: Sizes): Promise<AmountPoolGas> {
  const { account, pool } = run;
  const { lists, gap } = await measureLists(run);
  // Each note has a spend key of its own, which is all that must be kept of it.
  const notes = {
    create() {
      const note = randomElement();
      return { note, commitment: depositCommitment(poseidon2Node, viewKeyOf(poseidon2Node, note), account) };
    },
    prove: (leaf, payment) => proveSpend(run, leaf, payment, gap),
  } satisfies Notes<bigint>;
  const { gas, spare } = await measurePool(run, sizes, notes, EXTRA_NOTES);

  const [exiting, sealing] = spare as [Leaf<bigint>, Leaf<bigint>];
  const toOrigin = { recipient: account, relayer: zeroAddress, fee: 0n, refund: 0n };
  const exit = await pool.withdraw([await proveSpend(run, exiting, toOrigin)], zeroAddress);
  const recipient = freshAddress();
  await pool.fund([recipient]);
  const spend = await notes.prove(sealing, { recipient, relayer: account, ...pool.relayed });
  return { ...gas, ...(await measureLateCommit(run, spend)), exit, lists };
}

/** Posts a list of each size, and also returns the gap that the account has in the last one. */
async function measureLists({
  place,
  account,
  pool,
}: Run): Promise<Pick<AmountPoolGas, "lists"> & { gap: Gap }> {
  const lists: AmountPoolGas["lists"] = [];
  const listed: Address[] = [];
  let gap = NO_GAP;
  for (const length of LIST_SIZES) {
    const added = Array.from({ length }, freshAddress);
    listed.push(...added);
    gap = gapOf(listTree(poseidon2Node, new Set(listed)), account) as Gap;
    const args = [gap.listRoot, added, []] as const;
    const data = encodeFunctionData({ abi: amountPoolAbi, functionName: "postList", args });
    const call = { to: place.pool, data };
    // The estimate runs at the time of the last post, and so does not count writing a new time.
    lists.push({ added: length, gas: await pool.gasOf({ ...call, gas: 2n * (await pool.limitOf(call)) }) });
  }
  return { lists, gap };
}

/** Makes the change of `spend` the last entry of a batch, and lets that batch miss its deadline. */
async function measureLateCommit(
  { place, account, prover, pool }: Run,
  spend: Spend,
): Promise<Pick<AmountPoolGas, "sealingWithdrawal" | "lateCommit">> {
  const { batch } = await pool.readOpen();
  const deposits = Array.from({ length: pool.batchSize - 1 }, () => pool.entryOf(randomElement()));
  await pool.deposit(deposits);
  const sealingWithdrawal = await pool.withdraw([spend], account);

  const entries = [...deposits, { commitment: spend.change, depositor: zeroAddress, amount: 0n }];
  const leaves = leavesOf({ entries: pack(entries), accepted: withBit(0, deposits.length) });
  const insertion = await prover.proveSlot({ ...place, sequencer: account, batch, leaves });
  await pool.passTime(pool.settings.commitDeadline);
  const data = encodeCommitLate({ batch, entries, isAlone: false, ...insertion });
  return { sealingWithdrawal, lateCommit: await pool.gasOf({ to: place.pool, data }) };
}

/** Proves a private withdrawal of two thirds of a note or, without a `gap`, an exit of all of it. */
async function proveSpend(
  { place, account, prover, pool }: Run,
  { note: key, index, slot }: Leaf<bigint>,
  payment: Payment,
  gap?: Gap,
): Promise<Spend> {
  const viewKey = viewKeyOf(poseidon2Node, key);
  const nullifierHash = nullifierHashOf(poseidon2Node, viewKey, index);
  const note = { index, origin: account, held: pool.amount, nullifierHash };
  const amount = gap ? (2n * note.held) / 3n : note.held;
  const change = gap ? changeOf(poseidon2Node, viewKey, note, amount) : 0n;
  const claim = { amount, change, context: withdrawContext(place, payment) };
  const standing = gap ? { gap } : { gap: NO_GAP, exitTo: account };
  const proved = await prover.proveSpend(key, note, slot.leaves, { ...claim, ...standing });
  return {
    ...proved,
    ...payment,
    nullifierHash,
    amount,
    change,
    listRoot: standing.gap.listRoot,
    seat: 0n,
    isExit: !gap,
  };
}
