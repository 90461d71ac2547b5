// Sends the account's transactions, and returns their receipts.
import { setTimeout } from "node:timers/promises";
import {
  type Abi,
  type Address,
  type BaseError,
  getContractError,
  type Hex,
  type TransactionReceipt,
} from "viem";
import { toWei } from "../../protocol/coin.ts";
import { type GasChain, isDevelopment } from "./chain.ts";

/** `value` is in the contract's units. */
export type Call = { to: Address; data?: Hex; value?: bigint; gas?: bigint };

export type Sender = {
  /** A tenth more than the estimate, so that the limit also fits a like call with other data. */
  limitOf(call: Call): Promise<bigint>;
  /** Sends several calls before it waits for any. A call that depends on an earlier one must bring its limit. */
  send(calls: Call[]): Promise<TransactionReceipt[]>;
  gasOf(call: Call): Promise<number>;
  /** Resolves once the latest block is over `seconds` newer than it is now. */
  passTime(seconds: number): Promise<void>;
  /** Runs `work`, and then undoes its transactions. It is absent if the chain cannot. */
  rehearse?: <T>(work: () => Promise<T>) => Promise<T>;
};

/** How many pending transactions a node keeps for one account. */
const CALLS_AT_ONCE = 16;
const RECEIPT_TIMEOUT_MS = 600_000;

/** `abi` names what a call reverts with. Nothing else may send from the account while this is in use. */
export async function createSender(chain: GasChain, abi: Abi): Promise<Sender> {
  const { client, snapshot } = chain;
  let nonce = await client.getTransactionCount(client.account);
  const requestOf = ({ value = 0n, ...call }: Call) => ({ ...call, value: toWei(client.chain.id, value) });

  async function limitOf(call: Call): Promise<bigint> {
    const gas = await client.estimateGas({ ...requestOf(call), prepare: false }).catch((error: BaseError) => {
      throw getContractError(error, { abi, args: [], functionName: "pool" });
    });
    return (gas * 11n) / 10n;
  }

  async function send(calls: Call[]): Promise<TransactionReceipt[]> {
    const receipts: TransactionReceipt[] = [];
    while (receipts.length < calls.length) {
      const hashes: Hex[] = [];
      for (const call of calls.slice(receipts.length, receipts.length + CALLS_AT_ONCE)) {
        const gas = call.gas ?? (await limitOf(call));
        hashes.push(await client.sendTransaction({ ...requestOf(call), gas, nonce: nonce++ }));
      }
      for (const hash of hashes) {
        const receipt = await client.waitForTransactionReceipt({
          hash,
          checkReplacement: false,
          timeout: RECEIPT_TIMEOUT_MS,
        });
        if (receipt.status !== "success") {
          const { input, gas } = await client.getTransaction({ hash });
          throw new Error(
            `The transaction ${hash}, a call of ${input.slice(0, 10)}, reverted after ${receipt.gasUsed} of its ${gas} gas.`,
          );
        }
        receipts.push(receipt);
      }
    }
    return receipts;
  }

  // Some chains make a block only for a transaction. On a development chain, that block may be a second later at once.
  async function passTime(seconds: number): Promise<void> {
    const readClock = async (): Promise<number> => Number((await client.getBlock()).timestamp);
    let now = await readClock();
    const end = now + seconds + 1;
    for (let mustWait = !isDevelopment(chain); now < end; ) {
      if (mustWait) await setTimeout(1000 * (end - now));
      await send([{ to: client.account.address }]);
      const before = now;
      now = await readClock();
      mustWait ||= now === before;
    }
  }

  return {
    limitOf,
    send,
    passTime,
    gasOf: async (call) => Number((await send([call]))[0]?.gasUsed),
    rehearse:
      snapshot &&
      (async (work) => {
        const [undo, first] = [await snapshot(), nonce];
        const result = await work();
        await undo();
        nonce = first;
        return result;
      }),
  };
}
