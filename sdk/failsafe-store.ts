// A client's store, which goes on in memory while the device's is full or blocked. A withdrawal cannot pay twice, so
// such a device can still get its money out. Whatever could pay twice asks `isLasting` first.
import { t } from "../protocol/text.ts";
import { SlotpoolError } from "./errors.ts";
import { memoryStore, type Store } from "./store.ts";

export type FailsafeStore = Required<Store> & {
  /** Whether a journal that is written now will outlast this run. */
  isLasting(): boolean;
  /** Tries the device's store, and so brings `isLasting` up to date. */
  check(): Promise<void>;
};

const PROBE_KEY = "journals/probe";
/** The room for a long journal. A store that is all but full still takes a few bytes. */
const PROBE_BYTES = 65_536;

export const storeIsFull = (cause?: unknown): SlotpoolError =>
  new SlotpoolError(
    "store",
    t`This device's storage is full or blocked, so Slotpool cannot keep the record that stops a payment from being made twice. Free some space, or allow it to store data. You can still withdraw.`,
    { cause },
  );

export function failsafeStore(device: Store, onChange: () => void): FailsafeStore {
  /** Journals that could not be saved. `over` is what the device held then. If another tab has changed that, its version is read. */
  const unsaved = new Map<string, { value: Uint8Array; over: string }>();
  const memory = memoryStore();
  let isLasting = true;

  const read: Store["get"] = (key) =>
    device.get(key).catch((error: unknown) => (isLasting ? Promise.reject(error) : undefined));

  return {
    isLasting: () => isLasting,
    async check() {
      async function probe(): Promise<void> {
        await device.set(PROBE_KEY, crypto.getRandomValues(new Uint8Array(PROBE_BYTES)));
        await device.set(PROBE_KEY, Uint8Array.of(1));
      }
      isLasting = await device.lock(PROBE_KEY, probe).then(
        () => true,
        () => false,
      );
      onChange();
    },
    async get(key) {
      const saved = await read(key);
      const own = unsaved.get(key);
      return own && own.over === String(saved) ? own.value : saved;
    },
    async set(key, value) {
      if (!key.startsWith("journals/")) return device.set(key, value);
      if (!isLasting) return void unsaved.set(key, { value, over: String(await read(key)) });
      try {
        await device.set(key, value);
        unsaved.delete(key);
      } catch (cause) {
        // This write fails, since its plan was accepted with no warning that it would leave no record.
        isLasting = false;
        onChange();
        throw storeIsFull(cause);
      }
    },
    async delete(key) {
      unsaved.delete(key);
      await (device.delete ? device.delete(key) : device.set(key, new Uint8Array()));
    },
    async lock(key, work) {
      let hasBegun = false;
      try {
        return await device.lock(key, () => {
          hasBegun = true;
          return work();
        });
      } catch (error) {
        if (hasBegun || isLasting) throw error;
        return memory.lock(key, work);
      }
    },
  };
}
