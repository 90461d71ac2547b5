// A ceremony's folder holds one key for each of its circuits, and passes from one contributor to the next.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { CeremonyError, type Contribution, contribute, verifyKey } from "../../prover/ceremony.ts";
import { PROOF_SYSTEMS } from "../../prover/proof-systems.ts";
import { replaceFile } from "../../sdk/replace-file.node.ts";
import { withProgress } from "../progress.ts";

export const MIN_CONTRIBUTIONS = 3;

/** `circuits` are R1CS files by name, and `trusted` the hashes of the powers of tau that may be used. */
export type Ceremony<Name extends string> = {
  folder: string;
  circuits: Record<Name, Uint8Array>;
  ptau: string;
  trusted: readonly string[];
};

type VerifiedKey = { zkey: Uint8Array; contributions: Contribution[] };

const pathOf = (folder: string, name: string): string => join(folder, `${name}.zkey`);

export const hasKey = (folder: string, name: string): boolean => existsSync(pathOf(folder, name));

function readKey(folder: string, name: string): Promise<Uint8Array> {
  return readFile(pathOf(folder, name)).catch((cause: unknown) => {
    throw new CeremonyError(`${folder} has no ${name}.zkey, so it is not a ceremony's folder.`, { cause });
  });
}

async function readPtau({ ptau, trusted }: Ceremony<string>): Promise<Uint8Array> {
  const bytes = await readFile(ptau);
  if (trusted.includes(createHash("blake2b512").update(bytes).digest("hex"))) return bytes;
  throw new CeremonyError(`${ptau} is not one of the published powers-of-tau files: its hash differs.`);
}

export async function startCeremony(ceremony: Ceremony<string>): Promise<void> {
  const { folder, circuits } = ceremony;
  if (Object.keys(circuits).some((name) => hasKey(folder, name))) {
    throw new CeremonyError(`${folder} already holds keys. Choose a new folder.`);
  }
  const ptau = await readPtau(ceremony);
  const keys = new Map<string, Uint8Array>();
  for (const [name, r1cs] of Object.entries(circuits))
    keys.set(name, await withProgress(`Setting up ${name}`, () => PROOF_SYSTEMS.groth16.setUp(r1cs, ptau)));
  await writeKeys(folder, keys);
}

/** Adds a secret to each key of the folder. Returns the hash of each contribution. */
export async function contributeTo(
  folder: string,
  names: readonly string[],
  contributor: string,
): Promise<Record<string, string>> {
  const [keys, hashes] = [new Map<string, Uint8Array>(), {} as Record<string, string>];
  for (const name of names) {
    const before = await readKey(folder, name);
    const { zkey, hash } = await withProgress(`Contributing to ${name}`, () =>
      contribute(before, contributor),
    );
    keys.set(name, zkey);
    hashes[name] = hash;
  }
  await writeKeys(folder, keys);
  return hashes;
}

/** Returns each key with its contributions, and rejects unless every key is fit for real money. */
export async function verifyCeremony<Name extends string>(
  ceremony: Ceremony<Name>,
): Promise<Record<Name, VerifiedKey>> {
  const ptau = await readPtau(ceremony);
  const verified = {} as Record<Name, VerifiedKey>;
  for (const name of Object.keys(ceremony.circuits) as Name[]) {
    const zkey = await readKey(ceremony.folder, name);
    const contributions = await withProgress(`Verifying ${name}`, () =>
      verifyKey(ceremony.circuits[name], ptau, zkey),
    ).catch((cause: Error) => {
      throw new CeremonyError(`The ${name} key is refused: ${cause.message}`, { cause });
    });
    if (contributions.length < MIN_CONTRIBUTIONS) {
      throw new CeremonyError(
        `The ${name} key has ${contributions.length} of the ${MIN_CONTRIBUTIONS} contributions that it needs.`,
      );
    }
    verified[name] = { zkey, contributions };
  }
  return verified;
}

async function writeKeys(folder: string, keys: Map<string, Uint8Array>): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [name, zkey] of keys) await replaceFile(pathOf(folder, name), Buffer.from(zkey));
}
