// Three nodes in processes of their own, as operators run them.
import { writeFile } from "node:fs/promises";
import { parseEther } from "viem";
import { expect, test } from "vitest";
import { startStack } from "../../tools/accounts.fixture.ts";

const ETH = parseEther("1");
const eventually = (read) => expect.poll(read, { timeout: 120_000, interval: 100 });

const stack = await startStack();
const { coin, device, seal } = stack;

test("three nodes settle, outlast a kill, screen by any one's list, and give a key back", async () => {
  const [ann, bob, listed] = [await stack.person(), await stack.person(), await stack.person()];
  const denyList = `${stack.denyList}.own`;
  await writeFile(denyList, listed.address);
  const nodes = [stack.spawn(0), stack.spawn(1), stack.spawn(2, ["--deny-list", denyList])];
  const [anns, bobs, theirs] = [await device(ann), await device(bob), await device(listed)];
  for (const account of [anns, bobs, theirs]) await account.queue(account.planOpen({ amount: ETH }));
  const urls = await Promise.all(nodes.map(({ url }) => url));
  const get = async (index, path) => (await fetch(`${urls[index]}${path}`)).text();
  const problems = () =>
    Promise.all([0, 1, 2].map(async (index) => JSON.parse(await get(index, "/health")).problems));
  await eventually(problems).toEqual([{}, {}, {}]);

  // They seal the first batch themselves.
  await stack.pass(coin.maxWait + 1);
  await eventually(async () => (await bobs.view()).state).toBe("open");
  expect((await theirs.view()).history).toMatchObject([{ state: "dropped", isReclaimable: true }]);

  await anns.view();
  const plan = await anns.planTransfer({ payments: [{ to: bob.address, amount: 123_456_789n }] });
  await anns.queue(plan);
  await bobs.queue(bobs.planWithdrawal());
  const held = await stack.holdingOf(bob);
  // This is the node whose turn it is to send.
  await nodes[1].stop("SIGKILL");
  await seal();
  for (const index of [0, 2])
    await eventually(() => get(index, "/health")).toMatch(/"healthy":false.*Node 1/);
  await eventually(() => get(0, "/metrics")).toContain(
    `slotpool_waiting_batches{contract="${coin.address}"} 1`,
  );
  const recover = () =>
    anns.client.recoverAccountKey({
      address: ann.address,
      token: null,
      signer: stack.signerOf(ann, { isLocal: true }),
    });
  await expect(recover()).rejects.toThrow("Node 2 of 3 does not answer.");

  nodes[1] = stack.spawn(1);
  await anns.queue(plan, { until: "settled" });
  expect((await bobs.view()).balance).toBe(123_456_789n);
  expect(await stack.holdingOf(bob)).toBe(held + ETH);
  expect(await recover()).toBe(await anns.exportKey());
  await eventually(problems).toEqual([{}, {}, {}]);
  for (const index of [0, 1, 2]) {
    await eventually(() => get(index, "/metrics")).toContain(
      `slotpool_next_batch{contract="${coin.address}"} 2`,
    );
    expect(await get(index, "/metrics")).toContain(`slotpool_accounts{contract="${coin.address}"} 2`);
  }

  for (const { exitCode, stderr } of await Promise.all(nodes.map((node) => node.stop()))) {
    expect(exitCode).toBe(0);
    expect(stderr).toContain("Proved a settlement");
    expect(stderr).not.toContain("123456789");
  }
});
