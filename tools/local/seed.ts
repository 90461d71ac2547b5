// The demo deposits that give each local pool a crowd, and the demo account's tokens.
import { randomBytes } from "node:crypto";
import { type Address, bytesToBigInt, encodeFunctionData, type Hash, type Hex, parseUnits } from "viem";
import { amountPoolAbi, poolAbi, testTokenAbi } from "../../protocol/abi.ts";
import { isAmountPool, type Pool } from "../../protocol/deployment.ts";
import type { AnvilClient } from "../anvil.ts";
import { DEMO_TOKENS, TOKEN_DECIMALS } from "./settings.ts";

type Call = { account: Address; to: Address; data: Hex; value?: bigint };

/** The gas limit of each call. An estimate would not see the calls that are still pending. */
const GAS = 200_000n;
const FAUCET_DRAW = parseUnits("1000", TOKEN_DECIMALS);

/** Makes a real deposit of each amount, from the depositors in turn. No one can withdraw them. */
export function seed(
  client: AnvilClient,
  pool: Pool,
  depositors: Address[],
  amounts: bigint[],
): Promise<void> {
  return sendAll(
    client,
    amounts.flatMap((amount, at) => deposit(pool, depositors[at % depositors.length] as Address, amount)),
  );
}

/**
 * Gives `to` the demo's tokens. `giver` draws them, so that the visitor's account sends nothing that its wallet does
 * not know of.
 */
export function giveTokens(client: AnvilClient, token: Address, giver: Address, to: Address): Promise<void> {
  const amount = parseUnits(DEMO_TOKENS, TOKEN_DECIMALS);
  const data = encodeFunctionData({ abi: testTokenAbi, functionName: "transfer", args: [to, amount] });
  return sendAll(client, [...draw(token, giver, amount), { account: giver, to: token, data }]);
}

function deposit(pool: Pool, account: Address, amount: bigint): Call[] {
  const { address, token } = pool;
  const price = amount + pool.commitFee;
  const commitment = bytesToBigInt(randomBytes(31));
  const data = isAmountPool(pool)
    ? encodeFunctionData({ abi: amountPoolAbi, functionName: "deposit", args: [commitment, account, amount] })
    : encodeFunctionData({ abi: poolAbi, functionName: "deposit", args: [commitment] });
  if (!token) return [{ account, to: address, data, value: price }];

  const approval = encodeFunctionData({ abi: testTokenAbi, functionName: "approve", args: [address, price] });
  return [
    ...draw(token, account, price),
    { account, to: token, data: approval },
    { account, to: address, data },
  ];
}

/** Enough draws from the faucet for `amount`. */
function draw(token: Address, account: Address, amount: bigint): Call[] {
  const data = encodeFunctionData({ abi: testTokenAbi, functionName: "faucet" });
  return Array(Number((amount + FAUCET_DRAW - 1n) / FAUCET_DRAW)).fill({ account, to: token, data });
}

async function sendAll(client: AnvilClient, calls: Call[]): Promise<void> {
  // Calls go out before earlier ones are mined, so the nonces are counted here.
  const nonces = new Map<Address, number>();
  const sent: Hash[] = [];
  for (const call of calls) {
    const nonce = nonces.get(call.account) ?? (await client.getTransactionCount({ address: call.account }));
    nonces.set(call.account, nonce + 1);
    sent.push(await client.sendTransaction({ ...call, nonce, gas: GAS }));
  }
  for (const hash of sent) {
    const { status } = await client.waitForTransactionReceipt({ hash });
    if (status !== "success") throw new Error(`Seeding the local chain failed in transaction ${hash}.`);
  }
}
