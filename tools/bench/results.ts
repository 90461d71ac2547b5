// `slotpool bench crowd`: the results service's speed when it holds very many submitted results.
import { createHash } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { circuitId } from "../../bench/cell.ts";
import { DEFAULT_RUNS, planOf } from "../../bench/plan.ts";
import { DEVICE_CLASSES, RESULT_FORMAT } from "../../bench/result.ts";
import { median } from "../../bench/statistics.ts";
import { type ResultsApi, resultsApi, type Submission } from "../../bench/submissions.ts";
import { openResultStore } from "../../services/results/result-store.ts";
import { startResults } from "../../services/results/results.ts";
import { withProgress } from "../progress.ts";
import { serveOnLoopback } from "../serve.ts";
import { formatTable } from "../table.ts";

const RESULTS = 100_000;
const BATCH = 500;
const ROUNDS = 15;

const CELLS = planOf("hashes").cells.map((cell) => {
  const hash = createHash("sha256")
    .update(`synthetic ${circuitId(cell)}`)
    .digest("hex");
  return { ...cell, circuitSha256: hash, wasmSha256: hash, keySha256: hash };
});

/** A submission of the standard run, with invented times. That run has few cells, so its groups are the largest. */
function syntheticResult(seed: number): Submission {
  const noise = createHash("shake256", { outputLength: 512 }).update(String(seed)).digest();
  let used = 0;
  const draw = (): number => noise.readUInt16LE(2 * used++) / 2 ** 16;
  const slowness = 1 + 9 * draw();
  const time = (typicalMs: number): number => Math.round(typicalMs * slowness * (9 + 2 * draw())) / 10;
  const times = (typicalMs: number): number[] => Array.from({ length: DEFAULT_RUNS }, () => time(typicalMs));
  return {
    format: RESULT_FORMAT,
    suite: "hashes",
    seed,
    device: {
      class: DEVICE_CLASSES[seed % DEVICE_CLASSES.length] ?? "computer",
      browser: "other",
      threads: 2,
    },
    flags: { hidden: draw() < 0.05, drifted: false },
    rows: CELLS.map((cell) => ({
      ...cell,
      failed: draw() < 0.01,
      coldMs: time(300),
      witnessMs: times(20),
      proveMs: times(200),
      verifyMs: times(10),
    })),
  };
}

async function fill(folder: string): Promise<void> {
  const store = await openResultStore({ folder });
  for (let first = 0; first < RESULTS; first += BATCH) {
    await store.add(Array.from({ length: BATCH }, (_, at) => syntheticResult(first + at)));
  }
  await store.close();
}

/** Times summaries from the request to its parsed answer, between submissions and deletions. */
async function timeSummaries(api: ResultsApi): Promise<Record<string, number[]>> {
  async function time(expected: number): Promise<number> {
    const start = performance.now();
    const { results } = await api.summary();
    if (results !== expected) throw new Error(`The summary counts ${results} results, and not ${expected}.`);
    return Math.round((performance.now() - start) * 10) / 10;
  }

  const first = [await time(RESULTS)];
  const later: number[] = [];
  const afterSubmission: number[] = [];
  const afterDeletion: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    later.push(await time(RESULTS));
    const deletionKey = await api.submit(syntheticResult(RESULTS + round));
    afterSubmission.push(await time(RESULTS + 1));
    await api.remove(deletionKey);
    afterDeletion.push(await time(RESULTS));
  }
  return { first, later, afterSubmission, afterDeletion };
}

/** Times the request for the summary of submitted results, on a temporary database of synthetic results. */
export async function benchResults(): Promise<{ document: object; text: string }> {
  const folder = await mkdtemp(join(tmpdir(), "slotpool-synthetic-results-"));
  try {
    const stored = `${RESULTS.toLocaleString("en")} synthetic results`;
    await withProgress(`Storing ${stored}`, () => fill(folder));
    const start = performance.now();
    const log = pino({ level: "warn", base: null }, process.stderr);
    const service = await withProgress("Starting the results service", () =>
      startResults({ storage: { folder }, log }),
    );
    const startMs = Math.round(performance.now() - start);
    const server = await serveOnLoopback(service.api);
    const api = resultsApi(server.url);
    const summaryMs = await timeSummaries(api).finally(() => server.close().finally(service.stop));

    const table = formatTable(Object.entries(summaryMs), [
      ["Request", ([when]) => when.replace(/[A-Z]/, (letter) => ` ${letter.toLowerCase()}`)],
      ["Samples", ([, samples]) => samples.length],
      ["Median ms", ([, samples]) => median(samples)],
      ["Slowest ms", ([, samples]) => Math.max(...samples)],
    ]);
    return {
      document: { suite: "crowd", synthetic: true, results: RESULTS, startMs, summaryMs },
      text: `The summary of ${stored}, over HTTP:\n\n${table}\n\nThe service started in ${startMs} ms.`,
    };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
