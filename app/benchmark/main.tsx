import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import type { Plan } from "../../bench/plan.ts";
import type { Result } from "../../bench/result.ts";
import { Breakdown } from "../shell/breakdown.tsx";
import { BenchmarkPage } from "./benchmark-page.tsx";
import { createKeptRuns } from "./kept/kept-runs.ts";
import { createRunner } from "./runner.ts";
import { loadSite } from "./site.ts";

declare global {
  interface Window {
    /** What `slotpool bench --browser` calls. */
    slotpoolBench(plan: Plan): Promise<Result>;
  }
}

const loading = loadSite();
const kept = createKeptRuns();
const runner = createRunner(loading, kept);
window.slotpoolBench = runner.run;

// Queries never repeat by themselves, which could disturb a measurement. They run offline too, for a local stack.
const once = {
  networkMode: "always",
  retry: false,
  refetchOnWindowFocus: false,
  refetchOnReconnect: false,
} as const;
const queries = new QueryClient({ defaultOptions: { queries: once, mutations: once } });
const root = createRoot(document.getElementById("root") as HTMLElement);

loading.then(
  (site) =>
    root.render(
      <StrictMode>
        <QueryClientProvider client={queries}>
          <BenchmarkPage site={site} runner={runner} kept={kept} />
        </QueryClientProvider>
      </StrictMode>,
    ),
  (error: Error) =>
    root.render(
      <main className="px-4 py-16">
        <Breakdown title="The benchmark could not start">{error.message}</Breakdown>
      </main>,
    ),
);
