import type { ReactNode } from "react";
import { Link } from "wouter";
import { t } from "../../protocol/text.ts";
import { HISTORY_PATH } from "../shell/pages.ts";

export function HistoryLink(): ReactNode {
  return (
    <Link
      href={HISTORY_PATH}
      className="min-h-6 self-center rounded text-center font-medium text-accent text-sm underline-offset-4 hover:underline"
    >{t`See all payments in History`}</Link>
  );
}
