// The RPC that a client reads the chain through.
import {
  type Client,
  createClient,
  custom,
  type Hex,
  numberToHex,
  type RpcBlock,
  type RpcLog,
  type Transport,
} from "viem";
import { allPools, type Deployment } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { type Call, createFailover, type Failover, type FailoverOptions, RpcError } from "./failover.ts";

/** A viem transport, or the URLs of RPCs that stand in for each other, in order of preference. */
export type RpcChoice = Transport | readonly string[];

export type Rpc = Client & {
  /** Changes the RPCs for all later requests. */
  readThrough(choice: RpcChoice | undefined): void;
  /** That of the RPCs which serve the logs. */
  failover(): Failover;
};

/**
 * Reads through `choice`, or else through the deployment's RPC. Where the deployment names further RPCs, every
 * block and every answer of a contract must be the same on all of them. Logs are held against those answers, and so
 * need a second opinion only in a pool of version 1, whose contract does not vouch for its payouts.
 */
export function openRpc(deployment: Deployment, options: FailoverOptions, choice?: RpcChoice): Rpc {
  const published = [deployment.rpcUrl, ...(deployment.otherRpcUrls ?? [])].map((url) => [url]);
  const connect = (given?: RpcChoice): Failover[] =>
    (typeof given === "function" ? [[given]] : given?.length ? [given] : published).map((each) =>
      createFailover(each, deployment.chainId, options),
    );
  let rpcs = connect(choice);
  const failover = (): Failover => rpcs[0] as Failover;
  const askAll = (call: Call): Promise<unknown[]> => Promise.all(rpcs.map((rpc) => rpc.request(call)));

  const isVouchedFor = ([filter]: { address: Hex }[]): boolean =>
    allPools(deployment).some(({ address, version }) => address === filter?.address && version > 1);

  async function request(call: Call): Promise<unknown> {
    const { method, params } = call;
    if (rpcs.length === 1 || (method === "eth_getLogs" && isVouchedFor(params as never)))
      return failover().request(call);
    if (method === "eth_getBlockByNumber" && (params as string[])[0] === "latest") {
      const newestOnAll = Math.min(...(await askAll({ method: "eth_blockNumber" })).map(Number));
      return request({ method, params: [numberToHex(newestOnAll), false] });
    }
    const answers = await askAll(call);
    if (new Set(answers.map(essenceOf)).size > 1)
      throw new RpcError(t`The deployment's RPCs disagree about the chain.`);
    return answers[0];
  }

  return {
    ...createClient({ transport: custom({ request }, { retryCount: 0 }), cacheTime: 0 }),
    failover,
    readThrough(next) {
      rpcs = connect(next);
    },
  };
}

/** Nodes give blocks and logs with different fields, so those are compared by the fields that a client uses. */
function essenceOf(answer: unknown): string {
  const ofLog = ({ blockNumber, logIndex, topics, data }: RpcLog): string =>
    [Number(blockNumber), Number(logIndex), topics, data].join();
  if (Array.isArray(answer)) return answer.map(ofLog).sort().join(" ").toLowerCase();
  const block = answer as RpcBlock | null;
  return String(
    block?.hash ? [block.hash, Number(block.number), Number(block.timestamp)] : answer,
  ).toLowerCase();
}
