import { createGroth16Key } from "../../prover/development/keys.ts";
import { compileText } from "../../tools/build/circom.fixture.ts";

/** It takes `pair[0] * pair[1]` for `product`, and never ends if `spin` is 1. `offset` makes another with as many wires. */
export async function buildOwnCircuit(offset = 0) {
  const { r1cs, wasm } = await compileText(`
    function wait(spin) {
      var turns = 0;
      while (spin == 1) turns++;
      return turns;
    }
    template Factors() {
      signal input product;
      signal input pair[2];
      signal input spin;
      signal output square;
      signal turns <-- wait(spin);
      log("logged by the circuit");
      turns * spin === 0;
      product === pair[0] * pair[1];
      square <== product * product + ${offset};
    }
    component main = Factors();`);
  return { r1cs, wasm, zkey: await createGroth16Key(r1cs) };
}

/** A factor that `JSON.parse` would round, and so break the product. */
export const FACTOR = 2n ** 70n + 12345n;

export const inputText = (spin = 0) =>
  `{"product": ${3n * FACTOR}, "pair": [${FACTOR}, "0x3"],\r\n"spin": ${spin}}`;
