// The checks of a user's witness program. They run its code, so they belong where a run can be cancelled.
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { FIELD_PRIME } from "../../protocol/field.ts";
import { calculateWitness, WitnessError } from "../../prover/witness.ts";
import { DeclinedFileError, type GivenFile, type OwnFiles } from "./files.ts";
import { type Input, quoteSignal } from "./input.ts";
import type { KeyHeader } from "./key.ts";

const EXPORTS = [
  "getFieldNumLen32",
  "getRawPrime",
  "readSharedRWMemory",
  "getWitnessSize",
  "getInputSize",
  "getInputSignalSize",
] as const;

/** What a program from circom 2 tells of itself. */
type Program = Record<(typeof EXPORTS)[number], (...values: number[]) => number>;

const PRIME_WORDS = 8;
const FNV = { offset: 0xcbf29ce484222325n, prime: 0x100000001b3n };

/** Throws unless the program is circom's, has the key's wires, and computes a witness from the input. */
export async function checkProgram(
  files: OwnFiles,
  wasm: Uint8Array<ArrayBuffer>,
  key: KeyHeader,
  input: Input,
): Promise<void> {
  const program = await startProgram(files.wasm, wasm);
  if (primeOf(program) !== FIELD_PRIME) {
    throw new DeclinedFileError(
      files.wasm,
      "was compiled for another curve's field. The benchmark takes only BN254 (bn128).",
    );
  }
  const wires = program.getWitnessSize();
  if (wires !== key.wires) {
    throw new DeclinedFileError(
      files.wasm,
      `and the key do not belong together: the program computes ${wires} wires, and the key is for ${key.wires}.`,
    );
  }
  checkSignals(files.input, program, input);

  await calculateWitness(wasm, input).catch((error: unknown) => {
    if (!(error instanceof WitnessError)) throw error;
    const said = error.cause instanceof Error ? error.cause.message : "";
    const place = /template \w+ line: \d+/.exec(said)?.[0].replace(" line:", ", line");
    throw said.includes("Assert Failed")
      ? new DeclinedFileError(
          files.input,
          `fails a constraint of the circuit${place ? `, in ${place}` : ""}.`,
        )
      : new DeclinedFileError(files.wasm, `stopped on this input (${said.split("\n", 1).join().trim()}).`);
  });
}

async function startProgram(file: GivenFile, wasm: Uint8Array<ArrayBuffer>): Promise<Program> {
  const module = await WebAssembly.compile(wasm).catch((cause: unknown) => {
    throw new DeclinedFileError(file, "is cut off or damaged: it is not valid WebAssembly.", { cause });
  });
  const exported = WebAssembly.Module.exports(module).map(({ name }) => name);
  if (!EXPORTS.every((name) => exported.includes(name))) {
    throw new DeclinedFileError(
      file,
      exported.includes("getNVars") || exported.includes("getWitnessSize")
        ? "was made by an early version of circom. Compile the circuit with a current one."
        : "is WebAssembly, but not a witness program from circom.",
    );
  }
  const runtime = Object.fromEntries(WebAssembly.Module.imports(module).map(({ name }) => [name, () => {}]));
  const { exports } = await WebAssembly.instantiate(module, { runtime }).catch((cause: unknown) => {
    const reason =
      cause instanceof RangeError
        ? "asks for more memory than this device gives it."
        : "does not start as a witness program from circom does.";
    throw new DeclinedFileError(file, reason, { cause });
  });
  return exports as Program;
}

function primeOf(program: Program): bigint | undefined {
  if (program.getFieldNumLen32() !== PRIME_WORDS) return undefined;
  program.getRawPrime();
  let prime = 0n;
  for (let at = PRIME_WORDS - 1; at >= 0; at--)
    prime = (prime << 32n) | BigInt(program.readSharedRWMemory(at) >>> 0);
  return prime;
}

/** A program keeps only the hashes of its signals' names, so a signal that is missing cannot be named. */
function checkSignals(file: GivenFile, program: Program, input: Input): void {
  let given = 0;
  for (const [name, { length }] of Object.entries(input)) {
    const size = Math.max(0, program.getInputSignalSize(...hashName(name)));
    if (size !== length) {
      throw new DeclinedFileError(
        file,
        size === 0
          ? `has a signal ${quoteSignal(name)}, which is not an input of the circuit.`
          : `gives the signal ${quoteSignal(name)} the wrong number of values: ${length}, where the circuit takes ${size}.`,
      );
    }
    given += length;
  }
  const wanted = program.getInputSize();
  if (given < wanted)
    throw new DeclinedFileError(
      file,
      `lacks a signal: it gives ${given} of the circuit's ${wanted} input values.`,
    );
}

/** The two halves of a name's 64-bit FNV-1a hash. */
function hashName(name: string): [high: number, low: number] {
  let hash = FNV.offset;
  for (const byte of utf8ToBytes(name)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * FNV.prime);
  return [Number(hash >> 32n), Number(BigInt.asUintN(32, hash))];
}
