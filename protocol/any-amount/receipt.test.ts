import { encodeAbiParameters, keccak256, parseAbiParameters } from "viem";
import { expect, test } from "vitest";
import { FIELD_PRIME } from "../field.ts";
import { poseidon2Node as hash } from "../hashes/poseidon2.ts";
import { ReceiptError } from "../receipt.ts";
import { listTree } from "./lists.ts";
import { address, firstBatch, stateOf } from "./model.fixture.ts";
import { amountEvidence, receiptClaim } from "./receipt.ts";
import { spendStatement } from "./statements.ts";
import { depositNote, depositPath } from "./vectors.fixture.ts";
import vectors from "./vectors.json";

const { origin, held, nullifierHash } = depositNote;
const amount = BigInt(vectors.withdrawal.amount);
const ALONE_ROOT = 5n;

const deposited = (index, depositor) => ({
  kind: "Deposited",
  commitment: 1n,
  depositor,
  amount: held,
  index,
});

/** The vectors' withdrawal. Four deposits could have paid it: another is too small, three were refused and one came later. */
const state = stateOf([
  ...firstBatch([
    [2, amount],
    [2, held],
    [3, held],
    [3, amount - 1n],
  ]),
  ...[16, 17, 18, 19].map((index) => deposited(index, origin)),
  { kind: "Sealed", batch: 1, count: 4 },
  { kind: "Committed", batch: 1, accepted: 0b1000, root: depositPath.root },
  { kind: "Withdrawn", nullifierHash, amount, change: BigInt(vectors.withdrawal.change), index: 32 },
  { kind: "Sealed", batch: 2, count: 1 },
  { kind: "CommittedLate", batch: 2, accepted: 1, isAlone: true, root: ALONE_ROOT },
  deposited(48, origin),
  { kind: "Sealed", batch: 3, count: 1 },
  { kind: "Committed", batch: 3, accepted: 1, root: 6n },
]);

const base = {
  chainId: vectors.chainId,
  pool: vectors.pool,
  nullifierHash,
  addressee: "Zoë",
  root: depositPath.root,
};
const from = (address) => ({ ...base, claim: { kind: "origin", address } });
const notFrom = (...addresses) => ({ ...base, claim: { kind: "not-listed", addresses } });

const statementOf = (claim) => spendStatement(BigInt(vectors.spendKey), depositNote, depositPath, claim);
const signalsOf = (receipt) => amountEvidence(state, hash, receipt).signals;

test.each([
  ["its origin", from(origin), 1],
  ["a list that its origin is not on", notFrom(address(2)), 2],
  ["an empty list", notFrom(), 4],
])("a receipt that names %s is checked with the signals that it is proved with", (_, receipt, candidates) => {
  const { evidence, signals } = amountEvidence(state, hash, receipt);
  expect(signals).toEqual(statementOf(receiptClaim(state, hash, receipt, origin)).publicSignals);
  expect(evidence).toMatchObject({ root: base.root, payout: { amount }, leaves: 4, candidates });
});

test("an exit's proof passes under any list, so the list and the exit come from the claim alone", () => {
  const [, , , listRoot, , exitTo] = signalsOf({ ...notFrom(origin), listRoot: 1n, exitTo: origin });
  expect([listRoot, exitTo]).toEqual([listTree(hash, new Set([origin])).root, 0n]);
});

test("a receipt's context is that of its chain, pool, addressee and claim", () => {
  const hashOf = (types, values) => keccak256(encodeAbiParameters(parseAbiParameters(types), values));
  const claimHash = hashOf("string, address", ["origin", origin]);
  const values = ["slotpool.receipt", BigInt(base.chainId), base.pool, "Zoë", claimHash];
  expect(signalsOf(from(origin)).at(-1)).toBe(
    BigInt(hashOf("string, uint256, address, string, bytes32", values)) % FIELD_PRIME,
  );
});

test("a root that the pool knows for late change alone is one that it had", () => {
  expect(signalsOf({ ...from(origin), root: ALONE_ROOT })[0]).toBe(ALONE_ROOT);
});

test.each([
  ["a root of its own making", { root: 7n }, "Its proof is for a tree that the pool never had."],
  ["no root", { root: undefined }, "Its proof is for a tree that the pool never had."],
  ["no withdrawal", { nullifierHash: 7n }, "The pool has paid no withdrawal with this nullifier hash."],
  [
    "a fixed pool's claim",
    { claim: { kind: "deposit", index: 19 } },
    "An any-amount pool has no receipts of this kind.",
  ],
])("a receipt with %s is refused", (_, change, message) => {
  expect(() => signalsOf({ ...from(origin), ...change })).toThrow(new ReceiptError(message));
});

test("no receipt is made for a list that holds the origin", () => {
  expect(() => receiptClaim(state, hash, notFrom(address(2), origin), origin)).toThrow(
    "not true of the note",
  );
});
