import { type Address, type Client, type Hex, numberToHex } from "viem";
import { t } from "../../protocol/text.ts";
import { isRateLimit, isUnanswered, RpcError } from "./failover.ts";

/** A log as the chain holds it. */
export type Log = {
  block: number;
  blockHash: Hex;
  logIndex: number;
  transaction: Hex;
  topic: Hex;
  data: Hex;
};

const logsRefused = (): string => t`The RPC answers other requests, but refuses to give logs (eth_getLogs).`;
const WIDEST_RANGE = 50_000;
/** A read that is under way waits for this long for an RPC that has stopped answering. */
const OUTAGE_WAITS_MS = [500, 1000, 2000, 4000];

/**
 * Reads all of a contract's logs from block `from` to block `to`, a range at a time, and never filters them.
 * Providers word their limits in many ways, so any failure but a rate limit halves the range.
 */
export async function* readLogs(
  rpc: Client,
  address: Address,
  from: number,
  to: number,
): AsyncGenerator<{ logs: Log[]; block: number }> {
  let range = WIDEST_RANGE;
  /** The last range that worked. */
  let worked = 1;
  let [refusals, waits] = [0, 0];
  for (let first = from; first <= to; ) {
    const last = Math.min(first + range - 1, to);
    const width = last - first + 1;
    let logs: Log[];
    try {
      logs = await getLogs(rpc, address, first, last);
    } catch (error) {
      const { name, cause } = error as Error;
      if (isRateLimit(error) || name === "AbortError" || cause instanceof RpcError) throw error;
      range = Math.max(Math.floor(width / 2), 1);
      if (width > 1) continue;
      if (await answers(rpc)) {
        if (++refusals > 1) throw new RpcError(logsRefused(), { cause: error });
      } else {
        const wait = OUTAGE_WAITS_MS[waits++];
        if (wait === undefined || first === from || !isUnanswered(error)) throw error;
        await new Promise((resolve) => setTimeout(resolve, wait));
      }
      if (first > from) range = worked;
      continue;
    }
    yield { logs, block: last };
    first = last + 1;
    [worked, refusals, waits] = [width, 0, 0];
    // A cap on results bites only where the contract was busy, so the range recovers slowly.
    range = Math.min(Math.ceil(range * 1.1), WIDEST_RANGE);
  }
}

function answers(rpc: Client): Promise<boolean> {
  return rpc.request({ method: "eth_blockNumber" }, { retryCount: 0 }).then(Boolean, () => false);
}

async function getLogs(rpc: Client, address: Address, first: number, last: number): Promise<Log[]> {
  const logs = await rpc.request(
    {
      method: "eth_getLogs",
      params: [{ address, fromBlock: numberToHex(first), toBlock: numberToHex(last) }],
    },
    { retryCount: 0 },
  );
  return logs
    .map((log) => ({
      block: Number(log.blockNumber),
      blockHash: log.blockHash as Hex,
      logIndex: Number(log.logIndex),
      transaction: log.transactionHash as Hex,
      topic: log.topics[0] as Hex,
      data: log.data,
    }))
    .sort((a, b) => a.block - b.block || a.logIndex - b.logIndex);
}
