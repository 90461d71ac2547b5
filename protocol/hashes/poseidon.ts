// Poseidon (ePrint 2019/458) on 16 inputs, as circomlib has it. The `settle` circuit hashes its values with it.
import { FIELD_PRIME, invert } from "../field.ts";
import { fifthPower } from "./fifth-power.ts";
import { createGrain } from "./grain.ts";

export const POSEIDON_INPUTS = 16;

const WIDTH = POSEIDON_INPUTS + 1;
const FULL_ROUNDS = 8;
const PARTIAL_ROUNDS = 68;

type Constants = { rounds: bigint[][]; matrix: bigint[][] };

let constants: Constants | undefined;

/** The hash of up to 16 field elements. Missing ones count as 0. */
export function poseidon(inputs: readonly bigint[]): bigint {
  constants ??= drawConstants();
  const { rounds, matrix } = constants;
  let state = [0n, ...inputs];
  for (const [round, added] of rounds.entries()) {
    const isFull = round < FULL_ROUNDS / 2 || round >= FULL_ROUNDS / 2 + PARTIAL_ROUNDS;
    const boxed = added
      .map((constant, at) => constant + (state[at] ?? 0n))
      .map((element, at) => (isFull || at === 0 ? fifthPower(element) : element));
    state = matrix.map(
      (row) => row.reduce((sum, entry, at) => sum + entry * (boxed[at] as bigint), 0n) % FIELD_PRIME,
    );
  }
  return state[0] as bigint;
}

/** The round constants, and then the two vectors of a Cauchy matrix. */
function drawConstants(): Constants {
  const grain = createGrain({ width: WIDTH, fullRounds: FULL_ROUNDS, partialRounds: PARTIAL_ROUNDS });
  const row = (draw: () => bigint): bigint[] => Array.from({ length: WIDTH }, draw);
  const rounds = Array.from({ length: FULL_ROUNDS + PARTIAL_ROUNDS }, () => row(grain.drawField));
  const [xs, ys] = [row(grain.drawRaw), row(grain.drawRaw)];
  return { rounds, matrix: xs.map((x) => ys.map((y) => invert(x + y))) };
}
