// What an owner can hand to others without handing over money: a view key, a payment request, and an account's key.
// All are bech32m.
import { bech32m } from "@scure/base";
import { type Address, bytesToBigInt, bytesToHex, concatBytes, hexToBytes, numberToBytes } from "viem";
import type { Place } from "./context.ts";
import { FIELD_PRIME } from "./field.ts";
import { t } from "./text.ts";

export type ViewKey = Place & { viewKey: bigint };

/** `payer` is to deposit under `commitment`. From any other address, the payee would never find the note. */
export type PaymentRequest = Place & { payer: Address; commitment: bigint };

/** `pool` is the accounts' contract. */
export type AccountKey = Place & { owner: Address; key: bigint };

export class SharingError extends Error {
  override name = "SharingError";
}

/** After its prefix, a text has a version byte, the chain id in 8 bytes, the pool, and `bodyBytes` more. */
type Format = {
  prefix: string;
  bodyBytes: number;
  problems(start: string, length: number): Record<Fault, string>;
};

type Fault = "tooLong" | "mistyped" | "newer" | "missing" | "foreign";

const VIEW_KEY: Format = {
  prefix: "slotview",
  bodyBytes: 32,
  problems: (start, length) => ({
    tooLong: t`This is too long to be a view key.`,
    mistyped: t`This view key is cut off or mistyped (its checksum does not match). Copy it again.`,
    newer: t`This view key was made by a newer version of Slotpool.`,
    missing: t`There is no view key here. One starts with "${start}" and has ${length} characters.`,
    foreign: t`This view key was not made by Slotpool.`,
  }),
};

const REQUEST: Format = {
  prefix: "slotpay",
  bodyBytes: 52,
  problems: (start, length) => ({
    tooLong: t`This is too long to be a payment request.`,
    mistyped: t`This payment request is cut off or mistyped (its checksum does not match). Copy it again.`,
    newer: t`This payment request was made by a newer version of Slotpool.`,
    missing: t`There is no payment request here. One starts with "${start}" and has ${length} characters.`,
    foreign: t`This payment request was not made by Slotpool.`,
  }),
};

const ACCOUNT_KEY: Format = {
  prefix: "slotkey",
  bodyBytes: 52,
  problems: (start, length) => ({
    tooLong: t`This is too long to be an account key.`,
    mistyped: t`This account key is cut off or mistyped (its checksum does not match). Copy it again.`,
    newer: t`This account key was made by a newer version of Slotpool.`,
    missing: t`There is no account key here. One starts with "${start}" and has ${length} characters.`,
    foreign: t`This account key was not made by Slotpool.`,
  }),
};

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
  if (others.length > 0) throw new SharingError(t`This holds several payment requests. Give one at a time.`);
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

const lengthOf = ({ prefix, bodyBytes }: Format): number =>
  prefix.length + 1 + Math.ceil(((HEAD_BYTES + bodyBytes) * 8) / 5) + CHECKSUM_LENGTH;

const refusal = (format: Format, fault: Fault): SharingError =>
  new SharingError(format.problems(`${format.prefix}1`, lengthOf(format))[fault]);

function read(format: Format, text: string): [Decoded, ...Decoded[]] {
  if (text.length > MAX_TEXT_LENGTH) throw refusal(format, "tooLong");
  const start = startOf(format);
  const length = lengthOf(format);
  const [, ...tails] = strip(text).split(start);
  const [first, ...others] = [...new Set(tails.map((tail) => (start + tail).slice(0, length)))].map(
    (found) => {
      const words = bech32m.decodeUnsafe(found, false)?.words;
      const payload = words && bech32m.fromWordsUnsafe(words);
      if (!payload || payload.length !== HEAD_BYTES + format.bodyBytes) throw refusal(format, "mistyped");
      if (payload[0] !== VERSION) throw refusal(format, "newer");
      const chainId = Number(bytesToBigInt(payload.subarray(1, 9)));
      return {
        chainId,
        pool: bytesToHex(payload.subarray(9, HEAD_BYTES)),
        body: payload.subarray(HEAD_BYTES),
      };
    },
  );
  if (!first) throw refusal(format, "missing");
  return [first, ...others];
}

function elementOf(format: Format, bytes: Uint8Array): bigint {
  const value = bytesToBigInt(bytes);
  if (value >= FIELD_PRIME) throw refusal(format, "foreign");
  return value;
}
