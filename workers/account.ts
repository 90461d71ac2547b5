// A private account, as the page reaches it in the client's worker. It is loaded with the Account page.
import type { Account, AccountOperation, AccountPlan, Client } from "../sdk/index.ts";
import { untilItWorks } from "../sdk/keys.ts";
import { adaptSend, type Sending } from "./sending.ts";

export type AccountRequest = Parameters<Client["openAccount"]>[0];

export type AccountOverview = Awaited<ReturnType<Account["view"]>> &
  Pick<Account, "address" | "contract"> & { operations: AccountOperation[] };

export type WorkerAccount = Omit<Account, "address" | "contract" | "view" | "operations" | "send"> &
  Sending<AccountPlan> & { view(): Promise<AccountOverview> };

/** Until the account can be opened, every question tries again, and says why it failed. */
export function adaptAccount(client: Client, request: AccountRequest): WorkerAccount {
  const opened = untilItWorks(() => client.openAccount(request));
  return {
    async view() {
      const account = await opened();
      // The operations come first, so that the history has every action that they name.
      const operations = await account.operations();
      return { ...(await account.view()), address: account.address, contract: account.contract, operations };
    },
    history: async () => (await opened()).history(),
    planOpen: async (order) => (await opened()).planOpen(order),
    planDeposit: async (order) => (await opened()).planDeposit(order),
    planTransfer: async (order) => (await opened()).planTransfer(order),
    planWithdrawal: async (order) => (await opened()).planWithdrawal(order),
    planRemedy: async (remedy) => (await opened()).planRemedy(remedy),
    dismiss: async (operation) => (await opened()).dismiss(operation),
    exportKey: async () => (await opened()).exportKey(),
    ...adaptSend<AccountPlan>(async (plan, options) => (await opened()).send(plan, options)),
  };
}
