// The prover's side of RealProofs.t.sol. With no argument it prints the two keys, and with an ABI-encoded
// request the proofs of some notes' way through a pool. The answers are ABI-encoded too.
import { decodeAbiParameters, encodeAbiParameters, type Hex, isHex, parseAbiParameters } from "viem";
import { BATCH_SIZE } from "../../protocol/batch.ts";
import { createNote } from "../../protocol/fixed/note.ts";
import { hashNote } from "../../protocol/hashes/pedersen.ts";
import { EMPTY_LEAF } from "../../protocol/tree.ts";
import { stopThreads } from "../../prover/engines.ts";
import { createPoolProver, type Withdrawal } from "../../tools/pool-prover.ts";

const KEYS = parseAbiParameters([
  "Key withdrawKey, Key slotKey",
  "struct Key { uint[2] alpha; uint[2][2] beta; uint[2][2] gamma; uint[2][2] delta; uint[2][] inputs; }",
]);
const REQUEST = parseAbiParameters(
  "uint32 chainId, address pool, address sequencer, uint32 batch, uint8 first, uint8 count, address recipient, address relayer, uint fee",
);
const PROOFS = parseAbiParameters([
  "uint[] commitments, Proof slotProof, Withdrawal[] withdrawals",
  "struct Proof { uint[2] a; uint[2][2] b; uint[2] c; }",
  "struct Withdrawal { Proof proof; uint root; uint nullifierHash; address recipient; uint fee; uint refund; }",
]);

const prover = await createPoolProver();
const request = process.argv[2];
console.log(
  isHex(request)
    ? await proveNotes(request)
    : encodeAbiParameters(KEYS, [prover.withdrawKey, prover.slotKey]),
);
await stopThreads();

/** Makes notes, proves a slot whose only leaves they are, from position `first` on, and proves their withdrawals. */
async function proveNotes(encoded: Hex): Promise<Hex> {
  const [chainId, pool, sequencer, batch, first, count, recipient, relayer, fee] = decodeAbiParameters(
    REQUEST,
    encoded,
  );
  const notes = Array.from({ length: count }, () => createNote(chainId, pool));
  const commitments = notes.map((note) => hashNote(note).commitment);
  const leaves = Array.from({ length: BATCH_SIZE }, (_, at) => commitments[at - first] ?? EMPTY_LEAF);

  const { proof } = await prover.proveSlot({ chainId, pool, sequencer, batch, leaves });
  const terms = { recipient, relayer, fee, refund: 0n };
  const withdrawals: Withdrawal[] = [];
  for (const note of notes) withdrawals.push(await prover.proveWithdrawal(note, { batch, leaves }, terms));
  return encodeAbiParameters(PROOFS, [commitments, proof, withdrawals]);
}
