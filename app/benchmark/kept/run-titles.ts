import type { Device } from "../../../bench/result.ts";
import { plural } from "../../../protocol/text.ts";
import { tabOf } from "../tabs.ts";
import type { KeptRun } from "./kept-runs.ts";

const moment = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });

export function titleOf({ name, at, result }: KeptRun): string {
  return name || `${tabOf(result.suite).title}, ${moment.format(at)}`;
}

export function describeDevice(device: Device): string {
  return [device.class, device.browser, plural(device.threads, "# thread", "# threads")].join(" · ");
}

/** What a reader should know before trusting a run's figures. */
export function marksOf({ isImported, ending, result: { flags } }: KeptRun): string[] {
  const marks = {
    imported: isImported,
    partial: ending !== "finished",
    "tab hidden": flags.hidden,
    "speed drifted": flags.drifted,
  };
  return Object.entries(marks).flatMap(([mark, applies]) => (applies ? mark : []));
}
