// Downloads a deployment's own files: deployment.json and the keys.
import type * as z from "zod/mini";
import { parseDocument } from "../protocol/json.ts";
import { t } from "../protocol/text.ts";

/** `isAbsent` means that the server answered, and has no such file. */
export class FileError extends Error {
  override name = "FileError";
  readonly isAbsent: boolean;

  constructor(message: string, { isAbsent = false, cause }: { isAbsent?: boolean; cause?: unknown }) {
    super(message, { cause });
    this.isAbsent = isAbsent;
  }
}

const TIMEOUT_MS = 300_000;

/** The last part of a URL. An error names only that, since the rest of its URL can hold a key. */
const nameOf = (url: URL): string => url.pathname.split("/").at(-1) as string;

export async function fetchFile(
  fetch: typeof globalThis.fetch,
  url: URL,
  cache: RequestCache,
): Promise<Uint8Array> {
  const interrupted = (cause: unknown): never => {
    throw new FileError(t`${nameOf(url)} could not be downloaded. Check your connection.`, { cause });
  };
  const response = await fetch(url, { cache, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(interrupted);
  if (!response.ok) {
    // Object stores say 403 for a missing file, to whoever may not list them.
    const isAbsent = [403, 404].includes(response.status);
    throw new FileError(t`${nameOf(url)} cannot be read (status ${response.status}).`, { isAbsent });
  }
  return new Uint8Array(await response.arrayBuffer().catch(interrupted));
}

export async function fetchDocument<T>(
  fetch: typeof globalThis.fetch,
  url: URL,
  schema: z.ZodMiniType<T>,
): Promise<T> {
  const bytes = await fetchFile(fetch, url, "no-cache");
  // Some hosts answer for a missing file with a page and status 200.
  if (/^\s*</.test(new TextDecoder().decode(bytes))) {
    throw new FileError(t`${nameOf(url)} is damaged: it is not JSON.`, { isAbsent: true });
  }
  return parseDocument(nameOf(url), bytes, schema);
}
