// The ceremony of ceremony.ts, applied to Slotpool's own circuits: what `slotpool keys` runs.

import { readFile } from "node:fs/promises";
import { byCircuit, CIRCUIT_NAMES, type CircuitName } from "../../protocol/circuits.ts";
import { CeremonyError, type Contribution } from "../../prover/ceremony.ts";
import { stopThreads } from "../../prover/engines.ts";
import { exportVerificationKey } from "../../prover/groth16.ts";
import { buildSolver, compileOwn, POOL_CIRCUITS } from "../build/circuits.ts";
import { type StoredCircuit, toStored } from "../keys-folder.ts";
import { type Ceremony, contributeTo, hasKey, startCeremony, verifyCeremony } from "./ceremony.ts";

/**
 * BLAKE2b-512 of the prepared files of Hermez's powers-of-tau ceremony, as snarkjs's README lists them. The slot
 * and settle circuits need power 15, and a larger file only takes longer.
 */
export const PUBLISHED_PTAU: Readonly<Record<string, string>> = {
  "powersOfTau28_hez_final_15.ptau":
    "982372c867d229c236091f767e703253249a9b432c1710b4f326306bfa2428a17b06240359606cfe4d580b10a5a1f63fbed499527069c18ae17060472969ae6e",
  "powersOfTau28_hez_final_16.ptau":
    "6a6277a2f74e1073601b4f9fed6e1e55226917efb0f0db8a07d98ab01df1ccf43eb0e8c3159432acd4960e2f29fe84a4198501fa54c8dad9e43297453efec125",
  "powersOfTau28_hez_final_17.ptau":
    "6247a3433948b35fbfae414fa5a9355bfb45f56efa7ab4929e669264a0258976741dfbe3288bfb49828e5df02c2e633df38d2245e30162ae7e3bcca5b8b49345",
  "powersOfTau28_hez_final_18.ptau":
    "7e6a9c2e5f05179ddfc923f38f917c9e6831d16922a902b0b4758b8e79c2ab8a81bb5f29952e16ee6c5067ed044d7857b5de120a90704c1d3b637fd94b95b13e",
  "powersOfTau28_hez_final_19.ptau":
    "bca9d8b04242f175189872c42ceaa21e2951e0f0f272a0cc54fc37193ff6648600eaf1c555c70cdedfaf9fb74927de7aa1d33dc1e2a7f1a50619484989da0887",
  "powersOfTau28_hez_final_20.ptau":
    "89a66eb5590a1c94e3f1ee0e72acf49b1669e050bb5f93c73b066b564dca4e0c7556a52b323178269d64af325d8fdddb33da3a27c34409b821de82aa2bf1a27b",
};

/** Some circuits' keys, by name. */
export type KeySet = Partial<Record<CircuitName, StoredCircuit>>;

/** A ceremony for the circuits as this package's source compiles them, on published powers of tau only. */
async function ownCeremony(
  folder: string,
  ptau: string,
  names: readonly CircuitName[],
): Promise<Ceremony<CircuitName>> {
  const circuits = await byCircuit(async (name) => readFile((await compileOwn(name)).r1cs), names);
  return { folder, ptau, circuits, trusted: Object.values(PUBLISHED_PTAU) };
}

/** The circuits that a ceremony's folder has a key for. Only any-amount pools need `spend`, and only accounts `settle`. */
function circuitsIn(folder: string): CircuitName[] {
  const names = CIRCUIT_NAMES.filter((name) => hasKey(folder, name));
  if (names.length === 0)
    throw new CeremonyError(`${folder} has no circuit's key, so it is not a ceremony's folder.`);
  // Every pool takes the slot key and one more. Only `spend` and `settle` keys are also made alone, to join earlier ones.
  const [hasWithdraw, hasSpend] = [names.includes("withdraw"), names.includes("spend")];
  if (names.includes("slot") ? hasWithdraw || hasSpend : !hasWithdraw) return names;
  throw new CeremonyError(
    `${folder} has a key for ${names.join(" and ")} only. The ceremony's other key is missing.`,
  );
}

export async function startOwnCeremony(
  folder: string,
  ptau: string,
  names: readonly CircuitName[] = POOL_CIRCUITS,
): Promise<void> {
  await startCeremony(await ownCeremony(folder, ptau, names)).finally(stopThreads);
}

/** Returns the hash of the contribution to each key. */
export async function contributeToOwnCeremony(
  folder: string,
  contributor: string,
): Promise<Record<string, string>> {
  return contributeTo(folder, circuitsIn(folder), contributor).finally(stopThreads);
}

/** Returns each circuit's files and contributions, and rejects unless every key is fit for real money. */
export async function verifyOwnCeremony(
  folder: string,
  ptau: string,
  names = circuitsIn(folder),
): Promise<{ keys: KeySet; contributions: Partial<Record<CircuitName, Contribution[]>> }> {
  try {
    const verified = await verifyCeremony(await ownCeremony(folder, ptau, names));
    return {
      keys: await byCircuit((name) => filesOf(name, verified[name].zkey), names),
      contributions: await byCircuit((name) => verified[name].contributions, names),
    };
  } finally {
    await stopThreads();
  }
}

/** All that a keys folder holds of a circuit with this proving key. */
export async function filesOf(name: CircuitName, zkey: Uint8Array): Promise<StoredCircuit> {
  const { r1cs, wasm } = await compileOwn(name);
  const verificationKey = Buffer.from(JSON.stringify(await exportVerificationKey(zkey)));
  const solver = await buildSolver(name, r1cs);
  return toStored({ r1cs: await readFile(r1cs), wasm: await readFile(wasm), zkey, verificationKey, solver });
}
