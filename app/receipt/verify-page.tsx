import { useMutation } from "@tanstack/react-query";
import { Printer } from "lucide-react";
import { type ReactNode, useState } from "react";
import { MAX_RECEIPT_BYTES } from "../../protocol/receipt.ts";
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
type Verdict = VerifiedReceipt & { checkedAt: number };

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
      ...(await ask((client) => client.verifyReceipt(given))),
      checkedAt: Date.now() / 1000,
    }),
  });

  if (data) return <Report {...data} onDone={reset} />;
  return (
    <Screen
      title="Verify a receipt"
      lead="It is checked on this device, against the chain's own logs and this site's key."
    >
      <Form onSubmit={() => verify(text)}>
        <TextOrFile
          label="Receipt"
          kind="receipt"
          text={text}
          placeholder="Paste it, or drop its file here"
          problem={problem}
          onType={setText}
          file={{ maxLength: MAX_RECEIPT_BYTES, onText: verify, onProblem: setProblem }}
        />
        {isPending && <Waiting>Reading the pools' logs from the chain…</Waiting>}
        {error && (
          <Notice tone="danger" title="This receipt is not verified">
            {error.message}
          </Notice>
        )}
        <Button type="submit" disabled={isPending || !text.trim()}>
          Verify
        </Button>
      </Form>
    </Screen>
  );
}

function Report({
  statement,
  facts,
  limits,
  receipt: { claim },
  development,
  checkedAt,
  onDone,
}: Verdict & { onDone(): void }): ReactNode {
  return (
    <Screen title="Slotpool receipt">
      <Notice tone="success" title="This receipt is valid">
        {statement}
      </Notice>
      {development && (
        <Notice tone="warning" title="This pool uses development keys">
          Whoever made them could forge a receipt.
        </Notice>
      )}
      <Facts>
        {facts.map(([label, value]) => (
          <Fact key={label} label={label}>
            <bdi className="wrap-anywhere">{value}</bdi>
          </Fact>
        ))}
        <Fact label="Checked">{formatMoment(checkedAt)}</Fact>
      </Facts>
      <p className="text-muted text-sm">{limits}</p>
      {claim.kind === "not-listed" && (
        <>
          <Heading title="The list" aside="Chosen by the receipt's maker: compare it with yours" />
          <pre
            // biome-ignore lint/a11y/noNoninteractiveTabindex: a long list scrolls, and must do so by keyboard too
            tabIndex={0}
            className="wrap-anywhere max-h-64 overflow-y-auto whitespace-pre-wrap text-xs print:max-h-none print:columns-2"
          >
            {claim.addresses.join("\n") || "It is empty."}
          </pre>
        </>
      )}
      <div className="grid gap-2 sm:grid-cols-2 print:hidden">
        <Button icon={Printer} onClick={() => print()}>
          Print
        </Button>
        <Button look="secondary" onClick={onDone}>
          Verify another
        </Button>
      </div>
    </Screen>
  );
}
