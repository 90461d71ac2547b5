// A pool as a system for the follower. Between them, the checks here cover every field of every event but its block:
// the batches' digests cover the entries, the settled bits the reclaims, and the history hash all the rest.
import { type Address, type Client, erc20Abi, type Hex } from "viem";
import { getBalance, readContract } from "viem/actions";
import { amountPoolAbi, poolAbi } from "../../protocol/abi.ts";
import { AMOUNT_EVENTS } from "../../protocol/any-amount/events.ts";
import {
  amountHistoryWords,
  amountOwed,
  applyAmountEvent,
  emptyAmountState,
} from "../../protocol/any-amount/state.ts";
import {
  BATCH_SIZE,
  type Batch,
  countBits,
  digestOf,
  type PackedEntries,
  pack,
} from "../../protocol/batch.ts";
import { WEI_DECIMALS } from "../../protocol/coin.ts";
import { type FixedPool, isAmountPool, type Pool } from "../../protocol/deployment.ts";
import { BATCHES_PER_PAGE, type EventFormat, type PoolEvent } from "../../protocol/events.ts";
import { FIXED_EVENTS } from "../../protocol/fixed/events.ts";
import { applyEvent, historyWords, owed } from "../../protocol/fixed/state.ts";
import type { TreeHashes } from "../../protocol/hashes/hashes.ts";
import { HistoryError } from "../../protocol/history-error.ts";
import type { PostedList, Snapshot } from "../../protocol/snapshot.ts";
import {
  copyState,
  EMPTY_HISTORY_HASH,
  emptyState,
  type HistoryWords,
  nextHistoryHash,
  type PoolState,
  settledBits,
} from "../../protocol/state.ts";
import { emptyEra, eraRoot } from "../../protocol/tree.ts";
import {
  createFollower,
  type Follower,
  type FollowerOptions,
  type Head,
  type Reading,
  type System,
} from "./follower.ts";
import { type PoolTree, treeGrower } from "./pool-tree.ts";

/** A pool's state, with the hashes over it. */
export type HashedPool = PoolTree & { historyHash: Hex };

export type PoolSystem = System<HashedPool, PoolEvent, Snapshot>;
export type PoolFollower = Follower<HashedPool, PoolEvent, Snapshot>;
export type PoolReading = Reading<HashedPool, PoolEvent, Snapshot>;

/** All in which the kinds of pool differ. Each is only ever given its own states and events. */
type Rules = {
  events: EventFormat<PoolEvent>;
  empty(): PoolState;
  apply(state: PoolState, event: PoolEvent): void;
  historyWords(event: PoolEvent): HistoryWords;
  owed(state: PoolState, pool: Pick<Pool, "commitFee">): bigint;
};

const FIXED: Rules = {
  events: FIXED_EVENTS,
  empty: () => emptyState(BATCH_SIZE),
  apply: applyEvent,
  historyWords,
  owed,
};

const ANY_AMOUNT: Rules = {
  events: AMOUNT_EVENTS,
  empty: emptyAmountState,
  apply: applyAmountEvent,
  historyWords: amountHistoryWords,
  owed: amountOwed,
};

const BATCHES_PER_CALL = 1000;

/** A pool of version 1 has no history hash to hold an indexer's payouts against, so it is read from the RPC alone. */
export function followPool(
  system: PoolSystem,
  pool: Pool,
  options: FollowerOptions<HashedPool, PoolEvent>,
): PoolFollower {
  return createFollower(system, pool.version === 1 ? { ...options, indexers: [] } : options);
}

