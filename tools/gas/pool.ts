// One pool of either kind, and the transactions whose gas is measured. Each returns the gas of its receipt.
import { setTimeout } from "node:timers/promises";
import {
  type Address,
  encodeFunctionData,
  erc20Abi,
  parseEventLogs,
  parseUnits,
  type TransactionReceipt,
} from "viem";
import { poolAbi, testTokenAbi } from "../../protocol/abi.ts";
import type { Spend, Withdrawal } from "../../protocol/api.ts";
import { AMOUNT_BATCH_SIZE, BATCH_SIZE, type Entry } from "../../protocol/batch.ts";
import { abiOf, encodeWithdrawals } from "../../protocol/calls.ts";
import { coinOf } from "../../protocol/coin.ts";
import { POOL_VERSION, type Pool } from "../../protocol/deployment.ts";
import { revertOf } from "../../services/failure.ts";
import { deployPools, deployTestToken } from "../deploy/contracts.ts";
import type { PoolProver } from "../pool-prover.ts";
import { type GasChain, isDevelopment } from "./chain.ts";
import { type Call, createSender, type Sender } from "./sender.ts";

export type Asset = "native" | "token";
export type Kind = "fixed" | "amount";

/** `approve` is 0 in a native pool. */
type DepositGas = { approve: number; deposit: number };

export type MeteredPool = Sender & {
  settings: Pool;
  batchSize: number;
  /** The amount of each deposit. */
  amount: bigint;
  /** What a relayed withdrawal pays, and gets as gas money. */
  relayed: { fee: bigint; refund: bigint };
  /** The entry that a deposit of this commitment makes. */
  entryOf(commitment: bigint): Entry;
  /** The number of the open batch, and how many entries it has. */
  readOpen(): Promise<{ batch: number; count: number }>;
  /** Deposits each entry. The open batch must be empty. */
  deposit(entries: Entry[]): Promise<DepositGas[]>;
  seal(): Promise<number>;
  /** Sends a lone withdrawal through `withdraw`, and more through `withdrawMany`. */
  withdraw(withdrawals: (Withdrawal | Spend)[], relayer: Address): Promise<number>;
  /** Gives each address a little of the coin and of the pool's token. */
  fund(addresses: Address[]): Promise<void>;
};

export const BATCH_SIZES: Record<Kind, number> = { fixed: BATCH_SIZE, amount: AMOUNT_BATCH_SIZE };

const DAY = 86_400;
const TOKEN_DECIMALS = 6;

/** In the contract's units: a deposit, its fee, and what one withdrawal pays its relayer and gets as gas money. */
export function amountsOf(
  { client: { chain }, divisor }: GasChain,
  asset: Asset,
): Record<"amount" | "commitFee" | "fee" | "refund", bigint> {
  const coins = (amount: string): bigint =>
    parseUnits(amount, coinOf({ ...chain, chainId: chain.id }).decimals) / divisor;
  const units = asset === "token" ? (amount: string): bigint => parseUnits(amount, TOKEN_DECIMALS) : coins;
  const refund = asset === "token" ? coins("0.001") : 0n;
  return { amount: units("1"), commitFee: units("0.001"), fee: units("0.002345"), refund };
}

/** A pool's settings before it is deployed. */
export function settingsOf(chain: GasChain, kind: Kind, asset: Asset): Pool {
  const { amount, commitFee } = amountsOf(chain, asset);
  const { symbol, decimals } =
    asset === "token" ? { symbol: "TUSD", decimals: TOKEN_DECIMALS } : chain.client.chain.nativeCurrency;
  const queue = {
    address: "0x",
    token: null,
    version: POOL_VERSION,
    firstBlock: 0,
    symbol,
    decimals,
    commitFee,
    maxWait: 1,
    turnLength: 1,
  } as const;
  if (kind === "fixed") return { ...queue, commitDeadline: DAY, denomination: amount };
  // A late commit must wait for the deadline. Every other is proved ahead, and so follows its seal at once.
  const commitDeadline = isDevelopment(chain) ? 30 : 300;
  return { ...queue, commitDeadline, minDeposit: amount, maxDeposit: amount, listLife: DAY };
}

