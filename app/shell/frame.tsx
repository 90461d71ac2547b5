import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import logo from "./logo.svg";
import { GUIDE_FILE } from "./pages.ts";

export const NAVIGATION_LINK =
  "grow rounded-full px-2 py-2 text-center font-medium text-muted text-sm hover:text-ink aria-[current]:bg-accent-soft aria-[current]:text-accent sm:px-4 sm:py-1.5";

export const TEXT_LINK =
  "rounded py-1 font-medium text-accent underline-offset-4 hover:underline aria-[current]:underline";

type Props = {
  links: ReactNode;
  corner?: ReactNode;
  footerLinks: ReactNode;
  remarks: ReactNode;
  children: ReactNode;
};

/** What the pool's pages and the benchmark have in common. */
export function Frame({ links, corner, footerLinks, remarks, children }: Props): ReactNode {
  return (
    <div className="@container mx-auto flex min-h-dvh max-w-5xl flex-col gap-5 p-4 sm:gap-8 sm:p-6">
      <header className="flex flex-wrap items-center gap-x-2 gap-y-4 print:hidden">
        <p className="flex grow items-center gap-2 font-semibold text-lg tracking-tight @4xl:basis-0">
          <img src={logo} alt="" className="size-8" />
          Slotpool
        </p>
        {links && (
          <nav className="flex flex-wrap rounded-3xl border border-line bg-card p-1 @max-4xl:order-last @max-4xl:w-full">
            {links}
          </nav>
        )}
        <div className="ml-auto flex flex-wrap items-center justify-end gap-2 @4xl:grow @4xl:basis-0">
          {corner}
        </div>
      </header>
      <main className="flex grow flex-col gap-4">{children}</main>
      <footer className="flex flex-col gap-3 text-balance text-center text-muted text-xs">
        <p className="flex flex-wrap justify-center gap-x-6 gap-y-1 text-sm print:hidden">
          {footerLinks}
          <OutsideLink href={GUIDE_FILE}>{t`Guide`}</OutsideLink>
        </p>
        {remarks}
      </footer>
    </div>
  );
}

/** A link that opens in a new tab, since leaving this one would close the phrase. */
export function OutsideLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <a href={href} target="_blank" rel="noreferrer" className={TEXT_LINK}>
      {children}
    </a>
  );
}
