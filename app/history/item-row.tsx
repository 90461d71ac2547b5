// One item of the history: a line that opens to its details and its label.
import { useMutation } from "@tanstack/react-query";
import { ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import { checksumAddress } from "viem";
import { t } from "../../protocol/text.ts";
import { MAX_LABEL_LENGTH } from "../../sdk/history/item.ts";
import type { HistoryItem } from "../../sdk/index.ts";
import { unitOf } from "../../sdk/plan.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { CopyableHex } from "../ui/copy.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { formatAddress, formatAmount } from "../ui/format.ts";
import { ExplorerLink } from "./explorer.tsx";
import { describeState, describeSystem, formatChange, formatDate, kindNames } from "./words.ts";

type Props = { owner: Owner; item: HistoryItem };

/** Without `onChoose`, the item cannot be ticked. */
type RowProps = Props & { isChosen: boolean; onChoose?(isChosen: boolean): void };

const isIncoming = ({ kind }: HistoryItem): boolean => ["deposit", "received", "opening"].includes(kind);

export function ItemRow({ owner, item, isChosen, onChoose }: RowProps): ReactNode {
  const { deployment } = useRuntime();
  const [isOpen, setOpen] = useState(false);
  const { reference, kind, state, date, token, amount, balanceChange, label } = item;
  const party = formatAddress(item.party);
  return (
    <li className="relative">
      {onChoose && (
        <input
          type="checkbox"
          aria-label={t`Choose ${reference}`}
          className="absolute top-3 left-0 size-[24px]"
          checked={isChosen}
          onChange={({ target }) => onChoose(target.checked)}
        />
      )}
      <details className="group" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary
          className={`wrap-anywhere flex cursor-pointer list-none items-start gap-2 rounded py-3 text-sm ${owner.isReadOnly ? "" : "ml-[36px]"}`}
        >
          <span className="flex min-w-0 grow flex-col">
            <span className="flex flex-wrap justify-between gap-x-3 font-medium">
              <span>{kindNames()[kind]}</span>
              <span className={`tabular-nums ${balanceChange > 0n ? "text-accent" : ""}`}>
                {balanceChange === 0n && amount !== undefined ? (
                  <span className="font-normal text-muted">
                    {formatAmount(amount, unitOf(deployment, token))}
                  </span>
                ) : (
                  formatChange(deployment, token, balanceChange)
                )}
              </span>
            </span>
            <span className="flex flex-wrap justify-between gap-x-3 text-muted">
              <time dateTime={date}>{formatDate(date)}</time>
              <span>{isIncoming(item) ? t`From ${party}` : t`To ${party}`}</span>
            </span>
            {state !== "done" && <span className="text-warning">{describeState(state)}</span>}
            {label && <bdi translate="no">{label}</bdi>}
          </span>
          <ChevronDown aria-hidden className="mt-0.5 size-[16px] shrink-0 text-muted group-open:rotate-180" />
        </summary>
        {isOpen && <Details owner={owner} item={item} />}
      </details>
    </li>
  );
}

function Details({ owner, item }: Props): ReactNode {
  const { deployment } = useRuntime();
  const { reference, kind, system, token, party, amount, fee, feeToken, balanceChange, unspent } = item;
  const unit = unitOf(deployment, token);
  const isFromBalance = system !== "account" && kind !== "deposit";
  const feeLabel = fee < 0n ? t`Fee returned` : isFromBalance ? t`Fees` : t`Fee, from the wallet`;
  return (
    <div className="flex flex-col gap-3 pb-4">
      <Facts>
        <Fact label={t`Reference`}>
          <span translate="no" className="wrap-anywhere font-mono">
            {reference}
          </span>
        </Fact>
        <Fact label={t`Way of paying`}>{describeSystem(system)}</Fact>
        <Fact label={isIncoming(item) ? t`Paid in by` : t`Recipient`}>
          <CopyableHex value={checksumAddress(party)} label={t`Copy the address`} />
        </Fact>
        <Fact label={t`Amount`}>{amount === undefined ? t`Not known` : formatAmount(amount, unit)}</Fact>
        <Fact label={feeLabel}>{formatAmount(fee < 0n ? -fee : fee, unitOf(deployment, feeToken))}</Fact>
        <Fact label={t`Change of balance`}>{formatChange(deployment, token, balanceChange)}</Fact>
        {unspent && <Fact label={t`Left to spend`}>{formatAmount(unspent.amount, unit)}</Fact>}
      </Facts>
      <LabelForm owner={owner} item={item} />
      <ExplorerLink address={party} />
    </div>
  );
}

function LabelForm({ owner, item: { reference, label = "" } }: Props): ReactNode {
  const [text, setText] = useState(label);
  const { mutate, reset, error, isSuccess } = useMutation({
    mutationFn: () => owner.ask((remote) => remote.setLabel(reference, text)),
  });
  return (
    <Form onSubmit={() => mutate()}>
      <TextField
        label={t`Your label`}
        action={<Button type="submit" look="link">{t`Save label`}</Button>}
        placeholder={t`At most ${MAX_LABEL_LENGTH} characters`}
        value={text}
        problem={error?.message}
        onText={(next) => {
          setText(next);
          reset();
        }}
      />
      <p role="status" className="-mt-3 text-muted text-sm">
        {isSuccess && t`Saved.`}{" "}
        {t`Labels stay in this browser, encrypted. Your backup does not bring them back.`}
      </p>
    </Form>
  );
}
