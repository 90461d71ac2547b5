// What the owner of any-amount notes can do without any sequencer: get change committed, and exit to a note's origin.
import type { Address, Hex } from "viem";
import { leavesOf, unpack } from "../../protocol/batch.ts";
import { encodeCommitLate } from "../../protocol/calls.ts";
import type { AmountPool } from "../../protocol/deployment.ts";
import { slotStatement } from "../../protocol/slot-statement.ts";
import { entryState } from "../../protocol/snapshot.ts";
import { placeOf } from "../../protocol/state.ts";
import { t } from "../../protocol/text.ts";
import { emptyEra } from "../../protocol/tree.ts";
import { nowIn } from "../clock.ts";
import { SlotpoolError } from "../errors.ts";
import type { NoteView } from "../note-view.ts";
import type { PlanStep } from "../plan.ts";
import { prove, type Run } from "../run.ts";
import type { Session } from "../session.ts";
import type { HeldAmount } from "./keyring.ts";
import { viewAmountNote } from "./note-view.ts";

/** An exit for each of these notes that is unspent, and is in the tree or is change on its way there. */
export function exitSteps(session: Session, notes: readonly HeldAmount[]): PlanStep[] {
  const canExit = ({ state, isChange }: NoteView): boolean =>
    state === "spendable" || state === "shut-out" || (isChange && state === "queued");
  return notes
    .filter((note) => note.held > 0n && canExit(viewAmountNote(session, note, [])))
    .map(({ id, pool, origin, held }, position) => ({
      ...{ kind: "exit", position, pool: pool.address, note: id },
      ...{ to: origin, amount: held, fee: 0n },
    }));
}

/** One step for each batch in which some of this change is stuck: a seal, so that its deadline runs, or a late commit. */
export function commitSteps(session: Session, notes: readonly HeldAmount[], isAlone: boolean): PlanStep[] {
  const steps = new Map<string, Omit<PlanStep, "position">>();
  for (const note of notes) {
    const { id, pool, index, held, parent } = note;
    const view = viewAmountNote(session, note, []);
    if (!parent || held === 0n || !("index" in view) || view.state === "spent") continue;
    const snapshot = session.pools.current(pool);
    const { batch } = placeOf(snapshot.state, index);
    const now = entryState({ ...snapshot, clock: { ...snapshot.clock, now: nowIn(snapshot) } }, index);
    const step = { pool: pool.address, note: id, index, amount: 0n, fee: 0n };
    const key = `${pool.address} ${batch}`;
    if (now.state === "queued" && !now.sealed && nowIn(snapshot) >= now.sealableAt)
      steps.set(key, { ...step, kind: "seal" });
    if (now.state === "overdue" && !(isAlone && snapshot.state.batches[batch]?.aloneRoot))
      steps.set(key, { ...step, kind: "commit", isAlone });
  }
  return Array.from(steps.values(), (step, position) => ({ ...step, position }));
}

/** Proves a late commit on the tree as it is now, and returns its calldata. */
export async function proveLateCommit(run: Run, pool: AmountPool, step: PlanStep): Promise<Hex> {
  const { deployment, hashes, keys, plan, pools } = run;
  const { index = -1, isAlone = false } = step;
  run.report("tree", step);
  const circuit = await keys.slotOf(pool);
  const { state, era } = pools.current(pool);
  const { batch } = placeOf(state, index);
  const found = state.batches[batch];
  if (!found) throw new SlotpoolError("void", t`The pool has no such change.`);
  const statement = slotStatement(hashes.node, isAlone ? emptyEra() : era, {
    ...{ chainId: deployment.chainId, pool: pool.address, sequencer: plan.from as Address },
    ...{ batch, leaves: leavesOf({ ...found, accepted: found.change }) },
  });
  const proof = await prove(run, step, circuit, statement);
  const entries = unpack(found.entries);
  return encodeCommitLate({ batch, entries, isAlone, newRoot: statement.signals.newRoot, proof });
}
