import { bech32m } from "@scure/base";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { address } from "./any-amount/model.fixture.ts";
import { FIELD_PRIME } from "./field.ts";
import { encodeNote } from "./fixed/note.ts";
import {
  encodeAccountKey,
  encodeRequest,
  encodeViewKey,
  readAccountKeys,
  readRequest,
  readViewKeys,
  SharingError,
  sharedKindOf,
} from "./sharing.ts";

const place = { chainId: 0x0102, pool: `0x${"ab".repeat(20)}` };
const key = { ...place, viewKey: 0x0304n };
const request = { ...place, payer: `0x${"cd".repeat(20)}`, commitment: 0x0304n };
const accountKey = { ...place, owner: `0x${"cd".repeat(20)}`, key: 0x0304n };

const account = fc.bigInt(0n, 2n ** 160n - 1n).map(address);
const element = fc.bigInt(0n, FIELD_PRIME - 1n);
const wrap = (text, between) => text.match(/.{1,40}/g).join(between);

describe.each([
  {
    name: "view key",
    ...{ kind: "viewKey", prefix: "slotview", length: 113, value: key, body: "" },
    ...{ encode: encodeViewKey, read: (text) => readViewKeys(text)[0], fields: { viewKey: element } },
  },
  {
    name: "payment request",
    ...{ kind: "request", prefix: "slotpay", length: 144, value: request, body: "cd".repeat(20) },
    ...{ encode: encodeRequest, read: readRequest, fields: { payer: account, commitment: element } },
  },
  {
    name: "account key",
    ...{ kind: "accountKey", prefix: "slotkey", length: 144, value: accountKey, body: "cd".repeat(20) },
    ...{
      encode: encodeAccountKey,
      read: (text) => readAccountKeys(text)[0],
      fields: { owner: account, key: element },
    },
  },
])("the $name", ({ name, kind, prefix, length, value, body, encode, read, fields }) => {
  const text = encode(value);
  const { bytes } = bech32m.decodeToBytes(text, false);
  const withBytes = (changed) => bech32m.encode(prefix, bech32m.toWords(changed), false);

  test("is its version, chain, pool and contents, in big-endian", () => {
    expect(text.startsWith(`${prefix}1`)).toBe(true);
    expect(Buffer.from(bytes).toString("hex")).toBe(
      `010000000000000102${"ab".repeat(20)}${body}${"0304".padStart(64, "0")}`,
    );
  });

  test("has one length, and reads back", () => {
    fc.assert(
      fc.property(fc.record({ chainId: fc.maxSafeNat(), pool: account, ...fields }), (value) => {
        expect(encode(value)).toHaveLength(length);
        expect(read(encode(value))).toEqual(value);
      }),
      { seed: 1 },
    );
  });

  test.each([
    ["in capitals, as a QR code holds it", text.toUpperCase()],
    ["as a Windows file", `\ufeff${text}\r\n`],
    ["in a message", `Hi Zoë, here it is: “${text}”. Thanks, Al`],
    ["in a link with tracking added", `https://pool.example/?utm_source=mail#/pay/${text}?amount=12.50`],
    [
      "in a link that a mail filter wrapped",
      `https://safe.example/?url=${encodeURIComponent(`https://a.example/#/${text}`)}&x=1`,
    ],
    ["twice, as a link and its label", `[${text}](https://pool.example/#${text})`],
    ["wrapped and quoted in a reply", `> ${wrap(text, "\r\n> ")}`],
    ["with hyphens and invisible breaks from a PDF", wrap(text, "-\u00ad\u200b\n")],
    ["in full-width letters", text.replace(/./g, (each) => String.fromCharCode(each.charCodeAt(0) + 0xfee0))],
  ])("is read %s", (_, pasted) => {
    expect(read(pasted)).toEqual(value);
    expect(sharedKindOf(pasted)).toBe(kind);
  });

  test("with any character wrong, lost or doubled is refused, by a message that does not quote it", () => {
    const message = `This ${name} is cut off or mistyped (its checksum does not match). Copy it again.`;
    for (let at = prefix.length + 2; at < text.length - 1; at++) {
      const [before, each, after] = [text.slice(0, at), text[at], text.slice(at + 1)];
      for (const damaged of [
        before,
        before + after,
        before + (each === "x" ? "y" : "x") + after,
        `${before}x${each}${after}`,
      ]) {
        expect(() => read(damaged)).toThrow(new SharingError(message));
        expect(sharedKindOf(damaged)).toBe(kind);
      }
    }
  });

  test.each([
    ["nothing", "", `There is no ${name} here. One starts with "${prefix}1" and has ${length} characters.`],
    [
      "a huge text",
      text + " ".repeat(100_000),
      `too long to be ${kind === "accountKey" ? "an" : "a"} ${name}`,
    ],
    ["a newer version", withBytes(bytes.with(0, 2)), "made by a newer version"],
    ["a number outside the field", withBytes(bytes.with(-32, 0xff)), "not made by Slotpool"],
    ["a shorter text with a true checksum", withBytes(bytes.slice(0, -1)), "cut off or mistyped"],
  ])("is not read from %s", (_, pasted, message) => {
    expect(() => read(pasted)).toThrow(message);
  });
});

test("a view key, a request and a note are never taken for one another", () => {
  const note = encodeNote({ ...place, nullifier: 1n, secret: 2n });
  expect(sharedKindOf(note)).toBeUndefined();
  expect(() => readViewKeys(`${note} ${encodeRequest(request)}`)).toThrow("There is no view key here");
  expect(() => readRequest(`${note} ${encodeViewKey(key)}`)).toThrow("There is no payment request here");
});

test("an account key is taken for nothing else, and a text may hold several", () => {
  const keys = [accountKey, { ...accountKey, pool: address(1) }];
  const text = keys.map(encodeAccountKey).join("\n");
  expect(readAccountKeys(text)).toEqual(keys);
  expect(() => readViewKeys(text)).toThrow("There is no view key here");
  expect(() => readRequest(text)).toThrow("There is no payment request here");
  expect(() => readAccountKeys(`${encodeViewKey(key)} ${encodeRequest(request)}`)).toThrow(
    "There is no account key here",
  );
});

test("a text may hold the view keys of several pools, but one damaged key refuses it whole", () => {
  const other = { ...key, pool: address(1) };
  const text = `ETH: ${encodeViewKey(key)}\nTUSD: ${encodeViewKey(other)}\nETH again: ${encodeViewKey(key)}`;
  expect(readViewKeys(text)).toEqual([key, other]);
  expect(() => readViewKeys(text.slice(0, -1))).toThrow("cut off");
});

test("of two different requests, neither is chosen", () => {
  const both = [request, { ...request, commitment: 1n }].map(encodeRequest).join("\n");
  expect(() => readRequest(both)).toThrow("several payment requests");
});
