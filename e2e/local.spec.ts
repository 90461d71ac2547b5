import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { createPublicClient, http, parseEther } from "viem";
import { accountsAbi, amountPoolAbi } from "../protocol/abi.ts";
import { toVerifyingKey, verifyingKeyHash } from "../protocol/proof.ts";
import { awaitAccounts, slotpool, test } from "./stack.ts";

const get = async (path) => (await fetch(new URL(path, process.env.SLOTPOOL_URL))).json();

test("a port in use and a bad deny list are each named in one line, before anything is reset", async ({
  cwd: data,
}) => {
  const { port } = new URL(process.env.SLOTPOOL_URL);
  expect(await slotpool(["local", "--reset", "--data", data, "--port", port])).toMatchObject({
    exitCode: 1,
    stderr: `slotpool: Port ${port} is in use. Stop what listens there, or choose another with --port.`,
  });
  expect(await slotpool(["local", "--data", data, "--deny-list", join(data, "gone")])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/^slotpool: The list gone is unusable\. It cannot be read \(ENOENT\)\.$/),
  });

  await writeFile(join(data, "chain.json"), "someone's file");
  expect((await slotpool(["local", "--reset", "--data", data, "--port", "0"])).stderr).toContain(
    "did not make",
  );
  expect(await readFile(join(data, "chain.json"), "utf8")).toBe("someone's file");
});

test("each any-amount pool checks its proofs with the keys that the site serves", async () => {
  const [{ amountPools, rpcUrl }, manifest] = [
    await get("/deployment.json"),
    await get("/circuits/manifest.json"),
  ];
  expect(amountPools).toMatchObject([
    { symbol: "ETH", minDeposit: String(parseEther("0.001")), maxDeposit: String(parseEther("1000")) },
    { symbol: "TUSD" },
  ]);
  const rpc = createPublicClient({ transport: http(rpcUrl) });
  for (const name of ["spend", "slot"]) {
    const key = toVerifyingKey(await get(`/circuits/${manifest[name].verificationKey.path}`));
    for (const { address } of amountPools)
      expect(await rpc.readContract({ address, abi: amountPoolAbi, functionName: `${name}KeyHash` })).toBe(
        verifyingKeyHash(key),
      );
  }
});

test("the accounts have the served settle key, demo accounts to pay, and three nodes behind the gateway", async () => {
  const { accounts, accountsProgress, demo, rpcUrl } = await awaitAccounts(process.env.SLOTPOOL_URL);
  expect(accountsProgress).toBeUndefined();
  expect(accounts).toMatchObject([{ symbol: "ETH" }, { symbol: "TUSD" }]);
  expect(demo.payees).toHaveLength(3);

  const { settle } = await get("/circuits/manifest.json");
  const keyHash = verifyingKeyHash(toVerifyingKey(await get(`/circuits/${settle.verificationKey.path}`)));
  const rpc = createPublicClient({ transport: http(rpcUrl) });
  for (const { address } of accounts) {
    const read = (functionName, ...args) =>
      rpc.readContract({ address, abi: accountsAbi, functionName, args });
    expect(await read("settleKeyHash")).toBe(keyHash);
    for (const payee of demo.payees) expect((await read("accounts", payee))[0]).not.toBe(0n);
  }
  for (const { url, address } of accounts[0].nodes)
    expect(
      (await (await fetch(`${url}/metrics`)).text()).toLowerCase(),
      "each URL is its own node's",
    ).toContain(address);
});

test("another site cannot drive the local chain, and a wallet can", async () => {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "eth_chainId" });
  const ask = (origin) =>
    fetch(`${process.env.SLOTPOOL_URL}/rpc`, { method: "POST", body, headers: { origin } });
  expect((await ask("https://example.org")).status).toBe(403);
  expect((await ask("chrome-extension://wallet")).status).toBe(200);
});
