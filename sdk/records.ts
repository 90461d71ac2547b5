// The list of the records that a phrase has on this device, by which they can all be deleted. It is encrypted under
// the phrase's name, which opens none of them. So whoever keeps the name can delete them without the phrase.
import { base64 } from "@scure/base";
import * as z from "zod/mini";
import { deriveKey, type Phrase } from "../protocol/phrase.ts";
import { t } from "../protocol/text.ts";
import type { Context } from "./context.ts";
import { type Encrypted, openEncrypted } from "./encrypted.ts";
import { SlotpoolError } from "./errors.ts";

const listSchema = z.object({ keys: z.array(z.string()), hasAccount: z.optional(z.boolean()) });

/** A name that identifies a phrase, and tells nothing of its words. */
export const phraseName = ({ seed }: Phrase): string => base64.encode(deriveKey(seed, "vault name"));

function openList(context: Context, name: string): Encrypted<z.output<typeof listSchema>> {
  return openEncrypted({ ...context, listRecord: undefined, changed() {} }, base64.decode(name), {
    parse: (json) => listSchema.safeParse(json ?? { keys: [] }).data,
    encode: (list) => list,
  });
}

/** A context in which every record counts as this phrase's. */
export function withRecordsOf<Given extends Context>(
  context: Given,
  phrase: Phrase,
  { isAccount = false } = {},
): Given {
  const name = phraseName(phrase);
  async function listRecord(key: string): Promise<void> {
    const list = openList(context, name);
    if ((await list.read()).keys.includes(key)) return;
    await list.update((content) => {
      content.keys = [...new Set([...content.keys, key])];
      content.hasAccount ||= isAccount;
    });
  }
  return { ...context, listRecord };
}

export async function hasAccountRecords(context: Context, name: string): Promise<boolean> {
  return (await openList(context, name).read()).hasAccount ?? false;
}

/** Deletes a phrase's records. Their list goes last, so that a deletion that is cut short can be made again. */
export async function deleteRecords(context: Context, name: string): Promise<void> {
  const list = openList(context, name);
  for (const key of (await list.read()).keys) await deleteRecord(context, key);
  await deleteRecord(context, list.key);
  context.changed();
}

function deleteRecord({ store }: Context, key: string): Promise<void> {
  return store.lock(key, () => store.delete(key)).catch(notDeleted);
}

function notDeleted(cause: unknown): never {
  throw new SlotpoolError("store", t`This device's storage failed, so some records were not deleted.`, {
    cause,
  });
}
