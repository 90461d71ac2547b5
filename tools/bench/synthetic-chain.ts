import { Hono } from "hono";
import {
  decodeFunctionData,
  encodeAbiParameters,
  encodeFunctionResult,
  type Hex,
  numberToHex,
  parseAbiParameters,
  toFunctionSelector,
} from "viem";
import * as z from "zod/mini";
import { amountPoolAbi, poolAbi } from "../../protocol/abi.ts";
import { listTree } from "../../protocol/any-amount/lists.ts";
import { type AmountState, amountOwed } from "../../protocol/any-amount/state.ts";
import { digestOf } from "../../protocol/batch.ts";
import { abiOf } from "../../protocol/calls.ts";
import {
  type Deployment,
  deploymentSchema,
  isAmountPool,
  LOCAL_CHAIN_ID,
} from "../../protocol/deployment.ts";
import { owed } from "../../protocol/fixed/state.ts";
import { plainHashes } from "../../protocol/hashes/hashes.ts";
import { type DayStart, findDays } from "../../sdk/chain/days.ts";
import { poolSystem } from "../../sdk/chain/pool.ts";
import { pageResponse, servePages } from "../../services/sequencer/page-server.ts";
import { encodeLog } from "../encode-log.ts";
import type { SyntheticHistory } from "./synthetic-history.ts";

/** The most logs in one answer, as public RPCs cap them. */
const MAX_LOGS = 10_000;

type Request = { id: number; method: string; params: [Record<"data" | "fromBlock" | "toBlock", Hex> & Hex] };

/** Serves a history as a mock RPC, as an indexer's pages unless `withIndexer` is off, and as a deployment. `otherViews` answers calls by their data. */
export function syntheticChain(
  { pool, events, pages, state: { state, historyHash }, head, timeOf = () => 1 }: SyntheticHistory,
  withIndexer: boolean,
  otherViews: Record<Hex, Hex> = {},
): Hono {
  const balance = isAmountPool(pool) ? amountOwed(state as AmountState, pool) : owed(state, pool);
  const serve = servePages(poolSystem(pool, plainHashes).pages, pages, head, head);
  // Every batch of a synthetic history is all leaves, so a client asks for each by its root.
  const records = new Map(
    state.batches.map(({ entries, accepted, root, sealedIn = 0 }) => [
      root,
      {
        digest: digestOf(plainHashes.keccak, entries),
        count: BigInt(entries.length),
        sealedAt: BigInt(timeOf(sealedIn)),
        settled: accepted ?? 0,
      },
    ]),
  );
  const word = (value: bigint | number): Hex => numberToHex(value, { size: 32 });
  const queue = [BigInt(state.nextBatch), BigInt(state.openBatch), 0n, 0n, 0n] as const;
  const views: Record<Hex, Hex> = {
    ...(isAmountPool(pool) && listViews()),
    ...otherViews,
    [toFunctionSelector("root()")]: word(state.root),
    [toFunctionSelector("historyHash()")]: historyHash,
    [toFunctionSelector("queue()")]: encodeAbiParameters(parseAbiParameters("uint[5]"), [queue]),
  };

  /** How many events lie before a block. */
  function countBefore(block: number): number {
    let [low, high] = [0, events.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((events[middle]?.block as number) < block) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  function logsOf(first: number, last: number): unknown[] | undefined {
    const [start, end] = [countBefore(first), countBefore(last + 1)];
    if (end - start > MAX_LOGS) return undefined;
    return events.slice(start, end).map((event, at) => {
      const { topic, data } = encodeLog(abiOf(pool), event);
      const place = {
        blockNumber: numberToHex(event.block),
        logIndex: numberToHex(start + at - countBefore(event.block)),
      };
      return {
        address: pool.address,
        topics: [topic],
        data,
        ...place,
        blockHash: word(event.block),
        transactionHash: word(start + at),
      };
    });
  }

  function batchesOf(data: Hex): Hex | undefined {
    const { functionName, args } = decodeFunctionData({ abi: abiOf(pool), data });
    if (functionName !== "acceptedBatches") return undefined;
    const result = args[0].flatMap((root) => records.get(root) ?? []);
    return encodeFunctionResult({ abi: poolAbi, functionName, result });
  }

  function answer({ method, params }: Request): unknown {
    if (method === "eth_chainId") return numberToHex(LOCAL_CHAIN_ID);
    if (method === "eth_blockNumber") return numberToHex(head);
    if (method === "eth_getBalance") return numberToHex(balance);
    if (method === "eth_call") return views[params[0].data] ?? batchesOf(params[0].data);
    if (method === "eth_getLogs") return logsOf(Number(params[0].fromBlock), Number(params[0].toBlock));
    if (method !== "eth_getBlockByNumber") return undefined;
    const number = String(params[0]) === "latest" ? head : Number(params[0]);
    return {
      number: numberToHex(number),
      hash: word(number),
      timestamp: numberToHex(timeOf(number)),
      transactions: [],
    };
  }

  return new Hono()
    .post("/rpc", async (c) => {
      const request = await c.req.json<Request>();
      const result = answer(request);
      return c.json({
        jsonrpc: "2.0",
        id: request.id,
        ...(result ? { result } : { error: { code: -32602, message: "refused" } }),
      });
    })
    .get("/api/pools/:pool/pages/:number", (c) => {
      const page = withIndexer && serve(Number(c.req.param("number")));
      return page ? c.body(...pageResponse(page)) : c.notFound();
    })
    .get("/api/days", async (c) => {
      if (!withIndexer) return c.notFound();
      const chain = {
        head: { block: head, now: timeOf(head) },
        timeOf: async (block: number) => timeOf(block),
      };
      const days: DayStart[] = [];
      for await (const start of findDays([], { ...chain, firstBlock: pool.firstBlock })) days.push(start);
      return c.json({ days });
    })
    .get("/deployment.json", (c) => {
      const { origin } = new URL(c.req.url);
      const deployment: Deployment = {
        chainId: LOCAL_CHAIN_ID,
        chainName: "Synthetic history",
        maxLagBlocks: 0,
        ...(isAmountPool(pool) ? { pools: [], amountPools: [pool] } : { pools: [pool] }),
        nativeCurrency: { name: "Ether", symbol: "ETH", decimals: 18 },
        rpcUrl: `${origin}/rpc`,
        apiUrl: `${origin}/api`,
      };
      return c.json(z.encode(deploymentSchema, deployment));
    });
}

/** An any-amount pool's answers about its one seat, whose list is empty. */
function listViews(): Record<Hex, Hex> {
  const abi = amountPoolAbi;
  const lists = [{ root: listTree(plainHashes.node, new Set()).root, postedAt: 0n }];
  const sequencers = [`0x${"7".repeat(40)}`] as const;
  return {
    [toFunctionSelector("lists()")]: encodeFunctionResult({
      abi,
      functionName: "lists",
      result: [lists, 0n],
    }),
    [toFunctionSelector("sequencers()")]: encodeFunctionResult({
      abi,
      functionName: "sequencers",
      result: sequencers,
    }),
  };
}
