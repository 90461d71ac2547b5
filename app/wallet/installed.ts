// The wallets that the visitor can choose from.
import { useQuery } from "@tanstack/react-query";
import { type Connector, mock, useConnectors } from "wagmi";
import { UNANNOUNCED } from "./config.ts";

/** Some wallets set `window.ethereum` after the page has started, and send no event. */
const LOOK_MS = 500;

export const isDemo = (connector: Connector): boolean => connector.type === mock.type;

/** Gives `undefined` until the browser has been looked at. */
export function useInstalled(): Connector[] | undefined {
  const connectors = useConnectors();
  const announced = connectors.filter((each) => !isDemo(each) && each.id !== UNANNOUNCED);
  const { data: hasAnother } = useQuery({
    queryKey: ["unannounced wallet", announced.length],
    queryFn: async () => isAnother(await Promise.all(announced.map((each) => each.getProvider()))),
    refetchInterval: LOOK_MS,
  });
  return hasAnother === undefined
    ? undefined
    : connectors.filter(({ id }) => hasAnother || id !== UNANNOUNCED);
}

/**
 * Whether `window.ethereum` is a wallet that has not announced itself. One that has may put a wrapper there, so they are
 * told apart by flags such as `isRabby`. Nearly all claim `isMetaMask`.
 */
function isAnother(announced: readonly unknown[]): boolean {
  const { ethereum } = window as { ethereum?: Record<string, unknown> };
  if (typeof ethereum?.request !== "function") return false;
  const isOwnFlag = (name: string): boolean =>
    /^is(?!MetaMask)/.test(name) &&
    ethereum[name] === true &&
    !announced.some((provider) => (provider as typeof ethereum)[name]);
  return announced.length === 0 || Object.keys(ethereum).some(isOwnFlag);
}
