import { type ReactNode, type RefObject, useEffect, useRef } from "react";

export function Card({ children }: { children: ReactNode }): ReactNode {
  return (
    <section className="flex min-w-0 flex-col gap-5 rounded-2xl border border-line bg-card p-5 shadow-xs sm:p-7 print:border-0 print:p-0 print:shadow-none">
      {children}
    </section>
  );
}

type ScreenProps = { title: string; lead?: ReactNode; children: ReactNode };

/** The button that led to a screen is gone, so its heading takes the focus that it left. `screen` names the screen. */
export function useFocusOnArrival(screen: string): RefObject<HTMLHeadingElement | null> {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus({ preventScroll: true });
  }, [screen]);
  return heading;
}

/** One step of a task. */
export function Screen({ title, lead, children }: ScreenProps): ReactNode {
  const heading = useFocusOnArrival(title);
  return (
    <div className="mx-auto w-full max-w-xl print:max-w-none">
      <Card>
        <header>
          <h1 ref={heading} tabIndex={-1} className="font-semibold text-2xl tracking-tight outline-none">
            {title}
          </h1>
          {lead && <p className="mt-1.5 text-muted">{lead}</p>}
        </header>
        {children}
      </Card>
    </div>
  );
}
