import { expect } from "@playwright/test";
import { parseEther } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { poolAbi } from "../../protocol/abi.ts";
import { startAnvil } from "../../tools/anvil.ts";
import { slotpool, test } from "../stack.ts";

test("a seat's owner replaces its key, with a key of its own or through a printed call", async ({
  cwd,
  defer,
}) => {
  const { url, client, stop } = await startAnvil();
  defer(stop);
  const key = generatePrivateKey();
  const deployer = privateKeyToAddress(key);
  await client.setBalance({ address: deployer, value: parseEther("1") });
  const [cold, first, second, third, fourth] = await client.getAddresses();
  const run = (command) => slotpool([...command.split(" "), "--json"], { cwd, env: { SLOTPOOL_KEY: key } });

  const deploy = `deploy --network local --rpc ${url} --public-rpc ${url} --api-url ${url} --out out --pool 1:0.01 --pool 0.01..10:0.01 --no-benchmark`;
  expect((await run(`${deploy} --sequencer ${first}:cold`)).stderr).toContain("Give an address");
  const deployed = await run(`${deploy} --sequencer ${first} --sequencer ${second}:${cold}`);
  expect(deployed.exitCode, deployed.stderr).toBe(0);
  expect(deployed.stderr).toContain(`belongs to the deploying account, ${deployer}`);
  const { pools, amountPools } = JSON.parse(deployed.stdout);
  expect(amountPools).toMatchObject([{ maxDeposit: String(parseEther("10")), listLife: 86_400 }]);

  const replace = (rest) => run(`replace-sequencer ${rest} --deployment out/site/deployment.json`);
  expect(JSON.parse((await replace(`${first} ${third}`)).stdout).transactions).toHaveLength(2);
  expect((await replace(`${second} ${fourth}`)).stderr).toContain(`belongs to ${cold}`);
  for (const { from, ...call } of JSON.parse((await replace(`${second} ${fourth} --print`)).stdout).calls)
    await client.waitForTransactionReceipt({
      hash: await client.sendTransaction({ account: from, ...call }),
    });
  for (const { address } of [...pools, ...amountPools])
    expect(await client.readContract({ address, abi: poolAbi, functionName: "sequencers" })).toEqual([
      third,
      fourth,
    ]);
});
