// Reading a circuit's input as people save it. An input may be secret, so no message quotes a value.
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { mod } from "../../protocol/field.ts";
import { DeclinedFileError, type GivenFile, readBytes } from "./files.ts";

/** Each signal's values, with its arrays flattened as circom does. A bus's fields have names such as `point.x`. */
export type Input = Record<string, bigint[]>;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g;
const WHOLE_NUMBER = /^(-?)(0x[\da-f]+|0b[01]+|\d+)(?:\.0+)?$/i;
const WITH_EXPONENT = /^-?[\d.]+e[+-]?\d+$/i;
const NAME_LENGTH = 60;

export async function readInput(file: GivenFile): Promise<Input> {
  const bytes = await readBytes(file);
  // A byte order mark decides. Without one, UTF-16 shows in the zero beside the first character.
  const text = legacyHookDecode(bytes, bytes[0] === 0 ? "utf-16be" : bytes[1] === 0 ? "utf-16le" : "utf-8");
  try {
    JSON.parse(text);
  } catch {
    throw new DeclinedFileError(
      file,
      "is not valid JSON. Look for a stray comma, a comment or a missing quote.",
    );
  }
  // Numbers are read as text, since `JSON.parse` would round those above 2^53.
  const json = JSON.parse(
    text.replace(STRING_OR_NUMBER, (token, number) => (number ? `"${number}"` : token)),
  );
  return Object.fromEntries(
    Object.entries(json)
      .flatMap(([name, value]) => signalsOf(name, value))
      .map(([name, values]) => [name, values.map((value) => toElement(file, name, value))]),
  );
}

/** A signal's name for a message. */
export function quoteSignal(name: string): string {
  return JSON.stringify(name.length > NAME_LENGTH ? `${name.slice(0, NAME_LENGTH)}…` : name);
}

function signalsOf(name: string, value: unknown): [name: string, values: unknown[]][] {
  const values = [value].flat(Number.POSITIVE_INFINITY);
  if (!values.some((each) => each instanceof Object)) return [[name, values]];
  if (Array.isArray(value)) return value.flatMap((item, at) => signalsOf(`${name}[${at}]`, item));
  return Object.entries(value as object).flatMap(([field, item]) => signalsOf(`${name}.${field}`, item));
}

function toElement(file: GivenFile, name: string, value: unknown): bigint {
  if (typeof value === "boolean") return BigInt(value);
  const text = String(value).trim();
  const [, sign, digits] = WHOLE_NUMBER.exec(text) ?? [];
  if (digits) return mod(sign ? -BigInt(digits) : BigInt(digits));
  throw new DeclinedFileError(
    file,
    WITH_EXPONENT.test(text)
      ? `gives the signal ${quoteSignal(name)} a number with an exponent, which may have been rounded. Write out all its digits.`
      : `gives the signal ${quoteSignal(name)} a value that is not a whole number, in decimal or as 0x and hexadecimal.`,
  );
}
