import { type Address, checksumAddress, isAddress } from "viem";
import { allPools, type Deployment } from "./deployment.ts";

export class RecipientError extends Error {
  override name = "RecipientError";
}

/** The zero address, precompiles and system contracts all stand below this one. */
const FIRST_ORDINARY_ADDRESS = 0x10000n;

/** Reads the address that a withdrawal is to pay, and refuses one where the money would be lost. */
export function parseRecipient(
  text: string,
  deployment: Pick<Deployment, "pools" | "amountPools" | "accounts">,
): Address {
  const typed = text.replace(/[\s\p{Cf}]/gu, "").replace(/^0X/, "0x");
  if (!isAddress(typed, { strict: false })) {
    throw new RecipientError(
      "This is not an address. An address is 0x and then 40 digits and letters a to f.",
    );
  }
  const carriesChecksum = /[a-f]/.test(typed) && /[A-F]/.test(typed);
  if (carriesChecksum && checksumAddress(typed) !== typed) {
    throw new RecipientError("This address has a typing mistake (its capitals do not match). Copy it again.");
  }
  const recipient = typed.toLowerCase() as Address;
  if (BigInt(recipient) < FIRST_ORDINARY_ADDRESS) {
    throw new RecipientError("Nobody owns this address, so money sent there is lost. Use one of your own.");
  }
  const contracts = [...allPools(deployment), ...(deployment.accounts ?? [])];
  if (contracts.some(({ address, token }) => recipient === address || recipient === token)) {
    throw new RecipientError("This is the address of a pool or its token. Use one of your own.");
  }
  return recipient;
}
