// The options that a sequencer and a node have in common, and the settings that follow from them.
import { parseAmount } from "../protocol/amount.ts";
import type { Deployment } from "../protocol/deployment.ts";
import type { Confirmations } from "../services/confirmations.ts";
import type { ListSettings } from "../services/screening/lists.ts";
import { confirmationsOf, dailyLossOf } from "./deploy/networks.ts";

export type OperatorOptions = Record<"listReload" | "listMaxAge" | "poll", number> &
  Partial<Record<"rpc" | "denyList" | "allowList", string[]>> & {
    deployment: string;
    confirmations?: Confirmations;
    dailyLoss?: string;
  };

export function operatorSettings(
  deployment: Deployment,
  options: OperatorOptions,
): { lists: ListSettings; confirmations: Confirmations; dailyLoss: bigint } {
  const { denyList = [], allowList = [], listReload, listMaxAge, dailyLoss } = options;
  return {
    lists: { deny: denyList, allow: allowList, reloadSeconds: listReload, maxAgeSeconds: listMaxAge },
    confirmations: options.confirmations ?? confirmationsOf(deployment.chainId),
    dailyLoss:
      dailyLoss === undefined
        ? dailyLossOf(deployment)
        : parseAmount("--daily-loss", dailyLoss, deployment.nativeCurrency),
  };
}
