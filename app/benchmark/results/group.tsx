import type { ReactNode } from "react";
import { paperFigures } from "../../../bench/paper.ts";
import type { Row } from "../../../bench/result.ts";
import { summarise } from "../../../bench/statistics.ts";
import { scaleOf, subjectOf, wholeSubjectOf } from "../../../bench/titles.ts";
import { BarChart } from "./bar-chart.tsx";
import type { Measure } from "./measures.ts";
import { RowTable } from "./row-table.tsx";

type Props = {
  setting: string;
  subject: string;
  rows: Row[];
  measure: Measure | undefined;
  isImported: boolean;
};

export function Group({ setting, subject, rows, measure, isImported }: Props): ReactNode {
  return (
    <div className="flex flex-col gap-3">
      <h3 className="font-medium">{setting}</h3>
      {measure && <Charts rows={rows} measure={measure} isImported={isImported} />}
      <RowTable label={setting} subject={subject} rows={rows} />
    </div>
  );
}

function Charts({
  rows,
  measure: { title, samples, inPaper },
  isImported,
}: {
  rows: Row[];
  measure: Measure;
  isImported: boolean;
}): ReactNode {
  const measured = rows.flatMap((row) => {
    // A longer path takes no longer to verify.
    const scale = title === "Verify" ? 1 : scaleOf(row);
    const summary = summarise(samples(row).map((ms) => ms * scale));
    return summary
      ? [
          {
            ...summary,
            name: scale > 1 ? wholeSubjectOf(row) : subjectOf(row),
            paper: inPaper && paperFigures(row)[inPaper],
          },
        ]
      : [];
  });
  if (measured.length === 0) return null;
  const names = measured.map(({ name }) => name);
  const paper = measured.flatMap(({ name, paper }) => (paper ? [{ name, median: paper }] : []));
  return (
    <div className={`grid gap-x-8 gap-y-3 ${paper.length > 0 ? "md:grid-cols-2" : ""}`}>
      <BarChart
        title={`${title}, ${isImported ? "in the imported run" : "on this device"}`}
        names={names}
        bars={measured}
        color="color-mix(in srgb, var(--color-accent) 60%, var(--color-card))"
      />
      {paper.length > 0 && (
        <BarChart
          title={`${title}, in the paper`}
          names={names}
          bars={paper}
          color="color-mix(in srgb, var(--color-edge) 50%, var(--color-card))"
        />
      )}
    </div>
  );
}
