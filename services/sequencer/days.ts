// The first block of each day, which spares every client its own search of the chain's headers.
import { setTimeout } from "node:timers/promises";
import type { Client } from "viem";
import { getBlock } from "viem/actions";
import type { Deployment } from "../../protocol/deployment.ts";
import { confirmDays, type Days, findDays, firstBlockOf, timeThrough } from "../../sdk/chain/days.ts";

/** A request waits this long for a search, and then gets the days so far. A client finds the rest itself. */
const PATIENCE_MS = 1000;

/** Gives a function that answers a request. It looks at the chain only when it is asked, and at most once in `restMs`. */
export function serveDays(rpc: Client, deployment: Deployment, restMs: number): () => Promise<Days> {
  const timeOf = timeThrough(rpc);
  let days: Days = [];
  let search: Promise<void> | undefined;
  let endedAt = 0;

  async function extend(): Promise<void> {
    const { number, timestamp } = await getBlock(rpc);
    const head = { block: Number(number), now: Number(timestamp) };
    days = await confirmDays(days, head, timeOf);
    for await (const start of findDays(days, { firstBlock: firstBlockOf(deployment), head, timeOf }))
      days = [...days, start];
  }

  return async () => {
    if (!search && Date.now() >= endedAt + restMs) {
      // The indexers report an RPC that fails.
      search = extend()
        .catch(() => {})
        .then(() => {
          [search, endedAt] = [undefined, Date.now()];
        });
    }
    await Promise.race([search, setTimeout(PATIENCE_MS, undefined, { ref: false })]);
    return days;
  };
}
