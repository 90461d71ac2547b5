import { type Address, checksumAddress, isAddress } from "viem";
import { allContracts, type Deployment } from "./deployment.ts";
import { t } from "./text.ts";

export class RecipientError extends Error {
  override name = "RecipientError";
}

/** The zero address, precompiles and system contracts all stand below this one. */
const FIRST_ORDINARY_ADDRESS = 0x10000n;

/** The short names (ERC-3770) with which Safe and others mark an address's chain. */
// biome-ignore format: a table
const SHORT_NAMES = new Map(Object.entries({
  eth: 1, oeth: 10, bnb: 56, bnbt: 97, gno: 100, matic: 137, pol: 137, "hedera-mainnet": 295, "hedera-testnet": 296,
  base: 8453, arb1: 42161, avax: 43114, linea: 59144, basesep: 84532, scr: 534352, sep: 11155111,
}));

/** Reads the address that a withdrawal is to pay, and refuses one where the money would be lost. */
export function parseRecipient(
  text: string,
  deployment: Pick<Deployment, "chainId" | "pools" | "amountPools" | "accounts">,
): Address {
  const typed = withoutChain(text.replace(/[\s\p{Cf}]/gu, ""), deployment.chainId).replace(/^0X/, "0x");
  if (!isAddress(typed, { strict: false })) {
    throw new RecipientError(
      t`This is not an address. An address is 0x and then 40 digits and letters a to f.`,
    );
  }
  const carriesChecksum = /[a-f]/.test(typed) && /[A-F]/.test(typed);
  if (carriesChecksum && checksumAddress(typed) !== typed) {
    throw new RecipientError(
      t`This address has a typing mistake (its capitals do not match). Copy it again.`,
    );
  }
  const recipient = typed.toLowerCase() as Address;
  if (BigInt(recipient) < FIRST_ORDINARY_ADDRESS) {
    throw new RecipientError(t`Nobody owns this address, so money sent there is lost. Use one of your own.`);
  }
  if (allContracts(deployment).some(({ address, token }) => recipient === address || recipient === token)) {
    throw new RecipientError(t`This is the address of a pool or its token. Use one of your own.`);
  }
  return recipient;
}

/** Takes the address out of a wallet's link (ERC-681) or from behind a short name, and throws if that is for another chain. */
function withoutChain(text: string, chainId: number): string {
  const [, prefix, address = "", id, rest] =
    /^([\w-]{1,20}):(?:pay-)?(0x\w*)(?:@(\w{1,20}))?(.*)$/i.exec(text) ?? [];
  if (!prefix) return text;
  // In a link to transfer a token, the first address is the token's.
  if (rest)
    throw new RecipientError(t`This link holds more than an address. Give the recipient's address alone.`);
  const name = prefix.toLowerCase();
  const named = [...(name === "ethereum" ? [] : [SHORT_NAMES.get(name)]), ...(id ? [Number(id)] : [])];
  if (!named.every(Number.isInteger))
    throw new RecipientError(
      t`This address names a chain that Slotpool does not know. If it is this one, give the address alone.`,
    );
  const other = named.find((each) => each !== chainId);
  if (other === undefined) return address;
  throw new RecipientError(
    t`This address is for another chain (${other}), and this is chain ${chainId}. Its owner may not control it here, so ask them.`,
  );
}
