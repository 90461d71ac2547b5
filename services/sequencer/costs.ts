// What a pool's latest transactions really cost in gas, from their receipts.
import { type Client, type Hex, isAddressEqual, TransactionReceiptNotFoundError } from "viem";
import { getTransactionReceipt } from "viem/actions";
import type { Costs } from "../../protocol/api.ts";
import type { Pool } from "../../protocol/deployment.ts";
import type { PoolEvent } from "../../protocol/events.ts";
import { eventsOf, type LogStore } from "./log-store.ts";

export type CostMeter = { refresh(): Promise<void>; latest(): Costs };

/** A transaction's gas, and how many deposits or withdrawals it served. A seal counts none, since its commit does. */
type Charge = { kind: keyof Costs; gas: number; count: number };

const RECENT_LOGS = 256;

export function createCostMeter(rpc: Client, pool: Pool, logs: Pick<LogStore, "recent">): CostMeter {
  const receipts = new Map<Hex, { gas: number; events: PoolEvent[] }>();
  let newest: Hex | undefined;
  let costs: Costs = {};

  async function readReceipt(hash: Hex): Promise<{ gas: number; events: PoolEvent[] }> {
    const { to, gasUsed, blockNumber, logs } = await getTransactionReceipt(rpc, { hash });
    // A transaction to another contract is left out, because its gas includes that contract's work.
    const own =
      to && isAddressEqual(to, pool.address)
        ? logs.filter(({ address }) => isAddressEqual(address, pool.address))
        : [];
    const events = own.map(({ topics, data }) =>
      eventsOf(pool).decodeLog({ block: Number(blockNumber), topic: topics[0] as Hex, data }),
    );
    return { gas: Number(gasUsed), events };
  }

  return {
    latest: () => costs,
    async refresh() {
      const [last] = await logs.recent(1);
      if (last?.transaction === newest) return;
      const current: typeof receipts = new Map();
      for (const { transaction } of await logs.recent(RECENT_LOGS)) {
        if (current.has(transaction)) continue;
        // An RPC forgets old receipts. Those that were read are kept at once, so that a failure does not cost them all.
        const receipt = receipts.get(transaction) ?? (await readReceipt(transaction).catch(unlessMissing));
        current.set(transaction, receipt ?? { gas: 0, events: [] });
        if (receipt) receipts.set(transaction, receipt);
      }
      for (const transaction of receipts.keys()) if (!current.has(transaction)) receipts.delete(transaction);
      newest = last?.transaction;
      costs = average([...current.values()]);
    },
  };
}

function unlessMissing(error: unknown): undefined {
  if (!(error instanceof TransactionReceiptNotFoundError)) throw error;
}

/** Returns the mean gas for a deposit, for sealing and committing one, and for a withdrawal. */
export function average(receipts: { gas: number; events: PoolEvent[] }[]): Costs {
  const events = receipts.flatMap((receipt) => receipt.events);
  const sizes = new Map(
    events.flatMap((event) => (event.kind === "Sealed" ? [[event.batch, event.count]] : [])),
  );
  const committed = new Set(events.flatMap((event) => (event.kind === "Committed" ? [event.batch] : [])));

  // A batch counts only if both its seal and its commit are among the receipts.
  const charges = receipts.flatMap(({ gas, events: [first, ...rest] }): Charge[] => {
    if (first?.kind === "Deposited") return [{ kind: "deposit", gas, count: 1 }];
    // A withdrawal's change can seal its batch.
    if (first?.kind === "Withdrawn")
      return [{ kind: "withdrawal", gas, count: 1 + rest.filter(({ kind }) => kind === "Withdrawn").length }];
    if (first?.kind === "Sealed" && committed.has(first.batch)) return [{ kind: "batching", gas, count: 0 }];
    const count = first?.kind === "Committed" && sizes.get(first.batch);
    return count ? [{ kind: "batching", gas, count }] : [];
  });

  const costs: Costs = {};
  for (const kind of ["deposit", "batching", "withdrawal"] as const) {
    const total = (field: "gas" | "count"): number =>
      charges.reduce((sum, charge) => sum + (charge.kind === kind ? charge[field] : 0), 0);
    if (total("count") > 0)
      costs[kind] = { gas: Math.round(total("gas") / total("count")), count: total("count") };
  }
  return costs;
}
