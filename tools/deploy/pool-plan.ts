// What an operator's `--pool` options mean, and whether their commit fees would pay for today's gas.
import {
  type Address,
  type BaseError,
  type Client,
  decodeAbiParameters,
  erc20Abi,
  formatEther,
  formatUnits,
  hexToString,
  isAddress,
  size,
  toFunctionSelector,
  trim,
  zeroAddress,
} from "viem";
import { call, getCode, readContract } from "viem/actions";
import { parseAmount, type Unit } from "../../protocol/amount.ts";
import { NOTE_BOUND } from "../../protocol/any-amount/state.ts";
import { AMOUNT_BATCH_SIZE, BATCH_SIZE } from "../../protocol/batch.ts";
import { coinOf, toWei } from "../../protocol/coin.ts";
import type { AmountPool, Pool } from "../../protocol/deployment.ts";
import { COMMIT, findDataFee, measureGas, readMarket, SEAL, type Work } from "../../sdk/chain/gas.ts";
import type { PoolAmounts } from "./contracts.ts";
import type { Network } from "./networks.ts";

export type PlannedPool = PoolAmounts & Pick<Pool, "symbol" | "decimals">;

const DAY = 86_400;

/** A list that is posted again with no change. The word stands in for the three that it overwrites. */
const POST_LIST: Work = { bytes: 164, words: 1 };

/** The code that Hedera shows for a token of its token service: a proxy to 0x167 (HIP-719), or a delegation to it (HIP-1340). */
const HTS_CODE = /610167905077618dc65e|^0xef01000{37}167$/;

/** Reads one `--pool` option, and asks its token for its symbol and decimals. Only a range takes the `listLife`. */
export async function planPool(
  text: string,
  listLife: number,
  network: Network,
  rpc: Client,
): Promise<PlannedPool> {
  const [amount = "", fee, token, ...more] = text.split(":");
  if (fee === undefined || more.length > 0 || (token !== undefined && !isAddress(token))) {
    throw new Error(
      `--pool ${text} is not amount:fee or least..most:fee, with :address after it for a token.`,
    );
  }
  const unit = token ? await readToken(token, network, rpc) : coinOf(network);
  const isRange = /\.\.|.[-–]/.test(amount);
  return {
    ...unit,
    token: (token?.toLowerCase() ?? null) as Address | null,
    ...(isRange
      ? { ...readRange(amount, unit), listLife }
      : { denomination: parseAmount("--pool", amount, unit) }),
    commitFee: parseAmount("--pool", fee, unit),
  };
}

function readRange(text: string, unit: Unit): Pick<AmountPool, "minDeposit" | "maxDeposit"> {
  const [least, most, ...more] = text.split("..");
  // Three points could be read in two ways, as in 1...5.
  if (!least || !most || more.length > 0 || text.includes("..."))
    throw new Error(`--pool ${text} is not a range. Write it as least..most, such as 0.01..100.`);
  const [minDeposit, maxDeposit] = [parseAmount("--pool", least, unit), parseAmount("--pool", most, unit)];
  if (minDeposit === 0n) throw new Error(`--pool ${text}: The smallest deposit must be above 0.`);
  if (minDeposit > maxDeposit) throw new Error(`--pool ${text}: The smallest deposit is above the largest.`);
  if (maxDeposit >= NOTE_BOUND) {
    const limit = formatUnits(NOTE_BOUND - 1n, unit.decimals);
    throw new Error(`--pool ${text}: A note can hold at most ${limit} ${unit.symbol}.`);
  }
  return { minDeposit, maxDeposit };
}

/** Throws unless a pool or accounts could hold the token. */
export async function readToken(address: Address, { chainName }: Network, rpc: Client): Promise<Unit> {
  if (HTS_CODE.test((await getCode(rpc, { address })) ?? "")) {
    throw new Error(
      `${address} is a token of the Hedera Token Service, which the contracts could not receive. Choose an ERC-20 contract.`,
    );
  }
  async function readSymbol(): Promise<string> {
    const { data = "0x" } = await call(rpc, { to: address, data: toFunctionSelector("symbol()") });
    // MKR and other early tokens give a bytes32.
    return size(data) === 32
      ? hexToString(trim(data, { dir: "right" }))
      : decodeAbiParameters([{ type: "string" }], data)[0];
  }
  const token = { address, abi: erc20Abi };
  const [symbol, decimals] = await Promise.all([
    readSymbol(),
    readContract(rpc, { ...token, functionName: "decimals" }),
    readContract(rpc, { ...token, functionName: "balanceOf", args: [address] }),
    readContract(rpc, { ...token, functionName: "allowance", args: [address, address] }),
  ]).catch((cause: unknown) => {
    throw new Error(`${address} is not an ERC-20 token on ${chainName}.`, { cause });
  });
  if (!/^[^\p{C}=]{1,32}$/u.test(symbol)) throw new Error(`${address} has no symbol that could be shown.`);
  return { symbol, decimals };
}

