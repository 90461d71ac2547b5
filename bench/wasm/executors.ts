// The same work on different ways of executing wasm: compiled by the JavaScript engine, or interpreted by wasmi.
import { mod } from "../../protocol/field.ts";
import type { Proof, VerifyingKey } from "../../protocol/proof.ts";
import { decodeElements, encodeElements, uint32s } from "../../prover/binary-file.ts";
import { type Call, checkInteger, instantiate, isYes, type ModuleName, type ReadModule } from "./module.ts";

/**
 * circomlib's MiMCSponge permutation with key 0, applied `times` times in one call into wasm.
 * Under "interpreted-host" the rounds are interpreted, but their field arithmetic is compiled.
 */
export async function loadMimc(
  read: ReadModule,
  executor: "compiled" | "interpreted" | "interpreted-host",
): Promise<(left: bigint, right: bigint, times: number) => [bigint, bigint]> {
  const call = await start(
    read,
    executor === "interpreted-host" ? "mimc-host" : "mimc",
    executor !== "compiled",
  );
  call("load");
  return (left, right, times) => {
    checkInteger("The number of permutations", times, 0, 2 ** 32 - 1);
    const reply = call("run", uint32s(times), encodeElements([mod(left), mod(right)]));
    return decodeElements(reply) as [bigint, bigint];
  };
}

/** Groth16 verification with the contract's checks. What depends on the key alone is computed here, once. */
export async function loadVerifier(
  read: ReadModule,
  executor: "compiled" | "interpreted",
  { alpha, beta, gamma, delta, inputs }: VerifyingKey,
): Promise<(publicSignals: readonly bigint[], proof: Proof) => boolean> {
  const call = await start(read, "verifier", executor !== "compiled");
  // Encoding would wrap a value that no EVM word can hold.
  const accepts = (entry: "load" | "run", words: bigint[]): boolean =>
    words.every((word) => word === BigInt.asUintN(256, word)) && isYes(call(entry, encodeElements(words)));

  if (!accepts("load", [alpha, ...beta, ...gamma, ...delta, ...inputs].flat()))
    throw new RangeError("The verifying key lacks a point, or has one that is not in its group.");
  return (publicSignals, { a, b, c }) => accepts("run", [a, ...b, c, publicSignals].flat());
}

async function start(read: ReadModule, name: ModuleName, interpreted: boolean): Promise<Call> {
  const { call } = await instantiate(await read(interpreted ? "interpreter" : name));
  if (interpreted && !isYes(call("host", await read(name))))
    throw new Error(`The interpreter cannot load ${name}.wasm. Rebuild both with bench/crates/build.sh.`);
  return call;
}
