import type { ReactNode } from "react";

export default function HistoryPage(): ReactNode {
  return null;
}
