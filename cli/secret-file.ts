// Files with a recovery phrase, notes, a view key, a payment request or an account key. None is ever overwritten.
import { writeFile } from "node:fs/promises";
import { MAX_BACKUP_LENGTH, readNotes } from "../protocol/fixed/note.ts";
import { parsePhrase } from "../protocol/phrase.ts";
import { readAccountKeys, readRequest, readViewKeys, sharedKindOf } from "../protocol/sharing.ts";
import type { Secret } from "../sdk/index.ts";
import { readTextFile } from "./text-file.ts";

export const SECRET_FILE = "a file with a recovery phrase or notes, or - for standard input";
export const PHRASE_FILE = "a file with a recovery phrase, or - for standard input";
export const ACCOUNT_FILE = "a file with a recovery phrase or an account key, or - for standard input";

/** What reads a private account. */
type AccountSecret = { phrase: string } | { key: string };

export async function readSecretFile(path: string): Promise<Secret> {
  return parseSecret(await readTextFile(path, "The file of the phrase or notes", MAX_BACKUP_LENGTH));
}

/** For a command that spends, and so has no use for a view key. */
export async function readSpendingFile(path: string): Promise<Secret> {
  const secret = await readSecretFile(path);
  if ("viewKey" in secret)
    throw new Error("This is a view key. It shows notes, and can spend nothing. Give the phrase's file.");
  return secret;
}

export async function readAccountFile(path: string): Promise<AccountSecret> {
  const text = await readTextFile(path, "The file of the phrase or account key", MAX_BACKUP_LENGTH);
  if (sharedKindOf(text) === "accountKey") return readAccountKeys(text) && { key: text };
  const secret = parseSecret(text);
  if ("phrase" in secret) return secret;
  throw new Error("This file is for the pools. A private account takes a phrase, or an account key.");
}

/** Finds out what a text holds. Every kind has a checksum, so the guess at the end only chooses between two errors. */
function parseSecret(text: string): Secret {
  if (!text.trim()) throw new Error("The file is empty: it holds no phrase and no notes.");
  try {
    readNotes(text);
    return { notes: text };
  } catch (noteError) {
    try {
      return { phrase: parsePhrase(text).words.join(" ") };
    } catch (phraseError) {
      if (sharedKindOf(text) === "viewKey") return readViewKeys(text) && { viewKey: text };
      if (sharedKindOf(text) === "request") return readRequest(text) && { request: text };
      if (sharedKindOf(text) === "accountKey")
        throw new Error(
          "This is an account key. It reads a private account, and no pool. Give it to `slotpool account`.",
        );
      // Even a damaged note has many digits between letters, and a phrase has only its words' numbers.
      const hasDigits =
        (text.match(/[a-z]\d+[a-z]/gi)?.length ?? 0) > 3 && !/1[a-z]+2[a-z]+3[a-z]+4/i.test(text);
      const wasNote = /slotpool1/i.test(text) || hasDigits;
      throw wasNote ? noteError : phraseError;
    }
  }
}

/** Whether an argument that should be a path is a secret itself. */
function isSecret(text: string): boolean {
  try {
    return Boolean(parseSecret(text));
  } catch {
    if (sharedKindOf(text) === "accountKey") return true;
    // A phrase with a typing mistake is still a secret.
    return /^(\p{L}+\s+){11,}\p{L}+$/u.test(text.trim());
  }
}

/** Resolves once the text is on the disk, in a new file that only its owner can read. */
export async function writeSecretFile(path: string, text: string): Promise<void> {
  if (path === "-") throw new Error("A new secret must be saved in a file. Give its path.");
  if (isSecret(path))
    throw new Error("That is a secret, and not a file's path. Save it in a file, and name the file.");
  await writeFile(path, text, { flag: "wx", mode: 0o600, flush: true }).catch(
    ({ code }: NodeJS.ErrnoException) => {
      if (code === "EEXIST") throw new Error(`${path} exists, and may hold money. Choose a new file.`);
      // The argument may be a secret given by mistake, so it is not repeated.
      throw new Error(`The new file cannot be written (${code}).`);
    },
  );
}
