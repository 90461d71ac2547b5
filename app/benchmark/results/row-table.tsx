import type { ReactNode } from "react";
import { isOf } from "../../../bench/cell.ts";
import { wholePathOf } from "../../../bench/export.ts";
import { paperFigures } from "../../../bench/paper.ts";
import type { Row } from "../../../bench/result.ts";
import { summarise } from "../../../bench/statistics.ts";
import { scaleOf, subjectOf } from "../../../bench/titles.ts";
import { formatCount } from "../../ui/format.ts";
import { formatBytes, formatMs, formatSpread } from "../figures.ts";
import { Beneath, Table } from "../table.tsx";

/** Gives a row's figure and the remark beneath it, or `undefined` if the row has no such figure. */
type Column = (row: Row) => [figure: string, remark?: string] | undefined;

const figure = (
  value: number | undefined,
  format: (value: number) => string,
  inPaper?: number,
): ReturnType<Column> =>
  value === undefined ? undefined : [format(value), inPaper ? `paper ${format(inPaper)}` : undefined];

const trait = (has: boolean | undefined): ReturnType<Column> =>
  has === undefined ? has : [has ? "Yes" : "No"];

function timed(samples: number[]): ReturnType<Column> {
  const summary = summarise(samples);
  return summary && [formatMs(summary.median), formatSpread(summary)];
}

const COLUMNS: Record<string, Column> = {
  Prove: (row) => (isOf("engines", row) ? undefined : timed(row.proveMs)),
  Time: (row) => (isOf("engines", row) ? timed(row.proveMs) : undefined),
  Paper: (row) => figure(row.proveMs.length > 0 ? paperFigures(row).proveMs : undefined, formatMs),
  "Whole path": (row) => {
    const whole = wholePathOf(row);
    if (!whole) return undefined;
    const { median, interval, basis } = whole;
    return [formatMs(median), interval ? `${formatSpread(whole)}, ${basis}` : basis];
  },
  Verify: (row) => timed(row.verifyMs),
  Proof: (row) => figure(row.proofBytes, formatBytes),
  Gas: (row) => figure(row.gas, formatCount),
  Security: (row) => figure(row.securityBits, (bits) => `${bits} bits`),
  "Trusted set-up": (row) => trait(row.trustedSetup),
  "Zero-knowledge": (row) => trait(row.zeroKnowledge),
  "Post-quantum": (row) => trait(row.postQuantum),
  "Path's hashes": (row) => figure(row.hashConstraints, formatCount, paperFigures(row).hashConstraints),
  "Path's constraints": (row) =>
    row.pathConstraints
      ? [formatCount(row.pathConstraints), scaleOf(row) > 1 ? "computed" : undefined]
      : undefined,
  Cold: (row) => figure(row.coldMs, formatMs),
  "Set-up": (row) => figure(row.setupMs, formatMs, paperFigures(row).setupMs),
  Witness: (row) => timed(row.witnessMs),
  Constraints: (row) => figure(row.constraints, formatCount, paperFigures(row).constraints),
  Gates: (row) => figure(row.gates, formatCount, paperFigures(row).gates),
  Power: (row) => figure(row.power, String),
  Key: (row) => figure(row.keyBytes, formatBytes),
  "Memory to prove": (row) => figure(row.peakBytes?.prove, formatBytes),
  Download: (row) => figure(row.downloadMs, formatMs),
};

export function RowTable({
  label,
  subject,
  rows,
}: {
  label: string;
  subject: string;
  rows: Row[];
}): ReactNode {
  const columns = Object.entries(COLUMNS).filter(([, column]) => rows.some(column));
  return (
    <>
      <Table label={label} headings={[subject, ...columns.map(([heading]) => heading)]}>
        {rows.map((row) => (
          <tr key={subjectOf(row)}>
            <th scope="row">
              {subjectOf(row)}
              <Beneath>
                {row.failure ? (
                  <span className="text-danger">failed</span>
                ) : row.verified ? (
                  "verified"
                ) : (
                  "no proof"
                )}
              </Beneath>
            </th>
            {columns.map(([heading, column]) => {
              const [text, remark] = column(row) ?? ["–"];
              return (
                <td key={heading}>
                  {text}
                  {remark && <Beneath>{remark}</Beneath>}
                </td>
              );
            })}
          </tr>
        ))}
      </Table>
      {rows.map(
        (row) =>
          row.failure && (
            <p key={subjectOf(row)} className="wrap-anywhere text-danger text-sm">
              {subjectOf(row)}: {row.failure}
            </p>
          ),
      )}
    </>
  );
}