export type Outlook = { network: Network; from: Address; maxWait: number; dailyLoss: bigint };

const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, useGrouping: false });

export function formatCoins(wei: bigint, { nativeCurrency }: Network): string {
  return `${digits.format(Number(formatEther(wei)))} ${nativeCurrency.symbol}`;
}

/** What each work would cost now, in wei, in a contract that pays its fees in `token`. */
export async function priceWork(
  rpc: Client,
  token: Address | null,
  { network: { chainId }, from }: Outlook,
  works: readonly Work[],
): Promise<bigint[]> {
  const [{ price }, dataFee] = await Promise.all([readMarket(rpc), findDataFee(rpc)]);
  async function costOf(work: Work): Promise<bigint> {
    const gas = await measureGas(rpc, { chainId, pool: { address: zeroAddress, token }, from }, work);
    return gas * price + (await dataFee(work.bytes));
  }
  return Promise.all(works.map(costOf)).catch((cause: BaseError) => {
    throw new Error(`Gas cannot be estimated from ${from}, which must hold coins: ${cause.details}`, {
      cause,
    });
  });
}

/** `loss` is what a batch of one `entry` loses, in wei. */
export function describeBudget(
  loss: bigint,
  entry: string,
  { network, maxWait, dailyLoss }: Outlook,
): string {
  return (
    `A --daily-loss of ${formatCoins(dailyLoss, network)} covers ${dailyLoss / loss} batches of one ${entry} a day, ` +
    `and --max-wait allows ${Math.ceil(DAY / maxWait)}.`
  );
}

/** Says what a batch of this pool would cost a sequencer now, and how far its fees and `dailyLoss` would go. */
export async function adviseOnFee(rpc: Client, pool: PlannedPool, outlook: Outlook): Promise<string> {
  const { token, symbol, decimals, commitFee } = pool;
  const { network } = outlook;
  const works = [COMMIT, SEAL, POST_LIST];
  const [commit, seal, post] = (await priceWork(rpc, token, outlook, works)) as [bigint, bigint, bigint];

  const coins = (wei: bigint): string => formatCoins(wei, network);
  const tokens = (amount: bigint): string => `${formatUnits(amount, decimals)} ${symbol}`;
  const isFixed = "denomination" in pool;
  const title = isFixed
    ? tokens(pool.denomination)
    : `${formatUnits(pool.minDeposit, decimals)} to ${tokens(pool.maxDeposit)}`;
  if (commit === 0n) return `${title}: gas is free on this chain today.`;
  const lists = isFixed
    ? ""
    : ` Renewing its list costs each seat ${coins((post * BigInt(2 * DAY)) / BigInt(pool.listLife))} a day.`;
  const opening = `${title}: a commit costs ${coins(commit)} at today's gas.${lists}`;
  // A batch that is not full takes a seal too. The worth of a token's fee is not known here.
  const fee = token ? 0n : toWei(network.chainId, commitFee);
  const loss = commit + seal - fee;
  const full = BigInt(isFixed ? BATCH_SIZE : AMOUNT_BATCH_SIZE);
  const headroom = `A full batch does until gas is ${digits.format(Number(fee * full) / Number(commit))} times as dear.`;
  if (loss <= 0n) return `${opening} A batch of one deposit pays for itself. ${headroom}`;

  function describeFees(): string {
    const even = coins(commit / full);
    if (token) return `A full batch pays for itself if the fee of ${tokens(commitFee)} is worth ${even}.`;
    if (fee * full < commit) return `Even a full batch loses money: it needs a fee of ${even}.`;
    const least = Math.min(Number((commit + seal + fee - 1n) / fee), Number(full));
    return `A batch pays for itself from ${least} deposits. ${headroom}`;
  }
  return `${opening} ${describeFees()} ${describeBudget(loss, "deposit", outlook)}`;
}
