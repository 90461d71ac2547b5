// Where the payer of a request lands. It takes no phrase, and follows a payment only until the pool has accepted it.

import { type ReactNode, useEffect, useRef, useState } from "react";
import { checksumAddress } from "viem";
import { useLocation } from "wouter";
import type { AmountPool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { NoteView, Operation, RequestView } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { AmountField } from "../deposit/amount-field.tsx";
import { Costs } from "../deposit/costs.tsx";
import { isUnfinishedDeposit } from "../deposit/draft.tsx";
import { PayButton, RunError } from "../deposit/pay-button.tsx";
import { Finish, Paying } from "../deposit/progress.tsx";
import { useScreeningPoints } from "../deposit/terms.tsx";
import { NoteList } from "../note/note-list.tsx";
import { isRunning, type Run, useOwnerView, useRuns } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { useTabState } from "../runtime/tab-state.tsx";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Cautions } from "../ui/cautions.tsx";
import { ConsentBox } from "../ui/consent.tsx";
import { Form } from "../ui/field.tsx";
import { formatAmount } from "../ui/format.ts";
import { Heading } from "../ui/heading.tsx";
import { LookUpFailed, Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { readPayment } from "./amount.ts";
import { readLink, readLinkAmount } from "./link.ts";
import { paymentRow } from "./payment-row.tsx";

const outcomes = (): Partial<Record<NoteView["state"], string>> => ({
  queued: t`Your payment is queued`,
  delivered: t`Your payment was delivered`,
  refused: t`Take your payment back`,
  expired: t`Take your payment back`,
  reclaimed: t`Your payment is back`,
});

export default function PayRequestPage(): ReactNode {
  const [path] = useLocation();
  return <Payment key={path} path={path} />;
}

function Payment({ path }: { path: string }): ReactNode {
  const { open } = useRuntime();
  const { request, amount } = readLink(path);
  const [owner] = useState(() => open({ request }));
  const { view, error, isSearching } = useOwnerView(owner);
  /** The operation that the page shows. */
  const [id, show] = useTabState<string | undefined>(`payment of ${path}`, undefined);
  const run = useRuns()[id ?? ""];
  const unfinished = isRunning(run) ? undefined : view?.operations.find(isUnfinishedDeposit);
  // It stays on the screen once it has arrived, where otherwise a button to pay anew would take its place.
  useEffect(() => {
    if (unfinished && unfinished.id !== id && !isSearching) show(unfinished.id);
  });

  if (error?.code === "invalid-input") {
    return (
      <Screen title={t`Pay a request`}>
        <Notice tone="danger" title={t`This request cannot be paid here`}>
          {error.message} {t`Nothing was sent.`}
        </Notice>
      </Screen>
    );
  }
  if (!view?.request || isSearching) {
    return (
      <Screen title={t`Pay a request`}>
        {error ? (
          <LookUpFailed title={t`Your payments could not be looked up`} error={error} />
        ) : (
          <Waiting>{t`Looking for earlier payments, so that nothing is paid twice…`}</Waiting>
        )}
      </Screen>
    );
  }

  const operation = unfinished ?? view.operations.find((each) => each.id === id);
  const common = { owner, view, onLeave: () => show(undefined) };
  if (operation?.state === "done") return <Paid {...common} notes={view.notes} operation={operation} />;
  if (run && isRunning(run)) return <Paying {...common} operation={operation} run={run} />;
  if (operation && operation.state !== "unsent")
    return <Finish {...common} operation={operation} run={run} />;
  return (
    <PayForm
      owner={owner}
      path={path}
      run={run}
      request={view.request}
      notes={view.notes}
      asked={amount}
      onSent={show}
    />
  );
}

type FormProps = {
  owner: Owner;
  path: string;
  request: RequestView;
  /** The earlier payments under this request. */
  notes: NoteView[];
  /** The amount, as the link has it. */
  asked?: string;
  run?: Run;
  onSent(operation: string): void;
};

function PayForm({ owner, path, request, notes, asked, run, onSent }: FormProps): ReactNode {
  const pool = poolAt(useRuntime().deployment, request.pool) as AmountPool;
  const given = asked === undefined ? "" : readLinkAmount(asked, pool);
  const [typed, setTyped] = useTabState(`amount for ${path}`, given ?? "");
  const reading = readPayment(typed, pool);
  const amount = reading.state === "read" ? reading.amount : undefined;
  // A link stays in a mailbox, and looks the same once it has been paid.
  const paid = notes.findLast((note) => note.amount === amount && !isReturned(note));
  /** The earlier payment on top of which the payer has agreed to pay. */
  const [accepted, setAccepted] = useState<string>();
  const review = useRef<HTMLElement>(null);

  return (
    <Screen
      title={t`Pay a request`}
      lead={t`You pay with one deposit from your wallet. You need no recovery phrase.`}
    >
      <p className="text-muted text-sm">
        {t`It can be paid only from this address:`}{" "}
        <span translate="no" className="block break-all font-mono text-ink">
          {checksumAddress(request.payer)}
        </span>
      </p>
      {given === undefined && (
        <Notice tone="warning" title={t`The amount in this link is damaged`}>
          {t`Ask the payee what it is, and type it below.`}
        </Notice>
      )}
      <Form onSubmit={() => review.current?.focus()}>
        <AmountField text={typed} unit={pool} reading={reading} onChange={setTyped} />
      </Form>
      <section
        ref={review}
        tabIndex={-1}
        aria-label={t`Review`}
        className="flex flex-col gap-5 outline-none empty:hidden"
      >
        {notes.length > 0 && (
          <>
            <Heading title={t`Your earlier payments to this payee`} />
            <NoteList title={t`Payments`} rows={notes.map((note) => paymentRow(owner, note))} />
          </>
        )}
        {paid && (
          <ConsentBox checked={accepted === paid.id} onChange={(on) => setAccepted(on ? paid.id : undefined)}>
            {t`You have already paid ${formatAmount(paid.amount, pool)} to this payee.`}{" "}
            <strong className="block font-semibold">{t`Pay the same amount again.`}</strong>
          </ConsentBox>
        )}
        {amount !== undefined && (!paid || accepted === paid.id) && (
          <>
            <Costs notes={[{ pool, amount }]} />
            <PaymentTerms pool={pool} amount={amount} />
            <RunError run={run} />
            <PayButton
              owner={owner}
              label={(total) => t`Pay ${total}`}
              planKey={["payment", String(amount)]}
              makePlan={(remote, from) => remote.planDeposit({ amount, from })}
              onSent={onSent}
            />
          </>
        )}
      </section>
    </Screen>
  );
}

function PaymentTerms({ pool, amount }: { pool: AmountPool; amount: bigint }): ReactNode {
  const points = [
    [t`The request names no payee.`, t`Make sure that this link came from the person whom you mean to pay.`],
    [t`Your address and the amount are public.`, t`Once the payment is delivered, you cannot take it back.`],
    ...useScreeningPoints([{ pool, amount }]),
  ];
  return <Cautions title={t`Before you pay`} points={Object.fromEntries(points)} />;
}

/** Whether a payment has gone back to the payer, or can only do so. */
const isReturned = ({ state }: NoteView): boolean => ["refused", "expired", "reclaimed"].includes(state);

type PaidProps = { owner: Owner; notes: NoteView[]; operation: Operation; onLeave(): void };

function Paid({ owner, notes, operation: { steps }, onLeave }: PaidProps): ReactNode {
  const note = notes.find(({ id }) => id === steps[0]?.note);
  return (
    <Screen title={(note && outcomes()[note.state]) ?? t`Your payment is in the pool`}>
      {note && <NoteList title={t`Payments`} rows={[paymentRow(owner, note)]} />}
      <Button look="link" onClick={onLeave}>
        {t`Back to the request`}
      </Button>
    </Screen>
  );
}
