// The account that signs an operation. Every question about it goes through its own signer, so the client's RPC
// learns nothing of it.
import {
  type Address,
  BaseError,
  type Client,
  createClient,
  custom,
  formatUnits,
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
} from "viem/actions";
import { toWei } from "../protocol/coin.ts";
import type { Deployment, Pool } from "../protocol/deployment.ts";
import { measureGas, type Work } from "./chain/gas.ts";
import { SlotpoolError } from "./errors.ts";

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
export type Trace = { transaction?: Hex; nonce?: number; nonceUsedIn?: number; hasSucceeded?: boolean };

export type Wallet = {
  address: Address;
  rpc: Client;
  /** Throws unless the account has more than `value`, as the contract sees it, of the chain's coin. */
  checkCoins(value: bigint): Promise<void>;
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

/** Checks that the signer is on the contract's chain, and signs for the address that the user agreed to. */
export async function openWallet(
  deployment: Deployment,
  signer: Signer | undefined,
  address: Address,
  contract: Pick<Pool, "address">,
): Promise<Wallet> {
  if (!signer) throw new SlotpoolError("invalid-input", "This operation needs a signer.");
  const { chainId, chainName, nativeCurrency } = deployment;
  // A request is never repeated: a wallet that is asked twice pays twice.
  const request = (call: unknown): Promise<unknown> =>
    (signer.request as Client["request"])(call as never, { retryCount: 0 });
  const rpc = createClient({ transport: custom({ request }, { retryCount: 0 }), cacheTime: 0 });
  const local = signer.account?.type === "local" ? (signer.account as LocalAccount) : undefined;
  let nextNonce = 0;
  const seenUsed = new Set<number>();

  const [theirChainId, code] = await Promise.all([
    getChainId(rpc),
    getCode(rpc, { address: contract.address }),
  ]).catch(walletFailed);
  if (theirChainId !== chainId)
    throw new SlotpoolError("wallet", `The wallet is on another chain. Switch it to ${chainName}.`);
  if (!code)
    throw new SlotpoolError(
      "wallet",
      `The wallet finds no pool at this address. Check its RPC for ${chainName}.`,
    );
  if (signer.account && signer.account.address.toLowerCase() !== address) {
    throw new SlotpoolError(
      "wallet",
      "The wallet is on another account than the one that this was planned for.",
    );
  }

  async function checkWei(needed: bigint): Promise<void> {
    const balance = await getBalance(rpc, { address }).catch(walletFailed);
    if (balance > needed) return;
    const held = `${formatUnits(balance, nativeCurrency.decimals)} ${nativeCurrency.symbol}`;
    throw new SlotpoolError("funds", `This account holds ${held}, too little to cover this and its gas.`);
  }

  /** viem's own `sendTransaction` may show the call to the RPC before it is signed. */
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
    await checkWei(call.value + call.gas * (fees.gasPrice ?? fees.maxFeePerGas));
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

  async function prepare({ to, data, standIn, mayAdd, ...call }: Call): ReturnType<Wallet["prepare"]> {
    const value = toWei(chainId, call.value ?? 0n);
    await checkWei(value);
    const measure = ({ pool, work }: Measured): Promise<bigint> =>
      measureGas(rpc, { chainId, pool, from: address }, work);
    const [main, extra] = await Promise.all([
      standIn
        ? measure(standIn).then((measured) => (measured * STAND_IN_PERCENT) / 100n)
        : estimateGas(rpc, { account: address, to, data, value, prepare: false }),
      mayAdd ? measure(mayAdd) : 0n,
    ]);
    const gas = main + extra;
    if (local) return sign(local, { to, data, value, gas });
    const transaction = {
      chainId: numberToHex(chainId),
      from: address,
      to,
      data,
      value: numberToHex(value),
      gas: numberToHex(gas),
    };
    return {
      trace: {},
      send: () => rpc.request({ method: "eth_sendTransaction", params: [transaction] }).catch(walletFailed),
    };
  }

  async function inspect(trace: Trace): Promise<Trace> {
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
    address,
    rpc,
    checkCoins: (value) => checkWei(toWei(chainId, value)),
    prepare: (call) => prepare(call).catch(walletFailed),
    sign: (message) => signTypedData(rpc, { account: local ?? address, ...message }).catch(walletFailed),
    inspect: (trace) => inspect(trace).catch(() => trace),
    settledIn: () => settledIn().catch(walletFailed),
  };
}

/** For `catch`, around a request to a signer. viem's full message would quote the whole request. */
export function walletFailed(cause: unknown): never {
  if (cause instanceof SlotpoolError) throw cause;
  if ((cause as { code?: unknown } | undefined)?.code === UserRejectedRequestError.code) {
    throw new SlotpoolError("declined", "You declined the request in your wallet.", { cause });
  }
  return rpcFailed(cause);
}

/** An RPC that was given a signed transaction can send it whatever code it answers with, so it never "declines". */
function rpcFailed(cause: unknown): never {
  const said = cause instanceof BaseError ? cause.details || cause.shortMessage : (cause as Error).message;
  throw new SlotpoolError("wallet", `The wallet or its RPC reported an error: “${said}”.`, { cause });
}
