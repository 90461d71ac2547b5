import { randomBytes } from "node:crypto";
import { mkdir, readFile, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { execa } from "execa";
import { createPublicClient, encodeFunctionData, http, toHex } from "viem";
import { poolAbi } from "../../protocol/abi.ts";
import { connect, unusedAddress } from "../chain.ts";
import { scratchFolder, slotpool, startStack } from "../stack.ts";

/** The live processes, each with its parent. */
async function processes() {
  const { stdout } = await execa("ps", ["-A", "-o", "pid=,ppid=,stat=,comm="]);
  const rows = stdout.split("\n").map((line) => line.trim().split(/\s+/));
  return rows
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent, , name]) => ({ pid: Number(pid), parent: Number(parent), name }));
}

/** Signals a stack's process group, as a terminal does, and waits until the stack and its children have ended. */
async function signalAll({ pid }, signal, target = -pid) {
  const family = (await processes()).filter((each) => each.pid === pid || each.parent === pid);
  expect(family.map(({ name }) => name).join()).toContain("anvil");
  process.kill(target, signal);
  const left = async () => (await processes()).filter((each) => family.some(({ pid }) => pid === each.pid));
  await expect.poll(left, { timeout: 180_000 }).toEqual([]);
}

// Each test goes on with the chain that the one before it ends on.
let data;
let stack;

test.beforeAll(async () => {
  data = await scratchFolder();
  stack = await startStack({ data, args: ["--no-accounts"], detached: true });
});
test.afterAll(async () => {
  await stack?.stop();
  await rm(data, { recursive: true });
});

test("accounts survive a kill during their set-up and after it, a lost node stops nothing else, and no node outlives the stack", async () => {
  const served = async () => (await fetch(`${stack.url}/deployment.json`)).json();
  const start = async (...args) => {
    stack = await startStack({ data, args, detached: true });
  };
  const addresses = ({ accounts, demo }) =>
    [...accounts, ...accounts[0].nodes].map(({ address }) => address).concat(demo.payees);
  await stack.stop();

  await start();
  await expect
    .poll(served, { intervals: [100], timeout: 300_000 })
    .toMatchObject({ accountsProgress: "Opening the demo accounts" });
  expect((await served()).accounts).toBeUndefined();
  expect(await stack.nodePids()).toHaveLength(3);
  await signalAll(stack, "SIGKILL", stack.pid);

  await start();
  const first = addresses(await stack.awaitAccounts());
  expect((await stat(join(data, "stack.json"))).mode & 0o777).toBe(0o600);
  await signalAll(stack, "SIGKILL");

  await start();
  const { accounts, ...rest } = await stack.awaitAccounts();
  expect(addresses({ accounts, ...rest })).toEqual(first);
  const [lost, ...others] = await stack.nodePids();
  process.kill(lost, "SIGKILL");
  const answers = () =>
    Promise.all(accounts[0].nodes.map(async ({ url }) => (await fetch(`${url}/metrics`)).status));
  await expect.poll(async () => (await answers()).sort()).toEqual([200, 200, 502]);
  expect(await stack.nodePids()).toEqual(others);
  expect((await served()).accounts).toEqual(accounts);
  const { exitCode, stderr } = await stack.stop();
  expect([exitCode, stderr.match(/has stopped, and is not restarted/g).length]).toEqual([0, 1]);

  await start("--no-accounts");
  expect(await stack.nodePids()).toEqual([]);
});

test("a note and a waiting job survive kill -9, a closed terminal and Ctrl-C, and only --reset starts over", async () => {
  const start = async (...args) => {
    stack = await startStack({ data, args: ["--no-accounts", ...args], detached: true });
    return connect(stack.url);
  };
  const end = (signal) => signalAll(stack, signal);

  let chain = await connect(stack.url);
  const { address } = chain.pool;
  const { amountPools } = chain.deployment;
  expect(await chain.read(({ state }) => state.totals.leaves)).toBeGreaterThan(32);
  const note = await chain.deposit();
  await end("SIGKILL");

  chain = await start();
  expect(chain.deployment.amountPools).toEqual(amountPools);
  await chain.commitAll();
  const submission = await chain.submission(note, { speed: "batched" });
  const id = await chain.api.submit(address, submission);
  expect(await chain.api.job(id)).toMatchObject({ state: "waiting" });
  await end("SIGHUP");

  chain = await start();
  await expect.poll(() => chain.api.job(id)).toMatchObject({ state: "paid" });
  expect((await slotpool(["local", "--reset", "--data", data, "--port", "0"])).stderr).toContain(
    "in use by another",
  );
  const { recipient, fee } = submission.withdrawal;
  expect(await chain.balance(recipient)).toBe(chain.pool.denomination - fee);
  await end("SIGINT");
  expect((await stack.stop()).exitCode).toBe(0);

  expect((await start("--reset")).pool.address).not.toBe(address);
  expect(await readFile(join(data, "stack.json"), "utf8")).not.toContain("nodeKeys");
});

