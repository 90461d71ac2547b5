import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { useInView } from "./in-view.ts";

const TONES = {
  info: { Icon: Info, role: "status", colors: "bg-well text-ink" },
  success: { Icon: CircleCheck, role: "status", colors: "bg-accent-soft text-accent" },
  warning: { Icon: TriangleAlert, role: "status", colors: "bg-warning-soft text-warning" },
  danger: { Icon: CircleAlert, role: "alert", colors: "bg-danger-soft text-danger" },
};

type Props = { tone: keyof typeof TONES; title: string; action?: ReactNode; children: ReactNode };

export function Notice({ tone, title, action, children }: Props): ReactNode {
  const { Icon, role, colors } = TONES[tone];
  const notice = useInView<HTMLDivElement>(title, tone === "warning" || tone === "danger");
  return (
    <div ref={notice} role={role} className={`flex scroll-my-4 gap-3 rounded-xl p-4 text-sm ${colors}`}>
      <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />
      <div className="wrap-anywhere flex min-w-0 flex-col items-start gap-1 *:text-left">
        <p className="font-semibold">{title}</p>
        <p className="text-ink">{children}</p>
        {action}
      </div>
    </div>
  );
}

/** Says what a view of the notes lacks, if anything. */
export function LeftOut({ problems }: { problems: readonly string[] }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <Notice tone="warning" title={t`Something is left out`}>
      {problems.join(" ")}
    </Notice>
  );
}

/** Warns of a payment that has ended with no record of what left the device. */
export function MayBeSent({ message }: { message: string }): ReactNode {
  return (
    <Notice tone="warning" title={t`May be under way`}>
      {message}
    </Notice>
  );
}

/** Says why a question about the chain has failed. The page asks it again by itself. */
export function LookUpFailed({ title, error }: { title: string; error: { message: string } }): ReactNode {
  return (
    <Notice tone="danger" title={title}>
      {error.message} {t`No money is affected, and this page keeps trying.`}
    </Notice>
  );
}