/** What its checks ask of the RPC depends on the pool alone, never on a note. */
export function poolSystem(pool: Pool, hashes: TreeHashes): PoolSystem {
  const { keccak } = hashes;
  const tree = treeGrower(hashes);
  const rules = isAmountPool(pool) ? ANY_AMOUNT : FIXED;
  const digests = new WeakMap<PackedEntries, bigint>();
  /** When each batch was sealed, for those that were seen to match the contract and can change no more. */
  const finished = new WeakMap<Batch, number>();
  const at = ({ block }: Head) =>
    ({ address: pool.address, abi: poolAbi, blockNumber: BigInt(block) }) as const;

  /**
   * Holds every sealed batch against its record, and gives the times of their seals. A batch that is all leaves is
   * found by its root, so the history hash must have vouched for that first.
   */
  async function checkBatches({ batches, openBatch }: PoolState, rpc: Client, head: Head): Promise<number[]> {
    const sealed = batches.slice(0, openBatch);
    const sealedAt = sealed.map((batch) => finished.get(batch) ?? 0);
    const unchecked = [...sealed.entries()].filter(([, batch]) => !finished.has(batch));
    const isFoundByRoot = ([, { accepted, entries }]: [number, Batch]): boolean =>
      pool.version !== 1 && accepted === 2 ** entries.length - 1;

    for (const [functionName, wanted] of [
      ["acceptedBatches", unchecked.filter(isFoundByRoot)],
      ["batches", unchecked.filter((each) => !isFoundByRoot(each))],
    ] as const) {
      for (let start = 0; start < wanted.length; start += BATCHES_PER_CALL) {
        const part = wanted.slice(start, start + BATCHES_PER_CALL);
        const keys = part.map(([number, { root }]) =>
          functionName === "batches" ? BigInt(number) : (root as bigint),
        );
        const records = await readContract(rpc, { ...at(head), functionName, args: [keys] });
        for (const [place, [number, batch]] of part.entries()) {
          const record = records[place];
          const digest = digests.get(batch.entries) ?? digestOf(keccak, batch.entries);
          digests.set(batch.entries, digest);
          expect(record?.digest === digest && record.settled === settledBits(batch), `batch ${number}`);
          sealedAt[number] = Number(record.sealedAt);
          if (countBits(record.settled) === batch.entries.length)
            finished.set(batch, Number(record.sealedAt));
        }
      }
    }
    return sealedAt;
  }

  async function check(hashed: HashedPool, rpc: Client, head: Head): Promise<Snapshot> {
    const { state, era } = hashed;
    const [root, [nextBatch, openBatch, openCount, openDigest, lastSealedAt], historyHash, balance, lists] =
      await Promise.all([
        readContract(rpc, { ...at(head), functionName: "root" }),
        readContract(rpc, { ...at(head), functionName: "queue" }),
        pool.version === 1 ? undefined : readContract(rpc, { ...at(head), functionName: "historyHash" }),
        // A token that has broken must not hide the notes, unless the balance is all that vouches for the payouts.
        balanceOf(rpc, pool, head).catch((error: unknown) =>
          pool.version === 1 ? Promise.reject(error) : undefined,
        ),
        isAmountPool(pool) ? readLists(rpc, pool, head) : undefined,
      ]);

    const open = state.batches[state.openBatch]?.entries ?? pack([]);
    expect(root === state.root, "root");
    expect(Number(nextBatch) === state.nextBatch && Number(openBatch) === state.openBatch, "batch numbers");
    expect(Number(openCount) === open.length && openDigest === digestOf(keccak, open), "open batch");
    const surplus = balance === undefined ? undefined : balance - rules.owed(state, pool);
    if (pool.version === 1) {
      expect(surplus !== undefined && !lacksWithdrawal(pool, surplus), "balance");
    } else expect(historyHash === hashed.historyHash, "history hash");

    // The tree comes last, since it takes the longest. Other threads can be at it while this one hashes the digests.
    tree.hashAhead(hashed);
    const sealedAt = await checkBatches(state, rpc, head);
    await tree.grow(hashed);
    expect(eraRoot(era) === root, "tree");
    const clock = { block: head.block, now: head.timestamp, lastSealedAt: Number(lastSealedAt), sealedAt };
    return { pool, state, era, clock, surplus, ...(lists && { lists }) };
  }

  return {
    address: pool.address,
    firstBlock: pool.firstBlock,
    pages: rules.events.pages,
    empty: () => ({
      state: rules.empty(),
      historyHash: EMPTY_HISTORY_HASH,
      era: emptyEra(),
      hashedBatches: 0,
    }),
    copy: (hashed) => ({
      ...hashed,
      state: copyState(hashed.state),
      era: { nodes: new Map(hashed.era.nodes) },
    }),
    decode: rules.events.decodeLog,
    apply(hashed, event) {
      rules.apply(hashed.state, event);
      hashed.historyHash = nextHistoryHash(keccak, hashed.historyHash, rules.historyWords(event));
    },
    // The history hash has not vouched for these commits yet, so a page can cause only so much work.
    workAhead: (hashed) => tree.hashAhead(hashed, 4 * BATCHES_PER_PAGE),
    check,
    isCheckComplete: pool.version !== 1,
    // A surplus can hide a missing withdrawal, and Hedera's relay can answer with a later block's balance.
    isDoubtful: ({ surplus = 0n }, before) =>
      pool.version === 1
        ? before?.surplus === undefined
          ? surplus !== 0n
          : surplus < before.surplus
        : surplus < 0n && surplus < (before?.surplus ?? 0n),
    async lastPage(rpc, head) {
      const [, openBatch, openCount] = await readContract(rpc, { ...at(head), functionName: "queue" });
      const lastBatch = Number(openBatch) - (openCount === 0n ? 1 : 0);
      return Math.floor(lastBatch / BATCHES_PER_PAGE);
    },
  };
}

/**
 * Whether a shortfall is taken for withdrawals that the RPC has left out. A pool of the chain's coin can be short in no
 * other way. A token's can, so it must be short of whole notes, give or take the dust that anyone may have sent it.
 */
function lacksWithdrawal({ token, denomination }: FixedPool, surplus: bigint): boolean {
  const dust = ((surplus % denomination) + denomination) % denomination;
  return surplus < 0n && (!token || dust <= denomination / 100n);
}

async function readLists(rpc: Client, { address }: Pool, { block }: Head): Promise<PostedList[]> {
  const at = { address, abi: amountPoolAbi, blockNumber: BigInt(block) } as const;
  const [[lists, lastPoster], sequencers] = await Promise.all([
    readContract(rpc, { ...at, functionName: "lists" }),
    readContract(rpc, { ...at, functionName: "sequencers" }),
  ]);
  return lists.map(({ root, postedAt }, seat) => ({
    seat,
    sequencer: sequencers[seat]?.toLowerCase() as Address,
    root,
    postedAt: Number(postedAt),
    isLast: seat === Number(lastPoster),
  }));
}

/** In the units of the contract, which on Hedera are not those of the RPC. */
async function balanceOf(rpc: Client, { address, token, decimals }: Pool, { block }: Head): Promise<bigint> {
  const blockNumber = BigInt(block);
  return token
    ? readContract(rpc, {
        address: token,
        abi: erc20Abi,
        functionName: "balanceOf",
        args: [address],
        blockNumber,
      })
    : (await getBalance(rpc, { address, blockNumber })) / 10n ** BigInt(WEI_DECIMALS - decimals);
}

function expect(matches: boolean, subject: string): asserts matches {
  if (!matches) throw new HistoryError(`The pool's events do not match the contract's ${subject}.`);
}
