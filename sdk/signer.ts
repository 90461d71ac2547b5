// The account that signs an operation. Every question about it goes through its own signer, so the client's RPC
// learns nothing of it.

import {
  type Address,
  BaseError,
  type Client,
  createClient,
  custom,
  type Hex,
  keccak256,
  type LocalAccount,
  numberToHex,
  type TypedDataDefinition,
  UserRejectedRequestError,
} from "viem";
import {
  estimateFeesPerGas,
  estimateGas,
  getBalance,
  getBlock,
  getBlockNumber,
  getChainId,
  getCode,
  getGasPrice,
  getTransactionCount,
  sendRawTransaction,
  signTypedData,
  call as simulate,
} from "viem/actions";
import { describeAmount } from "../protocol/amount.ts";
import { toWei } from "../protocol/coin.ts";
import type { Deployment, Pool } from "../protocol/deployment.ts";
import { t } from "../protocol/text.ts";
import { measureGas, type Work } from "./chain/gas.ts";
import { invalidInput, SlotpoolError } from "./errors.ts";
import { gasCostOf, type Load, type Payer } from "./funds.ts";
import { readTraits, type Traits } from "./wallet-traits.ts";

/** A viem wallet client. Its account may be a local one, or one that a wallet signs for. */
export type Signer = {
  account?: { address: string; type: string } | undefined;
  request(call: never): Promise<unknown>;
};

/** Work that a stand-in measures for a contract. */
type Measured = { pool: Pick<Pool, "address" | "token">; work: Work };

/** `value` is as the contract sees it. */
export type Call = {
  to: Address;
  data: Hex;
  value?: bigint;
  /** Is measured in place of the call, which the RPC then does not see before it is signed. */
  standIn?: Measured;
  /** What the call may have to do besides, if others' transactions come first. */
  mayAdd?: Measured;
};

/** What is known of a transaction. */
type Trace = { transaction?: Hex; nonce?: number; nonceUsedIn?: number; hasSucceeded?: boolean };

export type Wallet = Payer &
  Traits & {
    /** Throws unless the account has `value` of the chain's coin, as the contract sees it, and any gas that it must pay for `load`. */
    checkCoins(value: bigint, load?: Load): Promise<void>;
    /** Does all that comes before sending. If it throws, nothing was sent. If `send` throws, only "declined" says so. */
    prepare(call: Call): Promise<{ trace: Trace; send(): Promise<Hex> }>;
    /** Signs a message under EIP-712. */
    sign(message: TypedDataDefinition): Promise<Hex>;
    /** Adds what the chain now shows of a transaction of this account. */
    inspect(trace: Trace): Promise<Trace>;
    /** Gives a block by which all that the account has sent was mined, or `undefined` while something is pending. */
    settledIn(): Promise<number | undefined>;
  };

/** A stand-in's gas is raised to this, which leaves room for a recipient that is a smart account. */
const STAND_IN_PERCENT = 150n;

/** What the cheapest transaction takes. */
const LEAST_GAS = 21_000n;

