// Serves a contract's events as pages, and says which of them may be cached.
import type { Client } from "viem";
import { getBlock } from "viem/actions";
import { type ChainEvent, encodePage, type PageFormat, type Pages } from "../../protocol/pages.ts";

/** No reorg can change a final page, so anyone may cache it for good. */
export type ServedPage = { bytes: Uint8Array<ArrayBuffer>; isFinal: boolean };

/** Gives `undefined` for a page that does not exist yet. */
export type ServePage = (number: number) => ServedPage | undefined;

type PageServer<Event> = {
  serve: ServePage;
  update(pages: Pages<Event>, block: number): Promise<void>;
};

/** How long an RPC that cannot name the finalized block is not asked again. */
const REST_MS = 600_000;

/** Serves the pages that it was last given. */
export function createPageServer<Event extends ChainEvent>(
  format: PageFormat<Event>,
  rpc: Client,
): PageServer<Event> {
  let current: ServePage | undefined;
  let [finalBlock, askAgainAt] = [0, 0];
  return {
    serve: (number) => current?.(number),
    async update(pages, block) {
      // It asks only while a full page waits to be final. An RPC that does not know the tag leaves the page uncached.
      if (finalBlock < (pages.full.at(-1)?.block ?? 0) && Date.now() >= askAgainAt) {
        const final = await getBlock(rpc, { blockTag: "finalized" }).catch(() => undefined);
        if (!final) askAgainAt = Date.now() + REST_MS;
        finalBlock = Number(final?.number ?? finalBlock);
      }
      current = servePages(format, pages, block, finalBlock);
    },
  };
}

/** Serves `pages` as they stand now, at `block`, whatever is later appended to them. */
export function servePages<Event extends ChainEvent>(
  format: PageFormat<Event>,
  pages: Pages<Event>,
  block: number,
  finalBlock: number,
): ServePage {
  const [full, events] = [[...pages.full], [...pages.open]];
  let open: ServedPage | undefined;
  return (number) => {
    const page = full[number];
    if (page) return { bytes: page.bytes, isFinal: page.block <= finalBlock };
    if (number > full.length) return undefined;
    open ??= { bytes: encodePage(format, { full: false, block, events }), isFinal: false };
    return open;
  };
}

export function pageResponse({
  bytes,
  isFinal,
}: ServedPage): [body: ServedPage["bytes"], status: 200, headers: Record<string, string>] {
  // A validator on the open page would tell the server how far this visitor had read.
  const caching = isFinal ? "public, max-age=31536000, immutable" : "no-store";
  return [bytes, 200, { "content-type": "application/octet-stream", "cache-control": caching }];
}
