// Keeps a copy of one contract's state in step with the chain. Events come from indexers' pages or from the RPC's
// logs, and no one sees their result before it has been checked against the contract.
import pLimit from "p-limit";
import type { Address, Client, Hex } from "viem";
import { getBlock } from "viem/actions";
import { HistoryError } from "../../protocol/history-error.ts";
import {
  appendToPages,
  type ChainEvent,
  decodePage,
  type PageFormat,
  type Pages,
  type ServedPage,
} from "../../protocol/pages.ts";
import { t } from "../../protocol/text.ts";
import { RpcError } from "./failover.ts";
import { type Log, readLogs } from "./logs.ts";

/** One block of one fork. */
export type Cursor = { block: number; blockHash: Hex };

/** `timestamp` is in seconds since 1970. */
export type Head = Cursor & { timestamp: number };

/** `seenAt` is when it was fetched, in milliseconds by this device's clock. */
type SeenHead = Head & { seenAt: number };

/** All that a follower knows of the contract that it follows. */
export type System<State, Event extends ChainEvent, Snapshot> = {
  address: Address;
  firstBlock: number;
  pages: PageFormat<Event>;
  empty(): State;
  /** Applying events to the copy must leave the original as it is. */
  copy(state: State): State;
  decode(log: Log): Event;
  /** Throws a `HistoryError` for an event that cannot follow from those before it. */
  apply(state: State, event: Event): void;
  /** Told of each page but the last, it may start the slow part of a later `check`. It leaves the state as it is. */
  workAhead?(state: State): void;
  /** Holds the state against the contract at `head`, and throws a `HistoryError` if they differ in anything. */
  check(state: State, rpc: Client, head: Head): Promise<Snapshot>;
  /** Whether `check` notices any event that is missing. If not, new blocks' logs are always read. */
  isCheckComplete: boolean;
  /** Whether a check that passed may rest on a bad answer, so that the chain should be read again. */
  isDoubtful(snapshot: Snapshot, before: Snapshot | undefined): boolean;
  /** The number of the contract's newest page. Without it, an indexer could serve made-up pages for ever. */
  lastPage(rpc: Client, head: Head): Promise<number>;
};

/** A contract's events and the state that they add up to. With a `cursor`, they were checked at that block. */
export type History<State, Event> = { state: State; pages: Pages<Event>; cursor?: Cursor };

/** A history that was checked, and what the check found. It never changes. */
export type Reading<State, Event, Snapshot> = Required<History<State, Event>> & {
  snapshot: Snapshot;
  /** Where the history came from, apart from its newest blocks. */
  source: "indexer" | "rpc";
  /** The latest events that came from the RPC's logs, with their transactions. */
  recent: { event: Event; transaction: Hex }[];
};

/** Keeps a history between runs. */
export type HistoryStore<State, Event> = {
  /** A history with a cursor must be one whose cursor is still on the chain. */
  load(isOnChain: (cursor: Cursor) => Promise<boolean>): Promise<History<State, Event> | undefined>;
  /** `logs` are those that were read from the RPC since `from`, or since the start. */
  save(history: Required<History<State, Event>>, change: { from?: Cursor; logs: Log[] }): Promise<void>;
};

/** Gives the bytes of one of the contract's pages. */
export type Indexer = (page: number) => Promise<Uint8Array>;

export type FollowerOptions<State, Event> = {
  rpc: Client;
  /** `rpc` through `shareReads`. With it, a refresh first tries whether nothing has happened, which then costs little. */
  shared?: Client;
  indexers?: readonly Indexer[];
  /** How far an indexer may trail the RPC's head. */
  maxLagBlocks?: number;
  store?: HistoryStore<State, Event>;
};

export type Follower<State, Event, Snapshot> = {
  /** Catches up with the chain. "lagging" means that the RPC's head is below one that it has shown before. */
  refresh(): Promise<"moved" | "unchanged" | "lagging">;
  /** The newest reading that no reorg is known to have undone. It sends no request, so a question about a note leaves no trace. */
  latest(): Reading<State, Event, Snapshot> | undefined;
};

