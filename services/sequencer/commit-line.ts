// A pool's commits that are on their way to the chain, late ones too. Each is proved on the tree that those before it
// will leave, so that none waits for another to be mined.
import pLimit from "p-limit";
import type { Logger } from "pino";
import { countBits, type Entry, leavesOf, pack } from "../../protocol/batch.ts";
import { abiOf, encodeCommit, encodeCommitLate } from "../../protocol/calls.ts";
import type { Pool } from "../../protocol/deployment.ts";
import type { Proof, Statement } from "../../protocol/proof.ts";
import { type SlotStatement, slotStatement } from "../../protocol/slot-statement.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import { eraRoot, type NodeHash, setSlots, slotRoot } from "../../protocol/tree.ts";
import type { Outcome, Sender } from "../sender.ts";
import type { Indexer } from "./indexer.ts";
import { commitWork, type Pricing } from "./pricing.ts";
import type { Seats } from "./seat.ts";

/** A late commit is that of the change in a batch that has passed its deadline. */
export type Commit = { batch: number; entries: Entry[]; accepted: number; isLate: boolean };

type CommitLine = {
  /** Runs `step` until it returns false. The steps of different callers take turns, since each builds on the last. */
  run(step: () => Promise<boolean>): Promise<void>;
  /** The commits that were sent, and that `snapshot` does not show yet. */
  ahead(snapshot: Snapshot): Commit[];
  /** Whether another commit may be sent behind those. */
  hasRoom(snapshot: Snapshot): boolean;
  isEmpty(): boolean;
  /** Proves a commit and sends it. Returns false if the chain has moved on from `snapshot` in a way that spoils it. */
  send(snapshot: Snapshot, commit: Commit, sending: SendOptions): Promise<boolean>;
};

type SendOptions = {
  /** Whether the commit is still due. It is asked once the proof is made. */
  isDue(snapshot: Snapshot): boolean;
  /** What the commits that wait for this one would gain, in wei. */
  gainAfter?: bigint;
  beforeSending?(): Promise<unknown>;
};

export type CommitLineOptions = {
  chainId: number;
  pool: Pool;
  seats: Seats;
  indexer: Indexer;
  sender: Sender;
  pricing: Pricing;
  hash: NodeHash;
  prove: (statement: Statement) => Promise<Proof>;
  log: Logger;
};

/** `slot` is the root of its leaves. */
type Sent = Commit & { slot: bigint; statement: SlotStatement; outcome?: Outcome };

/** The most commits of one pool that are in flight. A chain's nodes keep 16 pending transactions of an account even when full. */
export const MAX_IN_FLIGHT = 16;

/** The contract ignores the proof of a batch with no accepted entry. */
const NO_PROOF: Proof = {
  a: [0n, 0n],
  b: [
    [0n, 0n],
    [0n, 0n],
  ],
  c: [0n, 0n],
};

const isShown = ({ state }: Snapshot, { batch, isLate }: Commit): boolean =>
  isLate ? Boolean(state.batches[batch]?.late) : batch < state.nextBatch;

const hasExpired = ({ pool, clock }: Snapshot, { batch, isLate }: Commit): boolean =>
  !isLate && clock.now > (clock.sealedAt[batch] as number) + pool.commitDeadline;

export function createCommitLine(options: CommitLineOptions): CommitLine {
  const { chainId, pool, seats, indexer, sender, pricing, hash, log } = options;
  const { address } = pool;
  const inTurn = pLimit(1);
  let sent: Sent[] = [];
  /** How many may be in flight. All revert if someone else gets in first, so after a failure it starts again at 1. */
  let window = seats.count === 1 ? MAX_IN_FLIGHT : 2;
  /** The last proof, in case it cannot be sent at once. */
  let proved: { challenge: bigint; proof: Proof } | undefined;

  const ahead = (snapshot: Snapshot): Sent[] => sent.filter((commit) => !isShown(snapshot, commit));

  /** Besides answering, it forgets the commits that are over. */
  function hasRoom(snapshot: Snapshot): boolean {
    const { state, clock } = snapshot;
    sent = sent.filter(
      ({ outcome }) => !outcome || (outcome.status !== "replaced" && outcome.block > clock.block),
    );
    const before = ahead(snapshot);
    // Commits that no longer follow from the chain are bound to fail. Nothing is built on them, or sent behind them.
    const roots = [state.root, ...before.map(({ statement }) => statement.signals.newRoot)];
    const isSound = before.every(
      (commit, at) =>
        commit.statement.signals.oldRoot === roots[at] &&
        commit.outcome?.status !== "reverted" &&
        !hasExpired(snapshot, commit),
    );
    return isSound && sent.length < window;
  }

  function prepare(snapshot: Snapshot, commit: Commit): Sent {
    const leaves = leavesOf({ ...commit, entries: pack(commit.entries) });
    const era = { nodes: new Map(snapshot.era.nodes) };
    setSlots(hash, era, new Map(ahead(snapshot).map(({ batch, slot }) => [batch, slot])));
    const place = { chainId, pool: address, sequencer: sender.address, batch: commit.batch };
    const statement = slotStatement(hash, era, { ...place, leaves });
    return { ...commit, slot: slotRoot(hash, leaves), statement };
  }

  async function send(snapshot: Snapshot, commit: Commit, sending: SendOptions): Promise<boolean> {
    const prepared = prepare(snapshot, commit);
    const { challenge, oldRoot, newRoot } = prepared.statement.signals;
    const count = countBits(commit.accepted);
    if (!proved || proved.challenge !== challenge)
      proved = { challenge, proof: count === 0 ? NO_PROOF : await options.prove(prepared.statement) };
    const insertion = { ...commit, newRoot, proof: proved.proof };
    const data = commit.isLate
      ? encodeCommitLate({ ...insertion, isAlone: false })
      : encodeCommit(pool, insertion);
    const call = { to: address, data, errors: abiOf(pool) };

    // The chain may have moved on during the proof. Only a commit with none before it can be simulated.
    const now = indexer.latest();
    if (!sending.isDue(now)) return false;
    const last = ahead(now).at(-1);
    if (oldRoot !== (last?.statement.signals.newRoot ?? eraRoot(now.era))) return false;
    const gas = await (last ? pricing.gasOf(commitWork(count)) : sender.simulate(call));

    await sending.beforeSending?.();
    const { mined } = await sender.submit({
      ...call,
      gas,
      income: pricing.feesOf(count),
      gainAfter: sending.gainAfter,
      series: address,
      isWanted: async () => !isShown(indexer.latest(), commit) && !hasExpired(indexer.latest(), commit),
    });
    sent.push(prepared);
    void mined.then(
      (outcome) => settle(prepared, outcome),
      () => {},
    );
    return true;
  }

  function settle(commit: Sent, outcome: Outcome): void {
    commit.outcome = outcome;
    const about = { pool: address, batch: commit.batch };
    if (outcome.status === "succeeded") {
      window = Math.min(2 * window, MAX_IN_FLIGHT);
      log.info(
        { ...about, deposits: commit.entries.length, accepted: countBits(commit.accepted) },
        commit.isLate ? "Committed a batch's change late" : "Committed a batch",
      );
    } else {
      window = 1;
      log.warn(about, `A commit was ${outcome.status}`);
    }
  }

  return {
    ahead,
    hasRoom,
    send,
    isEmpty: () => sent.length === 0,
    async run(step) {
      while (await inTurn(step));
    },
  };
}
