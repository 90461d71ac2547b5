// The circuits that guard money, and the manifest that lists their files.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import * as z from "zod/mini";
import { type VerificationKeyJson, verificationKeySchema } from "./proof.ts";
import { t } from "./text.ts";

/**
 * Every circuit that guards money, by the name of its source, `circuits/<name>.circom`. The build, the ceremony
 * and the deployment all go by this table. A circuit's keys are `served` by the site if wallets prove it, and are
 * given to the `operators` if their services do. Both prove a slot, since a wallet can commit late change,
 * and a settlement, since an owner can settle a withdrawal that the nodes have not.
 */
export const CIRCUITS = {
  withdraw: { served: true, operators: false },
  spend: { served: true, operators: false },
  slot: { served: true, operators: true },
  settle: { served: true, operators: true },
} as const satisfies Record<string, Record<"served" | "operators", boolean>>;

export type CircuitName = keyof typeof CIRCUITS;

export const CIRCUIT_NAMES = Object.keys(CIRCUITS) as readonly CircuitName[];

/** Makes one value for each of the circuits, all at once. */
export async function byCircuit<T, Name extends CircuitName = CircuitName>(
  make: (name: Name) => Promise<T> | T,
  names = CIRCUIT_NAMES as readonly Name[],
): Promise<Record<Name, T>> {
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await make(name)])));
}

const digestSchema = z.string().check(z.regex(/^[0-9a-f]{64}$/));

/** `path` is relative to the manifest. */
const artifactSchema = z.object({ path: z.string(), sha256: digestSchema });

const entrySchema = z.object({
  wasm: artifactSchema,
  zkey: artifactSchema,
  verificationKey: artifactSchema,
  /** Of a circuit that nodes prove together: the program from which they work out its wires. */
  solver: z.optional(artifactSchema),
  constraints: z.int(),
  r1csSha256: digestSchema,
});

/**
 * The schema of a `manifest.json` that lists at least these circuits. An older deployment's lists fewer than the table.
 * `development` marks keys that were made on one machine, whose owner could have kept the means to forge proofs.
 */
export function manifestSchema<Name extends CircuitName>(...names: Name[]): z.ZodMiniType<Manifest<Name>> {
  const entries = Object.fromEntries(names.map((name) => [name, entrySchema]));
  return z.object({ development: z.boolean(), ...entries }) as z.ZodMiniType as z.ZodMiniType<Manifest<Name>>;
}

export type Manifest<Name extends CircuitName> = { development: boolean } & Record<Name, ManifestEntry>;
export type Artifact = z.infer<typeof artifactSchema>;
export type ManifestEntry = z.infer<typeof entrySchema>;

/** What it takes to prove a circuit's statements. */
export type Circuit = { wasm: Uint8Array; zkey: Uint8Array; verificationKey: VerificationKeyJson };

type KeyFile = "wasm" | "zkey" | "verificationKey" | "solver";

export class DamagedKeyError extends Error {
  override name = "DamagedKeyError";

  constructor(file: KeyFile, path: string) {
    super(
      {
        wasm: t`The witness program (${path}) is damaged: its hash is not the one in the manifest.`,
        zkey: t`The proving key (${path}) is damaged: its hash is not the one in the manifest.`,
        verificationKey: t`The verification key (${path}) is damaged: its hash is not the one in the manifest.`,
        solver: t`The solver's program (${path}) is damaged: its hash is not the one in the manifest.`,
      }[file],
    );
  }
}

/** Reads a circuit's files and checks each: a static server answers for a missing one with a page and status 200. */
export async function loadCircuit(
  entry: ManifestEntry,
  read: (path: string) => Promise<Uint8Array>,
): Promise<Circuit> {
  const load = (file: KeyFile): Promise<Uint8Array> => loadFile(entry, file, read);
  const [wasm, zkey, key] = await Promise.all([load("wasm"), load("zkey"), load("verificationKey")]);
  return {
    wasm,
    zkey,
    verificationKey: verificationKeySchema.parse(JSON.parse(new TextDecoder().decode(key))),
  };
}

/** Reads one of a circuit's files, and checks it against its hash. */
export async function loadFile(
  entry: ManifestEntry,
  file: KeyFile,
  read: (path: string) => Promise<Uint8Array>,
): Promise<Uint8Array> {
  const artifact = entry[file];
  if (!artifact) throw new Error(`The manifest lists no ${file} file for this circuit.`);
  const bytes = await read(artifact.path);
  if ((await digest(bytes)) !== artifact.sha256) throw new DamagedKeyError(file, artifact.path);
  return bytes;
}

/** SHA-256 as a manifest writes it. */
export async function digest(bytes: Uint8Array): Promise<string> {
  // WebCrypto hashes off the main thread, but a page served over plain HTTP does not get it.
  if (!crypto.subtle) return bytesToHex(sha256(bytes));
  return bytesToHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>)));
}
