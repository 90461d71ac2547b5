import { expose } from "comlink";
import { prove, verify, warmUp } from "../prover/groth16.ts";

/** Each call brings its own copy of the key. It is freed at once where the engine can, or many would wait to be collected. */
const proveAndFree: typeof prove = (circuit, ...rest) =>
  prove(circuit, ...rest).finally(() =>
    (circuit.zkey.buffer as { transfer?(length: number): void }).transfer?.(0),
  );

const prover = { warmUp, prove: proveAndFree, verify };

export type ProverWorker = typeof prover;

expose(prover);
