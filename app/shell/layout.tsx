import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { isLocal, type Pool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { LanguageChoice } from "../language/language-choice.tsx";
import { useLanguage, useRuntime, useStatus } from "../runtime/runtime.ts";
import { WalletMenu } from "../wallet/wallet-menu.tsx";
import { Frame, NAVIGATION_LINK, TEXT_LINK } from "./frame.tsx";
import { mainLinks, otherLinks, type PageLink } from "./pages.ts";
import { StatusNotices } from "./status-notices.tsx";

/** `pool` is the one that the URL names, which the links keep. */
export function Layout({ pool, children }: { pool?: Pool; children: ReactNode }): ReactNode {
  const { deployment } = useRuntime();
  return (
    <Frame
      links={<Links links={mainLinks(deployment, pool)} className={NAVIGATION_LINK} />}
      corner={
        <>
          <LanguageChoice />
          <WalletMenu />
        </>
      }
      footerLinks={
        <>
          <Links links={otherLinks(deployment, pool)} className={TEXT_LINK} />
          <a href="benchmark.html" className={TEXT_LINK}>
            {t`Benchmark`}
          </a>
        </>
      }
      remarks={<Remarks />}
    >
      <div className="mx-auto flex w-full max-w-xl flex-col gap-4 empty:hidden print:hidden">
        <StatusNotices />
      </div>
      {children}
    </Frame>
  );
}

function Links({ links, className }: { links: PageLink[]; className: string }): ReactNode {
  const [location] = useLocation();
  return links.map(({ title, path }) => (
    <Link
      key={path}
      to={path}
      aria-current={location.toLowerCase() === path ? "page" : undefined}
      className={className}
    >
      {title}
    </Link>
  ));
}

function Remarks(): ReactNode {
  const { deployment } = useRuntime();
  const { keys } = useStatus();
  const language = useLanguage();
  const remarks = [
    deployment.chainName,
    isLocal(deployment) && t`Play money`,
    keys.state === "loaded" && keys.development && t`Development keys`,
    t`Not audited`,
  ];
  return (
    <>
      <p>{remarks.filter(Boolean).join(" · ")}</p>
      {language !== "en" && <p>{t`Machine translation. If in doubt, read the English.`}</p>}
    </>
  );
}
