// The pages and their paths. The benchmark's page links to them, so this imports none of their code.
import type { Pool } from "../../protocol/deployment.ts";

export type PageProps = { pool: Pool };

export const PAGE_TITLES = {
  deposit: "Deposit",
  pay: "Pay",
  withdraw: "Withdraw",
  notes: "My notes",
  pool: "Pool",
  request: "Request a payment",
  receipt: "Make a receipt",
  verify: "Verify a receipt",
  settings: "Settings",
};

export type PageName = keyof typeof PAGE_TITLES;

export const MAIN_PAGES: PageName[] = ["deposit", "pay", "withdraw", "notes", "pool"];

/** A payment request follows this in its link, which names no pool. */
export const PAY_PATH = "/pay/";

/** These pages name no pool either. */
export const HOME_PATH = "/";
export const HISTORY_PATH = "/history";
export const ACCOUNT_PATH = "/account";

/** Whether a site has private accounts, or is setting them up. */
export function offersAccounts(site: { accounts?: unknown[]; accountsProgress?: string }): boolean {
  return Boolean(site.accounts?.length) || site.accountsProgress !== undefined;
}

export function isPageName(name: string): name is PageName {
  return Object.hasOwn(PAGE_TITLES, name);
}

export function pathTo(pool: Pick<Pool, "address">, page: PageName): string {
  return `/${pool.address}/${page}`;
}
