import { randomElement } from "../../protocol/field.ts";

/** `siblings` runs from the leaf upward. */
export type Path = { leaf: bigint; index: bigint; siblings: bigint[]; root: bigint };

export type TreeHash = (children: bigint[]) => bigint;

type Shape = { arity: number; levels: number; hash: TreeHash; random: () => bigint };

/** A path to a random position, in a tree whose other nodes come from `random`. */
export function drawPath({ arity, levels, hash, random }: Shape): Path {
  const base = BigInt(arity);
  const index = randomElement() % base ** BigInt(levels);
  const leaf = random();

  const siblings: bigint[] = [];
  let node = leaf;
  for (let level = 0n; level < levels; level++) {
    const position = Number((index / base ** level) % base);
    const children = Array.from({ length: arity }, random).with(position, node);
    siblings.push(...siblingsOf(children, position));
    node = hash(children);
  }
  return { leaf, index, siblings, root: node };
}

/** In the circuits' order: the neighbour, then the other pair, then the other four. */
function siblingsOf(children: bigint[], position: number): bigint[] {
  const siblings: bigint[] = [];
  for (let size = 1; size < children.length; size *= 2) {
    const start = (position - (position % size)) ^ size;
    siblings.push(...children.slice(start, start + size));
  }
  return siblings;
}
