import type { ReactNode } from "react";
import { plural, t } from "../../protocol/text.ts";
import type { BatchView } from "../../sdk/pool-view.ts";

type Cell = Pick<BatchView["deposits"][number], "state" | "isDemo"> & { isChange?: boolean };

const LEFT_OUT = "border-2 border-danger";

const FILLS: Record<Cell["state"], string> = {
  queued: "bg-waiting",
  overdue: "bg-waiting",
  spendable: "bg-accent",
  refused: LEFT_OUT,
  expired: LEFT_OUT,
  reclaimed: LEFT_OUT,
};

function fillOf(cell: Cell | undefined): string {
  if (!cell) return "bg-line";
  return `${FILLS[cell.state]} ${cell.isDemo ? "hatched" : ""} ${cell.isChange ? "rounded-full!" : ""}`;
}

type Props = { batch: BatchView; own?: number; compact?: boolean };

/** A batch as its places. `own` is the position of the visitor's deposit. */
export function BatchCells({ batch: { number, size, deposits }, own, compact }: Props): ReactNode {
  const changes = deposits.filter(({ isChange }) => isChange).length;
  const description = [
    t`Batch ${number}: ${deposits.length} of ${size} places taken.`,
    changes > 0 && plural(changes, "# place holds change.", "# places hold change."),
    own !== undefined && t`Yours is number ${own + 1}.`,
  ];
  return (
    <div
      role="img"
      aria-label={description.filter(Boolean).join(" ")}
      className={`grid ${compact ? "auto-cols-fr grid-flow-col gap-0.5" : "grid-cols-16 gap-1 sm:gap-1.5"}`}
    >
      {Array.from({ length: size }, (_, position) => position).map((position) => (
        <span
          key={position}
          className={`rounded-[22%] transition-colors duration-500 ${compact ? "h-4" : "aspect-square"} ${fillOf(deposits[position])} ${position === own ? "outline-2 outline-ink outline-offset-1" : ""}`}
        />
      ))}
    </div>
  );
}

export function CellLegend({ demo, change }: { demo: boolean; change: boolean }): ReactNode {
  const accepted = { state: "spendable", isDemo: false } as const;
  const kinds: (Cell & { name: string })[] = [
    { ...accepted, name: t`Accepted` },
    { state: "queued", isDemo: false, name: t`Queued` },
    { state: "refused", isDemo: false, name: t`Refused or expired` },
    ...(change ? [{ ...accepted, isChange: true, name: t`Change` }] : []),
    ...(demo ? [{ ...accepted, isDemo: true, name: t`Demo data` }] : []),
  ];
  return (
    <ul className="flex flex-wrap gap-x-4 gap-y-1 text-muted text-xs">
      {kinds.map(({ name, ...cell }) => (
        <li key={name} className="flex items-center gap-1.5">
          <span className={`size-3 shrink-0 rounded-xs ${fillOf(cell)}`} />
          {name}
        </li>
      ))}
    </ul>
  );
}
