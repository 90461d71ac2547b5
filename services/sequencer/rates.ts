// What each token is worth in the chain's coin, by the operator's word: an amount, or a file or URL that holds one.
import { readFile, stat } from "node:fs/promises";
import type { Address } from "viem";
import { parseAmount, type Unit } from "../../protocol/amount.ts";
import { splitCredentials } from "../../sdk/http.ts";
import type { Conditions } from "./relayer/settings.ts";

/** A rate is how many of a token's smallest units are worth 10^18 wei. */
export type RateSource = Unit & { token: Address; source: bigint | string };

type Rates = {
  /** Reads each file and URL again. Throws if one cannot be read, or if a rate has expired. */
  reload(): Promise<void>;
  current(): Pick<Conditions, "rates" | "expired">;
};

const DOWNLOAD_MS = 20_000;

/** Rejects unless every rate can be read now. `now` is in milliseconds. */
export async function openRates(
  sources: readonly RateSource[],
  maxAgeSeconds: number,
  now = Date.now,
): Promise<Rates> {
  const known = new Map<RateSource, { rate: bigint; freshAt: number }>();

  /** A file is as old as its last change, and a URL as its last download. */
  async function read(each: RateSource): Promise<void> {
    const { source, symbol } = each;
    if (typeof source === "bigint")
      return void known.set(each, { rate: source, freshAt: Number.POSITIVE_INFINITY });
    try {
      const [text, freshAt] = /^https?:/i.test(source)
        ? [await download(source), now()]
        : [await readFile(source, "utf8"), (await stat(source)).mtimeMs];
      const rate = parseAmount("Its content", text.trim(), each);
      if (rate === 0n) throw new Error("It is 0.");
      known.set(each, { rate, freshAt });
    } catch (cause) {
      throw new Error(`The rate of ${symbol} cannot be read. ${(cause as Error).message}`, { cause });
    }
  }

  const expired = (): RateSource[] =>
    [...known].flatMap(([each, { freshAt }]) => (now() - freshAt > 1000 * maxAgeSeconds ? [each] : []));

  await Promise.all(sources.map(read));
  return {
    async reload() {
      const failure = (await Promise.allSettled(sources.map(read))).find(
        (each) => each.status === "rejected",
      );
      const [first] = expired();
      if (first) throw new Error(`The rate of ${first.symbol} has expired, so its pools get no quotes.`);
      if (failure) throw failure.reason;
    },
    current: () => ({
      rates: Object.fromEntries([...known].map(([{ token }, { rate }]) => [token, rate])),
      expired: expired().map(({ token }) => token),
    }),
  };
}

/** Its errors leave the URL out, since that can hold a key. */
async function download(source: string): Promise<string> {
  const { url, headers } = splitCredentials(source);
  const signal = AbortSignal.timeout(DOWNLOAD_MS);
  const response = await fetch(url, { headers, signal }).catch(() => undefined);
  if (!response?.ok)
    throw new Error(response ? `Its URL answers ${response.status}.` : "Its URL does not answer.");
  return response.text();
}
