// The protocol's hashes in wasm: those of `tree-hashes.ts`, and the Pedersen hash of fixed notes.
import { normalizeZ } from "@noble/curves/abstract/curve.js";
import { babyjubjub } from "@noble/curves/misc.js";
import { HALF_BYTES } from "../../protocol/fixed/note.ts";
import type { Hashes } from "../../protocol/hashes/hashes.ts";
import { checkHalf, nibbleBase } from "../../protocol/hashes/pedersen.ts";
import { ELEMENT_BYTES, readElement, writeElement } from "../binary-file.ts";
import { copyIn, type Exports, instantiateKernel, loadTreeHashes } from "./tree-hashes.ts";

const NOTE_BYTES = 2 * HALF_BYTES;

/** The most messages that the kernel's `pedersen` takes in one call. */
const BATCH = 256;

/** Loads the hashes of `plainHashes`, many times as fast. It leaves nothing to stop. */
export async function loadHashes(): Promise<Hashes> {
  const [treeHashes, forNotes] = await Promise.all([loadTreeHashes(), instantiateKernel()]);
  let pedersen: Pedersen | undefined;

  function hashHalves(halves: readonly bigint[], perMessage: number): bigint[] {
    pedersen ??= setUpPedersen(forNotes);
    return pedersen(halves, perMessage);
  }

  return {
    ...treeHashes,
    commitments: (notes) =>
      hashHalves(
        notes.flatMap(({ nullifier, secret }) => [nullifier, secret]),
        2,
      ),
    nullifierHash: (nullifier) => hashHalves([nullifier], 1)[0] as bigint,
  };
}

/** Hashes each run of `perMessage` halves of a note. */
type Pedersen = (halves: readonly bigint[], perMessage: number) => bigint[];

function setUpPedersen(kernel: Exports): Pedersen {
  const { Point } = babyjubjub;
  const { Fp } = Point;
  const { a, d } = Point.CURVE();
  // Multiplying x by this takes a point to the curve's reduced form, where a is -1.
  const factor = Fp.sqrt(Fp.neg(a));
  const bases = normalizeZ(
    Point,
    Array.from({ length: 2 * NOTE_BYTES }, (_, position) => nibbleBase(position)),
  ).flatMap(({ X, Y }) => [Fp.mul(X, factor), Y]);
  kernel.setUpPedersen(copyIn(kernel, [Fp.div(2n * d, Fp.neg(a)), Fp.inv(factor), ...bases]), NOTE_BYTES);

  // A half is written as a whole element, whose top byte is zero and belongs to the next.
  const pointer = kernel.allocate(BATCH * NOTE_BYTES + 1);
  const view = new DataView(kernel.memory.buffer, pointer);
  return (halves, perMessage) => {
    const hashes: bigint[] = [];
    for (let first = 0; first < halves.length; first += BATCH * perMessage) {
      const batch = halves.slice(first, first + BATCH * perMessage);
      for (const [at, half] of batch.entries()) writeElement(view, at * HALF_BYTES, checkHalf(half));
      const count = batch.length / perMessage;
      kernel.pedersen(pointer, perMessage * HALF_BYTES, count);
      for (let at = 0; at < count; at++) hashes.push(readElement(view, at * ELEMENT_BYTES));
    }
    return hashes;
  };
}
