import { shake256 } from "@noble/hashes/sha3.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FIELD_PRIME, mod } from "../protocol/field.ts";
import { decodeElements, encodeElements } from "../prover/binary-file.ts";
import { FIELD, multiply, WORDS } from "./arithmetic.ts";
import { localChannels } from "./channels.fixture.ts";
import {
  bodiesOf,
  computed,
  dealt,
  elements,
  INDEXES,
  sharesAt,
  together,
  words,
} from "./parties.fixture.ts";
import {
  add,
  constant,
  MESSAGE_KINDS,
  open,
  PeerError,
  pass,
  randomShare,
  reshare,
  startParty,
  subtract,
} from "./party.ts";
import { counted } from "./traffic.ts";

const SEEDED = { seed: 1, numRuns: 40 };

describe.each([
  ["field elements", FIELD, elements, (a, b) => [a + b, a - b, a * b].map(mod)],
  ["words", WORDS, words, (a, b) => [a ^ b, a ^ b, a & b]],
])("of %s", (_, ring, values, inClear) => {
  const secret = dealt(ring, values);
  const holds = (check) => fc.assert(fc.asyncProperty(fc.array(secret), check), SEEDED);
  const valuesOf = (secrets) => secrets.map(({ value }) => value);

  test.each([
    ["passing", pass],
    ["resharing", reshare],
  ])("%s three parts shares their sum", (_, share) =>
    holds(async (secrets) => {
      const run = (party) =>
        share(
          party,
          ring,
          secrets.map(({ parts }) => parts[party.index]),
        );
      expect(await computed(ring, run)).toEqual(valuesOf(secrets));
    }),
  );

  test("opening shows each party the secrets", () =>
    holds(async (secrets) => {
      const { results } = await together((party) => open(party, ring, sharesAt(party, secrets)));
      expect(results).toEqual(INDEXES.map(() => valuesOf(secrets)));
    }));

  test("sums, differences, products and constants are those in the clear", () =>
    fc.assert(
      fc.asyncProperty(secret, secret, async (a, b) => {
        const results = await computed(ring, async (party) => {
          const [x, y] = sharesAt(party, [a, b]);
          const products = await multiply(party, ring, [
            [x, y],
            [x, constant(party, ring, b.value)],
          ]);
          return [add(ring, x, y), subtract(ring, x, y), ...products];
        });
        const [sum, difference, product] = inClear(a.value, b.value);
        expect(results).toEqual([sum, difference, product, product]);
      }),
      SEEDED,
    ));

  test("random secrets never repeat, past a stream's block or between computations", async () => {
    const draw = () =>
      computed(ring, (party) => Array.from({ length: 1100 }, () => randomShare(party, ring)));
    expect(new Set([...(await draw()), ...(await draw())]).size).toBe(2200);
  });

  test.each(INDEXES)(
    "all that party %i gets from resharing changes with the one stream that it lacks",
    async (viewer) => {
      async function received(secretSeed) {
        const streamOf = (index) => {
          const hash = shake256
            .create()
            .update(Uint8Array.of(index === (viewer + 1) % 3 ? secretSeed : index));
          return (length) => hash.xof(length);
        };
        const { views } = await together(({ index, channel }) => {
          const streams = { next: streamOf(index), previous: streamOf((index + 2) % 3) };
          return reshare({ index, channel, streams }, ring, Array(20).fill(0n));
        });
        return bodiesOf(views[viewer], "reshare").flatMap(decodeElements);
      }
      expect(await received(3)).toEqual(await received(3));
      expect(new Set([...(await received(3)), ...(await received(4))]).size).toBe(40);
    },
  );
});

test("a drawn element is not reduced, which would favour the small ones, but drawn again", () => {
  const drawn = [FIELD_PRIME, 2n ** 254n - 1n, FIELD_PRIME - 1n].map((value) =>
    encodeElements([value << 2n]),
  );
  expect(FIELD.draw(() => drawn.shift())).toBe(FIELD_PRIME - 1n);
});

test("any number of products takes one round, and none takes none", async () => {
  const traffic = { rounds: 0, bytes: 0 };
  await Promise.all(
    localChannels().map(async (channel, index) => {
      const party = await startParty(index, index === 0 ? counted(channel, traffic) : channel);
      const one = constant(party, FIELD, 1n);
      for (const count of [0, 50]) await multiply(party, FIELD, Array(count).fill([one, one]));
    }),
  );
  expect(traffic).toEqual({ rounds: 2, bytes: 1 + 32 + 1 + 50 * 32 });
});

describe.each([
  ["seed", () => {}],
  ["pass", (party) => pass(party, FIELD, [1n, 2n])],
  ["reshare", (party) => reshare(party, FIELD, [1n, 2n])],
  [
    "open",
    (party) =>
      open(party, FIELD, [
        [1n, 2n],
        [3n, 4n],
      ]),
  ],
])("a peer's %s is refused", (kind, run) => {
  const receiving = (change) =>
    together(run, (index, message) =>
      index === 1 && message[0] === MESSAGE_KINDS[kind] ? change(message) : message,
    );

  test.each([
    ["of another kind", (message) => message.with(0, (message[0] % 4) + 1)],
    ["empty", () => new Uint8Array()],
    ["a byte short", (message) => message.subarray(0, -1)],
    ["an element too long", (message) => Uint8Array.of(...message, ...encodeElements([1n]))],
  ])("if it is %s", async (_, change) => {
    await expect(receiving(change)).rejects.toThrow(
      new PeerError("A peer sent a message of the wrong kind or length."),
    );
  });

  if (kind !== "seed") {
    test("if it holds the prime, though the number before that passes", async () => {
      const ending = (last) => receiving(([first]) => Uint8Array.of(first, ...encodeElements([0n, last])));
      await ending(FIELD_PRIME - 1n);
      await expect(ending(FIELD_PRIME)).rejects.toThrow(
        new PeerError("A peer sent a value that is out of range."),
      );
    });
  }
});
