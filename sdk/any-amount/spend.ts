// Sends payments and exits. A note's change could pay the same recipient again, so a step is tied to one nullifier
// before its proof leaves the device, and takes no other until the chain shows that this one can no longer pay it.
import pLimit from "p-limit";
import { type Address, zeroAddress } from "viem";
import { usableLists } from "../../protocol/any-amount/lists.ts";
import type { Spend } from "../../protocol/api.ts";
import { encodeWithdrawals } from "../../protocol/calls.ts";
import { t } from "../../protocol/text.ts";
import { SEAL, withdrawalWork } from "../chain/gas.ts";
import { nowIn } from "../clock.ts";
import { SlotpoolError } from "../errors.ts";
import type { StepRecord } from "../journal.ts";
import { noLongerSpendable } from "../not-spendable.ts";
import { stateOf, takenProblem } from "../operations.ts";
import { isLaterPayment, type PlanStep } from "../plan.ts";
import { findRelayer, relay } from "../relaying.ts";
import {
  awaitTransaction,
  begin,
  claim,
  declinedElsewhere,
  prove,
  type Run,
  readRecord,
  readStep,
  transact,
  updateRecord,
  walletOf,
} from "../run.ts";
import type { Wallet } from "../signer.ts";
import { awaitEarlier, type Claim, nextChange } from "../transaction.ts";
import { chooseList, draftSpend, relayedStep, relayerFee } from "./draft.ts";
import { isSpending, pinnedNote } from "./effects.ts";
import { type HeldAmount, isHeld } from "./keyring.ts";
import { viewAmountNote } from "./note-view.ts";

/** How often a payment is proved, if each time its list is replaced before it arrives. */
const LIST_TRIES = 3;
const listReplaced = (): string => t`The list that its proof names has been replaced.`;

export async function sendSpends(run: Run): Promise<void> {
  const { plan } = run;
  if (!run.store.isLasting() && plan.steps.some(isLaterPayment)) {
    throw new SlotpoolError(
      "store",
      t`This device does not let Slotpool store anything, so a list that was cut short could be paid twice.`,
    );
  }
  const account = plan.via === "account" ? await walletOf(run) : undefined;
  const states = await Promise.all(plan.steps.map((step) => readStep(run, step)));
  // A second transaction for a note that is on its way would only burn gas.
  if (account && states.some(({ state }) => state === "pending")) await awaitEarlier(run, account);
  await begin(run);

  const [proving, signing] = [pLimit(1), pLimit(1)];
  let declined: unknown;

  async function pay(step: PlanStep, note: HeldAmount, onProof: (spend: Spend) => void): Promise<void> {
    async function proveFor(relayer: Address, fee: bigint): Promise<Spend> {
      const spend = await proving(() => proveSpend(run, step, note, relayer, fee));
      onProof(spend);
      return spend;
    }
    if (account) return payFromAccount(account, step, note, proveFor);

    const relayed = relayedStep(run, step, note);
    const relayer = findRelayer(run, relayed);
    const proveQuote = ({ quote }: typeof relayer): Promise<Spend> =>
      proveFor(quote.relayer, relayerFee(relayed, note, quote));
    const withdrawal = await proveQuote(relayer);
    const claimed = await claimSpend(run, step, note, withdrawal);
    if (claimed)
      await relay(run, claimed, { step: relayed, relayer, withdrawal }, proveQuote, (spend) =>
        hasLostList(run, note, spend) ? listReplaced() : undefined,
      );
  }

  async function payFromAccount(
    account: Wallet,
    step: PlanStep,
    note: HeldAmount,
    proveFor: (relayer: Address, fee: bigint) => Promise<Spend>,
  ): Promise<void> {
    const { pool } = note;
    // Naming the account as the relayer, at no fee, lets any of the user's devices warn when it is used again.
    const relayer = step.kind === "exit" ? zeroAddress : account.address;
    const spend = await proveFor(relayer, 0n);
    const call = {
      to: pool.address,
      data: encodeWithdrawals(pool, [spend], relayer),
      standIn: { pool, work: withdrawalWork(pool, 1, false) },
      mayAdd: { pool, work: SEAL },
    };
    await signing(async () => {
      // Whoever declines one prompt does not want the next.
      if (declined) throw declined;
      if (hasLostList(run, note, spend)) throw new SlotpoolError("no-list", listReplaced());
      const claimed = await claimSpend(run, step, note, spend);
      if (!claimed) return;
      await transact(run, account, step, claimed, call).catch((error: SlotpoolError) => {
        if (error.code === "declined") declined = error;
        throw error;
      });
    });
    if (!(await awaitTransaction(run, account, step))) throw declinedElsewhere();
  }

  async function complete(step: PlanStep, earlier: Promise<void> | undefined): Promise<void> {
    await earlier;
    for (let tries = 1; ; tries++) {
      const note = await awaitNote(run, step);
      if (!note) return;
      let last: Spend | undefined;
      try {
        return await pay(step, note, (spend) => {
          last = spend;
        });
      } catch (error) {
        // Another tab, or an earlier proof, may have paid it meanwhile.
        if ((await readStep(run, step)).state === "done") return;
        const isRetried =
          ["unconfirmed", "void", "no-list"].includes((error as SlotpoolError).code) && tries < LIST_TRIES;
        if (!isRetried || !last || !hasLostList(run, note, last)) throw error;
      }
    }
  }

  const tasks = new Map<number, Promise<void>>();
  for (const step of plan.steps) tasks.set(step.position, complete(step, tasks.get(step.changeOf ?? -1)));
  // One payment's trouble does not end the wait for the others.
  const failure = (await Promise.allSettled(tasks.values())).find((outcome) => outcome.status === "rejected");
  if (failure) throw failure.reason;
}

