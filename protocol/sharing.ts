// What an owner can hand to others without handing over money: a view key, a payment request, and an account's key.
// All are bech32m.
import { bech32m } from "@scure/base";
import { type Address, bytesToBigInt, bytesToHex, concatBytes, hexToBytes, numberToBytes } from "viem";
import type { Place } from "./context.ts";
import { FIELD_PRIME } from "./field.ts";

export type ViewKey = Place & { viewKey: bigint };

/** `payer` is to deposit under `commitment`. From any other address, the payee would never find the note. */
export type PaymentRequest = Place & { payer: Address; commitment: bigint };

/** `pool` is the accounts' contract. */
export type AccountKey = Place & { owner: Address; key: bigint };

export class SharingError extends Error {
  override name = "SharingError";
}

/** After its prefix, a text has a version byte, the chain id in 8 bytes, the pool, and `bodyBytes` more. */
type Format = { name: string; prefix: string; bodyBytes: number };

const VIEW_KEY: Format = { name: "view key", prefix: "slotview", bodyBytes: 32 };
const REQUEST: Format = { name: "payment request", prefix: "slotpay", bodyBytes: 52 };
const ACCOUNT_KEY: Format = { name: "account key", prefix: "slotkey", bodyBytes: 52 };

const VERSION = 1;
const HEAD_BYTES = 29;
const CHECKSUM_LENGTH = 6;
const MAX_TEXT_LENGTH = 100_000;

export function encodeViewKey({ viewKey, ...place }: ViewKey): string {
  return encode(VIEW_KEY, place, numberToBytes(viewKey, { size: 32 }));
}

export function encodeRequest({ payer, commitment, ...place }: PaymentRequest): string {
  return encode(REQUEST, place, concatBytes([hexToBytes(payer), numberToBytes(commitment, { size: 32 })]));
}

export function encodeAccountKey({ owner, key, ...place }: AccountKey): string {
  return encode(ACCOUNT_KEY, place, concatBytes([hexToBytes(owner), numberToBytes(key, { size: 32 })]));
}

/** Reads every account key in a text. Each is for one address in one contract. */
export function readAccountKeys(text: string): AccountKey[] {
  return read(ACCOUNT_KEY, text).map(({ body, ...place }) => ({
    ...place,
    owner: bytesToHex(body.subarray(0, 20)),
    key: elementOf(ACCOUNT_KEY, body.subarray(20)),
  }));
}

/** Reads every view key in a text. Each is for one pool. */
export function readViewKeys(text: string): ViewKey[] {
  return read(VIEW_KEY, text).map(({ body, ...place }) => ({ ...place, viewKey: elementOf(VIEW_KEY, body) }));
}

/** Reads the request in a text, such as a link or a message. */
export function readRequest(text: string): PaymentRequest {
  const [{ body, ...place }, ...others] = read(REQUEST, text);
  if (others.length > 0) throw new SharingError("This holds several payment requests. Give one at a time.");
  return {
    ...place,
    payer: bytesToHex(body.subarray(0, 20)),
    commitment: elementOf(REQUEST, body.subarray(20)),
  };
}

/** Which of these a text is meant as, even a damaged one. */
export function sharedKindOf(text: string): "viewKey" | "request" | "accountKey" | undefined {
  const bare = strip(text.slice(0, MAX_TEXT_LENGTH));
  if (bare.includes(startOf(VIEW_KEY))) return "viewKey";
  if (bare.includes(startOf(ACCOUNT_KEY))) return "accountKey";
  return bare.includes(startOf(REQUEST)) ? "request" : undefined;
}

/** The "q" starts the version byte. */
const startOf = ({ prefix }: Format): string => `${prefix}1q`;

/** Dropping everything else is safe, because the checksum covers what remains. */
const strip = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "");

function encode({ prefix }: Format, { chainId, pool }: Place, body: Uint8Array): string {
  const payload = concatBytes([
    Uint8Array.of(VERSION),
    numberToBytes(chainId, { size: 8 }),
    hexToBytes(pool),
    body,
  ]);
  return bech32m.encode(prefix, bech32m.toWords(payload), false);
}

type Decoded = Place & { body: Uint8Array };

function read(format: Format, text: string): [Decoded, ...Decoded[]] {
  const { name, prefix, bodyBytes } = format;
  if (text.length > MAX_TEXT_LENGTH)
    throw new SharingError(`This is too long to be ${/^a/.test(name) ? "an" : "a"} ${name}.`);
  const start = startOf(format);
  const length = prefix.length + 1 + Math.ceil(((HEAD_BYTES + bodyBytes) * 8) / 5) + CHECKSUM_LENGTH;
  const [, ...tails] = strip(text).split(start);
  const [first, ...others] = [...new Set(tails.map((tail) => (start + tail).slice(0, length)))].map(
    (found) => {
      const words = bech32m.decodeUnsafe(found, false)?.words;
      const payload = words && bech32m.fromWordsUnsafe(words);
      if (!payload || payload.length !== HEAD_BYTES + bodyBytes) {
        throw new SharingError(
          `This ${name} is cut off or mistyped (its checksum does not match). Copy it again.`,
        );
      }
      if (payload[0] !== VERSION)
        throw new SharingError(`This ${name} was made by a newer version of Slotpool.`);
      const chainId = Number(bytesToBigInt(payload.subarray(1, 9)));
      return {
        chainId,
        pool: bytesToHex(payload.subarray(9, HEAD_BYTES)),
        body: payload.subarray(HEAD_BYTES),
      };
    },
  );
  if (!first) {
    throw new SharingError(
      `There is no ${name} here. One starts with "${prefix}1" and has ${length} characters.`,
    );
  }
  return [first, ...others];
}

function elementOf({ name }: Format, bytes: Uint8Array): bigint {
  const value = bytesToBigInt(bytes);
  if (value >= FIELD_PRIME) throw new SharingError(`This ${name} was not made by Slotpool.`);
  return value;
}
