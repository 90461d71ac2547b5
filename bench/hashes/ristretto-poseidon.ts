// Poseidon with fifth powers over ristretto255's scalars. It is another function than Poseidon over BN254: the
// Poseidon paper (ePrint 2019/458) derives the rounds and constants of each instance from its field and width.
import { grainGenConstants, type PoseidonOpts, poseidon } from "@noble/curves/abstract/poseidon.js";
import { ristretto255 } from "@noble/curves/ed25519.js";
import type { Poseidon } from "./poseidon.ts";

export const SCALARS = ristretto255.Point.Fn;

const SECURITY_BITS = 128;
const POWER = 5;
/** Statistical attacks reach six. The paper's margin is two more full rounds, and 7.5% more partial ones. */
const LEAST_FULL_ROUNDS = 6;
const MARGIN = { fullRounds: 2, partialRounds: 1.075 };

/** Interpolation sets the bound at these widths. As in the paper's tables, it is raised to a multiple of the width. */
export function partialRoundsOf(arity: number): number {
  const width = arity + 1;
  const roundsFor = (bits: number): number => Math.ceil(bits / Math.log2(POWER));
  const least = 1 + roundsFor(SECURITY_BITS) + roundsFor(Math.log2(width)) - LEAST_FULL_ROUNDS;
  return width * Math.ceil((least * MARGIN.partialRounds) / width);
}

/** The rounds, and the constants and Cauchy matrix that Grain draws for them. */
export function instanceOf(arity: number): PoseidonOpts {
  const shape = {
    Fp: SCALARS,
    t: arity + 1,
    roundsFull: LEAST_FULL_ROUNDS + MARGIN.fullRounds,
    roundsPartial: partialRoundsOf(arity),
    sboxPower: POWER,
  };
  return { ...shape, ...grainGenConstants(shape) };
}

export function ristrettoPoseidon(arity: number): Poseidon {
  const permute = poseidon(instanceOf(arity));
  return (children) => permute([0n, ...children])[0] as bigint;
}
