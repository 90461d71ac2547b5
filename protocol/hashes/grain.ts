import { FIELD_PRIME } from "../field.ts";

const FIELD_BITS = 254;
const REGISTER_BITS = 80;
const WARM_UP_STEPS = 160;
const TAPS = [0, 13, 23, 38, 51, 62];

/** What tells one Poseidon or Poseidon2 instance's constants from another's. */
type GrainSeed = { width: number; fullRounds: number; partialRounds: number };

type Grain = {
  /** The next 254 bits, which may exceed the prime. */
  drawRaw: () => bigint;
  /** The next raw draw that is below the prime. */
  drawField: () => bigint;
};

/** The self-shrinking Grain LFSR from which the Poseidon paper (ePrint 2019/458) draws its constants. */
export function createGrain(seed: GrainSeed): Grain {
  const register = seedRegister(seed);
  let head = 0;

  function step(): number {
    let bit = 0;
    for (const tap of TAPS) bit ^= register[(head + tap) % REGISTER_BITS] as number;
    register[head] = bit;
    head = (head + 1) % REGISTER_BITS;
    return bit;
  }

  function drawRaw(): bigint {
    let bits = "";
    while (bits.length < FIELD_BITS) {
      const keep = step();
      const bit = step();
      if (keep) bits += bit;
    }
    return BigInt(`0b${bits}`);
  }

  function drawField(): bigint {
    let value = drawRaw();
    while (value >= FIELD_PRIME) value = drawRaw();
    return value;
  }

  for (let i = 0; i < WARM_UP_STEPS; i++) step();
  return { drawRaw, drawField };
}

function seedRegister({ width, fullRounds, partialRounds }: GrainSeed): number[] {
  const binary = (value: number, length: number): string => value.toString(2).padStart(length, "0");
  const primeField = binary(1, 2);
  const powerSbox = binary(0, 4);
  const sizes =
    binary(FIELD_BITS, 12) + binary(width, 12) + binary(fullRounds, 10) + binary(partialRounds, 10);
  return Array.from((primeField + powerSbox + sizes).padEnd(REGISTER_BITS, "1"), Number);
}
