// The folder that `deploy` writes: site/, to be served as it is, slot-keys/ for the sequencers and nodes, and explorer/.
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { glob } from "tinyglobby";
import { buildRequestsOf } from "../../bench/catalog.ts";
import { SUITES } from "../../bench/cell.ts";
import { planOf } from "../../bench/plan.ts";
import { digest } from "../../protocol/circuits.ts";
import { type Deployment, relayersOf } from "../../protocol/deployment.ts";
import { createBuilder } from "../bench/builder.ts";
import { publishStore } from "../bench/store.ts";
import { build } from "../build/build.ts";
import { caddyHeaders, contentPolicy, HEADERS_FILE, headersFile } from "../build/content-policy.ts";
import { SITE } from "../build/site.ts";
import type { KeysFolders } from "../keys-folder.ts";
import { withProgress } from "../progress.ts";
import { readDeployment, saveDeployment } from "./deployment-file.ts";

type DeploymentPaths = Record<"site" | "deployment" | "explorer" | "caddyHeaders", string> & {
  keys: KeysFolders;
};

export function pathsIn(folder: string): DeploymentPaths {
  const site = join(folder, "site");
  return {
    site,
    deployment: join(site, "deployment.json"),
    explorer: join(folder, "explorer"),
    caddyHeaders: join(folder, "headers.caddy"),
    keys: { served: join(site, "circuits"), operators: join(folder, "slot-keys") },
  };
}

/** The entry of deployment.json that lists these URLs as mirrors of the folder's key files. */
export async function mirrorsFor(folder: string, urls: string[] | undefined): Promise<Deployment["mirrors"]> {
  const manifest = join(pathsIn(folder).keys.served, "manifest.json");
  return urls && { urls, manifestSha256: await digest(await readFile(manifest)) };
}

export type AboutOptions = { operatorName?: string; operatorUrl?: string; sourceUrl?: string };

/** The entries of deployment.json that say who runs a site and where its source is, as far as the options give them. */
export function aboutSite(options: AboutOptions): Pick<Deployment, "operator" | "sourceUrl"> {
  const { operatorName, operatorUrl: url, sourceUrl } = options;
  const name = operatorName?.trim();
  if ((operatorName !== undefined || url) && !(name && url))
    throw new Error("An operator needs both --operator-name and --operator-url.");
  return { ...(name && url && { operator: { name, url } }), ...(sourceUrl && { sourceUrl }) };
}

/**
 * Writes this version's app into a deployment's folder, with a policy that allows the deployment's endpoints.
 * It leaves the pools and the keys alone: with other keys, no note of these pools could be withdrawn.
 * `mirror` replaces the list of mirrors, and `benchmark` builds the circuits of that page's standard runs.
 */
export async function writeSite(
  folder: string,
  { mirror, benchmark, ...options }: AboutOptions & { mirror?: string[]; benchmark: boolean },
): Promise<void> {
  const paths = pathsIn(folder);
  const { site } = paths;
  const old = await readDeployment(paths.deployment);
  const changes = { ...aboutSite(options), ...(mirror && { mirrors: await mirrorsFor(folder, mirror) }) };
  const deployment = { ...old, ...changes };
  if (Object.keys(changes).length > 0) await saveDeployment(paths.deployment, deployment);
  const { rpcUrl, otherRpcUrls = [], resultsUrl, mirrors, accounts = [] } = deployment;
  const endpoints = [
    ...[rpcUrl, ...otherRpcUrls, ...relayersOf(deployment)],
    ...accounts.flatMap(({ nodes }) => nodes.map(({ url }) => url)),
    ...(resultsUrl ? [resultsUrl] : []),
    ...(mirrors?.urls ?? []),
  ];

  // The folder has its own keys, so the development key of accounts is not worth the wait.
  await build({ accounts: false });
  const builder = createBuilder(withProgress);
  if (benchmark) await builder.build(SUITES.flatMap((suite) => buildRequestsOf(planOf(suite))));
  await rm(join(site, "assets"), { recursive: true, force: true });
  await cp(SITE, site, {
    recursive: true,
    filter: (source) => relative(SITE, source).split(sep)[0] !== "circuits",
  });
  await publishStore(site);
  await writeFile(join(site, HEADERS_FILE), headersFile(endpoints));
  await writeFile(paths.caddyHeaders, caddyHeaders(endpoints));
  for (const page of await glob("*.html", { cwd: site, absolute: true })) {
    const html = await readFile(page, "utf8");
    await writeFile(
      page,
      html.replace(/(?<="Content-Security-Policy" content=")[^"]*/, () => contentPolicy(endpoints)),
    );
  }
  // The pools work without the benchmark, so this fails nothing.
  for (const [id, failure] of Object.entries(builder.status().failures))
    console.error(`The benchmark's page lacks ${id}. \`slotpool site\` tries it again. ${failure}`);
}
