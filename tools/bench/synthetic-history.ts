import { sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { type Address, parseEther } from "viem";
import { BATCH_SIZE } from "../../protocol/batch.ts";
import { LOCAL_CHAIN_ID, POOL_VERSION, type Pool } from "../../protocol/deployment.ts";
import type { PoolEvent } from "../../protocol/events.ts";
import type { Hashes } from "../../protocol/hashes/hashes.ts";
import { deriveNote, parsePhrase } from "../../protocol/phrase.ts";
import { emptyEra, eraRoot, setSlots, slotRoot } from "../../protocol/tree.ts";
import { appendEvent, emptyHistory, type History } from "../../sdk/chain/follower.ts";
import { type HashedPool, poolSystem } from "../../sdk/chain/pool.ts";
import { TIMES } from "../local/settings.ts";

export const SYNTHETIC_POOL: Pool = {
  ...{ address: `0x${"5".repeat(40)}`, version: POOL_VERSION, token: null, symbol: "ETH", decimals: 18 },
  ...{ firstBlock: 0, denomination: parseEther("1"), commitFee: 0n, ...TIMES },
};

/** The owner of the last deposit. It is BIP 39's test phrase for zero entropy. */
export const SYNTHETIC_PHRASE = `${"abandon ".repeat(11)}about`;

export type SyntheticHistory = History<HashedPool, PoolEvent> & { events: PoolEvent[]; head: number };

/**
 * A made-up pool, the same every time: a full batch per block, with real hashes and roots, and no proofs.
 * Each deposit has a depositor of its own.
 */
export function syntheticHistory(hashes: Hashes, deposits: number): SyntheticHistory {
  const events: PoolEvent[] = [];
  const era = emptyEra();
  const head = Math.ceil(deposits / BATCH_SIZE);
  for (let batch = 0; batch < head; batch++) {
    const block = batch + 1;
    const leaves = Array.from({ length: BATCH_SIZE }, (_, position) => {
      const index = batch * BATCH_SIZE + position;
      const digits = bytesToHex(sha512(utf8ToBytes(`synthetic ${index}`)));
      const depositor = `0x${digits.slice(-40)}` as const;
      const isLast = index === head * BATCH_SIZE - 1;
      const commitment = isLast ? ownCommitment(hashes, depositor) : BigInt(`0x${digits.slice(0, 63)}`);
      events.push({ kind: "Deposited", block, commitment, depositor, index });
      return commitment;
    });
    setSlots(hashes.node, era, new Map([[batch, slotRoot(hashes.node, leaves)]]));
    events.push({ kind: "Sealed", block, batch, count: BATCH_SIZE });
    events.push({ kind: "Committed", block, batch, accepted: 2 ** BATCH_SIZE - 1, root: eraRoot(era) });
  }
  const system = poolSystem(SYNTHETIC_POOL, hashes);
  const history = emptyHistory(system);
  for (const event of events) appendEvent(system, history, event);
  return { ...history, events, head };
}

function ownCommitment(hashes: Hashes, depositor: Address): bigint {
  const place = { chainId: LOCAL_CHAIN_ID, pool: SYNTHETIC_POOL.address, depositor };
  return hashes.commitments([deriveNote(parsePhrase(SYNTHETIC_PHRASE).seed, place, 0)])[0] as bigint;
}
