// Plans and sends deposits. Each note is paid for once: its step is claimed under the journal's lock, and one that
// may be under way is sent again only with the user's consent.

import { type Address, encodeFunctionData, formatUnits, type Hex } from "viem";
import { poolAbi } from "../protocol/abi.ts";
import { MAX_NOTES, splitAmount } from "../protocol/amount.ts";
import {
  type AmountPool,
  type Deployment,
  type FixedPool,
  isAmountPool,
  type Pool,
} from "../protocol/deployment.ts";
import { entriesWith } from "../protocol/lookup.ts";
import { t } from "../protocol/text.ts";
import { claimAmountDeposit, commitmentFor, poolForAmount } from "./any-amount/deposit.ts";
import { handOverCallGroup, releaseAll } from "./call-group.ts";
import { SEAL } from "./chain/gas.ts";
import { invalidInput, SlotpoolError } from "./errors.ts";
import { storeIsFull } from "./failsafe-store.ts";
import { loadOf } from "./funds.ts";
import type { JournalContent, StepRecord } from "./journal.ts";
import { COUNTER_GAP, type HeldNote, type Keyring } from "./keyring.ts";
import { derivedNote, readJournals, stateOf, stepsOf, type Tracked, viewOperation } from "./operations.ts";
import { addUp, fixedPoolsOf, type PlanStep, poolsOf, type Sum } from "./plan.ts";
import { approvalCall, approvalsFor, type Charge, FIRST_COUNTERS, roundsOf } from "./prompts.ts";
import { awaitTransaction, begin, claim, noteOf, type Run, readStep, transact, walletOf } from "./run.ts";
import type { Session } from "./session.ts";
import { type Call, type Wallet, walletFailed } from "./signer.ts";
import { approve, awaitEarlier, type Claim, checkAsset } from "./transaction.ts";

/** The pools of the notes that make up an amount exactly, the largest first. */
export function splitDeposit(deployment: Deployment, token: string | null, amount: bigint): FixedPool[] {
  const sizes = fixedPoolsOf(deployment, token);
  const split = typeof amount === "bigint" && amount > 0n ? splitAmount(amount, sizes) : undefined;
  if (split?.remainder === 0n)
    return split.parts.flatMap(({ pool, count }) => Array<FixedPool>(count).fill(pool));
  const [{ decimals, symbol }] = sizes;
  const denominations = sizes.map(({ denomination }) => formatUnits(denomination, decimals)).join(", ");
  throw invalidInput(t`The amount is not a sum of 1 to ${MAX_NOTES} notes of ${denominations} ${symbol}.`);
}

export function depositStep(pool: FixedPool, position: number): PlanStep {
  return { kind: "deposit", position, pool: pool.address, amount: pool.denomination, fee: pool.commitFee };
}

/** The one step that deposits an amount into the first of these pools that takes it. */
export function amountDepositStep(
  session: Session,
  pools: readonly AmountPool[],
  amount: bigint,
  from: Address,
): PlanStep {
  const pool = poolForAmount(pools, amount);
  commitmentFor(session, pool, from);
  return { kind: "deposit", position: 0, pool: pool.address, amount, fee: pool.commitFee };
}

/** The steps that pay for those of some given notes that the pools lack. */
export function stepsForNotes(
  session: Session,
  notes: readonly HeldNote[],
  tracked: readonly Tracked[],
): PlanStep[] {
  return notes
    .filter(({ pool, commitment }) => entriesWith(session.pools.current(pool).state, commitment).length === 0)
    .map((held, position) => {
      const records = tracked.flatMap((each) => (each.held === held ? [each.record] : []));
      return {
        ...depositStep(held.pool, position),
        note: held.id,
        repeats: pendingAmong(session, records, held)?.attempt?.id,
      };
    });
}

function pendingAmong(
  session: Session,
  records: readonly StepRecord[],
  held: HeldNote | undefined,
): StepRecord | undefined {
  return records.findLast(
    (each) =>
      each.step.kind === "deposit" && !each.isDismissed && stateOf(session, each, held).state === "pending",
  );
}

