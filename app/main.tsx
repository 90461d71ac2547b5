import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { deploymentSchema } from "../protocol/deployment.ts";
import { fetchDocument } from "../sdk/files.ts";
import { checkDevice } from "./runtime/device.ts";
import { startRuntime } from "./runtime/runtime.ts";
import { App } from "./shell/app.tsx";
import { Breakdown } from "./shell/breakdown.tsx";

const root = createRoot(document.getElementById("root") as HTMLElement);

checkDevice()
  .then(() => fetchDocument(fetch, new URL("deployment.json", location.href), deploymentSchema))
  .then((deployment) =>
    root.render(
      <StrictMode>
        <App runtime={startRuntime(deployment)} />
      </StrictMode>,
    ),
  )
  .catch((error: Error) =>
    root.render(
      <main className="px-4 py-16">
        <Breakdown title="Slotpool could not start">{error.message}</Breakdown>
      </main>,
    ),
  );
