import { type ReactNode, useEffect } from "react";
import { PHRASE_WORDS } from "../../protocol/phrase.ts";
import { t } from "../../protocol/text.ts";
import { useOwnerView } from "../runtime/owner.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { formatPoolSizes } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { BackUp } from "./back-up.tsx";
import { OpenPhrase } from "./open-phrase.tsx";
import { type Session, useSession } from "./session.ts";

type Props = {
  first: "choose" | "enter";
  /** Why the page asks for a phrase, for a visitor who has none yet. */
  purpose?: string;
  /** A link that leads away, shown under each step. */
  wayOut?: ReactNode;
  children(session: Session): ReactNode;
};

/** Shows its children once a phrase is open and known to have a backup, and until then the way there. */
export function WithPhrase({ first, purpose, wayOut, children }: Props): ReactNode {
  const [session] = useSession();
  if (!session)
    return (
      <OpenPhrase first={first} purpose={purpose}>
        {wayOut}
      </OpenPhrase>
    );
  return session.state === "confirmed" ? children(session) : <Confirm {...session} wayOut={wayOut} />;
}

/**
 * One wrong word in sixteen passes the checksum, and money paid in under such a phrase would have no backup.
 * So a typed phrase counts as backed up only if it has notes or operations on this device, or is given again in full.
 */
function Confirm({ phrase, owner, state, wayOut }: Session & Pick<Props, "wayOut">): ReactNode {
  const [, setSession] = useSession();
  const { view, error, isSearching } = useOwnerView(owner);
  const unread = view?.pools.filter(({ figures }) => !figures).map(({ pool }) => pool) ?? [];
  const confirm = (): void => setSession({ phrase, owner, state: "confirmed" });
  const isUsed = Boolean(view?.notes.length || view?.operations.length);
  useEffect(() => {
    if (isUsed) confirm();
  });

  const waysOut = (
    <>
      <Button look="link" onClick={() => setSession(undefined)}>
        {t`Use another phrase`}
      </Button>
      {wayOut}
    </>
  );
  const isNoneRead = unread.length > 0 && unread.length === view?.pools.length;
  if (state === "typed" && (isSearching || isUsed || isNoneRead)) {
    return (
      <Screen title={t`Looking for your notes`}>
        {error ? (
          <Notice tone="danger" title={t`The search is held up`}>
            {error.message} {t`This page keeps trying.`}
          </Notice>
        ) : (
          <Waiting>{t`Searching every pool, on this device…`}</Waiting>
        )}
        {waysOut}
      </Screen>
    );
  }
  const unused =
    unread.length > 0 ? (
      <Notice tone="warning" title={t`This phrase has no notes in the pools that can be read`}>
        {t`These pools could not be searched: ${formatPoolSizes(unread)}. This page keeps trying. If you expected notes elsewhere, compare every word with your backup. If it is your wallet's phrase, do not use it.`}
      </Notice>
    ) : (
      <Notice tone="warning" title={t`This phrase has no notes here`}>
        {t`If you expected some, a word may be wrong or out of order, or you deposited on another site or chain. Compare every word with your backup. If it is your wallet's phrase, do not use it.`}
      </Notice>
    );
  return (
    <BackUp
      phrase={phrase}
      asked={state === "typed" ? PHRASE_WORDS : 3}
      onConfirmed={confirm}
      notice={state === "typed" && unused}
    >
      {waysOut}
    </BackUp>
  );
}
