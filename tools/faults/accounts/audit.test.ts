import { expect, test } from "vitest";
import { AMOUNT_BOUND, hideBalance, nonceOf, sealAmount } from "../../../protocol/accounts/cipher.ts";
import { auditAccounts, stateHashOf } from "./audit.ts";

const [ann, bob, eve] = [1, 2, 3].map((number) => ({
  address: `0x${String(number).repeat(40)}`,
  publicKey: `0x${String(number).repeat(64)}`,
  key: BigInt(number),
}));

const stateOf = ({ key }, batch, position, side, balance) =>
  hideBalance(key, nonceOf(BigInt(batch + 1), position, side), balance);

/** `sides` has each action's sender and receiver, as an owner with the balance that it is left with. */
const settled = (batch, dropped, paid, sides) => ({
  ...{ kind: "Settled", batch, dropped, paid, batchSalt: BigInt(batch + 1) },
  states: sides.flatMap((pair, position) =>
    [0, 1].flatMap((side) => {
      if (!pair[side]) return [0n, 0n];
      const { cipher, tag } = stateOf(pair[side][0], batch, position, side, pair[side][1]);
      return [cipher, tag];
    }),
  ),
});

/** Ann and Bob open, and Eve is listed. Ann pays, overdraws and sends garbage, and Bob, who has code, withdraws. */
function cleanRun() {
  const open = (index, { address: owner, publicKey, key }) => ({
    ...{ kind: "OpenQueued", index, owner, publicKey, amount: 100n },
    ...hideBalance(key, 0n, 0n),
  });
  const pay = (index, amount) => ({
    ...{ kind: "TransferQueued", index, owner: ann.address, receiver: bob.address },
    ...{ salt: BigInt(index), sealedAmount: sealAmount(ann.key, BigInt(index), amount) },
  });
  const moved = [
    [ann, 70n],
    [bob, 130n],
  ];
  const logs = {
    opens: [ann, bob, eve].map((owner, index) => open(index, owner)),
    first: settled(0, 0b100, 0b011, [[undefined, [ann, 100n]], [undefined, [bob, 100n]], []]),
    refund: { kind: "Reclaimed", index: 2 },
    transfers: [pay(16, 30n), pay(17, 71n), pay(18, AMOUNT_BOUND)],
    withdrawal: { kind: "WithdrawalQueued", index: 19, owner: bob.address, amount: 5n },
    second: settled(1, 0b0100, 0b1001, [moved, moved, [], [[bob, 125n]]]),
  };
  const holdings = {
    ann: { stateHash: stateHashOf(stateOf(ann, 1, 1, 0, 70n)), gained: -104n, credit: 0n },
    bob: { stateHash: stateHashOf(stateOf(bob, 1, 3, 0, 125n)), gained: -102n, credit: 5n },
    eve: { stateHash: 0n, gained: -1n, credit: 0n },
  };
  const nonces = [ann, bob].map(({ address: owner }) => ({ owner, nonce: 7n }));
  const listings = new Map([[eve.address, { mayFrom: 0, mustFrom: 0 }]]);
  return { logs, holdings, nonces, listings, coin: 200n };
}

function audit({ logs, holdings, nonces, listings, coin }) {
  const owners = new Map(Object.values(holdings).map((each, at) => [[ann, bob, eve][at].address, each]));
  return auditAccounts(
    { fee: 1n, logs: Object.values(logs).flat(), coin, owners, nonces },
    { count: 7, owners: [ann, bob, eve], payee: bob.address, listings, outage: { first: 5, end: 6 } },
  );
}

test("a clean run has no violation, and each action is counted by what became of it", () => {
  const counts = { paid: 4, uncovered: 1, tooLarge: 1, listed: 1, reclaimed: 1, accounts: 2 };
  expect(audit(cleanRun())).toMatchObject({ ...counts, surplus: "0", violations: [] });
});

test.each([
  ["a balance that is one wei off", ({ logs }) => logs.second.states[0]++, /Action 16 left .* wrong balance/],
  ["an overdraft that is paid", ({ logs }) => (logs.second.paid |= 0b10), /Action 17 was paid without cover/],
  ["a payment that is not", ({ logs }) => logs.second.paid--, /Action 16 was covered, and not paid/],
  ["an honest action that is dropped", ({ logs }) => logs.second.dropped++, /Action 16 was dropped without/],
  ["garbage that is kept", ({ logs }) => (logs.second.dropped = 0), /Action 18 was not dropped/],
  ["a false open that is kept", ({ logs }) => logs.opens[0].cipher++, /Action 0 was not dropped/],
  ["a drop before the listing", ({ listings }) => listings.clear(), /Action 2 was dropped without/],
  [
    "a listed party that is let through",
    ({ listings }) => listings.set(bob.address, { mayFrom: 0, mustFrom: 1 }),
    /Action 16 was not dropped/,
  ],
  ["a second refund", ({ logs }) => (logs.again = logs.refund), /Action 2 was paid back, although/],
  ["a missing refund", ({ logs }) => delete logs.refund, /Action 2 is neither settled nor paid back/],
  ["a batch that is passed over", ({ logs }) => delete logs.second, /Batch 1 was never settled/],
  ["a wei missing from the contract", (run) => run.coin--, /off by -1 wei/],
  ["a wei too many at an address", ({ holdings }) => holdings.ann.gained++, /gained -103 wei, and not -104/],
  ["a lost credit", ({ holdings }) => holdings.bob.credit--, /credit of 4 wei, and not 5/],
  ["another stored state", ({ holdings }) => holdings.ann.stateHash++, /stores another state/],
  ["a nonce that comes twice under one key", ({ nonces }) => nonces.push(nonces[0]), /nonce 7 twice/],
])("the audit finds %s", (_, spoil, violation) => {
  const run = cleanRun();
  spoil(run);
  expect(audit(run).violations).toContainEqual(expect.stringMatching(violation));
});
