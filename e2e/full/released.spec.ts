// What commit 000390a stored opens whole. These tests use only commands, pages and HTTP, so that they outlive
// any change of the code behind those. Each passes alone, and after those above it.
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import pLimit from "p-limit";
import { createTestClient, erc20Abi, http, parseAbi, publicActions, toHex } from "viem";
import { mnemonicToAccount } from "viem/accounts";
import { foundry } from "viem/chains";
import { toSubmission } from "../../bench/submissions.ts";
import { ARRIVED, drive } from "../app.ts";
import { unusedAddress } from "../chain.ts";
import { fixture, readFixture, restoreDataFolder } from "../released/restore.ts";
import { awaitAccounts, jsonOf, scratchFolder, slotpool, startStack } from "../stack.ts";

const PASSPHRASE = "correct horse battery";

const answers = await readFixture("answers.json");
const { pools, demo } = await readFixture("deployment.json");
const [oneEther, tenthEther, tenEther, token] = pools;

const price = ({ denomination, commitFee }) => BigInt(denomination) + BigInt(commitFee);
const anvilAccount = (addressIndex) => mnemonicToAccount(`${"test ".repeat(11)}junk`, { addressIndex });
const notes = (file) => fixture(`notes/${file}`);

/** Today's stack at `url`, reached by the released `deployment.json`. */
async function reach(url, folder) {
  const deployment = join(folder, "deployment.json");
  await writeFile(deployment, JSON.stringify(await readFixture("deployment.json", url)));
  const client = createTestClient({ mode: "anvil", chain: foundry, transport: http(`${url}/rpc`) }).extend(
    publicActions,
  );

  const options = ["--deployment", deployment, "--circuits", `${url}/circuits`, "--json"];
  const run = (args, env = {}) => jsonOf(slotpool([...args, ...options], { env }));

  /** Runs a command that sends from one of anvil's accounts. */
  const send = (args, account) => run(args, { SLOTPOOL_KEY: toHex(account.getHdKey().privateKey) });

  const balance = (pool, address) =>
    pool.token
      ? client.readContract({
          address: pool.token,
          abi: erc20Abi,
          functionName: "balanceOf",
          args: [address],
        })
      : client.getBalance({ address });
  const status = (file) => run(["status", notes(file)]);
  const get = (path) => fetch(url + path);
  const getJson = async (path) => (await get(path)).json();
  return { url, client, run, send, balance, status, get, getJson };
}

/** Kills a first start once it has begun to add to the folder. */
async function interruptStart(data) {
  const start = slotpool(["local", "--port", "0", "--data", data]);
  const manifest = () => readFile(join(data, "withdraw-keys/manifest.json"), "utf8");
  await expect
    .poll(manifest, { intervals: [50] })
    .toContain("spend")
    .finally(() => start.kill("SIGKILL"));
  await start;
}

const test = base.extend({
  stack: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const folder = await scratchFolder();
      const data = join(folder, "data");
      await restoreDataFolder(data);
      await interruptStart(data);
      const { url, stop } = await startStack({ data, stderr: ["pipe", "inherit"] });
      await use({ ...(await reach(url, folder)), data });
      await stop();
      await rm(folder, { recursive: true });
    },
    { scope: "worker", timeout: 600_000 },
  ],
  baseURL: ({ stack }, use) => use(stack.url),
  storageState: async ({ stack }, use) => use(await readFixture("browser.json", stack.url)),
  app: ({ page }, use) => use(drive(page, oneEther)),
});

/** Opens the remembered phrase. The stored settings read the chain through a wallet, so one is connected first. */
async function unlock(app, page) {
  await app.open("settings");
  await app.button("Demo account").click();
  await app.goTo("My notes");
  await page.getByLabel("Passphrase").fill(PASSPHRASE);
  await app.button("Unlock").click();
}

test("the data folder starts with its pools, and the withdrawal that waited in it is paid", async ({
  stack,
}) => {
  expect(await stack.getJson("/deployment.json")).toMatchObject(
    await readFixture("deployment.json", stack.url),
  );
  const { id, recipient, fee } = answers.job;
  await expect.poll(() => stack.getJson(`/api/jobs/${id}`)).toMatchObject({ state: "paid" });
  expect(await stack.balance(oneEther, recipient)).toBe(BigInt(oneEther.denomination) - BigInt(fee));
});

test("it gains the any-amount pools, with their demo deposits committed, and keeps its own keys", async ({
  stack,
}) => {
  const { amountPools } = await stack.getJson("/deployment.json");
  expect(amountPools).toMatchObject([{ token: null }, { token: token.token }]);
  for (const { address } of amountPools) {
    const abi = parseAbi(["function queue() view returns (uint256 nextBatch)"]);
    expect(await stack.client.readContract({ address, abi, functionName: "queue" })).toBe(1n);
  }

  const served = await stack.getJson("/circuits/manifest.json");
  expect(served).toMatchObject(await readFixture("data/withdraw-keys/manifest.json"));
  expect(served.slot).toEqual(
    JSON.parse(await readFile(join(stack.data, "slot-keys/manifest.json"), "utf8")).slot,
  );
  for (const { zkey } of [served.spend, served.slot])
    expect((await stack.get(`/circuits/${zkey.path}`)).ok).toBe(true);
});

test("the deposit that was queued is committed, and every other note has the state that it had", async ({
  stack,
}) => {
  await expect.poll(() => stack.status("queued-note.txt")).toMatchObject({ state: "spendable" });
  const expected = structuredClone(answers.status);
  // The withdrawal that waited has spent it since.
  expected["phrase.txt"].notes[1].state = "spent";
  await pLimit(2).map(Object.entries(expected), ([file, status]) =>
    expect.poll(() => stack.status(file), file).toMatchObject(status),
  );
});

