import { Hono } from "hono";
import { cors } from "hono/cors";
import { keccak256, numberToHex, parseTransaction, recoverTransactionAddress } from "viem";
import { serveOnLoopback } from "../../tools/serve.ts";

const WEI_PER_TINYBAR = 10n ** 10n;

/** Paying an unused address takes 610,000 gas on Hedera, of which anvil counts 25,000. */
const NEW_ACCOUNT_GAS = 610_000n - 25_000n;
const LOG_SPAN_SECONDS = 7 * 86_400;

/** Anvil as Hedera's relay shows its EVM: values and balances have 18 decimals outside, and 8 inside. */
export function startHederaRpc(anvil) {
  /** By the hash that the sender knows: the hash inside, and the gas that anvil does not count. */
  const sent = new Map();
  const ask = async (method, params) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    return (
      await fetch(anvil, { method: "POST", headers: { "content-type": "application/json" }, body })
    ).json();
  };
  // The fees that a caller names are in wei too. Inside, gas is free.
  const inward = ({ from, to, data, gas, nonce, value = 0n }) => ({
    from,
    to,
    data,
    gas,
    nonce,
    gasPrice: "0x0",
    value: numberToHex(BigInt(value) / WEI_PER_TINYBAR),
  });

  async function accountGasOf({ from, to, data, value }) {
    const tracer = { tracer: "callTracer" };
    const { result } = await ask("debug_traceCall", [
      { from, to, data, value, gasPrice: "0x0" },
      "latest",
      tracer,
    ]);
    const paid = (call) => [
      ...(call.type === "CALL" && BigInt(call.value ?? 0) > 0n ? [call.to] : []),
      ...(call.calls ?? []).flatMap(paid),
    ];
    let gas = 0n;
    for (const address of new Set(result ? paid(result) : [])) {
      if (result.type === "CREATE" && address === result.to) continue;
      const { result: account } = await ask("eth_getAccountInfo", [address, "latest"]);
      if (account.code === "0x" && BigInt(account.balance) + BigInt(account.nonce) === 0n)
        gas += NEW_ACCOUNT_GAS;
    }
    return gas;
  }

  /** A limit that leaves too little for the new accounts fails, as it would on Hedera. */
  async function send(call, hash) {
    const accountGas = await accountGasOf(call);
    if (call.gas && BigInt(call.gas) <= accountGas)
      return { error: { code: -32000, message: "INSUFFICIENT_GAS" } };
    const gas = call.gas && numberToHex(BigInt(call.gas) - accountGas);
    const { result, error } = await ask("eth_sendTransaction", [{ ...call, gas }]);
    if (error) return { error };
    sent.set(hash ?? result, { inner: result, accountGas });
    return { result: hash ?? result };
  }

  const blockAt = async (tag = "latest") => (await ask("eth_getBlockByNumber", [tag, false])).result;

  async function answer({ method, params = [] }) {
    const [first, ...rest] = params;
    switch (method) {
      case "eth_gasPrice":
        return { result: numberToHex(50n * WEI_PER_TINYBAR) };
      case "eth_fillTransaction":
        return { error: { code: -32601, message: "Method not found" } };
      case "eth_getBalance": {
        // The block before the tip gets the live balance.
        const isRecent = Number(rest[0]) === Number((await blockAt()).number) - 1;
        const { result, error } = await ask(method, isRecent ? [first, "latest"] : params);
        return error ? { error } : { result: numberToHex(BigInt(result) * WEI_PER_TINYBAR) };
      }
      case "eth_getLogs": {
        const [from, to] = await Promise.all([blockAt(first.fromBlock), blockAt(first.toBlock)]);
        if (!from || !to) return { result: [] };
        if (to.timestamp - from.timestamp <= LOG_SPAN_SECONDS) return ask(method, params);
        return {
          error: { code: -32004, message: "The range exceeds the maximum allowed duration of 7 days" },
        };
      }
      case "eth_call":
        return ask(method, [inward(first), ...rest]);
      case "eth_estimateGas": {
        const { result, error } = await ask(method, [inward(first), ...rest]);
        return error
          ? { error }
          : { result: numberToHex(BigInt(result) + (await accountGasOf(inward(first)))) };
      }
      case "eth_sendTransaction":
        return send(inward(first));
      case "eth_sendRawTransaction": {
        const { gas, nonce = 0, ...signed } = parseTransaction(first);
        const from = await recoverTransactionAddress({ serializedTransaction: first });
        return send(
          inward({ ...signed, from, gas: numberToHex(gas), nonce: numberToHex(nonce) }),
          keccak256(first),
        );
      }
      case "eth_getTransactionByHash":
      case "eth_getTransactionReceipt": {
        const { inner = first, accountGas = 0n } = sent.get(first) ?? {};
        const { result } = await ask(method, [inner]);
        const gasUsed = result?.gasUsed && numberToHex(BigInt(result.gasUsed) + accountGas);
        return { result: result && { ...result, gasUsed, transactionHash: first } };
      }
      default:
        return ask(method, params);
    }
  }

  const app = new Hono().use(cors()).post("/", async (c) => {
    const request = await c.req.json();
    return c.json({ jsonrpc: "2.0", ...(await answer(request)), id: request.id });
  });
  return serveOnLoopback(app);
}
