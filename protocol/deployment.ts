// The schema of deployment.json, and the questions that every party asks of a deployment.
import { type Chain, defineChain } from "viem";
import * as z from "zod/mini";
import { type Note, NoteError } from "./fixed/note.ts";
import { address, bytes32, count, uint256 } from "./json.ts";
import { t } from "./text.ts";

export const LOCAL_CHAIN_ID = 31337;

/** The version of the contracts that this release deploys. */
export const POOL_VERSION = 2;

const queueFields = {
  address,
  /** A pool of version 1 keeps no history hash, so only the RPC's own logs can show its payouts. */
  version: z._default(z.literal([1, POOL_VERSION], "is of a newer Slotpool"), 1),
  /** `null` for the chain's own coin. */
  token: z.nullable(address),
  symbol: z.string(),
  decimals: count,
  firstBlock: count,
  commitFee: uint256,
  maxWait: count,
  turnLength: count,
  commitDeadline: count,
};

const fixedPoolSchema = z.object({ ...queueFields, denomination: uint256 });

const amountPoolSchema = z.object({
  ...queueFields,
  version: z._default(z.literal(POOL_VERSION, "is of a newer Slotpool"), POOL_VERSION),
  minDeposit: uint256,
  maxDeposit: uint256,
  /** For how many seconds a seat's list is usable after it was posted. */
  listLife: count,
});

/** `address` signs and sends its settlements, `publicKey` is its X25519 key, and `url` serves its API and its peers. */
const nodeSchema = z.object({ address, publicKey: bytes32, url: z.url() });

export const accountsSchema = z.object({
  ...z.omit(z.object(queueFields), { version: true, commitFee: true, turnLength: true }).shape,
  /** What each action pays the nodes, in the chain's coin. */
  actionFee: uint256,
  nodes: z.tuple([nodeSchema, nodeSchema, nodeSchema]),
});

/** A page that the app links to. Any other scheme could run a script. */
const webUrl = z.url({ protocol: /^https?$/ });

/** `deployment.json`: all that a client must know, and may trust, about a set of pools. */
export const deploymentSchema = z
  .object({
    chainId: count,
    chainName: z.string(),
    nativeCurrency: z.object({ name: z.string(), symbol: z.string(), decimals: count }),
    rpcUrl: z.url(),
    /** Further RPCs, run by others. A client believes a pool only if they all show the same state. */
    otherRpcUrls: z.optional(z.array(z.url())),
    apiUrl: z.url(),
    /** The APIs of further sequencers, among which a visitor may choose a relayer. */
    otherRelayers: z.optional(z.array(z.url())),
    /** Who runs the site, in their own words. */
    operator: z.optional(z.object({ name: z.string(), url: webUrl })),
    /** Where the site's source is published. Without it, the site links to its own archive. */
    sourceUrl: z.optional(webUrl),
    /** A block explorer, which History links to. `deploy` names the one that viem knows. */
    explorerUrl: z.optional(webUrl),
    /** The service that pools benchmark results. */
    resultsUrl: z.optional(z.url()),
    /** Local stack only: builds the benchmark's artifacts on demand. */
    builderUrl: z.optional(z.url()),
    /** How far the indexer's data may trail the RPC's head before a client reads the RPC instead. */
    maxLagBlocks: count,
    /** Folders that hold copies of the site's key files. The hash of their manifest spares a client from trusting them. */
    mirrors: z.optional(z.object({ urls: z.array(z.url()), manifestSha256: z.string() })),
    /** The fixed pools. */
    pools: z.array(fixedPoolSchema),
    amountPools: z.optional(z.array(amountPoolSchema)),
    /** The contracts of private accounts, one for each asset. */
    accounts: z.optional(z.array(accountsSchema)),
    /** Local stack only: what it is doing to set the accounts up. Once it has, `accounts` takes this field's place. */
    accountsProgress: z.optional(z.string()),
    /** Local chain only: unlocked accounts for a visitor, and the accounts that seeded the pools. `payees` have private accounts. */
    demo: z.optional(
      z.object({
        account: address,
        deniedAccount: address,
        depositors: z.array(address),
        payees: z.optional(z.array(address)),
      }),
    ),
  })
  .check(
    z.refine(
      ({ pools, amountPools = [], accounts = [] }) => pools.length + amountPools.length + accounts.length > 0,
      "must have a pool",
    ),
  );

export type Deployment = z.output<typeof deploymentSchema>;
export type FixedPool = z.output<typeof fixedPoolSchema>;
export type AmountPool = z.output<typeof amountPoolSchema>;
export type AccountsContract = z.output<typeof accountsSchema>;
export type Pool = FixedPool | AmountPool;

export const isAmountPool = (pool: Pool): pool is AmountPool => "maxDeposit" in pool;

/** The fixed pools, and then the any-amount pools. */
export function allPools({ pools, amountPools = [] }: Pick<Deployment, "pools" | "amountPools">): Pool[] {
  return [...pools, ...amountPools];
}

/** The pools, and then the contracts of private accounts. */
export function allContracts(
  deployment: Pick<Deployment, "pools" | "amountPools" | "accounts">,
): (Pool | AccountsContract)[] {
  return [...allPools(deployment), ...(deployment.accounts ?? [])];
}

export function chainOf(
  deployment: Pick<Deployment, "chainId" | "chainName" | "nativeCurrency" | "rpcUrl">,
): Chain {
  return defineChain({
    id: deployment.chainId,
    name: deployment.chainName,
    nativeCurrency: deployment.nativeCurrency,
    rpcUrls: { default: { http: [deployment.rpcUrl] } },
  });
}

export function relayersOf({ apiUrl, otherRelayers = [] }: Deployment): string[] {
  return [apiUrl, ...otherRelayers];
}

export function isLocal({ chainId, rpcUrl }: Pick<Deployment, "chainId" | "rpcUrl">): boolean {
  return chainId === LOCAL_CHAIN_ID && isLoopback(rpcUrl);
}

export function isLoopback(url: string): boolean {
  return ["127.0.0.1", "localhost", "[::1]"].includes(new URL(url).hostname);
}

/** The pool that a note belongs to. */
export function poolOf(deployment: Deployment, note: Pick<Note, "chainId" | "pool">): FixedPool {
  if (note.chainId !== deployment.chainId) {
    throw new NoteError(
      t`This note is for another chain (${note.chainId}), and this is ${deployment.chainName} (${deployment.chainId}). Its money is untouched: open it where you deposited it.`,
    );
  }
  const pool = deployment.pools.find(({ address }) => address === note.pool);
  if (!pool) {
    throw new NoteError(
      isLocal(deployment)
        ? t`This note is for another pool (${note.pool}). The local chain may have been reset since it was made.`
        : t`This note is for another pool (${note.pool}). Its money is untouched: open it where you deposited it.`,
    );
  }
  return pool;
}
