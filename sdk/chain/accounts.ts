// A contract of accounts as a system for the follower. The batches' digests cover the actions, the settled bits the
// reclaims, and the history hash all the rest, with the digest of each batch that is settled.
import { type Client, erc20Abi } from "viem";
import { readContract } from "viem/actions";
import { accountsAbi } from "../../protocol/abi.ts";
import { ACCOUNTS_EVENTS, type AccountsEvent } from "../../protocol/accounts/events.ts";
import {
  type AccountsSnapshot,
  type AccountsState,
  type ActionBatch,
  applyAccountsEvent,
  copyAccountsState,
  emptyAccountsState,
  reclaimableBits,
} from "../../protocol/accounts/state.ts";
import type { AccountsContract } from "../../protocol/deployment.ts";
import { BATCHES_PER_PAGE } from "../../protocol/events.ts";
import type { Hashes } from "../../protocol/hashes/hashes.ts";
import { HistoryError } from "../../protocol/history-error.ts";
import { t } from "../../protocol/text.ts";
import type { Head, Reading, System } from "./follower.ts";

export type AccountsSystem = System<AccountsState, AccountsEvent, AccountsSnapshot>;
export type AccountsReading = Reading<AccountsState, AccountsEvent, AccountsSnapshot>;

const BATCHES_PER_CALL = 1000;
/** The contract adds this to the settled bits of a batch that was settled with something to reclaim. */
const FEES_EARNED = 2 ** 31;

/** What its checks ask of the RPC depends on the contract alone, never on an account. */
export function accountsSystem(contract: AccountsContract, keccak: Hashes["keccak"]): AccountsSystem {
  const { address, token, firstBlock } = contract;
  const at = ({ block }: Head) => ({ address, abi: accountsAbi, blockNumber: BigInt(block) }) as const;
  /** The batches that were seen to match the contract, and of which nothing can be reclaimed any more. */
  const finished = new WeakSet<ActionBatch>();
  let areSettingsChecked = false;

  /** An account's key follows from the nodes' keys, so a deployment that named others could read it. */
  async function checkSettings(rpc: Client, head: Head): Promise<void> {
    const [nodes, ...figures] = await Promise.all([
      readContract(rpc, { ...at(head), functionName: "nodes" }),
      ...(["actionFee", "maxWait", "commitDeadline"] as const).map((functionName) =>
        readContract(rpc, { ...at(head), functionName }),
      ),
    ]);
    const held = [nodes.map(({ account, publicKey }) => [account.toLowerCase(), publicKey]), figures];
    const { actionFee, maxWait, commitDeadline } = contract;
    const named = [
      contract.nodes.map((node) => [node.address, node.publicKey]),
      actionFee,
      maxWait,
      commitDeadline,
    ];
    if (held.join() !== named.join())
      throw new HistoryError(t`The deployment names other nodes, fees or times than the accounts' contract.`);
    areSettingsChecked = true;
  }

  /** Holds each sealed batch that can still change against its record, and gives the times of their seals. */
  async function checkBatches(state: AccountsState, rpc: Client, head: Head): Promise<Map<number, number>> {
    const isOver = (batch: ActionBatch): boolean => reclaimableBits(batch) === 0;
    const isVouchedFor = (batch: ActionBatch): boolean =>
      batch.settlement !== undefined && batch.reclaimed === 0 && isOver(batch);
    const unchecked = [...state.batches.slice(0, state.openBatch).entries()].filter(
      ([, batch]) => !finished.has(batch) && !isVouchedFor(batch),
    );
    const sealedAt = new Map<number, number>();
    for (let start = 0; start < unchecked.length; start += BATCHES_PER_CALL) {
      const part = unchecked.slice(start, start + BATCHES_PER_CALL);
      const args = [part.map(([number]) => BigInt(number))] as const;
      const records = await readContract(rpc, { ...at(head), functionName: "batches", args });
      for (const [place, [number, batch]] of part.entries()) {
        const record = records[place];
        const settled = batch.settlement
          ? FEES_EARNED + 2 ** batch.actions.length - 1 - reclaimableBits(batch)
          : batch.reclaimed;
        expect(record?.digest === batch.digest && record.settled === settled, `batch ${number}`);
        sealedAt.set(number, Number(record.sealedAt));
        if (number < state.nextBatch && isOver(batch)) finished.add(batch);
      }
    }
    return sealedAt;
  }

  /** A token that has broken must not hide the balances. */
  async function readSurplus(rpc: Client, head: Head): Promise<bigint | undefined> {
    if (!token) return 0n;
    const { blockNumber } = at(head);
    return Promise.all([
      readContract(rpc, {
        address: token,
        abi: erc20Abi,
        functionName: "balanceOf",
        args: [address],
        blockNumber,
      }),
      readContract(rpc, { ...at(head), functionName: "total" }),
    ]).then(
      ([held, owed]) => held - owed,
      () => undefined,
    );
  }

  async function check(state: AccountsState, rpc: Client, head: Head): Promise<AccountsSnapshot> {
    const [[nextBatch, openBatch, openCount, openDigest, lastSealedAt], historyHash, surplus] =
      await Promise.all([
        readContract(rpc, { ...at(head), functionName: "queue" }),
        readContract(rpc, { ...at(head), functionName: "historyHash" }),
        readSurplus(rpc, head),
        areSettingsChecked || checkSettings(rpc, head),
      ]);
    const { actions = [], digest = 0n } = state.batches[state.openBatch] ?? {};
    expect(Number(nextBatch) === state.nextBatch && Number(openBatch) === state.openBatch, "batch numbers");
    expect(Number(openCount) === actions.length && openDigest === digest, "open batch");
    expect(historyHash === state.historyHash, "history hash");
    const sealedAt = await checkBatches(state, rpc, head);
    const clock = { block: head.block, now: head.timestamp, lastSealedAt: Number(lastSealedAt), sealedAt };
    return { contract, state, clock, surplus };
  }

  return {
    address,
    firstBlock,
    pages: ACCOUNTS_EVENTS.pages,
    empty: emptyAccountsState,
    copy: copyAccountsState,
    decode: ACCOUNTS_EVENTS.decodeLog,
    apply: (state, event) => applyAccountsEvent(keccak, state, event),
    check,
    isCheckComplete: true,
    isDoubtful: () => false,
    async lastPage(rpc, head) {
      const [, openBatch] = await readContract(rpc, { ...at(head), functionName: "queue" });
      return Math.floor(Number(openBatch) / BATCHES_PER_PAGE);
    },
  };
}

function expect(matches: boolean, subject: string): asserts matches {
  if (!matches) throw new HistoryError(`The accounts' events do not match the contract's ${subject}.`);
}
