import { hkdfSync } from "node:crypto";
import { x25519 } from "@noble/curves/ed25519.js";
import { bytesToHex, concat, hexToBytes, numberToHex } from "viem";
import { expect, test } from "vitest";
import { channelKey, keyShare, nodeSecret, ownerSecret, publicKeyOf, replyCipherKey } from "./keys.ts";
import { addressOf } from "./task.fixture.ts";
import { owner, place } from "./vectors.fixture.ts";

const [one, two] = [1, 2].map((number) => nodeSecret(numberToHex(number, { size: 32 })));
const elsewhere = [
  { ...place, chainId: 1 },
  { ...place, contract: addressOf(1) },
];

test.each([
  ["an owner's secret", (where, who) => bytesToHex(ownerSecret(one, where, who))],
  ["a share under the same public key", (where, who) => keyShare(one, publicKeyOf(two), where, who)],
  ["a reply's key", (where, who) => bytesToHex(replyCipherKey(one, publicKeyOf(two), where, who))],
])("%s is another for another chain, contract or address", (_, derive) => {
  const derived = [
    ...[place, ...elsewhere].map((where) => derive(where, owner)),
    derive(place, addressOf(2)),
  ];
  expect(new Set(derived).size).toBe(4);
});

test("both ends of a channel derive the key that Node's HKDF gives", () => {
  const agreed = x25519.getSharedSecret(one, x25519.getPublicKey(two));
  const info = hexToBytes(concat([numberToHex(place.chainId, { size: 8 }), place.contract]));
  const expected = new Uint8Array(hkdfSync("sha256", agreed, "slotpool.channel", info, 32));
  expect(channelKey(one, publicKeyOf(two), place)).toEqual(expected);
  expect(channelKey(two, publicKeyOf(one), place)).toEqual(expected);
});

test.each([
  ["0", "00".repeat(32)],
  ["1", "01".padEnd(64, "0")],
  ["of order 8", "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800"],
])("the public key %s, whose share anyone would know, gives none", (_, digits) => {
  expect(() => keyShare(one, `0x${digits}`, place, owner)).toThrow("invalid");
});
