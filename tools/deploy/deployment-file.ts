// Reading and writing deployment.json, for tools that start no client.
import { readFile } from "node:fs/promises";
import * as z from "zod/mini";
import { type Deployment, deploymentSchema } from "../../protocol/deployment.ts";
import { parseDocument } from "../../protocol/json.ts";
import { fetchDocument } from "../../sdk/files.ts";
import { isUrl } from "../../sdk/http.ts";
import { replaceFile } from "../../sdk/replace-file.node.ts";

export type DeploymentDocument = z.input<typeof deploymentSchema>;

export async function readDeployment(fileOrUrl: string): Promise<Deployment> {
  if (isUrl(fileOrUrl)) return fetchDocument(fetch, new URL(fileOrUrl), deploymentSchema);
  const bytes = await readFile(fileOrUrl).catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`${fileOrUrl} cannot be read (${cause.code}).`, { cause });
  });
  return parseDocument(fileOrUrl, bytes, deploymentSchema);
}

/** Returns the document that it has written. */
export async function saveDeployment(file: string, deployment: Deployment): Promise<DeploymentDocument> {
  const document = z.encode(deploymentSchema, deployment);
  await replaceFile(file, `${JSON.stringify(document, null, 2)}\n`);
  return document;
}
