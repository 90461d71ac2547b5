import type { ReactNode } from "react";

export function Facts({ children }: { children: ReactNode }): ReactNode {
  return <dl className="flex flex-col gap-2.5 rounded-xl bg-well p-4 text-sm">{children}</dl>;
}

type FactProps = { label: string; total?: boolean; children: ReactNode };

export function Fact({ label, total, children }: FactProps): ReactNode {
  const emphasis = total ? "border-line border-t pt-2.5 font-semibold text-base" : "";
  return (
    <div className={`flex flex-wrap items-center justify-between gap-x-4 ${emphasis}`}>
      <dt className={total ? "" : "text-muted"}>{label}</dt>
      <dd className="wrap-anywhere ml-auto text-right tabular-nums">{children}</dd>
    </div>
  );
}
