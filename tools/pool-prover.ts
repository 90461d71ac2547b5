// Real proofs for the gas figures and the contract tests, from the development keys and the clients' own code.
import type { Address } from "viem";
import type { AmountNote } from "../protocol/any-amount/note.ts";
import { entryPath, type SpendClaim, spendStatement } from "../protocol/any-amount/statements.ts";
import { BATCH_SIZE } from "../protocol/batch.ts";
import type { Payment } from "../protocol/context.ts";
import type { Note } from "../protocol/fixed/note.ts";
import { withdrawStatement } from "../protocol/fixed/statements.ts";
import { hashNote } from "../protocol/hashes/pedersen.ts";
import { poseidon2Node } from "../protocol/hashes/poseidon2.ts";
import type { Proof, VerifyingKey } from "../protocol/proof.ts";
import { toVerifyingKey } from "../protocol/proof.ts";
import { slotStatement } from "../protocol/slot-statement.ts";
import { emptyEra, eraRoot, leafSiblings, setSlots, slotRoot } from "../protocol/tree.ts";
import { prove } from "../prover/groth16.ts";
import { buildCircuits, circuitFiles, POOL_CIRCUITS } from "./build/circuits.ts";
import { readCircuit } from "./keys-folder.ts";

type Slot = { chainId: number; pool: Address; sequencer: Address; batch: number; leaves: bigint[] };
export type Withdrawal = Omit<Payment, "relayer"> & { proof: Proof; root: bigint; nullifierHash: bigint };

/** Proves for one pool, and keeps the tree that its slots add up to. */
export type PoolProver = {
  withdrawKey: VerifyingKey;
  spendKey: VerifyingKey;
  slotKey: VerifyingKey;
  proveSlot: (slot: Slot) => Promise<{ newRoot: bigint; proof: Proof }>;
  /** `slot` is the one that holds the note. */
  proveWithdrawal: (
    note: Note,
    slot: Pick<Slot, "batch" | "leaves">,
    payment: Payment,
  ) => Promise<Withdrawal>;
  /** `key` is the note's spend key, and `leaves` are those of its slot. */
  proveSpend: (
    key: bigint,
    note: AmountNote,
    leaves: bigint[],
    claim: SpendClaim,
  ) => Promise<{ root: bigint; proof: Proof }>;
};

export async function createPoolProver(): Promise<PoolProver> {
  await buildCircuits(POOL_CIRCUITS);
  const withdraw = await readCircuit(circuitFiles("withdraw"), "withdraw");
  const spend = await readCircuit(circuitFiles("spend"), "spend");
  const slot = await readCircuit(circuitFiles("slot"), "slot");
  const era = emptyEra();

  return {
    withdrawKey: toVerifyingKey(withdraw.verificationKey),
    spendKey: toVerifyingKey(spend.verificationKey),
    slotKey: toVerifyingKey(slot.verificationKey),

    async proveSlot(inserted) {
      const { proof } = await prove(slot, slotStatement(poseidon2Node, era, inserted));
      setSlots(poseidon2Node, era, new Map([[inserted.batch, slotRoot(poseidon2Node, inserted.leaves)]]));
      return { newRoot: eraRoot(era), proof };
    },

    async proveWithdrawal(note, { batch, leaves }, payment) {
      const { commitment, nullifierHash } = hashNote(note);
      const leafIndex = batch * BATCH_SIZE + leaves.indexOf(commitment);
      const root = eraRoot(era);
      const path = { root, leafIndex, siblings: leafSiblings(poseidon2Node, era, leaves, leafIndex) };
      const { proof } = await prove(withdraw, withdrawStatement(note, nullifierHash, path, payment));
      return {
        proof,
        root,
        nullifierHash,
        recipient: payment.recipient,
        fee: payment.fee,
        refund: payment.refund,
      };
    },

    async proveSpend(key, note, leaves, claim) {
      const path = entryPath(poseidon2Node, era, leaves, note.index);
      const { proof } = await prove(spend, spendStatement(key, note, path, claim));
      return { root: path.root, proof };
    },
  };
}
