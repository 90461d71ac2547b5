import { type ReactNode, useState } from "react";
import { type Cell, isOf } from "../../../bench/cell.ts";
import { planOf } from "../../../bench/plan.ts";
import { DEVICE_CLASSES, type Result } from "../../../bench/result.ts";
import { median } from "../../../bench/statistics.ts";
import { type ResultGroup, type ResultsSummary, shareSlower } from "../../../bench/submissions.ts";
import { settingOf, subjectOf } from "../../../bench/titles.ts";
import { plural } from "../../../protocol/text.ts";
import { formatCount } from "../../ui/format.ts";
import { thisDevice } from "../device.ts";
import { formatMs } from "../figures.ts";
import { Beneath, Table } from "../table.tsx";
import type { Tab } from "../tabs.ts";

const CLASS_TITLES = { phone: "Phones", tablet: "Tablets", computer: "Computers" };

type Props = { tab: Tab; summary: ResultsSummary; result: Result | undefined };

/** Other devices' medians, one setting at a time. It opens on the setting of the visitor's run, or of the standard run. */
export function Medians({ tab, summary, result }: Props): ReactNode {
  const [chosen, choose] = useState<string>();
  const { cells } = planOf(tab.suite);
  const place = (group: Cell): number => cells.findIndex(({ name }) => name === group.name);
  const groups = summary.groups.filter((group) => isOf(tab.suite, group)).sort((a, b) => place(a) - place(b));
  const settings = [...new Set(groups.map(settingOf))].sort();
  const preferred = [chosen, ...[...(result?.rows ?? []), ...cells].map(settingOf), ...settings];
  const setting = preferred.find((setting) => setting && settings.includes(setting));
  if (!setting)
    return (
      <p className="text-muted">
        Nobody has submitted a time for this benchmark yet. Yours can be the first.
      </p>
    );

  const shown = groups.filter((group) => settingOf(group) === setting);
  const circuitOf = (cell: Cell & Pick<ResultGroup, "circuitSha256">): string =>
    `${subjectOf(cell)} ${cell.circuitSha256}`;
  const circuits = [...new Map(shown.map((group) => [circuitOf(group), group]))];
  const ownRows =
    result?.rows.filter((row) => row.verified && row.proveMs.length > 0 && settingOf(row) === setting) ?? [];
  const hasVariants = (cell: Cell): boolean =>
    circuits.filter(([, group]) => subjectOf(group) === subjectOf(cell)).length > 1;
  // Classes with a median come first, and this device's own before them, since a phone's screen has room for one.
  const weight = (name: string): number => {
    if (!shown.some((group) => group.deviceClass === name && group.count > 0)) return 0;
    return name === thisDevice().class ? 2 : 1;
  };
  const classes = DEVICE_CLASSES.toReversed().sort((a, b) => weight(b) - weight(a));

  return (
    <div className="flex flex-col gap-3">
      <label className="flex flex-wrap items-center gap-x-3 gap-y-2 font-medium text-sm">
        {tab.suite === "engines" ? "Median time of" : "Median time to prove, under"}
        <select
          value={setting}
          onChange={(event) => choose(event.target.value)}
          className="max-w-full rounded-lg border border-edge bg-card px-2 py-1.5 font-normal"
        >
          {settings.map((setting) => (
            <option key={setting}>{setting}</option>
          ))}
        </select>
      </label>
      <Table
        label="Other devices' medians"
        headings={[
          tab.subject,
          ...(ownRows.length > 0 ? ["This device"] : []),
          ...classes.map((name) => CLASS_TITLES[name]),
        ]}
      >
        {circuits.map(([circuit, cell]) => {
          const groupOf = (deviceClass: string | undefined): ResultGroup | undefined =>
            shown.find((group) => circuitOf(group) === circuit && group.deviceClass === deviceClass);
          const own = ownRows.find((row) => circuitOf(row) === circuit);
          return (
            <tr key={circuit}>
              <th scope="row">
                {subjectOf(cell)}
                {hasVariants(cell) && <Beneath>build {cell.circuitSha256?.slice(0, 8) ?? "unknown"}</Beneath>}
              </th>
              {ownRows.length > 0 && (
                <td className="max-sm:whitespace-normal">
                  {own ? (
                    <Standing proveMs={median(own.proveMs)} peers={groupOf(result?.device.class)} />
                  ) : (
                    "–"
                  )}
                </td>
              )}
              {classes.map((deviceClass) => (
                <td key={deviceClass} className="min-w-24 max-sm:whitespace-normal">
                  <Median group={groupOf(deviceClass)} />
                </td>
              ))}
            </tr>
          );
        })}
      </Table>
      {shown.some(({ flagged }) => flagged > 0) && (
        <p className="text-muted text-sm">
          A flagged run, in a hidden tab or at a changing speed, is left out of the median.
        </p>
      )}
      {summary.omittedGroups > 0 && (
        <p className="text-muted text-sm">Results for rarer builds of a circuit are only in the downloads.</p>
      )}
    </div>
  );
}

function Median({ group }: { group: ResultGroup | undefined }): ReactNode {
  const { medianMs, count = 0, failures = 0, flagged = 0 } = group ?? {};
  const counts = [
    plural(count, "# result", "# results"),
    failures > 0 && `${formatCount(failures)} failed`,
    flagged > 0 && `${formatCount(flagged)} flagged`,
  ];
  return (
    <>
      {medianMs === undefined ? "–" : formatMs(medianMs)}
      <Beneath>{counts.filter(Boolean).join(", ")}</Beneath>
    </>
  );
}

function Standing({ proveMs, peers }: { proveMs: number; peers: ResultGroup | undefined }): ReactNode {
  const share = peers && shareSlower(peers, proveMs);
  return (
    <>
      <span className="font-semibold text-accent">{formatMs(proveMs)}</span>
      <Beneath>
        {peers && share !== undefined
          ? `faster than ${formatCount(Math.round(share * peers.count))} of ${plural(peers.count, `# ${peers.deviceClass}`, `# ${peers.deviceClass}s`)}`
          : "nothing to compare with"}
      </Beneath>
    </>
  );
}