test("both kinds of receipt verify, and say what they said", async ({ stack }) => {
  for (const [file, finding] of Object.entries(answers.receipts))
    expect(await stack.run(["receipt", fixture(`receipts/${file}`)]), file).toMatchObject(finding);
});

test("the browser keeps its settings, and its remembered phrase unlocks every note", async ({
  app,
  page,
}) => {
  await unlock(app, page);
  const rows = async () => (await app.noteStates().allInnerTexts()).map((row) => row.split(/\s+/).join(" "));
  await expect
    .poll(rows)
    .toEqual([
      "Note 1 1 ETH Spent",
      "Note 2 1 ETH Spent",
      "Note 3 1 ETH Spendable",
      "Note 4 0.1 ETH Spendable",
      "Note 5 0.1 ETH Reclaimed",
      "Note 6 0.1 ETH Refused",
      "Note 7 10 ETH Spendable",
      "Note 8 100 TUSD Spendable",
    ]);
  await app.sees(/is on a deny list: demo-deny-list.txt of 2026-12-31/);
  await app.goTo("Settings");
  await expect(page.getByLabel("My wallet")).toBeChecked();
});

test("finishing the unfinished deposit pays only for the note that no wallet was asked for", async ({
  app,
  page,
  stack,
}) => {
  const payments = () => stack.client.getTransactionCount({ address: demo.account });
  const before = await payments();

  await unlock(app, page);
  await app.sees("A deposit of 30 ETH is unfinished");
  await app.button("Go on with it").click();
  await app.pay();
  await app.sees("Notes in the pool: 2 of 3");
  await expect(app.button(/^Deposit \d/)).toBeHidden();
  expect(await payments()).toBe(before + 1);

  // The wallet still held the released page's request for the second note, and is now told to send it.
  await stack.client.request({ method: "eth_sendTransaction", params: [answers.walletRequest] });
  await app.sees(ARRIVED);
  expect(await payments()).toBe(before + 2);
  await expect
    .poll(async () =>
      (await stack.status("phrase.txt")).notes.filter(({ pool }) => pool === tenEther.address),
    )
    .toMatchObject(Array(3).fill({ state: "spendable", reclaims: 0 }));
});

test("the released pools pay out a coin's note, a token's note and a phrase's note from beyond its gap", async ({
  stack,
}) => {
  const withdrawals = [
    ["coin-notes.txt", 3, tenthEther, anvilAccount(3)],
    ["token-notes.txt", 2, token, anvilAccount(4)],
    ["phrase.txt", 3, oneEther, anvilAccount(5)],
  ];
  await Promise.all(
    withdrawals.map(async ([file, number, pool, sender]) => {
      const recipient = unusedAddress();
      const { name } = (await stack.status(file)).notes[number - 1];
      await stack.send(["withdraw", notes(file), "--note", name, "--to", recipient], sender);
      expect(await stack.balance(pool, recipient), file).toBe(BigInt(pool.denomination));
      expect((await stack.status(file)).notes[number - 1], file).toMatchObject({ state: "spent" });
    }),
  );
  expect(await stack.status("exported-note.txt")).toMatchObject({ state: "spent" });
});

test("refused and expired deposits go back whole, and each refusal keeps its reason", async ({ stack }) => {
  for (const [file, pool, depositor] of [
    ["refused-coin-note.txt", tenthEther, anvilAccount(11)],
    ["refused-token-note.txt", token, anvilAccount(11)],
    ["expired-note.txt", tenthEther, anvilAccount(0)],
  ]) {
    const before = await stack.balance(pool, depositor.address);
    const { reclaimed } = await stack.send(["reclaim", notes(file)], depositor);
    const { gasUsed, effectiveGasPrice } = await stack.client.getTransactionReceipt({ hash: reclaimed[0] });
    const gas = pool.token ? 0n : gasUsed * effectiveGasPrice;
    expect(await stack.balance(pool, depositor.address), file).toBe(before + price(pool) - gas);
    expect(await stack.status(file), file).toMatchObject({ state: "reclaimed" });
  }
  for (const [pool, refusals] of Object.entries(answers.refusals))
    expect(await stack.getJson(`/api/pools/${pool}/refusals`)).toMatchObject(refusals);
});

test("it gains private accounts, whose nodes have settled the opening of the demo accounts", async ({
  stack,
}) => {
  const { accounts, demo } = await awaitAccounts(stack.url);
  expect(accounts).toMatchObject([{ token: null }, { token: token.token }]);
  const abi = parseAbi(["function accounts(address) view returns (uint224 stateHash)"]);
  for (const { address } of accounts)
    expect(await stack.client.readContract({ address, abi, args: [demo.payees[0]] })).not.toBe(0n);
  const { settle } = await stack.getJson("/circuits/manifest.json");
  expect((await stack.get(`/circuits/${settle.zkey.path}`)).ok).toBe(true);
});

test("the benchmark's result is served, its browser can delete it, and its file can be submitted again", async ({
  app,
  page,
  stack,
}) => {
  expect(await stack.getJson("/results/results.json")).toMatchObject(answers.results.json);
  expect(await (await stack.get("/results/results.csv")).text()).toBe(answers.results.csv);

  await page.goto("/benchmark.html");
  await app.button("Delete").click();
  await expect.poll(() => stack.getJson("/results/results.json")).toMatchObject({ results: [] });

  const data = toSubmission(await readFixture("benchmark.json"));
  await expect(await page.request.post("/results/submissions", { data })).toBeOK();
  const [{ rows }] = answers.results.json.results;
  expect(await stack.getJson("/results/results.json")).toMatchObject({ results: [{ rows }] });
});
