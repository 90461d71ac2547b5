import type { Listing } from "../../protocol/api.ts";

const REASONS: Record<Listing["verdict"], string> = {
  denied: "The depositing address is on a deny list",
  "not-allowed": "The depositing address is on none of the allow lists",
  repeated: "The same note had already been accepted",
};

/** A sequencer's own word for a refusal or a listing. It is empty until a sequencer has answered. */
export function describeReason(reason: Listing | null | undefined): string {
  if (reason === undefined) return "";
  if (reason === null) return "The sequencers that this page asks give no reason.";
  const lists = reason.lists.map(
    ({ name, date, sha256 }) => `${name} of ${date} (SHA-256 ${sha256.slice(0, 12)}…)`,
  );
  return `Its reason: “${REASONS[reason.verdict]}${reason.verdict === "repeated" ? "" : `: ${lists.join(", ")}`}.”`;
}
