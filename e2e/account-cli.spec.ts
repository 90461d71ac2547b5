import { stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { parseEther } from "viem";
import { connect, newPhrase, unusedAddress } from "./chain.ts";
import { awaitAccounts, failureOf, jsonOf, slotpool, test } from "./stack.ts";

test("from the command line, an owner opens an account, pays a list, withdraws, and lets an accountant read it", {
  tag: "@long",
}, async ({ cwd }) => {
  const url = process.env.SLOTPOOL_URL;
  const [first, second] = (await awaitAccounts(url)).demo.payees;
  const chain = await connect();
  const { key, address } = await chain.fundedKey();
  for (const name of ["phrase", "other"]) await writeFile(join(cwd, name), newPhrase());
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
  const succeed = (line, privateKey) => jsonOf(run(line, privateKey));
  const fail = async (line, cause) => expect(await failureOf(run(line, key))).toMatch(cause);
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
});
