import { PAPER } from "../../bench/paper.ts";
import type { Plan } from "../../bench/plan.ts";
import type { ChoiceName } from "./choices.ts";

export type Tab = {
  suite: Plan["suite"];
  title: string;
  question: string;
  about: string;
  /** What the standard run does, and what a custom run may change. */
  standard?: string;
  choices: ChoiceName[];
  /** What a row is, and what its proving time covers. */
  subject: string;
  proving: string;
  paperConditions?: string;
  /** The work that asked the question first. */
  source: string;
};

const SOURCE = `${PAPER.authors}, “${PAPER.title}”`;

export const TABS: [Tab, ...Tab[]] = [
  {
    suite: "hashes",
    title: "Hashes",
    question: "Which hash proves fastest on this device?",
    about:
      "A private payment proves a path of hashes, so the hash decides how long you wait. Here your browser proves the root of a small Merkle tree under each of five hashes, and checks every proof.",
    standard: "All five hashes under Groth16, on a tree of three hashes.",
    choices: ["hashes", "systems", "depths", "opt", "engines", "stages", "runs"],
    subject: "Hash",
    proving: "Proving leaves out the witness.",
    paperConditions: PAPER.conditions.hashes,
    source: SOURCE,
  },
  {
    suite: "withdraw",
    title: "Withdraw",
    question: "How much faster is a withdrawal than with Tornado Cash's circuit?",
    about:
      "Two circuits prove the same statement about a tree of 25 levels: Slotpool's on Poseidon2, and the Tornado shape on MiMC. The any-amount spend also proves its change, and that its origin is not on a list. All run in the worker that proves real withdrawals, on made-up notes.",
    standard: "Three withdraw circuits under Groth16.",
    choices: ["circuits", "engines", "runs"],
    subject: "Circuit",
    proving: "Proving includes the witness, as a user waits for both.",
    paperConditions: PAPER.conditions.withdraw,
    source: SOURCE,
  },
  {
    suite: "paths",
    title: "Trees",
    question: "Which tree should a pool use?",
    about:
      "A withdrawal proves that its note is one leaf of a large tree. Here your browser proves such a path among a billion leaves, under each hash, and with Poseidon in trees of two, four and eight branches. A custom run also proves those three under Plonk and Bulletproofs.",
    standard: "Every tree under Groth16, the largest ones for one level.",
    choices: ["paths", "pathSystems", "whole", "engines", "runs"],
    subject: "Tree",
    proving:
      "Proving includes the witness. Where one level is proved, the whole path's time is computed as 30 times that, which overstates it. Bulletproofs works in another field, and so proves another instance of Poseidon.",
    paperConditions: PAPER.conditions.paths,
    source: "the Poseidon paper of Grassi et al.",
  },
  {
    suite: "systems",
    title: "Proof systems",
    question: "Which proof system fits a private payment?",
    about:
      "Your browser proves that it knows a MiMC preimage with a SNARK (Groth16, in snarkjs), a STARK (winterfell) and Bulletproofs, and checks every proof. Each works in its own field, so these are three instances of MiMC.",
    standard: "All three systems, at 63 and 255 rounds, with their set-up.",
    choices: ["provers", "rounds", "runs"],
    subject: "System",
    proving: "Proving includes the witness. Groth16 uses every core, and the other two use one.",
    paperConditions: PAPER.conditions.systems,
    source: "a published benchmark of a SNARK, a STARK and Bulletproofs on MiMC (Preprints.org, 202407.0397)",
  },
  {
    suite: "engines",
    title: "On chain",
    question: "What would these cost on a chain that ran wasm?",
    about:
      "A pool's contract hashes and verifies proofs. Here your browser does both as compiled wasm, as wasm inside an interpreter, and on an EVM, whose gas sets the time that the others must beat.",
    standard: "A MiMC permutation and a Groth16 verification with five inputs, on each engine.",
    choices: ["executors", "runs"],
    subject: "Engine",
    proving: "Each is the time of one operation, without loading its code. Gas is for execution alone.",
    paperConditions: PAPER.conditions.engines,
    source: "an article on MiMC and Groth16 in wasm, for Ethereum 2.0",
  },
  {
    suite: "circuit",
    title: "Your circuit",
    question: "How fast does your own circuit prove?",
    about:
      "Give a circom circuit's witness program, its Groth16, Plonk or Fflonk key from snarkjs, and an input. Your browser proves it with stock snarkjs and with Slotpool's kernel, and checks every proof. The files stay on this device, and the result holds nothing of the input.",
    choices: ["engines", "runs"],
    subject: "Engine",
    proving: "Proving includes the witness, and every run takes the same input.",
    source: SOURCE,
  },
];

export function tabOf(suite: Plan["suite"]): Tab {
  return TABS.find((tab) => tab.suite === suite) ?? TABS[0];
}
