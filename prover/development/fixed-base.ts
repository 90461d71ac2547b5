import type { Group } from "snarkjs";

// Wider windows cost more to tabulate than they save, for the tens of thousands of points of a set-up.
const WINDOW_BITS = 11;
const WINDOW_SIZE = 2 ** WINDOW_BITS;
const SCALAR_BITS = 254;

/** Multiplies a group's generator by each scalar, and returns the affine points end to end. */
export type GeneratorMultiplier = (scalars: readonly bigint[]) => Promise<Uint8Array>;

/** Tabulates the generator's multiples, so that a product takes 24 additions and no doubling. Not constant-time. */
export async function tabulateGenerator(group: Group): Promise<GeneratorMultiplier> {
  const affineBytes = 2 * group.F.n8;
  const jacobianBytes = 3 * group.F.n8;

  function toAffine(count: number, pointAt: (index: number) => Uint8Array): Promise<Uint8Array> {
    const points = new Uint8Array(count * jacobianBytes);
    for (let i = 0; i < count; i++) points.set(pointAt(i), i * jacobianBytes);
    return group.batchToAffine(points);
  }

  const tables: Uint8Array[] = [];
  let base = group.one;
  while (tables.length * WINDOW_BITS < SCALAR_BITS) {
    let next = group.zero;
    const table = await toAffine(WINDOW_SIZE, () => {
      const multiple = next;
      next = group.add(next, base);
      return multiple;
    });
    tables.push(table);
    base = next;
  }

  // The product stays in the wasm's memory. `group.add` would copy it in and out, which takes longer than the addition.
  const { tm, pOp1: product, pOp2: addend } = group;
  const addMixed = tm.instance.exports[`${group.prefix}_addMixed`] as (...pointers: number[]) => void;

  /** The result lasts until the group's next operation. */
  function multiply(scalar: bigint): Uint8Array {
    tm.u8.set(group.zero, product);
    let rest = scalar;
    for (const table of tables) {
      if (rest === 0n) break;
      const offset = Number(BigInt.asUintN(WINDOW_BITS, rest)) * affineBytes;
      tm.u8.set(table.subarray(offset, offset + affineBytes), addend);
      addMixed(product, addend, product);
      rest >>= BigInt(WINDOW_BITS);
    }
    return tm.u8.subarray(product, product + jacobianBytes);
  }

  return (scalars) => toAffine(scalars.length, (i) => multiply(scalars[i] as bigint));
}
