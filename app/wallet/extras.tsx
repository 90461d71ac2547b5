// What a form shows of the visitor's wallet, or of the lack of one. Each part is loaded only once it has something to show.
import { type ComponentProps, lazy, type ReactNode, Suspense } from "react";
import { useConnection } from "wagmi";
import { isDemo, useInstalled } from "./installed.ts";

/** A form works without these, so one that cannot be loaded is left out. */
const LEFT_OUT = { default: (): ReactNode => null };
const Balance = lazy<typeof import("./balance.tsx").default>(() =>
  import("./balance.tsx").catch(() => LEFT_OUT),
);
const Prompts = lazy<typeof import("./prompts.tsx").default>(() =>
  import("./prompts.tsx").catch(() => LEFT_OUT),
);
const Links = lazy(() => import("./phone-links.tsx").catch(() => LEFT_OUT));

/** Whether a wallet is connected to the deployment's chain. */
function useIsReady(): boolean {
  const { status, chain } = useConnection();
  return status === "connected" && chain !== undefined;
}

export function WalletBalance(props: ComponentProps<typeof Balance>): ReactNode {
  return <Suspense>{useIsReady() && <Balance {...props} />}</Suspense>;
}

export function WalletPrompts(props: ComponentProps<typeof Prompts>): ReactNode {
  return (
    <Suspense fallback={props.fallback}>{useIsReady() ? <Prompts {...props} /> : props.fallback}</Suspense>
  );
}

/** An iPad calls itself a Mac. */
const isPhone = ({ userAgent, maxTouchPoints }: Navigator): boolean =>
  /Android|iPhone|iPad/.test(userAgent) || (userAgent.includes("Macintosh") && maxTouchPoints > 1);

/** On a phone whose browser has no wallet, the way into a wallet's own browser. */
export function PhoneLinks(): ReactNode {
  const hasNone = useInstalled()?.every(isDemo);
  return <Suspense>{hasNone && isPhone(navigator) && <Links />}</Suspense>;
}
