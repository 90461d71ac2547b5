// The child process that proves slots, so that the sequencer's API keeps answering meanwhile.
import type { Circuit } from "../../protocol/circuits.ts";
import type { Proof, Statement } from "../../protocol/proof.ts";
import { prove } from "../../prover/groth16.ts";
import { serveParent } from "../child.ts";

async function proveSlot({ circuit, statement }: { circuit: Circuit; statement: Statement }): Promise<Proof> {
  return (await prove(circuit, statement)).proof;
}

export type ProverChild = typeof proveSlot;

await serveParent(proveSlot);
