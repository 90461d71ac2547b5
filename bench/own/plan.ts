import { ENGINES } from "../cell.ts";
import { gigabytes } from "../estimate.ts";
import { type Choices, type Plan, planOf } from "../plan.ts";
import { DeclinedFileError, type OwnFiles, ROLES, type Role } from "./files.ts";
import { type KeyHeader, readKeyHeader } from "./key.ts";

export type OwnCircuit = { files: OwnFiles; key: KeyHeader };

/** The memory that a byte of each file may take: a key is copied, a program compiled, and an input parsed. */
const MEMORY_PER_BYTE: Record<Role, number> = { zkey: 2, wasm: 10, input: 50 };

/** Reads only the key's header. Throws if that is wrong, or if a file's size alone is too much for the device. */
export async function openOwnCircuit(files: OwnFiles, spareBytes: number): Promise<OwnCircuit> {
  for (const role of ROLES) {
    const bytes = files[role].size * MEMORY_PER_BYTE[role];
    if (bytes > spareBytes) {
      throw new DeclinedFileError(
        files[role],
        `is too large for this device: reading it would take about ${gigabytes(bytes)} of memory, and the device can spare ${gigabytes(spareBytes)}.`,
      );
    }
  }
  return { files, key: await readKeyHeader(files.zkey) };
}

export function planOwnCircuit(
  { files, key: { system, power, terms } }: OwnCircuit,
  { engines = ENGINES, runs }: Pick<Choices, "engines" | "runs"> = {},
): Plan {
  const cells = [...new Set(engines)].map(
    (engine) => ({ name: "own", system, engine, power, terms }) as const,
  );
  return { ...planOf("circuit", { runs }), cells, files };
}
