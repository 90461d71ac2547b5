import type { ReactNode } from "react";
import { useConnection, useDisconnect, useSwitchChain } from "wagmi";
import { t } from "../../protocol/text.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { formatAddress } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { describeWalletError, nameOf, type Sender } from "./config.ts";
import { WalletList } from "./wallet-list.tsx";

type Props = {
  /** The heading of the list of wallets. */
  choose: string;
  /** The label of the connected wallet, given its name. */
  chosen?(wallet: string): string;
  children: (sender: Sender) => ReactNode;
};

/** Shows an action once a wallet is connected and on the right chain, and until then the way there. */
export function WithSender({ choose, chosen = (wallet) => t`From ${wallet}`, children }: Props): ReactNode {
  const { deployment } = useRuntime();
  const { address, connector, chainId, status } = useConnection();
  const { mutate: disconnect } = useDisconnect();

  if (status !== "connected") {
    return (
      <fieldset>
        <legend className="mb-2 font-medium text-sm">{choose}</legend>
        <WalletList />
      </fieldset>
    );
  }
  return (
    <div className="flex flex-col gap-3">
      <div className="flex flex-wrap items-center justify-between gap-x-3 text-sm">
        <p className="text-muted">
          {chosen(nameOf(connector))}{" "}
          <span translate="no" className="whitespace-nowrap font-mono text-ink">
            {formatAddress(address)}
          </span>
        </p>
        <Button look="link" onClick={() => disconnect()}>
          {t`Change wallet`}
        </Button>
      </div>
      {chainId === deployment.chainId ? children({ address, connector }) : <SwitchChain />}
    </div>
  );
}

function SwitchChain(): ReactNode {
  const { chainId, chainName } = useRuntime().deployment;
  const { mutate: switchChain, isPending, error } = useSwitchChain();
  return (
    <>
      <Notice tone="warning" title={t`Your wallet is on another chain`}>
        {error && describeWalletError(error)} {t`Nothing is sent until it is on ${chainName}.`}
      </Notice>
      <Button busy={isPending} onClick={() => switchChain({ chainId })}>
        {t`Switch to ${chainName}`}
      </Button>
    </>
  );
}
