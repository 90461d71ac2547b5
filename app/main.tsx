import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { t } from "../protocol/text.ts";
import { ENGLISH, firstLanguage, loadLanguage } from "./language/language.ts";
import { fetchDeployment } from "./runtime/deployment.ts";
import { checkDevice } from "./runtime/device.ts";
import { startRuntime } from "./runtime/runtime.ts";
import { App } from "./shell/app.tsx";
import { Breakdown } from "./shell/breakdown.tsx";

const root = createRoot(document.getElementById("root") as HTMLElement);

async function start(): Promise<void> {
  const translation = await loadLanguage(firstLanguage()).catch(() => ENGLISH);
  await checkDevice();
  const deployment = await fetchDeployment();
  root.render(
    <StrictMode>
      <App runtime={startRuntime(deployment, translation)} />
    </StrictMode>,
  );
}

start().catch((error: Error) =>
  root.render(
    <main className="px-4 py-16">
      <Breakdown title={t`Slotpool could not start`}>{error.message}</Breakdown>
    </main>,
  ),
);
