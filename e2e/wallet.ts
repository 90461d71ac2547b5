export const WALLET_NAME = "Test wallet";

/** An answer to `eth_sendTransaction` for a transaction that no node has seen. */
export const SWALLOWED = { result: `0x${"11".repeat(32)}` };

export const DECLINED = { error: { code: 4001, message: "User rejected the request." } };

/**
 * Announces a wallet (EIP-6963) in a page or a context, by default with a new funded account. It reaches anvil
 * from Node, as an extension has an RPC of its own. A test may replace its `answers`, by method, with `{ result }`
 * or `{ error }`, or with a function that may give one. `as` lists how it shows itself: "announced", as `window.ethereum`
 * ("global"), as a "wrapper" there, or there only once the page calls `injectWallet` ("late").
 */
export async function installWallet(page, chain, account = undefined, as = ["announced"]) {
  const address = account ?? (await chain.fundedAccount());
  const wallet = { address, answers: {}, requests: [] };
  const accounts = { result: [address] };
  const own = {
    eth_accounts: { result: [] },
    eth_requestAccounts: accounts,
    wallet_requestPermissions: { result: [] },
    wallet_revokePermissions: { result: null },
  };

  await page.exposeFunction("askWallet", async ({ method, params }) => {
    wallet.requests.push({ method, params });
    if (method === "eth_requestAccounts") own.eth_accounts = accounts;
    const answer = wallet.answers[method];
    return (
      (typeof answer === "function" ? await answer(params) : answer) ??
      own[method] ??
      chain.client.request({ method, params }).then(
        (result) => ({ result }),
        ({ code, details }) => ({ error: { code, message: details } }),
      )
    );
  });
  await page.addInitScript(
    ([name, as, uuid]) => {
      const provider = {
        isTestWallet: true,
        async request(request) {
          const { result, error } = await window.askWallet(request);
          if (error) throw Object.assign(new Error(error.message), error);
          return result;
        },
        on() {},
        removeListener() {},
      };
      window.injectWallet = () => Object.assign(window, { ethereum: provider });
      if (as.includes("global")) window.injectWallet();
      if (as.includes("wrapper")) window.ethereum = { ...provider, isMetaMask: true };
      if (!as.includes("announced")) return;
      const icon = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>";
      const detail = { info: { uuid, name, icon, rdns: "test.wallet" }, provider };
      const announce = () => dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail }));
      addEventListener("eip6963:requestProvider", announce);
      announce();
    },
    [WALLET_NAME, as, crypto.randomUUID()],
  );

  const sent = () =>
    wallet.requests.filter(({ method }) => method === "eth_sendTransaction").map(({ params }) => params[0]);
  return Object.assign(wallet, {
    sent,
    /** Broadcasts the last request, for which `answers` had stood in. */
    broadcast: () => chain.client.request({ method: "eth_sendTransaction", params: [sent().at(-1)] }),
  });
}
