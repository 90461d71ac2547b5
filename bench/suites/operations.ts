// The two operations of the `engines` suite, on each executor: circomlib's MiMC permutation, and a Groth16 verification.

import { createEVM } from "@ethereumjs/evm";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { buildMimcSponge, mimcSpongecontract } from "circomlibjs";
import { decodeAbiParameters, encodeFunctionData, type Hex, hexToBytes, parseAbi } from "viem";
import { FIELD_PRIME } from "../../protocol/field.ts";
import { type Proof, toVerifyingKey, type VerificationKeyJson } from "../../protocol/proof.ts";
import type { Executor } from "../cell.ts";
import { loadMimc, loadVerifier } from "../wasm/executors.ts";
import type { ReadModule } from "../wasm/module.ts";

type Pair = [bigint, bigint];

/** `code` identifies what ran. `apply` runs the permutation `times` over. */
type Permutation = {
  code: Uint8Array;
  apply(pair: Pair, times: number): Promise<{ pair: Pair; gas?: number }>;
};

const ROUNDS = 220;
const MIMC_ABI = parseAbi([
  "function MiMCSponge(uint256 left, uint256 right, uint256 key) returns (uint256, uint256)",
]);

let sponge: ReturnType<typeof buildMimcSponge> | undefined;

function loadSponge(): ReturnType<typeof buildMimcSponge> {
  sponge ??= buildMimcSponge();
  return sponge;
}

/** The permutation's result by circomlibjs, against which each executor is checked. */
export async function expectedPair(pair: Pair, times: number): Promise<Pair> {
  const mimc = await loadSponge();
  let [left, right] = pair;
  for (let done = 0; done < times; done++) {
    const { xL, xR } = mimc.hash(left, right, 0n);
    [left, right] = [mimc.F.toObject(xL), mimc.F.toObject(xR)];
  }
  return [left, right];
}

export async function loadPermutation(read: ReadModule, executor: Executor): Promise<Permutation> {
  if (executor === "javascript") return inBigInts();
  if (executor === "evm") return onEvm();
  const permute = await loadMimc(read, executor);
  return {
    code: await read(executor === "interpreted-host" ? "mimc-host" : "mimc"),
    apply: async (pair, times) => ({ pair: permute(...pair, times) }),
  };
}

async function inBigInts(): Promise<Permutation> {
  const { F, cts } = await loadSponge();
  const constants = cts.map((constant) => F.toObject(constant));
  return {
    code: utf8ToBytes(constants.join()),
    async apply([left, right], times) {
      for (let done = 0; done < times; done++) {
        for (const constant of constants) {
          const base = left + constant;
          const square = (base * base) % FIELD_PRIME;
          [left, right] = [(right + ((square * square) % FIELD_PRIME) * base) % FIELD_PRIME, left];
        }
        // The last round does not swap.
        [left, right] = [right, left];
      }
      return { pair: [left, right] };
    },
  };
}

/** The contract that circomlibjs assembles, as Tornado Cash deploys it. */
async function onEvm(): Promise<Permutation> {
  const code = hexToBytes(mimcSpongecontract.createCode("mimcsponge", ROUNDS));
  const call = await deployOnEvm(code);
  return {
    code,
    async apply(pair, times) {
      let last: Awaited<ReturnType<Permutation["apply"]>> = { pair };
      for (let done = 0; done < times; done++) {
        const { output, gas } = await call(encodeFunctionData({ abi: MIMC_ABI, args: [...last.pair, 0n] }));
        last = { pair: [...decodeAbiParameters(MIMC_ABI[0].outputs, output)], gas };
      }
      return last;
    },
  };
}

type Verification = (
  publicSignals: readonly bigint[],
  proof: Proof,
) => Promise<{ holds: boolean; gas?: number }>;

const VERIFIER_ABI = parseAbi([
  "function verifyProof(uint256[2], uint256[2][2], uint256[2], uint256[5]) returns (bool)",
]);

/** A Groth16 verification of five public signals. `bytecode` creates the Solidity verifier that snarkjs exports for the key. */
export async function loadVerification(
  read: ReadModule,
  executor: "compiled" | "interpreted" | "evm",
  key: VerificationKeyJson,
  bytecode: Uint8Array,
): Promise<Verification> {
  if (executor !== "evm") {
    const verify = await loadVerifier(read, executor, toVerifyingKey(key));
    return async (publicSignals, proof) => ({ holds: verify(publicSignals, proof) });
  }
  const call = await deployOnEvm(bytecode);
  return async (publicSignals, { a, b, c }) => {
    const { output, gas } = await call(
      encodeFunctionData({ abi: VERIFIER_ABI, args: [a, b, c, publicSignals as never] }),
    );
    return { holds: output.at(-1) === 1, gas };
  };
}

/** Gives what the call returned, and its execution gas: without a transaction's 21,000 and its calldata. */
type EvmContract = (data: Hex) => Promise<{ output: Uint8Array; gas: number }>;

/** Deploys a contract on an EVM of its own, in this thread. */
async function deployOnEvm(creationCode: Uint8Array): Promise<EvmContract> {
  const gasLimit = 10_000_000n;
  const evm = await createEVM();
  const { createdAddress: to } = await evm.runCall({ data: creationCode, gasLimit });
  // A transaction finds the precompiles warm, and a bare call would pay for the first use of each.
  for (const address of evm.precompiles.keys()) evm.journal.addAlwaysWarmAddress(address);
  return async (data) => {
    const { execResult } = await evm.runCall({ to, data: hexToBytes(data), gasLimit });
    if (execResult.exceptionError) throw new Error(`The EVM stopped: ${execResult.exceptionError.error}.`);
    return { output: execResult.returnValue, gas: Number(execResult.executionGasUsed) };
  };
}
