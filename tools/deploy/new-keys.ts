// The keys that a deployment's folder gains: those of a ceremony or, for a test network, the development keys.
import { byCircuit, type CircuitName, digest } from "../../protocol/circuits.ts";
import { stopThreads } from "../../prover/engines.ts";
import { buildCircuits } from "../build/circuits.ts";
import { folderOf, type KeysFolders, readManifest, writeCircuits } from "../keys-folder.ts";
import { hasKey } from "./ceremony.ts";
import { type Network, takesDevelopmentKeys } from "./networks.ts";
import { type KeySet, verifyOwnCeremony } from "./own-ceremony.ts";

/** A ceremony's folder, and its powers-of-tau file. */
export type KeyOptions = Partial<Record<"keys" | "ptau", string>>;

/** Throws unless the options can give keys for these circuits that the network may use. It verifies no key. */
export function checkKeyOptions(
  { keys: ceremony, ptau }: KeyOptions,
  names: readonly CircuitName[],
  { chainId, chainName, rpcUrls }: Network & { rpcUrls: string[] },
): void {
  if (!ceremony) {
    if (names.length === 0 || takesDevelopmentKeys(chainId, rpcUrls)) return;
    throw new Error(
      `Development keys deploy only to a local chain or a known testnet, and ${chainName} is neither. Run the ceremony for ${names.join(", ")}, and give --keys.`,
    );
  }
  if (!ptau) throw new Error("The keys are verified before they are deployed. Give their --ptau.");
  const missing = names.find((name) => !hasKey(ceremony, name));
  if (missing) {
    throw new Error(
      `${ceremony} has no ${missing}.zkey, which ${missing === "settle" ? "private accounts" : "these pools"} need. Start a ceremony for it with \`keys start --circuit ${missing}\`.`,
    );
  }
}

/** Verifies the keys of these circuits, and writes them into the folders. It never replaces another key. */
export async function installKeys(
  { keys: ceremony, ptau }: KeyOptions,
  names: CircuitName[],
  folders: KeysFolders,
): Promise<void> {
  const all: KeySet =
    ceremony && ptau ? (await verifyOwnCeremony(ceremony, ptau, names)).keys : await buildCircuits(names);
  await stopThreads();
  for (const name of names) {
    const folder = folderOf(folders, name);
    const held = (await readManifest(folder))?.[name];
    if (held && held.zkey.sha256 !== (await digest(all[name]?.zkey as Uint8Array))) {
      throw new Error(
        `${folder} holds another key for ${name}, which a contract may need. Give the same --keys as before, or deploy to a new --out.`,
      );
    }
  }
  await writeCircuits(folders, await byCircuit((name) => all[name], names), !ceremony);
}
