// Three parties in one process, and the means to deal secrets to them and to read what they hold.
import fc from "fast-check";
import { expect } from "vitest";
import { FIELD_PRIME } from "../protocol/field.ts";
import { FIELD } from "./arithmetic.ts";
import { localChannels } from "./channels.fixture.ts";
import { MESSAGE_KINDS, startParty } from "./party.ts";
import { isPublic } from "./solver.ts";

export const INDEXES = [0, 1, 2];
export const ALL_ONES = 2n ** 256n - 1n;

export const elements = fc.oneof(
  fc.constantFrom(0n, 1n, 2n ** 100n - 1n, 2n ** 100n, 2n ** 253n, FIELD_PRIME - 2n, FIELD_PRIME - 1n),
  fc.bigInt(0n, FIELD_PRIME - 1n),
);
export const words = fc.oneof(
  fc.constantFrom(0n, 1n, ALL_ONES),
  fc.nat(255).map((bit) => 1n << BigInt(bit)),
  fc.bigInt(0n, ALL_ONES),
);

/** A secret with its three parts and each party's share. Two of the parts come from `parts`, edges and all. */
export const dealt = (ring, values, parts = values) =>
  fc.tuple(values, parts, parts).map(([value, first, second]) => {
    const all = [first, second, ring.subtract(ring.subtract(value, first), second)];
    return { value, parts: all, shares: INDEXES.map((index) => [all[index], all.at(index - 1)]) };
  });

export const sharesAt = ({ index }, secrets) => secrets.map(({ shares }) => shares[index]);

/** Runs all three. `alter(index, message)` gives what arrives in place of a message. */
export async function together(run, alter = (_, message) => message) {
  const views = INDEXES.map(() => []);
  const results = await Promise.all(
    localChannels().map(async ({ send, receive }, index) => {
      async function record(from) {
        const message = alter(index, await receive(from));
        views[index].push(message);
        return message;
      }
      return run(await startParty(index, { send, receive: record }));
    }),
  );
  return { results, views };
}

/** The bodies of the messages of one kind in a party's view. */
export const bodiesOf = (view, kind) =>
  view.filter(([first]) => first === MESSAGE_KINDS[kind]).map((message) => message.subarray(1));

/** The values behind the three parties' lists. It fails unless each part has the same two copies. */
export function reveal(lists, ring = FIELD) {
  expect(lists.map(({ length }) => length)).toEqual(INDEXES.map(() => lists[0].length));
  return lists[0].map((first, at) => {
    const held = lists.map((list) => list[at]);
    const agree = isPublic(first)
      ? held.every((value) => value === first)
      : held.every(([, previous], index) => previous === held.at(index - 1)[0]);
    if (!agree) expect.fail(`The parties disagree about value ${at}.`);
    return isPublic(first) ? first : held.map(([own]) => own).reduce(ring.add);
  });
}

/** The secrets that all three compute shares of. */
export const computed = async (ring, run) => reveal((await together(run)).results, ring);
