import { concat, getAddress, numberToHex, pad, size } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";

export const WALLET_NAME = "Test wallet";

/** An answer to `eth_sendTransaction` for a transaction that no node has seen. */
export const SWALLOWED = { result: `0x${"11".repeat(32)}` };

export const DECLINED = { error: { code: 4001, message: "User rejected the request." } };

/** A hardware wallet's refusal, as a browser wallet passes it on. */
export const DECLINED_ON_DEVICE = {
  error: {
    code: -32603,
    message: "Ledger device: Condition of use not satisfied (denied by the user?) (0x6985)",
  },
};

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
    ([name, as]) => {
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
      const detail = { info: { uuid: crypto.randomUUID(), name, icon, rdns: "test.wallet" }, provider };
      const announce = () => dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail }));
      addEventListener("eip6963:requestProvider", announce);
      announce();
    },
    [WALLET_NAME, as],
  );

  const sent = () =>
    wallet.requests.filter(({ method }) => method === "eth_sendTransaction").map(({ params }) => params[0]);
  return Object.assign(wallet, {
    sent,
    /** Broadcasts the last request, for which `answers` had stood in. */
    broadcast: () => chain.client.request({ method: "eth_sendTransaction", params: [sent().at(-1)] }),
  });
}

/**
 * A smart account's code. It takes coins, and makes the calls in its calldata, each given as three words (address, value,
 * length) and then its data. If one fails, it undoes them all.
 */
const EXECUTOR =
  "0x5f5b803611600957005b806040013580826060015f375f5f825f856020013586355af16029575f5ffd5b01606001600156";

const encodeCalls = (calls) =>
  concat(
    calls.flatMap(({ to, value = "0x0", data }) => [pad(to), pad(value), pad(numberToHex(size(data))), data]),
  );

const newAddress = () => privateKeyToAddress(generatePrivateKey());

/** Mines a transaction from `from`, or else from a stranger who pays its gas, and gives its receipt. */
async function mine(client, call, from = undefined) {
  const sender = from ?? newAddress();
  if (!from) await client.setBalance({ address: sender, value: 10n ** 18n });
  await client.impersonateAccount({ address: sender });
  const params = [{ gas: numberToHex(3_000_000), ...call, from: sender }];
  const hash = await client.request({ method: "eth_sendTransaction", params });
  await client.waitForTransactionReceipt({ hash });
  return client.request({ method: "eth_getTransactionReceipt", params: [hash] });
}

async function delegate(client, address) {
  const executor = newAddress();
  await client.setCode({ address: executor, bytecode: EXECUTOR });
  await client.setCode({ address, bytecode: concat(["0xef0100", executor]) });
}

/** The answer to `wallet_getCallsStatus` for a bundle with these receipts. */
function statusOf(id, receipts) {
  const failed = receipts.filter(({ status }) => status !== "0x1").length;
  const status = failed === 0 ? 200 : failed === receipts.length ? 500 : 600;
  return { result: { version: "2.0.0", id, status, receipts } };
}

/**
 * Makes an address a Safe, and gives its `answers`, after Safe{Wallet}'s own provider. A call waits until `execute`.
 * Until then its hash is known to no node, and the provider makes up a transaction with nonce 0 for it.
 */
export async function actAsSafe(client, address, { hasBundles = true } = {}) {
  await client.setCode({ address, bytecode: EXECUTOR });
  await client.setNonce({ address, nonce: 1 });
  const proposals = new Map();
  function propose(calls, safeTxGas) {
    const hash = generatePrivateKey();
    proposals.set(hash, { calls, safeTxGas });
    return hash;
  }
  const capabilities = { [numberToHex(client.chain.id)]: { atomicBatch: { supported: true } } };
  const answers = {
    eth_sendTransaction: ([call]) => ({ result: propose([call], call.gas) }),
    eth_getTransactionByHash: ([hash]) =>
      proposals.has(hash) ? { result: { hash, from: address, nonce: 0, blockNumber: null } } : undefined,
    wallet_getCapabilities: ([asked]) => ({
      result: hasBundles && asked === getAddress(address) ? capabilities : {},
    }),
    wallet_sendCalls: ([{ calls }]) => ({ result: { id: propose(calls) } }),
    wallet_getCallsStatus([id]) {
      if (!proposals.has(id)) return { error: { code: -32000, message: "Transaction not found" } };
      const { receipt } = proposals.get(id);
      return receipt ? statusOf(id, [receipt]) : { result: { id, status: 100 } };
    },
  };
  const waiting = () => [...proposals.values()].filter(({ receipt }) => !receipt);
  async function execute() {
    for (const each of waiting())
      each.receipt = await mine(client, { to: address, data: encodeCalls(each.calls) });
  }
  return { answers, waiting, execute };
}

/** Makes an address a delegated account (EIP-7702) whose gas a sponsor pays, and gives its `answers`. */
export async function actAsSponsored(client, address) {
  await delegate(client, address);
  const send = async ([call]) => ({
    result: (await mine(client, { to: address, data: encodeCalls([call]) })).transactionHash,
  });
  return { answers: { eth_sendTransaction: send } };
}

/**
 * Gives the `answers` of a wallet with EIP-5792, and the `bundles` that it has taken. Unless it `isAtomic`, it sends each
 * call in a transaction of its own, and goes on after a failure. `starves(at)` leaves a transaction too little gas.
 */
export async function actAsBundler(client, address, { isAtomic = true, starves = (_at) => false } = {}) {
  if (isAtomic) await delegate(client, address);
  const bundles = [];
  let sent = 0;
  const atomic = { status: isAtomic ? "supported" : "unsupported" };
  const answers = {
    wallet_getCapabilities: () => ({ result: { [numberToHex(client.chain.id)]: { atomic } } }),
    async wallet_sendCalls([{ version, id, from, atomicRequired, calls }]) {
      if (version !== "2.0.0") return { error: { code: -32602, message: "Invalid params" } };
      if (atomicRequired && !isAtomic) return { error: { code: 5760, message: "Atomicity not supported" } };
      const receipts = [];
      for (const call of isAtomic ? [{ to: from, data: encodeCalls(calls) }] : calls) {
        const gas = starves(sent++) && { gas: numberToHex(21_000 + 40 * size(call.data)) };
        receipts.push(await mine(client, { ...call, ...gas }, from));
      }
      bundles.push({ id, calls, receipts });
      return { result: { id } };
    },
    wallet_getCallsStatus([id]) {
      const bundle = bundles.find((each) => each.id === id);
      return bundle ? statusOf(id, bundle.receipts) : { error: { code: 5730, message: "Unknown bundle id" } };
    },
  };
  return { answers, bundles };
}
