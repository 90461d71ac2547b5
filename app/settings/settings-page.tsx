import { type ReactNode, useState } from "react";
import { relayersOf } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { Settings } from "../../workers/client.ts";
import { useRuntime, useSettings } from "../runtime/runtime.ts";
import { Screen } from "../ui/card.tsx";
import { Choice } from "../ui/choice.tsx";
import { Notice } from "../ui/notice.tsx";
import { WithSender } from "../wallet/with-sender.tsx";

export default function SettingsPage(): ReactNode {
  const { deployment, settings } = useRuntime();
  const { readThrough, preferredRelayer } = useSettings();
  const [isKept, setKept] = useState(true);
  const change = (next: Partial<Settings>) => (): void => setKept(settings.set(next));

  return (
    <Screen title={t`Settings`} lead={t`Whom this page talks to. Each of them sees your IP address.`}>
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="mb-2 font-medium text-sm">{t`Read the chain through`}</legend>
        <Choice
          group="rpc"
          title={t`This site's RPC`}
          detail={new URL(deployment.rpcUrl).host}
          checked={readThrough === "site"}
          onChoose={change({ readThrough: "site" })}
        />
        <Choice
          group="rpc"
          title={t`My wallet`}
          detail={t`Its RPC then sees when you visit, but never which notes you hold.`}
          checked={readThrough === "wallet"}
          onChoose={change({ readThrough: "wallet" })}
        />
      </fieldset>
      {readThrough === "wallet" && (
        <WithSender
          choose={t`Choose a wallet to read through`}
          chosen={(wallet) => t`Read through ${wallet}`}
        >
          {() => null}
        </WithSender>
      )}
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="mb-2 font-medium text-sm">{t`Relayer`}</legend>
        <Choice
          group="relayer"
          title={t`Automatic`}
          detail={t`Prefers one that does not also serve the pools' history.`}
          checked={preferredRelayer === null}
          onChoose={change({ preferredRelayer: null })}
        />
        {relayersOf(deployment).map((url, at) => (
          <Choice
            key={url}
            group="relayer"
            title={url.replace(/^\w+:\/\//, "")}
            detail={
              at === 0 && t`Also serves the pools' history, so it sees both your visit and your withdrawal.`
            }
            checked={url === preferredRelayer}
            onChoose={change({ preferredRelayer: url })}
          />
        ))}
        <p className="text-muted text-sm">
          {t`Each is asked for its fees. If the first choice fails or asks a high fee, another takes the withdrawal.`}
        </p>
      </fieldset>
      {!isKept && (
        <Notice tone="warning" title={t`This browser does not keep settings`}>
          {t`They hold until this tab closes.`}
        </Notice>
      )}
    </Screen>
  );
}
