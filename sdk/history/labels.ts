// The user's own words on the items of a history. They stay on this device, encrypted, and are no part of any backup.
import { deriveKey } from "../../protocol/phrase.ts";
import { t } from "../../protocol/text.ts";
import type { Context } from "../context.ts";
import { type Encrypted, openEncrypted } from "../encrypted.ts";
import { invalidInput } from "../errors.ts";
import { MAX_LABEL_LENGTH } from "./item.ts";

/** Each label, by its item's reference. */
export type Labels = Encrypted<Record<string, string>>;

/** `secret` is a phrase's seed, or what stands for a view key. */
export function openLabels(context: Context, secret: Uint8Array): Labels {
  return openEncrypted(context, deriveKey(secret, "labels"), {
    parse(json = { version: 1, labels: {} }) {
      const { version, labels } = json as { version: number; labels: Record<string, string> };
      return version === 1 ? labels : undefined;
    },
    encode: (labels) => ({ version: 1, labels }),
  });
}

/** Stores the text as one line, without control or direction characters. A blank text removes the label. */
export async function setLabel(labels: Labels | undefined, reference: string, text: string): Promise<void> {
  if (!labels) throw invalidInput(t`Labels are kept for a phrase or a view key.`);
  if (!/^[A-Z]-[\dA-F-]{1,30}$/.test(reference)) throw invalidInput(t`This is not the reference of an item.`);
  const label = text.replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]+/gu, " ").trim();
  if (label.length > MAX_LABEL_LENGTH)
    throw invalidInput(t`A label has at most ${MAX_LABEL_LENGTH} characters.`);
  await labels.update((all) => {
    if (label) all[reference] = label;
    else delete all[reference];
  });
}