/** Deploys a pool in which the chain's account is the depositor, the sequencer and the relayer. */
export async function deployMeteredPool(
  chain: GasChain,
  kind: Kind,
  asset: Asset,
  { withdrawKey, spendKey, slotKey }: PoolProver,
): Promise<MeteredPool> {
  const { client } = chain;
  const account = client.account.address;
  const { amount, commitFee, ...relayed } = amountsOf(chain, asset);
  const price = amount + commitFee;
  const batchSize = BATCH_SIZES[kind];
  const token = asset === "token" ? await deployTestToken(client) : null;
  const planned = { ...settingsOf(chain, kind, asset), token };
  const [deployed] = await deployPools(client, {
    ...planned,
    ...(kind === "fixed" ? { withdrawKey } : { spendKey }),
    slotKey,
    sequencers: [account],
    pools: [planned],
  });
  const settings = { ...planned, ...deployed };
  const { address } = settings;
  const abi = abiOf(settings);
  const sender = await createSender(chain, abi);
  const { limitOf, send, gasOf } = sender;

  const approval = token && {
    to: token,
    data: encodeFunctionData({ abi: erc20Abi, functionName: "approve", args: [address, price] }),
  };
  const depositOf = ({ commitment }: Entry): Call => ({
    to: address,
    data: encodeFunctionData({
      abi,
      functionName: "deposit",
      args: kind === "fixed" ? [commitment] : [commitment, account, amount],
    }),
    value: token ? 0n : price,
  });

  /** Sends one deposit, and returns its gas and the limits that it was sent with. */
  async function depositAlone(entry: Entry): Promise<[DepositGas, { approve?: bigint; deposit: bigint }]> {
    const approveLimit = approval ? await limitOf(approval) : undefined;
    const approve = approval ? await gasOf({ ...approval, gas: approveLimit }) : 0;
    const gas = await limitOf(depositOf(entry));
    return [
      { approve, deposit: await gasOf({ ...depositOf(entry), gas }) },
      { approve: approveLimit, deposit: gas },
    ];
  }

  if (token)
    await gasOf({ to: token, data: encodeFunctionData({ abi: testTokenAbi, functionName: "faucet" }) });

  return {
    ...sender,
    settings,
    batchSize,
    amount,
    relayed,
    entryOf: (commitment) => ({ commitment, depositor: account, ...(kind === "amount" && { amount }) }),

    async readOpen() {
      const [, batch, count] = await client.readContract({ address, abi: poolAbi, functionName: "queue" });
      return { batch: Number(batch), count: Number(count) };
    },

    // Only the deposit that seals costs more than the first. So the others reuse the first one's limits, and share blocks.
    async deposit(entries) {
      const [first, limits] = await depositAlone(entries[0] as Entry);
      const measured = [first];
      const calls = entries
        .slice(1, batchSize - 1)
        .flatMap((entry) => [
          ...(approval ? [{ ...approval, gas: limits.approve }] : []),
          { ...depositOf(entry), gas: limits.deposit },
        ]);
      const used = (await send(calls)).map(({ gasUsed }) => Number(gasUsed));
      while (used.length > 0)
        measured.push({ approve: approval ? (used.shift() as number) : 0, deposit: used.shift() as number });
      for (const last of entries.slice(batchSize - 1)) measured.push((await depositAlone(last))[0]);
      return measured;
    },

    async seal() {
      const call = { to: address, data: encodeFunctionData({ abi: poolAbi, functionName: "seal" }) };
      for (let waits = 0; ; waits++) {
        try {
          return await gasOf(call);
        } catch (error) {
          if (revertOf(error) !== "TooEarlyToSeal" || waits === 30) throw error;
          await setTimeout(1000);
        }
      }
    },

    async withdraw(withdrawals, relayer) {
      const data = encodeWithdrawals(settings, withdrawals, relayer);
      const value = withdrawals.reduce((sum, { refund }) => sum + refund, 0n);
      const [{ logs, gasUsed }] = (await send([{ to: address, data, value }])) as [TransactionReceipt];
      // A skipped withdrawal would make its batch look cheap.
      if (parseEventLogs({ abi, eventName: "Withdrawn", logs }).length !== withdrawals.length)
        throw new Error("A withdrawal that was to be measured was skipped.");
      return Number(gasUsed);
    },

    async fund(addresses) {
      await send(addresses.map((to) => ({ to, value: 1n })));
      if (!token) return;
      await send(
        addresses.map((to) => ({
          to: token,
          data: encodeFunctionData({ abi: erc20Abi, functionName: "transfer", args: [to, 1n] }),
        })),
      );
    },
  };
}
