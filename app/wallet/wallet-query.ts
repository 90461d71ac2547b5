import { useQuery } from "@tanstack/react-query";
import { type Address, createClient, custom, type EIP1193Provider } from "viem";
import { useConnection } from "wagmi";
import type { Payer } from "../../sdk/funds.ts";
import { useRuntime } from "../runtime/runtime.ts";

const REFRESH_MS = 5000;

/** Asks about the connected account through its own wallet, so that the site's RPC learns nothing of it. */
export function useWalletQuery<T>(
  key: readonly unknown[],
  question: (payer: Payer) => Promise<T>,
): T | undefined {
  const { chainId } = useRuntime().deployment;
  const { address, connector } = useConnection();
  const { data, isError } = useQuery({
    queryKey: ["wallet", connector?.uid, address, ...key],
    async queryFn() {
      const provider = (await connector?.getProvider()) as EIP1193Provider;
      const rpc = createClient({ transport: custom(provider, { retryCount: 0 }) });
      return question({ rpc, chainId, address: address as Address });
    },
    enabled: address !== undefined,
    refetchInterval: REFRESH_MS,
    gcTime: 0,
  });
  return isError ? undefined : data;
}
