// What a measurement will spend, worked out before anything is sent.
import { concat, numberToHex, size, zeroAddress } from "viem";
import { toWei } from "../../protocol/coin.ts";
import { COMMIT, findDataFee, measureGas, SEAL, type Work, withdrawalWork } from "../../sdk/chain/gas.ts";
import { buildContracts, type Contract, readArtifact } from "../build/contracts.ts";
import { contractOf } from "../deploy/contracts.ts";
import { EXTRA_NOTES, LIST_SIZES } from "./any-amount.ts";
import { type GasChain, isDevelopment } from "./chain.ts";
import type { Plan } from "./measure.ts";
import { type Asset, amountsOf, BATCH_SIZES, type Kind, settingsOf } from "./pool.ts";
import { countNotes, fillsOf, SEALED_BATCHES } from "./steps.ts";

/** Overwriting a word and an event, as a deposit or a seal does, take about half of a bare transaction again. */
const BARE_TRANSACTIONS_PER_DEPOSIT = 2n;
/** The words that a pool's constructor creates: the ring, the seat with its list, and its first state. */
const POOL_WORDS = 26;
/** No stored key has more code than this. */
const KEY_BYTES = 1000;

/**
 * Returns a little more gas than the plan takes, and its cost in wei at today's price, deposits included. The account must
 * hold some coins.
 */
export async function estimateSpending(
  chain: GasChain,
  plan: Plan<Asset>,
): Promise<{ gas: bigint; wei: bigint }> {
  const { client } = chain;
  const chainId = client.chain.id;
  const dataFee = await findDataFee(client);
  const total = { gas: 0n, wei: 0n };

  async function add(times: number, work: Work, factor = 1n): Promise<void> {
    const native = { chainId, pool: { address: zeroAddress, token: null }, from: client.account.address };
    total.gas += BigInt(times) * factor * (await measureGas(client, native, work));
    total.wei += BigInt(times) * (await dataFee(work.bytes));
  }

  /** Adds the deployment of this much code, as estimated for `PUSH2 bytes, PUSH0, RETURN`. */
  async function addCode(bytes: number): Promise<void> {
    const data = concat(["0x61", numberToHex(bytes, { size: 2 }), "0x5ff3"]);
    total.gas += await client.estimateGas({ data, prepare: false });
    await add(1, { bytes });
  }
  const addContract = async (name: Contract): Promise<void> =>
    addCode(size((await readArtifact(name)).bytecode));

  async function addPool(kind: Kind, asset: Asset): Promise<void> {
    const isToken = asset === "token";
    const pool = settingsOf(chain, kind, asset);
    const sizes = plan[kind];
    const notes = countNotes(sizes, false) + (kind === "amount" ? EXTRA_NOTES : 0);
    const committed = fillsOf(sizes, BATCH_SIZES[kind], notes);
    // The batches that are only sealed have one deposit at most, and that of the late commit is full.
    const fills = [...committed, ...Array(SEALED_BATCHES - committed.length).fill(1)];
    if (kind === "amount") fills.push(BATCH_SIZES.amount);
    const deposits = fills.reduce((sum, fill) => sum + fill, 0);

    await addContract(contractOf({ ...pool, token: isToken ? zeroAddress : null }));
    if (isToken) await addContract("TestToken");
    await addCode(2 * KEY_BYTES);
    await add(1, { bytes: 0, words: POOL_WORDS, pairs: 8 });
    await add(deposits + fills.length, { bytes: 100 }, BARE_TRANSACTIONS_PER_DEPOSIT);
    // An approval creates the allowance's word anew each time.
    if (isToken) await add(deposits, { ...SEAL, bytes: 68 });
    await add(committed.length, COMMIT);
    const addWithdrawals = async (count: number): Promise<void> => {
      const work = withdrawalWork(pool, count, false);
      // A token's fresh recipient also gets a word for its balance.
      await add(1, { ...work, words: isToken ? 2 * count : count });
      await add(1, { ...work, recipients: 0 });
    };
    for (const count of [1, ...sizes.withdrawalCounts]) await addWithdrawals(count);
    if (kind === "amount") {
      // The exit and the sealing withdrawal, the late commit with the blocks before it, and the lists.
      await addWithdrawals(1);
      await add(1, COMMIT);
      await add(isDevelopment(chain) ? pool.commitDeadline : 1, { bytes: 0 });
      for (const added of LIST_SIZES) await add(1, { bytes: 164 + 32 * added, words: 1 });
    }
    const { amount, commitFee, refund } = amountsOf(chain, asset);
    total.wei += toWei(chainId, BigInt(deposits) * (isToken ? refund : amount + commitFee));
  }

  await buildContracts();
  for (const asset of plan.assets)
    for (const kind of ["fixed", "amount"] as const) await addPool(kind, asset);
  return { gas: total.gas, wei: total.wei + total.gas * (await client.getGasPrice()) };
}
