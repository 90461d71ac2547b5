// Plans and sends withdrawals of fixed notes. All are proved before any is sent, so that stopping until then leaves no
// trace, and so that batched ones reach the relayer together. A note pays only once, so sending it again does no harm.
import pLimit from "p-limit";
import { type Address, formatUnits } from "viem";
import { MAX_NOTES } from "../protocol/amount.ts";
import type { Quote, Withdrawal } from "../protocol/api.ts";
import { encodeWithdrawals } from "../protocol/calls.ts";
import { pathOf } from "../protocol/fixed/note-state.ts";
import { withdrawStatement } from "../protocol/fixed/statements.ts";
import type { Statement } from "../protocol/proof.ts";
import { listOf, t } from "../protocol/text.ts";
import { withdrawalWork } from "./chain/gas.ts";
import { invalidInput, SlotpoolError } from "./errors.ts";
import type { HeldNote } from "./keyring.ts";
import { noLongerSpendable, notSpendable } from "./not-spendable.ts";
import { statusOf, viewNote } from "./note-view.ts";
import { isLiveWithdrawal, type Known, type Tracked } from "./operations.ts";
import { fixedPoolsOf, type Plan, type PlanStep, type Via } from "./plan.ts";
import { findRelayer, priceNote, relay } from "./relaying.ts";
import {
  awaitTransaction,
  begin,
  claimWithdrawal,
  declinedElsewhere,
  noteOf,
  prove,
  type Run,
  readStep,
  transact,
  walletOf,
} from "./run.ts";
import type { Session } from "./session.ts";
import { awaitEarlier } from "./transaction.ts";

/** Spendable notes that add up to `amount` exactly: the largest first, and of one size the oldest. */
export function chooseNotes(
  session: Session,
  notes: readonly HeldNote[],
  tracked: readonly Tracked[],
  token: string | null,
  amount: bigint,
): HeldNote[] {
  const sizes = fixedPoolsOf(session.deployment, token);
  const spendable = notes
    .filter((held) => sizes.includes(held.pool) && viewNote(session, held, tracked).state === "spendable")
    .sort((a, b) => Number(b.pool.denomination - a.pool.denomination));
  const chosen: HeldNote[] = [];
  let missing = amount;
  for (const held of spendable) {
    if (held.pool.denomination > missing) continue;
    chosen.push(held);
    missing -= held.pool.denomination;
  }
  if (missing === 0n && chosen.length > 0) return chosen;
  for (const pool of sizes) session.pools.current(pool);
  const [{ decimals, symbol }] = sizes;
  const held = spendable.map(({ pool }) => formatUnits(pool.denomination, decimals));
  throw new SlotpoolError(
    "funds",
    held.length > 0
      ? t`No spendable notes add up to this amount. The spendable notes in ${symbol} hold ${listOf(held)}. Only an any-amount pool pays a part of a note.`
      : t`There is no spendable fixed note in ${symbol}.`,
  );
}

/** A step for each note. The recipient needs gas money only once, so only the first token note carries it. */
export function withdrawalSteps(
  session: Session,
  tracked: readonly Tracked[],
  notes: readonly { held: HeldNote; position: number }[],
  { via, gasMoney }: { via: Via; gasMoney: boolean },
): PlanStep[] {
  if (notes.length > MAX_NOTES) throw invalidInput(t`A withdrawal takes at most ${MAX_NOTES} notes.`);
  const steps: PlanStep[] = [];
  for (const { held, position } of notes) {
    const { pool } = held;
    const step = {
      kind: "withdrawal",
      position,
      pool: pool.address,
      note: held.id,
      amount: pool.denomination,
      fee: 0n,
      repeats: tracked.findLast((each) => each.held === held && isLiveWithdrawal(each.record))?.record.attempt
        ?.id,
    } as const;
    const view = viewNote(session, held, []);
    if (view.state === "unreadable") steps.push({ ...step, leftOut: view.problem });
    else if (view.state !== "spendable") steps.push({ ...step, leftOut: notSpendable(view.state) });
    else if (via === "account") steps.push(step);
    else
      steps.push({
        ...step,
        ...priceNote(session, pool, via, gasMoney && !steps.some((each) => each.gasMoney)),
      });
  }
  return steps;
}

