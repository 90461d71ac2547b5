import fc from "fast-check";
import { expect, test } from "vitest";
import { sidesOf } from "./action.ts";
import { batches } from "./batches.fixture.ts";
import { readBalance } from "./cipher.ts";
import { changesOf, publicInputs, settleInClear } from "./settlement.ts";
import { addressOf, deposit, keyOf, taskOf, transfer, withdrawal } from "./task.fixture.ts";

test("settling pays, drops and leaves what plain bookkeeping does, with no nonce used twice", () => {
  fc.assert(
    fc.property(batches(), ({ task, expected }) => {
      const { dropped, paid, states } = settleInClear(task, keyOf).outcome;
      const balances = task.actions.map((action, position) =>
        states[position].map((hidden, side) => hidden && readBalance(keyOf(sidesOf(action)[side]), hidden)),
      );
      expect({ dropped, paid, balances }).toEqual(expected);
      const nonces = states.flat().flatMap((hidden) => hidden?.nonce ?? []);
      expect(new Set(nonces).size).toBe(nonces.length);
    }),
    { seed: 1, numRuns: 15 },
  );
});

const task = taskOf([10n, 0n], [transfer(0, 1, 4n), deposit(1, 1n), withdrawal(1, 4n)], { dropped: 0b010 });
const { outcome } = settleInClear(task, keyOf);

test("an action's old state is the last one of its account, and a dropped action or a missing side has zeros", () => {
  const [first, second] = [0, 1].map((who) => task.accounts.get(addressOf(who)).hidden);
  const [[sent, received], , [withdrawn]] = outcome.states;
  const zeros = { cipher: 0n, tag: 0n, nonce: 0n };
  const none = { oldState: zeros, newState: zeros };
  expect(changesOf(task, outcome)).toEqual([
    [
      { oldState: first, newState: sent },
      { oldState: second, newState: received },
    ],
    [none, none],
    [{ oldState: received, newState: withdrawn }, none],
  ]);
});

test("alpha is another for another batch, chain, contract or caller", () => {
  const changes = [{}, { batch: 1 }, { chainId: 1 }, { contract: addressOf(1) }, { caller: addressOf(1) }];
  expect(new Set(changes.map((change) => publicInputs({ ...task, ...change }, outcome).alpha)).size).toBe(5);
});

test("settling with another key than an account's names that account", () => {
  const wrongKeyOf = (owner) => keyOf(owner) + (owner === addressOf(1) ? 1n : 0n);
  expect(() => settleInClear(task, wrongKeyOf)).toThrow(`This is not the key of ${addressOf(1)}.`);
});
