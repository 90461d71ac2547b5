// One of three parties in a ring, who compute on replicated shares (Araki and others, ePrint 2016/768). A secret is the
// sum of three parts, and each party holds its own part and that of the party before it. So no party learns anything
// alone, as long as all follow the protocol. Everything else in this folder is built from `reshare` and `open`.
import { chacha20 } from "@noble/ciphers/chacha.js";
import { concatBytes, randomBytes } from "@noble/hashes/utils.js";

export type Peer = "next" | "previous";

/** Carries whole messages to each peer, in order, and to no one else. */
export type Channel = {
  send(to: Peer, message: Uint8Array): void;
  receive(from: Peer): Promise<Uint8Array>;
};

/** Gives the next bytes of a random stream. */
export type Stream = (length: number) => Uint8Array;

/** Calls that talk must be made one at a time, and in the same order by all three. */
export type Party = {
  /** 0, 1 or 2. */
  index: number;
  channel: Channel;
  /** Each is known to this party and to that peer. */
  streams: Record<Peer, Stream>;
};

/** A group whose elements can be shared and sent. */
export type Domain<T> = {
  zero: T;
  add(a: T, b: T): T;
  subtract(a: T, b: T): T;
  /** A uniformly random element. */
  draw(stream: Stream): T;
  encode(values: readonly T[]): Uint8Array;
  /** Returns `undefined` unless all are elements. */
  decode(bytes: Uint8Array): T[] | undefined;
};

/** What one party holds of a secret. */
export type Share<T = bigint> = readonly [own: T, previous: T];

/** A message's first byte. */
export const MESSAGE_KINDS = { seed: 1, pass: 2, reshare: 3, open: 4 } as const;

const SEED_BYTES = 32;
const STREAM_BLOCK_BYTES = 2 ** 14;

export class PeerError extends Error {
  override name = "PeerError";
}

/** Agrees on new streams. A party must serve only one computation: a mask that is used twice hides nothing. */
export async function startParty(index: number, channel: Channel): Promise<Party> {
  const seed = randomBytes(SEED_BYTES);
  const theirs = await exchange(channel, "seed", seed, "next");
  return { index, channel, streams: { next: streamOf(seed), previous: streamOf(theirs) } };
}

/** Makes shares of secrets of which each party has one part, in one round. The next party sees those parts as they are. */
export async function pass<T>(party: Party, domain: Domain<T>, parts: readonly T[]): Promise<Share<T>[]> {
  const received = await swap(party, domain, "pass", parts, "next");
  return parts.map((part, at) => [part, received[at] as T]);
}

/** As `pass`, after each part has got its share of a fresh zero. So a part may be anything, such as a local product. */
export async function reshare<T>(party: Party, domain: Domain<T>, parts: readonly T[]): Promise<Share<T>[]> {
  const { add, subtract, draw } = domain;
  const { next, previous } = party.streams;
  const masked = parts.map((part) => add(part, subtract(draw(next), draw(previous))));
  const received = await swap(party, domain, "reshare", masked, "next");
  return masked.map((part, at) => [part, received[at] as T]);
}

/** Shows secrets to all three, in one round. */
export async function open<T>(party: Party, domain: Domain<T>, shares: readonly Share<T>[]): Promise<T[]> {
  const owns = shares.map(([own]) => own);
  const missing = await swap(party, domain, "open", owns, "previous");
  return shares.map(([own, previous], at) => domain.add(domain.add(own, previous), missing[at] as T));
}

/** A share of a secret that no party knows. It takes no message. */
export function randomShare<T>({ streams }: Party, { draw }: Domain<T>): Share<T> {
  return [draw(streams.next), draw(streams.previous)];
}

/** A share of one of a secret's three parts alone. That of a public value `v` is `onlyPart(party, domain, [v, v], 0)`. */
export function onlyPart<T>(
  { index }: Party,
  { zero }: Domain<T>,
  [own, previous]: Share<T>,
  part: number,
): Share<T> {
  return [index === part ? own : zero, index === (part + 1) % 3 ? previous : zero];
}

export function constant<T>(party: Party, domain: Domain<T>, value: T): Share<T> {
  return onlyPart(party, domain, [value, value], 0);
}

export function add<T>(domain: Domain<T>, a: Share<T>, b: Share<T>): Share<T> {
  return [domain.add(a[0], b[0]), domain.add(a[1], b[1])];
}

export function subtract<T>(domain: Domain<T>, a: Share<T>, b: Share<T>): Share<T> {
  return [domain.subtract(a[0], b[0]), domain.subtract(a[1], b[1])];
}

/** Applies a linear map. */
export function map<T, U>([own, previous]: Share<T>, linear: (part: T) => U): Share<U> {
  return [linear(own), linear(previous)];
}

/** With nothing to send, there is no round. */
async function swap<T>(
  { channel }: Party,
  domain: Domain<T>,
  kind: keyof typeof MESSAGE_KINDS,
  values: readonly T[],
  to: Peer,
): Promise<T[]> {
  if (values.length === 0) return [];
  const received = domain.decode(await exchange(channel, kind, domain.encode(values), to));
  if (!received) throw new PeerError("A peer sent a value that is out of range.");
  return received;
}

/** Sends to one peer, and takes a message of the same kind and length from the other. */
async function exchange(
  channel: Channel,
  kind: keyof typeof MESSAGE_KINDS,
  body: Uint8Array,
  to: Peer,
): Promise<Uint8Array> {
  channel.send(to, concatBytes(Uint8Array.of(MESSAGE_KINDS[kind]), body));
  const message = await channel.receive(to === "next" ? "previous" : "next");
  if (message[0] !== MESSAGE_KINDS[kind] || message.length !== 1 + body.length)
    throw new PeerError("A peer sent a message of the wrong kind or length.");
  return message.subarray(1);
}

/** ChaCha20's key stream, a block at a time. What is left of a block that is too short is dropped. */
function streamOf(seed: Uint8Array): Stream {
  let [left, blocks]: [Uint8Array, number] = [new Uint8Array(), 0];
  return (length) => {
    if (left.length < length) {
      const nonce = new Uint8Array(Uint32Array.of(blocks++, 0, 0).buffer);
      left = chacha20(seed, nonce, new Uint8Array(STREAM_BLOCK_BYTES));
    }
    const bytes = left.subarray(0, length);
    left = left.subarray(length);
    return bytes;
  };
}
