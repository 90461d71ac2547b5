// The checks of a user's `.zkey`. The provers trust a key's counts, so these hold each count against the file.
import { FIELD_PRIME } from "../../protocol/field.ts";
import { ELEMENT_BYTES, readElement, readSection } from "../../prover/binary-file.ts";
import { G1_BYTES, G2_BYTES, PRIMES_BYTES, TERM_BYTES } from "../../prover/proving-key.ts";
import type { SystemName } from "../cell.ts";
import { DeclinedFileError, type GivenFile, readBytes } from "./files.ts";

export type KeyHeader = {
  system: SystemName;
  /** How many values a witness has. */
  wires: number;
  publicSignals: number;
  /** The FFT domain has `2^power` points. */
  power: number;
  /** Under Groth16, the entries of the matrices A and B. */
  terms?: number;
  /** Under Plonk and Fflonk. */
  gates?: number;
};

type Section = { start: number; length: number };

/** snarkjs's numbers for the systems. */
const SYSTEM_IDS: Record<number, SystemName> = { 1: "groth16", 2: "plonk", 10: "fflonk" };
const MAX_SECTIONS = 64;
const TERMS_SECTION = 4;
const BLS12_381_COORDINATE_BYTES = 48;
/** After the primes: the counts, some field elements, and the verifier's points. */
const HEADER_BYTES: Record<SystemName, number> = {
  groth16: PRIMES_BYTES + 12 + 3 * G1_BYTES + 3 * G2_BYTES,
  plonk: PRIMES_BYTES + 20 + 2 * ELEMENT_BYTES + 8 * G1_BYTES + G2_BYTES,
  fflonk: PRIMES_BYTES + 20 + 6 * ELEMENT_BYTES + G1_BYTES + G2_BYTES,
};

const damaged = (file: GivenFile, how: string): Error => new DeclinedFileError(file, `is damaged: ${how}.`);

/** Reads only the table of sections and the header, so a key of any size is quick. Throws unless they agree. */
export async function readKeyHeader(file: GivenFile): Promise<KeyHeader> {
  const sections = await readSections(file);
  async function opening(id: number, bytes: number): Promise<DataView> {
    const section = sections.get(id);
    if (!section || section.length < bytes) throw damaged(file, `section ${id} is missing or too short`);
    return readView(file, section.start, bytes);
  }

  const system = SYSTEM_IDS[(await opening(1, 4)).getUint32(0, true)];
  if (!system) throw new DeclinedFileError(file, "is not a key for Groth16, Plonk or Fflonk.");
  const header = await opening(2, HEADER_BYTES[system]);
  const coordinateBytes = header.getUint32(0, true);
  if (
    coordinateBytes !== ELEMENT_BYTES ||
    readElement(header, PRIMES_BYTES - ELEMENT_BYTES) !== FIELD_PRIME
  ) {
    const curve = coordinateBytes === BLS12_381_COORDINATE_BYTES ? "the curve BLS12-381" : "another curve";
    throw new DeclinedFileError(file, `is a key on ${curve}. The benchmark takes only BN254 (bn128).`);
  }

  const count = (index: number): number => header.getUint32(PRIMES_BYTES + 4 * index, true);
  const [variables, publicSignals, points] = [count(0), count(1), count(2)];
  const power = Math.log2(points);
  const additions = system === "groth16" ? 0 : count(3);
  const key: KeyHeader = { system, wires: variables - additions, publicSignals, power };
  if (system === "groth16") key.terms = (await opening(TERMS_SECTION, 4)).getUint32(0, true);
  else key.gates = count(4);
  if (!Number.isInteger(power) || publicSignals >= key.wires || (key.gates ?? 0) > points)
    throw damaged(file, "the counts in its header are impossible");

  const lengths = system === "groth16" ? groth16Lengths(key) : plonkLengths(key, additions);
  for (const [at, length] of lengths.entries()) {
    if (sections.get(3 + at)?.length !== length)
      throw damaged(file, `section ${3 + at} does not fit the counts in its header`);
  }
  return key;
}

/** The lengths of the sections from the third on: the public wires' points, the terms, then A, B twice, C and H. */
function groth16Lengths({ wires, publicSignals, power, terms = 0 }: KeyHeader): number[] {
  return [
    (publicSignals + 1) * G1_BYTES,
    4 + terms * TERM_BYTES,
    wires * G1_BYTES,
    wires * G1_BYTES,
    wires * G2_BYTES,
    (wires - publicSignals - 1) * G1_BYTES,
    2 ** power * G1_BYTES,
  ];
}

/** Likewise under Plonk and Fflonk: the additions, the gates' three wires, and the five selectors. */
function plonkLengths({ gates = 0, power }: KeyHeader, additions: number): number[] {
  // A polynomial is its coefficients, and four times as many evaluations.
  const polynomial = 5 * 2 ** power * ELEMENT_BYTES;
  return [additions * (8 + 2 * ELEMENT_BYTES), ...Array(3).fill(4 * gates), ...Array(5).fill(polynomial)];
}

async function readSections(file: GivenFile): Promise<Map<number, Section>> {
  const sections = new Map<number, Section>();
  const count = (await readView(file, 0, 12)).getUint32(8, true);
  if (count > MAX_SECTIONS) throw damaged(file, "it claims more sections than a key has");
  for (let at = 12; sections.size < count; ) {
    const entry = await readView(file, at, 12);
    const [id, length] = [entry.getUint32(0, true), Number(entry.getBigUint64(4, true))];
    if (sections.has(id)) throw damaged(file, `it has section ${id} twice`);
    sections.set(id, { start: at + 12, length });
    at += 12 + length;
    checkReaches(file, at);
  }
  return sections;
}

async function readView(file: GivenFile, start: number, length: number): Promise<DataView> {
  checkReaches(file, start + length);
  return new DataView((await readBytes(file, start, start + length)).buffer);
}

function checkReaches(file: GivenFile, end: number): void {
  if (end > file.size) throw new DeclinedFileError(file, "is cut off. Copy or download the whole key again.");
}

/** The constraints of a Groth16 key's circuit. Throws if a term lies outside the matrices. */
export function countConstraints(file: GivenFile, zkey: Uint8Array, key: KeyHeader): number {
  const terms = readSection(zkey, TERMS_SECTION);
  const points = 2 ** key.power;
  let lastRow = 0;
  for (let at = 4; at < terms.byteLength; at += TERM_BYTES) {
    const row = terms.getUint32(at + 4, true);
    if (terms.getUint32(at, true) > 1 || row >= points || terms.getUint32(at + 8, true) >= key.wires)
      throw damaged(file, "a term names a constraint or a wire that the key does not have");
    lastRow = Math.max(lastRow, row);
  }
  // After the constraints, a key has a row for the constant wire and one for each public signal.
  if (lastRow < key.publicSignals) throw damaged(file, "it lacks the rows of its public signals");
  return lastRow - key.publicSignals;
}
