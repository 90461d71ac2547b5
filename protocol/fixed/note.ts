// A fixed pool's note, and its form as text.

import { type Address, bytesToBigInt, numberToBytes } from "viem";
import { decodeText, encodeText, lettersAndDigits } from "../coded-text.ts";
import { sharedKindOf } from "../sharing.ts";
import { t } from "../text.ts";

/** Whoever holds a note can withdraw its deposit. It must never reach a request, a log or an error. */
export type Note = { chainId: number; pool: Address; nullifier: bigint; secret: bigint };

/** The size of a note's nullifier, and of its secret. */
export const HALF_BYTES = 31;

export const MAX_BACKUP_LENGTH = 1_000_000;

const PREFIX = "slotpool";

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

export function encodeNote({ nullifier, secret, ...place }: Note): string {
  const halves = [nullifier, secret].map((half) => numberToBytes(half, { size: HALF_BYTES }).reverse());
  return encodeText(PREFIX, place, ...halves);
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
  const bare = lettersAndDigits(text);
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
  const decoded = decodeText(text, 2 * HALF_BYTES);
  if (decoded === "mistyped") return mistyped();
  if (decoded === "newer")
    return t`This note was made by a newer version of Slotpool. Open it with that version.`;
  const { body, ...place } = decoded;
  if (!Number.isSafeInteger(place.chainId)) return t`This note names a chain that cannot exist.`;
  return {
    ...place,
    nullifier: bytesToBigInt(body.slice(0, HALF_BYTES).reverse()),
    secret: bytesToBigInt(body.slice(HALF_BYTES).reverse()),
  };
}
