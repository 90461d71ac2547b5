// The visitor's wallets, and how the client's worker reaches them.

import { type Address, BaseError, type EIP1193Provider, http, UserRejectedRequestError } from "viem";
import {
  type Config,
  type Connector,
  type CreateConnectorFn,
  createConfig,
  createStorage,
  injected,
  mock,
} from "wagmi";
import { getConnection } from "wagmi/actions";
import { chainOf, type Deployment, isLocal } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { Wallet } from "../../workers/sending.ts";
import { readText, writeText } from "../runtime/stored.ts";

/** The account that the user saw when they agreed to send. */
export type Sender = { address: Address; connector: Connector };

/** wagmi's own default throws where the browser blocks site data. */
const WALLET_STORAGE = {
  getItem: (key: string) => readText("localStorage", key),
  setItem: (key: string, text: string) => void writeText("localStorage", key, text),
  removeItem: (key: string) => void writeText("localStorage", key, undefined),
};

/** The id of wagmi's connector for whatever `window.ethereum` holds. */
export const UNANNOUNCED = "injected";

export const nameOf = ({ id, name }: Connector): string => (id === UNANNOUNCED ? t`Browser wallet` : name);

/** wagmi adds the visitor's own wallets as they announce themselves (EIP-6963). */
export function walletConfig(deployment: Deployment): Config {
  const { demo, chainId } = deployment;
  return createConfig({
    chains: [chainOf(deployment)],
    transports: { [chainId]: http() },
    storage: createStorage({ storage: WALLET_STORAGE }),
    connectors: [
      ...(demo && isLocal(deployment)
        ? [
            demoWallet(t`Demo account`, demo.account),
            demoWallet(t`Deny-listed demo account`, demo.deniedAccount),
          ]
        : []),
      injected(),
    ],
  });
}

/** The local chain signs for its unlocked accounts, so the page holds no key. */
function demoWallet(name: string, account: Address): CreateConnectorFn {
  return (config) => ({ ...mock({ accounts: [account] })(config), id: account, name });
}

export function walletOf(connector: Connector): Wallet {
  return async (call) => {
    try {
      const provider = (await connector.getProvider()) as EIP1193Provider;
      return { result: await provider.request(call as never) };
    } catch (error) {
      return { error: { code: (error as { code?: number } | undefined)?.code, message: messageOf(error) } };
    }
  };
}

/** Whichever wallet is connected at the time. With none, it fails: the site's RPC is no fallback. */
export function connectedWallet(wallets: Config): Wallet {
  return async (call) => {
    const { connector, chain, status } = getConnection(wallets);
    if (status === "connected" && chain) return walletOf(connector)(call);
    return { error: { message: t`No wallet is connected to this chain.` } };
  };
}

export function describeWalletError(error: Error & { code?: unknown }): string {
  return error.code === UserRejectedRequestError.code
    ? t`You declined the request in your wallet.`
    : t`Your wallet reported an error: “${messageOf(error)}”.`;
}

/** viem's full message would quote the whole request. */
function messageOf(error: unknown): string {
  if (error instanceof BaseError) return error.details || error.shortMessage;
  return String((error as Error | undefined)?.message ?? error);
}
