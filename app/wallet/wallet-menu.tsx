import { Wallet } from "lucide-react";
import { type ReactNode, useId, useRef } from "react";
import { useConnection, useConnectionEffect, useDisconnect } from "wagmi";
import { t } from "../../protocol/text.ts";
import { Button } from "../ui/button.tsx";
import { CopyableHex } from "../ui/copy.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAddress } from "../ui/format.ts";
import { nameOf } from "./config.ts";
import { WalletList } from "./wallet-list.tsx";

export function WalletMenu(): ReactNode {
  const { address, connector, status } = useConnection();
  const { mutate: disconnect } = useDisconnect();
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const close = (): void => dialog.current?.close();
  useConnectionEffect({ onConnect: close });

  return (
    <>
      <button
        type="button"
        aria-haspopup="dialog"
        onClick={() => dialog.current?.showModal()}
        className="flex min-h-10 cursor-pointer items-center gap-2 justify-self-end rounded-full border border-line bg-card px-4 font-medium text-sm hover:bg-well"
      >
        <Wallet aria-hidden className="size-4 text-muted" />
        {status === "connected" ? formatAddress(address) : t`Connect wallet`}
      </button>
      <dialog
        ref={dialog}
        aria-labelledby={titleId}
        closedby="any"
        className="m-auto w-[min(26rem,100vw-2rem)] rounded-2xl border border-line bg-card text-ink shadow-xl backdrop:bg-[#0008]"
      >
        <div className="flex flex-col gap-4 p-5">
          <div className="flex flex-wrap items-center justify-between gap-x-3">
            <h2 id={titleId} className="font-semibold text-lg">
              {status === "connected" ? t`Your wallet` : t`Connect a wallet`}
            </h2>
            <Button look="link" onClick={close}>
              {t`Close`}
            </Button>
          </div>
          {status === "connected" ? (
            <>
              <Facts>
                <Fact label={nameOf(connector)}>
                  <CopyableHex value={address} label={t`Copy your address`} />
                </Fact>
              </Facts>
              <Button look="secondary" onClick={() => disconnect()}>
                {t`Disconnect`}
              </Button>
            </>
          ) : (
            <WalletList />
          )}
        </div>
      </dialog>
    </>
  );
}
