// The operator's guide, through the CLI and with default options, on real geth under each set of gas rules.
import { appendFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { erc20Abi, parseEther, parseEventLogs } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { sepolia } from "viem/chains";
import { amountPoolAbi, poolAbi, testTokenAbi } from "../../protocol/abi.ts";
import { abiOf } from "../../protocol/calls.ts";
import { COMMIT, measureGas, withdrawalWork } from "../../sdk/chain/gas.ts";
import { createPhrase } from "../../sdk/index.ts";
import { deployTestToken } from "../../tools/deploy/contracts.ts";
import { GAS_RULES, startGeth } from "../../tools/geth.ts";
import { spawnService } from "../../tools/spawn.ts";
import { unusedAddress } from "../chain.ts";
import { jsonOf, slotpool, test } from "../stack.ts";
import { freePort, walletOn } from "./operator.ts";

/** TUSD's smallest units for one coin. */
const RATE = 2000n * 10n ** 6n;

for (const rules of GAS_RULES) {
  test(`under ${rules}, pools fill a batch, pay fresh addresses by every route, and give refused and shut-out deposits back`, async ({
    cwd,
    defer,
  }) => {
    const keys = Array.from({ length: 8 }, generatePrivateKey);
    const [operator, holder, denied, payer, ...users] = keys;
    const funded = keys.map(privateKeyToAddress);
    const geth = await startGeth({ rules, funded, chainId: sepolia.id, blockSeconds: 1 });
    defer(geth.stop);
    const clientOf = (key) => walletOn(geth, key);
    const chain = clientOf(operator);
    const mined = async (hash) => chain.waitForTransactionReceipt({ hash: await hash });

    const token = await deployTestToken(chain);
    const faucet = { address: token, abi: testTokenAbi, functionName: "faucet" };
    await Promise.all([holder, denied, payer].map((key) => mined(clientOf(key).writeContract(faucet))));

    const run = (command, key) =>
      jsonOf(
        slotpool([...command.split(" "), "--json"], { cwd, env: { SLOTPOOL_KEY: key, XDG_DATA_HOME: cwd } }),
      );
    const use = (command, key) => run(`${command} --deployment out/site/deployment.json`, key);
    const port = await freePort();
    const { pools, amountPools } = await run(
      `deploy --network sepolia --rpc ${geth.url} --public-rpc ${geth.url} --api-url http://127.0.0.1:${port} ` +
        `--out out --sequencer ${funded[0]} --pool 1:0.001 --pool 100:0.1:${token} ` +
        `--pool 1..1000:0.1:${token} --max-wait 2 --no-benchmark`,
      operator,
    );
    const [coinPool, tokenPool] = pools;
    const eventsOf = (pool, eventName) =>
      chain.getContractEvents({ address: pool.address, abi: abiOf(pool), eventName, fromBlock: 0n });
    const measure = (pool, work) => measureGas(chain, { chainId: sepolia.id, pool, from: funded[0] }, work);
    /** A quote or a budget is made of `measured`, which must cover the real gas and not be far above it. */
    function compare(title, measured, { gasUsed }) {
      console.log(`${rules}, ${title}: ${gasUsed} gas, measured as ${measured}`);
      expect.soft(measured, title).toBeGreaterThanOrEqual(gasUsed);
      expect.soft(measured, title).toBeLessThan((gasUsed * 3n) / 2n);
    }

    await test.step("five accounts fill a batch, and any of their deposits could have sealed it", async () => {
      await Promise.all([
        ...users.map((key, at) => use(`deposit coin-${at}.txt --amount ${at === 0 ? 7 : 8}`, key)),
        use("deposit refused-coin.txt --amount 1", denied).then(() =>
          use("deposit refused-token.txt --amount 100 --token TUSD", denied),
        ),
        use("deposit token.txt --amount 400 --token TUSD", holder),
      ]);
      const [seal] = await eventsOf(coinPool, "Sealed");
      expect(seal.args.count).toBe(32n);
      const { gasUsed } = await mined(seal.transactionHash);
      for (const { transactionHash: hash } of await eventsOf(coinPool, "Deposited"))
        expect((await chain.getTransaction({ hash })).gas).toBeGreaterThan(gasUsed);
    });

    // A first commit with a refusal is the dearest, and the first fee in a token makes a new word too.
    const commitGas = await Promise.all(pools.map((pool) => measure(pool, COMMIT)));
    await writeFile(join(cwd, "deny.txt"), privateKeyToAddress(denied));
    const sequencer = spawnService(
      "sequencer",
      [
        ...["--deployment", join(cwd, "out/site/deployment.json"), "--slot-keys", join(cwd, "out/slot-keys")],
        ...["--deny-list", join(cwd, "deny.txt"), "--rate", "TUSD=2000", "--batch-size", "2"],
        ...["--data", join(cwd, "data"), "--port", String(port), "--json"],
      ],
      { SLOTPOOL_KEY: operator, DATABASE_URL: undefined },
    );
    defer(sequencer.stop);
    const api = await sequencer.url;

    await test.step("the sequencer commits every batch", async () => {
      const commits = () => Promise.all(pools.map((pool) => eventsOf(pool, "Committed")));
      await expect
        .poll(async () => (await commits()).map(({ length }) => length), { timeout: 180_000 })
        .toEqual([1, 1]);
      for (const [at, [first]] of (await commits()).entries()) {
        const receipt = await mined(first.transactionHash);
        compare(`first commit of ${pools[at].symbol}`, commitGas[at], receipt);
      }
    });

    const tokensOf = (address) =>
      chain.readContract({ address: token, abi: erc20Abi, functionName: "balanceOf", args: [address] });

    async function withdraw(pool, note, via) {
      const key = generatePrivateKey();
      const to = privateKeyToAddress(key);
      const file = pool.token ? "token.txt" : "coin-0.txt";
      const sender = via === "account" ? users[pool.token ? 1 : 2] : undefined;
      const { transactions } = await use(
        `withdraw ${file} --note ${note} --to ${to} --via ${via} --link`,
        sender,
      );
      const receipt = await mined(transactions[0]);
      const paid = parseEventLogs({ abi: poolAbi, eventName: "Withdrawn", logs: receipt.logs });
      const { fee } = paid.find(({ args }) => args.recipient === to).args;
      const coins = await chain.getBalance({ address: to });
      expect(pool.token ? await tokensOf(to) : coins).toBe(BigInt(pool.denomination) - fee);
      expect(paid).toHaveLength(via === "batched" ? 2 : 1);
      if (via === "account") return expect(fee).toBe(0n);

      const work = withdrawalWork(pool, paid.length, Boolean(pool.token));
      compare(`${via} withdrawal of ${pool.symbol}`, await measure(pool, work), receipt);
      const income = pool.token ? (fee * parseEther("1")) / RATE - coins : fee;
      expect(income * BigInt(paid.length)).toBeGreaterThanOrEqual(
        receipt.gasUsed * receipt.effectiveGasPrice,
      );
      if (!pool.token) return;
      // The gas money lets the fresh address move its tokens on.
      const onward = { address: token, abi: erc20Abi, functionName: "transfer" };
      const args = [unusedAddress(), 1n];
      expect((await mined(clientOf(key).writeContract({ ...onward, args }))).status).toBe("success");
    }

    for (const pool of [coinPool, tokenPool]) {
      await test.step(`${pool.symbol} reaches fresh addresses by every route`, async () => {
        await Promise.all([withdraw(pool, 1, "relayer"), withdraw(pool, 2, "account")]);
        await Promise.all([withdraw(pool, 3, "batched"), withdraw(pool, 4, "batched")]);
      });
    }

    await test.step("part of a note is paid, and its change exits once its origin is listed", async () => {
      const [pool] = amountPools;
      async function awaitEvent(eventName, count) {
        await expect.poll(() => eventsOf(pool, eventName), { timeout: 180_000 }).toHaveLength(count);
        return mined((await eventsOf(pool, eventName)).at(-1).transactionHash);
      }
      await writeFile(join(cwd, "phrase.txt"), createPhrase());
      await use("deposit phrase.txt --amount 250 --token TUSD --pool any", payer);
      compare("first commit of any amount", await measure(pool, COMMIT), await awaitEvent("Committed", 1));

      const to = unusedAddress();
      const { transactions } = await use(`withdraw phrase.txt --amount 87.1 --token TUSD --to ${to} --link`);
      const receipt = await mined(transactions[0]);
      expect(await tokensOf(to)).toBe(87_100_000n);
      compare("withdrawal of any amount", await measure(pool, withdrawalWork(pool, 1, true)), receipt);
      const [{ args }] = parseEventLogs({ abi: amountPoolAbi, eventName: "Withdrawn", logs: receipt.logs });
      const income = (args.fee * parseEther("1")) / RATE - (await chain.getBalance({ address: to }));
      expect(income).toBeGreaterThanOrEqual(receipt.gasUsed * receipt.effectiveGasPrice);

      const origin = privateKeyToAddress(payer);
      await appendFile(join(cwd, "deny.txt"), `\n${origin}`);
      await Promise.all([awaitEvent("ListPosted", 1), awaitEvent("Committed", 2)]);
      const before = await tokensOf(origin);
      await use("exit phrase.txt", payer);
      expect((await tokensOf(origin)) - before).toBe(250_000_000n - args.amount);
      expect(await tokensOf(pool.address)).toBe(0n);
    });

    await test.step("the refused deposits go back", async () => {
      for (const file of ["refused-coin.txt", "refused-token.txt"])
        expect((await use(`reclaim ${file}`, denied)).reclaimed).toHaveLength(1);
      expect(await tokensOf(privateKeyToAddress(denied))).toBe(1000n * 10n ** 6n);
      expect(await tokensOf(tokenPool.address)).toBe(0n);
      expect(await chain.getBalance(coinPool)).toBe(parseEther("27"));
    });
    expect((await fetch(`${api}/health`)).status).toBe(200);
  });
}
