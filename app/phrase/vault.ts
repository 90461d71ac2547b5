// The phrase that this browser remembers, if it was asked to.
import { concatBytes, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { pbkdf2, sha256 } from "@noble/hashes/webcrypto.js";
import { base64 } from "@scure/base";
import * as z from "zod/mini";
import { type Phrase, PhraseError, parsePhrase } from "../../protocol/phrase.ts";
import { t } from "../../protocol/text.ts";
import { phraseName } from "../../sdk/records.ts";
import { stored } from "../runtime/stored.ts";
import { VAULT_KEY } from "./session.ts";

type Bytes = Uint8Array<ArrayBuffer>;

export const MIN_PASSPHRASE_LENGTH = 10;
const NONCE_BYTES = 12;

/** OWASP's figure for PBKDF2 with SHA-256. It is stored with the vault, so that it can rise. */
const ITERATIONS = 600_000;

/** `name` tells which phrase it is, and nothing of it. A vault of version 1 gains its name when it is next unlocked. */
const vaultSchema = z.object({
  iterations: z.int(),
  salt: z.string(),
  words: z.string(),
  name: z.optional(z.string()),
});
const vault = stored("localStorage", VAULT_KEY, (json) => vaultSchema.parse(json));

/** Derives the vault's key. The passphrase is normalised, since one keyboard composes an accent and another does not. */
function stretch(passphrase: string, salt: Uint8Array, iterations: number): Promise<Uint8Array> {
  return pbkdf2(sha256, passphrase.normalize("NFKC"), salt, { c: iterations, dkLen: 32 });
}

export const isRemembered = (): boolean => vault.read() !== undefined;
/** Whether the phrase that is remembered is known to be this one. */
export const isSaved = (phrase: Phrase): boolean => vault.read()?.name === phraseName(phrase);
/** The remembered phrase's name, by which its records can be deleted while it is locked. */
export const rememberedName = (): string | undefined => vault.read()?.name;
export const forget = (): boolean => vault.write(undefined);

export async function remember(phrase: Phrase, passphrase: string): Promise<void> {
  const salt = randomBytes(16);
  const sealed = await encrypt(await stretch(passphrase, salt, ITERATIONS), phrase.words.join(" "));
  // The vault is never overwritten: it may hold someone's last copy of a phrase.
  if (isRemembered())
    throw new PhraseError(t`This browser already remembers a phrase. Forget that one first.`);
  if (
    !vault.write({
      iterations: ITERATIONS,
      salt: base64.encode(salt),
      words: base64.encode(sealed),
      name: phraseName(phrase),
    })
  ) {
    throw new PhraseError(t`This browser does not let the site store anything.`);
  }
}

export async function unlock(passphrase: string): Promise<Phrase> {
  const kept = vault.read();
  if (!kept)
    throw new PhraseError(t`This browser no longer remembers a phrase. Enter yours from its backup.`);
  const key = await stretch(passphrase, base64.decode(kept.salt), kept.iterations);
  const words = await decrypt(key, base64.decode(kept.words)).catch((cause: unknown) => {
    throw new PhraseError(t`That is not the passphrase. Try again, or enter your recovery phrase.`, {
      cause,
    });
  });
  const phrase = parsePhrase(words);
  // Another tab may have replaced the vault meanwhile.
  if (vault.read()?.words === kept.words) vault.write({ ...kept, name: phraseName(phrase) });
  return phrase;
}

function importKey(key: Uint8Array): Promise<CryptoKey> {
  return crypto.subtle.importKey("raw", key as Bytes, "AES-GCM", false, ["encrypt", "decrypt"]);
}

/** AES-256-GCM under a random nonce, which comes first. */
async function encrypt(key: Uint8Array, text: string): Promise<Uint8Array> {
  const iv = randomBytes(NONCE_BYTES) as Bytes;
  const body = await crypto.subtle.encrypt(
    { name: "AES-GCM", iv },
    await importKey(key),
    utf8ToBytes(text) as Bytes,
  );
  return concatBytes(iv, new Uint8Array(body));
}

/** Rejects for a wrong key, or for damage. */
async function decrypt(key: Uint8Array, bytes: Uint8Array): Promise<string> {
  const cipher = { name: "AES-GCM", iv: bytes.slice(0, NONCE_BYTES) };
  return new TextDecoder().decode(
    await crypto.subtle.decrypt(cipher, await importKey(key), bytes.slice(NONCE_BYTES)),
  );
}
