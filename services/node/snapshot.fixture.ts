// Snapshots of a contract of accounts, for the decisions that need no chain.
import { emptyAccountsState } from "../../protocol/accounts/state.ts";
import { addressOf, taskOf } from "../../protocol/accounts/task.fixture.ts";

export const nodes = [0, 1, 2].map((index) => ({ address: addressOf(9100 + index) }));

/** Accounts 0 to 3 are open. `batches` are lists of actions, and each is sealed at its time in `sealedAt`. */
export function snapshotOf(batches, { sealedAt = [], now = 0, nextBatch = 0, commitDeadline = 1000 } = {}) {
  const state = { ...emptyAccountsState(), openBatch: batches.length, nextBatch };
  state.batches = batches.map((actions, number) => ({
    actions,
    sealedIn: number,
    reclaimed: 0,
    endings: {},
  }));
  for (const [owner, { publicKey, hidden }] of taskOf([10n, 10n, 10n, 10n], []).accounts)
    state.accounts.set(owner, { publicKey, latest: { index: 0, hidden } });
  const clock = { now, sealedAt: new Map(sealedAt.entries()) };
  return { contract: { address: addressOf(9000), nodes, commitDeadline }, state, clock };
}
