// The events that all pools have, and how any contract's events are written in logs and in pages.
import { hex } from "@scure/base";
import { type Abi, type Address, type Hex, toEventSelector } from "viem";
import type { ChainEvent, PageFormat } from "./pages.ts";
import { readHex, readUint40, readWord, viewOf, WORD_BYTES } from "./words.ts";

/** One kind of event. Its addresses are in lower case. */
export type Event<Kind, Fields> = { kind: Kind; block: number } & Fields;

export type QueueEvent =
  | Event<"Sealed", { batch: number; count: number }>
  | Event<"Committed", { batch: number; accepted: number; root: bigint }>
  | Event<"Reclaimed", { index: number }>
  | Event<"SequencerReplaced", { seat: number; sequencer: Address }>;

/** What is known of an event without knowing its kind of pool. */
export type PoolEvent =
  | QueueEvent
  | Event<"Deposited", { commitment: bigint; depositor: Address; index: number }>
  | Event<"Withdrawn", { nullifierHash: bigint; recipient: Address; relayer: Address; fee: bigint }>
  | Event<"CommittedLate", { batch: number; isAlone: boolean }>
  | Event<"ListPosted", { seat: number }>;

/** A big-endian value of so many bytes, or with `isList` any number of them. */
type Field = {
  size: number;
  parse(view: DataView, at: number): bigint | number | boolean | Hex;
  isList?: true;
};

export const word: Field = { size: WORD_BYTES, parse: readWord };
export const account: Field = { size: 20, parse: (view, at) => readHex(view, at, 20) };
export const accounts: Field = { ...account, isList: true };
export const words: Field = { ...word, isList: true };
export const bytes: Field = { ...word, parse: (view, at) => readHex(view, at, WORD_BYTES) };
export const small: Field = { size: 4, parse: (view, at) => view.getUint32(at) };
export const time: Field = { size: 5, parse: readUint40 };
export const flag: Field = { size: 1, parse: (view, at) => view.getUint8(at) !== 0 };

export const QUEUE_FIELDS = {
  Sealed: { batch: small, count: small },
  Committed: { batch: small, accepted: small, root: word },
  Reclaimed: { index: small },
  SequencerReplaced: { seat: small, sequencer: account },
};

export const BATCHES_PER_PAGE = 128;

export type EventFormat<E extends ChainEvent> = {
  pages: PageFormat<E>;
  decodeLog(log: { block: number; topic: Hex; data: Hex }): E;
};

/**
 * `fields` gives each kind's fields in the order of the contract's event. A page gives an event's kind by its place
 * among them. Page `n` holds every event from the entry that opens batch `128 n` until the one that opens the next
 * page, and `entryOf` gives the index of the entry that an event adds, or else 0.
 */
export function eventFormat<E extends ChainEvent>(
  abi: Abi,
  fields: Record<E["kind"], Record<string, Field>>,
  { version, batchSize, entryOf }: { version: number; batchSize: number; entryOf(event: E): number },
): EventFormat<E> {
  type Kind = E["kind"];
  const kinds = Object.keys(fields) as Kind[];
  const layouts = new Map(kinds.map((kind) => [kind, Object.entries(fields[kind])]));
  const kindsByTopic = new Map(
    abi.filter((item) => item.type === "event").map((event) => [toEventSelector(event), event.name as Kind]),
  );

  /** Reads an event's fields. A log pads every value to a word, and has its lists after all its fields. A page does neither. */
  function read(
    kind: Kind,
    block: number,
    view: DataView,
    { start, isLog }: { start: number; isLog: boolean },
  ): { event: E; end: number } {
    let end = start;
    function next({ size, parse }: Field): unknown {
      end += isLog ? WORD_BYTES : size;
      if (end > view.byteLength) throw new RangeError(`A ${kind} event is cut off.`);
      return parse(view, end - size);
    }
    function nextList(field: Field): unknown[] {
      const list = [];
      for (let left = next(small) as number; left > 0; left--) list.push(next(field));
      return list;
    }

    const event: Record<string, unknown> = { kind, block };
    const layout = layouts.get(kind) ?? [];
    for (const [name, field] of layout) event[name] = field.isList && !isLog ? nextList(field) : next(field);
    if (isLog) for (const [name, field] of layout) if (field.isList) event[name] = nextList(field);
    return { event: event as E, end };
  }

  function write(event: E): string {
    const digitsOf = (value: unknown, field: Field): string =>
      Array.isArray(value)
        ? digitsOf(value.length, small) + value.map((each) => digitsOf(each, field)).join("")
        : BigInt(value as bigint)
            .toString(16)
            .padStart(2 * field.size, "0");
    return (layouts.get(event.kind) ?? [])
      .map(([name, field]) => digitsOf(event[name as keyof E], field))
      .join("");
  }

  return {
    pages: {
      version,
      kinds,
      opensPage: (event) => entryOf(event) > 0 && entryOf(event) % (BATCHES_PER_PAGE * batchSize) === 0,
      write,
      read: (kind, block, view, start) => read(kind, block, view, { start, isLog: false }),
    },
    decodeLog({ block, topic, data }) {
      const kind = kindsByTopic.get(topic);
      if (!kind) throw new RangeError(`Block ${block} holds a log that no such contract emits.`);
      const wholeBytes = hex.decode(data.slice("0x".length, data.length - (data.length % 2)));
      return read(kind, block, viewOf(wholeBytes), { start: 0, isLog: true }).event;
    },
  };
}
