import { expect, test } from "vitest";
import { failsafeStore } from "./failsafe-store.ts";
import { memoryStore } from "./store.ts";

const KEY = "journals/one";
const [saved, own, others] = [1, 2, 3].map((byte) => Uint8Array.of(byte));

async function filledStore() {
  const disk = memoryStore();
  const room = { isLeft: true };
  const set = (key, value) => (room.isLeft ? disk.set(key, value) : Promise.reject(new Error("full")));
  const store = failsafeStore({ ...disk, set }, () => {});
  await store.set(KEY, saved);
  room.isLeft = false;
  await expect(store.set(KEY, own)).rejects.toMatchObject({ code: "store" });
  return { disk, room, store };
}

test("a store that fills up fails once, still reads its journals, and goes on in memory until there is room", async () => {
  const { disk, room, store } = await filledStore();
  expect([store.isLasting(), await store.get(KEY)]).toEqual([false, saved]);
  await store.set(KEY, own);
  room.isLeft = true;
  await store.check();
  expect([store.isLasting(), await store.get(KEY), await disk.get(KEY)]).toEqual([true, own, saved]);
});

test("a journal in memory never hides what another tab has saved since", async () => {
  const { disk, store } = await filledStore();
  await store.set(KEY, own);
  await disk.set(KEY, others);
  expect(await store.get(KEY)).toEqual(others);
});
