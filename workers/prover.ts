import { expose } from "comlink";
import { prove, verify, warmUp } from "../prover/groth16.ts";
import { release } from "../prover/kernel/job.js";

/** Each call brings its own copy of the key. */
const proveAndFree: typeof prove = (circuit, ...rest) =>
  prove(circuit, ...rest).finally(() => release(circuit.zkey));

const prover = { warmUp, prove: proveAndFree, verify };

export type ProverWorker = typeof prover;

expose(prover);
