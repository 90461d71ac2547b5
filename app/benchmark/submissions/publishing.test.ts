import { expect, test } from "vitest";
import { planOf } from "../../../bench/plan.ts";
import { ApiError } from "../../../sdk/http.ts";
import { publish, unpublish } from "./publishing.ts";

const submission = { suite: "hashes", seed: 1, rows: planOf("hashes").cells };

/** One run's place in storage, and a way to submit it to a service that fails with `status`. */
function setUp(canStore = true) {
  let kept;
  const sent = [];
  const keys = {
    of: () => kept,
    keep(deletionKey) {
      if (canStore) kept = deletionKey;
      return canStore;
    },
    drop() {
      kept = undefined;
    },
  };
  async function attempt(status) {
    async function submit(_, { token }) {
      sent.push({ token, keptToken: kept?.token });
      throw new ApiError("It failed.", { status });
    }
    await expect(publish({ submit }, keys, submission, { day: "2026-01-02", runs: 1 })).rejects.toThrow();
  }
  return { keys, sent, attempt };
}

test.for([undefined, 500, 502])(
  "a key is kept before it is sent, and outlives status %s and a refused repeat",
  async (status) => {
    const { keys, sent, attempt } = setUp();
    await attempt(status);
    await attempt(429);
    const { token, isUnconfirmed } = keys.of();
    expect(isUnconfirmed).toBe(true);
    expect(sent).toEqual(Array(2).fill({ token, keptToken: token }));
  },
);

test("a refused first attempt leaves no key", async () => {
  const { keys, attempt } = setUp();
  await attempt(422);
  expect(keys.of()).toBeUndefined();
});

test("nothing is sent if its key cannot be stored", async () => {
  const { sent, attempt } = setUp(false);
  await attempt();
  expect(sent).toEqual([]);
});

test("a key stays while its result could still arrive", async () => {
  const { keys, attempt } = setUp();
  await attempt();
  const api = { remove: async () => "absent" };
  expect(await unpublish(api, keys, keys.of())).toBe("awaited");
  expect(await unpublish(api, keys, { ...keys.of(), sentAt: 0 })).toBe("absent");
  expect(keys.of()).toBeUndefined();
});
