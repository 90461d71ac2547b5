// Stand-ins for kinds of wallet, for the SDK's tests and the browser's. Each gives `answers` by method, as `{ result }` or
// `{ error }`, and sends real transactions to anvil.
import { concat, getAddress, numberToHex, pad, size } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";

/** A hardware wallet's refusal, as a browser wallet passes it on. */
export const DECLINED_ON_DEVICE = {
  error: {
    code: -32603,
    message: "Ledger device: Condition of use not satisfied (denied by the user?) (0x6985)",
  },
};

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

/** The answer to `wallet_getCallsStatus` for a call group with these receipts. */
function statusOf(id, receipts) {
  const failed = receipts.filter(({ status }) => status !== "0x1").length;
  const status = failed === 0 ? 200 : failed === receipts.length ? 500 : 600;
  return { result: { version: "2.0.0", id, status, receipts } };
}

/**
 * Makes an address a Safe, and gives its `answers`, after Safe{Wallet}'s own provider. A call waits until `execute`.
 * Until then its hash is known to no node, and the provider makes up a transaction with nonce 0 for it.
 */
export async function actAsSafe(client, address, { hasCallGroups = true } = {}) {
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
      result: hasCallGroups && asked === getAddress(address) ? capabilities : {},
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
 * Gives the `answers` of a wallet with EIP-5792, and the `callGroups` that it has taken. Unless it `isAtomic`, it sends each
 * call in a transaction of its own, and goes on after a failure. `starves(at)` leaves a transaction too little gas.
 */
export async function actAsEip5792Wallet(
  client,
  address,
  { isAtomic = true, starves = (_at) => false } = {},
) {
  if (isAtomic) await delegate(client, address);
  const callGroups = [];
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
      callGroups.push({ id, calls, receipts });
      return { result: { id } };
    },
    wallet_getCallsStatus([id]) {
      const group = callGroups.find((each) => each.id === id);
      return group ? statusOf(id, group.receipts) : { error: { code: 5730, message: "Unknown bundle id" } };
    },
  };
  return { answers, callGroups };
}
