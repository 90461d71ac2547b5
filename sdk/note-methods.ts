// The methods of a client that work with notes. A page needs none of this code to show the pools, so the client
// loads it once they have been read.

import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { Client as Rpc } from "viem";
import { parsePhrase } from "../protocol/phrase.ts";
import { splitReceipts } from "../protocol/receipt.ts";
import { openAhead } from "./ahead.ts";
import { amountsOfRequest, amountsOfViewKey } from "./any-amount/keyring.ts";
import { type DepositOption, depositOptions } from "./deposit-options.ts";
import { invalidInput } from "./errors.ts";
import { type CalendarOptions, openCalendar } from "./history/calendar.ts";
import { openLabels } from "./history/labels.ts";
import { type Keyring, keyringOfNotes, keyringOfPhrase } from "./keyring.ts";
import { createOwner, type Owner } from "./owner.ts";
import { receiptVerifier, type VerifiedReceipt } from "./receipts.ts";
import { deleteRecords, hasAccountRecords, phraseName, withRecordsOf } from "./records.ts";
import type { Session } from "./session.ts";

/**
 * `notes` is any text with notes in it, such as a backup file, or several of them. A `viewKey` shows a phrase's
 * any-amount notes, and sends nothing. A `request`, or a link with one, is opened by its payer, to pay it.
 */
export type Secret =
  { phrase: string } | { notes: string | readonly string[] } | { viewKey: string } | { request: string };

type Whose = { phrase: string } | { name: string };

const nameOf = (whose: Whose): string =>
  "name" in whose ? whose.name : phraseName(parsePhrase(whose.phrase));

export type NoteMethods = {
  open(secret: Secret): Promise<Owner>;
  /** The plan of each kind of pool for an amount, to show side by side. It sends no request. */
  compareDeposits(request: { token: string | null; amount: bigint }): Promise<DepositOption[]>;
  /**
   * Deletes all that this device has recorded under a phrase, or under its `phraseName`. No note is lost, but nothing
   * then keeps an unfinished operation from being paid twice.
   */
  deleteRecords(whose: Whose): Promise<void>;
  /** Whether some of those records are a private account's, whose unfinished operations a phrase alone does not show. */
  hasAccountRecords(whose: Whose): Promise<boolean>;
  /** Checks the text of a receipt against the chain, and throws unless it holds. */
  verifyReceipt(text: string): Promise<VerifiedReceipt>;
  /** The same for a file of one receipt or of several. It throws unless all hold, each for a withdrawal of its own. */
  verifyReceipts(text: string): Promise<VerifiedReceipt[]>;
};

export function noteMethods(
  client: Omit<Session, "keyring" | "ahead">,
  rpc: Rpc,
  dating: CalendarOptions,
): NoteMethods {
  const { pools } = client;
  const ahead = openAhead(client);
  const calendar = openCalendar(client, rpc, dating);
  const verifyReceipts = receiptVerifier(client, rpc, client.keys);

  function keyringOf(context: typeof client, secret: Secret): Keyring {
    const given = Object.entries(secret ?? {}).filter(([, value]) => value !== undefined);
    const [kind, value] = given.length === 1 ? (given[0] as [string, unknown]) : [];
    const list = async (): Promise<never[]> => [];
    if (kind === "notes") return keyringOfNotes(client, [value].flat().join("\n"));
    if (typeof value === "string") {
      if (kind === "phrase") return keyringOfPhrase(context, pools, value);
      if (kind === "viewKey") {
        const { amounts, problems } = amountsOfViewKey(client, pools, value);
        const viewKeys = [...amounts.keys.values()].map(({ viewKey }) => String(viewKey)).sort();
        return { list, amounts, problems, labels: openLabels(client, utf8ToBytes(viewKeys.join())) };
      }
      if (kind === "request") return { list, problems: [], amounts: amountsOfRequest(client, pools, value) };
    }
    throw invalidInput("Give either a phrase, notes, a view key or a payment request, as text.");
  }

  return {
    async open(secret) {
      const { phrase } = (secret ?? {}) as { phrase?: unknown };
      const context = typeof phrase === "string" ? withRecordsOf(client, parsePhrase(phrase)) : client;
      const keyring = keyringOf(context, secret);
      return createOwner({ ...context, keyring, ahead, prover: ahead.prover }, calendar);
    },
    deleteRecords: async (whose) => deleteRecords(client, nameOf(whose)),
    hasAccountRecords: async (whose) => hasAccountRecords(client, nameOf(whose)),
    compareDeposits: async ({ token, amount }) => depositOptions(client, token, amount),
    verifyReceipt: async (text) => (await verifyReceipts([text]))[0] as VerifiedReceipt,
    verifyReceipts: async (text) => verifyReceipts(splitReceipts(text)),
  };
}
