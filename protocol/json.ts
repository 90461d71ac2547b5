// The schemas of values that JSON documents share, and the messages for a document that does not fit its schema.
import { type Address, type Hex, maxUint256 } from "viem";
import * as z from "zod/mini";

/** An address, read into lower case so that `===` compares two. */
export const address = z.codec(
  z.string().check(z.regex(/^0x[0-9a-fA-F]{40}$/, "must be an address")),
  z.custom<Address>(),
  { decode: (text) => text.toLowerCase() as Address, encode: (value) => value },
);

/** 32 bytes in hex, read into lower case. */
export const bytes32 = z.codec(
  z.string().check(z.regex(/^0x[0-9a-fA-F]{64}$/, "must be 32 bytes in hex")),
  z.custom<Hex>(),
  { decode: (text) => text.toLowerCase() as Hex, encode: (value) => value },
);

/** A 256-bit integer, which JSON carries as a decimal string. */
export const uint256 = z.codec(
  z.string("must be a decimal string").check(z.regex(/^\d{1,78}$/, "must be a decimal string")),
  z.bigint().check(z.lte(maxUint256, "must fit in 256 bits")),
  { decode: BigInt, encode: String },
);

export const count = z.int().check(z.nonnegative());

/** One line that names the first field that a schema refused, without quoting its value. */
export function describeIssue({ issues: [issue] }: Pick<z.core.$ZodError, "issues">): string {
  if (issue?.code === "invalid_union") {
    // The alternative with the fewest faults is the one that was meant.
    const [[nearest] = []] = issue.errors.toSorted((a, b) => a.length - b.length);
    if (nearest) return describeIssue({ issues: [{ ...nearest, path: [...issue.path, ...nearest.path] }] });
  }
  const place = issue?.path.join(".") || "the document";
  if (issue?.code === "invalid_type") return `${place} must be of type ${issue.expected}`;
  return `${place} ${issue?.message === "Invalid input" ? "is not valid" : issue?.message}`;
}

/** Reads a JSON file against its schema. `name` opens an error's message. */
export function parseDocument<T>(name: string, bytes: Uint8Array, schema: z.ZodMiniType<T>): T {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new Error(`${name} is damaged: it is not JSON.`, { cause });
  }
  const { data, error } = schema.safeParse(json);
  if (error) throw new Error(`${name} is damaged: ${describeIssue(error)}.`, { cause: error });
  return data;
}
