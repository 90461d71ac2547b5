// A view key shows a phrase's any-amount notes, and can spend nothing. This hands one out, and opens one.

import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { t } from "../../protocol/text.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { type State, useTabState } from "../runtime/tab-state.tsx";
import { Button } from "../ui/button.tsx";
import { Card, Screen } from "../ui/card.tsx";
import { ConsentBox } from "../ui/consent.tsx";
import { Heading } from "../ui/heading.tsx";
import { KeyForm } from "../ui/key-form.tsx";
import { Notice } from "../ui/notice.tsx";
import { saveFile } from "../ui/save-file.ts";

/** The view key that this tab has open. */
export const useViewer = (): State<Owner | undefined> =>
  useTabState<Owner | undefined>("view key", undefined);

const VIEW_KEY_START = "slotview1…";

export function ViewKeyCard({ owner }: { owner: Owner }): ReactNode {
  const [isAsked, setAsked] = useState(false);
  const [isAccepted, setAccepted] = useState(false);
  const exporting = useMutation({
    async mutationFn() {
      const text = `Slotpool view key

Whoever has this file sees every any-amount deposit and payment of one recovery phrase, past and future.
It can spend nothing. To open it, go to My notes and choose "I have a view key".

${await owner.ask((remote) => remote.exportViewKey())}
`;
      saveFile("slotpool-view-key.txt", "text/plain", text);
    },
  });

  return (
    <div className="mx-auto w-full max-w-xl">
      <Card>
        <Heading title={t`View key`} aside={t`For an accountant or an auditor`} />
        <p className="text-muted text-sm">{t`It shows your any-amount balances, and each deposit and payment with its amount and address. It can spend nothing, and shows no note of a fixed size.`}</p>
        {isAsked ? (
          <>
            <ConsentBox checked={isAccepted} onChange={setAccepted}>
              {t`Whoever has the key sees your future payments too, and can pass it on. It cannot be taken back: only a new phrase starts a history that they cannot see.`}
              <strong className="block font-semibold">{t`I accept this.`}</strong>
            </ConsentBox>
            <Button
              look="secondary"
              icon={Download}
              disabled={!isAccepted}
              onClick={() => exporting.mutate()}
            >{t`Download view key`}</Button>
          </>
        ) : (
          <Button look="link" onClick={() => setAsked(true)}>{t`Export a view key`}</Button>
        )}
        {exporting.error && (
          <Notice tone="danger" title={t`The view key was not exported`}>
            {exporting.error.message} {t`No money is affected.`}
          </Notice>
        )}
      </Card>
    </div>
  );
}

export function OpenViewKey({ onOpen, onBack }: { onOpen(owner: Owner): void; onBack(): void }): ReactNode {
  const { open } = useRuntime();
  async function openKey(viewKey: string): Promise<void> {
    const owner = open({ viewKey });
    // An owner that cannot be opened says why at its first question.
    await owner.ask(async () => {});
    onOpen(owner);
  }

  return (
    <Screen
      title={t`Open a view key`}
      lead={t`It shows someone's balances and payments, and can spend nothing. It stays on this device.`}
    >
      <KeyForm label={t`View key`} kind="view key" placeholder={VIEW_KEY_START} open={openKey} />
      <Button look="link" onClick={onBack}>{t`Use a recovery phrase instead`}</Button>
    </Screen>
  );
}
