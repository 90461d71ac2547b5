import {
  type Address,
  type Client,
  decodeAbiParameters,
  erc20Abi,
  hexToString,
  size,
  toFunctionSelector,
  trim,
} from "viem";
import { call, getCode, readContract } from "viem/actions";
import type { Unit } from "../../protocol/amount.ts";
import type { Network } from "./networks.ts";

/**
 * The code that Hedera shows for a token of its token service: a proxy to 0x167 (HIP-719), or a delegation to it
 * (HIP-1340).
 */
const HTS_CODE = /610167905077618dc65e|^0xef01000{37}167$/;

/** Reads a token's symbol and decimals. Throws unless a pool or accounts could hold the token. */
export async function readToken(address: Address, { chainName }: Network, rpc: Client): Promise<Unit> {
  if (HTS_CODE.test((await getCode(rpc, { address })) ?? "")) {
    throw new Error(
      `${address} is a token of the Hedera Token Service, which the contracts could not receive. Choose an ERC-20 contract.`,
    );
  }
  async function readSymbol(): Promise<string> {
    const { data = "0x" } = await call(rpc, { to: address, data: toFunctionSelector("symbol()") });
    // MKR and other early tokens give a bytes32.
    return size(data) === 32
      ? hexToString(trim(data, { dir: "right" }))
      : decodeAbiParameters([{ type: "string" }], data)[0];
  }
  const token = { address, abi: erc20Abi };
  const [symbol, decimals] = await Promise.all([
    readSymbol(),
    readContract(rpc, { ...token, functionName: "decimals" }),
    readContract(rpc, { ...token, functionName: "balanceOf", args: [address] }),
    readContract(rpc, { ...token, functionName: "allowance", args: [address, address] }),
  ]).catch((cause: unknown) => {
    throw new Error(`${address} is not an ERC-20 token on ${chainName}.`, { cause });
  });
  if (!/^[^\p{C}=]{1,32}$/u.test(symbol)) throw new Error(`${address} has no symbol that could be shown.`);
  return { symbol, decimals };
}
