// The checks behind a sequencer's `/health` and the figures of its `/metrics`, so that a fault shows before a batch
// waits on it.
import type { Address } from "viem";
import { listedBy } from "../../protocol/any-amount/lists.ts";
import { allPools, type Pool } from "../../protocol/deployment.ts";
import {
  type AmountSnapshot,
  isAmountSnapshot,
  type PostedList,
  type Snapshot,
} from "../../protocol/snapshot.ts";
import { COMMIT } from "../../sdk/chain/gas.ts";
import type { Loops } from "../loops.ts";
import { type Operator, watchOperator } from "../operator-health.ts";
import { overdueBatches, waitingBatches } from "./batcher.ts";
import type { GasMeter } from "./gas-meter.ts";
import type { Indexer } from "./indexer.ts";
import type { JobStore } from "./relayer/jobs.ts";

type Writer = Operator & { meter: GasMeter; jobs: JobStore; indexers: ReadonlyMap<Address, Indexer> };

/** The account counts as empty once it cannot pay for this many commits. */
const RESERVE_COMMITS = 10n;

/** Whether a failing loop of this process shows that the pool's deposits would not be committed. */
export function hasFault(loops: Loops, pool: Address): boolean {
  const ofWriter = [
    "Account",
    "Screening",
    "Sending",
    "Chain",
    "Database",
    `Indexing ${pool}`,
    `Seat ${pool}`,
  ];
  const ofReplica = ["Reading the settings", `Following ${pool}`];
  const problems = loops.problems();
  return [...ofWriter, ...ofReplica].some((loop) => loop in problems);
}

export function watchHealth(writer: Writer): void {
  const { deployment, account, meter, jobs, indexers, monitor } = writer;
  const snapshots = (): Snapshot[] => [...indexers.values()].map((indexer) => indexer.latest());
  watchOperator(writer, {
    async reserve() {
      const { gas, dataFee } = await meter.costOf(allPools(deployment)[0] as Pool, COMMIT);
      return RESERVE_COMMITS * (gas * (await meter.price()) + dataFee);
    },
    blockTimes: () => snapshots().map(({ clock }) => clock.now),
  });

  const poolGauge = (name: string, help: string, read: (snapshot: Snapshot) => number): void =>
    monitor.gauge(name, help, "pool", () => snapshots().map((each) => [each.pool.address, read(each)]));
  poolGauge("indexed_block", "The last block that is checked and stored", ({ clock }) => clock.block);
  poolGauge("leaves", "Accepted deposits", ({ state }) => state.totals.leaves);
  poolGauge("refusals", "Refused deposits", ({ state }) => state.totals.refused);
  poolGauge("next_batch", "One past the last committed batch", ({ state }) => state.nextBatch);
  poolGauge(
    "waiting_batches",
    "Sealed batches that can still be committed",
    (each) => waitingBatches(each).length,
  );

  /** Adds a gauge of the any-amount pools in which this sequencer has a seat. */
  const seatGauge = (
    name: string,
    help: string,
    read: (snapshot: AmountSnapshot, own: PostedList) => number,
  ): void =>
    monitor.gauge(name, help, "pool", () =>
      snapshots()
        .filter(isAmountSnapshot)
        .flatMap((snapshot) => {
          const own = snapshot.lists.find(({ sequencer }) => sequencer === account);
          return own ? [[snapshot.pool.address, read(snapshot, own)]] : [];
        }),
    );
  seatGauge(
    "overdue_batches",
    "Batches past their deadline whose change is not in the tree",
    (snapshot) => overdueBatches(snapshot).length,
  );
  seatGauge(
    "listed",
    "Addresses on this seat's list on chain",
    ({ state }, { seat }) => listedBy(state, seat).size,
  );
  seatGauge(
    "posted_age_seconds",
    "Since this seat last posted its list, by the chain's clock",
    ({ clock }, { postedAt }) => clock.now - postedAt,
  );
  monitor.gauge("jobs", "Withdrawals that wait, or that ended lately", "state", async () =>
    Object.entries(await jobs.count()),
  );
}
