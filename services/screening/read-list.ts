// Reading one screening list from a file or a URL: as text, CSV, JSON, or one of OFAC's two XML forms.
import { createHash } from "node:crypto";
import { open } from "node:fs/promises";
import { basename, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { getBOMEncoding, legacyHookDecode, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { SaxesParser } from "saxes";
import type { Address } from "viem";
import {
  type AddressList,
  ListError,
  MAX_LIST_BYTES,
  parseAddressList,
  sortAddresses,
} from "../../protocol/address-list.ts";
import { isUrl, splitCredentials } from "../../sdk/http.ts";
import { callOnce } from "../child.ts";
import type { ListChild } from "./list-child.ts";

/** One version of a list. */
export type Edition = {
  format: string;
  addresses: Address[];
  /** How many entries held no EVM address. */
  skipped: number;
  /** The hash of the bytes as they were received. */
  sha256: string;
  /** The day that the list states, or else the day on which it was last changed. */
  date: string;
  /** When it was last known to be current, in milliseconds: a download's time, or a file's last change. */
  freshAt: number;
};

type ReadOptions = {
  signal?: AbortSignal;
  mayBeBlank?: boolean;
  /** An earlier edition. A text with the same bytes is not parsed again. */
  known?: Edition;
};
type Parsed = Pick<Edition, "format" | "addresses" | "skipped"> & { published?: string };
type Opened = { bytes: AsyncIterable<Uint8Array>; changedAt: number; freshAt: number };

const MAX_XML_BYTES = 1e9;
const HEAD_BYTES = 256;
const DOWNLOAD_MS = 600_000;
/** A longer text is parsed in a child process, so that the API keeps answering. */
const MAX_INLINE_LENGTH = 100_000;

/** Returns a list's public name: its file name or its host. The rest of a URL or a path may be secret. */
export function nameOf(source: string): string {
  // A mistyped URL is taken for a path, and may still hold a password.
  if (!isUrl(source) || !URL.canParse(source)) return basename(source.replace(/:\/.*@|\?.*/gs, "/"));
  const { hostname, pathname } = new URL(source);
  return /[^/]+\.(xml|json|csv|tsv|txt)$/i.exec(pathname)?.[0] ?? hostname;
}

/** Reads a list, and throws a `ListError` if it may be incomplete. An empty file passes only with `mayBeBlank`. */
export async function readList(
  source: string,
  { signal, mayBeBlank = false, known }: ReadOptions = {},
): Promise<Edition> {
  // `AbortSignal.any` would leave something behind on the caller's signal at each reading.
  const reading = new AbortController();
  const stop = (): void => reading.abort();
  const timer = setTimeout(() => reading.abort(new ListError("Its download takes too long.")), DOWNLOAD_MS);
  signal?.addEventListener("abort", stop);
  const hash = createHash("sha256");

  async function parseText(text: string): Promise<Parsed> {
    if (mayBeBlank && !text.trim()) return { format: "text", addresses: [], skipped: 0 };
    if (known?.sha256 === hash.copy().digest("hex") && text.trim()) return known;
    return text.length > MAX_INLINE_LENGTH ? parseInChild(text) : parseAddressList(text);
  }

  try {
    signal?.throwIfAborted();
    const opening = isUrl(source) ? download(source, reading.signal) : openFile(source);
    const { bytes, changedAt, freshAt } = await opening;
    const { published, ...list } = await parse(bytes, (chunk) => hash.update(chunk), parseText);
    // A download with no address is refused, because it may have been cut off within its opening comment.
    if (isUrl(source) && list.addresses.length === 0) throw new ListError("It holds no address.");
    return {
      ...list,
      sha256: hash.digest("hex"),
      date: published ?? new Date(changedAt).toISOString().slice(0, 10),
      freshAt,
    };
  } catch (cause) {
    const { code, message, cause: deeper } = cause as NodeJS.ErrnoException & { cause?: { code?: string } };
    const why =
      cause instanceof ListError
        ? message
        : `It cannot be read (${deeper?.code ?? code ?? (cause as Error).name}).`;
    throw new ListError(`The list ${nameOf(source)} is unusable. ${why}`, { cause });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
    // This frees the connection of an answer that was not read to its end.
    stop();
  }
}

async function parseInChild(text: string): Promise<AddressList> {
  const reply = await callOnce<ListChild>(join(import.meta.dirname, "list-child.ts"), text);
  if ("problem" in reply) throw new ListError(reply.problem);
  return reply;
}

async function download(source: string, signal: AbortSignal): Promise<Opened> {
  const { url, ...credentials } = splitCredentials(source);
  const { status, body, headers } = await fetch(url, { ...credentials, signal });
  if (status !== 200 || !body) throw new ListError(`Its server answered with status ${status}.`);
  const freshAt = Date.now();
  return { bytes: body, freshAt, changedAt: Date.parse(headers.get("last-modified") ?? "") || freshAt };
}

async function openFile(path: string): Promise<Opened> {
  const file = await open(path);
  const before = await file.stat();
  async function* bytes(): AsyncGenerator<Uint8Array> {
    try {
      yield* file.createReadStream({ autoClose: false });
      if (before.isFile() && (await file.stat()).mtimeMs !== before.mtimeMs)
        throw new ListError("It is being written.");
    } finally {
      await file.close();
    }
  }
  return { bytes: bytes(), changedAt: before.mtimeMs, freshAt: before.mtimeMs };
}

async function parse(
  source: AsyncIterable<Uint8Array>,
  onChunk: (chunk: Uint8Array) => void,
  parseText: (text: string) => Promise<Parsed>,
): Promise<Parsed> {
  const rest = source[Symbol.asyncIterator]();
  let size = 0;

  /** Yields further chunks, until `end` bytes have been read from the source in all. */
  async function* upTo(end: number): AsyncGenerator<Uint8Array> {
    while (size < end) {
      const { value, done } = await rest.next();
      if (done) return;
      size += value.length;
      onChunk(value);
      yield value;
    }
  }
  async function* xml(head: Uint8Array): AsyncGenerator<string> {
    const decoder = new TextDecoder(getBOMEncoding(head) ?? "utf-8");
    yield decoder.decode(head, { stream: true }).trimStart();
    for await (const chunk of upTo(MAX_XML_BYTES)) yield decoder.decode(chunk, { stream: true });
    if (size >= MAX_XML_BYTES) throw new ListError("It is too large: the limit for XML is 1 GB.");
  }

  try {
    const head = await buffer(upTo(HEAD_BYTES));
    if (/^\s*<(?!!doctype html)/i.test(legacyHookDecode(head, "utf-8"))) return await readOfac(xml(head));
    const bytes = Buffer.concat([head, await buffer(upTo(MAX_LIST_BYTES))]);
    if (size >= MAX_LIST_BYTES)
      throw new ListError("It is too large: the limit is 20 MB, unless it is OFAC's XML.");
    return await parseText(legacyHookDecode(bytes, "utf-8"));
  } finally {
    await rest.return?.();
  }
}

type OfacList = {
  format: "sdn" | "sdn-advanced";
  addresses: Address[];
  skipped: number;
  published?: string;
};

const FORMATS: Record<string, OfacList["format"]> = { sdnList: "sdn", Sanctions: "sdn-advanced" };
/** Matches every currency's label, because EVM addresses are listed under ETH, USDT, ARB and ever more names. */
const LABEL = /^digital currency address/i;
const ADDRESS = /\b0x[0-9a-f]{40}\b/g;
const MAX_DEPTH = 64;

/** Reads OFAC's SDN.XML or SDN_ADVANCED.XML as a stream. It ignores namespaces, because OFAC has changed them before. */
async function readOfac(chunks: AsyncIterable<string>): Promise<OfacList> {
  const parser = new SaxesParser();
  const path: string[] = [];
  const addresses: Address[] = [];
  const currencyTypes = new Set<string>();
  const fields: Record<string, string> = {};
  let format: OfacList["format"] | undefined;
  let [text, typeId, skipped, entries] = ["", "", 0, 0];

  function take(value = ""): void {
    const found = value.toLowerCase().match(ADDRESS) ?? [];
    if (found.length === 0) skipped++;
    // Each address is copied, because a substring would keep its whole chunk in memory.
    for (const address of found) addresses.push(structuredClone(address) as Address);
  }

  parser.on("opentag", ({ name, attributes }) => {
    const local = name.slice(name.indexOf(":") + 1);
    format ??= FORMATS[local];
    if (!format) throw new ListError("It is HTML, or XML that is not one of OFAC's lists.");
    if (path.push(local) > MAX_DEPTH) throw new ListError("Its XML is nested too deeply.");
    if (local === "FeatureType") typeId = attributes.ID ?? "";
    if (local === "Feature") typeId = attributes.FeatureTypeID ?? "";
    text = "";
  });
  for (const event of ["text", "cdata"] as const) {
    parser.on(event, (part) => {
      text += part;
    });
  }
  parser.on("closetag", () => {
    const [name, parent, value] = [path.pop() as string, path.at(-1), text.trim()];
    text = "";
    if (parent === "id" || parent === "publshInformation" || (parent === "DateOfIssue" && path.length === 2))
      fields[name] = value;
    if (name === "sdnEntry") entries++;
    if (name === "FeatureType" && LABEL.test(value)) currencyTypes.add(typeId);
    if (name === "VersionDetail" && path.includes("Feature") && currencyTypes.has(typeId)) take(value);
    if (name === "id") {
      if (LABEL.test(fields.idType ?? "")) take(fields.idNumber);
      fields.idType = fields.idNumber = "";
    }
  });
  parser.on("error", (cause) => {
    throw new ListError(`Its XML is cut off or malformed, at line ${parser.line}.`, { cause });
  });

  for await (const chunk of chunks) parser.write(chunk);
  parser.close();

  if (fields.Record_Count && Number(fields.Record_Count) !== entries) {
    throw new ListError(`It says that it has ${fields.Record_Count} entries, and has ${entries}.`);
  }
  if (!format || addresses.length === 0)
    throw new ListError("It holds no EVM address, so it is not OFAC's SDN list.");
  const [month, day, year] = fields.Publish_Date?.split("/") ?? [fields.Month, fields.Day, fields.Year];
  const published = year && [year, month, day].map((part) => part?.padStart(2, "0")).join("-");
  return { format, addresses: sortAddresses(addresses), skipped, published };
}
