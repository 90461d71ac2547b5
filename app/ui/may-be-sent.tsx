import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { Notice } from "./notice.tsx";

/** For a payment that has ended with no record of what left the device. */
export function MayBeSent({ message }: { message: string }): ReactNode {
  return (
    <Notice tone="warning" title={t`May be under way`}>
      {message}
    </Notice>
  );
}
