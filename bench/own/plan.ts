import { ENGINES } from "../cell.ts";
import { estimatePlan } from "../estimate.ts";
import { type Choices, type Plan, planOf } from "../plan.ts";
import { DeclinedFileError, type GivenFile, type OwnFiles, ROLES, type Role } from "./files.ts";
import { readKeyHeader } from "./key.ts";

/** The memory that a byte of each file may take: a key is copied, a program compiled, and an input parsed. */
const MEMORY_PER_BYTE: Record<Role, number> = { zkey: 2, wasm: 10, input: 50 };

/** The plan for a user's own circuit. It reads only the key's header, and throws if the device is too small. */
export async function planOwnCircuit(
  files: OwnFiles,
  { engines = ENGINES, runs }: Pick<Choices, "engines" | "runs">,
  spareBytes: number,
): Promise<Plan> {
  function checkFits(file: GivenFile, bytes: number): void {
    if (bytes <= spareBytes) return;
    const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;
    throw new DeclinedFileError(
      file,
      `is too large for this device: the run would take about ${gigabytes(bytes)} of memory, and the device can spare ${gigabytes(spareBytes)}.`,
    );
  }

  for (const role of ROLES) checkFits(files[role], files[role].size * MEMORY_PER_BYTE[role]);
  const { system, power, terms } = await readKeyHeader(files.zkey);
  const cells = engines.map((engine) => ({ name: "own", system, engine, power, terms }) as const);
  const plan = { ...planOf("circuit", { runs }), cells, files };
  checkFits(files.zkey, estimatePlan(plan).memoryBytes);
  return plan;
}