const DEPOSITS = Number(process.env.SLOTPOOL_DEPOSITS ?? 500);

test(`a large chain keeps ${DEPOSITS} deposits and all that a client saw, and says when it cannot be saved`, async () => {
  const file = join(data, "chain.json");
  const chain = await connect(stack.url);
  const { address, denomination, commitFee } = chain.pool;
  const { depositors } = chain.deployment.demo;
  const [account] = depositors;
  const rpc = () => {
    const options = { batch: true, timeout: 120_000, retryCount: 0, maxResponseBodySize: false };
    return createPublicClient({ transport: http(`${stack.url}/rpc`, options), cacheTime: 0 });
  };
  const send = (client, transaction) =>
    client.request({ method: "eth_sendTransaction", params: [transaction] });
  const sendAndWait = async (transaction) =>
    rpc().waitForTransactionReceipt({ hash: await send(rpc(), transaction), pollingInterval: 100 });

  // Random bytes do not compress, so these take anvil's dump past 10 MB.
  for (let sent = 0; sent < 8; sent++)
    await sendAndWait({
      from: account,
      to: unusedAddress(),
      data: toHex(randomBytes(400_000)),
      gas: toHex(16_500_000),
    });

  const value = denomination + commitFee;
  await chain.client.setBalance({ address: account, value: BigInt(2 * DEPOSITS) * value });
  const nonce = await rpc().getTransactionCount({ address: account });
  const fromBlock = (await rpc().getBlockNumber()) + 1n;
  // Anvil can strand transactions that arrive out of order while it mines.
  await chain.client.setAutomine(false);
  for (let made = 0; made < DEPOSITS; made += 1000) {
    const client = rpc();
    const sending = Array.from({ length: Math.min(1000, DEPOSITS - made) }, (_, at) => {
      const data = encodeFunctionData({
        abi: poolAbi,
        functionName: "deposit",
        args: [BigInt(1 + made + at)],
      });
      const amounts = { value: toHex(value), gas: toHex(200_000), nonce: toHex(nonce + made + at) };
      return send(client, {
        from: account,
        to: address,
        data,
        ...amounts,
        maxFeePerGas: toHex(1e12),
        maxPriorityFeePerGas: "0x1",
      });
    });
    await Promise.all(sending);
    await rpc().request({ method: "anvil_mine", params: [toHex(4)] });
  }
  await rpc().request({ method: "evm_setAutomine", params: [true] });
  const count = () => rpc().getTransactionCount({ address: account });
  await expect.poll(count).toBe(nonce + DEPOSITS);

  async function eventsUpTo(toBlock) {
    const events = await rpc().getContractEvents({ address, abi: poolAbi, fromBlock, toBlock });
    return events.map(({ eventName, blockHash, transactionHash }) =>
      [eventName, blockHash, transactionHash].join(),
    );
  }
  const lastWith = async (eventName) =>
    (await rpc().getContractEvents({ address, abi: poolAbi, eventName, fromBlock })).at(-1)?.blockNumber;

  // Each stop comes while the sequencer commits the backlog. The last one is a kill of the parent alone.
  for (const signal of ["SIGINT", "SIGKILL"]) {
    await expect.poll(() => lastWith("Committed")).toBeDefined();
    const { blockNumber } = await sendAndWait({ from: account, to: account });
    const last = [blockNumber, await lastWith("Committed")].reduce((a, b) => (a > b ? a : b));
    const seen = await eventsUpTo(last);
    const times = [performance.now()];
    await signalAll(stack, signal, signal === "SIGKILL" ? stack.pid : -stack.pid);
    times.push(performance.now());
    stack = await startStack({ data, args: ["--no-accounts"], detached: true });
    const [stop, start] = [times[1] - times[0], performance.now() - times[1]].map((ms) =>
      (ms / 1000).toFixed(1),
    );
    expect(await eventsUpTo(last)).toEqual(seen);
    expect(seen.filter((event) => event.startsWith("Deposited"))).toHaveLength(DEPOSITS);
    console.log(`${signal}: ${(await stat(file)).size} bytes, stopped in ${stop} s, started in ${start} s`);
  }

  // A folder in the file's place makes each save fail.
  await expect
    .poll(() =>
      rename(file, `${file}.old`)
        .then(() => mkdir(file))
        .then(
          () => true,
          () => false,
        ),
    )
    .toBe(true);
  await expect(sendAndWait({ from: account, to: account })).rejects.toThrow("The chain cannot be saved");
  expect(await stack.stop()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/slotpool: The chain cannot be saved to .*EISDIR.*$/),
  });
});
