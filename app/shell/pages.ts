// The pages and their paths. The benchmark's page links to them, so this imports none of their code.
import type { Pool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";

export type PageProps = { pool: Pool };

/** The pages whose path starts with a pool's address. */
const PAGE_TITLES = {
  deposit: () => t`Deposit`,
  pay: () => t`Pay`,
  withdraw: () => t`Withdraw`,
  notes: () => t`My notes`,
  pool: () => t`Pool`,
  request: () => t`Request a payment`,
  receipt: () => t`Make a receipt`,
  verify: () => t`Verify a receipt`,
  settings: () => t`Settings`,
};

export type PageName = keyof typeof PAGE_TITLES;

/** A payment request follows this in its link, which names no pool. */
export const PAY_PATH = "/pay/";

/** These pages name no pool either. */
export const HOME_PATH = "/";
export const HISTORY_PATH = "/history";
export const ACCOUNT_PATH = "/account";

/** Files that the build writes beside the page. */
export const GUIDE_FILE = "guide.html";
export const SOURCE_FILE = "source.tgz";

export type PageLink = { title: string; path: string };

type Located = Pick<Pool, "address">;

/** The part of `deployment.json` that decides which pages a site has. */
type Site = { pools?: Located[]; amountPools?: Located[]; accounts?: unknown[]; accountsProgress?: string };

/** Whether a site has private accounts, or is setting them up. */
export function offersAccounts(site: Site): boolean {
  return Boolean(site.accounts?.length) || site.accountsProgress !== undefined;
}

/** The pool that links name until the visitor has chosen one. A site that has only accounts has none. */
export function defaultPool({ pools, amountPools }: Site): Located | undefined {
  return amountPools?.[0] ?? pools?.[0];
}

export function isPageName(name: string): name is PageName {
  return Object.hasOwn(PAGE_TITLES, name);
}

export const titleOf = (page: PageName): string => PAGE_TITLES[page]();

export function pathTo(pool: Located, page: PageName): string {
  return `/${pool.address}/${page}`;
}

function poolLinks(site: Site, pool: Located | undefined, pages: PageName[]): PageLink[] {
  if (!pool) return [];
  return pages
    .filter((page) => site.amountPools?.length || !["pay", "request"].includes(page))
    .map((page) => ({ title: titleOf(page), path: pathTo(pool, page) }));
}

/** The links above every page. */
export function mainLinks(site: Site, pool = defaultPool(site)): PageLink[] {
  return [
    { title: t`Home`, path: HOME_PATH },
    ...poolLinks(site, pool, ["deposit", "pay"]),
    { title: t`History`, path: HISTORY_PATH },
    ...(offersAccounts(site) ? [{ title: t`Account`, path: ACCOUNT_PATH }] : []),
  ];
}

/** The links to the other pages, which are in the footer. */
export function otherLinks(site: Site, pool = defaultPool(site)): PageLink[] {
  return poolLinks(site, pool, ["notes", "withdraw", "pool", "request", "verify", "settings"]);
}
