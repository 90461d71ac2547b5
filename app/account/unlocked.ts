// The private accounts that this tab has unlocked. Other pages read them here, without the Account page's code.
import { useEffect } from "react";
import type { AccountOverview } from "../../workers/account.ts";
import { useSession } from "../phrase/session.ts";
import { type State, useTabState } from "../runtime/tab-state.tsx";
import type { Account } from "./account.ts";

/** `useOwnerQuery(account, ["view"], (remote) => remote.view())` gives its balance and history. */
export type UnlockedAccount = Account & Pick<AccountOverview, "address" | "contract">;

/** `unlockedBy` is the text of a key, or the id of a phrase's owner. */
type Kept = UnlockedAccount & { unlockedBy: string | number };

/** The text of a key that was entered or recovered. While there is one, the Account page shows its account. */
export const useAccountKey = (): State<string | undefined> =>
  useTabState<string | undefined>("account key", undefined);

const useKept = (): State<Record<string, Kept>> => useTabState<Record<string, Kept>>("unlocked accounts", {});

/** An account is left out again once the phrase or the key that unlocked it is closed. */
export function useUnlockedAccounts(): UnlockedAccount[] {
  const [key] = useAccountKey();
  const [session] = useSession();
  return Object.values(useKept()[0]).filter(({ unlockedBy }) =>
    [key, session?.owner.id].includes(unlockedBy),
  );
}

/** Adds the account that the Account page shows, once it has been read and has a history. */
export function useKeepUnlocked(account: Account, view: AccountOverview | undefined): void {
  const [key] = useAccountKey();
  const [session] = useSession();
  const [kept, setKept] = useKept();
  const unlockedBy = key ?? session?.owner.id;
  useEffect(() => {
    if (!view?.history.length || unlockedBy === undefined) return;
    const { address, contract } = view;
    const name = `${contract.address} ${address}`;
    if (kept[name]?.unlockedBy !== unlockedBy)
      setKept((old) => ({ ...old, [name]: { ...account, address, contract, unlockedBy } }));
  });
}
