import { Component, type ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";

export function Breakdown({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Screen title={title} lead={children}>
      <p>{t`No money is affected. Your deposits are on the chain, and your phrase still finds them.`}</p>
      <Button onClick={() => location.reload()}>{t`Reload`}</Button>
    </Screen>
  );
}

/** Keeps a page that fails to load or to draw from taking the others, and a note in progress, with it. */
export class PageBoundary extends Component<{ children: ReactNode }, { broken: boolean }> {
  override state = { broken: false };

  static getDerivedStateFromError(): { broken: boolean } {
    return { broken: true };
  }

  override render(): ReactNode {
    if (!this.state.broken) return this.props.children;
    return (
      <Breakdown title={t`This page could not be shown`}>{t`Check your connection, then reload.`}</Breakdown>
    );
  }
}
