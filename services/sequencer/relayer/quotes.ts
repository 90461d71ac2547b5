// The signed quotes with which the relayer promises its fees.
import { createHmac, timingSafeEqual } from "node:crypto";
import type { Address } from "viem";
import type { Quote } from "../../../protocol/api.ts";
import { httpError } from "../../http.ts";
import type { Pricing } from "../pricing.ts";

export type Quotes = {
  issue(): Promise<Quote[]>;
  /** Throws an HTTP error if this relayer did not issue the quote for this pool, or if it has expired. */
  check(quote: Quote): void;
};

type QuoteOptions = {
  pool: Address;
  relayer: Address;
  pricing: Pick<Pricing, "feeOptions">;
  secret: string;
  /** The time in seconds since 1970. */
  now: () => number;
};

const LIFETIME_MINUTES = 5;
/** The longest that a quote is valid, since its expiry is rounded up to a minute. */
export const MAX_QUOTE_SECONDS = (LIFETIME_MINUTES + 1) * 60;

/** Quotes are signed and not stored, so they survive a restart and every replica honours them. */
export function createQuotes({ pool, relayer, pricing, secret, now }: QuoteOptions): Quotes {
  const sign = ({ relayer, speed, wait, fee, refund, expiresAt }: Omit<Quote, "ticket">): string =>
    createHmac("sha256", secret)
      .update(["slotpool.quote", pool, relayer, speed, wait, fee, refund, expiresAt].join())
      .digest("base64url");

  return {
    async issue() {
      // The expiry is a whole minute, so that it does not tell one visitor's quote from another's.
      const expiresAt = (Math.ceil(now() / 60) + LIFETIME_MINUTES) * 60;
      return (await pricing.feeOptions()).map((option) => {
        const unsigned = { ...option, relayer, expiresAt };
        return { ...unsigned, ticket: sign(unsigned) };
      });
    },
    check(quote) {
      const [given, expected] = [Buffer.from(quote.ticket), Buffer.from(sign(quote))];
      if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
        throw httpError(400, "This relayer did not give that quote. Ask for a new one.");
      }
      if (now() > quote.expiresAt) throw httpError(410, "The quote has run out. Ask for a new one.");
    },
  };
}
