// What a pool's transactions take on this chain, under whatever gas rules it has today. Estimating a real withdrawal
// would show it to the RPC, and a commit that is proved ahead cannot run yet. So the RPC estimates a stand-in: a
// contract creation, never sent, whose code does the same costly work on made-up data.
import { randomBytes } from "@noble/hashes/utils.js";
import {
  type Address,
  bytesToHex,
  type Client,
  concat,
  encodeFunctionData,
  erc20Abi,
  type Hex,
  numberToHex,
  parseAbi,
} from "viem";
import {
  estimateGas,
  estimateMaxPriorityFeePerGas,
  getBlock,
  getCode,
  getGasPrice,
  readContract,
} from "viem/actions";
import { BATCH_SIZE } from "../../protocol/batch.ts";
import { toWei } from "../../protocol/coin.ts";
import { isAmountPool, type Pool } from "../../protocol/deployment.ts";

/** The costly parts of a transaction. */
export type Work = {
  /** Of calldata. */
  bytes: number;
  /** For the pairing precompile. */
  pairs?: number;
  /** Of a curve point. */
  multiplications?: number;
  /** Storage words that were zero. */
  words?: number;
  /** Payments of the pool's asset to addresses that have never been used. */
  recipients?: number;
  /** Whether those addresses get coins on top of a token. */
  hasGasMoney?: boolean;
  /** Whether the sender is paid in the pool's asset. */
  hasFee?: boolean;
  /** In place of `REST_PERCENT`. */
  restPercent?: number;
};

/** The word is that of an older batch, which must be kept when the seal takes its place in the ring. */
export const SEAL: Work = { bytes: 4, words: 1 };

/**
 * Of a full batch in either kind of pool, and so also of a late commit. The words are the root's, the settled bits',
 * and the count's at a pool's first commit.
 */
export const COMMIT: Work = {
  bytes: 420 + 64 * BATCH_SIZE,
  pairs: 4,
  multiplications: 5,
  words: 3,
  hasFee: true,
  // It also hashes each entry, and evaluates their polynomial.
  restPercent: 18,
};

/**
 * What a `postList` may take beyond its estimate. Its words may have looked unchanged then, and if seat 0 posts in
 * between, that of the last poster is new.
 */
export const LIST_SPARE: Work = { bytes: 0, words: 1 };

export const TOKEN_TRANSFER: Work = { bytes: 68, recipients: 1 };

/**
 * One `withdraw`, or one `withdrawMany` of several. It covers a seal that change causes, but not the word of an older
 * batch that the seal may have to keep. A gas limit must add `SEAL` for that.
 */
export function withdrawalWork(pool: Pool, count: number, hasGasMoney: boolean): Work {
  const [signals, bytes] = isAmountPool(pool) ? [7, 576] : [3, 416];
  return {
    bytes: 100 + bytes * count,
    pairs: count + 3,
    multiplications: count === 1 ? signals : 2 * count + signals + 2,
    words: count,
    // It also queues its change, and reads a list.
    ...(isAmountPool(pool) && { restPercent: 16 }),
    recipients: count,
    hasGasMoney,
    hasFee: true,
  };
}

/** What a stand-in leaves out: plain opcodes, events, and reading and overwriting old words. */
const REST_PERCENT = 10;

const [EC_MUL, EC_PAIRING] = [7, 8];
const push = (value: number): Hex => concat(["0x61", numberToHex(value, { size: 2 })]);
const randomHex = (bytes: number): Hex => bytesToHex(randomBytes(bytes));
const repeat = (count: number, code: (at: number) => Hex): Hex[] =>
  Array.from({ length: count }, (_, at) => code(at));

/** SSTORE(slot, 1) */
const store = (slot: number): Hex => concat(["0x6001", push(slot), "0x55"]);

/**
 * PC, PUSH1 6, ADD, JUMPI, INVALID, JUMPDEST: it fails unless the call before it has succeeded, so that too little
 * gas cannot pass for enough.
 */
const REQUIRE = "0x5860060157fe5b";

/** STATICCALL(gas, address, 0, size, 0, 0) on zeros, which are valid points and cost as much as any. */
const precompile = (address: number, size: number): Hex =>
  concat(["0x5f5f", push(size), "0x5f", push(address), "0x5afa", REQUIRE]);

/** CALL(gas, to, 1, 0, 0, 0, 0) */
const pay = (to: Address): Hex => concat(["0x5f5f5f5f600173", to, "0x5af1", REQUIRE]);

