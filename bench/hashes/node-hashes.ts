import { buildMimcSponge } from "circomlibjs";
import { poseidon2Node } from "../../protocol/hashes/poseidon2.ts";
import type { NodeHash } from "../../protocol/tree.ts";
import { gmimcNode } from "./gmimc.ts";
import { neptuneNode } from "./neptune.ts";
import { loadPoseidon } from "./poseidon.ts";

export type HashName = "mimc" | "gmimc" | "neptune" | "poseidon" | "poseidon2";

const BUILDERS: Record<HashName, () => Promise<NodeHash>> = {
  mimc: buildMimcNode,
  gmimc: async () => gmimcNode,
  neptune: async () => neptuneNode,
  poseidon: buildPoseidonNode,
  poseidon2: async () => poseidon2Node,
};

const loaded: Partial<Record<HashName, Promise<NodeHash>>> = {};

/**
 * The node hash that `<name>.circom` computes. MiMC and Poseidon come from circomlibjs, which in a browser needs a
 * global `Buffer` before it loads.
 */
export function loadNodeHash(name: HashName): Promise<NodeHash> {
  loaded[name] ??= BUILDERS[name]();
  return loaded[name];
}

async function buildMimcNode(): Promise<NodeHash> {
  const sponge = await buildMimcSponge();
  return (left, right) => sponge.F.toObject(sponge.multiHash([left, right]));
}

async function buildPoseidonNode(): Promise<NodeHash> {
  const poseidon = await loadPoseidon();
  return (left, right) => poseidon([left, right]);
}
