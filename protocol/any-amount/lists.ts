// The seats' lists of depositors who are shut out, and the proof that an origin is not on one.
import type { Address } from "viem";
import type { AmountSnapshot, PostedList } from "../snapshot.ts";
import { EMPTY_LEAF, type NodeHash } from "../tree.ts";
import type { AmountState, ListHistory } from "./state.ts";

export const LIST_DEPTH = 24;

const ABOVE_EVERY_ADDRESS = 2n ** 160n;

/** `bounds` are 0, the sorted addresses and 2^160. Each pair of neighbours is a leaf, and `levels` rise from those. */
type ListTree = { root: bigint; bounds: bigint[]; levels: { nodes: bigint[]; empty: bigint }[] };

/** The two neighbours on a list that an address stands between, and their leaf's way up to the list's root. */
export type Gap = { listRoot: bigint; low: bigint; high: bigint; gapIndex: bigint; gapSiblings: bigint[] };

/** The gap of a proof that names its origin, and so needs no list. */
export const NO_GAP: Gap = {
  listRoot: 0n,
  low: 0n,
  high: ABOVE_EVERY_ADDRESS,
  gapIndex: 0n,
  gapSiblings: Array(LIST_DEPTH).fill(0n),
};

/** A seat's list after so many edits, or without `edits` as it is now. */
export type ListVersion = { seat: number; edits?: number };

const NOBODY: ReadonlySet<Address> = new Set();
const sets = new WeakMap<ListHistory, ReadonlySet<Address>>();
const trees = new WeakMap<ReadonlySet<Address>, ListTree>();

/** The addresses on a seat's list, as its first `upTo` edits give them. Nothing vouches that its root is theirs. */
export function listedBy(
  { listEdits }: AmountState,
  seat: number,
  upTo = Number.POSITIVE_INFINITY,
): ReadonlySet<Address> {
  let last = listEdits[seat];
  while (last && last.edits > upTo) last = last.earlier;
  if (!last) return NOBODY;
  const edits: ListHistory[] = [];
  let base: ListHistory | undefined = last;
  for (; base && !sets.has(base); base = base.earlier) edits.push(base);
  if (base !== last) {
    const listed = new Set(base && sets.get(base));
    for (const { added, removed } of edits.reverse()) {
      for (const address of removed) listed.delete(address);
      for (const address of added) listed.add(address);
    }
    if (base) sets.delete(base);
    sets.set(last, listed);
  }
  return sets.get(last) as ReadonlySet<Address>;
}

/** The tree of a list's gaps. It is cached, so the set must not change afterwards. */
export function listTree(hash: NodeHash, listed: ReadonlySet<Address>): ListTree {
  const known = trees.get(listed);
  if (known) return known;
  // Addresses in lower case sort as their numbers do.
  const bounds = [0n, ...[...listed].sort().map(BigInt), ABOVE_EVERY_ADDRESS];
  let level = {
    nodes: bounds.slice(1).map((high, at) => hash(bounds[at] as bigint, high)),
    empty: EMPTY_LEAF,
  };
  const levels: ListTree["levels"] = [];
  while (levels.length < LIST_DEPTH) {
    const { nodes, empty } = level;
    levels.push(level);
    level = {
      nodes: Array.from({ length: Math.ceil(nodes.length / 2) }, (_, at) =>
        hash(nodes[2 * at] as bigint, nodes[2 * at + 1] ?? empty),
      ),
      empty: hash(empty, empty),
    };
  }
  const tree = { root: level.nodes[0] as bigint, bounds, levels };
  trees.set(listed, tree);
  return tree;
}

/** The gap that holds an address, or `undefined` if the address is on the list. */
export function gapOf({ root, bounds, levels }: ListTree, address: Address): Gap | undefined {
  const value = BigInt(address);
  const index = bounds.findIndex((bound) => bound > value) - 1;
  const [low, high] = bounds.slice(index, index + 2) as [bigint, bigint];
  if (low === value) return undefined;
  const gapSiblings = levels.map(({ nodes, empty }, level) => nodes[(index >> level) ^ 1] ?? empty);
  return { listRoot: root, low, high, gapIndex: BigInt(index), gapSiblings };
}

/** The lists that a withdrawal may name at `now`, in seconds since 1970. There is always one. */
export function usableLists({ pool, lists, clock }: AmountSnapshot, now = clock.now): PostedList[] {
  return lists.filter(({ postedAt, isLast }) => isLast || now <= postedAt + pool.listLife);
}
