import { hexToBytes } from "viem";
import { expect, test } from "vitest";
import { parsePhrase } from "../phrase.ts";
import { hideBalance, nonceOf, readBalance, sealAmount, unsealAmount } from "./cipher.ts";
import { accountKey, keyShare, ownerSecret, publicKeyOf } from "./keys.ts";
import { settleInClear } from "./settlement.ts";
import { opened, openTask, owner, place, publicSignals, settled, vectorKeyOf } from "./vectors.fixture.ts";
import vectors from "./vectors.json";

const [secret, key] = [hexToBytes(vectors.secret), BigInt(vectors.key)];

test("the phrase gives the owner's secret, and that the public key and the account's key", () => {
  expect(ownerSecret(parsePhrase(vectors.phrase).seed, place, owner)).toEqual(secret);
  expect(publicKeyOf(secret)).toBe(vectors.publicKey);
  expect(accountKey(secret, vectors.nodes, place, owner)).toBe(key);
});

test.each(vectors.nodes)("node %# and the owner each derive its share", (node) => {
  expect(publicKeyOf(hexToBytes(node.secret))).toBe(node.publicKey);
  expect(keyShare(hexToBytes(node.secret), vectors.publicKey, place, owner)).toBe(BigInt(node.share));
  expect(keyShare(secret, node.publicKey, place, owner)).toBe(BigInt(node.share));
});

test.each([
  ["opened", opened],
  ["settled", settled],
])("the %s state hides its balance, which only the key reads", (name, hidden) => {
  const balance = BigInt(vectors[name].balance);
  expect(hideBalance(key, hidden.nonce, balance)).toEqual(hidden);
  expect(readBalance(key, hidden)).toBe(balance);
  expect(readBalance(key + 1n, hidden)).toBeUndefined();
  expect(readBalance(key, { ...hidden, nonce: hidden.nonce + 1n })).toBeUndefined();
});

test("the transfer's amount is sealed, and unsealed", () => {
  const [salt, amount, sealed] = ["salt", "amount", "sealedAmount"].map((name) =>
    BigInt(vectors.transfer[name]),
  );
  expect(sealAmount(key, salt, amount)).toBe(sealed);
  expect(unsealAmount(key, salt, sealed)).toBe(amount);
});

test("settling the first batch gives its nonce, its state and its public signals", () => {
  const { batchSalt, position, side } = vectors.settled;
  expect(nonceOf(BigInt(batchSalt), position, side)).toBe(settled.nonce);
  const { outcome, statement } = settleInClear(openTask, vectorKeyOf);
  expect(outcome).toMatchObject({ dropped: 0, paid: 1 });
  expect(outcome.states[0]).toEqual([undefined, settled]);
  expect(statement.publicSignals).toEqual(publicSignals);
});
