import type { ReactNode } from "react";
import logo from "./logo.svg";

export const NAVIGATION_LINK =
  "grow whitespace-nowrap rounded-full px-1 py-2 text-center font-medium text-muted text-xs hover:text-ink aria-[current]:bg-accent-soft aria-[current]:text-accent sm:px-4 sm:py-1.5 sm:text-sm";

type Props = { links: ReactNode; corner?: ReactNode; footer: ReactNode; children: ReactNode };

/** What the pool's pages and the benchmark have in common. */
export function Frame({ links, corner, footer, children }: Props): ReactNode {
  return (
    <div className="mx-auto flex min-h-dvh max-w-5xl flex-col gap-5 p-4 sm:gap-8 sm:p-6">
      <header className="grid grid-cols-[1fr_auto] items-center gap-4 lg:grid-cols-[1fr_auto_1fr] print:hidden">
        <p className="flex items-center gap-2.5 font-semibold text-lg tracking-tight">
          <img src={logo} alt="" className="size-8" />
          Slotpool
        </p>
        {links && (
          <nav className="flex flex-wrap rounded-3xl border border-line bg-card p-1 max-lg:order-last max-lg:col-span-2 max-[27rem]:has-[>:nth-child(7)]:*:basis-1/4">
            {links}
          </nav>
        )}
        {corner}
      </header>
      <main className="flex grow flex-col gap-4">{children}</main>
      <footer className="flex flex-col gap-2 text-balance text-center text-muted text-xs">{footer}</footer>
    </div>
  );
}
