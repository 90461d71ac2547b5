// What is wrong with this device: its storage, or a worker that does not answer. It shows on every page.
import type { ComponentProps, ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { linkButton } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { useIsSlow, useRuntime, useStatus } from "./runtime.ts";

export function DeviceNotices(): ReactNode {
  const { ask, replaceProver } = useRuntime();
  const { isStoreLasting } = useStatus();
  const [isClientSlow, isProverSlow] = [useIsSlow("client"), useIsSlow("prover")];
  return (
    <>
      {isClientSlow && (
        <Warning
          title={t`This page is slow to answer`}
          action={linkButton(t`Reload the page`, () => location.reload())}
        >
          {t`You can wait, or reload it and open your phrase again. No money is lost either way. A payment that you began may still arrive, so look at it before you pay again.`}
        </Warning>
      )}
      {isProverSlow && !isClientSlow && (
        <Warning title={t`Proofs are taking long`} action={linkButton(t`Restart the proofs`, replaceProver)}>
          {t`The device or the connection may just be slow. You can wait, or restart them, which pays nothing twice.`}
        </Warning>
      )}
      {!isStoreLasting && (
        <Warning
          title={t`This browser's storage is full or blocked`}
          action={linkButton(t`Check again`, () => void ask((client) => client.refresh()).catch(() => {}))}
        >
          {t`You cannot deposit or pay a list until you free some space, or allow this site to store data. Your money is safe, and you can still withdraw it.`}
        </Warning>
      )}
    </>
  );
}

const reveal = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: "nearest" });

/** It comes into view, since it explains why nothing happens further down. */
function Warning(props: Omit<ComponentProps<typeof Notice>, "tone">): ReactNode {
  return (
    <div ref={reveal}>
      <Notice tone="warning" {...props} />
    </div>
  );
}
