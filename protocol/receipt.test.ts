import { getAddress } from "viem";
import { expect, test } from "vitest";
import { MAX_RECEIPT_BYTES, parseReceipt, ReceiptError, receiptContext, writeReceipt } from "./receipt.ts";

const [low, high] = ["ab", "cd"].map((byte) => `0x${byte.repeat(20)}`);
const proof = {
  a: [1n, 2n],
  b: [
    [3n, 4n],
    [5n, 6n],
  ],
  c: [7n, 8n],
};
const fixed = {
  slotpoolReceipt: 1,
  chainId: 1,
  pool: low,
  nullifierHash: 9n,
  addressee: "Zoë <b>",
  claim: { kind: "deposit", index: 0 },
  proof,
};
const anyAmount = { ...fixed, root: 10n, claim: { kind: "origin", address: high } };
const listing = (...addresses) => ({ ...anyAmount, claim: { kind: "not-listed", addresses } });
const edited = (change) => JSON.stringify({ ...JSON.parse(writeReceipt(anyAmount)), ...change });

test.each([fixed, anyAmount, listing(low, high)])(
  "a receipt of the kind $claim.kind reads back, also as Windows saves it",
  (receipt) => {
    expect(parseReceipt(`\ufeff${writeReceipt(receipt).replaceAll("\n", "\r\n")}`)).toEqual(receipt);
  },
);

test("an origin with a checksum is the same origin", () => {
  const claim = { kind: "origin", address: getAddress(high) };
  expect(parseReceipt(edited({ claim, addressee: 'a":"b\\' }))).toEqual({
    ...anyAmount,
    addressee: 'a":"b\\',
  });
});

test.each([
  ["is cut off", writeReceipt(anyAmount).slice(0, -9), "it is not JSON"],
  ["is huge", " ".repeat(MAX_RECEIPT_BYTES + 1), "too large"],
  ["is of a newer version", edited({ slotpoolReceipt: 2 }), "newer version"],
  ["has a root that is no number", edited({ root: "root" }), "root"],
  [
    "has an origin that is no address",
    edited({ claim: { kind: "origin", address: "0xab" } }),
    "claim.address",
  ],
  ["lists an address twice", edited({ claim: listing(low, low).claim }), "each address once"],
  ["brings its own list root", edited({ listRoot: "1" }), "does not cover"],
  ["adds to its claim", edited({ claim: { ...anyAmount.claim, name: "A bank" } }), "does not cover"],
  ["names a field twice", edited({}).replace("{", '{"addressee":"The court",'), "does not cover"],
  ["has an addressee that reads backwards", edited({ addressee: "\u202eeoZ" }), "one line of plain text"],
])("a receipt that %s is refused", (_, text, message) => {
  expect(() => parseReceipt(text)).toThrow(ReceiptError);
  expect(() => parseReceipt(text)).toThrow(message);
});

test("no two chains, pools, addressees or claims share a context", () => {
  const receipts = [
    ...[fixed, anyAmount, listing(), listing(high), listing(low, high)],
    ...[
      { chainId: 2 },
      { pool: high },
      { addressee: "Zoe" },
      { claim: { kind: "origin", address: low } },
    ].map((change) => ({ ...anyAmount, ...change })),
  ];
  expect(new Set(receipts.map(receiptContext)).size).toBe(receipts.length);
});
