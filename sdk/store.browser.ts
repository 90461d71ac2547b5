import { clear, createStore, del, get, set, type UseStore } from "idb-keyval";
import type { Store } from "./store.ts";

/** Each area's IndexedDB database and table. Unlike localStorage, it shows a write to the next holder of a lock. */
const TABLES: Record<string, [database: string, table: string]> = {
  journals: ["slotpool-ledgers", "ledgers"],
  pools: ["slotpool-pools", "replicas"],
  keys: ["slotpool-keys", "files"],
};

/** The browser's own storage, shared by the site's tabs. */
export function defaultStore(): Store {
  const tables = new Map(Object.entries(TABLES).map(([area, names]) => [area, createStore(...names)]));

  function locate(key: string): { name: string; table: UseStore } {
    const [area, name] = key.split("/") as [string, string];
    return { name, table: tables.get(area) as UseStore };
  }

  return {
    async get(key) {
      const { name, table } = locate(key);
      const value = await get(name, table);
      // Version 1 cached a pool as an object. Its contents were never checked in full, so it is made again.
      return value instanceof Uint8Array ? value : undefined;
    },
    async set(key, value) {
      const { name, table } = locate(key);
      await set(name, value, table).catch(async (error: Error | null) => {
        if (error?.name !== "QuotaExceededError" || !key.startsWith("journals/")) throw error;
        // The caches can be made again, and a journal cannot.
        for (const cache of tables.values()) if (cache !== table) await clear(cache);
        await set(name, value, table);
      });
    },
    async delete(key) {
      const { name, table } = locate(key);
      await del(name, table);
    },
    lock: async (key, work) => navigator.locks.request(locate(key).name, work),
  };
}