/** A head below ours is more often a lagging node than a shorter chain, so it is believed only after this many polls. */
const LAG_PATIENCE = 8;
/** To recover from a reorg, a follower keeps this many readings, with at most `STATES_KEPT` different states. */
const READINGS_KEPT = 64;
const STATES_KEPT = 4;
const RECENT_EVENTS = 2000;
/** For how long a source that failed is tried last. */
const REST_MS = 15_000;
const reorganised = (): string => t`The chain reorganised while it was read.`;
const SECOND_LOOK_MS = 100;
/** A head that was fetched this long ago is fetched anew, since a node keeps only recent blocks' state. */
const OLD_HEAD_MS = 5000;
/** How often the logs are read before their mismatch with the contract counts as a failure. */
const READS = 3;
/** After this many failed refreshes, a history is read anew from its start. If that fails too, the number doubles. */
const MISMATCH_PATIENCE = 8;
/** Once a state has stood for this long by the chain's clock, a reorg is not looked for unless the check fails. */
const FINAL_SECONDS = 900;

export function emptyHistory<State, Event extends ChainEvent>(
  system: System<State, Event, unknown>,
): History<State, Event> {
  return { state: system.empty(), pages: { full: [], open: [] } };
}

export function appendEvent<State, Event extends ChainEvent>(
  system: System<State, Event, unknown>,
  { state, pages }: History<State, Event>,
  event: Event,
  served?: ServedPage<Event>,
): void {
  system.apply(state, event);
  appendToPages(system.pages, pages, event, served);
}

