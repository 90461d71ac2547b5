import { expect, test } from "vitest";
import { buildRequestsOf } from "../../bench/catalog.ts";
import { planOf, STAGE_CHOICES } from "../../bench/plan.ts";
import { createBuilder } from "./builder.ts";
import { prepareStore } from "./store.ts";

test("cancelling an order drops its builds, except one that another order wants", async () => {
  await prepareStore();
  const begun = [];
  const builder = createBuilder(async (title) => void begun.push(title));
  const needs = buildRequestsOf(planOf("hashes", { depths: [5], opt: 1, stages: STAGE_CHOICES }));
  const orders = [builder.build(needs, "first"), builder.build(needs.slice(-1), "second")];
  expect(builder.status().waiting).toBe(5);

  builder.cancel("first");
  expect(builder.status().waiting).toBe(1);
  await Promise.all(orders);
  expect(begun).toEqual(["Building Poseidon2, Groth16, depth 5"]);
  expect(builder.status()).toEqual({ waiting: 0, failures: {} });
});
