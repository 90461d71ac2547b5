// The child process that parses a large list.
import { type AddressList, ListError, parseAddressList } from "../../protocol/address-list.ts";
import { serveParent } from "../child.ts";

export type ListChild = typeof parse;

async function parse(text: string): Promise<AddressList | { problem: string }> {
  try {
    return parseAddressList(text);
  } catch (error) {
    if (error instanceof ListError) return { problem: error.message };
    throw error;
  }
}

await serveParent(parse);
