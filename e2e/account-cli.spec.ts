import { rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { parseEther } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { createPhrase } from "../protocol/phrase.ts";
import { connect, unusedAddress } from "./chain.ts";
import { awaitAccounts, scratchFolder, slotpool } from "./stack.ts";

test("from the command line, an owner opens an account, pays a list, withdraws, and lets an accountant read it", {
  tag: "@long",
}, async () => {
  const url = process.env.SLOTPOOL_URL;
  const [first, second] = (await awaitAccounts(url)).demo.payees;
  const [cwd, chain, key] = [await scratchFolder(), await connect(), generatePrivateKey()];
  const address = privateKeyToAddress(key);
  await chain.client.setBalance({ address, value: parseEther("10") });
  for (const name of ["phrase", "other"]) await writeFile(join(cwd, name), createPhrase().words.join(" "));
  await writeFile(join(cwd, "list.csv"), `to,amount\n${first},1.25\n${second},0.5\n`);

  // A key comes through a pipe, which can be read only once.
  const run = (line, input) =>
    slotpool(
      [
        "account",
        ...line.split(" "),
        ...(input ? ["--key-file", "-"] : []),
        "--deployment",
        `${url}/deployment.json`,
        "--json",
      ],
      { cwd, input },
    );
  async function succeed(line, privateKey) {
    const { exitCode, stdout, stderr } = await run(line, privateKey);
    expect(exitCode, stderr).toBe(0);
    return JSON.parse(stdout);
  }
  async function fail(line, message) {
    const { exitCode, stderr } = await run(line, key);
    expect([exitCode, stderr.split("\n").at(-1)]).toEqual([1, expect.stringMatching(message)]);
  }
  const wei = (amount) => String(parseEther(amount));
  const oneTransaction = [expect.stringMatching(/^0x[0-9a-f]{64}$/)];

  expect(await succeed("open phrase --amount 5", key)).toMatchObject({
    balance: wei("5"),
    transactions: oneTransaction,
  });
  await Promise.all([
    fail(
      `transfer phrase --to ${unusedAddress()} --amount 1`,
      /^slotpool: The receiver \w+ has no ETH account/,
    ),
    fail(`transfer phrase --to ${address} --amount 1`, /^slotpool: The receiver is this account itself/),
    fail(`transfer phrase --to ${first} --amount 6`, /^slotpool: 6 ETH is more than the balance/),
    fail(
      `transfer other --to ${first} --amount 1`,
      /^slotpool: This address opened its account with another phrase/,
    ),
    succeed("recover --out key", key),
  ]);
  expect(await chain.client.getTransactionCount({ address })).toBe(1);
  expect((await stat(join(cwd, "key"))).mode & 0o777).toBe(0o600);

  expect(await succeed("transfer phrase --list list.csv --yes --no-wait", key)).toMatchObject({
    transactions: oneTransaction,
  });
  expect(await succeed("withdraw key --amount 3", key)).toMatchObject({ balance: wei("0.25") });
  expect(await chain.balance(address)).toBeGreaterThan(parseEther("7.99"));
  expect((await succeed("history key")).history).toMatchObject([
    { kind: "open", amount: wei("5") },
    { kind: "sent", party: first, amount: wei("1.25"), state: "settled" },
    { kind: "sent", party: second, amount: wei("0.5"), state: "settled" },
    { kind: "withdrawal", amount: wei("3"), balance: wei("0.25") },
  ]);
  await rm(cwd, { recursive: true });
});
