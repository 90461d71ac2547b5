// The membership circuits of the `paths` suite, and inputs for them. circomlibjs needs a global `Buffer`.
import { numberToBytesLE } from "@noble/curves/utils.js";
import { randomBytes } from "@noble/hashes/utils.js";
import { bytesToBigInt } from "viem";
import { randomElement } from "../../protocol/field.ts";
import { pedersen } from "../../protocol/hashes/pedersen.ts";
import type { Signals } from "../../protocol/proof.ts";
import type { NodeHash } from "../../protocol/tree.ts";
import { blake2sNode } from "../hashes/blake2s.ts";
import { loadNodeHash } from "../hashes/node-hashes.ts";
import { loadPoseidon } from "../hashes/poseidon.ts";
import { rescuePrimeNode } from "../hashes/rescue-prime.ts";
import { sha256Node } from "../hashes/sha256.ts";
import { drawPath, type TreeHash } from "./path-drawing.ts";
import { PATH_SUBJECTS, type PathName } from "./path-subjects.ts";

/** How a tree's nodes appear in its circuit. */
type Encoding = {
  template: string;
  /** Signals to a node. */
  width: number;
  random: () => bigint;
  toSignals: (node: bigint) => bigint[];
  toPublic: (root: bigint) => bigint[];
};

/** `node` is a circom expression of `children`, using the templates of `<file>.circom`. */
type Tree = { file: string; node: string; load: () => Promise<TreeHash>; encoding: Encoding };

const ELEMENTS: Encoding = {
  template: "Path",
  width: 1,
  random: randomElement,
  toSignals: (node) => [node],
  toPublic: (root) => [root],
};

const BITS: Encoding = {
  template: "BitPath",
  width: 256,
  random: () => bytesToBigInt(randomBytes(32)),
  toSignals: (node) => Array.from(node.toString(2).padStart(256, "0"), BigInt),
  toPublic: (root) => [root >> 128n, BigInt.asUintN(128, root)],
};

const TREES: Record<PathName, Tree> = {
  "poseidon-2to1": poseidonTree(2),
  "poseidon-4to1": poseidonTree(4),
  "poseidon-8to1": poseidonTree(8),
  "poseidon2-2to1": binaryTree("poseidon2", "Poseidon2Node", () => loadNodeHash("poseidon2")),
  "rescue-prime": binaryTree("rescue-prime", "RescuePrimeNode", async () => rescuePrimeNode),
  "mimc-2to1": binaryTree("mimc", "MimcNode", () => loadNodeHash("mimc")),
  pedersen: binaryTree("pedersen", "PedersenNode", async () => pedersenNode),
  sha256: bitTree("sha256", "Sha256Node", sha256Node),
  blake2s: bitTree("blake2s", "Blake2sNode", blake2sNode),
};

/** A whole main file, which includes from `circuits/`, `bench/circuits/` and circomlib. */
export function pathSource(name: PathName, levels: number): string {
  const { file, node, encoding } = TREES[name];
  const { template, width } = encoding;
  const { arity } = PATH_SUBJECTS[name];
  return `pragma circom 2.2.0;
include "hashes/${file}.circom";
include "templates/path.circom";
template Node() {
    signal input children[${arity * width}];
    signal output out[${width}] <== ${node};
}
component main = ${template}(${levels}, ${Math.log2(arity)}, ${width});`;
}

/** Fresh inputs for `pathSource(name, levels)`, and the root that it must give. */
export async function randomPath(
  name: PathName,
  levels: number,
): Promise<{ signals: Signals; publicSignals: bigint[] }> {
  const { random, toSignals, toPublic } = TREES[name].encoding;
  const hash = await TREES[name].load();
  const { arity } = PATH_SUBJECTS[name];
  const { leaf, index, siblings, root } = drawPath({ arity, levels, hash, random });
  return {
    signals: { leaf: toSignals(leaf), index, siblings: siblings.flatMap(toSignals) },
    publicSignals: toPublic(root),
  };
}

function poseidonTree(arity: number): Tree {
  return { file: "poseidon", node: `[Poseidon(${arity})(children)]`, load: loadPoseidon, encoding: ELEMENTS };
}

function binaryTree(file: string, template: string, load: () => Promise<NodeHash>): Tree {
  const node = `[${template}()(children[0], children[1])]`;
  return { file, node, load: async () => ofPair(await load()), encoding: ELEMENTS };
}

function bitTree(file: string, template: string, hash: NodeHash): Tree {
  return { file, node: `${template}()(children)`, load: async () => ofPair(hash), encoding: BITS };
}

function ofPair(hash: NodeHash): TreeHash {
  return (children) => hash(...(children as [bigint, bigint]));
}

/** The Pedersen hash of both children, each as 32 little-endian bytes. */
function pedersenNode(left: bigint, right: bigint): bigint {
  return pedersen(numberToBytesLE((right << 256n) | left, 64));
}
