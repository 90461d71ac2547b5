// A pool's checked history in a client's store. It saves the download and the hashing of the tree. All else is
// checked against the contract again at each start.
import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { digest } from "../../protocol/circuits.ts";
import type { PoolEvent } from "../../protocol/events.ts";
import { decodePage, encodePage } from "../../protocol/pages.ts";
import type { Store } from "../store.ts";
import { emptyHistory, type History, type HistoryStore } from "./follower.ts";
import type { HashedPool, PoolSystem } from "./pool.ts";

/** The stored bytes are the SHA-256 of the rest in hex, this header as one line of JSON, and then the pages. */
type Header = { hashedBatches: number; nodes: [position: number, value: string][]; pageLengths: number[] };

const DIGEST_LENGTH = 64;
const LINE_FEED = 10;
const SAVE_EVERY_MS = 60_000;

/** A cache that fails costs only time, so neither method ever throws. */
export function poolCache(
  store: Store,
  chainId: number,
  system: PoolSystem,
): HistoryStore<HashedPool, PoolEvent> {
  const key = `pools/${chainId} ${system.address}`;
  let saved: { at: number; state?: HashedPool } = { at: 0 };

  async function load(): Promise<History<HashedPool, PoolEvent> | undefined> {
    const bytes = (await store.get(key)) ?? new Uint8Array();
    const body = bytes.subarray(DIGEST_LENGTH);
    // The contract's root would catch a wrong top node, but not a damaged one below it.
    if (new TextDecoder().decode(bytes.subarray(0, DIGEST_LENGTH)) !== (await digest(body))) return undefined;

    let at = body.indexOf(LINE_FEED) + 1;
    const { hashedBatches, nodes, pageLengths }: Header = JSON.parse(
      new TextDecoder().decode(body.subarray(0, at)),
    );
    const { state, pages } = emptyHistory(system);
    for (const length of pageLengths) {
      const page = new Uint8Array(body.subarray(at, at + length));
      at += length;
      const { full, block, events } = decodePage(system.pages, page);
      for (const event of events) system.apply(state, event);
      if (full) pages.full.push({ block, bytes: page });
      else pages.open = events;
    }
    const era = { nodes: new Map(nodes.map(([position, value]) => [position, BigInt(value)])) };
    saved.state = { ...state, era, hashedBatches };
    return { state: saved.state, pages };
  }

  async function write({
    state: { era, hashedBatches },
    pages,
  }: History<HashedPool, PoolEvent>): Promise<void> {
    const open = encodePage(system.pages, { full: false, block: 0, events: pages.open });
    const all = [...pages.full.map(({ bytes }) => bytes), open];
    const header: Header = {
      hashedBatches,
      nodes: Array.from(era.nodes, ([position, value]) => [position, String(value)]),
      pageLengths: all.map(({ length }) => length),
    };
    const body = concatBytes(utf8ToBytes(`${JSON.stringify(header)}\n`), ...all);
    await store.set(key, concatBytes(utf8ToBytes(await digest(body)), body));
  }

  return {
    load: () => load().catch(() => undefined),
    async save(history) {
      if (history.state === saved.state || Date.now() < saved.at + SAVE_EVERY_MS) return;
      saved = { at: Date.now(), state: history.state };
      setTimeout(() => write(history).catch(() => {}));
    },
  };
}