export async function sendDeposit(run: Run): Promise<void> {
  const { plan, poolOf } = run;
  if (!run.store.isLasting()) throw storeIsFull();
  for (const pool of new Set(plan.steps.map(poolOf))) {
    // A resumed plan may name another payer than a request's, who must not be asked for an approval first.
    if (isAmountPool(pool)) commitmentFor(run, pool, plan.from as Address);
    await checkPool(run, pool);
  }
  const account = await walletOf(run);
  const before = await countOtherNotes(run);
  if ((await awaitEarlier(run, account)) && (await countOtherNotes(run)) > before) {
    throw new SlotpoolError(
      "not-accepted",
      t`An earlier deposit of yours has just arrived. Look at your notes before you pay for another.`,
    );
  }

  const due = await dueCharges(run);
  await checkAccount(run, account, due);
  await begin(run);

  // A step that is sent again goes alone, which gets past a wallet that fails at every call group.
  for (const round of plan.steps.some(({ repeats }) => repeats) ? [] : roundsOf(due, account))
    if (!(await sendTogether(run, account, round))) break;

  for (const pool of new Set(plan.steps.map(poolOf))) {
    const charges = (await dueCharges(run)).filter((charge) => charge.pool === pool);
    for (const approval of await approvalsFor(account.rpc, account.address, charges).catch(walletFailed))
      await approve(run, account, approval);
    for (const step of plan.steps.filter((each) => poolOf(each) === pool)) {
      // A step that another tab holds is waited for. If its wallet declines, it is this run's turn.
      do {
        const claimed = await claim(run, step, (record, content) => claimDeposit(run, step, record, content));
        if (claimed) await transact(run, account, step, claimed, depositCall(pool, step, claimed.decision));
      } while (!(await awaitTransaction(run, account, step)));
    }
  }
}

type StepCharge = Charge & { pool: Pool; step: PlanStep };

/** The steps that are neither paid nor under way, and those that the user has agreed to send again. */
async function dueCharges(run: Run): Promise<StepCharge[]> {
  const due: StepCharge[] = [];
  for (const step of run.plan.steps) {
    const { state, attempt } = await readStep(run, step);
    const pool = run.poolOf(step);
    if (state !== "done" && (state !== "pending" || attempt?.id === step.repeats))
      due.push({ step, pool, price: priceOf(pool, step) });
  }
  return due;
}

/** Pays for some steps in one prompt, and waits for them. Gives false if none was sent, and they must go one by one. */
async function sendTogether(run: Run, account: Wallet, round: readonly StepCharge[]): Promise<boolean> {
  const approvals = await approvalsFor(account.rpc, account.address, round).catch(walletFailed);
  // A transaction of its own has room in its gas limit for a seal.
  if (approvals.length + round.length === 1) return false;

  const together = account.callGroups === "atomic" ? new Set<bigint>() : undefined;
  const claims: Claim<Hex>[] = [];
  const calls = approvals.map(approvalCall);
  try {
    for (const { pool, step } of round) {
      const claimed = await claim(run, step, (record, content) =>
        claimDeposit(run, step, record, content, together),
      );
      if (!claimed) break;
      claims.push(claimed);
      calls.push(depositCall(pool, step, claimed.decision));
    }
  } catch (error) {
    await releaseAll(claims, "unsent");
    // Another operation may leave free notes for only one step at a time.
    if ((error as SlotpoolError).code === "unconfirmed") return false;
    throw error;
  }
  // Another tab has taken a step.
  if (claims.length < round.length) {
    await releaseAll(claims, "unsent");
    return false;
  }

  if (!(await handOverCallGroup(run, account, claims, calls))) return false;
  for (const { step } of round) if (!(await awaitTransaction(run, account, step))) return false;
  return true;
}

const priceOf = (pool: Pool, { amount }: PlanStep): bigint =>
  (isAmountPool(pool) ? amount : pool.denomination) + pool.commitFee;

function depositCall(pool: Pool, step: PlanStep, data: Hex): Call {
  return {
    to: pool.address,
    data,
    value: pool.token ? 0n : priceOf(pool, step),
    mayAdd: { pool, work: SEAL },
  };
}

/** Throws unless the pool has the right keys and holds what it owes, so that it could pay a deposit out again. */
async function checkPool({ keys, pools }: Run, pool: Pool): Promise<void> {
  await keys.of(pool);
  const { surplus } = pools.current(pool);
  if (surplus === undefined)
    throw new SlotpoolError("unreadable", t`The pool's token does not say what the pool holds.`);
  if (surplus < 0n) {
    const shortfall = `${formatUnits(-surplus, pool.decimals)} ${pool.symbol}`;
    throw new SlotpoolError(
      "unreadable",
      t`The pool holds ${shortfall} less than it owes, so it takes no deposit from this client.`,
    );
  }
}

/** The deposits on the chain that are no part of this operation. */
async function countOtherNotes(run: Run): Promise<number> {
  const { notes, amounts, tracked } = await readJournals(run);
  const steps = stepsOf(tracked, run.plan.operation);
  const own = steps.length > 0 ? viewOperation(run, steps).steps.map(({ note }) => note) : [];
  return [...notes, ...amounts.filter((note) => !("parent" in note))].filter(({ id }) => !own.includes(id))
    .length;
}

