// A contract's checked history in a client's store. It saves the download, and the hashing of a pool's tree. All else is
// checked against the contract again at each start.
import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import pLimit from "p-limit";
import { digest } from "../../protocol/circuits.ts";
import type { PoolEvent } from "../../protocol/events.ts";
import { type ChainEvent, decodePage, encodePage } from "../../protocol/pages.ts";
import { readWord, viewOf, WORD_BYTES, writeWord } from "../../protocol/words.ts";
import type { Store } from "../store.ts";
import { emptyHistory, type History, type HistoryStore, type System } from "./follower.ts";
import type { HashedPool, PoolSystem } from "./pool.ts";

/**
 * A history's record is the SHA-256 of the rest in hex, this header as one line of JSON, the shortcut, and then the open
 * page. Each full page has a record of its own, so that it is written once, and a large pool is never copied whole.
 */
type Header = { pageDigests: string[]; shortcutLength: number };

/** What is kept of a state beside its events, because it is slow to work out again. */
type Shortcut<State> = { save(state: State): Uint8Array; restore(state: State, bytes: Uint8Array): State };

const DIGEST_LENGTH = 64;
/** A tree is stored as its `hashedBatches` in four bytes, and then each node's position in four and its value. */
const NODE_BYTES = 4 + WORD_BYTES;
const LINE_FEED = 10;
const SAVE_EVERY_MS = 60_000;

export function poolCache(
  store: Store,
  chainId: number,
  system: PoolSystem,
): HistoryStore<HashedPool, PoolEvent> {
  return historyCache(store, chainId, system, {
    save({ era, hashedBatches }) {
      const bytes = new Uint8Array(4 + era.nodes.size * NODE_BYTES);
      const view = viewOf(bytes);
      view.setUint32(0, hashedBatches);
      let at = 4;
      for (const [position, value] of era.nodes) {
        view.setUint32(at, position);
        writeWord(view, at + 4, value);
        at += NODE_BYTES;
      }
      return bytes;
    },
    restore(state, bytes) {
      const view = viewOf(bytes);
      const nodes = new Map<number, bigint>();
      for (let at = 4; at < bytes.length; at += NODE_BYTES)
        nodes.set(view.getUint32(at), readWord(view, at + 4));
      return { ...state, hashedBatches: view.getUint32(0), era: { nodes } };
    },
  });
}

/** A cache that fails costs only time, so neither method ever throws. */
export function historyCache<State, Event extends ChainEvent>(
  store: Store,
  chainId: number,
  system: System<State, Event, unknown>,
  shortcut?: Shortcut<State>,
): HistoryStore<State, Event> {
  const key = `pools/${chainId} ${system.address}`;
  let saved: { at: number; state?: State } = { at: 0 };
  /** The digests of the pages that have a record. */
  const stored = new WeakMap<Uint8Array, string>();
  const pageKey = (number: number): string => `${key} ${number}`;
  const inTurn = pLimit(1);

  async function loadPage(expected: string, number: number): Promise<Uint8Array<ArrayBuffer>> {
    const page = (await store.get(pageKey(number))) as Uint8Array<ArrayBuffer> | undefined;
    if (!page || (await digest(page)) !== expected) throw new RangeError("A stored page is damaged.");
    stored.set(page, expected);
    return page;
  }

  async function load(): Promise<History<State, Event> | undefined> {
    const bytes = (await store.get(key)) ?? new Uint8Array();
    const body = bytes.subarray(DIGEST_LENGTH);
    // The contract's root would catch a wrong top node, but not a damaged one below it.
    if (new TextDecoder().decode(bytes.subarray(0, DIGEST_LENGTH)) !== (await digest(body))) return undefined;

    const at = body.indexOf(LINE_FEED) + 1;
    const header: Header = JSON.parse(new TextDecoder().decode(body.subarray(0, at)));
    const openAt = at + header.shortcutLength;
    const fullPages = await Promise.all(header.pageDigests.map(loadPage));
    const { state, pages } = emptyHistory(system);
    for (const page of [...fullPages, body.slice(openAt)]) {
      const { full, block, events } = decodePage(system.pages, page);
      for (const event of events) system.apply(state, event);
      if (full) pages.full.push({ block, bytes: page });
      else pages.open = events;
    }
    saved.state = shortcut?.restore(state, body.subarray(at, openAt)) ?? state;
    return { state: saved.state, pages };
  }

  async function write({ state, pages }: History<State, Event>): Promise<void> {
    const open = encodePage(system.pages, { full: false, block: 0, events: pages.open });
    for (const [number, { bytes }] of pages.full.entries()) {
      if (stored.has(bytes)) continue;
      await store.set(pageKey(number), bytes);
      stored.set(bytes, await digest(bytes));
    }
    const pageDigests = pages.full.map(({ bytes }) => stored.get(bytes) as string);
    const kept = shortcut?.save(state) ?? new Uint8Array();
    const header: Header = { pageDigests, shortcutLength: kept.length };
    const body = concatBytes(utf8ToBytes(`${JSON.stringify(header)}\n`), kept, open);
    await store.set(key, concatBytes(utf8ToBytes(await digest(body)), body));
  }

  return {
    load: () => load().catch(() => undefined),
    async save(history) {
      if (history.state === saved.state || Date.now() < saved.at + SAVE_EVERY_MS) return;
      saved = { at: Date.now(), state: history.state };
      setTimeout(() => inTurn(write, history).catch(() => {}));
    },
  };
}
