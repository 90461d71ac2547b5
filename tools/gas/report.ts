// What `slotpool gas` runs: the measurements, and the report that is computed from them.
import { formatEther, type Hex } from "viem";
import { stopThreads } from "../../prover/engines.ts";
import { isTestnet } from "../deploy/networks.ts";
import type { GasRules } from "../geth.ts";
import { withProgress } from "../progress.ts";
import { type AccountsGas, gasPerAction, measureAccounts } from "./accounts.ts";
import type { AmountPoolGas } from "./any-amount.ts";
import { connectChain, isDevelopment, startChain } from "./chain.ts";
import {
  type BatchModel,
  batchModel,
  ERA_DEPTHS,
  SLOT_DEPTHS,
  slotConstraints,
  transferGas,
  withdrawConstraints,
} from "./depths.ts";
import { measurePools, type Plan, type Receipts } from "./measure.ts";
import type { Asset } from "./pool.ts";
import { estimateSpending } from "./spending.ts";
import type { PoolGas, Recipient } from "./steps.ts";
import {
  ACCOUNTS_PAPER_GAS,
  amountTransfersOf,
  type BreakEven,
  breakEvensOf,
  PAPER_GAS,
  TORNADO_GAS,
  type Transfer,
  transfersOf,
  unrelayedTransferOf,
} from "./transfers.ts";

/** One slot depth. The constraints have a figure for each era depth, and the gas one for each withdrawal count. */
export type DepthRow = { slotDepth: number; slot: number[]; withdraw: number[]; gas: number[] };

/** All but `amountPool` and `accounts` is about the fixed pool. */
export type GasReport = {
  paper: number;
  tornado: number;
  receipts: Record<Asset, PoolGas>;
  transfers: Record<Asset, Transfer[]>;
  unrelayedTransfers: Record<Asset, Record<Recipient, number>>;
  computed: {
    breakEvens: Record<Asset, BreakEven[]>;
    /** For the native pool and existing recipients. */
    depths: BatchModel & { eraDepths: number[]; withdrawalCounts: number[]; rows: DepthRow[] };
  };
  amountPool: { receipts: Record<Asset, AmountPoolGas>; transfers: Record<Asset, Transfer[]> };
  /** They are measured only on a chain of our own. A `transfer` is all that one costs in a full batch. */
  accounts?: { paper: number; receipts: Record<Asset, AccountsGas>; transfer: Record<Asset, number> };
};

const FULL_PLAN: Plan<Asset> = {
  assets: ["native", "token"],
  fixed: { partialFills: [1, 2, 4, 8, 16], withdrawalCounts: [1, 2, 4, 8, 16, 32] },
  amount: { partialFills: [1, 4], withdrawalCounts: [1, 4, 16] },
};

/** Fewer sizes, for a chain on which each costs money and needs proofs of its own. */
const SHORT_PLAN: Plan<Asset> = {
  assets: ["native", "token"],
  fixed: { partialFills: [1, 8], withdrawalCounts: [1, 16] },
  amount: { partialFills: [1, 4], withdrawalCounts: [1, 4] },
};

/** Measures every operation on anvil, or on geth under `rules`, and computes the rest of the report from that. */
export async function measureOwnChain(rules?: GasRules): Promise<GasReport> {
  const chain = await startChain(rules);
  const accountsOf = (asset: Asset): Promise<AccountsGas> =>
    withProgress(`Measuring private accounts (${asset})`, () => measureAccounts(chain, asset));
  try {
    const pools = await measurePools(chain, FULL_PLAN);
    return createReport(pools, { native: await accountsOf("native"), token: await accountsOf("token") });
  } finally {
    await Promise.all([stopThreads(), chain.stop()]);
  }
}

/** Measures the pools on any chain. It first says what that will cost, and spends real coins only if it `maySpend`. */
export async function measureRpc(url: string, key: Hex, maySpend: boolean): Promise<GasReport> {
  const chain = await connectChain(url, key);
  const {
    account,
    chain: { id, name, nativeCurrency },
  } = chain.client;
  const coins = (wei: bigint): string =>
    `${Number(formatEther(wei)).toLocaleString("en", { maximumSignificantDigits: 3 })} ${nativeCurrency.symbol}`;
  const balance = await chain.client.getBalance(account);
  if (balance === 0n)
    throw new Error(`The account ${account.address} has no ${nativeCurrency.symbol} on ${name}.`);

  const { gas, wei } = await estimateSpending(chain, SHORT_PLAN);
  const cost = `Measuring ${name} takes up to about ${gas.toLocaleString("en")} gas, and ${coins(wei)} at today's price.`;
  if (balance < wei) throw new Error(`${cost} The account ${account.address} has only ${coins(balance)}.`);
  if (!maySpend && !isDevelopment(chain) && !isTestnet(id))
    throw new Error(`${cost} None of it comes back. Nothing was sent: add --yes to go on.`);
  console.error(`${cost} None of it comes back.`);
  return createReport(await measurePools(chain, SHORT_PLAN).finally(stopThreads));
}

export function createReport(
  { fixed: receipts, amount }: Receipts<Asset>,
  accounts?: Record<Asset, AccountsGas>,
): GasReport {
  const { native, token } = receipts;
  const model = batchModel(native);
  const rows = SLOT_DEPTHS.map((slotDepth) => ({
    slotDepth,
    slot: ERA_DEPTHS.map((eraDepth) => slotConstraints(slotDepth, eraDepth)),
    withdraw: ERA_DEPTHS.map((eraDepth) => withdrawConstraints(slotDepth, eraDepth)),
    gas: native.relayed.map(({ count, existing }) => transferGas(model, slotDepth, existing / count)),
  }));
  const withdrawalCounts = native.relayed.map(({ count }) => count);
  return {
    paper: PAPER_GAS,
    tornado: TORNADO_GAS,
    receipts,
    transfers: { native: transfersOf(native), token: transfersOf(token) },
    unrelayedTransfers: { native: unrelayedTransferOf(native), token: unrelayedTransferOf(token) },
    computed: {
      breakEvens: { native: breakEvensOf(native), token: breakEvensOf(token) },
      depths: { ...model, eraDepths: ERA_DEPTHS, withdrawalCounts, rows },
    },
    amountPool: {
      receipts: amount,
      transfers: { native: amountTransfersOf(amount.native), token: amountTransfersOf(amount.token) },
    },
    accounts: accounts && {
      paper: ACCOUNTS_PAPER_GAS,
      receipts: accounts,
      transfer: {
        native: gasPerAction(accounts.native.transfers),
        token: gasPerAction(accounts.token.transfers),
      },
    },
  };
}
