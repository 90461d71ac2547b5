// Where a payee makes a payment request, and gets its link and QR code.

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Address, checksumAddress } from "viem";
import { type AmountPool, isLocal } from "../../protocol/deployment.ts";
import { readRequest } from "../../protocol/sharing.ts";
import { t } from "../../protocol/text.ts";
import { AmountField } from "../deposit/amount-field.tsx";
import { AssetChoice } from "../deposit/asset-choice.tsx";
import { WithPhrase } from "../phrase/with-phrase.tsx";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { useGoTo } from "../shell/go-to.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Cautions } from "../ui/cautions.tsx";
import { CopyableText } from "../ui/copy.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { formatAmount } from "../ui/format.ts";
import { QrCode } from "../ui/qr-code.tsx";
import { readPayment } from "./amount.ts";
import { writeLink } from "./link.ts";

const cautions = (): Record<string, string> => ({
  [t`A payment is not final until you have withdrawn it.`]: t`If screening blocks the payer first, it can only go back to the payer.`,
  [t`A payer can choose a telling amount.`]: t`The link only proposes one, so check what arrives. They would recognise that sum as it leaves the pool, so pay out other amounts.`,
});

type Made = { link: string; pool: AmountPool; payer: Address; amount?: bigint };

export default function RequestPage(): ReactNode {
  const [first] = useRuntime().deployment.amountPools ?? [];
  if (!first) {
    return (
      <Screen title={t`Request a payment`}>
        <p>{t`A payment request takes an any-amount pool, and this site has none.`}</p>
      </Screen>
    );
  }
  return (
    <WithPhrase
      first="choose"
      purpose={t`A payment that you request becomes a note of your recovery phrase.`}
    >
      {({ owner }) => <RequestForm owner={owner} first={first} />}
    </WithPhrase>
  );
}

function RequestForm({ owner, first }: { owner: Owner; first: AmountPool }): ReactNode {
  const { deployment } = useRuntime();
  const [pool, setPool] = useState(first);
  const [payer, setPayer] = useState("");
  const [typed, setTyped] = useState("");
  const reading = readPayment(typed, pool);
  const amount = reading.state === "read" ? reading.amount : undefined;
  const { mutate, data, error, isPending, reset } = useMutation({
    async mutationFn(): Promise<Made> {
      const request = await owner.ask((remote) => remote.makeRequest({ token: pool.token, payer }));
      return { link: writeLink(request, amount, pool), pool, payer: readRequest(request).payer, amount };
    },
  });
  function changePayer(text: string): void {
    setPayer(text);
    reset();
  }

  if (data) return <Ready {...data} onDone={reset} />;
  const demoAccount = isLocal(deployment) && deployment.demo?.account;
  return (
    <Screen
      title={t`Request a payment`}
      lead={t`The payer deposits straight into your notes, and never learns an address of yours.`}
    >
      <Form onSubmit={mutate}>
        <AssetChoice pools={deployment.amountPools ?? []} chosen={pool} onChoose={(next) => setPool(next)} />
        <TextField
          label={t`Payer's address`}
          placeholder={t`0x…, the one that they will pay from`}
          value={payer}
          problem={error?.message}
          action={
            demoAccount && (
              <Button look="link" onClick={() => changePayer(checksumAddress(demoAccount))}>
                {t`Use the demo account`}
              </Button>
            )
          }
          onText={changePayer}
        />
        <AmountField isOptional text={typed} unit={pool} reading={reading} onChange={setTyped} />
        <Button
          type="submit"
          busy={isPending}
          disabled={!payer.trim() || (amount === undefined && reading.state !== "blank")}
        >
          {t`Make the request`}
        </Button>
      </Form>
    </Screen>
  );
}

function Ready({ link, pool, payer, amount, onDone }: Made & { onDone(): void }): ReactNode {
  const goTo = useGoTo();
  return (
    <Screen
      title={t`Your request is ready`}
      lead={t`Give it to the payer alone. Their payment appears in My notes, wherever you open your phrase.`}
    >
      <QrCode text={link} label={t`The link as a QR code`} />
      <CopyableText value={link} />
      <Facts>
        <Fact label={t`Amount`}>
          {amount === undefined ? t`${pool.symbol}, as the payer chooses` : formatAmount(amount, pool)}
        </Fact>
        <Fact label={t`Only from`}>
          <span translate="no" className="break-all font-mono">
            {checksumAddress(payer)}
          </span>
        </Fact>
      </Facts>
      <Cautions title={t`Before you count on the money`} points={cautions()} />
      <div className="flex flex-wrap justify-center gap-x-6 gap-y-2">
        <Button look="link" onClick={() => goTo("notes")}>
          {t`See all my notes`}
        </Button>
        <Button look="link" onClick={onDone}>
          {t`Make another request`}
        </Button>
      </div>
    </Screen>
  );
}
