import { expect } from "@playwright/test";
import { commitEverywhere, drive } from "./app.ts";
import { describe, holding, leavesDevice, recordRequests } from "./requests.ts";

/** Gives a function that lists the requests of one visit, in a new browser, to pools that stand still. */
export async function stillPools(browser, chains) {
  const [chain] = chains;
  await commitEverywhere(chains);
  const head = Number(await chain.client.getBlockNumber());
  for (const { pool } of chains) {
    await expect.poll(async () => (await chain.firstPage(pool)).block).toBeGreaterThanOrEqual(head);
  }
  // The chain moves on between the visits. An older block, which could date a deposit, is left to show.
  const atHead = (text) =>
    text.replace(/"0x[0-9a-f]{1,6}"/g, (block) => (Number(JSON.parse(block)) >= head ? "head" : block));

  return async (visit) => {
    const context = await browser.newContext();
    const requests = recordRequests(context);
    const page = await context.newPage();
    // Each submission is stopped, so that every visitor meets the same pool.
    await page.route("**/withdrawals", (route) => route.abort());
    await visit(drive(page, chain.pool), page);
    await context.close();
    const before = requests.filter(
      (request) => leavesDevice(request) && !request.url().endsWith("/withdrawals"),
    );
    // A poll repeats for as long as the visit lasts, so each request counts once.
    const distinct = [...new Set(before.map(describe).map(atHead))].sort();
    expect(holding(distinct, ["/pages/0"]), "the workers' requests are recorded").toHaveLength(chains.length);
    return distinct;
  };
}
