import { bech32m } from "@scure/base";
import { type Address, bytesToBigInt, bytesToHex, concatBytes, hexToBytes, numberToBytes } from "viem";
import { sharedKindOf } from "../sharing.ts";
import { t } from "../text.ts";

/** Whoever holds a note can withdraw its deposit. It must never reach a request, a log or an error. */
export type Note = { chainId: number; pool: Address; nullifier: bigint; secret: bigint };

export const HALF_BYTES = 31;
export const MAX_BACKUP_LENGTH = 1_000_000;

const PREFIX = "slotpool";
const VERSION = 1;
const PAYLOAD_BYTES = 91;

/** The "q" starts the version byte, and tells a note from prose such as "Slotpool 1 ETH". */
const NOTE = /slotpool1q(?:(?!slotpool1q).){0,151}/g;

/** What is left of a note whose prefix is damaged. Neither prose nor hex has such a run. */
const MOST_OF_A_NOTE = /[qy][02-9ac-hj-np-z]{140}/;

const mistyped = (): string =>
  t`This note has a typing mistake (its checksum does not match). Copy it again from your backup.`;
const noNote = (): string =>
  t`There is no note here. A note starts with "slotpool1" and is 161 characters long.`;

export class NoteError extends Error {
  override name = "NoteError";
}

export function createNote(chainId: number, pool: Address): Note {
  const random = (): bigint => bytesToBigInt(crypto.getRandomValues(new Uint8Array(HALF_BYTES)));
  return { chainId, pool: pool.toLowerCase() as Address, nullifier: random(), secret: random() };
}

export function encodeNote({ chainId, pool, nullifier, secret }: Note): string {
  const payload = concatBytes([
    Uint8Array.of(VERSION),
    numberToBytes(chainId, { size: 8 }),
    hexToBytes(pool),
    numberToBytes(nullifier, { size: HALF_BYTES }).reverse(),
    numberToBytes(secret, { size: HALF_BYTES }).reverse(),
  ]);
  return bech32m.encode(PREFIX, bech32m.toWords(payload), false);
}

/**
 * Reads every different note in `text`, however it was wrapped, spaced, quoted or capitalised. A damaged note
 * hides no other: it becomes one of the `problems`. Throws only if there is no note to give.
 */
export function readNotes(text: string): { notes: Note[]; problems: string[] } {
  if (text.length > MAX_BACKUP_LENGTH) {
    throw new NoteError(
      t`This is too large to be a note's backup (the limit is 1 MB). Choose the backup file.`,
    );
  }
  const shared = sharedKindOf(text);
  // Dropping everything else is safe, because the checksum covers what remains.
  const bare = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "");
  const readings = [...new Set(bare.match(NOTE))].map(decode);
  if (MOST_OF_A_NOTE.test(bare.replace(NOTE, " "))) readings.push(mistyped());
  const notes = readings.filter((reading) => typeof reading !== "string");
  if (notes.length === 0 && shared === "viewKey")
    throw new NoteError(t`This is a view key, not a note. It shows notes, and can spend nothing.`);
  if (notes.length === 0 && shared === "request")
    throw new NoteError(t`This is a payment request, not a note. It can only be paid.`);
  if (notes.length === 0 && shared === "accountKey")
    throw new NoteError(t`This is an account key, not a note. It opens one private account.`);
  if (notes.length === 0) throw new NoteError((readings[0] as string | undefined) ?? noNote());
  const problems = readings.flatMap((reading, at) =>
    typeof reading === "string"
      ? [t`One of the ${readings.length} notes is left out (number ${at + 1}). ${reading}`]
      : [],
  );
  return { notes, problems };
}

/** Gives the note, or else what is wrong with it. */
function decode(text: string): Note | string {
  const words = bech32m.decodeUnsafe(text, false)?.words;
  const payload = words && bech32m.fromWordsUnsafe(words);
  if (!payload || payload.length !== PAYLOAD_BYTES) return mistyped();
  if (payload[0] !== VERSION)
    return t`This note was made by a newer version of Slotpool. Open it with that version.`;
  const chainId = Number(bytesToBigInt(payload.subarray(1, 9)));
  if (!Number.isSafeInteger(chainId)) return t`This note names a chain that cannot exist.`;
  return {
    chainId,
    pool: bytesToHex(payload.subarray(9, 29)),
    nullifier: bytesToBigInt(payload.slice(29, 60).reverse()),
    secret: bytesToBigInt(payload.slice(60).reverse()),
  };
}
