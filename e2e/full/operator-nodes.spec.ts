// An operator deploys private accounts with no pool, and runs three nodes that reach each other only through the
// Caddyfile of ops/. The chain is real geth under Amsterdam's rules, where a payout takes the most gas.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { erc20Abi } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { sepolia } from "viem/chains";
import { testTokenAbi } from "../../protocol/abi.ts";
import { createClient, createPhrase, memoryStore } from "../../sdk/index.ts";
import { deployTestToken } from "../../tools/deploy/contracts.ts";
import { readDeployment } from "../../tools/deploy/deployment-file.ts";
import { startGeth } from "../../tools/geth.ts";
import { spawnService } from "../../tools/spawn.ts";
import { outputOf, slotpool, test } from "../stack.ts";
import { checkAlertMetrics, freePort, startCaddy, walletOn } from "./operator.ts";

test("three nodes behind Caddy settle openings, a transfer and a token's withdrawal on geth", async ({
  cwd,
  defer,
}) => {
  const keys = Array.from({ length: 5 }, generatePrivateKey);
  const [payerKey, payeeKey, ...nodeKeys] = keys;
  const funded = keys.map(privateKeyToAddress);
  const geth = await startGeth({ rules: "amsterdam", funded, chainId: sepolia.id, blockSeconds: 1 });
  defer(geth.stop);
  const [payer, payee] = [payerKey, payeeKey].map((key) => walletOn(geth, key));

  const run = (command, key) => outputOf(slotpool(command.split(" "), { cwd, env: { SLOTPOOL_KEY: key } }));
  const [token, ...nodes] = await Promise.all([
    deployTestToken(payer),
    ...nodeKeys.map(async (key) => ({
      key,
      id: await run("node-id", key),
      port: await freePort(),
      url: `http://127.0.0.1:${await freePort()}`,
    })),
  ]);
  await payer.writeContract({ address: token, abi: testTokenAbi, functionName: "faucet" });
  await run(
    `deploy --network sepolia --rpc ${geth.url} --public-rpc ${geth.url} --out out --max-wait 3 --no-benchmark ` +
      `--accounts 0.001:${token} ${nodes.map(({ id, url }) => `--node ${id},${url}`).join(" ")}`,
    payeeKey,
  );

  const [file, denyList] = [join(cwd, "out/site/deployment.json"), join(cwd, "deny.txt")];
  await writeFile(denyList, "# No one");
  const [direct] = await Promise.all(
    nodes.map(async ({ key, port, url }) => {
      const node = spawnService(
        "node",
        [
          ...["--deployment", file, "--keys", join(cwd, "out/slot-keys"), "--deny-list", denyList],
          ...["--port", String(port), "--confirmations", "0", "--poll", "200", "--json"],
        ],
        { SLOTPOOL_KEY: key },
      );
      defer(node.stop);
      const env = { SLOTPOOL_NODE_URL: url, SLOTPOOL_NODE: `127.0.0.1:${port}` };
      defer((await startCaddy("Caddyfile.node", url, cwd, env)).stop);
      return node.url;
    }),
  );

  const deployment = await readDeployment(file);
  const client = await createClient({ deployment, store: memoryStore(), prefetchKeys: false, pollMs: 250 });
  defer(client.stop);
  const [from, to] = await Promise.all(
    [payer, payee].map(({ account: { address } }) =>
      client.openAccount({ address, token, phrase: createPhrase() }),
    ),
  );
  await Promise.all([
    from.send(await from.planOpen({ amount: 1_000_000_000n }), { signer: payer }),
    to.send(await to.planOpen(), { signer: payee }),
  ]);
  // These two can share a batch, which saves the time of a proof.
  const payments = [{ to: to.address, amount: 12_340_000n }];
  await from.send(await from.planTransfer({ payments }), { signer: payer, until: "queued" });
  await from.send(await from.planWithdrawal({ amount: 500_000_000n }), { signer: payer });

  // The payer had deposited all its tokens, so the payout has created a word within its allowance of gas.
  const balanceOf = { address: token, abi: erc20Abi, functionName: "balanceOf", args: [from.address] };
  expect(await payer.readContract(balanceOf)).toBe(500_000_000n);
  expect([(await from.view()).balance, (await to.view()).balance]).toEqual([487_660_000n, 12_340_000n]);
  expect(await client.recoverAccountKey({ address: to.address, token, signer: payee })).toBe(
    await to.exportKey(),
  );

  for (const { url } of nodes) {
    await expect
      .poll(async () => (await fetch(`${url}/health`)).json())
      .toEqual({ healthy: true, problems: {} });
    expect((await fetch(`${url}/metrics`)).status).toBe(404);
  }
  await checkAlertMetrics("node", direct);
});
