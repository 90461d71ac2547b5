// A circuit as the witness solver runs it. circom's `--O1` constraints each give one wire from earlier ones. Those of
// `--O2`, which the keys are made for, do not, but their wires are among the others.
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { invert, mod } from "../protocol/field.ts";
import { encodeSections, sectionBytes } from "../prover/binary-file.ts";
import { readHeader, readLabels, readTerms } from "../prover/r1cs.ts";

/** A linear combination of wires. A coefficient may be negative. */
export type Sum = { wire: number; coefficient: bigint }[];

/** `out = a · b + rest`. A linear gate's `a` and `b` are empty. */
type Gate = { out: number; a: Sum; b: Sum; rest: Sum };

export type Program = Wiring & {
  wireCount: number;
  /** A gate reads only earlier gates. One with a product reads only those of earlier levels. */
  levels: { products: Gate[]; linear: Gate[] }[];
};

type Wiring = {
  /** The wires of the main component's signals, by name. An array's come in the order of its indices. */
  signals: Record<string, number[]>;
  /** The wires from 1 up to this one are the circuit's inputs. */
  inputCount: number;
  /** For each wire of the keys' circuit, the wire here that has its value. */
  witness: number[];
};

/** The file is the `--O1` R1CS's header and constraints, and this section with the wiring as JSON. */
const WIRING_SECTION = 3;

/** Makes a program's file from a circuit with no outputs: its R1CS at both levels, and circom's `--O1` symbols. */
export function encodeProgram(plain: Uint8Array, symbols: string, optimised: Uint8Array): Uint8Array {
  const wires = new Map(readLabels(plain).map((label, wire) => [label, wire]));
  const witness = readLabels(optimised).map((label) => wires.get(label) ?? -1);
  const signals: Wiring["signals"] = {};
  for (const [, wire, name] of symbols.matchAll(/^\d+,(-?\d+),\d+,main\.(\w+)(?:\[\d+\])*$/gm)) {
    signals[name as string] ??= [];
    signals[name as string]?.push(Number(wire));
  }
  if (witness.includes(-1))
    throw new RangeError("The optimised circuit has a wire that the plain one lacks.");
  const { publicSignals, privateInputs } = readHeader(plain);
  const wiring: Wiring = { signals, inputCount: publicSignals + privateInputs, witness };
  return encodeSections("solv", [
    [1, sectionBytes(plain, 1)],
    [2, sectionBytes(plain, 2)],
    [WIRING_SECTION, utf8ToBytes(JSON.stringify(wiring))],
  ]);
}

/** Orders the constraints into gates. Throws if a wire follows from none, as a hint's would not. */
export function readProgram(file: Uint8Array): Program {
  const wiring: Wiring = JSON.parse(new TextDecoder().decode(sectionBytes(file, WIRING_SECTION)));
  const { wires: wireCount, constraints: count } = readHeader(file);
  const constraints = Array.from({ length: count }, (): [Sum, Sum, Sum] => [[], [], []]);
  /** The wires of each constraint that are not known yet, and the constraints of each wire. */
  const unknown = constraints.map(() => new Set<number>());
  const users = Array.from({ length: wireCount }, (): number[] => []);
  for (const { matrix, constraint, wire, coefficient } of readTerms(file)) {
    constraints[constraint]?.[matrix]?.push({ wire, coefficient });
    if (wire <= wiring.inputCount) continue;
    unknown[constraint]?.add(wire);
    users[wire]?.push(constraint);
  }

  const levels: Program["levels"] = [];
  const levelOf = new Int32Array(wireCount);
  const isGiven = ({ wire }: Sum[number]): boolean => wire <= wiring.inputCount;
  // The list grows while it is walked.
  const ready = [...unknown.keys()].filter((at) => unknown[at]?.size === 1);
  let solved = wiring.inputCount + 1;
  for (const at of ready) {
    const [out] = unknown[at] as Set<number>;
    const gate = out === undefined ? undefined : gateFor(out, constraints[at] as [Sum, Sum, Sum]);
    if (!gate) continue;
    const read = [...gate.a, ...gate.b, ...gate.rest].filter((term) => !isGiven(term));
    const isProduct = gate.a.length > 0;
    const level = Math.max(0, ...read.map(({ wire }) => levelOf[wire] as number)) + Number(isProduct);
    levelOf[gate.out] = level;
    while (levels.length <= level) levels.push({ products: [], linear: [] });
    levels[level]?.[isProduct ? "products" : "linear"].push(gate);
    solved++;
    for (const user of users[gate.out] as number[])
      if (unknown[user]?.delete(gate.out) && unknown[user].size === 1) ready.push(user);
  }
  if (solved < wireCount) throw new RangeError("The circuit has a wire that no constraint gives.");
  return { ...wiring, wireCount, levels };
}

/** Solves a · b = c for `out`, unless that is a factor. */
function gateFor(out: number, [a, b, c]: [Sum, Sum, Sum]): Gate | undefined {
  const own = c.find(({ wire }) => wire === out);
  if (!own || [...a, ...b].some(({ wire }) => wire === out)) return undefined;
  const divisor = signed(own.coefficient);
  const inverse = divisor * divisor === 1n ? divisor : invert(own.coefficient);
  const scale = (sum: Sum, factor: bigint): Sum =>
    sum.map(({ wire, coefficient }) => ({ wire, coefficient: signed(coefficient * factor) }));
  const others = c.filter((term) => term !== own);
  return { out, a: scale(a, inverse), b: scale(b, 1n), rest: scale(others, -inverse) };
}

/** The value or its difference from the prime, whichever is shorter. Most coefficients are then tiny, and cheap. */
function signed(value: bigint): bigint {
  const [positive, negative] = [mod(value), mod(-value)];
  return positive <= negative ? positive : -negative;
}
