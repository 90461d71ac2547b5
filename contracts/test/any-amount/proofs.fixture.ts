// The prover's side of RealProofs.t.sol, whose `Story` it prints. The request and the answer are ABI-encoded.
import {
  type Address,
  decodeAbiParameters,
  encodeAbiParameters,
  type Hex,
  parseAbiParameters,
  zeroAddress,
} from "viem";
import { type Gap, gapOf, listTree, NO_GAP } from "../../../protocol/any-amount/lists.ts";
import {
  type AmountNote,
  changeOf,
  depositCommitment,
  deriveSpendKey,
  nullifierHashOf,
  viewKeyOf,
} from "../../../protocol/any-amount/note.ts";
import type { SpendClaim } from "../../../protocol/any-amount/statements.ts";
import { AMOUNT_BATCH_SIZE, type Entry, leavesOf, pack } from "../../../protocol/batch.ts";
import { type Payment, withdrawContext } from "../../../protocol/context.ts";
import { poseidon2Node as hash } from "../../../protocol/hashes/poseidon2.ts";
import { stopThreads } from "../../../prover/engines.ts";
import { createPoolProver, type PoolProver } from "../../../tools/pool-prover.ts";

const REQUEST = parseAbiParameters(
  "uint32 chainId, address pool, address sequencer, address caller, address origin, address thief, address recipient, address relayer, uint held, uint amount, uint fee",
);
const STORY = parseAbiParameters([
  "Story story",
  "struct Story { Key spendKey; Key slotKey; uint viewKey; uint[2] commitments; uint listRoot; Slot commit; Slot alone; Slot late; Spend[2] parts; Spend spendOfChange; Spend exit; }",
  "struct Key { uint[2] alpha; uint[2][2] beta; uint[2][2] gamma; uint[2][2] delta; uint[2][] inputs; }",
  "struct Slot { uint newRoot; Proof proof; }",
  "struct Spend { Proof proof; uint root; uint nullifierHash; uint change; uint listRoot; uint seat; uint amount; address recipient; uint fee; uint refund; bool isExit; }",
  "struct Proof { uint[2] a; uint[2][2] b; uint[2] c; }",
]);

const [chainId, pool, sequencer, caller, origin, thief, recipient, relayer, held, amount, fee] =
  decodeAbiParameters(REQUEST, process.argv[2] as Hex);
const place = { chainId, pool };
const spendKey = deriveSpendKey(new Uint8Array(64), place);
const viewKey = viewKeyOf(hash, spendKey);

// Each keeps a tree. That of the second gets only the slot that is committed alone.
const [prover, aloneProver] = [await createPoolProver(), await createPoolProver()];

// Batch 0. Its first entry is refused, so any entry may stand for it.
const deposits = [noteAt(1, origin, held), noteAt(2, thief, held)] as const;
const commitments = [
  depositCommitment(hash, viewKey, origin),
  depositCommitment(hash, viewKey, thief),
] as const;
const first = { commitment: commitments[0], depositor: origin, amount: held };
const second = { commitment: commitments[1], depositor: thief, amount: held };
const depositLeaves = leavesOf({ entries: pack([first, first, second]), accepted: 0b110 });
const commit = await prover.proveSlot({ ...place, sequencer, batch: 0, leaves: depositLeaves });
const parts = [
  await provePart(prover, deposits[0], depositLeaves, []),
  await provePart(prover, deposits[1], depositLeaves, []),
] as const;

// Batch 1, with the change of both.
const changeEntries = parts.map(
  ({ change }): Entry => ({ commitment: change, depositor: zeroAddress, amount: 0n }),
);
const changeLeaves = leavesOf({ entries: pack(changeEntries), accepted: 0b11 });
const ownChange = noteAt(AMOUNT_BATCH_SIZE, origin, held - amount, deposits[0]);
const thiefsChange = noteAt(AMOUNT_BATCH_SIZE + 1, thief, held - amount, deposits[1]);
const changeSlot = { ...place, sequencer: caller, batch: 1, leaves: changeLeaves };
const [alone, late] = [await aloneProver.proveSlot(changeSlot), await prover.proveSlot(changeSlot)];
const spendOfChange = await provePart(aloneProver, ownChange, changeLeaves, [thief]);
const exit = await proveSpend(
  prover,
  thiefsChange,
  changeLeaves,
  { amount: thiefsChange.held, change: 0n, gap: NO_GAP, exitTo: thief },
  { recipient: thief, relayer, fee: 0n, refund: 0n },
);

const story = {
  spendKey: prover.spendKey,
  slotKey: prover.slotKey,
  listRoot: spendOfChange.listRoot,
  ...{ viewKey, commitments, commit, alone, late, parts, spendOfChange, exit },
};
console.log(encodeAbiParameters(STORY, [story]));
await stopThreads();

function noteAt(index: number, origin: Address, held: bigint, parent?: AmountNote): AmountNote {
  return { index, origin, held, parent, nullifierHash: nullifierHashOf(hash, viewKey, index) };
}

/** A private withdrawal of `amount`, with change. `leaves` are those of the note's slot. */
function provePart(by: PoolProver, note: AmountNote, leaves: bigint[], listed: Address[]) {
  const gap = gapOf(listTree(hash, new Set(listed)), note.origin) as Gap;
  const change = changeOf(hash, viewKey, note, amount);
  return proveSpend(by, note, leaves, { amount, change, gap }, { recipient, relayer, fee, refund: 0n });
}

async function proveSpend(
  by: PoolProver,
  note: AmountNote,
  leaves: bigint[],
  claim: Omit<SpendClaim, "context">,
  payment: Payment,
) {
  const proved = await by.proveSpend(spendKey, note, leaves, {
    ...claim,
    context: withdrawContext(place, payment),
  });
  return { ...note, ...proved, ...claim, ...claim.gap, ...payment, seat: 0n, isExit: "exitTo" in claim };
}
