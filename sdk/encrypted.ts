// A JSON document in the store, named and encrypted under a secret.
import { gcm } from "@noble/ciphers/aes.js";
import { managedNonce } from "@noble/ciphers/utils.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { deriveKey } from "../protocol/phrase.ts";
import type { Context } from "./context.ts";
import { SlotpoolError } from "./errors.ts";

export type Encrypted<Content> = {
  read(): Promise<Content>;
  /** Lets `change` alter the content in place, while no other tab or process can. If it throws, nothing is altered. */
  update<T>(change: (content: Content) => Promise<T> | T): Promise<T>;
};

/** `parse` gets `undefined` if nothing is stored, and gives it for a format that it does not know. */
type Format<Content> = { parse(json: unknown): Content | undefined; encode(content: Content): unknown };

export function openEncrypted<Content>(
  context: Context,
  secret: Uint8Array,
  format: Format<Content>,
): Encrypted<Content> {
  const { deployment, store } = context;
  const key = `journals/${bytesToHex(deriveKey(secret, `ledger name ${deployment.chainId}`))}`;
  const cipherKey = deriveKey(secret, "ledger");
  const cipher = () => managedNonce(gcm)(cipherKey);

  function decrypt(bytes: Uint8Array | undefined): unknown {
    try {
      return bytes && JSON.parse(new TextDecoder().decode(cipher().decrypt(bytes)));
    } catch {
      // Nothing can mend a damaged journal, and refusing it would lock its money in for good.
      return undefined;
    }
  }

  async function read(): Promise<Content> {
    const content = format.parse(decrypt(await store.get(key).catch(failed)));
    if (content) return content;
    throw new SlotpoolError(
      "store",
      "A newer version of Slotpool has stored these operations. Use that one.",
    );
  }

  async function update<T>(change: (content: Content) => Promise<T> | T): Promise<T> {
    const content = await read();
    const result = await change(content);
    await store.set(key, cipher().encrypt(utf8ToBytes(JSON.stringify(format.encode(content)))));
    return result;
  }

  return {
    read,
    update: (change) =>
      store
        .lock(key, () => update(change))
        .catch(failed)
        .finally(context.changed),
  };
}

function failed(cause: unknown): never {
  if (cause instanceof SlotpoolError) throw cause;
  throw new SlotpoolError("store", "This device's storage failed, so the operation could not be recorded.", {
    cause,
  });
}
