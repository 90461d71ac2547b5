import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Address } from "viem";
import { addresseeSchema, MAX_ADDRESSEE_LENGTH } from "../../protocol/receipt.ts";
import { plural, t } from "../../protocol/text.ts";
import type { NoteView } from "../../sdk/index.ts";
import { useOwnerView } from "../runtime/owner.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { useGoTo } from "../shell/go-to.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Choice } from "../ui/choice.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { formatAddress, formatCount, formatTotal } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { saveFile } from "../ui/save-file.ts";
import { Waiting } from "../ui/spinner.tsx";
import { ListField } from "./list-field.tsx";
import { type Order, useMaking, useNarrowing } from "./making.ts";
import { type SpentNotes, useSpentNotes } from "./receipt-button.tsx";

type Spent = NoteView & { state: "spent" };

/** The claim that names where a withdrawal came from: in a fixed pool its deposit, and in an any-amount pool its origin. */
function describeSource(notes: Order["notes"]): { title: string; detail: string } {
  if (notes.every(({ kind }) => kind === "any")) {
    return {
      title: t`The address that deposited it`,
      detail: t`Shows that address, which for a requested payment is the payer's.`,
    };
  }
  if (notes.length === 1)
    return { title: t`This deposit`, detail: t`Shows your deposit and the address that made it.` };
  return {
    title: t`Its deposit, or the address that made it`,
    detail: t`Shows the address that made each deposit, and for a fixed size the deposit too.`,
  };
}

export default function ReceiptPage(): ReactNode {
  const [spent] = useSpentNotes();
  const goTo = useGoTo();
  if (spent) return <ReceiptForm key={spent.notes.join()} {...spent} />;
  return (
    <Screen
      title={t`Make a receipt`}
      lead={t`A receipt is for a payment or a withdrawal. Choose one in History or My notes.`}
    >
      <Button onClick={() => goTo("notes")}>{t`Open My notes`}</Button>
    </Screen>
  );
}

function ReceiptForm({ owner, notes: ids }: SpentNotes): ReactNode {
  const byId = new Map(useOwnerView(owner).view?.notes.map((note) => [note.id, note]));
  const found = ids.flatMap((id) => byId.get(id) ?? []);
  const notes = found.map(({ id, kind }) => ({ id, kind }));
  const [isAgainstList, setAgainstList] = useState(false);
  const [addresses, setAddresses] = useState<Address[]>();
  const [typed, setTyped] = useState("");
  const addressee = addresseeSchema.safeParse(typed.trim());
  const subject =
    notes.length === ids.length && (addresses || !isAgainstList) ? { notes, addresses } : undefined;

  const narrowing = useNarrowing(owner, subject);
  const making = useMaking(owner);
  const order =
    subject && addressee.data && narrowing.data ? { ...subject, addressee: addressee.data } : undefined;
  const error = narrowing.error ?? making.error;
  const isOne = ids.length === 1;
  const spent = found.filter((note): note is Spent => note.state === "spent");
  const withdrawals = spent.length === ids.length && <Withdrawals spent={spent} />;

  if (making.result) return <Ready {...making.result} withdrawals={withdrawals} />;
  return (
    <Screen
      title={isOne ? t`Make a receipt` : plural(ids.length, "Make # receipt", "Make # receipts")}
      lead={
        isOne
          ? t`It proves where this withdrawal came from. It holds no secret, and can move no money.`
          : t`Each proves where one payment came from. They hold no secret, and can move no money.`
      }
    >
      {withdrawals && <Facts>{withdrawals}</Facts>}
      <Form onSubmit={() => order && making.start(order)}>
        {/* What is shown must stay what is being proved. */}
        <fieldset disabled={making.done !== undefined} className="flex min-w-0 flex-col gap-5">
          <fieldset className="flex min-w-0 flex-col gap-2">
            <legend className="mb-2 font-medium text-sm">{t`It came from`}</legend>
            <Choice
              group="claim"
              {...describeSource(notes)}
              checked={!isAgainstList}
              onChoose={() => {
                setAgainstList(false);
                setAddresses(undefined);
              }}
            />
            <Choice
              group="claim"
              title={t`None of the addresses on a list`}
              detail={t`Keeps you hidden among the other depositors.`}
              checked={isAgainstList}
              onChoose={() => setAgainstList(true)}
            />
          </fieldset>
          {isAgainstList && <ListField onList={setAddresses} />}
          <TextField
            label={t`Made for`}
            placeholder={t`A name, and a case or a date`}
            value={typed}
            problem={
              typed && addressee.error
                ? t`This must be one line of plain text, of at most ${MAX_ADDRESSEE_LENGTH} characters.`
                : undefined
            }
            onText={setTyped}
          />
        </fieldset>
        {narrowing.isLoading && <Waiting>{t`Counting the deposits that fit…`}</Waiting>}
        {narrowing.data && <Narrowing {...narrowing.data} isOne={isOne} />}
        {error && (
          <Notice tone="danger" title={t`No receipt was made`}>
            {t`${error.message} Nothing has left this device.`}
          </Notice>
        )}
        <Button type="submit" busy={making.done !== undefined} disabled={!order}>
          {isOne ? t`Prove it` : t`Prove them`}
        </Button>
        {making.done !== undefined && !isOne && (
          <>
            <Waiting>{t`Proving receipt ${making.done + 1} of ${ids.length}. Stay on this page.`}</Waiting>
            <Button look="link" onClick={making.cancel}>
              {t`Cancel`}
            </Button>
          </>
        )}
      </Form>
    </Screen>
  );
}

