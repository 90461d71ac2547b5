import fc from "fast-check";
import { hexToBytes } from "viem";
import { expect, test } from "vitest";
import { batches } from "../protocol/accounts/batches.fixture.ts";
import { readBalance } from "../protocol/accounts/cipher.ts";
import { BATCH_ACTIONS } from "../protocol/accounts/events.ts";
import { keyShare } from "../protocol/accounts/keys.ts";
import { addressOf, shareOf } from "../protocol/accounts/task.fixture.ts";
import {
  balancesAfter,
  openTask,
  owner,
  place,
  publicSignals,
  settled,
  transferTask,
  vectorKeyOf,
} from "../protocol/accounts/vectors.fixture.ts";
import vectors from "../protocol/accounts/vectors.json";
import { solveAndCompare } from "./settle.fixture.ts";

test("from the nodes' secrets, the parties give the vectors' state and public signals, and move their amount", async () => {
  const keys = {
    keyOf: vectorKeyOf,
    shareOf: (address, node) =>
      address === owner
        ? keyShare(hexToBytes(vectors.nodes[node].secret), vectors.publicKey, place, owner)
        : shareOf(address, node),
  };
  const { outcome, wires } = await solveAndCompare(openTask, keys);
  expect(outcome.states[0]).toEqual([undefined, settled]);
  expect(wires.slice(1, 4)).toEqual(publicSignals);

  const [states] = (await solveAndCompare(transferTask, keys)).outcome.states;
  expect(
    [owner, addressOf(0)].map((address, side) => readBalance(vectorKeyOf(address), states[side])),
  ).toEqual(balancesAfter);
});

// random-batches.test.ts has more of them.
test("the outcome and every wire of a random full batch are those in the clear", () =>
  fc.assert(
    fc.asyncProperty(batches(BATCH_ACTIONS), async ({ task }) => void (await solveAndCompare(task))),
    { seed: 1, numRuns: 2, endOnFailure: true },
  ));
