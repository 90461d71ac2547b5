import type { ReactNode } from "react";

/** What a user should know before they go on. Each key of `points` is a point in brief, and its value explains it. */
export function Cautions({ title, points }: { title: string; points: Record<string, string> }): ReactNode {
  return (
    <section className="flex flex-col gap-2 rounded-xl border border-line p-4 text-sm">
      <h2 className="font-semibold">{title}</h2>
      <ul className="flex list-disc flex-col gap-2 pl-4 text-muted">
        {Object.entries(points).map(([point, explanation]) => (
          <li key={point}>
            <strong className="font-medium text-ink">{point}</strong> {explanation}
          </li>
        ))}
      </ul>
    </section>
  );
}
