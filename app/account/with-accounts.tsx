// Waits for the site's private accounts, which a local stack sets up after its first page is served.

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { AccountsContract } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { fetchDeployment } from "../runtime/deployment.ts";
import { RuntimeContext, useRuntime } from "../runtime/runtime.ts";
import { Screen } from "../ui/card.tsx";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";

export type Contracts = [AccountsContract, ...AccountsContract[]];

const POLL_MS = 1000;

/** Its children see a deployment that has the accounts. Nothing is reloaded, so an open phrase stays open. */
export function WithAccounts({ children }: { children(contracts: Contracts): ReactNode }): ReactNode {
  const runtime = useRuntime();
  const { data: deployment, error } = useQuery({
    queryKey: ["deployment"],
    async queryFn() {
      const { accounts, accountsProgress, demo } = await fetchDeployment();
      if (accounts) await runtime.ask((client) => client.addAccounts(accounts));
      return { ...runtime.deployment, accounts, accountsProgress, demo };
    },
    initialData: runtime.deployment,
    enabled: ({ state }) => !state.data?.accounts && state.data?.accountsProgress !== undefined,
    refetchInterval: POLL_MS,
  });
  const [first, ...others] = deployment.accounts ?? [];

  if (first)
    return <RuntimeContext value={{ ...runtime, deployment }}>{children([first, ...others])}</RuntimeContext>;
  if (deployment.accountsProgress === undefined) {
    return (
      <Screen title={t`This site has no private accounts`}>
        <p className="text-muted">{t`If you have one, open the site where you made it. No money is affected.`}</p>
      </Screen>
    );
  }
  return (
    <Screen
      title={t`Private accounts are being set up`}
      lead={t`The first start makes their keys, which can take a few minutes. This page goes on by itself, and the pools work meanwhile.`}
    >
      <Waiting>{deployment.accountsProgress}</Waiting>
      {error && (
        <Notice tone="warning" title={t`The local stack does not answer`}>
          {error.message} {t`Check that it still runs. This page keeps trying.`}
        </Notice>
      )}
    </Screen>
  );
}
