import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { createPhrase, type Phrase, parsePhrase } from "../../protocol/phrase.ts";
import { sharedKindOf } from "../../protocol/sharing.ts";
import { t } from "../../protocol/text.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { TextOrFile } from "../ui/text-or-file.tsx";
import { PhoneLinks } from "../wallet/extras.tsx";
import { Forget } from "./forget.tsx";
import { type Session, useSession } from "./session.ts";
import { isRemembered, unlock } from "./vault.ts";

type Way = "choose" | "enter" | "unlock" | "forget";
type Open = (phrase: Phrase, state: Session["state"]) => void;

export const viewKeyProblem = (): string =>
  t`This is a view key, which can spend nothing. To open it, choose “I have a view key” in My notes.`;

/** Where to take a key that was given in place of a phrase. */
function keyProblem(text: string): string | undefined {
  const kind = sharedKindOf(text);
  if (kind === "viewKey") return viewKeyProblem();
  if (kind === "accountKey")
    return t`This is an account key. To open it, choose “I have an account key” on the Account page.`;
  return undefined;
}

/** Opens a phrase: a new one, one from its backup, or the one that this browser remembers. */
export function OpenPhrase({
  first,
  title = t`One backup for all your notes`,
  purpose = "",
  lead = `${purpose} ${t`Twelve words bring back every note, on any device. You write them down once.`}`,
  children,
}: {
  first: Way;
  title?: string;
  /** Whole sentences, as is `lead`. */
  purpose?: string;
  lead?: string;
  children?: ReactNode;
}): ReactNode {
  const { open: openOwner } = useRuntime();
  const [, setSession] = useSession();
  const [way, setWay] = useState<Way>(isRemembered() ? "unlock" : first);
  const open: Open = (phrase, state) =>
    setSession({ phrase, owner: openOwner({ phrase: phrase.words.join(" ") }), state });

  if (!isSecureContext) {
    return (
      <Screen
        title={t`This site is not served securely`}
        lead={t`A recovery phrase can only be used over HTTPS. No money is affected.`}
      >
        {children}
      </Screen>
    );
  }
  switch (way) {
    case "choose":
      return (
        <Screen title={title} lead={lead}>
          <PhoneLinks />
          <Button onClick={() => open(createPhrase(), "new")}>{t`Create a recovery phrase`}</Button>
          <Button look="secondary" onClick={() => setWay("enter")}>
            {t`I already have one`}
          </Button>
          {children}
        </Screen>
      );
    case "enter":
      return (
        <Screen
          title={t`Enter your recovery phrase`}
          lead={t`It stays on this device, and no request depends on it.`}
        >
          <Enter onOpen={open} />
          <Button look="link" onClick={() => setWay("choose")}>
            {t`I have no Slotpool phrase yet`}
          </Button>
          {children}
        </Screen>
      );
    case "unlock":
      return (
        <Screen
          title={t`Unlock your notes`}
          lead={t`This browser remembers a recovery phrase, under a passphrase.`}
        >
          <Unlock onOpen={open} />
          <Button look="link" onClick={() => setWay("enter")}>
            {t`Enter a recovery phrase instead`}
          </Button>
          <Button look="link" onClick={() => setWay("forget")}>
            {t`Forget the remembered phrase`}
          </Button>
          {children}
        </Screen>
      );
    case "forget":
      return (
        <Screen title={t`Forget the remembered phrase`}>
          <Forget onForgotten={() => setWay(first)} onKept={() => setWay("unlock")} />
        </Screen>
      );
  }
}

function Enter({ onOpen }: { onOpen: Open }): ReactNode {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<string>();

  function submit(given: string): void {
    try {
      onOpen(parsePhrase(given), "typed");
    } catch (error) {
      setProblem(keyProblem(given) ?? (error as Error).message);
    }
  }

  return (
    <Form onSubmit={() => submit(text)}>
      <Notice tone="warning" title={t`Never enter your wallet's phrase here`}>
        {t`Enter only the twelve words that Slotpool made for you. Whoever asks for your wallet's is a thief.`}
      </Notice>
      <TextOrFile
        label={t`Recovery phrase`}
        kind="phrase"
        text={text}
        problem={problem}
        className="break-normal!"
        onType={setText}
        file={{ onText: submit, onProblem: setProblem }}
      />
      <Button type="submit">{t`Open`}</Button>
    </Form>
  );
}

function Unlock({ onOpen }: { onOpen: Open }): ReactNode {
  const [passphrase, setPassphrase] = useState("");
  const { mutate, isPending, error } = useMutation({
    mutationFn: async () => onOpen(await unlock(passphrase), "confirmed"),
    gcTime: 0,
  });
  return (
    <Form onSubmit={mutate}>
      <TextField
        label={t`Passphrase`}
        type="password"
        value={passphrase}
        problem={error?.message}
        onText={setPassphrase}
      />
      <Button type="submit" busy={isPending}>
        {t`Unlock`}
      </Button>
    </Form>
  );
}
