import { expect, test } from "vitest";
import { FIXED_EVENTS } from "../../protocol/fixed/events.ts";
import { decodePage } from "../../protocol/pages.ts";
import { loadHashes } from "../../prover/kernel/hashes.ts";
import { syntheticHistory } from "../../tools/bench/synthetic-history.ts";
import { pageResponse, servePages } from "./page-server.ts";

const { pages: all, events, head } = syntheticHistory(await loadHashes(), 2 * 4096 + 64);

test("pages hold every event once, 128 batches at a time, in under 64 bytes a deposit", () => {
  const serve = servePages(FIXED_EVENTS.pages, all, head, 0);
  const pages = [0, 1, 2].map((number) => decodePage(FIXED_EVENTS.pages, serve(number).bytes));
  expect(pages.map(({ full, events }) => [full, events.length])).toEqual([
    [true, 128 * 34],
    [true, 128 * 34],
    [false, 2 * 34],
  ]);
  expect(pages.flatMap((page) => page.events)).toEqual(events);
  expect(serve(0).bytes.length / 4096).toBeLessThan(64);
  expect(serve(3)).toBeUndefined();
});

test("only a page that is full and final may be cached", () => {
  const serve = servePages(FIXED_EVENTS.pages, all, head, head - 64);
  const caching = [0, 1, 2].map((number) => pageResponse(serve(number))[2]["cache-control"]);
  expect(caching).toEqual(["public, max-age=31536000, immutable", "no-store", "no-store"]);
});
