// The built `settle` circuit, and its settlement by three parties beside that in the clear.
import { expect } from "vitest";
import { settleInClear } from "../protocol/accounts/settlement.ts";
import { keyOf, shareOf } from "../protocol/accounts/task.fixture.ts";
import { readWires } from "../prover/witness.fixture.ts";
import { calculateWitness } from "../prover/witness.ts";
import { circuitFiles } from "../tools/build/circuits.ts";
import { readCircuit, readSolver } from "../tools/keys-folder.ts";
import { reveal, together } from "./parties.fixture.ts";
import { readProgram } from "./program.ts";
import { solveTogether } from "./settle.ts";

export const circuit = await readCircuit(circuitFiles("settle"), "settle");
export const program = readProgram(await readSolver(circuitFiles("settle"), "settle"));

export const keySharesOf = (task, { index }, share = shareOf) =>
  new Map([...task.accounts.keys()].map((owner) => [owner, share(owner, index)]));

/** Solves a task on shares, and fails unless each party's outcome and every wire are those in the clear. */
export async function solveAndCompare(task, keys = { keyOf, shareOf }) {
  const { results, views } = await together((party) =>
    solveTogether(party, program, task, keySharesOf(task, party, keys.shareOf)),
  );
  const { outcome, statement } = settleInClear(task, keys.keyOf);
  const [alpha, beta] = statement.publicSignals;
  for (const { witness: _, ...result } of results) expect(result).toEqual({ outcome, alpha, beta });

  const witnesses = results.map(({ witness }) => witness);
  const [wires, expected] = [
    reveal(witnesses),
    readWires(await calculateWitness(circuit.wasm, statement.signals)),
  ];
  expect(wires.length).toBe(expected.length);
  expect(
    wires.findIndex((value, at) => value !== expected[at]),
    "the first wire that differs",
  ).toBe(-1);
  return { outcome, wires, witnesses, views };
}
