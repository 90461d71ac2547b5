// The SDK's client, as a command runs it: for one job, from files or URLs, with advice that names flags.

import { readFile } from "node:fs/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isUrl } from "../sdk/http.ts";
import { type Client, createClient, type ErrorCode, SlotpoolError } from "../sdk/index.ts";
import { buildKernel } from "../tools/build/kernel.ts";
import { withProgress } from "../tools/progress.ts";
import type { Output } from "./output.ts";

/** The options that `withClientOptions` declares. */
export type ClientOptions = Output & { deployment: string; rpc?: string[]; circuits?: string };

const POLL_MS = 1000;

export const CHECK_DATA_FOLDER = "Check that your data folder can be written to.";

const ADVICE: Partial<Record<ErrorCode, string>> = {
  unreadable: "Another RPC can be named with --rpc.",
  keys: "Name the pool's key files with --circuits.",
  "damaged-keys": "Name another copy of the key files with --circuits.",
  "shut-out": "`exit` sends it there.",
  "no-list": "Try again later.",
  "wide-list": "Try again later, or accept such a list with --wide-list.",
  store: CHECK_DATA_FOLDER,
  "no-relayer": "Try again later, or send it from an account of your own with --via account.",
};

/** A file on this machine that the client asked for. The SDK would call its failure a failed download. */
class LocalFileError extends Error {}

/** Runs `work` with a client that has read every pool. It talks to a sequencer only with `usesSequencers`. */
export async function withClient(
  { deployment, rpc, circuits, usesSequencers }: ClientOptions & { usesSequencers?: boolean },
  work: (client: Client) => Promise<void>,
): Promise<void> {
  await buildKernel();
  let client: Client | undefined;
  try {
    client = await withProgress("Reading the pools", () =>
      createClient({
        deployment: locate(deployment),
        circuits: circuits && locate(circuits),
        transport: rpc,
        sequencers: usesSequencers ? undefined : [],
        prefetchKeys: false,
        pollMs: POLL_MS,
        fetch: fetchOrRead,
      }),
    );
    await work(client);
  } catch (error) {
    throw error instanceof SlotpoolError ? new Error(describeError(error), { cause: error }) : error;
  } finally {
    await client?.stop();
  }
}

/** An error of the SDK, with what to do about it in a terminal. */
export function describeError(error: SlotpoolError): string {
  let cause: unknown = error;
  while (cause instanceof Error && !(cause instanceof LocalFileError)) cause = cause.cause;
  return [(cause instanceof LocalFileError ? cause : error).message, ADVICE[error.code]].join(" ").trim();
}

function locate(pathOrUrl: string): URL {
  return isUrl(pathOrUrl) ? new URL(pathOrUrl) : pathToFileURL(pathOrUrl);
}

const fetchOrRead: typeof fetch = async (url, init) => {
  if (!(url instanceof URL && url.protocol === "file:")) return fetch(url, init);
  const bytes = await readFile(url).catch(({ code }: NodeJS.ErrnoException) => {
    throw new LocalFileError(`${fileURLToPath(url)} cannot be read (${code}).`);
  });
  return new Response(bytes);
};
