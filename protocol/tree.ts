// An era and its slots are one binary tree. Every function takes the node hash as an argument, and an era
// is plain data, so that it can cross to a worker or be stored.

export const SLOT_DEPTH = 5;
export const ERA_DEPTH = 20;

/** So many slots are worth starting threads for. */
export const BACKLOG_SLOTS = 200;

/** `keccak256("slotpool.empty") mod p`, for which no one knows a note. */
export const EMPTY_LEAF = 7784435517653409265533976805057420480738295302279239551708649663055033854410n;

/** The root, under Poseidon2, of the tree whose leaves are all empty. */
export const EMPTY_ROOT = 6003733450963406501839824713419541095790253260807031293409916595840302493284n;

export type NodeHash = (left: bigint, right: bigint) => bigint;

/**
 * The slot roots and the nodes above them, by position: the root is at 1, and the children of `n` are at
 * `2n` and `2n + 1`. A node with no slot set below it is left out.
 */
export type Era = { nodes: Map<number, bigint> };

const SLOT_LEAVES = 2 ** SLOT_DEPTH;
const ERA_SLOTS = 2 ** ERA_DEPTH;
const ROOT_POSITION = 1;

export function emptyEra(): Era {
  return { nodes: new Map() };
}

/** An era in which no slot was ever set has the pool's `EMPTY_ROOT`. */
export function eraRoot(era: Era): bigint {
  return era.nodes.get(ROOT_POSITION) ?? EMPTY_ROOT;
}

export function hasSlot(era: Era, slotIndex: number): boolean {
  return era.nodes.has(slotPosition(slotIndex));
}

export function slotRoot(hash: NodeHash, leaves: readonly bigint[]): bigint {
  checkSlot(leaves);
  return treeRoot(hash, leaves);
}

export function slotRoots(hash: NodeHash, count: number, leavesAt: (at: number) => bigint[]): bigint[] {
  return Array.from({ length: count }, (_, at) => slotRoot(hash, leavesAt(at)));
}

/** Sets slot roots by slot index, in place, and hashes each node above them once. */
export function setSlots(hash: NodeHash, era: Era, slots: ReadonlyMap<number, bigint>): void {
  // Every index is checked before the first write, so that a bad one leaves the era whole.
  let changed = new Map(Array.from(slots, ([index, root]) => [slotPosition(index), root]));
  for (const [position, root] of changed) era.nodes.set(position, root);

  for (const empty of emptyEraNodes(hash)) {
    const parents = new Map<number, bigint>();
    for (const position of changed.keys()) {
      const parent = position >> 1;
      if (parents.has(parent)) continue;
      const node = hash(era.nodes.get(2 * parent) ?? empty, era.nodes.get(2 * parent + 1) ?? empty);
      parents.set(parent, node);
      era.nodes.set(parent, node);
    }
    changed = parents;
  }
}

/** The siblings on the way from a slot's root up to the era's. */
export function eraSiblings(hash: NodeHash, era: Era, slotIndex: number): bigint[] {
  const position = slotPosition(slotIndex);
  return emptyEraNodes(hash).map((empty, level) => era.nodes.get((position >> level) ^ 1) ?? empty);
}

/** The siblings on the way from a leaf up to the era's root. `leafIndex` counts from the era's first leaf. */
export function leafSiblings(
  hash: NodeHash,
  era: Era,
  leaves: readonly bigint[],
  leafIndex: number,
): bigint[] {
  checkSlot(leaves);
  checkIndex("leaf", leafIndex, ERA_SLOTS * SLOT_LEAVES);
  const inSlot = Array.from({ length: SLOT_DEPTH }, (_, level) => {
    const first = (((leafIndex % SLOT_LEAVES) >> level) ^ 1) << level;
    return treeRoot(hash, leaves.slice(first, first + 2 ** level));
  });
  return [...inSlot, ...eraSiblings(hash, era, leafIndex >> SLOT_DEPTH)];
}

/** The root that the era would have with `root` as its slot `slotIndex`. */
export function rootWithSlot(hash: NodeHash, era: Era, slotIndex: number, root: bigint): bigint {
  return pathRoot(hash, root, slotIndex, eraSiblings(hash, era, slotIndex));
}

/** The root of the tree that has `leaf` at `index`, with `siblings` from the leaf upward. */
export function pathRoot(hash: NodeHash, leaf: bigint, index: number, siblings: readonly bigint[]): bigint {
  return siblings.reduce(
    (node, sibling, level) => ((index >> level) & 1 ? hash(sibling, node) : hash(node, sibling)),
    leaf,
  );
}

/** The root of a whole tree. The number of leaves is a power of two. */
export function treeRoot(hash: NodeHash, leaves: readonly bigint[]): bigint {
  if (leaves.length === 1) return leaves[0] as bigint;
  const half = leaves.length / 2;
  return hash(treeRoot(hash, leaves.slice(0, half)), treeRoot(hash, leaves.slice(half)));
}

const emptyNodesByHash = new WeakMap<NodeHash, bigint[]>();

/** The value of a node with only empty leaves below it, from a slot's root up to a child of the era's. */
function emptyEraNodes(hash: NodeHash): readonly bigint[] {
  const known = emptyNodesByHash.get(hash);
  if (known) return known;

  const nodes: bigint[] = [];
  let node = EMPTY_LEAF;
  for (let height = 1; height < SLOT_DEPTH + ERA_DEPTH; height++) {
    node = hash(node, node);
    if (height >= SLOT_DEPTH) nodes.push(node);
  }
  emptyNodesByHash.set(hash, nodes);
  return nodes;
}

function slotPosition(slotIndex: number): number {
  checkIndex("slot", slotIndex, ERA_SLOTS);
  return ERA_SLOTS + slotIndex;
}

function checkIndex(kind: "leaf" | "slot", index: number, count: number): void {
  if (!Number.isInteger(index) || index < 0 || index >= count) {
    throw new RangeError(`A ${kind} index must be a whole number below ${count}.`);
  }
}

function checkSlot(leaves: readonly bigint[]): void {
  if (leaves.length !== SLOT_LEAVES) {
    throw new RangeError(`A slot has ${SLOT_LEAVES} leaves, not ${leaves.length}.`);
  }
}
