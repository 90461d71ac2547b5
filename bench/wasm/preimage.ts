// Knowledge of a MiMC preimage, without a trusted set-up. Each system works in its own field with its own
// constants, so their images differ. Both raise to the fifth power, as MiMC on BN254 does.
import { uint32s } from "../../prover/binary-file.ts";
import { checkInteger, instantiate, isYes } from "./module.ts";

type PreimageSystem = {
  securityBits: number;
  /** What a prover must be sent beyond the code. Constants and generators are derived, so they are not. */
  keyBytes: number;
  /** For a fresh random preimage. */
  prove(): { image: Uint8Array; proof: Uint8Array };
  verify(image: Uint8Array, proof: Uint8Array): boolean;
};

type StarkOptions = { queries: number; blowup: number; grinding: number };

const ROUNDS = [15, 31, 63, 127, 255, 511, 1023, 2047, 4095];
/** Winterfell goes down to 2, but a constraint of degree five needs 4. */
const BLOWUPS = [4, 8, 16, 32, 64, 128];
/** Winterfell proves with 255, but its verifier panics if they all fall on different points. */
const MAX_QUERIES = 254;
const MAX_GRINDING = 32;
/** Pollard's rho takes about 2^126 steps in ristretto255, whose order is about 2^252. */
const RISTRETTO_SECURITY_BITS = 126;

/** Loads the STARK, which is not zero-knowledge. Each `constantsSeed` gives another MiMC, and `securityBits` is winterfell's conjecture. */
export async function loadStark(
  wasm: Uint8Array,
  rounds: number,
  { queries, blowup, grinding }: StarkOptions,
  constantsSeed = 0,
): Promise<PreimageSystem> {
  checkAmong("The number of rounds", rounds, ROUNDS);
  checkAmong("The blow-up", blowup, BLOWUPS);
  checkInteger("The number of queries", queries, 1, MAX_QUERIES);
  checkInteger("The grinding", grinding, 0, MAX_GRINDING);
  const points = (rounds + 1) * blowup;
  if (queries >= points)
    throw new RangeError(
      `${rounds} rounds at blow-up ${blowup} give ${points} points, too few for ${queries} queries. Use fewer queries or a larger blow-up.`,
    );

  const settings = uint32s(rounds, queries, blowup, grinding, constantsSeed);
  const { loaded, ...system } = await load(wasm, settings, 16);
  return { ...system, securityBits: new DataView(loaded.buffer).getUint32(0, true) };
}

export async function loadBulletproofs(wasm: Uint8Array, rounds: number): Promise<PreimageSystem> {
  checkAmong("The number of rounds", rounds, ROUNDS);
  const { loaded: _, ...system } = await load(wasm, uint32s(rounds), 32);
  return { ...system, securityBits: RISTRETTO_SECURITY_BITS };
}

async function load(
  wasm: Uint8Array,
  settings: Uint8Array,
  elementBytes: number,
): Promise<Omit<PreimageSystem, "securityBits"> & { loaded: Uint8Array }> {
  const { call, restart } = await instantiate(wasm);
  return {
    loaded: call("load", settings),
    keyBytes: 0,
    prove() {
      const reply = call("prove", crypto.getRandomValues(new Uint8Array(elementBytes)));
      return { image: reply.slice(0, elementBytes), proof: reply.slice(elementBytes) };
    },
    verify(image, proof) {
      if (image.length !== elementBytes) return false;
      try {
        return isYes(call("verify", image, proof));
      } catch (error) {
        if (!(error instanceof WebAssembly.RuntimeError)) throw error;
        // A panic does not unwind, so it leaves the instance's locks held and its stack spent.
        restart();
        call("load", settings);
        return false;
      }
    },
  };
}

function checkAmong(name: string, value: number, allowed: number[]): void {
  if (!allowed.includes(value))
    throw new RangeError(`${name} must be one of ${allowed.join(", ")}, not ${value}.`);
}
