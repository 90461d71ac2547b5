// A recovery phrase, and the notes that it stands for. docs/protocol.md has the derivation, with vectors.
import { expand, extract, hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { generateMnemonic, mnemonicToSeedSync, validateMnemonic } from "@scure/bip39";
import { wordlist } from "@scure/bip39/wordlists/english.js";
import type { Address } from "viem";
import { HALF_BYTES, type Note } from "./fixed/note.ts";
import { sharedKindOf } from "./sharing.ts";
import { listOf, t } from "./text.ts";

export const PHRASE_WORDS = 12;

const BIP39_LENGTHS = [12, 15, 18, 21, 24];

const MAX_TEXT_LENGTH = 10_000;

/** HKDF's first step, by seed. A restore derives two notes for every depositor that a pool has had. */
const noteKeys = new WeakMap<Uint8Array, Uint8Array>();

/** Whoever has the words, or their seed, can withdraw every note. */
export type Phrase = { words: string[]; seed: Uint8Array };

/** Its message names a word only by its place, since it may be copied into a report. */
export class PhraseError extends Error {
  override name = "PhraseError";
}

export function createPhrase(): Phrase {
  return parsePhrase(generateMnemonic(wordlist));
}

/** Reads a phrase however it was spaced, capitalised, numbered or cut to four letters, alone or in its backup file. */
export function parsePhrase(text: string): Phrase {
  if (text.length > MAX_TEXT_LENGTH) throw new PhraseError(t`This is too long to be a recovery phrase.`);
  if (/slotpool1q/i.test(text)) {
    throw new PhraseError(
      t`This is a single note, not a phrase. It can be withdrawn as it is, with no phrase.`,
    );
  }
  const shared = sharedKindOf(text);
  if (shared === "viewKey")
    throw new PhraseError(t`This is a view key, not a phrase. It shows notes, and can spend nothing.`);
  if (shared === "request")
    throw new PhraseError(t`This is a payment request, not a phrase. It can only be paid.`);
  if (shared === "accountKey")
    throw new PhraseError(
      t`This is an account key, not a phrase. It opens one private account, and no notes.`,
    );
  const words = wordsIn(text);
  const unknown = words.flatMap((word, at) => (wordlist.includes(word) ? [] : [at + 1]));
  if (words.length !== PHRASE_WORDS) {
    const isWalletPhrase = words.length > PHRASE_WORDS && words.length % 3 === 0 && unknown.length === 0;
    throw new PhraseError(
      isWalletPhrase
        ? t`A Slotpool phrase has ${PHRASE_WORDS} words, and this has ${words.length}. It looks like a wallet's phrase: never enter that here.`
        : t`A Slotpool phrase has ${PHRASE_WORDS} words, and this has ${words.length}.`,
    );
  }
  if (unknown.length > 0) {
    const places = listOf(unknown.map(String));
    throw new PhraseError(
      unknown.length === 1
        ? t`Word ${places} is not in the list of phrase words. Check the spelling in your backup.`
        : t`Words ${places} are not in the list of phrase words. Check the spelling in your backup.`,
    );
  }
  const mnemonic = words.join(" ");
  if (!validateMnemonic(mnemonic, wordlist)) {
    throw new PhraseError(
      t`These words do not make a phrase (their checksum does not match). One is wrong, or two are swapped.`,
    );
  }
  return { words, seed: mnemonicToSeedSync(mnemonic) };
}

function wordsIn(text: string): string[] {
  const plain = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\p{Cf}/gu, "")
    .replace(/(?<=\d)(st|nd|rd|th)(?!\p{L})/gu, "");
  return (numberedWords(plain) ?? plain.match(/\p{L}+/gu) ?? []).map(complete);
}

/**
 * The words of the text's one list that is numbered from 1, in the order of their numbers: a backup may be in two
 * columns. A date above or below the list is no part of it.
 */
function numberedWords(text: string): string[] | undefined {
  const found = Array.from(
    text.matchAll(/(?<!\d)(\d{1,2})[^\p{L}\d\r\n]{0,20}(\p{L}+)/gu),
    ([, number, word]) => ({
      number: Number(number),
      word: word as string,
    }),
  );
  const lists = found.flatMap(({ number }, start) => {
    const runs = number === 1 ? BIP39_LENGTHS.map((length) => found.slice(start, start + length)) : [];
    const list = runs
      .map((run) => run.sort((a, b) => a.number - b.number))
      .findLast(
        (run) => BIP39_LENGTHS.includes(run.length) && run.every((each, at) => each.number === at + 1),
      );
    return list ? [list.map(({ word }) => word)] : [];
  });
  return lists.length === 1 ? lists[0] : undefined;
}

/** Completes a word from its first four letters, which no two words share. A metal backup holds only those. */
function complete(word: string): string {
  return word.length < 4 ? word : (wordlist.find((each) => each.startsWith(word)) ?? word);
}

/**
 * The phrase's note number `counter` among those that `depositor` pays into a pool. Two addresses thus never take
 * the same note, which would link them. Without a depositor, it is a note of version 1, which counted per pool.
 */
export function deriveNote(
  seed: Uint8Array,
  { chainId, pool, depositor }: Pick<Note, "chainId" | "pool"> & { depositor?: Address },
  counter: number,
): Note {
  const key = noteKeys.get(seed) ?? extract(sha256, seed, utf8ToBytes("slotpool.note"));
  noteKeys.set(seed, key);
  const digits = (value: number, bytes: number): string => value.toString(16).padStart(2 * bytes, "0");
  const info = digits(chainId, 8) + pool.slice(2) + (depositor?.slice(2) ?? "") + digits(counter, 4);
  const bytes = expand(sha256, key, hexToBytes(info), 2 * HALF_BYTES);
  // One reversal turns both little-endian halves round.
  const halves = bytesToHex(bytes.reverse());
  return {
    chainId,
    pool,
    nullifier: BigInt(`0x${halves.slice(2 * HALF_BYTES)}`),
    secret: BigInt(`0x${halves.slice(0, 2 * HALF_BYTES)}`),
  };
}

/** 32 bytes for some use other than a note, which say nothing of any note. */
export function deriveKey(seed: Uint8Array, purpose: string): Uint8Array {
  return hkdf(sha256, seed, utf8ToBytes("slotpool.key"), utf8ToBytes(purpose), 32);
}
