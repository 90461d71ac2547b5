// Chooses what to show of an account. A form stays until something has left the device.
import type { ReactNode } from "react";
import { useConnection } from "wagmi";
import { WithPhrase } from "../phrase/with-phrase.tsx";
import { isRunning } from "../runtime/owner.ts";
import { type ScreenProps, useAccountRuns, useDraft } from "./account.ts";
import { OpenForm, TopUpForm, WithdrawForm } from "./forms.tsx";
import { ExportKey } from "./key.tsx";
import { Overview } from "./overview.tsx";
import { Progress } from "./progress.tsx";
import { SendForm } from "./send-form.tsx";

export function CurrentScreen(props: ScreenProps): ReactNode {
  const { view } = props;
  const { screen, operation: id = "" } = useDraft(view).draft;
  const run = useAccountRuns()[0][id];
  const operation = view.operations.find((each) => each.operation === id);
  const isReadOnly = useConnection().address?.toLowerCase() !== view.address;

  if (isReadOnly) return <Overview {...props} isReadOnly />;
  const order = operation ?? (run && (isRunning(run) || !run.error) ? run.plan : undefined);
  if (order) return <Progress {...props} order={order} operation={operation} run={run} />;
  if (view.state === "none" && (screen === "open" || view.history.length === 0))
    return <WithPhrase first="choose">{() => <OpenForm {...props} />}</WithPhrase>;
  switch (screen) {
    case "deposit":
      return <TopUpForm {...props} />;
    case "send":
      return <SendForm {...props} />;
    case "withdraw":
      return <WithdrawForm {...props} />;
    case "export":
      return <ExportKey {...props} />;
    default:
      return <Overview {...props} />;
  }
}
