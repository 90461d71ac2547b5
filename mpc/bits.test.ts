import fc from "fast-check";
import { expect, test } from "vitest";
import { FIELD, WORDS } from "./arithmetic.ts";
import { addWords, anyBit, bitOf, decompose, inject } from "./bits.ts";
import { ALL_ONES, computed, dealt, elements, reveal, sharesAt, together, words } from "./parties.fixture.ts";

const word = dealt(WORDS, words);
const holds = (each, check) =>
  fc.assert(fc.asyncProperty(fc.array(each, { maxLength: 30, size: "max" }), check), {
    seed: 1,
    numRuns: 15,
  });

test("an element decomposes into its own bits, however its parts wrap around the prime", () =>
  holds(dealt(FIELD, elements), async (secrets) => {
    const results = await computed(WORDS, (party) => decompose(party, sharesAt(party, secrets)));
    expect(results).toEqual(secrets.map(({ value }) => value));
  }));

test("words add up modulo 2^256, however far a carry runs", () =>
  holds(fc.tuple(word, word), async (pairs) => {
    const results = await computed(WORDS, (party) =>
      addWords(
        party,
        pairs.map((pair) => sharesAt(party, pair)),
      ),
    );
    expect(results).toEqual(pairs.map(([a, b]) => (a.value + b.value) & ALL_ONES));
  }));

test("any one of a word's 256 bits is noticed, and the answer's parts show nothing else", async () => {
  const values = [0n, ALL_ONES, ...Array.from({ length: 256 }, (_, bit) => 1n << BigInt(bit))];
  const [secrets] = fc.sample(fc.tuple(...values.map((value) => dealt(WORDS, fc.constant(value), words))), {
    seed: 1,
    numRuns: 1,
  });
  const { results } = await together((party) => anyBit(party, sharesAt(party, secrets)));
  expect(reveal(results, WORDS)).toEqual(values.map((value) => (value === 0n ? 0n : 1n)));
  expect(new Set(results.flat(2))).toEqual(new Set([0n, 1n]));
});

test("a word's bit has parts of one bit, and becomes the same element", () =>
  holds(fc.tuple(word, fc.nat(255)), async (picks) => {
    const bitsAt = ({ index }) => picks.map(([{ shares }, position]) => bitOf(shares[index], position));
    const expected = picks.map(([{ value }, position]) => (value >> BigInt(position)) & 1n);
    const { results } = await together(bitsAt);
    expect(results.flat(2).filter((part) => part > 1n)).toEqual([]);
    expect(reveal(results, WORDS)).toEqual(expected);
    expect(await computed(FIELD, (party) => inject(party, bitsAt(party)))).toEqual(expected);
  }));
