import { useMutation } from "@tanstack/react-query";
import { proxy } from "comlink";
import { Droplet } from "lucide-react";
import type { ReactNode } from "react";
import type { Address } from "viem";
import { t } from "../../protocol/text.ts";
import { poolsOf } from "../../sdk/plan.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { formatTotal } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { type Sender, walletOf } from "../wallet/config.ts";

/** The local chain's test token mints for whoever asks. */
export function Faucet({ token, sender }: { token: Address; sender: Sender }): ReactNode {
  const { deployment, ask } = useRuntime();
  const faucet = useMutation({
    mutationFn: () => ask((client) => client.drawFromFaucet(token, proxy(walletOf(sender.connector)))),
  });
  return (
    <>
      <Button look="secondary" icon={Droplet} busy={faucet.isPending} onClick={() => faucet.mutate()}>
        {t`Get ${poolsOf(deployment, token)[0].symbol} from the faucet`}
      </Button>
      {faucet.isSuccess && (
        <Notice tone="success" title={t`The faucet has paid`}>
          {t`That brought this account to ${formatTotal(deployment, [{ token, amount: faucet.data }])} of play money.`}
        </Notice>
      )}
      {faucet.isError && (
        <Notice tone="danger" title={t`The faucet has not paid`}>
          {faucet.error.message} {t`You can try again.`}
        </Notice>
      )}
    </>
  );
}
