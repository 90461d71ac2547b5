// Tells an operator whether the fees of the planned pools and accounts would pay for today's gas.
import { type Address, type BaseError, type Client, formatEther, formatUnits, zeroAddress } from "viem";
import { BATCH_ACTIONS } from "../../protocol/accounts/events.ts";
import { AMOUNT_BATCH_SIZE, BATCH_SIZE } from "../../protocol/batch.ts";
import { toWei } from "../../protocol/coin.ts";
import { COMMIT, findDataFee, measureGas, readMarket, SEAL, type Work } from "../../sdk/chain/gas.ts";
import type { PlannedAccounts } from "./accounts-plan.ts";
import type { Network } from "./networks.ts";
import type { PlannedPool } from "./pool-plan.ts";

const DAY = 86_400;

/** The work of posting an unchanged list again. One new storage word stands in for the three that it overwrites. */
const POST_LIST: Work = { bytes: 164, words: 1 };

/**
 * The work of settling a batch of transfers. `restPercent` is mostly for the two storage words that each transfer
 * overwrites, and for the batch's polynomial.
 */
export function settleWork(transfers: number): Work {
  const work = { bytes: 900 + 480 * transfers, pairs: 4, multiplications: 3, hasFee: true };
  return { ...work, restPercent: 45 + 4 * transfers };
}

/** What the advice assumes. `from` is the account from which gas is estimated, and `dailyLoss` is in wei. */
type Assumptions = { network: Network; from: Address; maxWait: number; dailyLoss: bigint };

const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, useGrouping: false });

function formatCoins(wei: bigint, { nativeCurrency }: Network): string {
  return `${digits.format(Number(formatEther(wei)))} ${nativeCurrency.symbol}`;
}

/** What each work would cost now, in wei, in a contract that pays its fees in `token`. */
async function priceWork(
  rpc: Client,
  token: Address | null,
  { network: { chainId }, from }: Assumptions,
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

/** Says how many batches of one `entry` a day's budget covers. Each of them loses `loss` wei. */
function describeBudget(loss: bigint, entry: string, { network, maxWait, dailyLoss }: Assumptions): string {
  return (
    `A --daily-loss of ${formatCoins(dailyLoss, network)} covers ${dailyLoss / loss} batches of one ${entry} a day, ` +
    `and --max-wait allows ${Math.ceil(DAY / maxWait)}.`
  );
}

/** Says what a batch of this pool would cost a sequencer now, and how far its fees and `dailyLoss` would go. */
export async function adviseOnCommitFee(
  rpc: Client,
  pool: PlannedPool,
  assumptions: Assumptions,
): Promise<string> {
  const { token, symbol, decimals, commitFee } = pool;
  const { network } = assumptions;
  const works = [COMMIT, SEAL, POST_LIST];
  const [commit, seal, post] = (await priceWork(rpc, token, assumptions, works)) as [bigint, bigint, bigint];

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
  return `${opening} ${describeFees()} ${describeBudget(loss, "deposit", assumptions)}`;
}

/** Says what a batch of transfers would cost a node now, and how far the fees and `dailyLoss` would go. */
export async function adviseOnActionFee(
  rpc: Client,
  { symbol, actionFee }: PlannedAccounts,
  assumptions: Assumptions,
): Promise<string> {
  const { network } = assumptions;
  const works = [settleWork(BATCH_ACTIONS), settleWork(1), SEAL];
  // The fees are in the chain's coin, and a transfer moves no token.
  const [full, lone, seal] = (await priceWork(rpc, null, assumptions, works)) as [bigint, bigint, bigint];
  const title = `Accounts in ${symbol}`;
  if (full === 0n) return `${title}: gas is free on this chain today.`;

  const coins = (wei: bigint): string => formatCoins(wei, network);
  const opening = `${title}: at today's gas a full batch costs a node about ${coins(full)}, and a batch of one ${coins(lone + seal)}.`;
  const [fee, size] = [toWei(network.chainId, actionFee), BigInt(BATCH_ACTIONS)];
  const loss = lone + seal - fee;
  if (loss <= 0n) return `${opening} A batch of one action pays for itself.`;

  const costOf = (count: bigint): bigint =>
    count === size ? full : seal + lone + ((full - lone) * (count - 1n)) / (size - 1n);
  const counts = Array.from({ length: BATCH_ACTIONS }, (_, at) => BigInt(at + 1));
  const least = counts.find((count) => count * fee >= costOf(count));
  const fees = least
    ? `A batch pays for itself from ${least} actions.`
    : `Even a full batch loses money: it needs a fee of ${coins(full / size)}.`;
  return `${opening} ${fees} ${describeBudget(loss, "action", assumptions)}`;
}
