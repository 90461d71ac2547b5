// A withdrawal's proof as a user waits for it, from each kind of pool, and under Tornado Cash's hash.
import { numberToHex, parseEther, zeroAddress } from "viem";
import { LIST_DEPTH, NO_GAP } from "../../protocol/any-amount/lists.ts";
import { changeOf, depositCommitment, nullifierHashOf, viewKeyOf } from "../../protocol/any-amount/note.ts";
import { spendStatement } from "../../protocol/any-amount/statements.ts";
import { tagOf } from "../../protocol/batch.ts";
import type { Circuit } from "../../protocol/circuits.ts";
import { randomElement } from "../../protocol/field.ts";
import { createNote } from "../../protocol/fixed/note.ts";
import { withdrawStatement } from "../../protocol/fixed/statements.ts";
import { hashNote } from "../../protocol/hashes/pedersen.ts";
import type { Statement } from "../../protocol/proof.ts";
import { ERA_DEPTH, type NodeHash, pathRoot, SLOT_DEPTH } from "../../protocol/tree.ts";
import { exportVerificationKey } from "../../prover/groth16.ts";
import { PROOF_SYSTEMS } from "../../prover/proof-systems.ts";
import { groth16Power } from "../../prover/r1cs.ts";
import { type Cell, type CellOf, poolCircuitOf } from "../cell.ts";
import { loadNodeHash } from "../hashes/node-hashes.ts";
import type { Suite } from "../measure.ts";
import type { Plan } from "../plan.ts";
import { loadFiles, type Platform } from "../platform.ts";
import type { Facts } from "../result.ts";

const DEPTH = SLOT_DEPTH + ERA_DEPTH;

/** A new note, at a random place of a tree that is random everywhere else. */
export async function randomWithdrawal({ name }: Cell): Promise<Statement> {
  const hash = await loadNodeHash(name === "tornado" ? "mimc" : "poseidon2");
  return name === "spend" ? randomSpend(hash) : randomFixedWithdrawal(hash);
}

function randomFixedWithdrawal(hash: NodeHash): Statement {
  const note = createNote(0, zeroAddress);
  const { commitment, nullifierHash } = hashNote(note);
  const leafIndex = Math.floor(Math.random() * 2 ** DEPTH);
  const siblings = Array.from({ length: DEPTH }, randomElement);
  const path = { root: pathRoot(hash, commitment, leafIndex, siblings), leafIndex, siblings };
  return withdrawStatement(note, nullifierHash, path, {
    recipient: zeroAddress,
    relayer: zeroAddress,
    fee: 0n,
    refund: 0n,
  });
}

/** It takes a part of a deposit and keeps the change. The list is random too, but for the origin's gap. */
function randomSpend(hash: NodeHash): Statement {
  const spendKey = randomElement();
  const viewKey = viewKeyOf(hash, spendKey);
  const origin = numberToHex(BigInt.asUintN(160, randomElement()), { size: 20 });
  const index = Math.floor(Math.random() * 2 ** (DEPTH - 1));
  const note = {
    index,
    origin,
    held: parseEther("10"),
    nullifierHash: nullifierHashOf(hash, viewKey, index),
  };
  const entry = hash(
    depositCommitment(hash, viewKey, origin),
    tagOf({ depositor: origin, amount: note.held }),
  );
  const siblings = Array.from({ length: DEPTH - 1 }, randomElement);
  const path = { root: pathRoot(hash, entry, index, siblings), siblings };

  const gapSiblings = Array.from({ length: LIST_DEPTH }, randomElement);
  const gap = {
    ...NO_GAP,
    gapSiblings,
    listRoot: pathRoot(hash, hash(NO_GAP.low, NO_GAP.high), 0, gapSiblings),
  };
  const amount = parseEther("1.23");
  const change = changeOf(hash, viewKey, note, amount);
  return spendStatement(spendKey, note, path, { amount, change, gap, context: randomElement() });
}

export async function loadWithdrawCircuit(
  platform: Platform,
  cell: Cell,
): Promise<{ circuit: Circuit; facts: Facts }> {
  const name = poolCircuitOf(cell);
  if (!name) {
    const { files, facts } = await loadFiles(platform, cell, ["wasm", "zkey"]);
    return { circuit: { ...files, verificationKey: await exportVerificationKey(files.zkey) }, facts };
  }
  const { circuit, entry } = await platform.poolCircuit(name);
  const facts = {
    constraints: entry.constraints,
    power: groth16Power({ constraints: entry.constraints, publicSignals: circuit.verificationKey.nPublic }),
    keyBytes: circuit.zkey.length,
    downloadBytes: circuit.zkey.length + circuit.wasm.length,
    circuitSha256: entry.r1csSha256,
    wasmSha256: entry.wasm.sha256,
    keySha256: entry.zkey.sha256,
  };
  return { circuit, facts };
}

export function createSuite(_: Plan, platform: Platform): Suite<CellOf<"withdraw">> {
  return {
    proveIncludesWitness: true,
    async prepare(cell, mark, addFacts) {
      mark("download");
      const { circuit, facts } = await loadWithdrawCircuit(platform, cell);
      addFacts({ ...facts, proofBytes: PROOF_SYSTEMS.groth16.proofBytes });
      let prover: ReturnType<Platform["startProver"]> | undefined;
      return {
        async run(mark) {
          const statement = await randomWithdrawal(cell);
          // The cold run pays for the prover's start too.
          mark("witness");
          prover ??= platform.startProver();
          const { engine } = await prover.prove(
            circuit,
            statement,
            (stage) => stage !== "witness" && mark(stage),
            cell.engine,
          );
          if (engine !== cell.engine) throw new Error("The kernel failed, and the stock prover took over.");
          return true;
        },
        release: () => prover?.stop(),
      };
    },
  };
}
