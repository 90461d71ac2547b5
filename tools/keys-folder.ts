// A keys folder holds manifest.json, and beside it the files of each circuit that it lists.

import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import {
  type Artifact,
  CIRCUIT_NAMES,
  CIRCUITS,
  type Circuit,
  type CircuitName,
  digest,
  loadCircuit,
  loadFile,
  type Manifest,
  type ManifestEntry,
  manifestSchema,
} from "../protocol/circuits.ts";
import { toVerifyingKey, type VerifyingKey } from "../protocol/proof.ts";
import { readHeader } from "../prover/r1cs.ts";
import { replaceFile } from "../sdk/replace-file.node.ts";

const MANIFEST = "manifest.json";
const KINDS = ["operators", "served"] as const;

type KeyFiles = Record<"wasm" | "zkey" | "verificationKey", Uint8Array> & { solver?: Uint8Array };

type CircuitFiles = KeyFiles & { r1cs: Uint8Array };

/** A circuit as a keys folder holds it. */
export type StoredCircuit = KeyFiles & Pick<ManifestEntry, "constraints" | "r1csSha256">;

/** A deployment's two keys folders: the one that the site serves to wallets, and the one for its operators. */
export type KeysFolders = Record<(typeof KINDS)[number], string>;

/** The folder to read a circuit from. The operators' folder is preferred, since an older site serves no slot key. */
export function folderOf(folders: KeysFolders, name: CircuitName): string {
  return CIRCUITS[name].operators ? folders.operators : folders.served;
}

/** A circuit's verification key, as a contract takes it. */
export async function readVerifyingKey(folders: KeysFolders, name: CircuitName): Promise<VerifyingKey> {
  return toVerifyingKey((await readCircuit(folderOf(folders, name), name)).verificationKey);
}

/** Reads a circuit from a keys folder, and checks each file against the manifest. */
export async function readCircuit(folder: string, name: CircuitName): Promise<Circuit> {
  return loadCircuit(await readManifestEntry(folder, name), (path) => readFile(join(folder, path)));
}

/** The witness solver's program, which only the operators' folder has. */
export async function readSolver(folder: string, name: CircuitName): Promise<Uint8Array> {
  return loadFile(await readManifestEntry(folder, name), "solver", (path) => readFile(join(folder, path)));
}

/** Reads and checks a circuit as `readCircuit` does, but in the form that `writeCircuits` takes. */
export async function readStored(folder: string, name: CircuitName): Promise<StoredCircuit> {
  const [entry, circuit] = [await readManifestEntry(folder, name), await readCircuit(folder, name)];
  const verificationKey = await readFile(join(folder, entry.verificationKey.path));
  return { ...entry, ...circuit, verificationKey, solver: entry.solver && (await readSolver(folder, name)) };
}

export async function toStored({ r1cs, ...files }: CircuitFiles): Promise<StoredCircuit> {
  return { ...files, constraints: readHeader(r1cs).constraints, r1csSha256: await digest(r1cs) };
}

export async function readManifestEntry(folder: string, name: CircuitName): Promise<ManifestEntry> {
  const entry = (await readManifest(folder))?.[name];
  if (entry) return entry;
  throw new Error(`${join(folder, MANIFEST)} is missing, or not the manifest of the ${name} circuit.`);
}

/** A folder's manifest with the circuits that it lists, or `undefined` if it has none. */
export async function readManifest(
  folder: string,
): Promise<(Manifest<never> & Partial<Manifest<CircuitName>>) | undefined> {
  const path = join(folder, MANIFEST);
  if (!existsSync(path)) return undefined;
  try {
    const json: object = JSON.parse(await readFile(path, "utf8"));
    return manifestSchema(...CIRCUIT_NAMES.filter((name) => name in json)).parse(json);
  } catch (cause) {
    throw new Error(`${path} is damaged.`, { cause });
  }
}

/**
 * Makes the folders hold these circuits, and no earlier version of them. Other circuits, and files that are already
 * right, stay untouched. A manifest is written after its files, so a process that is killed leaves each folder whole.
 */
export async function writeCircuits(
  folders: KeysFolders,
  circuits: Partial<Record<CircuitName, StoredCircuit>>,
  development = true,
): Promise<void> {
  for (const kind of KINDS) {
    const folder = folders[kind];
    const names = CIRCUIT_NAMES.filter((name) => CIRCUITS[name][kind]);
    if (!names.some((name) => circuits[name])) continue;
    const before = names.every((name) => circuits[name]) ? undefined : await readManifest(folder);
    const listed = await Promise.all(
      names.map(async (name) => {
        const circuit = circuits[name];
        const entry = circuit ? await writeFiles(folder, name, circuit, kind === "served") : before?.[name];
        return entry ? [[name, entry] as const] : [];
      }),
    );
    const entries = listed.flat();
    // One development key is enough to mark the folder.
    const manifest = { development: before?.development || development, ...Object.fromEntries(entries) };
    await writeIfDifferent(join(folder, MANIFEST), Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`));
    for (const [name, entry] of entries) await removeEarlierFiles(folder, name, entry);
  }
}

async function writeFiles(
  folder: string,
  name: CircuitName,
  circuit: StoredCircuit,
  isServed: boolean,
): Promise<ManifestEntry> {
  await mkdir(folder, { recursive: true });

  // A name that changes with the content can be cached for good.
  async function store(bytes: Uint8Array, extension: string): Promise<Artifact> {
    const sha256 = await digest(bytes);
    const path = `${name}.${sha256.slice(0, 16)}.${extension}`;
    await writeIfDifferent(join(folder, path), Buffer.from(bytes));
    // A compressed copy is for hosts that serve a file's `.gz` in its place. Few would compress a key by themselves.
    const packed = join(folder, `${path}.gz`);
    if (isServed && !existsSync(packed)) await replaceFile(packed, await promisify(gzip)(bytes));
    return { path, sha256 };
  }

  return {
    wasm: await store(circuit.wasm, "wasm"),
    zkey: await store(circuit.zkey, "zkey"),
    verificationKey: await store(circuit.verificationKey, "json"),
    ...(circuit.solver && !isServed && { solver: await store(circuit.solver, "solver") }),
    constraints: circuit.constraints,
    r1csSha256: circuit.r1csSha256,
  };
}

async function removeEarlierFiles(folder: string, name: CircuitName, entry: ManifestEntry): Promise<void> {
  const current = [entry.wasm, entry.zkey, entry.verificationKey, entry.solver].flatMap((file) =>
    file ? [file.path, `${file.path}.gz`] : [],
  );
  const earlier = (await readdir(folder)).filter(
    (path) => path.startsWith(`${name}.`) && !current.includes(path),
  );
  await Promise.all(earlier.map((path) => rm(join(folder, path))));
}

async function writeIfDifferent(path: string, content: Buffer): Promise<void> {
  const existing = await readFile(path).catch(() => undefined);
  if (!existing?.equals(content)) await replaceFile(path, content);
}
