import * as z from "zod/mini";
import { type Catalog, catalogSchema } from "../../bench/catalog.ts";
import { address } from "../../protocol/json.ts";
import { fetchOptionalDocument } from "./files.ts";

export const BENCH_FOLDER = "circuits/bench/";

const siteSchema = z.object({
  pools: z.optional(z.array(z.object({ address }))),
  amountPools: z.optional(z.array(z.object({ address }))),
  accounts: z.optional(z.array(z.object({ address }))),
  accountsProgress: z.optional(z.string()),
  resultsUrl: z.optional(z.url()),
  builderUrl: z.optional(z.url()),
});

/** The parts of `deployment.json` that the benchmark uses. It also runs without that file. */
export type Site = z.output<typeof siteSchema>;

export async function loadSite(): Promise<Site> {
  return (await fetchOptionalDocument("deployment.json", siteSchema)) ?? {};
}

export async function loadCatalog(): Promise<Catalog> {
  const catalog = await fetchOptionalDocument(`${BENCH_FOLDER}catalog.json`, catalogSchema);
  return catalog ?? { compiler: "unknown", entries: {} };
}
