// The connection to an RPC, or to several that stand in for each other. A URL can hold a key, so none reaches an error.
import {
  BaseError,
  type CustomTransport,
  createClient,
  custom,
  HttpRequestError,
  type HttpTransport,
  type HttpTransportConfig,
  http,
  RpcRequestError,
  TimeoutError,
  type Transport,
} from "viem";
import { t } from "../../protocol/text.ts";
import { splitCredentials } from "../http.ts";

export type Call = { method: string; params?: unknown };
export type Request = (call: Call) => Promise<unknown>;

export type Failover = {
  request: Request;
  transport: CustomTransport;
  /** How many RPCs there are. */
  count: number;
  /** The index of the RPC that is in use. Read it before asking, to know whom to blame for the answer. */
  current(): number;
  /** Switches to the next RPC, if `index` is still in use. Many callers that saw one fault so cause one switch. */
  switchFrom(index: number): void;
};

export type FailoverOptions = {
  fetch?: typeof fetch;
  /** Ends the waits for a rate limit. */
  signal?: AbortSignal;
  onSwitch?(index: number): void;
};

/** An RPC answers, but is of no use or cannot be believed. */
export class RpcError extends Error {
  override name = "RpcError";
}

class WrongChainError extends RpcError {}

const RATE_LIMIT_WAITS_MS = [500, 1000, 2000, 4000, 8000];
const NO_ANSWER_WAITS_MS = [150];
/** Infura answers 402 once the day's quota is used. */
const RATE_LIMIT_STATUSES = [402, 429];
/** Alchemy's, QuickNode's and Hedera's. A wallet passes these on without the status. */
const RATE_LIMIT_CODES = [429, -32007, -32605];

/** A transport to one URL, which may have a `user:secret@`. viem quotes its URL in errors, so it is given another. */
export function rpcTransport(
  given: string,
  { fetchFn = fetch, ...config }: HttpTransportConfig = {},
): HttpTransport {
  const { url, headers } = splitCredentials(given);
  return http("rpc:", { ...config, fetchFn: (_, init) => fetchFn(url, init), fetchOptions: { headers } });
}

/**
 * Stays with one RPC, so that its answers are consistent, and switches when a request gets no answer or meets a rate
 * limit. Once all have failed, it waits and goes round again. A lagging RPC or a missing log looks like a good answer,
 * so the caller that notices it calls `switchFrom`.
 */
export function createFailover(
  rpcs: readonly (string | Transport)[],
  chainId: number,
  { fetch, signal, onSwitch }: FailoverOptions = {},
): Failover {
  const count = rpcs.length;
  const askers = rpcs.map((rpc, index) => {
    const { request } = createClient({
      transport: typeof rpc === "string" ? rpcTransport(rpc, { fetchFn: fetch }) : rpc,
    });
    return onChain(count === 1 ? undefined : index + 1, chainId, (call) =>
      request(call as never, { retryCount: 0 }),
    );
  });
  const sleepers = new Set<() => void>();
  signal?.addEventListener("abort", () => {
    for (const wake of sleepers) wake();
  });
  let current = 0;

  function switchFrom(index: number): void {
    if (index !== current || count === 1) return;
    current = (index + 1) % count;
    onSwitch?.(current);
  }

  const sleep = (ms: number): Promise<void> =>
    new Promise((resolve) => {
      const timer = setTimeout(wake, ms);
      sleepers.add(wake);
      function wake(): void {
        clearTimeout(timer);
        sleepers.delete(wake);
        resolve();
      }
    });

  async function request(call: Call): Promise<unknown> {
    for (let round = 0; ; round++) {
      const first = current;
      const failures: unknown[] = [];
      for (let tried = 0; tried < count; tried++) {
        const asked = (first + tried) % count;
        try {
          return await (askers[asked] as Request)(call);
        } catch (error) {
          if (!isUnanswered(error) && !(error instanceof WrongChainError)) throw error;
          switchFrom(asked);
          failures.push(error);
        }
      }
      const limited = failures.find(isRateLimit);
      // A query for logs may have been too wide, and is narrowed by its caller.
      const waits = limited ? RATE_LIMIT_WAITS_MS : call.method === "eth_getLogs" ? [] : NO_ANSWER_WAITS_MS;
      const wait = waits[round];
      if (wait === undefined || signal?.aborted) throw limited ?? failures[0];
      await sleep(wait);
    }
  }

  const transport = custom({ request }, { retryCount: 0 });
  return { request, transport, count, current: () => current, switchFrom };
}

/** Asks nothing else of an RPC until it has shown that it is on this chain. */
function onChain(number: number | undefined, chainId: number, request: Request): Request {
  let asked: Promise<unknown> | undefined;
  return async (call) => {
    asked ??= request({ method: "eth_chainId" });
    const answer = asked;
    try {
      const theirs = Number(await answer);
      if (theirs !== chainId)
        throw new WrongChainError(
          number
            ? t`RPC ${number} is on chain ${theirs}, not ${chainId}.`
            : t`The RPC is on chain ${theirs}, not ${chainId}.`,
        );
    } catch (error) {
      if (asked === answer) asked = undefined;
      throw error;
    }
    return request(call);
  };
}

/** The first of an error and its causes that passes `test`. */
function findCause(error: unknown, test: (cause: unknown) => boolean): unknown {
  return error instanceof BaseError ? error.walk(test) : test(error) ? error : undefined;
}

/** Providers send a JSON-RPC body with a failing status, which viem then reports as an `RpcRequestError`. */
function statusOf(error: unknown): number | undefined {
  const hasStatus = (cause: unknown): boolean =>
    cause instanceof HttpRequestError || cause instanceof RpcRequestError;
  return (findCause(error, hasStatus) as { status?: number } | undefined)?.status;
}

export function isRateLimit(error: unknown): boolean {
  const hasCode = (cause: unknown): boolean => RATE_LIMIT_CODES.includes((cause as { code: number })?.code);
  return RATE_LIMIT_STATUSES.includes(statusOf(error) ?? 0) || Boolean(findCause(error, hasCode));
}

/** Whether the failure is the provider's, and says nothing about the request or the chain. */
export function isUnanswered(error: unknown): boolean {
  const status = statusOf(error) ?? 0;
  const isSilence = (cause: unknown): boolean =>
    cause instanceof HttpRequestError || cause instanceof TimeoutError;
  return (
    isRateLimit(error) || [401, 403].includes(status) || status >= 500 || Boolean(findCause(error, isSilence))
  );
}

/** Returns one sentence on what is wrong with the RPC, or `undefined` if the failure is not known to be the RPC's. */
export function describeRpcFailure(error: unknown): string | undefined {
  const ours = findCause(error, (cause) => cause instanceof RpcError);
  if (ours) return (ours as RpcError).message;
  if (!isUnanswered(error)) return undefined;
  const status = statusOf(error);
  if (isRateLimit(error))
    return status
      ? t`The RPC's rate limit or quota is used up (status ${status}).`
      : t`The RPC's rate limit or quota is used up.`;
  if (status === 401 || status === 403)
    return t`The RPC denies access (status ${status}). Its key may be wrong.`;
  return status ? t`The RPC does not answer (status ${status}).` : t`The RPC does not answer.`;
}
