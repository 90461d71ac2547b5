import type { ReactNode } from "react";
import { useFocusOnArrival } from "./in-view.ts";

export function Card({ children }: { children: ReactNode }): ReactNode {
  return (
    <section className="flex min-w-0 flex-col gap-5 rounded-2xl border border-line bg-card p-5 shadow-xs sm:p-7 print:border-0 print:p-0 print:shadow-none">
      {children}
    </section>
  );
}

/** A page's heading. Each new one comes into view. */
export function Title({ children }: { children: string }): ReactNode {
  const heading = useFocusOnArrival(children);
  return (
    <h1 ref={heading} tabIndex={-1} className="font-semibold text-2xl tracking-tight outline-none">
      {children}
    </h1>
  );
}

type ScreenProps = { title: string; lead?: ReactNode; children: ReactNode };

/** One step of a task. */
export function Screen({ title, lead, children }: ScreenProps): ReactNode {
  return (
    <div className="mx-auto w-full max-w-xl print:max-w-none">
      <Card>
        <header>
          <Title>{title}</Title>
          {lead && <p className="mt-1.5 text-muted">{lead}</p>}
        </header>
        {children}
      </Card>
    </div>
  );
}
