import { t } from "../../protocol/text.ts";

/** The smallest module there is: the magic word, and version 1. */
const EMPTY_WASM = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);

/** Throws if this browser could not make a proof. That must show before anyone saves a phrase or pays in. */
export async function checkDevice(): Promise<void> {
  if (typeof Worker === "undefined" || !Array.prototype.toSorted)
    throw new Error(
      t`This browser is too old. Slotpool needs Chrome 111, Safari 16.4, Firefox 128, or a later one.`,
    );
  try {
    await WebAssembly.compile(EMPTY_WASM);
  } catch (cause) {
    throw new Error(
      t`This browser has WebAssembly switched off, which Slotpool needs for its proofs. Lockdown modes and the safest security levels do that. Allow it for this site, or use another browser.`,
      { cause },
    );
  }
}
