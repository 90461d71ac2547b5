import { mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import envPaths from "env-paths";
import pLimit from "p-limit";
import { lock } from "proper-lockfile";
import { replaceFile } from "./replace-file.node.ts";
import type { Store } from "./store.ts";

/** Files in the user's data folder, shared by their processes. */
export function defaultStore(folder = join(envPaths("slotpool", { suffix: "" }).data, "client")): Store {
  const inOrder = pLimit(1);

  async function place(key: string): Promise<string> {
    const path = join(folder, key);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    return path;
  }

  return {
    get: (key) =>
      readFile(join(folder, key)).catch((error: NodeJS.ErrnoException) =>
        error.code === "ENOENT" ? undefined : Promise.reject(error),
      ),
    set: (key, value) => inOrder(async () => replaceFile(await place(key), value, { mode: 0o600 })),
    delete: (key) => inOrder(() => rm(join(folder, key), { force: true })),
    async lock(key, work) {
      // It waits longer than the 10 seconds after which a killed process's lock lapses.
      const retries = { retries: 600, minTimeout: 50, maxTimeout: 50 };
      const release = await lock(await place(key), { realpath: false, retries });
      return work().finally(release);
    },
  };
}
