import { ArrowLeftRight } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";

type Props = { label: string; headings: string[]; children: ReactNode };

const CELLS =
  "[&_tbody_tr>*]:border-line [&_tbody_tr>*]:border-t [&_tr>*]:py-2 [&_tr>*]:pl-3 [&_tr>*]:align-top sm:[&_tr>*]:pl-4 [&_th]:font-medium";

/** The names stay while the figures scroll under them, and wrap on a phone to leave those room. */
const NAMES =
  "[&_th:first-child]:sticky [&_th:first-child]:left-0 [&_th:first-child]:bg-card [&_th:first-child]:pr-2 [&_th:first-child]:pl-0! [&_th:first-child]:text-left max-sm:[&_th:first-child]:whitespace-normal";

/** Figures in columns, under a first column of names. Where they do not fit, it scrolls by itself and says so. */
export function Table({ label, headings, children }: Props): ReactNode {
  const frame = useRef<HTMLElement>(null);
  const [isCut, setCut] = useState(false);
  useEffect(() => {
    const element = frame.current as HTMLElement;
    const observer = new ResizeObserver(() => setCut(element.scrollWidth > element.clientWidth));
    for (const box of [element, ...element.children]) observer.observe(box);
    return () => observer.disconnect();
  }, []);

  return (
    <div className="min-w-0">
      {isCut && (
        <p className="flex items-center justify-end gap-1.5 font-medium text-accent text-xs">
          <ArrowLeftRight aria-hidden className="size-3.5 shrink-0" />
          Scroll sideways for more columns
        </p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus */}
      <section ref={frame} aria-label={label} tabIndex={0} className="overflow-x-auto">
        <table
          className={`w-full border-separate border-spacing-0 whitespace-nowrap text-right text-sm tabular-nums ${CELLS} ${NAMES} ${isCut ? "[&_th:first-child]:border-line [&_th:first-child]:border-r" : ""}`}
        >
          <thead className="text-muted">
            <tr>
              {headings.map((heading) => (
                <th key={heading} scope="col">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{children}</tbody>
        </table>
      </section>
    </div>
  );
}

/** A second, quieter line of a cell. */
export function Beneath({ children }: { children: ReactNode }): ReactNode {
  return <span className="block font-normal text-muted text-xs">{children}</span>;
}
