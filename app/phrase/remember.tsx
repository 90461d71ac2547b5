import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Phrase, PhraseError } from "../../protocol/phrase.ts";
import { t } from "../../protocol/text.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/choice.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { Forget } from "./forget.tsx";
import { isRemembered, isSaved, MIN_PASSPHRASE_LENGTH, remember } from "./vault.ts";

export function Remember({ phrase }: { phrase: Phrase }): ReactNode {
  const [step, setStep] = useState<"off" | "choosing" | "on" | "forgetting">(isRemembered() ? "on" : "off");

  if (step === "forgetting")
    return <Forget onForgotten={() => setStep("off")} onKept={() => setStep("on")} />;
  if (step === "on") {
    const action = (
      <Button look="link" onClick={() => setStep("forgetting")}>
        {isSaved(phrase) ? t`Forget it` : t`Forget that one`}
      </Button>
    );
    return isSaved(phrase) ? (
      <Notice tone="success" title={t`This browser remembers this phrase`} action={action}>
        {t`It is encrypted under your passphrase. Browsers clear their storage, so keep your backup too.`}
      </Notice>
    ) : (
      <Notice tone="warning" title={t`The open phrase may not be saved here`} action={action}>
        {t`This browser remembers one phrase, and has no sign that it is this one. Keep this one's backup.`}
      </Notice>
    );
  }
  return (
    <>
      <Checkbox checked={step === "choosing"} onChange={(on) => setStep(on ? "choosing" : "off")}>
        {t`Remember on this device`}
      </Checkbox>
      {step === "choosing" && <ChoosePassphrase phrase={phrase} onDone={() => setStep("on")} />}
    </>
  );
}

function ChoosePassphrase({ phrase, onDone }: { phrase: Phrase; onDone(): void }): ReactNode {
  const [passphrase, setPassphrase] = useState("");
  const [again, setAgain] = useState("");
  const { mutate, isPending, error } = useMutation({
    async mutationFn() {
      if (passphrase.length < MIN_PASSPHRASE_LENGTH) {
        throw new PhraseError(
          t`Use at least ${MIN_PASSPHRASE_LENGTH} characters. Several random words are best.`,
        );
      }
      if (passphrase !== again) throw new PhraseError(t`The two passphrases differ.`);
      await remember(phrase, passphrase);
    },
    onSuccess: onDone,
    gcTime: 0,
  });
  return (
    <Form onSubmit={mutate}>
      <TextField label={t`New passphrase`} type="password" value={passphrase} onText={setPassphrase} />
      <TextField
        label={t`The same again`}
        type="password"
        value={again}
        problem={error?.message}
        onText={setAgain}
      />
      <Button type="submit" look="secondary" busy={isPending}>
        {t`Encrypt and remember`}
      </Button>
    </Form>
  );
}
