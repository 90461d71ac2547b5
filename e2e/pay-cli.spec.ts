// The commands of the any-amount pool, against the shared stack.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { parseEther } from "viem";
import { connectAnyAmount, unusedAddress } from "./chain.ts";
import { failureOf, jsonOf, slotpool, test } from "./stack.ts";

test("a requested payment is paid out in exact amounts, watched through a view key, and its rest exits", {
  tag: "@long",
}, async ({ cwd }) => {
  const chain = await connectAnyAmount("ETH");
  const { key, address: payer } = await chain.fundedKey();
  await writeFile(join(cwd, "key"), key);

  const deployment = ["--deployment", `${process.env.SLOTPOOL_URL}/deployment.json`];
  const run = (command) => slotpool([...command.split(" "), ...deployment, "--json"], { cwd });
  const succeeds = (command) => jsonOf(run(command));
  const stops = async (command, cause) => expect(await failureOf(run(command))).toMatch(cause);

  await slotpool(["phrase", "words"], { cwd });
  const [{ link }, stranger] = await Promise.all([
    succeeds(`request words --payer ${payer} --amount 1.5`),
    succeeds(`request words --payer ${unusedAddress()}`),
    succeeds("view-key words --out view"),
  ]);
  expect(link).toMatch(/\/#\/pay\/slotpay1\w+\?amount=1\.5$/);
  await Promise.all([
    stops(`deposit ${stranger.request} --amount 1 --key-file key`, /for another payer/),
    stops("deposit words --amount 0.0001 --pool any --key-file key", /outside the pool's range/),
    stops("deposit new --amount 1 --pool any --key-file key", /comes from a phrase/),
    stops(`withdraw view --to ${payer} --amount 1`, /This is a view key/),
  ]);
  expect(await chain.client.getTransactionCount({ address: payer })).toBe(0);
  expect((await succeeds(`deposit ${link} --amount 1.23456 --key-file key`)).transactions).toHaveLength(1);
  await chain.commitAll();

  const [first, second] = [unusedAddress(), unusedAddress()];
  await writeFile(join(cwd, "list.csv"), `Name;Address;Amount\r\nBo;${second};0,0871\r\n`);
  await stops(
    `withdraw words --to ${first} --amount 1.23`,
    /points to it\. A payment of 1 ETH would not.*--link/,
  );
  await succeeds(`withdraw words --to ${first} --amount 0.64075`);
  expect(await chain.balance(first)).toBe(parseEther("0.64075"));
  expect(await succeeds("pay words --list list.csv")).toMatchObject({
    payments: [{ to: second.toLowerCase() }],
    transactions: [],
  });
  await succeeds("pay words --list list.csv --yes");
  expect(await chain.balance(second)).toBe(parseEther("0.0871"));
  await chain.commitAll();

  const { notes } = await succeeds("status view");
  expect(notes).toMatchObject([
    { state: "spent", amount: String(parseEther("1.23456")), index: expect.any(Number) },
    { state: "spent", isChange: true },
    { state: "spendable", origin: payer.toLowerCase() },
  ]);
  const before = await chain.balance(payer);
  const [hash] = (await succeeds("exit words --key-file key")).transactions;
  const { gasUsed, effectiveGasPrice } = await chain.client.getTransactionReceipt({ hash });
  expect(await chain.balance(payer)).toBe(before + BigInt(notes[2].amount) - gasUsed * effectiveGasPrice);
});
