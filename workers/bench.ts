import "./buffer.ts";
import { expose, proxy, wrap } from "comlink";
import type { Catalog } from "../bench/catalog.ts";
import type { Plan } from "../bench/plan.ts";
import type { Platform, ProductProver } from "../bench/platform.ts";
import type { Device, Result } from "../bench/result.ts";
import { type RunProgress, runPlan } from "../bench/run.ts";
import { fetchFile } from "../sdk/files.ts";
import type { ProverWorker } from "./prover.ts";

type Job = { plan: Plan; catalog: Catalog; device: Omit<Device, "threads">; spareBytes: number };

/** The page fetches the files, since their paths are relative to it. */
export type Host = Pick<Platform, "read" | "poolCircuit"> & { report(progress: RunProgress): void };

/** Starts the app's own prover. An error that it does not catch rises through this worker to the page, which ends the run. */
function startProver(): ProductProver {
  const worker = new Worker(new URL("./prover.ts", import.meta.url), { type: "module" });
  const prover = wrap<ProverWorker>(worker);
  return {
    prove: (circuit, statement, onStage, engine) =>
      prover.prove(circuit, statement, onStage && proxy(onStage), engine),
    stop: () => worker.terminate(),
  };
}

function run({ plan, catalog, device, spareBytes }: Job, host: Host): Promise<Result> {
  const platform: Platform = {
    catalog,
    spareBytes,
    startProver,
    read: (path) => host.read(path),
    readModule: (name) => fetchFile(fetch, new URL(`../bench/wasm/${name}.wasm`, import.meta.url), "default"),
    poolCircuit: (name) => host.poolCircuit(name),
    now: () => performance.now(),
  };
  return runPlan(plan, platform, device, (progress) => host.report(progress));
}

const bench = { run };

export type BenchWorker = typeof bench;

expose(bench);
