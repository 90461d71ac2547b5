import { axisX, axisY, barX, gridX, plot, ruleY, text, tickX } from "@observablehq/plot";
import { type ReactNode, useEffect, useRef } from "react";
import { formatMs, formatRatio } from "../figures.ts";

type Bar = { name: string; median: number; interval?: [number, number] };

const ROW_HEIGHT = 32;
const AXIS_HEIGHT = 26;

type Props = { title: string; names: string[]; bars: Bar[]; color: string };

/** Times from zero, each with its interval and its ratio to the shortest. */
export function BarChart({ title, names, bars, color }: Props): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = frame.current as HTMLDivElement;
    const observer = new ResizeObserver(() =>
      element.replaceChildren(draw({ names, bars, color }, element.clientWidth)),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [names, bars, color]);

  const spoken = bars.map(({ name, median }) => `${name} ${formatMs(median)}`).join(", ");
  return (
    <figure className="min-w-0">
      <figcaption className="mb-1 text-muted text-sm">{title}</figcaption>
      <div
        ref={frame}
        role="img"
        aria-label={spoken}
        className="overflow-hidden tabular-nums"
        style={{ height: heightOf(names) }}
      />
    </figure>
  );
}

function heightOf(names: string[]): number {
  return names.length * ROW_HEIGHT + AXIS_HEIGHT;
}

function draw({ names, bars, color }: Omit<Props, "title">, width: number): Element {
  const shortest = Math.min(...bars.map(({ median }) => median));
  const bounded = bars.flatMap(({ name, interval }) =>
    interval ? [{ name, low: interval[0], high: interval[1] }] : [],
  );
  const label = ({ median }: Bar): string =>
    bars.length > 1 && shortest > 0
      ? `${formatMs(median)} · ${formatRatio(median / shortest)}`
      : formatMs(median);
  const marginLeft = Math.min(12 + 7 * Math.max(...names.map(({ length }) => length)), width * 0.4);
  const ticks = width < 400 ? 2 : 3;
  const chart = plot({
    width,
    height: heightOf(names),
    marginTop: 0,
    marginBottom: AXIS_HEIGHT,
    marginLeft,
    marginRight: 110,
    style: { fontFamily: "inherit", fontSize: "12px" },
    y: { domain: names, padding: 0.3 },
    marks: [
      gridX({ ticks }),
      axisX({
        ticks,
        tickSize: 0,
        label: null,
        tickFormat: (ms: number) => (ms ? formatMs(ms) : "0"),
        fill: "var(--color-muted)",
      }),
      axisY({ tickSize: 0, label: null, lineWidth: marginLeft / 12 }),
      barX(bars, { y: "name", x: "median", fill: color, rx2: 3 }),
      ruleY(bounded, { y: "name", x1: "low", x2: "high", strokeWidth: 1.5 }),
      ...["low", "high"].map((x) => tickX(bounded, { y: "name", x, inset: 6, strokeWidth: 1.5 })),
      text(bars, {
        y: "name",
        x: ({ median, interval }: Bar) => interval?.[1] ?? median,
        text: label,
        textAnchor: "start",
        dx: 6,
      }),
    ],
  });
  // The content security policy forbids Plot's style sheet, and the frame speaks for the drawing.
  chart.querySelector("style")?.remove();
  chart.setAttribute("aria-hidden", "true");
  return chart;
}
