// An operator deploys on a mock of Hedera's testnet, and runs a sequencer, its replica and the static site behind
// the Caddyfile of ops/.
import { cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { expect } from "@playwright/test";
import { Hono } from "hono";
import { cors } from "hono/cors";
import solc from "solc";
import { glob } from "tinyglobby";
import { createTestClient, erc20Abi, http, parseUnits, publicActions, walletActions } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { hederaTestnet } from "viem/chains";
import { testTokenAbi } from "../../protocol/abi.ts";
import { scratchStorage } from "../../services/storage.fixture.ts";
import { startAnvil } from "../../tools/anvil.ts";
import { readArtifact } from "../../tools/build/contracts.ts";
import { serveOnLoopback } from "../../tools/serve.ts";
import { spawnService } from "../../tools/spawn.ts";
import { drive } from "../app.ts";
import { driveBenchmark } from "../benchmark.ts";
import { unusedAddress } from "../chain.ts";
import { jsonOf, slotpool, test } from "../stack.ts";
import { installWallet, WALLET_NAME } from "../wallet.ts";
import { startHederaRpc } from "./hedera-rpc.ts";
import { checkAlertMetrics, freePort, startCaddy } from "./operator.ts";

const HBAR = 10n ** 8n;

test("a deployment on Hedera's units takes deposits and relays withdrawals, from the page and a terminal", async ({
  cwd,
  defer,
  page,
}) => {
  const anvil = await startAnvil([
    "--chain-id",
    "296",
    "--auto-impersonate",
    "--block-time",
    "1",
    "--base-fee",
    "0",
    "--gas-price",
    "0",
    "--disable-min-priority-fee",
  ]);
  const relay = await startHederaRpc(anvil.url);
  const { storage, drop } = await scratchStorage();
  defer(anvil.stop, relay.close, drop);
  const inside = createTestClient({
    mode: "anvil",
    chain: hederaTestnet,
    transport: http(anvil.url),
    pollingInterval: 100,
  })
    .extend(publicActions)
    .extend(walletActions);
  const funded = async (address = unusedAddress()) =>
    inside.setBalance({ address, value: 10_000n * HBAR }).then(() => address);
  const [operator, user] = [generatePrivateKey(), generatePrivateKey()];
  const [sequencer, depositor] = await Promise.all(
    [operator, user].map((key) => funded(privateKeyToAddress(key))),
  );
  const mined = async (sending) => inside.waitForTransactionReceipt({ hash: await sending });
  const { contractAddress: token } = await mined(
    inside.deployContract({ ...(await readArtifact("TestToken")), account: depositor, gasPrice: 0n }),
  );
  await mined(
    inside.writeContract({
      address: token,
      abi: testTokenAbi,
      functionName: "faucet",
      gasPrice: 0n,
      account: depositor,
    }),
  );

  const run = (command, key) =>
    jsonOf(slotpool([...command.split(" "), "--json"], { cwd, env: { SLOTPOOL_KEY: key } }));
  const [rpc, port] = [relay.url, await freePort()];
  const [site, api] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  await mkdir(join(cwd, "mirror"));
  const mirror = await serveOnLoopback(new Hono().use(cors(), serveStatic({ root: join(cwd, "mirror") })));
  defer(mirror.close);
  const terms = `--rpc ${rpc} --sequencer ${sequencer} --max-wait 2`;
  await run(
    `deploy --network hedera-testnet --public-rpc ${rpc} --api-url ${api} --mirror ${mirror.url} --out out ` +
      `--pool 100:0.5 ${terms}`,
    operator,
  );
  const { pools, amountPools } = await run(
    `add-pool out --pool 100:0.5:${token} --pool 1..1000:0.5 ${terms}`,
    operator,
  );
  await cp(join(cwd, "out/site/circuits"), join(cwd, "mirror"), { recursive: true });

  await test.step("the explorer's files give the transaction that created the pool", async () => {
    const read = (name) => readFile(join(cwd, "out/explorer", pools[0].address, name), "utf8");
    const { compiler, contract, constructorArguments } = JSON.parse(await read("details.json"));
    const [path, name] = contract.split(":");
    const { evm } = JSON.parse(solc.compile(await read("standard-input.json"))).contracts[path][name];
    const block = await inside.getBlock({
      blockNumber: BigInt(pools[0].firstBlock),
      includeTransactions: true,
    });
    expect(block.transactions[0].input).toBe(`0x${evm.bytecode.object}${constructorArguments}`);
    expect(`v${solc.version()}`).toContain(compiler);
  });
  expect(pools[0]).toMatchObject({ symbol: "HBAR", decimals: 8, denomination: String(100n * HBAR) });
  expect(amountPools).toMatchObject([{ minDeposit: String(HBAR), maxDeposit: String(1000n * HBAR) }]);

  // Where there is a PostgreSQL server, visitors reach a replica, which has no key.
  await writeFile(join(cwd, "deny.txt"), "# No one");
  const shared = ["--json", "--deployment", join(cwd, "out/site/deployment.json"), "--poll", "300"];
  const env = { DATABASE_URL: storage.url };
  const own = [
    "--slot-keys",
    join(cwd, "out/slot-keys"),
    "--deny-list",
    join(cwd, "deny.txt"),
    "--gas-money",
    "2",
    "--rate",
    "TUSD=0.1",
  ];
  const place = storage.url ? ["--port", "0"] : ["--port", String(port), "--data", storage.folder];
  const writer = spawnService("sequencer", [...shared, ...own, ...place], {
    ...env,
    SLOTPOOL_KEY: operator,
  });
  defer(writer.stop);
  await writer.url;
  if (storage.url) {
    const replica = spawnService("sequencer", [...shared, "--api-only", "--port", String(port)], env);
    defer(replica.stop);
    await replica.url;
  }

  const caddy = await startCaddy("Caddyfile", site, cwd, {
    SLOTPOOL_SITE: site,
    SLOTPOOL_API: api,
    SLOTPOOL_FOLDER: join(cwd, "out"),
    SLOTPOOL_SEQUENCER: `127.0.0.1:${port}`,
  });
  defer(caddy.stop);
  const { headers } = await fetch(`${site}/deployment.json`);
  expect(headers.get("content-security-policy")).toContain(`connect-src 'self' ${rpc} ${api} ${mirror.url};`);
  expect(headers.get("access-control-allow-origin")).toBe("*");

  await test.step("a stranger can check the pools, and gets no pass without the ceremony", async () => {
    const { stdout, exitCode } = await slotpool([
      "keys",
      "verify",
      "--deployment",
      `${site}/deployment.json`,
      "--json",
    ]);
    const unchecked = "Not checked, since no ceremony was given.";
    const ofPool = [undefined, undefined, unchecked];
    expect(JSON.parse(stdout).checks.map(({ problem }) => problem)).toEqual([
      ...Array(3).fill(ofPool).flat(),
      // The site and the mirror each serve three keys.
      ...Array(6).fill(unchecked),
    ]);
    expect(exitCode).toBe(1);
  });

  // From here on, only the mirror has the proving key.
  for (const path of await glob("out/site/circuits/withdraw.*.zkey*", { cwd })) await rm(join(cwd, path));

  const deployment = "--deployment out/site/deployment.json";
  await run(`deposit coin.txt --amount 100 ${deployment}`, user);
  await run(`deposit token.txt --amount 100 --token tusd ${deployment}`, user);
  await run("phrase phrase.txt");
  await run(`deposit phrase.txt --amount 250 --pool any ${deployment}`, user);
  expect(await inside.getBalance(pools[0])).toBeGreaterThanOrEqual(100n * HBAR);

  const app = drive(page);
  const wallet = await installWallet(page, {
    fundedAccount: funded,
    client: createTestClient({ mode: "anvil", transport: http(rpc) }),
  });
  await page.goto(`${site}/#/${pools[0].address}/deposit`);
  await app.prepareDeposit();
  await app.button(WALLET_NAME).click();
  await app.pay();
  await app.sees("Your deposit is ready");
  expect(BigInt(wallet.sent()[0].value)).toBe(1005n * 10n ** 17n);

  const recipient = unusedAddress();
  await app.button("Withdraw").click();
  await app.recipientField.fill(recipient);
  await expect(app.fact("Relayer's fee")).toHaveText(/^0\.\d+\sHBAR$/);
  const fee = parseUnits(await app.figure("Relayer's fee"), 8);
  // It covers the 610,000 gas of the new account and the 280,000 of a withdrawal, at 50 tinybars.
  expect(fee).toBeGreaterThan(890_000n * 50n);
  expect(fee).toBeLessThan(890_000n * 50n * 2n);
  await app.withdraw();
  await app.sees("Withdrawal complete");
  expect(await inside.getBalance({ address: recipient })).toBe(100n * HBAR - fee);

  const other = unusedAddress();
  await app.button("Withdraw another note").click();
  await app.fillWithdrawal(await readFile(join(cwd, "token.txt"), "utf8"), other);
  await app.sees("Add 2 HBAR of gas money");
  await app.withdraw();
  await app.sees("Withdrawal complete");
  expect(await inside.getBalance({ address: other })).toBe(2n * HBAR);
  expect(
    await inside.readContract({ address: token, abi: erc20Abi, functionName: "balanceOf", args: [other] }),
  ).toBeGreaterThan(99_000_000n);
  await app.goTo("Pool");
  await expect(app.fact("Read from")).toHaveText("The sequencer");

  await test.step("the any-amount pool pays an exact amount through the relayer", async () => {
    const payee = unusedAddress();
    await run(`withdraw phrase.txt --to ${payee} --amount 123.45 ${deployment}`);
    expect(await inside.getBalance({ address: payee })).toBe(parseUnits("123.45", 8));
  });

  await test.step("the benchmark's page has the circuits of every standard run", async () => {
    await page.goto(`${site}/benchmark.html`);
    const standard = page.getByRole("tab").filter({ hasNotText: "Your circuit" });
    await expect(standard).toHaveCount(5);
    for (const tab of await standard.all()) {
      await tab.click();
      await expect(app.button("Run the benchmark")).toBeEnabled();
      await expect(page.getByText("This site lacks")).toHaveCount(0);
    }
    await page.getByRole("tab", { name: "Hashes" }).click();
    const bench = driveBenchmark(page, app);
    await bench.customise({ Hashes: ["Poseidon2"] });
    await app.button("Start the custom run").click();
    expect((await bench.result()).rows.map(({ failure }) => failure)).toEqual([undefined]);
  });

  await test.step("the alert rules name only metrics that the sequencer has", async () => {
    await checkAlertMetrics("sequencer", await writer.url);
    expect((await fetch(`${api}/metrics`)).status).toBe(404);
  });

  const { exitCode, stderr } = await writer.stop();
  expect(exitCode).toBe(0);
  expect(stderr).not.toMatch(new RegExp(`${recipient}|${operator}|127.0.0.1`, "i"));
  await run(`withdraw coin.txt --to ${other} --link ${deployment}`, operator);
  expect(await inside.getBalance({ address: other })).toBe(102n * HBAR);

  // A request that the proxy cannot pass on is what it would log.
  await fetch(`${api}/a-visitors-request`);
  expect((await caddy.stop()).stderr).not.toContain("a-visitors-request");
});
