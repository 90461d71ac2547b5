// What an owner is shown of a note in an any-amount pool.

import { judgeLists } from "../../protocol/any-amount/anonymity.ts";
import { listedBy, usableLists } from "../../protocol/any-amount/lists.ts";
import { feesOf } from "../../protocol/any-amount/state.ts";
import { isAlone } from "../../protocol/any-amount/statements.ts";
import type { Batch } from "../../protocol/batch.ts";
import { entryState } from "../../protocol/snapshot.ts";
import { findEntry, placeOf } from "../../protocol/state.ts";
import { nowIn } from "../clock.ts";
import { type NoteView, viewEntry } from "../note-view.ts";
import type { Tracked } from "../operations.ts";
import type { Session } from "../session.ts";
import { isSpending } from "./effects.ts";
import { isHeld, type OwnEntry } from "./keyring.ts";

export function viewAmountNote(session: Session, entry: OwnEntry, tracked: readonly Tracked[]): NoteView {
  const { id, pool, index, origin, held } = entry;
  const isChange = isHeld(entry) && entry.parent !== undefined;
  const note = { id, kind: "any", pool: pool.address, token: pool.token, amount: held, isChange } as const;
  const status = session.pools.status(pool);
  if (status.state !== "current")
    return { ...note, reclaims: [], state: "unreadable", problem: status.problem };
  const snapshot = session.pools.current(pool);
  const { state } = snapshot;
  // The notes were listed a moment ago, and a reorg may have come since.
  if (!findEntry(state, index)) return { ...note, reclaims: [], state: "unknown" };

  const now = entryState(snapshot, index);
  const reclaims = "reclaim" in now ? [{ index, depositor: origin }] : [];
  const view = { ...note, reclaims, ...viewEntry(session, snapshot, now, origin) };
  const onlyAlone = isChange && isAlone(state.batches[placeOf(state, index).batch] as Batch);
  if (now.state !== "spendable" && !onlyAlone) return view;
  if (!isHeld(entry)) return { ...view, state: "delivered" };

  const payout = state.withdrawals.get(entry.nullifierHash);
  if (payout) {
    const { recipient: to, amount, listRoot } = payout;
    const fee = feesOf(payout, pool);
    return {
      ...view,
      state: "spent",
      to,
      received: amount - fee,
      fee,
      change: held - amount,
      isExit: listRoot === 0n,
    };
  }
  const sent = tracked.findLast(({ record }) => isSpending(record, entry.nullifierHash))?.record;
  if (sent?.step.to)
    return { ...view, state: "withdrawing", to: sent.step.to, operation: sent.header.operation };

  const lists = usableLists(snapshot, nowIn(snapshot));
  const isShutOut =
    lists.every(({ seat }) => listedBy(state, seat).has(origin)) &&
    judgeLists(snapshot, session.hashes.node, { origin, amount: held, now: nowIn(snapshot) }).every(
      ({ fault }) => fault === "lists-origin",
    );
  if (!isShutOut) return { ...view, state: "spendable", ...(onlyAlone && { isAlone: true }) };
  const listings = session.sequencers.listings(pool);
  return {
    ...view,
    state: "shut-out",
    seats: lists.map(({ seat, sequencer }) => ({ seat, sequencer })),
    listing: listings && (listings.find(({ depositor }) => depositor === origin) ?? null),
  };
}
