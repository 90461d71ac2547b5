import type { Phrase } from "../../protocol/phrase.ts";
import type { Owner } from "../runtime/runtime.ts";
import { type State, useTabState } from "../runtime/tab-state.tsx";

/** Where a remembered phrase is stored. Home looks there without loading the code that opens it. */
export const VAULT_KEY = "slotpool phrase";

/** The phrase that this tab has open. Only a "confirmed" one is known to have a backup. */
export type Session = { phrase: Phrase; owner: Owner; state: "new" | "typed" | "confirmed" };

export const useSession = (): State<Session | undefined> =>
  useTabState<Session | undefined>("phrase", undefined);
