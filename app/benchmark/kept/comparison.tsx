import { type ReactNode, useState } from "react";
import { cellId } from "../../../bench/cell.ts";
import type { Row } from "../../../bench/result.ts";
import { isClearlyBelow, type Summary, summarise } from "../../../bench/statistics.ts";
import { hasFailed } from "../../../bench/submissions.ts";
import { settingOf, subjectOf } from "../../../bench/titles.ts";
import { plural } from "../../../protocol/text.ts";
import { Card } from "../../ui/card.tsx";
import { Heading } from "../../ui/heading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatFigure, formatMs, formatSpread } from "../figures.ts";
import { Options } from "../options.tsx";
import { type Measure, measuresOf } from "../results/measures.ts";
import { Beneath, Table } from "../table.tsx";
import { tabOf } from "../tabs.ts";
import type { KeptRun } from "./kept-runs.ts";
import { describeDevice, marksOf, titleOf } from "./run-titles.ts";

type Figure = Summary & Pick<Row, "circuitSha256">;

/** A cell, with its figure in each run that has one. */
type Line = { cell: Row; figures: (Figure | undefined)[] };

const letterOf = (at: number): string => (at < 26 ? String.fromCharCode(65 + at) : String(at + 1));
const present = ({ figures }: Line): Figure[] => figures.filter((figure) => figure !== undefined);
const isMatched = (line: Line): boolean => present(line).length > 1;
const hasOneCircuit = (line: Line): boolean =>
  new Set(present(line).map(({ circuitSha256 }) => circuitSha256)).size === 1;

/** A failed row has no figure: its proofs may have been wrong. */
function linesOf(runs: KeptRun[], { samples }: Measure): Line[] {
  const lines = new Map<string, Line>();
  for (const [at, { result }] of runs.entries()) {
    for (const row of result.rows) {
      const line = lines.get(cellId(row)) ?? { cell: row, figures: runs.map(() => undefined) };
      const summary = hasFailed(row) ? undefined : summarise(samples(row));
      line.figures[at] = summary && { ...summary, circuitSha256: row.circuitSha256 };
      lines.set(cellId(row), line);
    }
  }
  return [...lines.values()];
}

function verdictOf(figure: Figure, base: Figure, baseLetter: string): string[] {
  const ratio = base.median > 0 ? [`${formatFigure(figure.median / base.median)}× ${baseLetter}'s time`] : [];
  if (figure.circuitSha256 !== base.circuitSha256) return [...ratio, "different circuit"];
  if (!figure.interval || !base.interval) return [...ratio, "too few runs to tell"];
  if (isClearlyBelow(figure, base)) return [...ratio, "faster"];
  return [...ratio, isClearlyBelow(base, figure) ? "slower" : "no clear difference"];
}

/** Two or more runs side by side, in the cells that at least two of them measured. */
export function Comparison({ runs }: { runs: [KeptRun, ...KeptRun[]] }): ReactNode {
  const [chosen, choose] = useState<string>();
  const { suite } = runs[0].result;
  const measures = measuresOf(suite).filter((measure) => linesOf(runs, measure).some(isMatched));
  const measure = measures.find(({ title }) => title === chosen) ?? measures[0];
  const lines = measure ? linesOf(runs, measure) : [];
  const matched = lines.filter(isMatched);
  const unlike = matched.filter((line) => !hasOneCircuit(line));

  return (
    <Card>
      <Heading title="Comparison" aside="Medians of the warm runs, with 95% intervals" />
      <ul aria-label="Compared runs" className="grid gap-x-8 gap-y-2 text-sm sm:grid-cols-2">
        {runs.map((run, at) => (
          <li key={run.id} className="flex gap-3">
            <span className="font-semibold text-accent">{letterOf(at)}</span>
            <span className="wrap-anywhere min-w-0 font-medium">
              <bdi>{titleOf(run)}</bdi>
              <Beneath>
                {[describeDevice(run.result.device), ...marksOf(run)].join(" · ")}
                {measure && !matched.some(({ figures }) => figures[at]) && " · none of its rows match"}
              </Beneath>
            </span>
          </li>
        ))}
      </ul>
      {!measure && (
        <Notice tone="info" title="No rows match">
          No two of these runs measured the same circuit under the same settings, so there is nothing to
          compare.
        </Notice>
      )}
      {unlike.length > 0 && (
        <Notice tone="warning" title="The circuits differ">
          In {plural(unlike.length, "# row", "# rows")}, the circuits' hashes are not the same. A ratio there
          compares different circuits, and not only devices.
        </Notice>
      )}
      {measures.length > 1 && (
        <Options
          legend="Stage"
          type="radio"
          options={measures.map(({ title }) => ({ value: title, title }))}
          chosen={[measure?.title]}
          onChange={([title]) => choose(title)}
        />
      )}
      {[...new Set(matched.map(({ cell }) => settingOf(cell)))].map((setting) => (
        <div key={setting} className="flex flex-col gap-3">
          <h3 className="font-medium">{setting}</h3>
          <Table
            label={`Comparison: ${setting}`}
            headings={[tabOf(suite).subject, ...runs.map((_, at) => letterOf(at))]}
          >
            {matched
              .filter(({ cell }) => settingOf(cell) === setting)
              .map((line) => (
                <ComparedRow key={cellId(line.cell)} line={line} />
              ))}
          </Table>
        </div>
      ))}
      {lines.length > matched.length && (
        <p className="text-muted text-sm">
          Left out: {plural(lines.length - matched.length, "# row", "# rows")} that fewer than two of these
          runs measured without a failure.
        </p>
      )}
    </Card>
  );
}

/** Each figure is set against the row's first. */
function ComparedRow({ line }: { line: Line }): ReactNode {
  const base = present(line)[0] as Figure;
  const baseLetter = letterOf(line.figures.indexOf(base));
  return (
    <tr>
      <th scope="row">{subjectOf(line.cell)}</th>
      {line.figures.map((figure, at) => (
        <td key={letterOf(at)}>
          {figure ? formatMs(figure.median) : "–"}
          {figure && <Beneath>{formatSpread(figure)}</Beneath>}
          {figure && !hasOneCircuit(line) && (
            <Beneath>build {figure.circuitSha256?.slice(0, 8) ?? "unknown"}</Beneath>
          )}
          {figure &&
            figure !== base &&
            verdictOf(figure, base, baseLetter).map((words) => (
              <span key={words} className="block whitespace-normal font-medium text-xs">
                {words}
              </span>
            ))}
        </td>
      ))}
    </tr>
  );
}
