import { wtns } from "snarkjs";
import { bytesToBigInt, numberToBytes } from "viem";
import { decodeElements } from "./binary-file.ts";
import { withSnarkjsCurve } from "./engines.ts";

// A .wtns file's headers, then one value for each wire: the constant one, the outputs, the public inputs, the rest.
const HEADER_BYTES = 76;
const WIRE_BYTES = 32;

export function readWire(witness: Uint8Array, wire: number): bigint {
  const start = HEADER_BYTES + wire * WIRE_BYTES;
  return bytesToBigInt(witness.slice(start, start + WIRE_BYTES).reverse());
}

/** A witness that the calculator would never produce, as a dishonest prover may. */
export function withWire(witness: Uint8Array, wire: number, value: bigint): Uint8Array {
  const changed = witness.slice();
  changed.set(numberToBytes(value, { size: WIRE_BYTES }).reverse(), HEADER_BYTES + wire * WIRE_BYTES);
  return changed;
}

export async function satisfies(r1cs: Uint8Array, witness: Uint8Array): Promise<boolean> {
  // snarkjs needs a logger to report a failure.
  return withSnarkjsCurve("stock", () => wtns.check(r1cs, witness, { info() {}, warn() {} }));
}

export function readWires(witness: Uint8Array): bigint[] {
  return decodeElements(witness.subarray(HEADER_BYTES));
}
