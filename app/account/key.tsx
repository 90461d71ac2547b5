// An account's key reads all of it, and spends nothing. This hands it out, takes one in, and gets it back from the nodes.

import { useMutation } from "@tanstack/react-query";
import { proxy, releaseProxy } from "comlink";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { checksumAddress } from "viem";
import { t } from "../../protocol/text.ts";
import type { AccountsContract } from "../../sdk/index.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { ConsentBox } from "../ui/consent.tsx";
import { KeyForm } from "../ui/key-form.tsx";
import { Notice } from "../ui/notice.tsx";
import { saveFile } from "../ui/save-file.ts";
import { type Step, Steps } from "../ui/steps.tsx";
import { type Sender, walletOf } from "../wallet/config.ts";
import { WithSender } from "../wallet/with-sender.tsx";
import type { AccountProps } from "./account.ts";
import { BackToAccount } from "./review.tsx";

export function ExportKey({ account, view }: AccountProps): ReactNode {
  const [isAccepted, setAccepted] = useState(false);
  const exporting = useMutation({
    async mutationFn() {
      const text = `Slotpool account key

Whoever has this file sees the balance and every payment of one private account, past and future:
that of ${checksumAddress(view.address)} in ${view.contract.symbol}.
It can spend nothing. To open it, go to Account and choose "I have an account key".

${await account.ask((remote) => remote.exportKey())}
`;
      saveFile("slotpool-account-key.txt", "text/plain", text);
    },
  });
  return (
    <Screen
      title={t`Export the account's key`}
      lead={t`With it, an accountant sees the balance and every amount of your ${view.contract.symbol} account, and needs no wallet. It can spend nothing.`}
    >
      <ConsentBox checked={isAccepted} onChange={setAccepted}>
        {t`Whoever has the key sees this account's whole past and future, for good, and can pass it on. It cannot be changed or taken back: only an account of another address is hidden from them.`}
        <strong className="block font-semibold">{t`I accept this.`}</strong>
      </ConsentBox>
      <Button icon={Download} disabled={!isAccepted} onClick={() => exporting.mutate()}>
        {t`Download the key`}
      </Button>
      {exporting.error && (
        <Notice tone="danger" title={t`The key was not exported`}>
          {exporting.error.message} {t`No money is affected, and you can try again.`}
        </Notice>
      )}
      <BackToAccount view={view} />
    </Screen>
  );
}

/** How every key begins, in any language. */
const KEY_START = "slotkey1…";

/** `children` is a way out. */
type Props = { onKey(key: string): void; children: ReactNode };

export function EnterKey({ onKey, children }: Props): ReactNode {
  const { ask } = useRuntime();
  async function openKey(key: string): Promise<void> {
    const account = await ask((client) => client.openAccount({ key }));
    // comlink closes a proxy that nothing holds, and a call of it that is under way then never ends.
    await ask(() => account.view()).finally(() => account[releaseProxy]());
    onKey(key);
  }
  return (
    <Screen
      title={t`Open an account key`}
      lead={t`It shows one account's balance and history, and needs no wallet. It stays on this device.`}
    >
      <KeyForm label={t`Account key`} kind="key" placeholder={KEY_START} open={openKey} />
      {children}
    </Screen>
  );
}

export function RecoverKey({ contract, onKey, children }: Props & { contract: AccountsContract }): ReactNode {
  const { ask } = useRuntime();
  /** The index of the node that is being asked. */
  const [asked, setAsked] = useState(-1);
  const {
    mutate: recover,
    isPending,
    error,
  } = useMutation({
    mutationFn({ address, connector }: Sender) {
      setAsked(0);
      const name = { address, token: contract.token };
      return ask((client) =>
        client.recoverAccountKey(
          name,
          proxy(walletOf(connector)),
          proxy((index: number) => setAsked(index)),
        ),
      );
    },
    gcTime: 0,
  });
  const steps = contract.nodes.map((_, at): Step => {
    const title = t`Share from node ${at + 1}`;
    if (at !== asked) return { title, state: at < asked ? "done" : "ahead" };
    return error
      ? { title, state: "failed" }
      : { title, state: "active", detail: t`Sign the request in your wallet.` };
  });

  return (
    <Screen
      title={t`Recover your account's key`}
      lead={t`Each of the three nodes holds a share of the key to your ${contract.symbol} account. Your wallet signs one request for each, which costs nothing.`}
    >
      <Notice tone="warning" title={t`Sign such requests only here`}>
        {t`A site that gets these three signatures can read your account for good. It could not spend from it.`}
      </Notice>
      <Steps label={t`Recovery`} steps={steps} />
      {error && (
        <Notice tone="danger" title={t`The key was not recovered`}>
          {error.message} {t`No money is affected, and you can try again.`}
        </Notice>
      )}
      <WithSender choose={t`Choose a wallet to sign with`} chosen={(wallet) => t`Sign with ${wallet}`}>
        {(sender) => (
          <Button busy={isPending} onClick={() => recover(sender, { onSuccess: onKey })}>
            {t`Sign three requests`}
          </Button>
        )}
      </WithSender>
      {children}
    </Screen>
  );
}
