import { hexToBytes } from "viem";
import { expect, test } from "vitest";
import { tagOf } from "../batch.ts";
import { poseidon2Node as hash } from "../hashes/poseidon2.ts";
import { listTree } from "./lists.ts";
import { changeOf, depositCommitment, deriveSpendKey, nullifierHashOf, viewKeyOf } from "./note.ts";
import { changePath, depositNote, depositPath } from "./vectors.fixture.ts";
import vectors from "./vectors.json";

const { deposit, withdrawal, changeEntry, emptyList, list } = vectors;
const viewKey = BigInt(vectors.viewKey);

test.each([
  ["the spend key", deriveSpendKey(hexToBytes(vectors.seed), vectors), vectors.spendKey],
  ["the view key", viewKeyOf(hash, BigInt(vectors.spendKey)), vectors.viewKey],
  ["a deposit's commitment", depositCommitment(hash, viewKey, deposit.origin), deposit.commitment],
  ["a deposit's tag", tagOf({ depositor: deposit.origin, amount: BigInt(deposit.amount) }), deposit.tag],
  ["the root with a deposit", depositPath.root, deposit.rootWithOnlyThis],
  ["a deposit's nullifier hash", nullifierHashOf(hash, viewKey, deposit.index), withdrawal.nullifierHash],
  ["the change", changeOf(hash, viewKey, depositNote, BigInt(withdrawal.amount)), withdrawal.change],
  ["the root with the change too", changePath.root, changeEntry.rootWithBoth],
  [
    "the change's nullifier hash",
    nullifierHashOf(hash, viewKey, changeEntry.index),
    changeEntry.nullifierHash,
  ],
  ["the empty list's root", listTree(hash, new Set()).root, emptyList.root],
  ["a list's root", listTree(hash, new Set(list.addresses.toReversed())).root, list.root],
])("%s is that of an independent model", (_, value, expected) => {
  expect(value).toBe(BigInt(expected));
});
