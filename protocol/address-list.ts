// Lists of addresses as people keep them: JSON, plain text, or a spreadsheet's export.
import Papa from "papaparse";
import stripJsonComments from "strip-json-comments";
import type { Address } from "viem";
import { t } from "./text.ts";

/** `addresses` are in lower case, sorted, and each there once. `skipped` counts other chains' addresses. */
export type AddressList = { format: "json" | "text"; addresses: Address[]; skipped: number };

/** A list that is misread would screen the wrong people, so whatever is doubtful is refused. */
export class ListError extends Error {
  override name = "ListError";
}

export const MAX_LIST_BYTES = 20_000_000;

type Row = { place: string; cells: string[] };

const ADDRESS = /^0x[0-9a-f]{40}$/;
/** An address that is cut off, mistyped, without its prefix, or turned into a number by a spreadsheet. */
const DAMAGED = /^(0x\w*|[\do]x[0-9a-f]{30,}|[0-9a-f]{38,42}|[\d.,]+e\+\d\d)$/;
const OF_ANOTHER_CHAIN = /^(\w+:)?[0-9a-z_]{25,}$/;
/** Invisible characters and code fences, which come along when a list is copied from a page or a chat. */
const INVISIBLE_OR_FENCE = /\p{Cf}|```\w*$/gmu;
const COMMENT = "#";
const empty = (): string => t`It is empty. A list that is meant to be empty holds a ${COMMENT} comment.`;
const DELIMITERS = [",", ";", "\t", "|"];

export function parseAddressList(text: string): AddressList {
  if (text.length > MAX_LIST_BYTES) throw new ListError(t`It is too large: the limit is 20 MB.`);
  const plain = text.replace(INVISIBLE_OR_FENCE, "").toLowerCase();
  const start = plain.trimStart();
  if (start === "") throw new ListError(empty());
  if (plain.includes("\0")) throw new ListError(t`It is not text. Save it as CSV, or as text in UTF-8.`);
  if (start.startsWith("<")) throw new ListError(t`It is HTML or XML, where text, CSV or JSON was expected.`);
  if (/^"?\d+"?,.*,\s*"?-0-/.test(start.slice(0, 2000))) {
    throw new ListError(
      t`It is OFAC's SDN.CSV, which cuts off long entries and so loses addresses. Use SDN.XML.`,
    );
  }
  const json = /^[[{/]/.test(start) ? stripJsonComments(start, { trailingCommas: true }).trimStart() : "";
  const format = /^[[{]/.test(json) ? "json" : "text";
  const { found, skipped } = readRows(format === "json" ? jsonRows(json) : textRows(plain));
  return { format, addresses: sortAddresses(found), skipped };
}

export function sortAddresses(addresses: Iterable<Address>): Address[] {
  return [...new Set(addresses)].sort();
}

/** An array of strings or of objects, alone or as the `addresses` or `address` of an object. That may also be a table by address. */
function jsonRows(text: string): Row[] {
  let json: { addresses?: unknown; address?: unknown };
  try {
    json = JSON.parse(text);
  } catch (cause) {
    throw new ListError(t`It starts as JSON, but is cut off or malformed.`, { cause });
  }
  const [given, other] = Array.isArray(json) ? [json] : [json.addresses, json.address].filter(Boolean);
  if (typeof given !== "object" || given === null)
    throw new ListError(t`Its JSON is neither an array, nor has one as "addresses".`);
  if (typeof other === "object")
    throw new ListError(t`Its JSON has a list as both "addresses" and "address".`);
  const entries: unknown[] = Array.isArray(given) ? given : keysOf(given);
  if (entries.length === 0) throw new ListError(empty());
  return entries.map((entry, at) => {
    const value: unknown =
      typeof entry === "string" ? entry : (entry as { address?: unknown } | null)?.address;
    if (typeof value !== "string")
      throw new ListError(t`Entry ${at + 1} is not a string, and has no "address".`);
    return { place: t`Entry ${at + 1}`, cells: [value.trim()] };
  });
}

function keysOf(table: object): string[] {
  const unset = Object.values(table).findIndex((value) => value === false || value === 0 || value === null);
  if (unset >= 0)
    throw new ListError(t`Entry ${unset + 1} may be listed or switched off. Remove it, or give it a name.`);
  return Object.keys(table);
}

function textRows(text: string): Row[] {
  const lines = text.split(/\r\n?|\n/).map(withoutComment);
  const samples = lines.filter((line) => line.includes("0x")).slice(0, 100);
  const fits = (delimiter: string): number =>
    Papa.parse<string[]>(samples.join("\n"), { delimiter })
      .data.flat()
      .filter((cell) => ADDRESS.test(tidy(cell))).length;
  const delimiter = DELIMITERS.reduce((best, each) => (fits(each) > fits(best) ? each : best));

  const { data, errors } = Papa.parse<string[]>(lines.join("\n"), { delimiter, newline: "\n" });
  let line = 1;
  const rows = data.map((cells): Row => {
    const place = t`Line ${line}`;
    if (cells.some((cell) => holdsRow(cell, delimiter))) {
      throw new ListError(t`${place} has a quotation mark that takes in the rows after it.`);
    }
    line += cells.join().split("\n").length;
    return { place, cells: cells.flatMap((cell) => (cells.length === 1 ? spread(cell) : tidy(cell))) };
  });
  // The rest of the file would have become one cell.
  const [error] = errors;
  if (error)
    throw new ListError(t`${rows[error.row ?? 0]?.place ?? ""} has a quotation mark that is not closed.`);
  return rows;
}

/** Whether a later line of a quoted cell looks like a row of the list: one of its own cells starts with an address. */
function holdsRow(cell: string, delimiter: string): boolean {
  const [, ...later] = cell.split("\n");
  return later.some((line) => line.split(delimiter).some((part) => /^\W*0x[0-9a-f]{40}/.test(part)));
}

/**
 * A comment, after "#" or "//", starts a line or follows the line's address with nothing but labels in between.
 * "#" before a digit or a delimiter is a row's number or its heading.
 */
function withoutComment(line: string, at: number): string {
  const [, mark] = /^\s*"?(#|\/\/)[a-z][^\s,;|]*"?[,;\t|](.*\W)?0x[0-9a-f]{40}/.exec(line) ?? [];
  if (mark) {
    throw new ListError(
      t`Line ${at + 1} may be a comment or a row. Put a space after its ${mark}, or remove the ${mark}.`,
    );
  }
  if (/^\s*"?#(?!"?[,;\t|]|\d+\W.*0x)|^\s*\/\/|^sep=.$/.test(line)) return "";
  const comment = line.search(/\s(#|\/\/)/);
  const before = line.slice(0, comment);
  return comment >= 0 && /0x[0-9a-f]{40}/.test(before) && !before.includes('"') ? before : line;
}

/** A cell without its quotes or list marker, and any label after an address. */
function tidy(cell: string): string {
  const bare = cell.replace(/^[\s"'=*•-]+/, "");
  const [first = "", ...label] = bare.trim().split(/[\s"']+/);
  return first.startsWith("0x") && !/0x[0-9a-f]{40}/.test(label.join()) ? first : bare.trim();
}

/** The cells of a line with no delimiter, whose columns may be lined up by spaces. */
function spread(cell: string): string[] {
  const words = cell.split(/[\s"']+/);
  const addresses = words.filter((word) => word.startsWith("0x"));
  return addresses.length > 0 ? addresses : [tidy(cell)];
}

function readRows(all: Row[]): { found: Address[]; skipped: number } {
  const rows = all.filter(({ cells }) => cells.some(Boolean));
  const isAddress = (cell = ""): boolean => ADDRESS.test(cell);
  // Nothing but addresses, however many to a line.
  if (rows.every(({ cells }) => cells.every((cell) => cell === "" || isAddress(cell)))) {
    return { found: rows.flatMap(({ cells }) => cells.filter(isAddress)) as Address[], skipped: 0 };
  }

  const first = rows.findIndex(({ cells }) => cells.some(isAddress));
  const column = columnOf(rows, rows[first - 1]?.cells ?? []);
  const heading = rows[first - 1]?.cells[column];
  const list = { found: [] as Address[], skipped: 0 };
  for (const [at, { place, cells }] of rows.entries()) {
    const cell = cells[column] ?? "";
    const holdsOne = /0x[0-9a-f]{30}/.test(cells.join());
    if (isAddress(cell)) list.found.push(cell as Address);
    else if (DAMAGED.test(cell.split(/\s/, 1).join()))
      throw new ListError(t`${place} has a damaged address: ${cell.slice(0, 50)}`);
    else if (!holdsOne && OF_ANOTHER_CHAIN.test(cell)) list.skipped++;
    else if (
      holdsOne ||
      (at > first && cell !== "" && cell !== heading && !/^total\b/.test(cells.join("")))
    ) {
      throw new ListError(t`${place} is not one address. Start a line with ${COMMENT} to make it a comment.`);
    }
  }
  return list;
}

/** The one column that holds addresses or, of several, the one that is headed "address" or "wallet". */
function columnOf(rows: Row[], header: string[]): number {
  const columns = new Set(
    rows.flatMap(({ cells }) => cells.flatMap((cell, at) => (ADDRESS.test(cell) ? [at] : []))),
  );
  const named = [...columns].filter((at) => /^(address|wallet|wallet.address)$/.test(header[at] ?? ""));
  const [column, other] = columns.size > 1 && named.length === 1 ? named : columns;
  if (column === undefined) throw new ListError(t`It holds no address (0x and 40 hex digits).`);
  if (other === undefined) return column;
  throw new ListError(
    t`Columns ${column + 1} and ${other + 1} both hold addresses. Head the one to use "address".`,
  );
}
