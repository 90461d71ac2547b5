// A made-up year in an any-amount pool, in which one phrase deposits every month and pays all the time.
import { parseEther } from "viem";
import {
  type AmountNote,
  changeOf,
  depositCommitment,
  deriveSpendKey,
  nullifierHashOf,
  viewKeyOf,
} from "../../protocol/any-amount/note.ts";
import { AMOUNT_BATCH_SIZE } from "../../protocol/batch.ts";
import { type AmountPool, LOCAL_CHAIN_ID } from "../../protocol/deployment.ts";
import type { Hashes } from "../../protocol/hashes/hashes.ts";
import { parsePhrase } from "../../protocol/phrase.ts";
import {
  SYNTHETIC_AMOUNT_POOL,
  SYNTHETIC_PHRASE,
  type SyntheticHistory,
  startHistory,
  syntheticEntry,
} from "./synthetic-history.ts";

const POOL: AmountPool = { ...SYNTHETIC_AMOUNT_POOL, commitFee: parseEther("0.0001") };
const ORIGIN = `0x${"8".repeat(40)}` as const;
const START = Date.UTC(2026, 0, 1) / 1000;
const BLOCK_SECONDS = 12;
const BLOCKS = (365 * 86_400) / BLOCK_SECONDS - 1;
const MONTHS = 12;

/** `times` are those of the phrase's deposits and payments, in order, and `balance` is what its unspent notes hold. */
export type SyntheticPayments = SyntheticHistory & { times: number[]; balance: bigint };

/** Each deposit and each payment's change has a batch to itself, which strangers fill up. There are no proofs. */
export function syntheticPayments(hashes: Hashes, payments: number): SyntheticPayments {
  const { node } = hashes;
  const { history, emit, commit } = startHistory(hashes, POOL);
  const place = { chainId: LOCAL_CHAIN_ID, pool: POOL.address };
  const viewKey = viewKeyOf(node, deriveSpendKey(parsePhrase(SYNTHETIC_PHRASE).seed, place));
  const timeOf = (block: number): number => START + BLOCK_SECONDS * block;
  const times: number[] = [];
  const unspent: AmountNote[] = [];

  /** `act` makes the batch's first entry, and gives what the note in it holds. */
  function addBatch(act: (block: number, index: number) => bigint): void {
    const batch = times.length;
    const block = Math.ceil(((batch + 1) * BLOCKS) / (payments + MONTHS + 1));
    const index = batch * AMOUNT_BATCH_SIZE;
    const held = act(block, index);
    unspent.push({ index, origin: ORIGIN, held, nullifierHash: nullifierHashOf(node, viewKey, index) });
    times.push(timeOf(block));
    for (let other = index + 1; other < index + AMOUNT_BATCH_SIZE; other++)
      emit({ kind: "Deposited", block, ...syntheticEntry(POOL, other), index: other });
    commit(batch, block);
  }

  function deposit(block: number, index: number): bigint {
    const amount = parseEther("900");
    emit({
      kind: "Deposited",
      block,
      commitment: depositCommitment(node, viewKey, ORIGIN),
      depositor: ORIGIN,
      amount,
      index,
    });
    return amount;
  }

  function pay(block: number, index: number): bigint {
    const note = unspent.pop() as AmountNote;
    const amount = parseEther("0.01") + (note.nullifierHash % parseEther("0.5"));
    const { depositor: recipient } = syntheticEntry(POOL, index);
    const { nullifierHash } = note;
    const change = changeOf(node, viewKey, note, amount);
    const payout = { recipient, amount, relayer: POOL.address, fee: parseEther("0.001") };
    emit({ kind: "Withdrawn", block, nullifierHash, listRoot: 1n, ...payout, change, index });
    return note.held - amount;
  }

  for (let [month, paid] = [1, 0]; month <= MONTHS; month++) {
    addBatch(deposit);
    for (; paid < Math.round((month * payments) / MONTHS); paid++) addBatch(pay);
  }
  const balance = unspent.reduce((sum, { held }) => sum + held, 0n);
  return { ...history, head: BLOCKS, timeOf, times, balance };
}
