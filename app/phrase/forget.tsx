import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { t } from "../../protocol/text.ts";
import { useOwnerView } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/choice.tsx";
import { Notice } from "../ui/notice.tsx";
import { useSession } from "./session.ts";
import { forget, isSaved, rememberedName } from "./vault.ts";

type Props = { onForgotten(): void; onKept(): void };

/** Asks once more before the remembered phrase is deleted, and its records with it. */
export function Forget(props: Props): ReactNode {
  const [session] = useSession();
  if (session && isSaved(session.phrase)) return <ForgetOpen {...props} owner={session.owner} />;
  return (
    <Question {...props} isOpen={false} mayDelete={false}>
      {t`This forgets the phrase that was remembered earlier, and no other.`}{" "}
      {t`While it is locked, this page cannot tell whether a payment of it is unfinished. If one may be, keep its records.`}
    </Question>
  );
}

function ForgetOpen({ owner, onKept }: Props & { owner: Owner }): ReactNode {
  const { view } = useOwnerView(owner);
  const { ask } = useRuntime();
  const { data: hasAccount } = useQuery({
    queryKey: ["account records", owner.id],
    queryFn: () => ask((client) => client.hasAccountRecords({ name: rememberedName() as string })),
    gcTime: 0,
  });
  const isUnfinished = view?.operations.some((operation) => operation.isUnfinished);
  return (
    // Only a reload clears the phrase from every page and worker.
    <Question
      isOpen
      mayDelete={isUnfinished === false && hasAccount === false}
      onForgotten={() => location.reload()}
      onKept={onKept}
    >
      {isUnfinished
        ? t`A payment or a deposit of this phrase is unfinished. Finish it first, or keep the records.`
        : hasAccount && t`If a payment from a private account is unfinished, keep the records.`}
    </Question>
  );
}

/** `mayDelete` decides about the records until the user does. */
type QuestionProps = Props & { isOpen: boolean; mayDelete: boolean; children: ReactNode };

function Question({ isOpen, mayDelete, onForgotten, onKept, children }: QuestionProps): ReactNode {
  const { ask } = useRuntime();
  const [name] = useState(rememberedName);
  const [choice, setChoice] = useState<boolean>();
  const deletes = choice ?? mayDelete;
  const { mutate, isPending, error } = useMutation({
    async mutationFn() {
      if (rememberedName() !== name)
        throw new Error(t`Another tab has changed the phrase that this browser remembers. Reload this page.`);
      // The records go first, since only the vault has their name.
      if (name && deletes) await ask((client) => client.deleteRecords({ name }));
      if (!forget()) throw new Error(t`This browser does not let the site change what it has stored.`);
    },
    onSuccess: onForgotten,
  });

  return (
    <>
      <Notice tone="warning" title={t`Do you have its backup?`}>
        {t`Once it is forgotten, nothing else can bring its notes back.`}{" "}
        {isOpen && t`This tab closes it too.`}
      </Notice>
      <Notice tone="info" title={t`Its records keep a payment from being paid twice`}>
        {children}{" "}
        {!name && t`An older version remembered this phrase. To delete its records too, unlock it first.`}
      </Notice>
      {name && (
        <Checkbox checked={deletes} onChange={setChoice}>
          {t`Delete its records too, with your labels`}
        </Checkbox>
      )}
      {error && (
        <Notice tone="danger" title={t`The phrase was not forgotten`}>
          {error.message}
        </Notice>
      )}
      <Button look="secondary" busy={isPending} onClick={() => mutate()}>
        {t`I have the backup: forget it`}
      </Button>
      <Button look="link" onClick={onKept}>
        {t`Keep it`}
      </Button>
    </>
  );
}
