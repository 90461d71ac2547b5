import { expect, test } from "vitest";
import { openWallet } from "./signer.ts";

const address = `0x${"11".repeat(20)}`;
const pool = `0x${"33".repeat(20)}`;
const sent = { transaction: `0x${"22".repeat(32)}`, nonce: 0 };

/** Its node has counted the transaction, and shows whatever block and receipt `node` has at the time. */
function walletOn(node) {
  const answers = { eth_chainId: "0x1", eth_getTransactionCount: "0x1" };
  const request = async ({ method, params }) =>
    method === "eth_getCode" ? (params[0] === pool ? "0x00" : "0x") : { ...answers, ...node }[method];
  return openWallet({ chainId: 1 }, { request }, address, { address: pool });
}

test("a transaction that a node counts before it shows its block is not taken for a failed one", async () => {
  const node = { eth_blockNumber: "0x7", eth_getTransactionReceipt: null };
  const wallet = await walletOn(node);
  expect(await wallet.inspect(sent)).toEqual(sent);
  Object.assign(node, { eth_blockNumber: "0x8", eth_getTransactionReceipt: { status: "0x1" } });
  expect(await wallet.inspect(sent)).toEqual({ ...sent, nonceUsedIn: 8, hasSucceeded: true });
});

test("one that still has no receipt at the second look was replaced", async () => {
  const wallet = await walletOn({ eth_blockNumber: "0x7", eth_getTransactionReceipt: null });
  expect(await wallet.inspect(await wallet.inspect(sent))).toEqual({
    ...sent,
    nonceUsedIn: 7,
    hasSucceeded: false,
  });
});
