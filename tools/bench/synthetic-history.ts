import { sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { type Address, parseEther } from "viem";
import type { AmountEvent } from "../../protocol/any-amount/events.ts";
import { depositCommitment, deriveSpendKey, viewKeyOf } from "../../protocol/any-amount/note.ts";
import { type Batch, type Entry, leavesOf } from "../../protocol/batch.ts";
import {
  type AmountPool,
  type FixedPool,
  isAmountPool,
  LOCAL_CHAIN_ID,
  POOL_VERSION,
  type Pool,
} from "../../protocol/deployment.ts";
import type { PoolEvent } from "../../protocol/events.ts";
import type { Hashes } from "../../protocol/hashes/hashes.ts";
import { deriveNote, parsePhrase } from "../../protocol/phrase.ts";
import { emptyEra, eraRoot, setSlots, slotRoot } from "../../protocol/tree.ts";
import { appendEvent, emptyHistory, type History } from "../../sdk/chain/follower.ts";
import { type HashedPool, poolSystem } from "../../sdk/chain/pool.ts";
import { LIST_LIFE, TIMES } from "../local/settings.ts";

const SHARED = {
  version: POOL_VERSION,
  token: null,
  symbol: "ETH",
  decimals: 18,
  firstBlock: 0,
  commitFee: 0n,
  ...TIMES,
} as const;

export const SYNTHETIC_POOL: FixedPool = {
  ...SHARED,
  address: `0x${"5".repeat(40)}`,
  denomination: parseEther("1"),
};

export const SYNTHETIC_AMOUNT_POOL: AmountPool = {
  ...SHARED,
  address: `0x${"6".repeat(40)}`,
  minDeposit: parseEther("0.001"),
  maxDeposit: parseEther("1000"),
  listLife: LIST_LIFE,
};

/** The owner of the last deposit. It is BIP 39's test phrase for zero entropy. */
export const SYNTHETIC_PHRASE = `${"abandon ".repeat(11)}about`;

export type SyntheticHistory = History<HashedPool, PoolEvent> & {
  pool: Pool;
  events: PoolEvent[];
  head: number;
  /** A block's time. Without it, the chain's clock stands still. */
  timeOf?(block: number): number;
};

/**
 * A made-up pool, the same every time: a full batch per block, with real hashes and roots, and no proofs.
 * Each deposit has a depositor of its own, and in an any-amount pool an amount of its own.
 */
export function syntheticHistory(
  hashes: Hashes,
  deposits: number,
  pool: Pool = SYNTHETIC_POOL,
): SyntheticHistory {
  const { history, emit, commit } = startHistory(hashes, pool);
  const { batchSize } = history.state.state;
  const head = Math.ceil(deposits / batchSize);
  for (let batch = 0; batch < head; batch++) {
    const block = batch + 1;
    for (let index = batch * batchSize; index < (batch + 1) * batchSize; index++) {
      const entry = syntheticEntry(pool, index);
      if (index === head * batchSize - 1) entry.commitment = ownCommitment(hashes, pool, entry.depositor);
      emit({ kind: "Deposited", block, ...entry, index });
    }
    commit(batch, block);
  }
  return { ...history, head };
}

type HistoryWriter = {
  history: Omit<SyntheticHistory, "head">;
  emit(event: PoolEvent | AmountEvent): void;
  /** Seals a full batch, and accepts all of it. */
  commit(batch: number, block: number): void;
};

/** An empty history, and the means to add to it. */
export function startHistory(hashes: Hashes, pool: Pool): HistoryWriter {
  const system = poolSystem(pool, hashes);
  const history: HistoryWriter["history"] = { ...emptyHistory(system), pool, events: [] };
  const era = emptyEra();

  function emit(event: PoolEvent): void {
    history.events.push(event);
    appendEvent(system, history, event);
  }

  function commit(batch: number, block: number): void {
    const { batches, batchSize } = history.state.state;
    const { entries } = batches[batch] as Batch;
    const accepted = 2 ** batchSize - 1;
    setSlots(hashes.node, era, new Map([[batch, slotRoot(hashes.node, leavesOf({ entries, accepted }))]]));
    emit({ kind: "Sealed", block, batch, count: batchSize });
    emit({ kind: "Committed", block, batch, accepted, root: eraRoot(era) });
  }

  return { history, emit, commit };
}

export function syntheticEntry(pool: Pool, index: number): Entry {
  const digits = bytesToHex(sha512(utf8ToBytes(`synthetic ${index}`)));
  return {
    commitment: BigInt(`0x${digits.slice(0, 63)}`),
    depositor: `0x${digits.slice(-40)}`,
    ...(isAmountPool(pool) && { amount: pool.minDeposit + BigInt(`0x${digits.slice(64, 80)}`) }),
  };
}

function ownCommitment(hashes: Hashes, pool: Pool, depositor: Address): bigint {
  const { seed } = parsePhrase(SYNTHETIC_PHRASE);
  const place = { chainId: LOCAL_CHAIN_ID, pool: pool.address };
  return isAmountPool(pool)
    ? depositCommitment(hashes.node, viewKeyOf(hashes.node, deriveSpendKey(seed, place)), depositor)
    : (hashes.commitments([deriveNote(seed, { ...place, depositor }, 0)])[0] as bigint);
}
