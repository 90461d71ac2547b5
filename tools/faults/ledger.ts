// What a pool's own logs say, as plain data for the audit. None of the code that follows a pool is used to read them.
import { type Address, type Hex, zeroAddress } from "viem";
import { AMOUNT_BATCH_SIZE, BATCH_SIZE } from "../../protocol/batch.ts";
import { abiOf, encodeReclaim } from "../../protocol/calls.ts";
import { isAmountPool, type Pool } from "../../protocol/deployment.ts";
import type { AnvilClient } from "../anvil.ts";

/** Only an any-amount pool's deposits have an `amount`. */
export type DepositLog = {
  kind: "Deposited";
  index: number;
  depositor: Address;
  commitment: bigint;
  amount?: bigint;
};

/** `index` is that of its change. `time` is its block's. */
export type SpendLog = Record<"amount" | "listRoot" | "change", bigint> & {
  kind: "Withdrawn";
  recipient: Address;
  index: number;
  time: number;
  transaction: Hex;
};

type ListLog = Record<"added" | "removed", Address[]> & {
  kind: "ListPosted";
  seat: number;
  root: bigint;
  postedAt: number;
};

export type Log =
  | DepositLog
  | SpendLog
  | ListLog
  | { kind: "Committed"; batch: number; accepted: number }
  | { kind: "CommittedLate"; batch: number; accepted: number }
  | { kind: "Reclaimed"; index: number };

/** `logs` are in the chain's order. `balances` has those of the pool and of everyone whom it has paid a withdrawal. */
export type Ledger = { pool: Pool; logs: Log[]; balances: Record<Address, bigint> };

/** Enough for a reclaim on anvil. Estimating each of many would be slow. */
const RECLAIM_GAS = 400_000n;
const RECLAIMS_PER_BLOCK = 25;

const COUNTERS = ["index", "batch", "count", "seat", "postedAt", "time"];

/** An event's arguments, with addresses in lower case and counters as numbers. */
export function fieldsOf(args: object): object {
  const read = (name: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((each) => read(name, each));
    if (COUNTERS.includes(name)) return Number(value);
    return typeof value === "string" ? value.toLowerCase() : value;
  };
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, read(name, value)]));
}

export async function readLedger(client: AnvilClient, pool: Pool): Promise<Ledger> {
  const { address } = pool;
  const logs: Log[] = [];
  const balances = { [address]: await client.getBalance({ address }) };
  const events = await client.getContractEvents({ address, abi: abiOf(pool), fromBlock: 0n });
  for (const { eventName: kind, args, blockNumber, transactionHash } of events) {
    const log = { kind, ...fieldsOf(args) } as Log;
    if (log.kind === "Withdrawn") {
      log.time = Number((await client.getBlock({ blockNumber })).timestamp);
      log.transaction = transactionHash;
      balances[log.recipient] = await client.getBalance({ address: log.recipient });
    }
    logs.push(log);
  }
  return { pool, logs, balances };
}

export function logsOf<Kind extends Log["kind"]>(
  { logs }: Ledger,
  kind: Kind,
): Extract<Log, { kind: Kind }>[] {
  return logs.filter((log): log is Extract<Log, { kind: Kind }> => log.kind === kind);
}

export function placeIn({ pool }: Ledger, index: number): { batch: number; position: number } {
  const size = isAmountPool(pool) ? AMOUNT_BATCH_SIZE : BATCH_SIZE;
  return { batch: Math.floor(index / size), position: index % size };
}

/** Returns a function that counts how often an entry was committed, in order or late. */
export function commitCounter(ledger: Ledger): (index: number) => number {
  const masks = new Map<number, number[]>();
  for (const { batch, accepted } of [...logsOf(ledger, "Committed"), ...logsOf(ledger, "CommittedLate")])
    masks.set(batch, [...(masks.get(batch) ?? []), accepted]);
  return (index) => {
    const { batch, position } = placeIn(ledger, index);
    return masks.get(batch)?.filter((accepted) => (accepted >>> position) & 1).length ?? 0;
  };
}

/** Reclaims each deposit that is not a leaf. */
export async function reclaimAll(client: AnvilClient, pool: Pool): Promise<void> {
  const ledger = await readLedger(client, pool);
  const commitsOf = commitCounter(ledger);
  const deposits = logsOf(ledger, "Deposited");
  const change = logsOf(ledger, "Withdrawn")
    .filter(({ change }) => change !== 0n)
    .map(({ index, change }) => ({ index, commitment: change, depositor: zeroAddress }));
  const entries = [...deposits, ...change].sort((a, b) => a.index - b.index);
  for (const [at, { index, depositor }] of deposits.filter(({ index }) => commitsOf(index) === 0).entries()) {
    const { batch, position } = placeIn(ledger, index);
    const own = entries.filter((entry) => placeIn(ledger, entry.index).batch === batch);
    const data = encodeReclaim(pool, batch, own, position);
    await client.sendTransaction({ account: depositor, to: pool.address, data, gas: RECLAIM_GAS });
    if ((at + 1) % RECLAIMS_PER_BLOCK === 0) await client.mine({ blocks: 1 });
  }
  await client.mine({ blocks: 1 });
}