/** The same call to the new contract's own address. It stands in for a payment to an account that exists. */
const PAY_SELF: Hex = "0x5f5f5f5f6001305af1";

/** Returns a little more gas than this work takes if `from` sends it to `pool`. `from` must hold some coins. */
export async function measureGas(
  rpc: Client,
  { chainId, pool, from }: { chainId: number; pool: Pick<Pool, "address" | "token">; from: Address },
  work: Work,
): Promise<bigint> {
  const { bytes, pairs = 0, multiplications = 0, words = 0, recipients = 0, hasGasMoney, hasFee } = work;
  const { token } = pool;
  const estimate = (call: { account?: Address; to?: Address; data?: Hex; value?: bigint }): Promise<bigint> =>
    estimateGas(rpc, { account: from, ...call, prepare: false });
  const newAccounts = token && !hasGasMoney ? 0 : recipients;
  const paysItself = Boolean(hasFee && !token);
  const value = toWei(chainId, BigInt(newAccounts + Number(paysItself)));
  /** The code ends with STOP. */
  const create = (code: Hex[], padding = 0): Promise<bigint> =>
    estimate({ data: concat([...code, "0x00", randomHex(padding)]), value });

  const code = [
    ...repeat(Math.min(pairs, 1), () => precompile(EC_PAIRING, 192 * pairs)),
    ...repeat(multiplications, () => precompile(EC_MUL, 96)),
    ...repeat(words, store),
    ...repeat(newAccounts, () => pay(randomHex(20))),
    ...(paysItself ? [PAY_SELF] : []),
  ];
  const [standIn, creation, transaction] = await Promise.all([
    create(code, bytes),
    create([]),
    estimate({ to: randomHex(20) }),
  ]);

  /** A pool that is empty cannot show what a transfer takes, so two new words stand in for it. */
  async function transfer(to: Address): Promise<bigint> {
    const data = encodeFunctionData({ abi: erc20Abi, functionName: "transfer", args: [to, 1n] });
    return estimate({ account: pool.address, to: token as Address, data }).then(
      (gas) => gas - transaction,
      async () => (await create(repeat(2, store))) - creation,
    );
  }
  const [toRecipient, toSender] = await Promise.all([
    token && recipients > 0 ? transfer(randomHex(20)) : 0n,
    token && hasFee ? transfer(from) : 0n,
  ]);
  const gas = transaction + standIn - creation + BigInt(recipients) * toRecipient + toSender;
  return (gas * BigInt(100 + (work.restPercent ?? REST_PERCENT))) / 100n;
}

/** What a unit of gas costs now, in wei, and how much of that is the `tip`. A chain without EIP-1559 has no tip. */
export type Market = { price: bigint; tip?: bigint };

export async function readMarket(rpc: Client): Promise<Market> {
  const [price, { baseFeePerGas }] = await Promise.all([getGasPrice(rpc), getBlock(rpc)]);
  if (baseFeePerGas === null) return { price };
  const tip = await estimateMaxPriorityFeePerGas(rpc, { chain: null });
  return { price: price > baseFeePerGas + tip ? price : baseFeePerGas + tip, tip };
}

/** The contracts that price a transaction's data on the OP Stack and on Scroll. Arbitrum counts it as gas. */
const DATA_FEE_ORACLES: Address[] = [
  "0x420000000000000000000000000000000000000f",
  "0x5300000000000000000000000000000000000002",
];
const oracleAbi = parseAbi(["function getL1Fee(bytes transaction) view returns (uint256)"]);
/** A transaction's fields besides its calldata. The oracles add the signature themselves. */
const ENVELOPE_BYTES = 64;

/** Returns a function that gives the wei that a rollup takes outside gas, for so many bytes of calldata. */
export async function findDataFee(rpc: Client): Promise<(bytes: number) => Promise<bigint>> {
  const codes = await Promise.all(DATA_FEE_ORACLES.map((address) => getCode(rpc, { address })));
  const address = DATA_FEE_ORACLES.find((_, at) => codes[at]);
  if (!address) return async () => 0n;
  // Random bytes compress no better than a proof does.
  return (bytes) =>
    readContract(rpc, {
      address,
      abi: oracleAbi,
      functionName: "getL1Fee",
      args: [randomHex(bytes + ENVELOPE_BYTES)],
    });
}
