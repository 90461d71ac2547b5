import type { Address } from "viem";
import * as z from "zod/mini";
import {
  type Costs,
  costsSchema,
  type Job,
  jobSchema,
  type QuotesAnswer,
  quotesSchema,
  type Refusals,
  receivedSchema,
  refusalsSchema,
  type Submission,
  submissionSchema,
} from "../protocol/api.ts";
import { t } from "../protocol/text.ts";
import { type HttpOptions, httpClient } from "./http.ts";

export type SequencerApi = {
  page(pool: Address, number: number): Promise<Uint8Array>;
  quotes(pool: Address): Promise<QuotesAnswer>;
  costs(pool: Address): Promise<Costs>;
  /** The latest refusals and listings, with the sequencer's own account of why. */
  refusals(pool: Address): Promise<Refusals>;
  /** Hands a withdrawal to the relayer, and gives the id of its job. */
  submit(pool: Address, submission: Submission): Promise<string>;
  job(id: string): Promise<Job>;
};

/** The RPC has the same events, so a page that is slow to begin is not worth waiting for. */
const PAGE_ANSWER_MS = 3000;

const operator = (): string => t`The operator`;

export function sequencerApi(apiUrl: string, options: HttpOptions = {}): SequencerApi {
  const { json } = httpClient(apiUrl, operator, options);
  const { bytes } = httpClient(apiUrl, operator, { answerMs: PAGE_ANSWER_MS, ...options });
  return {
    page: (pool, number) => bytes(`/pools/${pool}/pages/${number}`),
    quotes: (pool) => json(quotesSchema, `/pools/${pool}/quotes`),
    costs: (pool) => json(costsSchema, `/pools/${pool}/costs`),
    refusals: (pool) => json(refusalsSchema, `/pools/${pool}/refusals`),
    async submit(pool, submission) {
      const body = z.encode(submissionSchema, submission);
      return (await json(receivedSchema, `/pools/${pool}/withdrawals`, body)).id;
    },
    job: (id) => json(jobSchema, `/jobs/${id}`),
  };
}
