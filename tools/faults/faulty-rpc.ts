// An RPC that misbehaves as public ones do. Its errors have the statuses, codes and words that providers are known to send.
import { Hono } from "hono";
import { numberToHex } from "viem";
import { serveOnLoopback } from "../serve.ts";

export const RPC_FAULTS = [
  "none",
  "down",
  "rate-limited",
  "range-capped",
  "refusing-logs",
  "lagging",
  "omitting",
  "pruned",
  "live-balance",
  "losing-replies",
] as const;

type RpcFault = (typeof RPC_FAULTS)[number];

/** `fault` can be changed at any time. `faultCount` counts the answers that it has spoilt, and `callCount` all. */
export type FaultyRpc = {
  url: string;
  fault: RpcFault;
  faultCount: number;
  callCount: number;
  close(): Promise<void>;
};

type Request = { id: number; method: string; params: unknown[] };
type Refusal = { status: 200 | 400 | 402 | 429; error: { code: number; message: string } };
type Answer = { result?: unknown } | Refusal | "bad-gateway";

const refusal = (status: Refusal["status"], code: number, message: string): Refusal => ({
  status,
  error: { code, message },
});

export const RATE_LIMITS = {
  Alchemy: refusal(429, 429, "Your app has exceeded its compute units per second capacity."),
  QuickNode: refusal(429, -32007, "15/second request limit reached - reduce calls per second"),
  Hedera: refusal(429, -32605, "IP Rate limit exceeded on eth_getLogs"),
  Infura: refusal(429, -32005, "project ID request rate exceeded"),
  "Infura's quota": refusal(402, -32005, "daily request count exceeded, request rate limited"),
};

const MAX_RANGE = 5;
const RANGE_LIMITS = [
  refusal(400, -32600, `You can make eth_getLogs requests with up to a ${MAX_RANGE} block range.`),
  refusal(200, -32005, "query returned more than 10000 results"),
  refusal(200, -32602, `range exceeds limit of ${MAX_RANGE}`),
  refusal(200, -32000, "block range is too wide"),
];
/** What BNB Chain's official endpoints answer for any range. */
const NO_LOGS = refusal(200, -32005, "limit exceeded");
const NO_STATE = refusal(200, -32000, "missing trie node");
const LAG_BLOCKS = 3;
/** How many blocks' states a pruned RPC keeps. Real nodes keep 128, which a short run would never pass. */
const STATES_KEPT = 2;

/** Starts a faulty RPC in front of `target`. `onRequest` sees every request, whether or not it is passed on. */
export async function startFaultyRpc(
  target: string,
  onRequest?: (request: Request) => void,
): Promise<FaultyRpc> {
  async function forward(request: Request): Promise<{ result?: unknown }> {
    const init = { method: "POST", headers: { "content-type": "application/json" } };
    return (await fetch(target, { ...init, body: JSON.stringify({ jsonrpc: "2.0", ...request }) })).json();
  }
  const readHead = async (): Promise<number> =>
    Number((await forward({ id: 0, method: "eth_blockNumber", params: [] })).result);
  const oneOf = (refusals: Refusal[]): Refusal | undefined => refusals[rpc.faultCount % refusals.length];

  /** Returns a wrong answer, or `undefined` if the fault does not affect this request. */
  async function misbehave(request: Request): Promise<Answer | undefined> {
    const { method, params = [] } = request;
    const isLogs = method === "eth_getLogs";
    switch (rpc.fault) {
      case "none":
        return undefined;
      case "down":
        return "bad-gateway";
      case "rate-limited":
        return rpc.callCount % 2 === 0 ? oneOf(Object.values(RATE_LIMITS)) : undefined;
      case "range-capped": {
        const { fromBlock, toBlock } = (params[0] ?? {}) as Record<string, string>;
        return isLogs && Number(toBlock) - Number(fromBlock) >= MAX_RANGE ? oneOf(RANGE_LIMITS) : undefined;
      }
      case "refusing-logs":
        return isLogs ? NO_LOGS : undefined;
      case "lagging": {
        if (!params.includes("latest")) return undefined;
        const old = numberToHex(Math.max((await readHead()) - LAG_BLOCKS, 0));
        return forward({ ...request, params: params.map((param) => (param === "latest" ? old : param)) });
      }
      case "omitting": {
        const { result } = isLogs ? await forward(request) : {};
        return Array.isArray(result) && result.length > 0
          ? { result: result.toSpliced(rpc.faultCount % result.length, 1) }
          : undefined;
      }
      case "pruned": {
        const readsState = ["eth_call", "eth_getBalance", "eth_getTransactionCount"].includes(method);
        return readsState && Number(params[1]) <= (await readHead()) - STATES_KEPT ? NO_STATE : undefined;
      }
      case "live-balance":
        // Hedera's relay does this for the block before the tip.
        return method === "eth_getBalance" && Number(params[1]) === (await readHead()) - 1
          ? forward({ ...request, params: [params[0], "latest"] })
          : undefined;
      case "losing-replies":
        return method === "eth_sendRawTransaction" ? forward(request).then(() => "bad-gateway") : undefined;
    }
  }

  const app = new Hono()
    .onError((_, c) => c.body(null, 502))
    .post("/", async (c) => {
      const request = await c.req.json<Request>();
      rpc.callCount++;
      onRequest?.(request);
      const wrong = await misbehave(request);
      if (wrong) rpc.faultCount++;
      if (wrong === "bad-gateway") return c.html("<html><title>502 Bad Gateway</title></html>", 502);
      const { status = 200, ...body } = (wrong ?? (await forward(request))) as Partial<Refusal>;
      return c.json({ jsonrpc: "2.0", ...body, id: request.id }, status);
    });
  const rpc: FaultyRpc = { ...(await serveOnLoopback(app)), fault: "none", faultCount: 0, callCount: 0 };
  return rpc;
}
