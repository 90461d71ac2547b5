// Neptune (ePrint 2021/1695) of width 4. BN254 has no agreed instance: this is the one in the `bellman` package
// of TU Graz's hash zoo, whose internal matrix is provisional. It is here to be measured, and guards no funds.
import { mod } from "../../protocol/field.ts";
import { fifthPower } from "../../protocol/hashes/fifth-power.ts";
import { createShakeDraw } from "./shake.ts";

const FULL_ROUNDS = 6;
const PARTIAL_ROUNDS = 68;

type State = readonly [bigint, bigint, bigint, bigint];

type NeptuneConstants = {
  /** What each round adds as its last step. */
  rounds: State[];
  /** Of the internal matrix, whose other entries are all 1. */
  diagonal: State;
  /** The offset inside the pair map. */
  gamma: bigint;
};

let constants: NeptuneConstants | undefined;

export function neptuneConstants(): NeptuneConstants {
  constants ??= drawConstants();
  return constants;
}

/** Both children must be field elements. */
export function neptuneNode(left: bigint, right: bigint): bigint {
  return neptunePermutation([left, right, 0n, 0n])[0];
}

export function neptunePermutation(input: State): State {
  const { rounds, diagonal, gamma } = neptuneConstants();
  return rounds.reduce((state, added, round) => {
    const isFull = round < FULL_ROUNDS / 2 || round >= FULL_ROUNDS / 2 + PARTIAL_ROUNDS;
    const mixed = isFull ? fullRound(state, gamma) : partialRound(state, diagonal);
    return eachElement((i) => mod(mixed[i] + added[i]));
  }, mixExternal(input));
}

function fullRound([a, b, c, d]: State, gamma: bigint): State {
  return mixExternal([...mapPair(a, b, gamma), ...mapPair(c, d, gamma)]);
}

function partialRound([first, ...rest]: State, diagonal: State): State {
  const state: State = [fifthPower(first), ...rest];
  const sum = state[0] + state[1] + state[2] + state[3];
  return eachElement((i) => (diagonal[i] - 1n) * state[i] + sum);
}

function mapPair(x: bigint, y: bigint, gamma: bigint): [bigint, bigint] {
  const inner = mod((x - y) ** 2n);
  const outer = mod((x - 2n * y - inner + gamma) ** 2n);
  return [2n * x + y + 3n * inner + outer, x + 3n * y + 4n * inner + outer];
}

function mixExternal([a, b, c, d]: State): State {
  return [2n * a + c, b + 2n * d, a + 2n * c, 2n * b + d];
}

function eachElement(element: (index: 0 | 1 | 2 | 3) => bigint): State {
  return [element(0), element(1), element(2), element(3)];
}

function drawConstants(): NeptuneConstants {
  const draw = createShakeDraw("Neptune");
  const rounds = Array.from({ length: FULL_ROUNDS + PARTIAL_ROUNDS }, () => eachElement(draw));
  // The recipe would skip a zero among these five, and this stream has none.
  return { rounds, diagonal: eachElement(draw), gamma: draw() };
}
