// A payment request as a link. All of it is in the fragment, which no server sees.
import { formatUnits } from "viem";
import { type Unit, writeAmount } from "../../protocol/amount.ts";
import { PAY_PATH } from "../shell/pages.ts";

export function writeLink(request: string, amount: bigint | undefined, { decimals }: Unit): string {
  const query = amount === undefined ? "" : `?amount=${formatUnits(amount, decimals)}`;
  return `${location.origin}${location.pathname}#${PAY_PATH}${request}${query}`;
}

/** `path` is the link's fragment. */
export function readLink(path: string): { request: string; amount?: string } {
  const [request = "", query] = path.slice(PAY_PATH.length).split("?");
  return { request, amount: new URLSearchParams(query).get("amount") ?? undefined };
}

/** A link's amount as the form's field takes it, or `undefined` if it is damaged. Its point always starts the decimals. */
export function readLinkAmount(text: string, unit: Unit): string | undefined {
  const [, whole, fraction = ""] = /^(\d{1,40})(?:\.(\d+))?$/.exec(text) ?? [];
  if (whole === undefined || fraction.length > unit.decimals) return undefined;
  return writeAmount(BigInt(whole + fraction.padEnd(unit.decimals, "0")), unit);
}
