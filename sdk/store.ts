/**
 * Where a client keeps bytes between runs. A key is an area, a slash and a name. `journals/` holds the operations,
 * encrypted. `pools/` and `keys/` are caches, the same for every user, and are made again if they are lost.
 */
export type Store = {
  get(key: string): Promise<Uint8Array | undefined>;
  /** Resolves once the bytes would survive a crash. */
  set(key: string, value: Uint8Array): Promise<void>;
  /** Only `deleteRecords` uses it. In a store that lacks it, a record is overwritten with no bytes. */
  delete?(key: string): Promise<void>;
  /** Runs `work` while no other tab or process holds the lock of this key. */
  lock<T>(key: string, work: () => Promise<T>): Promise<T>;
};

/** A store that ends with the process. A deposit that is cut short then leaves no record. */
export function memoryStore(): Store {
  const values = new Map<string, Uint8Array>();
  let lastWork: Promise<unknown> = Promise.resolve();
  return {
    get: async (key) => values.get(key),
    set: async (key, value) => void values.set(key, value),
    delete: async (key) => void values.delete(key),
    lock(_, work) {
      const result = lastWork.then(work);
      lastWork = result.catch(() => {});
      return result;
    },
  };
}
