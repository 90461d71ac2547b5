// The checks behind a sequencer's `/health` and the figures of its `/metrics`, so that a fault shows before a batch
// waits on it.
import type { Address, Client } from "viem";
import { getBalance } from "viem/actions";
import { listedBy } from "../../protocol/any-amount/lists.ts";
import { allPools, type Deployment, isLocal, type Pool } from "../../protocol/deployment.ts";
import {
  type AmountSnapshot,
  isAmountSnapshot,
  type PostedList,
  type Snapshot,
} from "../../protocol/snapshot.ts";
import { COMMIT } from "../../sdk/chain/gas.ts";
import { checkChainMoves } from "../keep-up.ts";
import type { Ledger } from "../ledger.ts";
import type { Loops } from "../loops.ts";
import type { Monitor } from "../monitor.ts";
import type { Lists } from "../screening/lists.ts";
import { overdueBatches } from "./batcher.ts";
import type { GasMeter } from "./gas-meter.ts";
import type { Indexer } from "./indexer.ts";
import type { JobStore } from "./relayer/jobs.ts";

export type Watched = {
  deployment: Deployment;
  rpc: Client;
  account: Address;
  meter: GasMeter;
  ledger: Ledger;
  jobs: JobStore;
  lists: Lists;
  indexers: ReadonlyMap<Address, Indexer>;
  monitor: Monitor;
  loops: Loops;
  pollMs: number;
};

/** The account counts as empty once it cannot pay for this many commits. */
const RESERVE_COMMITS = 10n;
/** The account's check takes several requests to the RPC. */
const POLLS_PER_ACCOUNT_CHECK = 60;

/** Whether a failing loop keeps the sequencer from committing this pool's deposits. */
export function hasFault(loops: Loops, pool: Address): boolean {
  const problems = loops.problems();
  return ["Account", "Screening", "Sending", "Chain", "Database", `Indexing ${pool}`, `Seat ${pool}`].some(
    (loop) => loop in problems,
  );
}

export function watchHealth(watched: Watched): void {
  const { deployment, rpc, account, meter, ledger, jobs, lists, indexers, monitor, loops, pollMs } = watched;
  const byPool = (read: (snapshot: Snapshot) => number) => (): Promise<[string, number][]> =>
    Promise.all([...indexers].map(async ([pool, indexer]) => [pool, await indexer.read(read)]));
  /** Of the any-amount pools in which this sequencer has a seat. */
  const byList =
    (read: (snapshot: AmountSnapshot, own: PostedList) => number) =>
    async (): Promise<[string, number][]> => {
      const snapshots = await Promise.all(
        [...indexers.values()].map((indexer) => indexer.read((snapshot) => snapshot)),
      );
      return snapshots.filter(isAmountSnapshot).flatMap((snapshot) => {
        const own = snapshot.lists.find(({ sequencer }) => sequencer === account);
        return own ? [[snapshot.pool.address, read(snapshot, own)]] : [];
      });
    };

  let balance = 0n;
  loops.start("Account", POLLS_PER_ACCOUNT_CHECK * pollMs, async () => {
    balance = await getBalance(rpc, { address: account });
    // Gas cannot be measured from an account that has nothing.
    const commit = balance > 0n && (await meter.costOf(allPools(deployment)[0] as Pool, COMMIT));
    if (!commit || balance < RESERVE_COMMITS * (commit.gas * (await meter.price()) + commit.dataFee))
      throw new Error(
        `The account ${account} is empty, or nearly. Send it ${deployment.nativeCurrency.symbol}.`,
      );
  });
  loops.start("Screening", 5 * pollMs, lists.current);
  // The local chain is exempt, because it makes no blocks while it is idle.
  if (!isLocal(deployment)) {
    loops.start("Chain", 5 * pollMs, async () => {
      checkChainMoves(await byPool(({ clock }) => clock.now)(), ([, time]) => time);
    });
  }

  const { gauge } = monitor;
  gauge(
    "indexed_block",
    "The last block that is checked and stored",
    "pool",
    byPool(({ clock }) => clock.block),
  );
  gauge(
    "leaves",
    "Accepted deposits",
    "pool",
    byPool(({ state }) => state.totals.leaves),
  );
  gauge(
    "refusals",
    "Refused deposits",
    "pool",
    byPool(({ state }) => state.totals.refused),
  );
  gauge(
    "next_batch",
    "One past the last committed batch",
    "pool",
    byPool(({ state }) => state.nextBatch),
  );
  gauge(
    "waiting_batches",
    "Sealed batches after the last commit",
    "pool",
    byPool(({ state }) => state.openBatch - state.nextBatch),
  );
  gauge(
    "overdue_batches",
    "Batches past their deadline whose change is not in the tree",
    "pool",
    byList((snapshot) => overdueBatches(snapshot).length),
  );
  gauge(
    "listed",
    "Addresses on this seat's list on chain",
    "pool",
    byList(({ state }, { seat }) => listedBy(state, seat).size),
  );
  gauge(
    "posted_age_seconds",
    "Since this seat last posted its list, by the chain's clock",
    "pool",
    byList(({ clock }, { postedAt }) => clock.now - postedAt),
  );
  gauge("jobs", "Withdrawals that wait, or that ended lately", "state", async () =>
    Object.entries(await jobs.count()),
  );
  monitor.watchOperator({ account, balance: () => balance, ledger, lists });
}
