// Keeps the seat's list in an any-amount pool in step with this sequencer's screening, one transaction at a time.
import type { Logger } from "pino";
import { type Address, encodeFunctionData } from "viem";
import { amountPoolAbi } from "../../../protocol/abi.ts";
import { listedBy, listTree } from "../../../protocol/any-amount/lists.ts";
import type { AmountPool } from "../../../protocol/deployment.ts";
import type { AmountSnapshot, PostedList } from "../../../protocol/snapshot.ts";
import type { NodeHash } from "../../../protocol/tree.ts";
import { LIST_SPARE } from "../../../sdk/chain/gas.ts";
import { describeFailure } from "../../failure.ts";
import type { Lists } from "../../screening/lists.ts";
import { NO_CAP, type Outcome, type Sender } from "../../sender.ts";
import type { Indexer } from "../indexer.ts";
import type { Pricing } from "../pricing.ts";
import { type Exclusions, followExclusions, type ListingStore } from "./listings.ts";

export type Lister = {
  /** Posts the list if it has changed or is half-way through its life. Throws while the list on chain is behind. */
  post(): Promise<void>;
  /** Whether a new root is on its way. A spend that is sent behind it under the old one would revert. */
  isChanging(): boolean;
};

type ListerOptions = {
  pool: AmountPool;
  indexer: Indexer;
  sender: Sender;
  pricing: Pick<Pricing, "gasOf">;
  hash: NodeHash;
  lists: Pick<Lists, "current">;
  listings: ListingStore;
  /** For how long the list on chain may be behind, with nothing going wrong, before that counts as a fault. */
  patienceMs: number;
  log: Logger;
};

/** The arguments of one `postList`. */
type Edit = { root: bigint; added: Address[]; removed: Address[] };

/** That is 32 kB of calldata, a quarter of what nodes take. */
const ADDRESSES_PER_POST = 1000;

/** Returns the next step from the set on chain towards the one that is wanted. Additions go first. */
export function nextEdit(hash: NodeHash, listed: ReadonlySet<Address>, wanted: Exclusions): Edit {
  const added = [...wanted.keys()].filter((each) => !listed.has(each)).slice(0, ADDRESSES_PER_POST);
  const removed = [...listed].filter((each) => !wanted.has(each)).slice(0, ADDRESSES_PER_POST - added.length);
  if (added.length + removed.length === 0) return { root: listTree(hash, listed).root, added, removed };
  const next = new Set([...listed, ...added]);
  for (const address of removed) next.delete(address);
  return { root: listTree(hash, next).root, added, removed };
}

/** Additions and relaying wait behind a post, so one that only removes is cancelled if it is too cheap for this long. */
const REMOVAL_PATIENCE_MS = 60_000;

export function createLister(options: ListerOptions): Lister {
  const { pool, indexer, sender, pricing, hash, lists, listings, patienceMs, log } = options;
  const findExclusions = followExclusions();
  let planned: { listed: ReadonlySet<Address>; excluded: Exclusions; edit: Edit } | undefined;
  /** The last post, until the indexer has passed its block. */
  let sent: { isChange: boolean; outcome?: Outcome } | undefined;
  let behindSince: number | undefined;

  const read = (): AmountSnapshot => indexer.latest() as AmountSnapshot;
  const ownList = ({ lists }: AmountSnapshot): PostedList | undefined =>
    lists.find(({ sequencer }) => sequencer === sender.address);

  /** Throws if screening cannot be done. The list on chain then stays as it is, and ages. */
  async function plan({ state }: AmountSnapshot, seat: number): Promise<Edit> {
    const [listed, excluded] = [listedBy(state, seat), findExclusions(state, await lists.current())];
    if (planned?.listed !== listed || planned.excluded !== excluded) {
      await listings.replace(excluded, listed);
      planned = { listed, excluded, edit: nextEdit(hash, listed, excluded) };
    }
    return planned.edit;
  }

  /** `isUrgent` lets it overdraw the day's budget. */
  async function send(posted: PostedList, { root, added, removed }: Edit, isUrgent: boolean): Promise<void> {
    const args = [root, added, removed] as const;
    const data = encodeFunctionData({ abi: amountPoolAbi, functionName: "postList", args });
    const call = { to: pool.address, data, errors: amountPoolAbi };
    const [gas, spareGas] = await Promise.all([sender.simulate(call), pricing.gasOf(LIST_SPARE)]);
    // An earlier process's post may have been mined meanwhile, and an edit of another set would have the wrong root.
    await indexer.refresh();
    const latest = ownList(read());
    if (latest?.root !== posted.root || latest.postedAt !== posted.postedAt) return;

    const wantedUntil = Date.now() + REMOVAL_PATIENCE_MS;
    const isWanted = async (): Promise<boolean> => isUrgent || Date.now() < wantedUntil;
    const { mined } = await sender.submit({
      ...call,
      gas,
      spareGas,
      isWanted,
      allowance: isUrgent ? NO_CAP : 0n,
    });
    const post: typeof sent = { isChange: root !== posted.root };
    sent = post;
    void mined.then(
      (outcome) => {
        post.outcome = outcome;
        const about = { pool: pool.address, added: added.length, removed: removed.length };
        if (outcome.status === "succeeded") log.info(about, "Posted the list");
        else log.warn(about, `A post of the list was ${outcome.status}`);
      },
      () => {},
    );
  }

  /** Returns whether the list on chain is as it should be. */
  async function step(snapshot: AmountSnapshot): Promise<boolean> {
    const { state, clock } = snapshot;
    const outcome = sent?.outcome;
    if (outcome && (outcome.status === "replaced" || outcome.block <= clock.block)) sent = undefined;
    const posted = ownList(snapshot);
    // A key that has lost its seat is reported elsewhere. Until a deposit is accepted, there is no note to use a list.
    if (!posted || state.totals.leaves === 0) return true;

    const edit = await plan(snapshot, posted.seat);
    const isOld = clock.now >= posted.postedAt + pool.listLife / 2;
    if (!isOld && edit.root === posted.root && edit.added.length + edit.removed.length === 0) return true;
    // No visitor can bring about an addition or a renewal at will, so those need no budget.
    if (!sent) await send(posted, edit, isOld || edit.added.length > 0);
    return false;
  }

  return {
    isChanging: () => Boolean(sent?.isChange && !sent.outcome),
    async post() {
      try {
        behindSince = (await step(read())) ? undefined : (behindSince ?? Date.now());
      } catch (cause) {
        throw new Error(`The list on chain is not being kept current. ${describeFailure(cause)}`, { cause });
      }
      if (behindSince !== undefined && Date.now() > behindSince + patienceMs)
        throw new Error("The list on chain is behind: its update has not been mined yet.");
    },
  };
}
