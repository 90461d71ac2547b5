import { ELEMENT_BYTES, readElement, readSection } from "./binary-file.ts";

/** Wire 0 is the constant 1, and the public signals and then the private inputs follow it. */
export type R1csHeader = { wires: number; publicSignals: number; privateInputs: number; constraints: number };

/** An entry of matrix A (0), B (1) or C (2). */
export type Term = { matrix: number; constraint: number; wire: number; coefficient: bigint };

export function readHeader(r1cs: Uint8Array): R1csHeader {
  const header = readSection(r1cs, 1);
  const field = (offset: number): number => header.getUint32(4 + ELEMENT_BYTES + offset, true);
  return {
    wires: field(0),
    publicSignals: field(4) + field(8),
    privateInputs: field(12),
    constraints: field(24),
  };
}

export function* readTerms(r1cs: Uint8Array): Generator<Term> {
  const body = readSection(r1cs, 2);
  for (let at = 0, sum = 0; at < body.byteLength; sum++) {
    const count = body.getUint32(at, true);
    at += 4;
    for (let term = 0; term < count; term++, at += 4 + ELEMENT_BYTES) {
      const [wire, coefficient] = [body.getUint32(at, true), readElement(body, at + 4)];
      yield { matrix: sum % 3, constraint: Math.floor(sum / 3), wire, coefficient };
    }
  }
}

/** For each wire, the number of the signal that it holds. A circuit's signals are the same at every level of optimisation. */
export function readLabels(r1cs: Uint8Array): number[] {
  const labels = readSection(r1cs, 3);
  return Array.from({ length: labels.byteLength / 8 }, (_, wire) => labels.getUint32(8 * wire, true));
}

/** The power of two of the smallest Groth16 domain: snarkjs adds a row per public signal, and one for the constant. */
export function groth16Power({
  constraints,
  publicSignals,
}: Pick<R1csHeader, "constraints" | "publicSignals">): number {
  return Math.ceil(Math.log2(constraints + publicSignals + 1));
}