function hasLostList({ pools }: Run, { pool }: HeldAmount, { isExit, seat, listRoot }: Spend): boolean {
  const snapshot = pools.snapshot(pool);
  if (isExit || !snapshot) return false;
  return !usableLists(snapshot, nowIn(snapshot)).some(
    (list) => BigInt(list.seat) === seat && list.root === listRoot,
  );
}

async function heldNotes({ keyring }: Run): Promise<HeldAmount[]> {
  return (await keyring.amounts?.list())?.filter(isHeld) ?? [];
}

function requirePinned(run: Run, notes: readonly HeldAmount[], record: StepRecord): HeldAmount | undefined {
  const pinned = pinnedNote(run, notes, record);
  if (pinned instanceof SlotpoolError) throw pinned;
  return pinned;
}

/** Waits until the step's note can be spent. Returns `undefined` if the step is done. */
async function awaitNote(run: Run, step: PlanStep): Promise<HeldAmount | undefined> {
  for (let isReported = false; ; await nextChange(run)) {
    const record = await readRecord(run, step);
    if (stateOf(run, record, undefined).state === "done") return undefined;
    if (record.isDismissed)
      throw new SlotpoolError("aborted", t`This payment was given up in another tab or process.`);

    const notes = await heldNotes(run);
    const isCurrent = run.pools.status(run.poolOf(step)).state === "current";
    const note = isCurrent && (requirePinned(run, notes, record) ?? (await plannedNote(run, step, notes)));
    const { state } = note ? viewAmountNote(run, note, []) : { state: "unreadable" };
    if (note && (state === "spendable" || state === "shut-out")) return note;
    if (state === "spent" && (await readStep(run, step)).state !== "done")
      throw new SlotpoolError("void", takenProblem());
    if (state === "refused" || state === "expired" || state === "reclaimed")
      throw new SlotpoolError("void", noLongerSpendable(state));
    if (!isReported) run.report("change", step);
    isReported = true;
  }
}

/** Returns `undefined` while the chain does not show the change that the step is to spend. */
async function plannedNote(
  run: Run,
  step: PlanStep,
  notes: readonly HeldAmount[],
): Promise<HeldAmount | undefined> {
  const earlier = run.plan.steps.find(({ position }) => position === step.changeOf);
  if (earlier) {
    const { spends } = await readRecord(run, earlier);
    return notes.find(({ parent }) => parent !== undefined && parent.nullifierHash === spends?.nullifierHash);
  }
  const note = notes.find(({ id }) => id === step.note);
  if (!note) throw new SlotpoolError("void", t`This plan is for a note that this owner does not hold.`);
  return note;
}

/** Ties the step to its note and marks it as sent. Returns `undefined` if it is done. */
async function claimSpend(
  run: Run,
  step: PlanStep,
  note: HeldAmount,
  { root }: Spend,
): Promise<Claim | undefined> {
  const notes = await heldNotes(run);
  const { nullifierHash, index } = note;
  return claim(run, { ...step, note: note.id, changeOf: undefined }, (record, { records }) => {
    if (stateOf(run, record, undefined).state === "done") return undefined;
    if (record.isDismissed)
      throw new SlotpoolError("aborted", t`This payment was given up in another tab or process.`);
    if ((requirePinned(run, notes, record) ?? note).id !== note.id)
      throw new SlotpoolError("unconfirmed", t`Another tab or process is paying this from another note.`);
    const { state, clock } = run.pools.current(note.pool);
    const rivals = records.filter((each) => each !== record && each.spends?.nullifierHash === nullifierHash);
    // An exit may take a note from a payment that is stuck. Only one of the two can happen. Two steps of one operation
    // must both happen, so they never share a note.
    const isTaken =
      step.kind === "payment" &&
      rivals.some((each) => isSpending(each, nullifierHash) || each.header.operation === run.plan.operation);
    if (isTaken || state.withdrawals.has(nullifierHash)) throw new SlotpoolError("void", takenProblem());

    // An equal payment that was given up would otherwise show as paid too.
    for (const each of rivals) {
      const { to, amount, fee } = each.step;
      if (to === step.to && amount - fee === step.amount - step.fee) each.isOvertaken = true;
    }
    record.spends = { nullifierHash, index, root, block: clock.block };
    delete record.isOvertaken;
    return true;
  });
}

async function proveSpend(
  run: Run,
  step: PlanStep,
  note: HeldAmount,
  relayer: Address,
  fee: bigint,
): Promise<Spend> {
  run.signal.throwIfAborted();
  run.report("tree", step);
  const { circuit } = await run.keys.of(note.pool);
  const { statement, shown } = await draftSpend(run, step, note, { relayer, fee }, (snapshot, amount) =>
    updateRecord(run, step, (record, { records }) => {
      const { nullifierHash } = note;
      const draw = run.ahead.takeDraw(nullifierHash);
      const list = chooseList(run, snapshot, note, { amount, records, wideList: run.plan.wideList, draw });
      const edits = snapshot.state.listEdits[list.seat]?.edits ?? 0;
      record.named = [...(record.named ?? []), { nullifierHash, seat: list.seat, edits }];
      return list;
    }),
  );
  return { ...shown, proof: await prove(run, step, circuit, statement) };
}
