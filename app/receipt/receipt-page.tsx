import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Address } from "viem";
import { ListError, MAX_LIST_BYTES, parseAddressList } from "../../protocol/address-list.ts";
import { addresseeSchema, MAX_LISTED } from "../../protocol/receipt.ts";
import { plural } from "../../protocol/text.ts";
import type { ReceiptClaim } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { useOwnerView } from "../runtime/owner.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { useGoTo } from "../shell/go-to.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Choice } from "../ui/choice.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { formatAddress, formatAmount, formatCount } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { saveFile } from "../ui/save-file.ts";
import { Waiting } from "../ui/spinner.tsx";
import { TextOrFile } from "../ui/text-or-file.tsx";
import { type SpentNote, useSpentNote } from "./receipt-button.tsx";

/** The claim that names where a withdrawal came from. A fixed pool has the first, and an any-amount pool the second. */
const SOURCES = {
  deposit: { title: "This deposit", detail: "Shows your deposit and the address that made it." },
  origin: {
    title: "The address that deposited it",
    detail: "Shows that address, which for a requested payment is the payer's.",
  },
};

export default function ReceiptPage(): ReactNode {
  const [spent] = useSpentNote();
  const goTo = useGoTo();
  if (spent) return <ReceiptForm key={spent.note} {...spent} />;
  return (
    <Screen title="Make a receipt" lead="A receipt is for a note that was withdrawn. Choose one in My notes.">
      <Button onClick={() => goTo("notes")}>Open My notes</Button>
    </Screen>
  );
}

function ReceiptForm({ owner, note }: SpentNote): ReactNode {
  const spent = useOwnerView(owner).view?.notes.find(({ id }) => id === note);
  const { deployment } = useRuntime();
  const source = spent?.kind === "any" ? "origin" : "deposit";
  const [isAgainstList, setAgainstList] = useState(false);
  const [addresses, setAddresses] = useState<Address[]>();
  const [typed, setTyped] = useState("");
  const addressee = addresseeSchema.safeParse(typed.trim());
  const claim: ReceiptClaim | undefined = isAgainstList
    ? addresses && { kind: "not-listed", addresses }
    : spent && { kind: source };

  const narrowing = useQuery({
    queryKey: ["narrowing", note, claim],
    queryFn: claim ? () => owner.ask((remote) => remote.previewReceipt({ note, claim })) : skipToken,
    gcTime: 0,
  });
  const making = useMutation({
    mutationFn: (request: { addressee: string; claim: ReceiptClaim }) =>
      owner.ask((remote) => remote.makeReceipt({ note, ...request })),
  });
  const request =
    claim && addressee.data && narrowing.data ? { addressee: addressee.data, claim } : undefined;
  const error = narrowing.error ?? making.error;

  const withdrawal = spent?.state === "spent" && (
    <Fact label="Withdrawal">
      {formatAmount(spent.received, poolAt(deployment, spent.pool))} to {formatAddress(spent.to)}
    </Fact>
  );

  if (making.data) return <Ready receipt={making.data} withdrawal={withdrawal} {...making.variables} />;
  return (
    <Screen
      title="Make a receipt"
      lead="It proves where this withdrawal came from. It holds no secret, and can move no money."
    >
      {withdrawal && <Facts>{withdrawal}</Facts>}
      <Form onSubmit={() => request && making.mutate(request)}>
        {/* What is shown must stay what is being proved. */}
        <fieldset disabled={making.isPending} className="flex min-w-0 flex-col gap-5">
          <fieldset className="flex min-w-0 flex-col gap-2">
            <legend className="mb-2 font-medium text-sm">It came from</legend>
            <Choice
              group="claim"
              {...SOURCES[source]}
              checked={!isAgainstList}
              onChoose={() => {
                setAgainstList(false);
                setAddresses(undefined);
              }}
            />
            <Choice
              group="claim"
              title="None of the addresses on a list"
              detail="Keeps you hidden among the other depositors."
              checked={isAgainstList}
              onChoose={() => setAgainstList(true)}
            />
          </fieldset>
          {isAgainstList && <ListField onList={setAddresses} />}
          <TextField
            label="Made for"
            placeholder="A name, and a case or a date"
            value={typed}
            problem={typed && addressee.error ? `This ${addressee.error.issues[0]?.message}.` : undefined}
            onText={setTyped}
          />
        </fieldset>
        {narrowing.isLoading && <Waiting>Counting the deposits that fit…</Waiting>}
        {narrowing.data && (
          <Notice
            tone="warning"
            title={`This narrows you down to ${formatCount(narrowing.data.candidates)} of ${plural(narrowing.data.leaves, "# deposit", "# deposits")}`}
          >
            It cannot be taken back. Its reader can pass it on, and several receipts together narrow you down
            further.
          </Notice>
        )}
        {error && (
          <Notice tone="danger" title="No receipt was made">
            {error.message} Nothing has left this device.
          </Notice>
        )}
        <Button type="submit" busy={making.isPending} disabled={!request}>
          Prove it
        </Button>
      </Form>
    </Screen>
  );
}

type ReadyProps = { receipt: string; withdrawal: ReactNode; claim: ReceiptClaim; addressee: string };

function Ready({ receipt, withdrawal, claim, addressee }: ReadyProps): ReactNode {
  return (
    <Screen
      title="Your receipt is ready"
      lead="Give the file to its reader, who checks it on the Verify page or with the slotpool command."
    >
      <Facts>
        {withdrawal}
        <Fact label="It came from">
          {claim.kind === "not-listed"
            ? `None of a list of ${formatCount(claim.addresses.length)}`
            : SOURCES[claim.kind].title}
        </Fact>
        <Fact label="Made for">
          <span className="wrap-anywhere">{addressee}</span>
        </Fact>
      </Facts>
      <Button icon={Download} onClick={() => saveFile("slotpool-receipt.json", "application/json", receipt)}>
        Download receipt
      </Button>
    </Screen>
  );
}

function ListField({ onList }: { onList(addresses: Address[] | undefined): void }): ReactNode {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<string>();
  const [summary, setSummary] = useState<string>();

  function change(next: string): void {
    setText(next);
    setSummary(undefined);
    try {
      const { addresses, skipped } = next.trim() ? parseAddressList(next) : {};
      if (addresses && addresses.length > MAX_LISTED) {
        throw new ListError(`It has more than ${formatCount(MAX_LISTED)} addresses.`);
      }
      onList(addresses);
      const others = skipped ? ` Left out, as of other chains: ${formatCount(skipped)}.` : "";
      setSummary(addresses && `Addresses read: ${formatCount(addresses.length)}.${others}`);
      setProblem(undefined);
    } catch (error) {
      onList(undefined);
      setProblem(`This list cannot be used. ${(error as Error).message}`);
    }
  }

  return (
    <>
      <TextOrFile
        label="The list"
        kind="list"
        text={text}
        placeholder="Addresses as text, CSV or JSON"
        problem={problem}
        onType={change}
        file={{ maxLength: MAX_LIST_BYTES, onText: change, onProblem: setProblem }}
      />
      {summary && <p className="text-muted text-sm">{summary}</p>}
    </>
  );
}