export function createFollower<State, Event extends ChainEvent, Snapshot>(
  system: System<State, Event, Snapshot>,
  { rpc, shared, indexers = [], maxLagBlocks = 0, store }: FollowerOptions<State, Event>,
): Follower<State, Event, Snapshot> {
  type Checked = Reading<State, Event, Snapshot>;
  type Base = History<State, Event> & Partial<Checked>;
  type Source = Indexer | "rpc";

  const inTurn = pLimit(1);
  const failedAt = new Map<Source, number>();
  let latest: Checked | undefined;
  /** The newest first. */
  let readings: Checked[] = [];
  /** What the store gave, until it has been checked. */
  let loaded: Base | undefined;
  /** A read of logs that was cut short, or not yet checked. It holds for as long as the chain has the head that it was making for. */
  let partial: { from: number; reached: number; head: Head; logs: Log[] } | undefined;
  /** When the latest state was first checked, and when last, by the chain's clock. */
  let stood: { state: State; from: number; to: number } | undefined;
  let [lagging, mismatches, patience] = [0, 0, MISMATCH_PATIENCE];

  async function headAt(block?: number, through = rpc): Promise<SeenHead> {
    const { number, hash, timestamp } = await getBlock(
      through,
      block === undefined ? {} : { blockNumber: BigInt(block) },
    );
    return { block: Number(number), blockHash: hash, timestamp: Number(timestamp), seenAt: Date.now() };
  }

  async function isOnChain({ block, blockHash }: Cursor, head: Head, through = rpc): Promise<boolean> {
    return block <= head.block && (await headAt(block, through)).blockHash === blockHash;
  }

  /** A newer head, on the same fork as `base`. */
  async function headAfter({ cursor }: Base): Promise<SeenHead> {
    const head = await headAt();
    if (cursor && !(await isOnChain(cursor, head))) throw new RpcError(reorganised());
    return head;
  }

  /** Carries the latest reading on to `head`, if the contract shows that nothing has happened since. */
  async function readQuiet(head: Head): Promise<Checked | undefined> {
    if (!shared || !latest || !stood || head.block <= latest.cursor.block) return undefined;
    const base = latest;
    const isFinal = stood.to - stood.from >= FINAL_SECONDS && head.timestamp >= stood.to;
    const [isKept, snapshot] = await Promise.all([
      isFinal || isOnChain(base.cursor, head, shared),
      system.check(base.state, shared, head),
    ]);
    if (!isKept || system.isDoubtful(snapshot, base.snapshot)) return undefined;
    if (!system.isCheckComplete) {
      for await (const { logs } of readLogs(shared, system.address, base.cursor.block + 1, head.block))
        if (logs.length > 0) return undefined;
    }
    return keep({ ...base, snapshot, cursor: { block: head.block, blockHash: head.blockHash } }, base, []);
  }

  /** The newest history that no reorg has undone, as far as can be told. */
  async function findBase(head: Head): Promise<Base> {
    for (const reading of readings) {
      if (await isOnChain(reading.cursor, head)) return reading;
      readings = readings.slice(1);
      latest = readings[0];
    }
    if (loaded?.cursor && !(await isOnChain(loaded.cursor, head))) loaded = undefined;
    loaded ??= (await store?.load((cursor) => isOnChain(cursor, head))) ?? emptyHistory(system);
    return loaded;
  }

  /** Builds on `base`, which it leaves as it is. `held` are events of the base that the source gives again. */
  function startDraft(
    base: Base,
    held: readonly Event[],
  ): {
    add(event: Event, served?: ServedPage<Event>): void;
    workAhead(): void;
    finish(): History<State, Event>;
  } {
    let draft: History<State, Event> | undefined;
    let seen = 0;
    return {
      add(event, served) {
        const old = held[seen++];
        if (old && !isSameEvent(old, event)) throw new HistoryError("The past has changed.");
        if (old) return;
        const { full, open } = base.pages;
        draft ??= { state: system.copy(base.state), pages: { full: [...full], open: [...open] } };
        appendEvent(system, draft, event, served);
      },
      workAhead: () => draft && system.workAhead?.(draft.state),
      finish() {
        if (seen < held.length) throw new HistoryError("Events have vanished.");
        return draft ?? base;
      },
    };
  }

  /** An indexer is never told a finer place than the page, which would date the visitor's last visit. */
  async function readPages(base: Base, indexer: Indexer, target: SeenHead): Promise<Checked> {
    let head = isOld(target) ? await headAfter(base) : target;
    const draft = startDraft(base, base.pages.open);
    let number = base.pages.full.length;
    let [bytes, lastPage] = await Promise.all([indexer(number), system.lastPage(rpc, head)]);
    let previous: ServedPage<Event> | undefined;
    for (;;) {
      const { full, block, events } = decodePage(system.pages, bytes);
      const next = full && number < lastPage ? indexer(++number) : undefined;
      next?.catch(() => {});
      for (const event of events) if (event.block <= head.block) draft.add(event, previous);
      previous = { full, block, events, bytes: bytes as Uint8Array<ArrayBuffer> };
      if (next) {
        draft.workAhead();
        bytes = await next;
        if (!isOld(head)) continue;
        head = await headAfter(base);
        lastPage = await system.lastPage(rpc, head);
      } else if (block < Math.max(head.block - maxLagBlocks, base.cursor?.block ?? system.firstBlock)) {
        throw new RangeError("The indexer is behind the chain.");
      } else {
        const checked = await check(draft.finish(), block < head.block ? await headAt(block) : head);
        return keep({ ...checked, source: "indexer", recent: base.recent ?? [] }, base, []);
      }
    }
  }

  /** An answer that omits a log looks like a good one, so the logs are read again if the contract gives cause. */
  async function readChain(base: Base, target: SeenHead): Promise<Checked> {
    let before = base.snapshot;
    for (let [reads, head] = [1, target]; ; [reads, head] = [reads + 1, await headAfter(base)]) {
      try {
        const { reading, logs } = await readChainOnce(base, head);
        if (reads === READS || !system.isDoubtful(reading.snapshot, before))
          return await keep(reading, base, logs);
        before = reading.snapshot;
      } catch (error) {
        if (!(error instanceof HistoryError)) throw error;
        partial = undefined;
        if (reads === READS) throw error;
      }
      partial = undefined;
    }
  }

  async function readChainOnce(base: Base, target: SeenHead): Promise<{ reading: Checked; logs: Log[] }> {
    const { cursor, pages } = base;
    const from = cursor ? cursor.block + 1 : (pages.full.at(-1)?.block ?? system.firstBlock);
    const { logs, head } = await readLogsUpTo(base, from, target);
    const events = logs.map((log) => ({ event: system.decode(log), transaction: log.transaction }));
    // A page's first block can also hold the end of the page before it.
    const start =
      cursor || pages.full.length === 0 ? 0 : events.findIndex(({ event }) => system.pages.opensPage(event));

    const draft = startDraft(base, cursor ? [] : pages.open);
    for (const { event } of events.slice(start)) draft.add(event);
    const checked = await check(draft.finish(), head);
    if (logs.length > 0 && !(await isOnChain(head, head))) throw new RpcError(reorganised());
    const recent = [...(base.recent ?? []), ...events.slice(-RECENT_EVENTS)].slice(-RECENT_EVENTS);
    return { reading: { ...checked, source: base.source ?? "rpc", recent }, logs };
  }

  /** `before` is how many blocks the round before this one had to read. */
  async function readLogsUpTo(
    base: Base,
    from: number,
    head: SeenHead,
    before = Number.POSITIVE_INFINITY,
  ): Promise<{ logs: Log[]; head: Head }> {
    const resumed = partial?.from === from && (await isOnChain(partial.head, head)) && partial;
    const reading = { from, reached: from - 1, logs: [] as Log[], ...resumed, head };
    partial = reading;
    const blocks = head.block - reading.reached;
    for await (const { logs, block } of readLogs(rpc, system.address, reading.reached + 1, head.block)) {
      for (const log of logs) reading.logs.push(log);
      reading.reached = block;
    }
    // An RPC that is slow over every request would otherwise be chased for ever.
    if (isOld(head) && blocks <= before / 2) return readLogsUpTo(base, from, await headAfter(base), blocks);
    return reading;
  }

  /** While anvil mines, it can answer a call from the block after, so a mismatch counts only if it shows twice. */
  async function check(
    { state, pages }: History<State, Event>,
    head: Head,
  ): Promise<Omit<Checked, "source" | "recent">> {
    const snapshot = await system.check(state, rpc, head).catch(async (error: unknown) => {
      if (!(error instanceof HistoryError)) throw error;
      await new Promise((resolve) => setTimeout(resolve, SECOND_LOOK_MS));
      return system.check(state, rpc, head);
    });
    return { state, pages, snapshot, cursor: { block: head.block, blockHash: head.blockHash } };
  }

  async function keep(reading: Checked, base: Base, logs: Log[]): Promise<Checked> {
    await store?.save(reading, { from: base.cursor, logs });
    const states = new Set<State>();
    readings = [reading, ...readings]
      .slice(0, READINGS_KEPT)
      .filter(({ state }) => states.add(state).size <= STATES_KEPT);
    loaded = partial = undefined;
    return reading;
  }

  /** Indexers are quick over a long history, and logs are lighter for a few new blocks. */
  async function readAnySource(base: Base, head: SeenHead): Promise<Checked> {
    const isResting = (source: Source): number => Number(Date.now() < (failedAt.get(source) ?? 0) + REST_MS);
    const sources: Source[] = base.cursor ? ["rpc", ...indexers] : [...indexers, "rpc"];
    const failures: unknown[] = [];
    for (const source of sources.sort((a, b) => isResting(a) - isResting(b))) {
      try {
        if (source === "rpc") return await readChain(base, head);
        const reading = await readPages(base, source, head);
        const isDoubtful = system.isDoubtful(reading.snapshot, base.snapshot);
        if (isResting("rpc") || (reading.cursor.block >= head.block && !isDoubtful)) return reading;
        const goOn = async (): Promise<Checked> =>
          readChain(reading, isDoubtful || isOld(head) ? await headAfter(reading) : head);
        return await goOn().catch(() => reading);
      } catch (error) {
        // A stored history that was never checked may be the one at fault, so the sources get a try without it.
        if (error instanceof HistoryError && !base.cursor && base.pages.open.length > 0) {
          loaded = emptyHistory(system);
          return readAnySource(loaded, head);
        }
        failedAt.set(source, Date.now());
        // The RPC's own failure is the one to report.
        failures[source === "rpc" ? "unshift" : "push"](error);
      }
    }
    throw failures[0];
  }

  async function refresh(): ReturnType<Follower<State, Event, Snapshot>["refresh"]> {
    const head = await headAt(undefined, shared);
    lagging = head.block < (latest?.cursor.block ?? 0) ? lagging + 1 : 0;
    if (head.blockHash === latest?.cursor.blockHash) return "unchanged";
    if (lagging > 0 && lagging <= LAG_PATIENCE) return "lagging";
    latest = (await readQuiet(head).catch(() => undefined)) ?? (await readChanges(head));
    [mismatches, patience] = [0, MISMATCH_PATIENCE];
    const { state } = latest;
    stood = { state, from: stood?.state === state ? stood.from : head.timestamp, to: head.timestamp };
    return "moved";
  }

  /**
   * A history can pass its check and still be wrong, if the check is not complete or a node on another fork answered
   * it. Every later one would then fail, so in the end the history is read anew.
   */
  async function readChanges(head: SeenHead): Promise<Checked> {
    const cutShort = partial;
    try {
      return await readAnySource(await findBase(head), head);
    } catch (error) {
      if (!(error instanceof HistoryError) || ++mismatches < patience) throw error;
    }
    partial = cutShort;
    return readAnySource(emptyHistory(system), head).catch((error: unknown) => {
      if (error instanceof HistoryError) patience = 2 * mismatches;
      throw error;
    });
  }

  return { refresh: () => inTurn(refresh), latest: () => latest };
}

const isOld = ({ seenAt }: SeenHead): boolean => Date.now() - seenAt > OLD_HEAD_MS;

/** An indexer's word on an event's block is not checked, so it is not compared either. */
function isSameEvent<Event extends ChainEvent>(a: Event, b: Event): boolean {
  // A field may be a list.
  return (Object.keys(a) as (keyof Event)[]).every(
    (field) => field === "block" || a[field] === b[field] || String(a[field]) === String(b[field]),
  );
}
