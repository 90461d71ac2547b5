import fc from "fast-check";
import { test } from "vitest";
import { batches } from "../protocol/accounts/batches.fixture.ts";
import { deposit, taskOf, transfer } from "../protocol/accounts/task.fixture.ts";
import { solveAndCompare } from "./settle.fixture.ts";

test("the outcome and every wire of a random batch are those in the clear", () =>
  fc.assert(
    fc.asyncProperty(batches(), async ({ task }) => void (await solveAndCompare(task))),
    { seed: 2, numRuns: 9, endOnFailure: true },
  ));

test.each([
  ["every action is dropped, so no wire is secret", taskOf([1n], [deposit(0, 1n)], { dropped: 1 })],
  ["the guess that an action is paid fails 16 times", taskOf([5n, 0n], Array(16).fill(transfer(0, 1, 6n)))],
])("so they are if %s", async (_, task) => {
  await solveAndCompare(task);
});