/** Checks the funds for all the steps at once, so that the account does not run dry half way. */
async function checkAccount({ deployment }: Run, account: Wallet, due: readonly StepCharge[]): Promise<void> {
  if (due.length === 0) return;
  const sums = addUp(due.map(({ pool, price }) => ({ token: pool.token, amount: price })));
  const check = ({ token, amount }: Sum): Promise<void> =>
    checkAsset(account, poolsOf(deployment, token)[0], amount);
  for (const sum of sums) if (sum.token) await check(sum);
  const coins = sums.find(({ token }) => !token);
  const approvals = await approvalsFor(account.rpc, account.address, due).catch(walletFailed);
  await account.checkCoins(coins?.amount ?? 0n, loadOf(due, approvals.length));
  if (coins) await check(coins);
}

/**
 * The calldata that pays for a step now, or `undefined` if it is paid or may be. It runs under the journal's lock.
 * `together` gathers the commitments of an atomic call group.
 */
function claimDeposit(
  run: Run,
  step: PlanStep,
  record: StepRecord,
  content: JournalContent,
  together?: Set<bigint>,
): Hex | undefined {
  const pool = run.poolOf(step);
  const held = step.note ? noteOf(run, step) : derivedNote(run, record);
  if (stateOf(run, record, held).state === "done") return undefined;
  if (record.isDismissed)
    throw new SlotpoolError("aborted", t`This deposit was given up in another tab or process.`);
  if (isAmountPool(pool)) return claimAmountDeposit(run, pool, step, record, content);
  const chosen = chooseNote(run, step, record, content, held, together);
  if (chosen) together?.add(chosen.commitment);
  return chosen && encodeFunctionData({ abi: poolAbi, functionName: "deposit", args: [chosen.commitment] });
}

/** The fixed note to pay for, or `undefined` if the step is under way. `held` is the one that it has already, if any. */
function chooseNote(
  run: Run,
  step: PlanStep,
  record: StepRecord,
  content: JournalContent,
  held: HeldNote | undefined,
  together: ReadonlySet<bigint> | undefined,
): HeldNote | undefined {
  const pending = pendingAmong(run, step.note ? content.records : [record], held);
  if (pending && pending.attempt?.id !== step.repeats) {
    if (pending === record) return undefined;
    throw new SlotpoolError("unconfirmed", t`Another tab or process is paying for this note.`);
  }
  if (step.note) return held;
  // If both attempts then arrive, the second is refused as a repeat, and can be reclaimed.
  if (pending && record.derivation?.depositor === run.plan.from) return held;
  return takeFreeNote(run, record, content, together);
}

/**
 * Gives the record the depositor's lowest counter that the pool has not seen and that no other step may be paying for.
 * It never goes beyond what a restore would find, once the notes that can only arrive `together` with this one are there.
 */
function takeFreeNote(
  run: Run,
  record: StepRecord,
  { records, exported }: JournalContent,
  together: ReadonlySet<bigint> | undefined,
): HeldNote {
  const { noteAt } = run.keyring.phrase as NonNullable<Keyring["phrase"]>;
  const pool = run.poolOf(record.step) as FixedPool;
  const { state } = run.pools.current(pool);
  const holderOf = (held: HeldNote): StepRecord | undefined =>
    records.find(
      (each) => each !== record && each.step.pool === pool.address && derivedNote(run, each) === held,
    );

  const unseen: HeldNote[] = [];
  const isFree = (held: HeldNote): boolean => {
    const holder = holderOf(held);
    return !holder || stateOf(run, holder, held).state === "void";
  };
  for (let counter = 0, end = FIRST_COUNTERS; counter < end && !unseen.some(isFree); counter++) {
    const held = noteAt(pool, { depositor: run.plan.from, counter });
    if (entriesWith(state, held.commitment).length > 0 || together?.has(held.commitment))
      end = counter + 1 + COUNTER_GAP;
    else if (!exported.includes(held.id)) unseen.push(held);
  }

  const held = unseen.find(isFree) ?? unseen.find((each) => holderOf(each)?.isDismissed);
  if (!held) {
    throw new SlotpoolError(
      "unconfirmed",
      t`Earlier deposits from this address have not arrived. Finish them or give them up first.`,
    );
  }
  // Otherwise this deposit would show as the other step's too.
  delete holderOf(held)?.derivation;
  record.derivation = held.derivation;
  return held;
}
