import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { isLocal, type Pool } from "../../protocol/deployment.ts";
import { LanguageChoice } from "../language/language-choice.tsx";
import { useRuntime, useStatus } from "../runtime/runtime.ts";
import { WalletMenu } from "../wallet/wallet-menu.tsx";
import { Frame, NAVIGATION_LINK } from "./frame.tsx";
import { ACCOUNT_PATH, MAIN_PAGES, offersAccounts, PAGE_TITLES, type PageName, pathTo } from "./pages.ts";
import { StatusNotices } from "./status-notices.tsx";

/** `pool` is absent on a site that has only accounts. */
export function Layout({ pool, children }: { pool?: Pool; children: ReactNode }): ReactNode {
  return (
    <Frame links={<Links pool={pool} />} corner={<WalletMenu />} footer={<Footer pool={pool} />}>
      <div className="mx-auto flex w-full max-w-xl flex-col gap-4 empty:hidden print:hidden">
        <StatusNotices />
      </div>
      {children}
    </Frame>
  );
}

function Links({ pool }: { pool?: Pool }): ReactNode {
  const [location] = useLocation();
  const { deployment } = useRuntime();
  const canPay = Boolean(deployment.amountPools?.length);
  return (
    <>
      {pool &&
        MAIN_PAGES.filter((name) => canPay || name !== "pay").map((name) => (
          <Link
            key={name}
            to={pathTo(pool, name)}
            aria-current={location.endsWith(`/${name}`) ? "page" : undefined}
            className={NAVIGATION_LINK}
          >
            {PAGE_TITLES[name]}
          </Link>
        ))}
      {offersAccounts(deployment) && (
        <Link
          to={ACCOUNT_PATH}
          aria-current={location === ACCOUNT_PATH ? "page" : undefined}
          className={NAVIGATION_LINK}
        >
          Account
        </Link>
      )}
      <a href="benchmark.html" className={NAVIGATION_LINK}>
        Benchmark
      </a>
    </>
  );
}

function Footer({ pool }: { pool?: Pool }): ReactNode {
  const { deployment } = useRuntime();
  const { keys } = useStatus();
  const pages: PageName[] = [
    ...(deployment.amountPools?.length ? (["request"] as const) : []),
    "verify",
    "settings",
  ];
  const remarks = [
    deployment.chainName,
    isLocal(deployment) && "Play money",
    keys.state === "loaded" && keys.development && "Development keys",
    "Not audited",
  ];
  return (
    <>
      <p className="flex flex-wrap justify-center gap-x-6 text-sm print:hidden">
        {pool &&
          pages.map((name) => (
            <Link
              key={name}
              to={pathTo(pool, name)}
              className="rounded py-1 font-medium text-accent underline-offset-4 hover:underline"
            >
              {PAGE_TITLES[name]}
            </Link>
          ))}
      </p>
      <LanguageChoice />
      <p>{remarks.filter(Boolean).join(" · ")}</p>
    </>
  );
}
