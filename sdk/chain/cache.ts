// A contract's checked history in a client's store. It saves the download, and the hashing of a pool's tree. All else is
// checked against the contract again at each start.
import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { digest } from "../../protocol/circuits.ts";
import type { PoolEvent } from "../../protocol/events.ts";
import { type ChainEvent, decodePage, encodePage } from "../../protocol/pages.ts";
import type { Store } from "../store.ts";
import { emptyHistory, type History, type HistoryStore, type System } from "./follower.ts";
import type { HashedPool, PoolSystem } from "./pool.ts";

/** The stored bytes are the SHA-256 of the rest in hex, this header as one line of JSON, and then the pages. */
type Header<Extra> = Extra & { pageLengths: number[] };

/** What is kept of a state beside its events, as JSON, because it is slow to work out again. */
type Shortcut<State, Extra> = { save(state: State): Extra; restore(state: State, extra: Extra): State };

const DIGEST_LENGTH = 64;
const LINE_FEED = 10;
const SAVE_EVERY_MS = 60_000;

export function poolCache(
  store: Store,
  chainId: number,
  system: PoolSystem,
): HistoryStore<HashedPool, PoolEvent> {
  return historyCache(store, chainId, system, {
    save: ({ era, hashedBatches }) => ({
      hashedBatches,
      nodes: Array.from(era.nodes, ([position, value]) => [position, String(value)] as const),
    }),
    restore: (state, { hashedBatches, nodes }) => ({
      ...{ ...state, hashedBatches },
      era: { nodes: new Map(nodes.map(([position, value]) => [position, BigInt(value)])) },
    }),
  });
}

/** A cache that fails costs only time, so neither method ever throws. */
export function historyCache<State, Event extends ChainEvent, Extra>(
  store: Store,
  chainId: number,
  system: System<State, Event, unknown>,
  shortcut?: Shortcut<State, Extra>,
): HistoryStore<State, Event> {
  const key = `pools/${chainId} ${system.address}`;
  let saved: { at: number; state?: State } = { at: 0 };

  async function load(): Promise<History<State, Event> | undefined> {
    const bytes = (await store.get(key)) ?? new Uint8Array();
    const body = bytes.subarray(DIGEST_LENGTH);
    // The contract's root would catch a wrong top node, but not a damaged one below it.
    if (new TextDecoder().decode(bytes.subarray(0, DIGEST_LENGTH)) !== (await digest(body))) return undefined;

    let at = body.indexOf(LINE_FEED) + 1;
    const header: Header<Extra> = JSON.parse(new TextDecoder().decode(body.subarray(0, at)));
    const { state, pages } = emptyHistory(system);
    for (const length of header.pageLengths) {
      const page = new Uint8Array(body.subarray(at, at + length));
      at += length;
      const { full, block, events } = decodePage(system.pages, page);
      for (const event of events) system.apply(state, event);
      if (full) pages.full.push({ block, bytes: page });
      else pages.open = events;
    }
    saved.state = shortcut?.restore(state, header) ?? state;
    return { state: saved.state, pages };
  }

  async function write({ state, pages }: History<State, Event>): Promise<void> {
    const open = encodePage(system.pages, { full: false, block: 0, events: pages.open });
    const all = [...pages.full.map(({ bytes }) => bytes), open];
    const header = { ...shortcut?.save(state), pageLengths: all.map(({ length }) => length) };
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
