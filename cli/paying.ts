// What the commands that pay a recipient share: the route, the consent and the result.
import type { Command } from "commander";
import type { Address } from "viem";
import type { Client, Signer, Via } from "../sdk/index.ts";
import { poolAt } from "../sdk/plan.ts";
import { describeSum } from "./assets.ts";
import { CHECK_DATA_FOLDER, withClient } from "./client.ts";
import { oneOf, withSendOptions } from "./options.ts";
import type { Consent, DoneStep, SendOptions } from "./send.ts";
import { hasKey, openSigner } from "./signer.ts";

export type PayOptions = SendOptions & {
  via?: Via;
  token?: string;
  link?: boolean;
  highFee?: boolean;
  wideList?: boolean;
  again?: boolean;
};

export type Route = { via: Via; from?: Address; signer?: Signer };

/** How to finish a payment. Its own command, run again, could pay it twice once the first has arrived. */
export const FINISH_PAYMENT = "`pay FILE --resume` goes on with it, and pays nothing twice.";

export function withPayOptions(command: Command): Command {
  return withSendOptions(command)
    .option(
      "--via <route>",
      "relayer: at once; batched: through a relayer with others, for less; account: from the key's (default: account if a key is given, and otherwise relayer)",
      oneOf<Via>(["relayer", "batched", "account"]),
    )
    .option(
      "--link",
      "go on although this links the withdrawal to another payment, or its amount to a deposit",
    )
    .option("--again", "go on although an equal payment was cut short, and has arrived or still may")
    .option("--high-fee", "go on although the fee is high")
    .option(
      "--wide-list",
      "if there is no other, withdraw under a list that shuts out most deposits of this size",
    );
}

export function withRoute(
  options: PayOptions,
  work: (client: Client, route: Route) => Promise<void>,
): Promise<void> {
  const via = options.via ?? (hasKey(options) ? "account" : "relayer");
  return withClient({ ...options, usesSequencers: via !== "account" }, async (client) =>
    work(client, { via, ...(via === "account" && (await openSigner(client, options))) }),
  );
}

/** With `isLinkMeant`, the user has asked for several notes to go to one recipient. */
export function consentToPay({ link, highFee, wideList, again }: PayOptions, isLinkMeant: boolean): Consent {
  return ({ code, kind }) => {
    if (kind === "crowd" || code === "small-change" || (code === "notes-linked" && isLinkMeant)) return true;
    if (code === "wide-list") return wideList || "To go on all the same, give --wide-list.";
    if (kind === "link") return link || "To go on all the same, give --link.";
    if (code === "high-fee") return highFee || "Accept the fee with --high-fee, or choose another --via.";
    if (code === "may-pay-twice" || code === "paid-already")
      return again || "If a second payment is meant, give --again.";
    if (code === "no-record") return CHECK_DATA_FOLDER;
    return "Withdraw the others one by one with --note, or choose another --via.";
  };
}

export function describePaid(client: Client, steps: readonly DoneStep[], recipient?: Address): string {
  return steps
    .map(({ pool, to = recipient, received, fee, transaction }) => {
      const { token } = poolAt(client.deployment, pool);
      const fees = fee > 0n ? `, after a fee of ${describeSum(client, { token, amount: fee })}` : "";
      return `Paid ${describeSum(client, { token, amount: received })} to ${to}${transaction ? ` in ${transaction}` : ""}${fees}`;
    })
    .join("\n");
}
