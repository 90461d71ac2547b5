// What the chain says of a contract of accounts, as plain data for the audit. None of the code that follows a contract is
// used to read it.
import { type Address, decodeFunctionData, getAbiItem, type Hex, toFunctionSelector } from "viem";
import { accountsAbi as abi } from "../../../protocol/abi.ts";
import { nonceOf } from "../../../protocol/accounts/cipher.ts";
import type { AccountsEvent } from "../../../protocol/accounts/events.ts";
import { hasBit } from "../../../protocol/batch.ts";
import { contractOf, OWNER_COIN } from "../../accounts-owners.ts";
import type { AccountsStack } from "../../accounts-stack.ts";
import { fieldsOf } from "../ledger.ts";

/** `gained` is what its address holds beyond what it started with, gas aside, and `credit` what it can collect. */
type Holdings = Record<"stateHash" | "gained" | "credit", bigint>;

type NonceUse = { owner: Address; nonce: bigint };

export type Ledger = {
  fee: bigint;
  logs: AccountsEvent[];
  /** What the contract holds. */
  coin: bigint;
  owners: Map<Address, Holdings>;
  /** Of every settlement that was ever shown to an RPC, whatever became of it. */
  nonces: NonceUse[];
  /** The number of those settlements, and of the ones that were mined and reverted. */
  settlementsSeen: number;
  reverted: number;
};

const SETTLE = toFunctionSelector(getAbiItem({ abi, name: "settle" }));
/** The contract's numbers for these kinds of action. */
const [TRANSFER, WITHDRAWAL] = [2, 3];

export async function readLogs(stack: AccountsStack): Promise<AccountsEvent[]> {
  const { address } = contractOf(stack);
  const events = await stack.client.getContractEvents({ address, abi, fromBlock: 0n });
  return events.map(({ eventName: kind, args }) => ({ kind, ...fieldsOf(args) }) as AccountsEvent);
}

/** `calls` is the calldata that the nodes have shown to their RPCs. */
export async function readLedger(
  stack: AccountsStack,
  addresses: readonly Address[],
  calls: ReadonlySet<Hex>,
): Promise<Ledger> {
  const { client } = stack;
  const { address, actionFee: fee } = contractOf(stack);
  const [gas, seen] = [new Map<string, bigint>(), new Set(calls)];
  let reverted = 0;
  for (let blockNumber = await client.getBlockNumber(); blockNumber > 0n; blockNumber--) {
    const { transactions } = await client.getBlock({ blockNumber, includeTransactions: true });
    for (const { hash, from, input } of transactions) {
      const { gasUsed, effectiveGasPrice, status } = await client.getTransactionReceipt({ hash });
      gas.set(from, (gas.get(from) ?? 0n) + gasUsed * effectiveGasPrice);
      seen.add(input);
      if (input.startsWith(SETTLE) && status === "reverted") reverted++;
    }
  }

  const owners = new Map<Address, Holdings>();
  for (const owner of addresses) {
    const read = { address, abi, args: [owner] } as const;
    const [stateHash] = await client.readContract({ ...read, functionName: "accounts" });
    const [amount, fees] = await client.readContract({ ...read, functionName: "credits" });
    const gained = (await client.getBalance({ address: owner })) + (gas.get(owner) ?? 0n) - OWNER_COIN;
    owners.set(owner, { stateHash, gained, credit: amount + fees });
  }

  const logs = await readLogs(stack);
  const settlements = [...seen].filter((data) => data.startsWith(SETTLE));
  const ownNonces = logs.flatMap((log) =>
    log.kind === "SettledOwn" ? [{ owner: log.owner, nonce: nonceOf(log.batchSalt, 0, 0) }] : [],
  );
  return {
    ...{ fee, logs, owners, reverted, coin: await client.getBalance({ address }) },
    ...{ nonces: [...settlements.flatMap(noncesIn), ...ownNonces], settlementsSeen: settlements.length },
  };
}

/** The nonce of each new state in a call of `settle`. */
function noncesIn(data: Hex): NonceUse[] {
  const call = decodeFunctionData({ abi, data });
  if (call.functionName !== "settle") return [];
  const [{ actions, dropped, batchSalt }] = call.args;
  return actions.flatMap(({ kind, owner, receiver }, position) => {
    if (hasBit(dropped, position)) return [];
    const sides = kind === TRANSFER ? [owner, receiver] : kind === WITHDRAWAL ? [owner] : [undefined, owner];
    return sides.flatMap((each, side) =>
      each ? [{ owner: each.toLowerCase() as Address, nonce: nonceOf(batchSalt, position, side) }] : [],
    );
  });
}
