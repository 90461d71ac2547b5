// One Groth16 proof from three parties' shares of the wires (Ozdemir and Boneh, ePrint 2021/1530), for an ordinary key.
import { concatBytes } from "@noble/hashes/utils.js";
import { FIELD_PRIME, invert, mod } from "../protocol/field.ts";
import type { Proof } from "../protocol/proof.ts";
import { ELEMENT_BYTES, encodeElements } from "../prover/binary-file.ts";
import { type Group, loadBn254 } from "../prover/bn254.ts";
import { toProof } from "../prover/groth16.ts";
import type { Kernel } from "../prover/kernel/kernel.ts";
import type { ProvingKey } from "../prover/proving-key.ts";
import { FIELD, multiply } from "./arithmetic.ts";
import {
  add,
  constant,
  type Domain,
  map,
  onlyPart,
  open,
  type Party,
  randomShare,
  reshare,
  type Share,
} from "./party.ts";
import { isPublic, toShare, type Value } from "./solver.ts";

type Point = Uint8Array;
type Points = Domain<Point> & { times(point: Point, scalar: bigint): Point };

/**
 * With A, B and C the sums over the wires, the proof is (t·A, (B + s·delta) / t, C + s·A), for s and t that no party
 * knows. That is a uniformly random proof of the statement, as the usual blinding gives, and needs no MSM for B in G1.
 */
export async function proveTogether(
  party: Party,
  kernel: Kernel,
  key: ProvingKey,
  wires: readonly Value[],
): Promise<Proof> {
  const curve = await loadBn254();
  const [G1, G2] = [pointsOf(curve.G1), pointsOf(curve.G2)];

  const scalars = encodeElements(wires.map((value, wire) => scalarOf(party, value, wire)));
  const [sumB, sumA, sumC, sumH] = await Promise.all([
    kernel.msm("G2", key.b2, scalars),
    kernel.msm("G1", key.a, scalars),
    kernel.msm("G1", key.c, scalars.subarray((1 + key.publicSignals) * ELEMENT_BYTES)),
    // The threads get their first jobs once this synchronous code has run.
    Promise.resolve().then(() => kernel.msm("G1", key.h, quotientPart(party, kernel, key, wires))),
  ]);

  const s = randomShare(party, FIELD);
  const [t, overT] = await randomWithInverse(party);
  const a = add(G1, await shareOf(party, G1, sumA), constant(party, G1, key.alpha1));
  const blindedB = G2.add(sumB, G2.times(key.delta2, s[0]));
  const b = add(G2, await shareOf(party, G2, blindedB), constant(party, G2, key.beta2));

  const c = G1.add(G1.add(sumC, sumH), product(G1, s, a));
  const [proofA, proofC] = await open(party, G1, await reshare(party, G1, [product(G1, t, a), c]));
  const [proofB] = await open(party, G2, [await shareOf(party, G2, product(G2, overT, b))]);
  return toProof(curve, { a: proofA as Point, b: proofB as Point, c: proofC as Point });
}

/**
 * This party's part of a wire, for the MSMs. Two parties hold all three parts between them, and any one holds a public
 * wire, so the others can skip it. The parties take turns by the wire's number.
 */
function scalarOf({ index }: Party, value: Value, wire: number): bigint {
  const turn = (index + wire) % 3;
  if (isPublic(value)) return turn === 0 ? value : 0n;
  return turn === 0 ? FIELD.add(value[0], value[1]) : turn === 1 ? value[0] : 0n;
}

/** The quotient is linear in each of two copies of the wires, so a part of it is made as `FIELD.product` makes one. */
function quotientPart(party: Party, kernel: Kernel, key: ProvingKey, wires: readonly Value[]): Uint8Array {
  const shares = wires.map((value) => toShare(party, value));
  const vector = (partOf: (share: Share) => bigint): Uint8Array => encodeElements(shares.map(partOf));
  const [own, previous, both] = [
    vector(([a]) => a),
    vector(([, b]) => b),
    vector(([a, b]) => FIELD.add(a, b)),
  ];
  return kernel.quotient(key, [
    [both, own],
    [own, previous],
  ]);
}

/** A random element and its inverse, with nothing opened: each is the product of three factors that two parties know. */
async function randomWithInverse(party: Party): Promise<[Share, Share]> {
  const factors = randomShare(party, FIELD);
  const both = [factors, map(factors, invert)];
  const factorsAt = (part: number): Share[] => both.map((each) => onlyPart(party, FIELD, each, part));
  let products = factorsAt(0);
  for (const part of [1, 2]) {
    const pairs = factorsAt(part).map((factor, at): [Share, Share] => [products[at] as Share, factor]);
    products = await multiply(party, FIELD, pairs);
  }
  return products as [Share, Share];
}

async function shareOf(party: Party, points: Points, part: Point): Promise<Share<Point>> {
  return (await reshare(party, points, [part]))[0] as Share<Point>;
}

/** This party's part of a secret point times a secret scalar. */
function product({ add, times }: Points, [s0, s1]: Share, [p0, p1]: Share<Point>): Point {
  return add(times(p0, mod(s0 + s1)), times(p1, s0));
}

function pointsOf(group: Group<unknown>): Points {
  const bytes = 2 * group.F.n8;
  return {
    zero: group.zero,
    add: (a, b) => group.add(a, b),
    subtract: (a, b) => group.add(a, group.neg(b)),
    times: (point, scalar) => group.timesScalar(point, scalar),
    draw: (stream) => group.timesScalar(group.one, FIELD.draw(stream)),
    encode: (points) => concatBytes(...points.map((point) => group.toAffine(point))),
    decode(message) {
      const points = Array.from({ length: message.length / bytes }, (_, at) =>
        Uint8Array.from(message.subarray(at * bytes, (at + 1) * bytes)),
      );
      const isInGroup = (point: Point): boolean =>
        group.isValid(point) && group.isZero(group.timesScalar(point, FIELD_PRIME));
      return points.every(isInGroup) ? points : undefined;
    },
  };
}
