// Poseidon2 (ePrint 2023/323) of width 3 over BN254's scalar field, with the constants that Horizen Labs'
// reference implementation has used since June 2023.
import { FIELD_PRIME } from "../field.ts";
import { fifthPower } from "./fifth-power.ts";
import { createGrain } from "./grain.ts";

const FULL_ROUNDS = 8;
const PARTIAL_ROUNDS = 56;

type State = readonly [bigint, bigint, bigint];

/** A constant for each element in the opening and closing full rounds, and one in each partial round. */
type Poseidon2Constants = { opening: State[]; partial: bigint[]; closing: State[] };

let constants: Poseidon2Constants | undefined;

export function poseidon2Constants(): Poseidon2Constants {
  constants ??= drawConstants();
  return constants;
}

/** The tree's node hash. Both children must be field elements. */
export function poseidon2Node(left: bigint, right: bigint): bigint {
  return poseidon2Permutation([left, right, 0n])[0];
}

/** Only the S-boxes and the result reduce: sums may outgrow the prime, which costs less than dividing them. */
export function poseidon2Permutation(input: State): State {
  const { opening, partial, closing } = poseidon2Constants();
  let state = mixExternal(input);
  state = opening.reduce(fullRound, state);
  state = partial.reduce(partialRound, state);
  state = closing.reduce(fullRound, state);
  return [state[0] % FIELD_PRIME, state[1] % FIELD_PRIME, state[2] % FIELD_PRIME];
}

function fullRound(state: State, constant: State): State {
  return mixExternal([
    fifthPower(state[0] + constant[0]),
    fifthPower(state[1] + constant[1]),
    fifthPower(state[2] + constant[2]),
  ]);
}

function partialRound(state: State, constant: bigint): State {
  const first = fifthPower(state[0] + constant);
  const sum = first + state[1] + state[2];
  return [first + sum, state[1] + sum, 2n * state[2] + sum];
}

function mixExternal(state: State): State {
  const sum = state[0] + state[1] + state[2];
  return [state[0] + sum, state[1] + sum, state[2] + sum];
}

function drawConstants(): Poseidon2Constants {
  const { drawField } = createGrain({ width: 3, fullRounds: FULL_ROUNDS, partialRounds: PARTIAL_ROUNDS });
  const drawFullRounds = (): State[] =>
    Array.from({ length: FULL_ROUNDS / 2 }, () => [drawField(), drawField(), drawField()]);
  const opening = drawFullRounds();
  const partial = Array.from({ length: PARTIAL_ROUNDS }, drawField);
  return { opening, partial, closing: drawFullRounds() };
}
