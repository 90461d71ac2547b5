import { Worker } from "node:worker_threads";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { FIELD_PRIME } from "../../protocol/field.ts";
import { plainHashes } from "../../protocol/hashes/hashes.ts";
import { BACKLOG_SLOTS, slotRoots } from "../../protocol/tree.ts";
import { CORES } from "./threads.ts";
import { loadTreeHashes } from "./tree-hashes.ts";

// A page can hold any word, so a leaf may be past the prime.
const edge = fc.constantFrom(0n, 1n, FIELD_PRIME - 1n, FIELD_PRIME, 2n ** 256n - 1n);
const leaf = fc.oneof(edge, fc.noBias(fc.bigInt(0n, FIELD_PRIME - 1n)));
const slots = fc.sample(fc.array(leaf, { minLength: 32, maxLength: 32 }), {
  seed: 1,
  numRuns: BACKLOG_SLOTS + 1,
});
const leavesAt = (at) => slots[at];
const expected = slotRoots((await loadTreeHashes()).node, slots.length, leavesAt);

afterEach(() => vi.restoreAllMocks());

test("threads hash a backlog to the plain roots, and end by themselves", async () => {
  const [emit, terminate] = [vi.spyOn(Worker.prototype, "emit"), vi.spyOn(Worker.prototype, "terminate")];
  const roots = await (await loadTreeHashes()).slotRoots(slots.length, leavesAt);
  expect(roots).toEqual(expected);
  expect(roots.slice(0, 2)).toEqual(await plainHashes.slotRoots(2, leavesAt));

  const outputs = emit.mock.calls.flatMap(([name, reply]) => (name === "message" && reply.output) || []);
  expect(Buffer.concat(outputs).length).toBe(32 * slots.length);
  await vi.waitFor(() => expect(terminate).toHaveBeenCalledTimes(Math.min(CORES, 8)), { timeout: 30_000 });
});

test("a few slots start no thread", async () => {
  const post = vi.spyOn(Worker.prototype, "postMessage");
  expect(await (await loadTreeHashes()).slotRoots(3, leavesAt)).toEqual(expected.slice(0, 3));
  expect(post).not.toHaveBeenCalled();
});

test("the caller's thread hashes a backlog where no other can start", async () => {
  const post = vi.spyOn(Worker.prototype, "postMessage").mockImplementation(() => {
    throw new Error("no threads");
  });
  expect(await (await loadTreeHashes()).slotRoots(slots.length, leavesAt)).toEqual(expected);
  expect(post).toHaveBeenCalled();
});
