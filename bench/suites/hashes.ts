// The paper's benchmark: the root of a whole tree over private leaves.
import { randomElement } from "../../protocol/field.ts";
import { treeRoot } from "../../protocol/tree.ts";
import type { CellOf } from "../cell.ts";
import { loadNodeHash } from "../hashes/node-hashes.ts";
import type { Suite } from "../measure.ts";
import type { Plan } from "../plan.ts";
import type { Platform } from "../platform.ts";
import { prepareCircuit } from "./prepare-circuit.ts";

export function treeSignals({ depth }: CellOf<"hashes">): { leaves: bigint[] } {
  return { leaves: Array.from({ length: 2 ** (depth + 1) }, randomElement) };
}

export function createSuite(plan: Plan, platform: Platform): Suite<CellOf<"hashes">> {
  return {
    proveIncludesWitness: false,
    async prepare(cell, mark, addFacts) {
      const hash = await loadNodeHash(cell.name);
      return prepareCircuit({ plan, platform, cell, mark, addFacts }, () => {
        const signals = treeSignals(cell);
        return { signals, publicSignals: [treeRoot(hash, signals.leaves)] };
      });
    },
  };
}
