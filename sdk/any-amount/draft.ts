// Works out what a payment or an exit proves. Nothing here sends a request or writes a record.
import type { Address } from "viem";
import { gapOf, listedBy, listTree, NO_GAP } from "../../protocol/any-amount/lists.ts";
import { changeOf } from "../../protocol/any-amount/note.ts";
import { latestPath, spendStatement } from "../../protocol/any-amount/statements.ts";
import type { Quote, Spend } from "../../protocol/api.ts";
import { withdrawContext } from "../../protocol/context.ts";
import type { Statement } from "../../protocol/proof.ts";
import type { AmountSnapshot, PostedList } from "../../protocol/snapshot.ts";
import { isFull } from "../../protocol/state.ts";
import { t } from "../../protocol/text.ts";
import { invalidInput, SlotpoolError } from "../errors.ts";
import type { StepRecord } from "../journal.ts";
import type { Known } from "../operations.ts";
import type { Plan, PlanStep } from "../plan.ts";
import { findRelayer } from "../relaying.ts";
import type { Session } from "../session.ts";
import { type AmountKeyring, type HeldAmount, isHeld, type PoolKeys } from "./keyring.ts";
import { fitLists, namedFor } from "./lists.ts";
import { viewAmountNote } from "./note-view.ts";

/** The step with only the relayer's part of its fee: what the plan allowed, less the commit fee that the pool holds back. */
export function relayedStep({ pools }: Session, step: PlanStep, { pool }: HeldAmount): PlanStep {
  return { ...step, fee: step.fee - (isFull(pools.current(pool).state) ? 0n : pool.commitFee) };
}

/** The quote's fee, unless the note is meant to be emptied: a cheaper quote would leave dust of it. */
export function relayerFee(relayed: PlanStep, note: HeldAmount, quote: Quote): bigint {
  return relayed.amount === note.held ? relayed.fee : quote.fee;
}

/** A step's statement under the latest root, and what is sent beside its proof. */
export async function draftSpend(
  { deployment, hashes, keyring, pools }: Session,
  step: PlanStep,
  note: HeldAmount,
  { relayer, fee }: Pick<Quote, "relayer" | "fee">,
  listFor: (snapshot: AmountSnapshot, amount: bigint) => Promise<PostedList> | PostedList,
): Promise<{ statement: Statement; shown: Omit<Spend, "proof"> }> {
  const { pool, origin, held, nullifierHash } = note;
  const snapshot = pools.current(pool);
  const { spendKey, viewKey } = (keyring.amounts as AmountKeyring).keys.get(pool) as Required<PoolKeys>;

  const isExit = step.kind === "exit";
  // Change is kept even if it is nothing, or everyone would see which withdrawals empty a note.
  const keepsChange = !isExit && !isFull(snapshot.state);
  const amount = step.amount - step.fee + fee + (keepsChange ? pool.commitFee : 0n);
  if (isExit && step.to !== origin)
    throw invalidInput(t`A note can exit only to the address that deposited it.`);
  if (amount > step.amount || (keepsChange ? amount > held : amount !== held))
    throw new SlotpoolError("funds", t`The note no longer fits this step and its fees.`);

  const list = isExit ? undefined : await listFor(snapshot, amount);
  const gap = (list && gapOf(listTree(hashes.node, listedBy(snapshot.state, list.seat)), origin)) ?? NO_GAP;
  const change = keepsChange ? changeOf(hashes.node, viewKey, note, amount) : 0n;
  const payment = { recipient: step.to as Address, fee, refund: step.gasMoney?.amount ?? 0n };
  const context = withdrawContext(
    { chainId: deployment.chainId, pool: pool.address },
    { ...payment, relayer },
  );
  const path = latestPath(snapshot, hashes.node, note.index);
  const statement = spendStatement(spendKey, note, path, {
    amount,
    change,
    gap,
    context,
    exitTo: isExit ? origin : undefined,
  });
  const seat = BigInt(list?.seat ?? 0);
  return {
    statement,
    shown: {
      ...payment,
      root: path.root,
      nullifierHash,
      change,
      listRoot: gap.listRoot,
      seat,
      amount,
      isExit,
    },
  };
}

type ListChoice = { amount: bigint; records: readonly StepRecord[]; wideList?: boolean; draw: number };

/** Picks one of the lists that fit by `draw`, which is random at each attempt. Always naming one seat's list would mark a user out. */
export function chooseList(
  session: Session,
  snapshot: AmountSnapshot,
  { origin, nullifierHash }: HeldAmount,
  { amount, records, wideList, draw }: ListChoice,
): PostedList {
  const lists = fitLists(session, snapshot, {
    origin,
    amount,
    named: namedFor(records, nullifierHash),
    wideList,
  });
  if (lists instanceof SlotpoolError) throw lists;
  return lists[draw % lists.length] as PostedList;
}

/** The statement that `sendSpends` would now prove first for a payment's step, unless that waits for its note. */
export async function foreseePayment(
  session: Session,
  { amounts, tracked }: Known,
  { via, from, wideList }: Plan,
  step: PlanStep,
): Promise<Statement | undefined> {
  const note = amounts.filter(isHeld).find(({ id }) => id === step.note);
  if (!note || viewAmountNote(session, note, []).state !== "spendable") return undefined;
  const relayed = relayedStep(session, step, note);
  const quote = via === "account" ? undefined : findRelayer(session, relayed).quote;
  const terms = quote
    ? { relayer: quote.relayer, fee: relayerFee(relayed, note, quote) }
    : { relayer: from as Address, fee: 0n };
  const records = tracked.map(({ record }) => record);
  const draw = session.ahead.peekDraw(note.nullifierHash);
  const { statement } = await draftSpend(session, step, note, terms, (snapshot, amount) =>
    chooseList(session, snapshot, note, { amount, records, wideList, draw }),
  );
  return statement;
}
