// A link to a block explorer, which is shown only after a warning. Nothing is fetched from it beforehand.
import { type ReactNode, useState } from "react";
import { type Address, checksumAddress } from "viem";
import { t } from "../../protocol/text.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";

export function ExplorerLink({ address }: { address: Address }): ReactNode {
  const explorer = useRuntime().deployment.explorerUrl;
  const [isAsked, setAsked] = useState(false);
  if (!explorer) return null;
  const { host } = new URL(explorer);
  const link = (
    <a
      href={`${explorer.replace(/\/$/, "")}/address/${checksumAddress(address)}`}
      target="_blank"
      rel="noreferrer"
      className="font-medium text-accent underline underline-offset-4"
    >
      {t`Open ${host} anyway`}
    </a>
  );
  return (
    <>
      <Button look="link" aria-expanded={isAsked} onClick={() => setAsked(!isAsked)}>
        {t`Look this address up in an explorer`}
      </Button>
      {isAsked && (
        <Notice tone="warning" title={t`This tells the explorer`} action={link}>
          {t`${host} will see your IP address and the address that you look up. If you look up a deposit and a payment, it can link the two.`}
        </Notice>
      )}
    </>
  );
}
