// Builds the settle keys into a data folder. That blocks a thread for seconds, so the stack leaves it to this process.
import { serveParent } from "../../services/child.ts";
import { buildCircuits } from "../build/circuits.ts";
import type { KeysFolders } from "../keys-folder.ts";

/** The build's own folders are left alone, since a new manifest there would make the next start build the site again. */
async function addSettleKeys(folders: KeysFolders): Promise<void> {
  await buildCircuits(["settle"], folders);
}

export type SettleKeysChild = typeof addSettleKeys;

await serveParent(addSettleKeys);
