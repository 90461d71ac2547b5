import { useMutation } from "@tanstack/react-query";
import { Printer } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import { type Claim, MAX_RECEIPT_BYTES } from "../../protocol/receipt.ts";
import { t } from "../../protocol/text.ts";
import type { VerifiedReceipt } from "../../sdk/index.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { Form } from "../ui/field.tsx";
import { formatMoment } from "../ui/format.ts";
import { Heading } from "../ui/heading.tsx";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { TextOrFile } from "../ui/text-or-file.tsx";

/** `checkedAt` is in seconds since 1970. */
type Verdict = { receipts: VerifiedReceipt[]; checkedAt: number };

export default function VerifyPage(): ReactNode {
  const { ask } = useRuntime();
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<string>();
  const {
    mutate: verify,
    data,
    error,
    isPending,
    reset,
  } = useMutation({
    onMutate: () => setProblem(undefined),
    mutationFn: async (given: string): Promise<Verdict> => ({
      receipts: await ask((client) => client.verifyReceipts(given)),
      checkedAt: Date.now() / 1000,
    }),
  });

  if (data) return <Report {...data} onDone={reset} />;
  return (
    <Screen
      title={t`Verify a receipt`}
      lead={t`It is checked on this device, against the chain's own logs and this site's key.`}
    >
      <Form onSubmit={() => verify(text)}>
        <TextOrFile
          label={t`Receipt`}
          kind="receipt"
          text={text}
          placeholder={t`Paste it, or drop its file here`}
          problem={problem}
          onType={setText}
          file={{ maxLength: MAX_RECEIPT_BYTES, onText: verify, onProblem: setProblem }}
        />
        {isPending && <Waiting>{t`Reading the pools' logs from the chain…`}</Waiting>}
        {error && (
          <Notice tone="danger" title={t`This receipt is not verified`}>
            {error.message}
          </Notice>
        )}
        <Button type="submit" disabled={isPending || !text.trim()}>
          {t`Verify`}
        </Button>
      </Form>
    </Screen>
  );
}

function Report({ receipts, checkedAt, onDone }: Verdict & { onDone(): void }): ReactNode {
  const isOne = receipts.length === 1;
  return (
    <Screen title={isOne ? t`Slotpool receipt` : t`Slotpool receipts`}>
      <Notice
        tone="success"
        title={isOne ? t`This receipt is valid` : t`All ${receipts.length} receipts are valid`}
      >
        {isOne
          ? receipts[0]?.statement
          : t`Each is for a withdrawal of its own. They do not show that their maker had no others.`}
      </Notice>
      {receipts.some(({ development }) => development) && (
        <Notice tone="warning" title={t`This pool uses development keys`}>
          {t`Whoever made them could forge a receipt.`}
        </Notice>
      )}
      {receipts.map(({ receipt, statement, facts }, at) => (
        <Fragment key={`${receipt.pool} ${receipt.nullifierHash}`}>
          {!isOne && <p className="wrap-anywhere font-medium text-sm">{statement}</p>}
          <Facts>
            {facts.map(([label, value]) => (
              <Fact key={label} label={label}>
                <bdi className="wrap-anywhere">{value}</bdi>
              </Fact>
            ))}
            <Fact label={t`Checked`}>{formatMoment(checkedAt)}</Fact>
          </Facts>
          <List claim={receipt.claim} before={receipts[at - 1]?.receipt.claim} />
        </Fragment>
      ))}
      <p className="text-muted text-sm">{[...new Set(receipts.map(({ limits }) => limits))].join(" ")}</p>
      <div className="grid gap-2 sm:grid-cols-2 print:hidden">
        <Button icon={Printer} onClick={() => print()}>
          {t`Print`}
        </Button>
        <Button look="secondary" onClick={onDone}>
          {t`Verify another`}
        </Button>
      </div>
    </Screen>
  );
}

/** A claim's list, if it has one. `before` is the claim of the receipt above. */
function List({ claim, before }: { claim: Claim; before?: Claim }): ReactNode {
  if (claim.kind !== "not-listed") return null;
  const text = claim.addresses.join("\n");
  if (before?.kind === "not-listed" && before.addresses.join("\n") === text)
    return <p className="text-muted text-sm">{t`Its list is that of the receipt before it.`}</p>;
  return (
    <>
      <Heading title={t`The list`} aside={t`Chosen by the receipt's maker: compare it with yours`} />
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a long list scrolls, and must do so by keyboard too
        tabIndex={0}
        className="wrap-anywhere max-h-64 overflow-y-auto whitespace-pre-wrap text-xs print:max-h-none print:columns-2"
      >
        {text || t`It is empty.`}
      </pre>
    </>
  );
}
