// What an owner can hand to others without handing over money: a view key, a payment request, and an account key.

import { type Address, bytesToBigInt, bytesToHex, hexToBytes, numberToBytes } from "viem";
import { type Decoded, decodeText, encodeText, lettersAndDigits, textLength } from "./coded-text.ts";
import type { Place } from "./context.ts";
import { FIELD_PRIME } from "./field.ts";
import { t } from "./text.ts";

type ViewKey = Place & { viewKey: bigint };

/** `payer` is to deposit under `commitment`. From any other address, the payee would never find the note. */
export type PaymentRequest = Place & { payer: Address; commitment: bigint };

/** `pool` is the accounts' contract. */
type AccountKey = Place & { owner: Address; key: bigint };

export class SharingError extends Error {
  override name = "SharingError";
}

/** Each format spells its `problems` out, because only whole sentences can be translated. */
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

const MAX_TEXT_LENGTH = 100_000;

export function encodeViewKey({ viewKey, ...place }: ViewKey): string {
  return encodeText(VIEW_KEY.prefix, place, numberToBytes(viewKey, { size: 32 }));
}

export function encodeRequest({ payer, commitment, ...place }: PaymentRequest): string {
  return encodeText(REQUEST.prefix, place, hexToBytes(payer), numberToBytes(commitment, { size: 32 }));
}

export function encodeAccountKey({ owner, key, ...place }: AccountKey): string {
  return encodeText(ACCOUNT_KEY.prefix, place, hexToBytes(owner), numberToBytes(key, { size: 32 }));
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
  const bare = lettersAndDigits(text.slice(0, MAX_TEXT_LENGTH));
  if (bare.includes(startOf(VIEW_KEY))) return "viewKey";
  if (bare.includes(startOf(ACCOUNT_KEY))) return "accountKey";
  return bare.includes(startOf(REQUEST)) ? "request" : undefined;
}

/** How every text of a format begins. The "q" starts the version byte. */
const startOf = ({ prefix }: Format): string => `${prefix}1q`;

const refusal = (format: Format, fault: Fault): SharingError =>
  new SharingError(format.problems(`${format.prefix}1`, textLength(format.prefix, format.bodyBytes))[fault]);

/** Decodes each different text of this format in `text`. Throws if there is none, or if one is damaged. */
function read(format: Format, text: string): [Decoded, ...Decoded[]] {
  if (text.length > MAX_TEXT_LENGTH) throw refusal(format, "tooLong");
  const start = startOf(format);
  const length = textLength(format.prefix, format.bodyBytes);
  const [, ...tails] = lettersAndDigits(text).split(start);
  const found = new Set(tails.map((tail) => (start + tail).slice(0, length)));
  const [first, ...others] = Array.from(found, (each) => {
    const decoded = decodeText(each, format.bodyBytes);
    if (typeof decoded === "string") throw refusal(format, decoded);
    return decoded;
  });
  if (!first) throw refusal(format, "missing");
  return [first, ...others];
}

function elementOf(format: Format, bytes: Uint8Array): bigint {
  const value = bytesToBigInt(bytes);
  if (value >= FIELD_PRIME) throw refusal(format, "foreign");
  return value;
}
