// What is wrong with the pools, the keys or the prover. It shows on every page.

import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { DeviceNotices } from "../runtime/device-notices.tsx";
import { useRuntime, useSettings, useStatus } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { formatAmount, formatPoolSize, formatPoolSizes } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";

export function StatusNotices(): ReactNode {
  const { ask } = useRuntime();
  const { pools, keys, hasProverFallenBack } = useStatus();
  return (
    <>
      <DeviceNotices />
      <UnreadablePools />
      {pools.map(
        ({ pool, figures: { shortfall = 0n } = {} }) =>
          shortfall > 0n && (
            <Notice key={pool.address} tone="danger" title={t`The ${formatPoolSize(pool)} pool is short`}>
              {t`It holds ${formatAmount(shortfall, pool)} less than it owes, so its last withdrawal may fail. This page makes no deposit into it.`}
            </Notice>
          ),
      )}
      {keys.state === "failed" && (
        <Notice
          tone="danger"
          title={
            keys.code === "damaged-keys" ? t`A key file is damaged` : t`The key files could not be loaded`
          }
          action={
            <Button look="link" onClick={() => ask((client) => client.refresh())}>
              {t`Download again`}
            </Button>
          }
        >
          {keys.problem} {t`No money is affected, but deposits and withdrawals need these files.`}
        </Notice>
      )}
      {hasProverFallenBack && (
        <Notice tone="info" title={t`The standard prover took over`}>
          {t`The fast prover did not work in this browser. Proofs take a few times as long, and are just as safe.`}
        </Notice>
      )}
    </>
  );
}

function UnreadablePools(): ReactNode {
  const { pools } = useStatus();
  const { readThrough } = useSettings();
  const unreadable = pools.flatMap((view) =>
    view.state === "failed" || view.state === "behind" ? [view] : [],
  );
  const failed = unreadable.find(({ state }) => state === "failed");
  const isAll = unreadable.length === pools.length;
  const sizes = formatPoolSizes(unreadable.map(({ pool }) => pool));
  const title =
    unreadable.length === 1 ? t`The ${sizes} pool cannot be read` : t`The ${sizes} pools cannot be read`;

  if (!unreadable[0]) return null;
  if (!failed) {
    return (
      <Notice tone="warning" title={isAll ? t`This page is behind the chain` : title}>
        {unreadable[0].problem}{" "}
        {isAll
          ? t`Until it catches up, this page cannot tell what has happened to a note. No money is affected.`
          : t`Until it catches up, this page cannot tell what has happened to a note there. No money is affected.`}
      </Notice>
    );
  }
  return (
    <Notice tone="danger" title={isAll ? t`No connection to the pools` : title}>
      {failed.problem}{" "}
      {isAll
        ? t`Deposits and withdrawals wait until the connection is back.`
        : t`Any notes there are missing from your balance until it is back. The other pools work.`}{" "}
      {readThrough === "wallet"
        ? t`Your settings read the chain through your wallet, so connect it on this chain.`
        : t`In Settings, you can read the chain through your own wallet.`}
    </Notice>
  );
}
