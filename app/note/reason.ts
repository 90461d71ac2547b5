import type { Listing } from "../../protocol/api.ts";
import { listOf, t } from "../../protocol/text.ts";

function describeVerdict({ verdict }: Listing, lists: string): string {
  switch (verdict) {
    case "denied":
      return t`Its reason: “The depositing address is on a deny list: ${lists}.”`;
    case "not-allowed":
      return t`Its reason: “The depositing address is on none of the allow lists: ${lists}.”`;
    case "repeated":
      return t`Its reason: “The same note had already been accepted.”`;
  }
}

/** A sequencer's own word for a refusal or a listing. It is empty until a sequencer has answered. */
export function describeReason(reason: Listing | null | undefined): string {
  if (reason === undefined) return "";
  if (reason === null) return t`The operators that this page asks give no reason.`;
  const lists = reason.lists.map(
    ({ name, date, sha256 }) => t`${name} of ${date} (SHA-256 ${sha256.slice(0, 12)}…)`,
  );
  return describeVerdict(reason, listOf(lists));
}
