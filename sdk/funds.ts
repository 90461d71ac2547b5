// What an account holds, what it must hold to pay in, and the most that it can pay in. All is asked through its own wallet.
import { type Address, type Client, erc20Abi } from "viem";
import { getBalance, getGasPrice, readContract } from "viem/actions";
import { MAX_NOTES } from "../protocol/amount.ts";
import { toWei } from "../protocol/coin.ts";
import { type AmountPool, type FixedPool, isAmountPool, type Pool } from "../protocol/deployment.ts";
import { findDataFee, measureGas } from "./chain/gas.ts";
import type { Charge } from "./prompts.ts";
import { readTraits } from "./wallet-traits.ts";

export type Payer = { rpc: Client; chainId: number; address: Address };

/** Some calls, and the storage words that they fill between them. */
export type Load = { calls: number; words: number };

/** About what a call takes besides its data and its new words, and about how long that data is. */
const [CALL_GAS, CALL_BYTES] = [36_000n, 100];

/** The most words that a private account's action fills. */
export const ACTION_WORDS = 4;

/** Wallets offer about twice today's price, and a node wants all of that to be there. */
const RESERVE_FACTOR = 2n;

/** The most that can be paid in is rounded down to this many wei, since the gas in it is a guess. */
const RESERVE_STEP = 10n ** 12n;

/** The load of some deposits and their approvals. Each of a token's approvals and transfers may fill a word. */
export function loadOf(charges: readonly Pick<Charge, "pool">[], approvals: number): Load {
  return {
    calls: charges.length + approvals,
    words: charges.filter(({ pool }) => pool.token).length + approvals,
  };
}

/** About the wei that some calls cost in gas today, with one seal. A deposit cannot be estimated before its approval is mined. */
export async function gasCostOf({ rpc, chainId, address }: Payer, { calls, words }: Load): Promise<bigint> {
  const work = { bytes: CALL_BYTES * calls, words: words + 1 };
  const [gas, price, dataFee] = await Promise.all([
    measureGas(rpc, { chainId, pool: { address, token: null }, from: address }, work),
    getGasPrice(rpc),
    findDataFee(rpc).then((feeOf) => feeOf(CALL_BYTES)),
  ]);
  return gas * price + BigInt(calls) * (CALL_GAS * price + dataFee);
}

/** The account's balance of a token, or of the chain's coin in the unit that contracts see. */
export async function readBalance({ rpc, chainId, address }: Payer, token: Address | null): Promise<bigint> {
  if (!token) return (await getBalance(rpc, { address })) / toWei(chainId, 1n);
  return readContract(rpc, { address: token, abi: erc20Abi, functionName: "balanceOf", args: [address] });
}

/** What is left of a balance of the coin once gas is set aside. A contract's gas is paid by whoever executes its call. */
export async function lessGas(payer: Payer, balance: bigint, load: Load): Promise<bigint> {
  const { rpc, chainId, address } = payer;
  if ((await readTraits(rpc, address, chainId)).kind === "contract") return balance;
  const left = toWei(chainId, balance) - RESERVE_FACTOR * (await gasCostOf(payer, load));
  return left > 0n ? (left - (left % RESERVE_STEP)) / toWei(chainId, 1n) : 0n;
}

/** The largest deposit into pools of one kind and asset that `available` pays for, fees included, and its number of notes. */
export function mostToDeposit(pools: readonly Pool[], available: bigint): { amount: bigint; notes: number } {
  const most = { amount: 0n, notes: 0 };
  for (const { commitFee, minDeposit, maxDeposit } of pools.filter(isAmountPool) as AmountPool[]) {
    const amount = available - commitFee < maxDeposit ? available - commitFee : maxDeposit;
    if (amount >= minDeposit && amount > most.amount) Object.assign(most, { amount, notes: 1 });
  }
  let left = available;
  const sizes = pools.filter((pool) => !isAmountPool(pool)) as FixedPool[];
  for (const { denomination, commitFee } of sizes.sort((a, b) => Number(b.denomination - a.denomination))) {
    for (; most.notes < MAX_NOTES && left >= denomination + commitFee; left -= denomination + commitFee) {
      most.amount += denomination;
      most.notes++;
    }
  }
  return most;
}
