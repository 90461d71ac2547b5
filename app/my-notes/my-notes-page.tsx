import { type ReactNode, useState } from "react";
import type { Phrase } from "../../protocol/phrase.ts";
import { t } from "../../protocol/text.ts";
import { onePerAsset } from "../deposit/asset-choice.tsx";
import { UnfinishedDeposit, useStartDeposit } from "../deposit/draft.tsx";
import { amountNotesOf } from "../note/balance.ts";
import { UnfinishedPayments } from "../pay/unfinished.tsx";
import { Words } from "../phrase/back-up.tsx";
import { Remember } from "../phrase/remember.tsx";
import { WithPhrase } from "../phrase/with-phrase.tsx";
import { useOwnerView } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Card, Screen } from "../ui/card.tsx";
import { Heading } from "../ui/heading.tsx";
import { LeftOut, LookUpFailed } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { AssetNotes } from "./asset-notes.tsx";
import { FixedNotes } from "./fixed-notes.tsx";
import { HistoryLink } from "./history-link.tsx";
import { OpenViewKey, useViewer, ViewKeyCard } from "./view-key.tsx";

export default function MyNotesPage(): ReactNode {
  const hasViewKeys = Boolean(useRuntime().deployment.amountPools?.length);
  const [viewer, setViewer] = useViewer();
  const [isOpening, setOpening] = useState(false);

  if (viewer) {
    return (
      <Screen
        title={t`My notes, read-only`}
        lead={t`Found from a view key, on this device. Nothing can be spent from here.`}
      >
        <Notes owner={viewer} />
        <Button look="link" onClick={() => setViewer(undefined)}>{t`Close this view key`}</Button>
      </Screen>
    );
  }
  if (isOpening) return <OpenViewKey onOpen={setViewer} onBack={() => setOpening(false)} />;
  const toViewKey = hasViewKeys && (
    <Button look="link" onClick={() => setOpening(true)}>{t`I have a view key`}</Button>
  );
  return (
    <WithPhrase first="enter" wayOut={toViewKey}>
      {({ owner, phrase }) => (
        <>
          <Screen title={t`My notes`} lead={t`Found from your recovery phrase, on this device.`}>
            <UnfinishedDeposit owner={owner} />
            <UnfinishedPayments owner={owner} />
            <Notes owner={owner} />
          </Screen>
          <PhraseCard phrase={phrase} />
          {hasViewKeys && <ViewKeyCard owner={owner} />}
        </>
      )}
    </WithPhrase>
  );
}

function Notes({ owner }: { owner: Owner }): ReactNode {
  const { amountPools = [] } = useRuntime().deployment;
  const startDeposit = useStartDeposit();
  const { view, error, isSearching } = useOwnerView(owner);

  if (error) {
    return <LookUpFailed title={t`Your notes could not be looked up`} error={error} />;
  }
  if (!view || (isSearching && view.notes.length === 0)) return <Waiting>{t`Searching every pool…`}</Waiting>;
  const { notes, pools, problems } = view;
  const assets = onePerAsset(amountPools)
    .map((pool) => ({ pool, notes: amountNotesOf(notes, pool.token) }))
    .filter((asset) => asset.notes.length > 0);
  const fixed = notes.filter(({ kind }) => kind === "fixed");

  return (
    <>
      <LeftOut problems={problems} />
      {isSearching && <Waiting>{t`Searching the other pools…`}</Waiting>}
      {notes.length === 0 && (
        <p className="text-muted">
          {pools.every(({ state }) => state === "current")
            ? owner.isReadOnly
              ? t`This view key has no notes yet. A deposit shows here once it is mined.`
              : t`This phrase has no notes yet. A deposit shows here once it is mined.`
            : t`No notes were found so far, but not every pool can be read.`}
        </p>
      )}
      {notes.length === 0 && !owner.isReadOnly && (
        <Button onClick={() => startDeposit()}>{t`Make a deposit`}</Button>
      )}
      {assets.map((asset) => (
        <AssetNotes key={asset.pool.address} owner={owner} {...asset} />
      ))}
      {assets.length > 0 && fixed.length > 0 && <Heading title={t`Fixed sizes`} aside={t`Withdrawn whole`} />}
      {fixed.length > 0 && <FixedNotes owner={owner} notes={fixed} />}
      {notes.length > 0 && <HistoryLink />}
    </>
  );
}

function PhraseCard({ phrase }: { phrase: Phrase }): ReactNode {
  const [isShown, setShown] = useState(false);
  return (
    <div className="mx-auto w-full max-w-xl">
      <Card>
        <Heading title={t`Recovery phrase`} aside={t`Open until this tab closes`} />
        <Remember phrase={phrase} />
        {isShown && <Words phrase={phrase} />}
        <div className="flex justify-center gap-6">
          <Button look="link" onClick={() => setShown(!isShown)}>
            {isShown ? t`Hide the phrase` : t`Show the phrase`}
          </Button>
          {/* Only a reload clears the notes from every page and worker. */}
          <Button look="link" onClick={() => location.reload()}>{t`Lock`}</Button>
        </div>
      </Card>
    </div>
  );
}
