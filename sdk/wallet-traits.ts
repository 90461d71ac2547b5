// What kind of account a wallet signs for, and whether it takes several calls in one prompt (EIP-5792).
import { type Address, type Client, getAddress, numberToHex, withTimeout } from "viem";
import { getCode } from "viem/actions";

export type Traits = {
  /**
   * An "ordinary" account pays its own gas. A "sponsorable" one may have it paid by someone else. A "contract", such as
   * a Safe, sends no transaction itself: its calls travel in those of others, perhaps days later.
   */
  kind: "ordinary" | "sponsorable" | "contract";
  /** An "atomic" call group happens whole or not at all. Of a "loose" one, any call may fail alone. */
  callGroups?: "atomic" | "loose";
};

type Capabilities = Record<string, { status?: string; supported?: boolean } | undefined>;

/** The start of the code of an ordinary account that has delegated to a contract (EIP-7702). */
const DELEGATION = "0xef0100";
const OTHER_FUNDS = ["paymasterService", "auxiliaryFunds", "alternateGasFees"];
/** Some wallets never answer a method that they do not know. */
const CAPABILITIES_MS = 3000;

export async function readTraits(rpc: Client, address: Address, chainId: number): Promise<Traits> {
  const [code, capabilities] = await Promise.all([
    getCode(rpc, { address }),
    readCapabilities(rpc, address, chainId).catch((): Capabilities => ({})),
  ]);
  // A Safe uses the name from the standard's draft.
  const status = capabilities.atomicBatch?.supported ? "supported" : capabilities.atomic?.status;
  const callGroups = status && (status === "supported" || status === "ready" ? "atomic" : "loose");
  // A smart account has no code until its first transaction.
  const isSmart = code || status === "supported" || OTHER_FUNDS.some((name) => capabilities[name]?.supported);
  const kind = code && !code.startsWith(DELEGATION) ? "contract" : isSmart ? "sponsorable" : "ordinary";
  return { kind, callGroups: callGroups || undefined };
}

async function readCapabilities(rpc: Client, address: Address, chainId: number): Promise<Capabilities> {
  const chain = numberToHex(chainId);
  // A Safe compares the address with its own as text.
  const ask = (): Promise<Record<string, Capabilities>> =>
    rpc.request({ method: "wallet_getCapabilities", params: [getAddress(address), [chain]] } as never);
  const byChain = await withTimeout(ask, { timeout: CAPABILITIES_MS });
  // Chain 0 stands for every chain.
  return { ...byChain["0x0"], ...byChain[chain] };
}
