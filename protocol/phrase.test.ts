import { expect, test } from "vitest";
import { createPhrase, deriveNote, parsePhrase } from "./phrase.ts";

const WORDS = "legal winner thank year wave sausage worth useful legal winner thank yellow".split(" ");
const numbered = WORDS.map((word, at) => `${at + 1}. ${word}`);

// From Python's hashlib and hmac.
test.each([
  [
    1,
    0,
    0x71a0af74b1e6b53e086d508e36c20180a4060f63ff8c1a6a8e4c7f5db196c4n,
    0x12a8fed89edce4700afb9c28ef3b5ca3660694add9db2f28663b59aa0aa481n,
  ],
  [
    1,
    1,
    0x73b7dbeb5273701c8f3389b22a1aff71c95a7d2a5f4ac9ad36f232c982bbe4n,
    0x14a78ae7b01151000c3d7216314802ee6796a943e5874c1cb3c4a855261552n,
  ],
  [
    31337,
    256,
    0xd5aafab89458c2bbd70562718142d68d608a26e1d805b975d09f12c8eee5d6n,
    0xe9a9ee156030c71c66562a2554dbbb9a64ace6919e68c22a1e5845b53a5076n,
  ],
])(
  "on chain %i, version 1's note %i of the first BIP-39 vector is the documented one",
  (chainId, counter, nullifier, secret) => {
    const { seed } = parsePhrase(`${"abandon ".repeat(11)}about`);
    const place = { chainId, pool: `0x${"11".repeat(20)}` };
    expect(deriveNote(seed, place, counter)).toEqual({ ...place, nullifier, secret });
  },
);

test.each([
  [
    1,
    0,
    0x32b60b9a870efb1f80e59480d1a03976718ba0b9f8a575454bb9a9ca42a568n,
    0x8693fad82b2ee96c428bd46fff2d596ee6588911aafe4ef3d9bb3fd18e66fn,
  ],
  [
    31337,
    256,
    0x760524a6843da8a91911113e8373a647605c4dcc6405325936a68a4a1e7569n,
    0xfe33e029177e846bae097532d42e72879dd60b8f5b1d5cdd7be627680ee778n,
  ],
])("on chain %i, a depositor's note %i is the documented one", (chainId, counter, nullifier, secret) => {
  const { seed } = parsePhrase(`${"abandon ".repeat(11)}about`);
  const place = { chainId, pool: `0x${"11".repeat(20)}` };
  expect(deriveNote(seed, { ...place, depositor: `0x${"22".repeat(20)}` }, counter)).toEqual({
    ...place,
    nullifier,
    secret,
  });
});

test.each([
  ["in capitals, with commas", WORDS.join(", ").toUpperCase()],
  ["numbered, on lines", numbered.join("\r\n")],
  ["numbered on one line", WORDS.map((word, at) => `${at + 1})${word}`).join(" ")],
  ["numbered in part", `1. ${WORDS.slice(0, 6).join(" ")}\n2. ${WORDS.slice(6).join(" ")}`],
  [
    "in two columns",
    numbered
      .slice(0, 6)
      .map((left, at) => `${left}\t${numbered[at + 6]}`)
      .join("\n"),
  ],
  ["under a title", `My Slotpool words\nMade 2026\n\n${numbered.join("\n")}`],
  ["under a date", `Backup 5 May\n${numbered.join("\n")}`],
  [
    "between dates that could be words",
    `Backup 12 April, 1 March\n${numbered.join("\n")}\nChecked 13 August`,
  ],
  ["cut to four letters", WORDS.map((word) => word.slice(0, 4)).join(" ")],
  ["numbered with no spaces", WORDS.map((word, at) => `${at + 1}${word}`).join("")],
  [
    "numbered with ordinals",
    WORDS.map((word, at) => `${at + 1}${["st", "nd", "rd"][at] ?? "th"} ${word}`).join(", "),
  ],
  ["with invisible characters", WORDS.join("\u00a0").replace("saus", "saus\u00ad\u200b")],
])("a phrase %s is the same phrase", (_, text) => {
  expect(parsePhrase(text).words).toEqual(WORDS);
});

test.each([
  [WORDS.with(4, "waev"), "Word 5 is not in the list"],
  [WORDS.with(0, "x").with(11, "y"), "Words 1 and 12 are not in the list"],
  [WORDS.with(4, "wait"), "checksum does not match"],
  [WORDS.slice(1), "this has 11"],
  [[...WORDS, ...WORDS], "looks like a wallet's phrase"],
  [[...WORDS, ...WORDS].map((word, at) => `${at + 1}. ${word}`), "looks like a wallet's phrase"],
  [[...numbered, ...numbered], "this has 24"],
  [WORDS.with(5, "sau"), "Word 6 is not in the list"],
  [["slotpool1qqq"], "a single note"],
  [Array(5000).fill("legal"), "too long"],
])("a wrong phrase is refused with its cause, and none of its words (%#)", (words, message) => {
  expect(() => parsePhrase(words.join(" "))).toThrow(message);
  expect(() => parsePhrase(words.join(" "))).not.toThrow(/legal|winner|waev/);
});

test("each new phrase is another", () => {
  expect(createPhrase().seed).not.toEqual(createPhrase().seed);
});
