import { FlaskConical, Wallet } from "lucide-react";
import type { ReactNode } from "react";
import { useConnect } from "wagmi";
import { t } from "../../protocol/text.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { describeWalletError, nameOf } from "./config.ts";
import { PhoneLinks } from "./extras.tsx";
import { isDemo, useInstalled } from "./installed.ts";

export function WalletList(): ReactNode {
  const connectors = useInstalled();
  const { mutate: connect, variables, isPending, error } = useConnect();

  return (
    <div className="flex flex-col gap-2">
      {connectors?.length === 0 && (
        <Notice tone="info" title={t`No wallet found`}>
          {t`Install a browser wallet and reload this page. Withdrawing through the relayer needs none.`}
        </Notice>
      )}
      <PhoneLinks />
      {connectors?.map((connector) => (
        <Button
          key={connector.uid}
          look="secondary"
          icon={isDemo(connector) ? FlaskConical : connector.icon ? undefined : Wallet}
          busy={isPending && variables.connector === connector}
          onClick={() => connect({ connector })}
        >
          {connector.icon && <img src={connector.icon} alt="" className="size-5 rounded" />}
          {nameOf(connector)}
        </Button>
      ))}
      {error && (
        <Notice tone="danger" title={t`The wallet is not connected`}>
          {describeWalletError(error)} {t`Nothing was sent. Choose a wallet to try again.`}
        </Notice>
      )}
    </div>
  );
}