export async function sendWithdrawal(run: Run): Promise<void> {
  const { plan } = run;
  const account = plan.via === "account" ? await walletOf(run) : undefined;
  const wanted = plan.steps.filter(({ leftOut }) => !leftOut);
  const states = (): Promise<string[]> =>
    Promise.all(wanted.map(async (step) => (await readStep(run, step)).state));
  // A second transaction for a note that is on its way would only burn gas.
  if (account && (await states()).includes("pending")) await awaitEarlier(run, account);
  const before = await states();
  const steps = wanted.filter((_, at) => before[at] !== "done");

  const inTurn = pLimit(1);
  const proveInTurn = (step: PlanStep, relayer: Address, fee: bigint): Promise<Withdrawal> =>
    inTurn(() => proveStep(run, step, relayer, fee));

  const waits: Promise<unknown>[] = [];
  if (account) {
    // Naming the account as the relayer, at no fee, lets any of the user's devices warn when it is used again.
    const withdrawals = new Map<PlanStep, Withdrawal>();
    for (const step of steps) withdrawals.set(step, await proveInTurn(step, account.address, 0n));
    await begin(run);
    for (const [step, withdrawal] of withdrawals) {
      const { pool } = noteOf(run, step);
      const data = encodeWithdrawals(pool, [withdrawal], account.address);
      const call = { to: step.pool, data, standIn: { pool, work: withdrawalWork(pool, 1, false) } };
      await transact(run, account, step, await claimWithdrawal(run, step), call);
    }
    waits.push(
      ...steps.map(
        async (step) => (await awaitTransaction(run, account, step)) || Promise.reject(declinedElsewhere()),
      ),
    );
  } else {
    const ready = [];
    for (const step of steps) {
      const relayer = findRelayer(run, step);
      ready.push({
        step,
        relayer,
        withdrawal: await proveInTurn(step, relayer.quote.relayer, relayer.quote.fee),
      });
    }
    await begin(run);
    waits.push(
      ...ready.map(async (first) =>
        relay(run, await claimWithdrawal(run, first.step), first, ({ quote }) =>
          proveInTurn(first.step, quote.relayer, quote.fee),
        ),
      ),
    );
  }

  // One note's trouble does not end the wait for the others.
  const failure = (await Promise.allSettled(waits)).find((outcome) => outcome.status === "rejected");
  if (failure) throw failure.reason;
}

async function proveStep(run: Run, step: PlanStep, relayer: Address, fee: bigint): Promise<Withdrawal> {
  run.signal.throwIfAborted();
  run.report("tree", step);
  const held = noteOf(run, step);
  const { circuit } = await run.keys.of(held.pool);
  const { statement, shown } = draftWithdrawal(run, run.plan, step, held, { relayer, fee });
  return { ...shown, proof: await prove(run, step, circuit, statement) };
}

/** The statement that `sendWithdrawal` would now prove first for a step. */
export async function foreseeWithdrawal(
  session: Session,
  known: Known,
  plan: Plan,
  step: PlanStep,
): Promise<Statement> {
  const terms =
    plan.via === "account" ? { relayer: plan.from as Address, fee: 0n } : findRelayer(session, step).quote;
  return draftWithdrawal(session, plan, step, noteOf(known, step), terms).statement;
}

/** A step's statement under the latest root, and what is sent beside its proof. */
function draftWithdrawal(
  { hashes, pools }: Session,
  plan: Plan,
  step: PlanStep,
  held: HeldNote,
  { relayer, fee }: Pick<Quote, "relayer" | "fee">,
): { statement: Statement; shown: Omit<Withdrawal, "proof"> } {
  const snapshot = pools.current(held.pool);
  const status = statusOf(snapshot, held);
  if (status.state !== "spendable") throw new SlotpoolError("void", noLongerSpendable(status.state));

  const { nullifierHash } = held;
  const path = pathOf(snapshot, hashes.node, status.index);
  const payment = { recipient: plan.to as Address, fee, refund: step.gasMoney?.amount ?? 0n };
  return {
    statement: withdrawStatement(held.note, nullifierHash, path, { ...payment, relayer }),
    shown: { ...payment, root: path.root, nullifierHash },
  };
}