/** Checks that the signer is on the contract's chain, and signs for the address that the user agreed to. */
export async function openWallet(
  deployment: Deployment,
  signer: Signer | undefined,
  address: Address,
  contract: Pick<Pool, "address">,
): Promise<Wallet> {
  if (!signer) throw invalidInput(t`This operation needs a signer.`);
  const { chainId, chainName, nativeCurrency } = deployment;
  // A request is never repeated: a wallet that is asked twice pays twice.
  const request = (call: unknown): Promise<unknown> =>
    (signer.request as Client["request"])(call as never, { retryCount: 0 });
  const rpc = createClient({ transport: custom({ request }, { retryCount: 0 }), cacheTime: 0 });
  const local = signer.account?.type === "local" ? (signer.account as LocalAccount) : undefined;
  let nextNonce = 0;
  const seenUsed = new Set<number>();

  const [theirChainId, code, traits] = await Promise.all([
    getChainId(rpc),
    getCode(rpc, { address: contract.address }),
    local ? ({ kind: "ordinary" } satisfies Traits) : readTraits(rpc, address, chainId),
  ]).catch(walletFailed);
  if (theirChainId !== chainId)
    throw new SlotpoolError("wallet", t`The wallet is on another chain. Switch it to ${chainName}.`);
  if (!code)
    throw new SlotpoolError(
      "wallet",
      t`The wallet finds no pool at this address. Check its RPC for ${chainName}.`,
    );
  if (signer.account && signer.account.address.toLowerCase() !== address) {
    throw new SlotpoolError(
      "wallet",
      t`The wallet is on another account than the one that this was planned for.`,
    );
  }

  const payer = { rpc, chainId, address };
  const inCoins = (wei: bigint): string => describeAmount(wei, nativeCurrency);

  async function checkWei(value: bigint, gasCost: bigint): Promise<void> {
    const balance = await getBalance(rpc, { address });
    if (balance >= value + gasCost) return;
    const [held, needed] = [inCoins(balance), inCoins(value + gasCost)];
    throw new SlotpoolError(
      "funds",
      gasCost > 0n
        ? t`This account holds ${held}, too little to cover this and its gas. It needs about ${needed}.`
        : t`This account holds ${held}, too little to cover this. It needs ${needed}.`,
    );
  }

  async function checkCoins(value: bigint, load?: Load): Promise<void> {
    const wei = toWei(chainId, value);
    if (!load || traits.kind !== "ordinary") return checkWei(wei, 0n);
    // Some nodes estimate nothing for an account that is empty.
    const gasCost = await gasCostOf(payer, load).catch(async (error: unknown) => {
      await checkWei(wei, LEAST_GAS * (await getGasPrice(rpc)));
      throw error;
    });
    await checkWei(wei, gasCost);
  }

  /** Signs a call with a local key. viem's own `sendTransaction` may show the call to the RPC before it is signed. */
  async function sign(
    account: LocalAccount,
    call: { to: Address; data: Hex; value: bigint; gas: bigint },
  ): ReturnType<Wallet["prepare"]> {
    const [pending, { baseFeePerGas }] = await Promise.all([
      getTransactionCount(rpc, { address, blockTag: "pending" }),
      getBlock(rpc),
    ]);
    const fees =
      baseFeePerGas === null
        ? { gasPrice: await getGasPrice(rpc) }
        : await estimateFeesPerGas(rpc, { chain: null });
    await checkWei(call.value, call.gas * (fees.gasPrice ?? fees.maxFeePerGas));
    // An RPC may be slow to count the transaction before this one.
    const nonce = Math.max(pending, nextNonce);
    const serializedTransaction = await account.signTransaction({ ...call, ...fees, chainId, nonce });
    async function send(): Promise<Hex> {
      const hash = await sendRawTransaction(rpc, { serializedTransaction }).catch(rpcFailed);
      nextNonce = nonce + 1;
      return hash;
    }
    return { trace: { nonce, transaction: keccak256(serializedTransaction) }, send };
  }

  async function gasLimitOf({ to, data, standIn, mayAdd }: Call, value: bigint): Promise<bigint> {
    const measure = ({ pool, work }: Measured): Promise<bigint> =>
      measureGas(rpc, { chainId, pool, from: address }, work);
    const [main, extra] = await Promise.all([
      standIn
        ? measure(standIn).then((measured) => (measured * STAND_IN_PERCENT) / 100n)
        : estimateGas(rpc, { account: address, to, data, value, prepare: false }),
      mayAdd ? measure(mayAdd) : 0n,
    ]);
    return main + extra;
  }

  /**
   * The limit for an account that may not pay its own gas, or `undefined` to leave it to the wallet. A Safe would take one
   * as its `safeTxGas`. That is fixed days before it is used, and turns a call that fails into a transaction that succeeds.
   */
  async function smartLimitOf(call: Call, value: bigint): Promise<bigint | undefined> {
    const gas = traits.kind === "contract" ? undefined : await gasLimitOf(call, value).catch(() => undefined);
    if (!gas && !call.standIn) await simulate(rpc, { account: address, to: call.to, data: call.data, value });
    return gas;
  }

  async function prepare(call: Call): ReturnType<Wallet["prepare"]> {
    const { to, data } = call;
    const value = toWei(chainId, call.value ?? 0n);
    let gas: bigint | undefined;
    if (traits.kind === "ordinary") {
      gas = await gasLimitOf(call, value).catch(async (error: unknown) => {
        await checkCoins(call.value ?? 0n, { calls: 1, words: 0 });
        throw error;
      });
      if (local) return sign(local, { to, data, value, gas });
      await checkWei(value, gas * (await getGasPrice(rpc)));
    } else {
      await checkWei(value, 0n);
      gas = await smartLimitOf(call, value);
    }
    const transaction = {
      chainId: numberToHex(chainId),
      from: address,
      to,
      data,
      value: numberToHex(value),
      ...(gas !== undefined && { gas: numberToHex(gas) }),
    };
    return {
      trace: {},
      send: () => rpc.request({ method: "eth_sendTransaction", params: [transaction] }).catch(walletFailed),
    };
  }

  async function inspect(trace: Trace): Promise<Trace> {
    // A Safe makes up a transaction with nonce 0 for a call that still waits for its owners.
    if (traits.kind === "contract") return trace;
    const { transaction } = trace;
    let { nonce } = trace;
    if (nonce === undefined && transaction) {
      const found = await rpc.request({ method: "eth_getTransactionByHash", params: [transaction] });
      // A smart account's call travels in someone else's transaction, whose nonce says nothing of it.
      if (found?.from.toLowerCase() === address) nonce = Number(found.nonce);
    }
    if (nonce === undefined || trace.nonceUsedIn !== undefined) return trace;
    const blockNumber = await getBlockNumber(rpc);
    const isUsed = (await getTransactionCount(rpc, { address, blockNumber })) > nonce;
    if (!isUsed) return { transaction, nonce };
    const receipt =
      transaction && (await rpc.request({ method: "eth_getTransactionReceipt", params: [transaction] }));
    // A node that is in the middle of a block may count a transaction that its block number and receipts do not show
    // yet. So one with no receipt is taken for replaced only at the second look.
    if (!receipt && !seenUsed.has(nonce)) {
      seenUsed.add(nonce);
      return { transaction, nonce };
    }
    return { transaction, nonce, nonceUsedIn: Number(blockNumber), hasSucceeded: receipt?.status === "0x1" };
  }

  async function settledIn(): Promise<number | undefined> {
    const sent = await getTransactionCount(rpc, { address, blockTag: "pending" });
    const blockNumber = await getBlockNumber(rpc);
    return (await getTransactionCount(rpc, { address, blockNumber })) >= sent
      ? Number(blockNumber)
      : undefined;
  }

  return {
    ...payer,
    ...traits,
    checkCoins: (value, load) => checkCoins(value, load).catch(walletFailed),
    prepare: (call) => prepare(call).catch(walletFailed),
    sign: (message) => signTypedData(rpc, { account: local ?? address, ...message }).catch(walletFailed),
    inspect: (trace) => inspect(trace).catch(() => trace),
    settledIn: () => settledIn().catch(walletFailed),
  };
}

/**
 * The error for a wallet's failure. Only code 4001 is "declined": a hardware wallet declines with -32603, but a wallet
 * that fails after sending gives that too.
 */
export function walletError(cause: unknown): SlotpoolError {
  if (cause instanceof SlotpoolError) return cause;
  return (cause as { code?: unknown } | undefined)?.code === UserRejectedRequestError.code
    ? new SlotpoolError("declined", t`You declined the request in your wallet.`, { cause })
    : rpcError(cause);
}

/** For `catch`, around a request to a signer. */
export function walletFailed(cause: unknown): never {
  throw walletError(cause);
}

/** The error for a failed request. It has only the short message, since viem's full one quotes the whole request. */
function rpcError(cause: unknown): SlotpoolError {
  const said = cause instanceof BaseError ? cause.details || cause.shortMessage : (cause as Error).message;
  return new SlotpoolError("wallet", t`The wallet or its RPC reported an error: “${said}”.`, { cause });
}

/** An RPC that was given a signed transaction can send it whatever code it answers with, so it never "declines". */
function rpcFailed(cause: unknown): never {
  throw rpcError(cause);
}
