import pLimit from "p-limit";
import type { Address } from "viem";
import { replaceFile } from "../../sdk/replace-file.node.ts";

/** A deny list in a file, which is replaced whole at each change, as an operator's should be. */
export async function createDenyList(
  path: string,
  first: ReadonlySet<Address>,
): Promise<{
  path: string;
  addresses: ReadonlySet<Address>;
  set(address: Address, isDenied: boolean): Promise<void>;
}> {
  const addresses = new Set(first);
  const inTurn = pLimit(1);
  async function set(address: Address, isDenied: boolean): Promise<void> {
    addresses[isDenied ? "add" : "delete"](address);
    await replaceFile(path, ["# Denied in this run", ...addresses].join("\n"));
  }
  // A list with no address would be taken for one that was cut off.
  await set(`0x${"d".repeat(40)}`, true);
  return { path, addresses, set: (address, isDenied) => inTurn(set, address, isDenied) };
}
