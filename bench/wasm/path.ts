// Membership in a Poseidon tree as a Bulletproof, which needs no trusted set-up.
import { uint32s } from "../../prover/binary-file.ts";
import { partialRoundsOf, SCALARS } from "../hashes/ristretto-poseidon.ts";
import type { Path } from "../suites/path-drawing.ts";
import { instantiate, isYes } from "./module.ts";

type PathProver = {
  /** The multipliers of the whole circuit, and of its hashes. Linear constraints cost next to nothing. */
  constraints: number;
  hashConstraints: number;
  /** It does not check the path: the proof of a wrong one fails to verify. */
  prove(path: Path): Uint8Array;
  verify(root: bigint, proof: Uint8Array): boolean;
};

/** `wasm` is the module `bulletproofs`, and `arity` a power of two. */
export async function loadPathProver(wasm: Uint8Array, arity: number, levels: number): Promise<PathProver> {
  const { call } = await instantiate(wasm);
  const counts = new DataView(call("load_path", uint32s(arity, levels, partialRoundsOf(arity))).buffer);
  return {
    hashConstraints: counts.getUint32(0, true),
    constraints: counts.getUint32(4, true),
    prove: (path) =>
      call("prove_path", ...[path.root, ...secretsOf(path, arity)].map((each) => SCALARS.toBytes(each))),
    verify: (root, proof) => isYes(call("verify_path", SCALARS.toBytes(root), proof)),
  };
}

/** The leaf and then, going up, each bit of the position followed by the siblings that it places. */
function secretsOf({ leaf, index, siblings }: Path, arity: number): bigint[] {
  const secrets = [leaf];
  const unplaced = [...siblings];
  for (let bit = 0; unplaced.length > 0; bit++) {
    secrets.push((index >> BigInt(bit)) & 1n, ...unplaced.splice(0, 2 ** (bit % Math.log2(arity))));
  }
  return secrets;
}