function Withdrawals({ spent }: { spent: Spent[] }): ReactNode {
  const total = formatTotal(
    useRuntime().deployment,
    spent.map(({ token, received }) => ({ token, amount: received })),
  );
  const [first] = spent;
  if (first && spent.length === 1)
    return <Fact label={t`Withdrawal`}>{t`${total}, paid to ${formatAddress(first.to)}`}</Fact>;
  return <Fact label={plural(spent.length, "# payment", "# payments")}>{total}</Fact>;
}

function Narrowing({
  candidates,
  leaves,
  isOne,
}: {
  candidates: number;
  leaves: number;
  isOne: boolean;
}): ReactNode {
  const deposits = plural(leaves, "# deposit", "# deposits");
  return isOne ? (
    <Notice tone="warning" title={t`This narrows you down to ${formatCount(candidates)} of ${deposits}`}>
      {t`It cannot be taken back. Its reader can pass it on, and several receipts together narrow you down further.`}
    </Notice>
  ) : (
    <Notice
      tone="warning"
      title={t`One of these alone narrows you down to ${formatCount(candidates)} of ${deposits}`}
    >
      {t`Together they narrow you down further, and show that all these payments are one person's. They cannot be taken back, and their reader can pass them on.`}
    </Notice>
  );
}

function Ready({
  file,
  withdrawals,
  notes,
  addresses,
  addressee,
}: Order & { file: string; withdrawals: ReactNode }): ReactNode {
  const isOne = notes.length === 1;
  const name = isOne ? "slotpool-receipt.json" : "slotpool-receipts.json";
  return (
    <Screen
      title={isOne ? t`Your receipt is ready` : t`Your receipts are ready`}
      lead={t`Give the file to its reader, who checks it on the Verify page or with the slotpool command.`}
    >
      <Facts>
        {withdrawals}
        <Fact label={t`It came from`}>
          {addresses
            ? t`None of the addresses on a list of ${formatCount(addresses.length)}`
            : describeSource(notes).title}
        </Fact>
        <Fact label={t`Made for`}>
          <span className="wrap-anywhere">{addressee}</span>
        </Fact>
      </Facts>
      <Button icon={Download} onClick={() => saveFile(name, "application/json", file)}>
        {isOne ? t`Download receipt` : t`Download receipts`}
      </Button>
    </Screen>
  );
}
