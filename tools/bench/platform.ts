import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Plan } from "../../bench/plan.ts";
import type { Platform } from "../../bench/platform.ts";
import type { Result } from "../../bench/result.ts";
import { runPlan } from "../../bench/run.ts";
import { prove } from "../../prover/groth16.ts";
import { readCircuit, readManifestEntry } from "../keys-folder.ts";
import { PUBLIC_CIRCUITS, ROOT } from "../paths.ts";
import { SPARE_BYTES } from "./builder.ts";
import { readCatalog, readStored } from "./store.ts";

export function nodePlatform(): Platform {
  return {
    catalog: readCatalog(),
    read: readStored,
    readModule: (name) => readFile(join(ROOT, "bench/wasm", `${name}.wasm`)),
    poolCircuit: async (name) => ({
      circuit: await readCircuit(PUBLIC_CIRCUITS, name),
      entry: await readManifestEntry(PUBLIC_CIRCUITS, name),
    }),
    startProver: () => ({ prove, stop() {} }),
    spareBytes: SPARE_BYTES,
    now: () => performance.now(),
  };
}

export function runInNode(plan: Plan): Promise<Result> {
  return runPlan(plan, nodePlatform(), { class: "computer", browser: "node" });
}
