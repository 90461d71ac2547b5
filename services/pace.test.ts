import { expect, test } from "vitest";
import { createPace } from "./pace.ts";

test("the pace is quick for work, slow without it, and never lets the indexer fall too far behind", async () => {
  let isSending = false;
  const { signal } = new AbortController();
  let polls = 0;
  const pace = createPace({
    deployment: { chainId: 56, rpcUrl: "https://rpc.example", maxLagBlocks: 256 },
    pollMs: 1,
    signal,
    isSending: () => ++polls > 0 && isSending,
  });
  async function pollsToLook() {
    polls = 0;
    await Promise.all([pace.next(), pace.next()]);
    return polls;
  }
  expect(await pollsToLook()).toBe(12);
  pace.hurry(1);
  expect([await pollsToLook(), await pollsToLook()]).toEqual([1, 12]);
  pace.saw({ block: 0, timestamp: 0 });
  pace.saw({ block: 32_000, timestamp: 1 });
  expect(await pollsToLook()).toBe(4);
  isSending = true;
  expect(await pollsToLook()).toBe(1);
});
