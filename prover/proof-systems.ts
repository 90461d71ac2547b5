// snarkjs's three proof systems behind one interface, with each stage apart.
import { type AnyProof, fflonk, groth16, type Logger, type MemoryFile, plonk, zKey } from "snarkjs";
import { createPtau } from "./development/ptau.ts";
import { type Engine, withKernel, withSnarkjsCurve } from "./engines.ts";
import { proveOnKernel } from "./kernel-prover.ts";
import { groth16Power, readHeader } from "./r1cs.ts";

export type SystemName = "groth16" | "plonk" | "fflonk";
export type { AnyProof };

export type CircuitSize = { constraints: number; gates?: number; power: number };

export type ProofSystem = {
  /** As calldata. */
  proofBytes: number;
  measure(r1cs: Uint8Array): Promise<CircuitSize>;
  /** For Groth16 this is the first key, which anyone can forge proofs for until it has had a contribution. */
  setUp(r1cs: Uint8Array, ptau: Uint8Array): Promise<Uint8Array>;
  verificationKey(zkey: Uint8Array): Promise<object>;
  prove(zkey: Uint8Array, witness: Uint8Array, engine?: Engine): Promise<AnyProof>;
  verify(verificationKey: object, proof: AnyProof): Promise<boolean>;
  /** The Solidity verifier's source. */
  solidity(zkey: Uint8Array, template: string): Promise<string>;
  /** The arguments of a call to it, as words in hex. */
  callWords(proof: AnyProof): Promise<string[]>;
};

type Backend = Pick<typeof plonk, "setup" | "prove" | "verify"> & {
  callData(proof: AnyProof): Promise<string>;
};

// Plonk and Fflonk log a bad proof whether or not they have a logger.
const SILENT: Logger = { debug() {}, info() {}, warn() {}, error() {} };
const SMALLEST_PLONK_POWER = 3;

function system(
  name: SystemName,
  words: number,
  measure: ProofSystem["measure"],
  backend: Backend,
): ProofSystem {
  return {
    proofBytes: 32 * words,
    measure,
    async setUp(r1cs, ptau) {
      const zkey: MemoryFile = { type: "mem" };
      if ((await withSnarkjsCurve("stock", () => backend.setup(r1cs, ptau, zkey))) === -1) {
        throw new RangeError(
          "These powers of tau are too few for the circuit, unprepared, or on another curve.",
        );
      }
      return zkey.data as Uint8Array;
    },
    verificationKey: (zkey) => withSnarkjsCurve("stock", () => zKey.exportVerificationKey(zkey)),
    prove: (zkey, witness, engine = "stock") =>
      name === "groth16" && engine === "fast"
        ? withKernel((kernel) => proveOnKernel(kernel, zkey, witness))
        : withSnarkjsCurve(engine, () => backend.prove(zkey, witness)),
    verify: (key, { proof, publicSignals }) =>
      withSnarkjsCurve("stock", () => backend.verify(key, publicSignals, proof, SILENT)),
    solidity: (zkey, template) =>
      withSnarkjsCurve("stock", () => zKey.exportSolidityVerifier(zkey, { [name]: template })),
    callWords: async (proof) =>
      (await withSnarkjsCurve("plain", () => backend.callData(proof))).match(/(?<=0x)[0-9a-f]{64}/g) ?? [],
  };
}

async function measureGroth16(r1cs: Uint8Array): Promise<CircuitSize> {
  const header = readHeader(r1cs);
  return { constraints: header.constraints, power: groth16Power(header) };
}

/** snarkjs tells the number of gates only to a set-up's logger, just before it finds the powers too few. */
function measureGates(extraRows: number): ProofSystem["measure"] {
  return async (r1cs) => {
    let gates = Number.NaN;
    const info = (message: string): void => {
      gates = Number(/^Plonk constraints: (\d+)/.exec(message)?.[1] ?? gates);
    };
    const ptau = await createPtau(1, "plonk");
    await withSnarkjsCurve("stock", () => plonk.setup(r1cs, ptau, { type: "mem" }, { ...SILENT, info }));
    const power = Math.max(SMALLEST_PLONK_POWER, Math.ceil(Math.log2(gates + extraRows)));
    return { constraints: readHeader(r1cs).constraints, gates, power };
  };
}

export const PROOF_SYSTEMS: Record<SystemName, ProofSystem> = {
  groth16: system("groth16", 8, measureGroth16, {
    ...groth16,
    setup: zKey.newZKey,
    callData: ({ proof, publicSignals }) => groth16.exportSolidityCallData(proof, publicSignals),
  }),
  plonk: system("plonk", 24, measureGates(0), {
    ...plonk,
    callData: ({ proof, publicSignals }) => plonk.exportSolidityCallData(proof, publicSignals),
  }),
  fflonk: system("fflonk", 24, measureGates(2), {
    ...fflonk,
    callData: ({ proof, publicSignals }) => fflonk.exportSolidityCallData(publicSignals, proof),
  }),
};
