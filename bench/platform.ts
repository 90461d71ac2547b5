import { type Circuit, type CircuitName, digest, type ManifestEntry } from "../protocol/circuits.ts";
import type { prove } from "../prover/groth16.ts";
import type { Catalog, CatalogEntry, CatalogFile } from "./catalog.ts";
import { artifactId, type Cell } from "./cell.ts";
import type { Facts } from "./result.ts";
import { describeCell } from "./titles.ts";
import type { ReadModule } from "./wasm/module.ts";

/** A prover as the product uses it: in a browser, a fresh copy of the app's own worker. */
export type ProductProver = {
  /** Rejects unless the proof verifies. */
  prove: typeof prove;
  stop(): Promise<void> | void;
};

/** What differs between a browser and Node. */
export type Platform = {
  catalog: Catalog;
  /** Reads a file by its path in the catalog. */
  read(path: string): Promise<Uint8Array>;
  readModule: ReadModule;
  /** One of the deployment's own circuits. */
  poolCircuit(name: CircuitName): Promise<{ circuit: Circuit; entry: ManifestEntry }>;
  startProver(): ProductProver;
  /** The memory that a run may take. */
  spareBytes: number;
  /** In milliseconds. */
  now(): number;
};

type FileKind = "r1cs" | "wasm" | "zkey" | "ptau" | "verifier";

/** Reads some of a cell's files, and checks each against its hash. */
export async function loadFiles<Kind extends FileKind>(
  { catalog, read }: Pick<Platform, "catalog" | "read">,
  cell: Cell,
  kinds: Kind[],
): Promise<{ files: Record<Kind, Uint8Array>; facts: Facts }> {
  const entry: CatalogEntry | undefined = catalog.entries[artifactId(cell)];
  if (!entry || kinds.some((kind) => !entry[kind]))
    throw new Error(`${describeCell(cell)} has not been built for this site.`);

  const files = {} as Record<Kind, Uint8Array>;
  let downloadBytes = 0;
  for (const kind of kinds) {
    const { path, sha256, bytes } = entry[kind] as CatalogFile;
    files[kind] = await read(path);
    if ((await digest(files[kind])) !== sha256)
      throw new Error(`${path} is damaged: its hash is not the one in the catalog.`);
    downloadBytes += bytes;
  }
  const { constraints, gates, power, r1cs, wasm, zkey } = entry;
  const key = "zkey" in files && { keyBytes: zkey?.bytes, keySha256: zkey?.sha256 };
  return {
    files,
    facts: {
      constraints,
      gates,
      power,
      downloadBytes,
      circuitSha256: r1cs.sha256,
      wasmSha256: wasm.sha256,
      ...key,
    },
  };
}
