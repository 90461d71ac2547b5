import * as z from "zod/mini";
import { t } from "../protocol/text.ts";

/** A service refused a request, or (with no `status`) did not answer it. */
export class ApiError extends Error {
  override name = "ApiError";
  readonly status: number | undefined;
  /** Whether the message is in the service's own words. */
  readonly isQuoted: boolean;

  constructor(
    message: string,
    { status, cause, isQuoted = false }: { status?: number; cause?: unknown; isQuoted?: boolean },
  ) {
    super(message, { cause });
    this.status = status;
    this.isQuoted = isQuoted;
  }
}

/** A request with a body is a POST, unless `method` says otherwise. */
export type HttpClient = {
  request(path: string, body?: unknown, method?: string): Promise<Response>;
  /** The answer's body, which is not copied as it is for a `Response`. */
  bytes(path: string): Promise<Uint8Array>;
  json<T>(schema: z.ZodMiniType<T>, path: string, body?: unknown): Promise<T>;
};

/** `answerMs` bounds the wait for an answer to begin. */
export type HttpOptions = { fetch?: typeof fetch; answerMs?: number };

/** How long to wait for an answer to begin, unless `answerMs` says otherwise, and then again for it to end. */
const TIMEOUT_MS = 20_000;

export const isUrl = (pathOrUrl: string): boolean => /^https?:\/\//i.test(pathOrUrl);

/**
 * Moves a URL's `user:secret@`, or `:secret@`, into a header for Basic authentication. `fetch` refuses such a URL, with
 * an error that quotes it. What is left can still hold a key in its path or query, so it belongs in no message either.
 */
export function splitCredentials(given: string | URL): { url: string; headers: Record<string, string> } {
  const url = new URL(given);
  if (!url.username && !url.password) return { url: url.href, headers: {} };
  // `URL` has escaped each byte outside ASCII, and leaves a percent sign that starts no escape as it is.
  const bytes = `${url.username}:${url.password}`.replace(/%([0-9a-f]{2})/gi, (_, hex) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  url.username = url.password = "";
  return { url: url.href, headers: { authorization: `Basic ${btoa(bytes)}` } };
}

/** `service` gives the name that opens each error's message, as in "The operator". */
export function httpClient(baseUrl: string, service: () => string, options: HttpOptions = {}): HttpClient {
  const { fetch = globalThis.fetch, answerMs = TIMEOUT_MS } = options;

  /** Gives the answer once all of it has arrived. */
  async function exchange(
    path: string,
    init: RequestInit,
  ): Promise<{ response: Response; body: ArrayBuffer }> {
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    let timer = setTimeout(abort, answerMs);
    try {
      const response = await fetch(`${baseUrl}${path}`, {
        ...init,
        signal: controller.signal,
        credentials: "omit",
      });
      clearTimeout(timer);
      timer = setTimeout(abort, TIMEOUT_MS);
      return { response, body: await response.arrayBuffer() };
    } catch (cause) {
      throw new ApiError(t`${service()} does not answer.`, { cause });
    } finally {
      clearTimeout(timer);
    }
  }

  async function exchangeOrThrow(path: string, init: RequestInit): ReturnType<typeof exchange> {
    const { response, body } = await exchange(path, init);
    if (response.ok) return { response, body };
    const { status } = response;
    const refusal = z
      .object({ error: z.string() })
      .safeParse(await new Response(body).json().catch(() => null));
    throw new ApiError(refusal.data?.error ?? t`${service()} answered with status ${status}.`, {
      status,
      isQuoted: refusal.success,
    });
  }

  async function request(path: string, sent?: unknown, method = "POST"): Promise<Response> {
    const post = { method, headers: { "content-type": "application/json" }, body: JSON.stringify(sent) };
    const { response, body } = await exchangeOrThrow(path, sent === undefined ? {} : post);
    return new Response(response.status === 204 ? null : body, response);
  }

  return {
    request,
    bytes: async (path) => new Uint8Array((await exchangeOrThrow(path, {})).body),
    async json(schema, path, body) {
      const response = await request(path, body);
      const answer = schema.safeParse(await response.json().catch(() => null));
      if (!answer.success)
        throw new ApiError(t`${service()}'s answer makes no sense.`, { cause: answer.error });
      return answer.data;
    },
  };
}

/** A `fetch` whose unanswered requests end with `stopped`, so that none keeps a stopped client's process alive. */
export function fetchUntil(stopped: AbortSignal, fetch: typeof globalThis.fetch): typeof globalThis.fetch {
  const waiting = new Set<AbortController>();
  stopped.addEventListener("abort", () => {
    for (const request of waiting) request.abort();
  });
  return async (url, init) => {
    stopped.throwIfAborted();
    const request = new AbortController();
    init?.signal?.addEventListener("abort", () => request.abort(init.signal?.reason));
    waiting.add(request);
    return fetch(url, { ...init, signal: request.signal }).finally(() => waiting.delete(request));
  };
}
