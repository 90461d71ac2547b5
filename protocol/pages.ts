// A contract's events in pages, as an indexer serves them. Every visitor asks for the same pages, and a full
// page never changes.
import { hex } from "@scure/base";
import { readUint40, viewOf } from "./words.ts";

/** Any contract's event. */
export type ChainEvent = { kind: string; block: number };

export type Page<Event> = {
  full: boolean;
  /** The last block that the page speaks for. */
  block: number;
  events: Event[];
};

/** A page with the bytes that it was decoded from. */
export type ServedPage<Event> = Page<Event> & { bytes: Uint8Array<ArrayBuffer> };

/** How one kind of contract's events are written in pages. */
export type PageFormat<Event extends ChainEvent> = {
  /** From 0 to 15. A page names it, so that a client never reads one format as another. */
  version: number;
  /** A page gives an event's kind by its place in this list. */
  kinds: readonly Event["kind"][];
  /** Whether this event is the first of a page other than page 0. */
  opensPage(event: Event): boolean;
  /** An event's fields as hex digits. */
  write(event: Event): string;
  read(kind: Event["kind"], block: number, view: DataView, start: number): { event: Event; end: number };
};

/** All of a contract's events: the full pages, encoded and with the block in which each ends, and the rest. */
export type Pages<Event> = { full: { block: number; bytes: Uint8Array<ArrayBuffer> }[]; open: Event[] };

// A page and each event in it start with a head: a tag of one byte, and a block number of five.
const TAG_DIGITS = 2;
const HEAD_BYTES = 6;
/** A page's tag is its version times this, plus 1 if it is full. */
const VERSION_STEP = 16;

/** `served` saves encoding the page that this event ends, if it is that very page. */
export function appendToPages<Event extends ChainEvent>(
  format: PageFormat<Event>,
  pages: Pages<Event>,
  event: Event,
  served?: ServedPage<Event>,
): void {
  if (format.opensPage(event)) {
    const { block } = event;
    const page = { full: true, block, events: pages.open };
    pages.full.push({
      block,
      bytes: served && isSamePage(served, page) ? served.bytes : encodePage(format, page),
    });
    pages.open = [];
  }
  pages.open.push(event);
}

function isSamePage<Event>(a: Page<Event>, b: Page<Event>): boolean {
  const isAlike = a.full === b.full && a.block === b.block && a.events.length === b.events.length;
  return isAlike && a.events.every((event, at) => event === b.events[at]);
}

export function encodePage<Event extends ChainEvent>(
  { version, kinds, write }: PageFormat<Event>,
  { full, block, events }: Page<Event>,
): Uint8Array<ArrayBuffer> {
  const records = events.map((event) => writeHead(kinds.indexOf(event.kind), event.block) + write(event));
  return new Uint8Array(
    hex.decode(writeHead(version * VERSION_STEP + Number(full), block) + records.join("")),
  );
}

export function decodePage<Event extends ChainEvent>(
  { version, kinds, read }: PageFormat<Event>,
  bytes: Uint8Array,
): Page<Event> {
  const view = viewOf(bytes);
  const { tag, block } = readHead(view, 0);
  const full = tag - version * VERSION_STEP;
  if (full !== 0 && full !== 1) throw new RangeError(`This is not a page of events in version ${version}.`);

  const events: Event[] = [];
  for (let at = HEAD_BYTES; at < bytes.length; ) {
    const head = readHead(view, at);
    const kind = kinds[head.tag];
    if (!kind) throw new RangeError("A page holds an unknown kind of event.");
    const { event, end } = read(kind, head.block, view, at + HEAD_BYTES);
    events.push(event);
    at = end;
  }
  return { full: full === 1, block, events };
}

function writeHead(tag: number, block: number): string {
  return (
    tag.toString(16).padStart(TAG_DIGITS, "0") + block.toString(16).padStart(2 * HEAD_BYTES - TAG_DIGITS, "0")
  );
}

function readHead(view: DataView, at: number): { tag: number; block: number } {
  if (at + HEAD_BYTES > view.byteLength) throw new RangeError("A page is cut off.");
  return { tag: view.getUint8(at), block: readUint40(view, at + 1) };
}
