import { numberToHex, zeroAddress } from "viem";
import { expect, test } from "vitest";
import { listTree } from "../../../protocol/any-amount/lists.ts";
import { pack } from "../../../protocol/batch.ts";
import { nextEdit } from "./lister.ts";
import { followExclusions } from "./listings.ts";

const [alice, bob, carol, refused, expired, stranger] = [..."abcdef"].map((digit) => `0x${digit.repeat(40)}`);
const list = (kind, ...addresses) => ({ kind, label: kind, addresses: new Set(addresses) });
const batch = (root, accepted, ...depositors) => ({
  root,
  accepted,
  entries: pack(depositors.map((depositor) => ({ commitment: 1n, depositor }))),
});
const stateOf = (...batches) => ({ batches, nextBatch: batches.length });

test("only accepted depositors are listed, by a deny list or for being on no allow list", () => {
  const state = stateOf(
    batch(1n, 0b01111, alice, bob, carol, zeroAddress, refused),
    batch(undefined, null, expired),
  );
  expect(
    Object.fromEntries(followExclusions()(state, [list("deny", bob, stranger), list("allow", alice, bob)])),
  ).toEqual({
    [bob]: { verdict: "denied", lists: ["deny"] },
    [carol]: { verdict: "not-allowed", lists: ["allow"] },
  });
});

test("a depositor is screened once for each edition, and a reorg takes a listing back", () => {
  const find = followExclusions();
  const asked = [];
  const denying = {
    ...list("deny"),
    addresses: { has: (address) => asked.push(address) && address !== alice },
  };
  const [first, second] = [batch(1n, 0b11, alice, bob), batch(2n, 0b11, alice, carol)];
  const found = find(stateOf(first), [denying]);
  expect(find(stateOf(first), [{ ...denying }])).toBe(found);
  expect([...find(stateOf(first, second), [denying]).keys()]).toEqual([bob, carol]);
  expect(asked).toEqual([alice, bob, carol]);

  const otherFork = stateOf(first, batch(3n, 0b01, alice, carol));
  expect([...find(otherFork, [denying]).keys()]).toEqual([bob]);
  expect([...find(otherFork, [list("deny", alice)]).keys()]).toEqual([alice]);
});

test("a large difference goes in bounded steps, additions first, each with the root of its own set", () => {
  const hash = (left, right) => (3n * left + 5n * right + left * right) % (2n ** 127n - 1n);
  const addresses = (from, count) =>
    Array.from({ length: count }, (_, at) => numberToHex(from + at, { size: 20 }));
  const wanted = new Map(addresses(1001, 1700).map((address) => [address, {}]));
  let listed = new Set(addresses(1, 1200));
  const sizes = [];
  for (let step = 0; step < 4; step++) {
    const { root, added, removed } = nextEdit(hash, listed, wanted);
    listed = new Set([...listed, ...added].filter((address) => !removed.includes(address)));
    expect(root).toBe(listTree(hash, listed).root);
    sizes.push(`+${added.length} -${removed.length}`);
  }
  expect(sizes).toEqual(["+1000 -0", "+500 -500", "+0 -500", "+0 -0"]);
  expect(listed).toEqual(new Set(wanted.keys()));
});
