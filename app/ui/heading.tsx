import type { ReactNode } from "react";

export function Heading({ title, aside }: { title: string; aside?: ReactNode }): ReactNode {
  return (
    <div className="flex flex-wrap items-baseline justify-between gap-x-3">
      <h2 className="font-semibold">{title}</h2>
      {aside && <p className="text-muted text-sm">{aside}</p>}
    </div>
  );
}
