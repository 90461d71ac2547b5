// The transaction that created a pool or a contract of accounts. It shows more than the code does: another
// constructor could leave the same code, with a root or a balance of its own choice in storage.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Client, getContractAddress, type Hex, isAddressEqual, keccak256, size, slice } from "viem";
import { getBlock } from "viem/actions";
import { POOL_VERSION, type Pool } from "../../protocol/deployment.ts";
import { type Contract, readArtifact, readCompilation } from "../build/contracts.ts";
import { contractOf, type Listed } from "./contracts.ts";

type Fingerprint = { bytes: number; hash: Hex };

/** The size and Keccak hash of the `bytecode` that each earlier version builds. Version 1 is commit 000390a. */
const EARLIER_CODE: Record<
  Exclude<Pool["version"], typeof POOL_VERSION>,
  Partial<Record<Contract, Fingerprint>>
> = {
  1: {
    NativePool: { bytes: 12_196, hash: "0x62ba76e3c2f9d7e649391b556dec77e562a7b12d8084327255e42425d2cbd76c" },
    TokenPool: { bytes: 13_337, hash: "0x14bdaaddcc52174aa1aa078af901aaa490f03d2e37e2f070c39496bbac17dc02" },
  },
};

/** Returns the arguments of the constructor. Throws unless Slotpool's code created the contract, of its version if it has one. */
export async function checkCreation(rpc: Client, contract: Listed): Promise<Hex> {
  const input = await findCreation(rpc, contract);
  const code = await fingerprintOf(contract);
  if (code && size(input) > code.bytes && keccak256(slice(input, 0, code.bytes)) === code.hash)
    return slice(input, code.bytes);
  const version = "version" in contract ? ` of version ${contract.version}` : "";
  throw new Error(`Other code than Slotpool's ${contractOf(contract)}${version} created it.`);
}

async function fingerprintOf(contract: Listed): Promise<Fingerprint | undefined> {
  if ("version" in contract && contract.version !== POOL_VERSION)
    return EARLIER_CODE[contract.version][contractOf(contract)];
  const { bytecode } = await readArtifact(contractOf(contract));
  return { bytes: size(bytecode), hash: keccak256(bytecode) };
}

async function findCreation(rpc: Client, { address, firstBlock }: Listed): Promise<Hex> {
  const block = await getBlock(rpc, { blockNumber: BigInt(firstBlock), includeTransactions: true }).catch(
    (cause: unknown) => {
      throw new Error(`The RPC does not serve block ${firstBlock}, which created it.`, { cause });
    },
  );
  for (const { to, from, nonce, input } of block.transactions) {
    // An RPC may give a creation's own address as its `to`. The address is derived, since nodes drop old receipts.
    if (to && !isAddressEqual(to, address)) continue;
    if (isAddressEqual(getContractAddress({ from, nonce: BigInt(nonce) }), address)) return input;
  }
  throw new Error(`No transaction of block ${firstBlock} created it.`);
}

/** Writes what an explorer asks for to verify a new contract's source, into a folder with its address as its name. */
export async function writeExplorerFiles(
  parent: string,
  contract: Listed,
  constructorArguments: Hex,
): Promise<void> {
  const { input, ...details } = await readCompilation(contractOf(contract));
  const folder = join(parent, contract.address.toLowerCase());
  await mkdir(folder, { recursive: true });
  for (const [name, content] of Object.entries({
    "standard-input.json": input,
    "details.json": { ...details, constructorArguments: constructorArguments.slice(2) },
  })) {
    await writeFile(join(folder, name), `${JSON.stringify(content, null, 2)}\n`);
  }
}
