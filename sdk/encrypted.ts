// A JSON document in the store, named and encrypted under a secret.
import { gcm } from "@noble/ciphers/aes.js";
import { managedNonce } from "@noble/ciphers/utils.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { deriveKey } from "../protocol/phrase.ts";
import { t } from "../protocol/text.ts";
import type { Context } from "./context.ts";
import { SlotpoolError } from "./errors.ts";
import { randomId } from "./plan.ts";

export type Encrypted<Content> = {
  /** Its key in the store. */
  key: string;
  read(): Promise<Content>;
  /** Lets `change` alter the content in place, while no other tab or process can. If it throws, nothing is altered. */
  update<T>(change: (content: Content) => Promise<T> | T): Promise<T>;
};

/** `parse` gets `undefined` if nothing is stored, and gives it for a format that it does not know. */
type Format<Content> = { parse(json: unknown): Content | undefined; encode(content: Content): object };

/** `documentId` is drawn at the first write, and tells a document from one that was begun after its deletion. */
type Stored = { documentId?: string } | undefined;

export function openEncrypted<Content>(
  context: Context,
  secret: Uint8Array,
  format: Format<Content>,
): Encrypted<Content> {
  const { deployment, store, listRecord } = context;
  const key = `journals/${bytesToHex(deriveKey(secret, `ledger name ${deployment.chainId}`))}`;
  const cipherKey = deriveKey(secret, "ledger");
  const cipher = () => managedNonce(gcm)(cipherKey);
  let knownId: string | undefined;
  let isListed = false;

  async function load(): Promise<Stored> {
    const bytes = await store.get(key).catch(failed);
    try {
      return bytes && JSON.parse(new TextDecoder().decode(cipher().decrypt(bytes)));
    } catch {
      // Nothing can mend a damaged journal, and refusing it would lock its money in for good.
      return undefined;
    }
  }

  function parse(stored: Stored): Content {
    knownId ??= stored?.documentId;
    const content = format.parse(stored);
    if (content) return content;
    throw new SlotpoolError(
      "store",
      t`A newer version of Slotpool has stored these operations. Use that one.`,
    );
  }

  async function read(): Promise<Content> {
    const stored = await load();
    if (stored && !isListed) {
      isListed = true;
      // An older version listed nothing. The caller may hold a lock, so this is not waited for.
      listRecord?.(key).catch(() => {});
    }
    return parse(stored);
  }

  async function update<T>(change: (content: Content) => Promise<T> | T): Promise<T> {
    const stored = await load();
    // An operation that is under way would take its steps for unsent, and pay them again.
    if (knownId !== undefined && knownId !== stored?.documentId) {
      throw new SlotpoolError(
        "records-deleted",
        t`This device's records were deleted while they were in use. Start Slotpool again, and look at what has been paid before you pay.`,
      );
    }
    const content = parse(stored);
    const result = await change(content);
    const documentId = knownId ?? randomId();
    const json = JSON.stringify({ ...format.encode(content), documentId });
    await store.set(key, cipher().encrypt(utf8ToBytes(json)));
    knownId = documentId;
    return result;
  }

  async function listAndUpdate<T>(change: (content: Content) => Promise<T> | T): Promise<T> {
    if (knownId === undefined) await listRecord?.(key);
    return store.lock(key, () => update(change));
  }

  return { key, read, update: (change) => listAndUpdate(change).catch(failed).finally(context.changed) };
}

function failed(cause: unknown): never {
  if (cause instanceof SlotpoolError) throw cause;
  throw new SlotpoolError("store", t`This device's storage failed, so the operation could not be recorded.`, {
    cause,
  });
}
